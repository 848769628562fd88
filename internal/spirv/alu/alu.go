// Package alu holds the meaning of scalar operations, as loops over the values of
// many work-items. A scalar is its bits, zero-extended to a uint64.
package alu

import (
	"math"

	"github.com/urmock/urmock/internal/clstd"
)

// Code names an operation on x, y and z.
type Code uint8

// The operations. Dividing by zero gives 0, and a shift takes its count modulo
// 64: SPIR-V leaves both undefined.
const (
	Add Code = iota
	Mul
	And
	Or
	Xor
	Equal
	NotEqual
	FAdd
	FMul
	FEqual
	UMin
	UMax
	SMin
	SMax // the last that is commutative

	Sub
	UDiv
	URem
	SDiv
	SRem
	ShiftLeft
	ShiftRight
	ShiftRightSigned
	ULess
	ULessEqual
	SLess
	SLessEqual
	FSub
	FDiv
	FLess
	FLessEqual

	Offset     // the pointer x + y*Imm
	Extract    // x >> Imm, cut to Bits
	Concat     // x | y<<Imm
	ZeroExtend // x
	SignExtend // x, from Bits to Imm bits
	SToF32     // the integer x as a float
	Select     // z if x is false, else y
	FMA32      // x*y + z
	Call       // Func(x, y, z)
)

// Commutative reports whether x and y may change places.
func (c Code) Commutative() bool { return c <= SMax }

// Op is an operation on operands of some width.
type Op struct {
	Code Code
	Bits uint8
	Imm  uint64
	Func clstd.Func
}

// Binary sets each d[i] from x[i] and y[i], or from x[i] and y[0] if y has one
// element. An operation on one operand ignores the values of y.
type Binary func(d, x, y []uint64)

// Ternary sets each d[i] from x[i], y[i] and z[i].
type Ternary func(d, x, y, z []uint64)

// Mask returns a value with that many low bits set.
func Mask(bits uint8) uint64 { return 1<<bits - 1 }

// Signed returns the integer of that many bits in x.
func Signed(x uint64, bits uint8) int64 { return int64(x<<(-bits&63)) >> (-bits & 63) }

// Eval applies the operation once.
func (op Op) Eval(x, y, z uint64) uint64 {
	v := []uint64{0, x, y, z}
	if f := op.Ternary(); f != nil {
		f(v[:1], v[1:2], v[2:3], v[3:])
	} else {
		op.Binary()(v[:1], v[1:2], v[2:3])
	}
	return v[0]
}

// each is inlined together with f, which a call through a variable would not be.
func each(d, x, y []uint64, f func(x, y uint64) uint64) {
	if len(y) == 1 {
		for i, x := range x {
			d[i] = f(x, y[0])
		}
		return
	}
	for i, x := range x {
		d[i] = f(x, y[i])
	}
}

// Bool returns 1 for true and 0 for false.
func Bool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Ternary returns the loop for Select, FMA32 or Call, and nil for other codes.
func (op Op) Ternary() Ternary {
	switch f := op.Func; op.Code {
	case Select:
		return func(d, x, y, z []uint64) {
			x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
			for i := range d {
				d[i] = z[i] ^ (y[i]^z[i])&-x[i]
			}
		}
	case FMA32:
		return func(d, x, y, z []uint64) {
			x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
			for i := range d {
				d[i] = bits32(clstd.FMA32(f32(x[i]), f32(y[i]), f32(z[i])))
			}
		}
	case Call:
		return func(d, x, y, z []uint64) {
			x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
			for i := range d {
				d[i] = f(x[i], y[i], z[i])
			}
		}
	}
	return nil
}

// Binary returns the loop for a code that has no [Op.Ternary].
func (op Op) Binary() Binary {
	switch op.Code {
	case FAdd, FSub, FMul, FDiv, FEqual, FLess, FLessEqual:
		switch op.Bits {
		case 32:
			return single(op.Code)
		case 64:
			return double(op.Code)
		}
		return half(double(op.Code), op.Code == FEqual || op.Code >= FLess)
	case SMin, SMax, SDiv, SRem, ShiftRightSigned, SLess, SLessEqual, SignExtend, SToF32:
		return op.signed()
	}
	return op.unsigned()
}

