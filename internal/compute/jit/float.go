package jit

import (
	"math"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// These treat the elements as floats or doubles.

func (x vector) add(y vector) vector     { return x.binary(vadd, y) }
func (x vector) sub(y vector) vector     { return x.binary(vsub, y) }
func (x vector) mul(y vector) vector     { return x.binary(vmul, y) }
func (x vector) div(y vector) vector     { return x.binary(vdiv, y) }
func (x vector) fma(y, z vector) vector  { return z.ternary(vfmadd231, x, y) }
func (x vector) plus(k float64) vector   { return x.add(x.float(k)) }
func (x vector) scaled(k float64) vector { return x.mul(x.float(k)) }
func (x vector) sqrt() vector            { return x.unary(vsqrt) }
func (x vector) signBit() uint64         { return 1 << (x.width() - 1) }
func (x vector) abs() vector             { return x.keep(x.signBit() - 1) }
func (x vector) neg() vector             { return x.with(vpxor, x.signBit()) }
func (x vector) less(y vector) mask      { return x.compare(vcmp, less, y) }
func (x vector) below(k float64) mask    { return x.less(x.float(k)) }
func (x vector) above(k float64) mask    { return x.float(k).less(x) }
func (x vector) notBelow(k float64) mask { return x.compare(vcmp, notLess, x.float(k)) }
func (x vector) isZero() mask            { return x.compare(vcmp, equal, x.float(0)) }
func (x vector) isNaN() mask             { return x.compare(vcmp, unordered, x) }

// lessProduct returns z - x*y, rounded once.
func (x vector) lessProduct(y, z vector) vector { return z.ternary(vfnmadd231, x, y) }

func (x vector) copysign(y vector) vector { return x.abs().binary(vpor, y.keep(y.signBit())) }

// The instructions return their second operand if the two are equal or either is a NaN.

func (x vector) fmax(y vector) vector { return x.isNaN().choose(y, y.binary(vmax, x)) }
func (x vector) fmin(y vector) vector { return x.isNaN().choose(y, y.binary(vmin, x)) }

func (x vector) whole(r rounding) vector {
	return x.each(vrndscale, func(i int) node { return node{right: x.parts[i], imm: r.bits()} })
}

// float returns the value as floats or doubles, which hold a half exactly.
func (v *Value) float() vector {
	x := v.vector()
	if v.bits == 16 {
		return x.unary(operation{narrow: vpmovdw}).unary(operation{narrow: vcvtph2ps})
	}
	return x
}

func (v *Value) double() vector {
	if v.bits == 64 {
		return v.vector()
	}
	return v.float().widen(vcvtps2pd)
}

// encode returns the nearest float of some width, with every NaN replaced by the usual one.
func (x vector) encode(bits uint8) *Value {
	if x.wide && bits == 16 {
		// Rounding to odd first makes the second rounding the only one that counts.
		single := x.narrow(vcvtpd2ps, towardZero)
		x = single.widen(vcvtps2pd).compare(vcmp, equal, x).choose(single, single.with(vpor, 1))
	} else if x.wide && bits == 32 {
		x = x.narrow(vcvtpd2ps, 0)
	}
	// The table has a digit for each class of float. 0 keeps the first operand, and 1 takes x.
	const allButNaN = 0x11111100
	x = x.integer(clstd.FromFloat(math.NaN(), int(x.width()))).ternary(vfixupimm, x, x.integer(allButNaN))
	if bits == 16 {
		x = x.unary(operation{narrow: vcvtps2ph}).unary(operation{narrow: vpmovzxwd})
	}
	return x.value(bits)
}

func floatFunction(op spirv.Std, bits uint8, args []*Value) *Value {
	op = clstd.Plain(op)
	x, y, z := args[0], args[min(1, len(args)-1)], args[len(args)-1]
	switch sign := uint64(1) << (bits - 1); op {
	case spirv.StdFabs:
		return x.vector().keep(sign - 1).value(bits)
	case spirv.StdCopysign:
		return x.vector().keep(sign-1).binary(vpor, y.vector().keep(sign)).value(bits)
	case spirv.StdErf, spirv.StdErfc:
		if bits == 32 {
			return errorFunction(op, x.double())
		}
	case spirv.StdRsqrt:
		if bits == 32 {
			return x.vector().rsqrt().encode(bits)
		}
	case spirv.StdLdexp:
		return x.double().binary(vscalef, toFloat(y, true, 64, 0).double()).encode(bits)
	case spirv.StdPown:
		return onDoubles(op, bits == 64, x.double(), toFloat(y, true, 64, 0).double(), vector{}).encode(bits)
	case spirv.StdFma, spirv.StdMad:
		// With halves, a sum that a double cannot hold is too far from a tie for that to matter.
		return x.double().fma(y.double(), z.double()).encodeIf(bits != 32, bits)
	}
	result := roundedOnce(op, x.float(), y.float(), z.float())
	if result.graph == nil {
		result = onDoubles(op, bits == 64, x.double(), y.double(), z.double())
	}
	return result.encodeIf(result.graph != nil, bits)
}

func (x vector) encodeIf(supported bool, bits uint8) *Value {
	if !supported {
		return nil
	}
	return x.encode(bits)
}

// roundedOnce computes the functions that come out the same in floats as by way of doubles. It
// returns the zero vector for any other.
func roundedOnce(op spirv.Std, x, y, z vector) vector {
	switch op {
	case spirv.StdCeil:
		return x.whole(upward)
	case spirv.StdFloor:
		return x.whole(downward)
	case spirv.StdRint:
		return x.whole(toNearest)
	case spirv.StdTrunc:
		return x.whole(towardZero)
	case spirv.StdRound:
		return x.binaryRounded(vadd, x.float(0.5).copysign(x), towardZero).whole(towardZero)
	case spirv.StdSqrt:
		return x.sqrt()
	case spirv.StdNativeRecip:
		return x.float(1).div(x)
	case spirv.StdNativeDivide:
		return x.div(y)
	case spirv.StdFmax, spirv.StdFmaxCommon:
		return x.fmax(y)
	case spirv.StdFmin, spirv.StdFminCommon:
		return x.fmin(y)
	case spirv.StdFclamp:
		return x.fmax(y).fmin(z)
	case spirv.StdFdim:
		return x.compare(vcmp, lessEqual, y).choose(x.float(0), x.sub(y))
	case spirv.StdStep:
		return y.less(x).choose(x.float(0), x.float(1))
	case spirv.StdSign:
		return x.isNaN().choose(x.float(0), x.isZero().choose(x, x.float(1).copysign(x)))
	}
	return vector{}
}

// onDoubles computes the functions that package clstd evaluates on doubles, in the same steps.
// It returns the zero vector for any other.
func onDoubles(op spirv.Std, double bool, x, y, z vector) vector {
	switch op {
	case spirv.StdRsqrt:
		return x.float(1).div(x.sqrt())
	case spirv.StdDegrees:
		return x.scaled(180 / math.Pi)
	case spirv.StdRadians:
		return x.scaled(math.Pi / 180)
	case spirv.StdMix:
		return y.sub(x).fma(z, x)
	case spirv.StdSmoothstep:
		t := z.sub(x).div(y.sub(x)).fmax(x.float(0)).fmin(x.float(1))
		return t.mul(t).mul(t.fma(t.float(-2), t.float(3)))
	case spirv.StdSinpi, spirv.StdCospi:
		return x.ofHalfTurns(op)
	case spirv.StdFmod:
		return x.fmod(y)
	}
	if double {
		return fine(op, x, y)
	}
	return rough(op, x, y)
}

// rsqrt gives the reciprocal square root of floats without a division. One step of Newton's
// method takes the estimate to within a unit in the last place. A second, with the exact error
// and a term for its square, then rounds as the calculation on doubles does.
func (x vector) rsqrt() vector {
	estimate, one := x.unary(vrsqrt14), x.float(1)
	y := estimate.scaled(0.5).fma(x.mul(estimate).lessProduct(estimate, one), estimate)
	root := x.mul(y)
	e := x.lessProduct(y, root).fma(y, root.lessProduct(y, one))
	y = y.mul(e).fma(e.fma(x.float(3./8), x.float(0.5)), y)
	return y.isNaN().choose(estimate, y) // The estimate is right for zero and infinity.
}

func (x vector) fmod(y vector) vector {
	dividend, divisor := x.abs(), y.abs()
	quotient := dividend.div(divisor).whole(towardZero)
	quotient.notBelow(1 << 52).or(divisor.notBelow(math.Inf(1))).refuse()
	rest := quotient.lessProduct(divisor, dividend)
	return rest.below(0).choose(x.float(1).sub(quotient).fma(divisor, dividend), rest).copysign(x)
}
