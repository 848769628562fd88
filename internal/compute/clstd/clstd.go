// Package clstd holds the meaning of OpenCL's built-in functions: the OpenCL.std
// instruction set, conversions and printf.
//
// A scalar is its bits, zero-extended to a uint64, whatever its type. A caller
// resolves an instruction once and calls the result for each component of each
// work-item; those calls do not allocate. The instructions of OpenCL.std are
// covered by these:
//
//	[Componentwise]  maths, integer and common functions, and bitselect
//	[Split]          fract, frexp, lgamma_r, modf, remquo and sincos
//	[Geometric]      cross, distance, length, normalize and their fast forms
//	[Conversion]     the half forms of vload and vstore
//	[Printf]         printf
//
// select, shuffle, shuffle2, vloadn, vstoren and prefetch only move values, which is left to the caller.
//
// Results are within the bounds of OpenCL's full profile, and the half_, native_
// and fast_ forms are as exact as the plain ones. Subnormals are kept, and a
// computed NaN is always the same quiet one. The few functions that build on Go's
// transcendental ones may differ between processors in the last bit of a double.
//
// Package jit repeats the steps of the commonest functions on vectors, with the constants and
// tables that are exported here. Its tests fail if the two differ in any bit.
package clstd

import (
	"math"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Func computes one component. It ignores the operands that it does not have.
type Func func(x, y, z uint64) uint64

// Componentwise returns the function for op where the first operand's scalars have
// that many bits, or nil if there is none. The other operands and the result are as
// wide, except for the 32-bit integer of ilogb, ldexp, pown and rootn, and the
// result of upsample. As nan makes a float from an integer, give it the result's width.
func Componentwise(op spirv.Std, bits int) Func {
	if bits < 1 || bits > 64 {
		return nil
	}
	if f := integer(bits).function(op); f != nil {
		return f
	}
	if f, ok := formatOf(bits); ok {
		return f.function(op)
	}
	return nil
}

// SplitFunc computes one component of a result and of what goes through the pointer operand.
type SplitFunc func(x, y uint64) (result, stored uint64)

// Split returns the function for op on floats of that many bits, or nil if there is
// none. What frexp, lgamma_r and remquo store is a 32-bit integer.
func Split(op spirv.Std, bits int) SplitFunc {
	f, ok := formatOf(bits)
	if !ok {
		return nil
	}
	switch op {
	case spirv.StdFract:
		belowOne := f.decode(f.encode(1) - 1)
		return f.twoFloats(func(x float64) (float64, float64) { return fract(x, belowOne) })
	case spirv.StdModf:
		return f.twoFloats(modf)
	case spirv.StdSincos:
		sine, cosine := f.trigonometric(spirv.StdSin), f.trigonometric(spirv.StdCos)
		return f.twoFloats(func(x float64) (float64, float64) { return sine(x), cosine(x) })
	case spirv.StdFrexp:
		return f.floatAndInt(func(x, _ float64) (float64, int) { return math.Frexp(x) })
	case spirv.StdLgammaR:
		return f.floatAndInt(func(x, _ float64) (float64, int) { return lgamma(x) })
	case spirv.StdRemquo:
		return f.floatAndInt(remquo)
	}
	return nil
}

func (f format) twoFloats(fn func(float64) (float64, float64)) SplitFunc {
	return func(x, _ uint64) (uint64, uint64) {
		result, stored := fn(f.decode(x))
		return f.encode(result), f.encode(stored)
	}
}

func (f format) floatAndInt(fn func(x, y float64) (float64, int)) SplitFunc {
	return func(x, y uint64) (uint64, uint64) {
		result, stored := fn(f.decode(x), f.decode(y))
		return f.encode(result), uint64(uint32(stored))
	}
}