func (op Op) unsigned() Binary {
	mask, imm := Mask(op.Bits), op.Imm
	switch op.Code {
	case Add:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return (x + y) & mask }) }
	case Sub:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return (x - y) & mask }) }
	case Mul:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x * y & mask }) }
	case UDiv:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x / max(y, 1) * min(y, 1) }) }
	case URem:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x % max(y, 1) }) }
	case And:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x & y }) }
	case Or:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x | y }) }
	case Xor:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x ^ y }) }
	case ShiftLeft:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x << (y & 63) & mask }) }
	case ShiftRight:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x >> (y & 63) }) }
	case Equal:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(x == y) }) }
	case NotEqual:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(x != y) }) }
	case ULess:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(x < y) }) }
	case ULessEqual:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(x <= y) }) }
	case UMin:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return min(x, y) }) }
	case UMax:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return max(x, y) }) }
	case Offset:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x + y*imm }) }
	case Extract:
		return func(d, x, y []uint64) { each(d, x, y, func(x, _ uint64) uint64 { return x >> (imm & 63) & mask }) }
	case Concat:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return x | y<<(imm&63) }) }
	}
	return func(d, x, _ []uint64) { copy(d, x) }
}

func (op Op) signed() Binary {
	bits, mask, sign := op.Bits, Mask(op.Bits), uint64(1)<<(op.Bits-1)
	switch op.Code {
	case SLess:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(x^sign < y^sign) }) }
	case SLessEqual:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(x^sign <= y^sign) }) }
	case SMin:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return min(x^sign, y^sign) ^ sign }) }
	case SMax:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return max(x^sign, y^sign) ^ sign }) }
	case ShiftRightSigned:
		return func(d, x, y []uint64) {
			each(d, x, y, func(x, y uint64) uint64 { return uint64(Signed(x, bits)>>(y&63)) & mask })
		}
	case SDiv:
		return func(d, x, y []uint64) {
			each(d, x, y, func(x, y uint64) uint64 { return uint64(Signed(x, bits)/Signed(max(y, 1), bits)) & mask * min(y, 1) })
		}
	case SRem:
		return func(d, x, y []uint64) {
			each(d, x, y, func(x, y uint64) uint64 { return uint64(Signed(x, bits)%Signed(max(y, 1), bits)) & mask })
		}
	case SToF32:
		return func(d, x, y []uint64) {
			each(d, x, y, func(x, _ uint64) uint64 { return bits32(float32(Signed(x, bits))) })
		}
	}
	wide := Mask(uint8(op.Imm))
	return func(d, x, y []uint64) { each(d, x, y, func(x, _ uint64) uint64 { return (x ^ sign - sign) & wide }) }
}

func f32(x uint64) float32    { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64    { return math.Float64frombits(x) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func bits64(x float64) uint64 { return math.Float64bits(x) }

func single(code Code) Binary {
	switch code {
	case FAdd:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits32(f32(x) + f32(y)) }) }
	case FSub:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits32(f32(x) - f32(y)) }) }
	case FMul:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits32(f32(x) * f32(y)) }) }
	case FDiv:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits32(f32(x) / f32(y)) }) }
	case FEqual:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(f32(x) == f32(y)) }) }
	case FLess:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(f32(x) < f32(y)) }) }
	}
	return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(f32(x) <= f32(y)) }) }
}

func double(code Code) Binary {
	switch code {
	case FAdd:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits64(f64(x) + f64(y)) }) }
	case FSub:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits64(f64(x) - f64(y)) }) }
	case FMul:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits64(f64(x) * f64(y)) }) }
	case FDiv:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return bits64(f64(x) / f64(y)) }) }
	case FEqual:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(f64(x) == f64(y)) }) }
	case FLess:
		return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(f64(x) < f64(y)) }) }
	}
	return func(d, x, y []uint64) { each(d, x, y, func(x, y uint64) uint64 { return Bool(f64(x) <= f64(y)) }) }
}

// half computes on doubles, which are wide enough for the second rounding to be harmless.
func half(wide Binary, compares bool) Binary {
	return func(d, x, y []uint64) {
		var v [3]uint64
		each(d, x, y, func(x, y uint64) uint64 {
			v[1], v[2] = bits64(clstd.ToFloat(x, 16)), bits64(clstd.ToFloat(y, 16))
			if wide(v[:1], v[1:2], v[2:]); compares {
				return v[0]
			}
			return clstd.FromFloat(f64(v[0]), 16)
		})
	}
}
