// Package alu holds the meaning of scalar operations, as loops over the values of
// many work-items. A scalar is its bits, zero-extended to a uint64.
package alu

import (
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

// Routine is an operation that is ready to run. It has one of the two loops.
type Routine struct {
	// Once computes one value. It ignores the operands that it does not have.
	Once clstd.Func
	// Binary sets each d[i] from x[i] and y[i], or from x[i] and y[0] if y has one element.
	Binary func(d, x, y []uint64)
	// Ternary sets each d[i] from x[i], y[i] and z[i].
	Ternary func(d, x, y, z []uint64)
}

// Mask returns a value with that many low bits set.
func Mask(bits uint8) uint64 { return 1<<bits - 1 }

// Signed returns the integer of that many bits in x.
func Signed(x uint64, bits uint8) int64 { return int64(x<<(-bits&63)) >> (-bits & 63) }

// Eval applies the operation once.
func (op Op) Eval(x, y, z uint64) uint64 { return op.Routine().Once(x, y, z) }

// each and each3 are inlined together with f. That needs a function literal around
// every call: a helper that made one would leave f to be called for each element.
func each(d, x, y []uint64, f clstd.Func) {
	if len(y) == 1 {
		for i, x := range x {
			d[i] = f(x, y[0], 0)
		}
		return
	}
	for i, x := range x {
		d[i] = f(x, y[i], 0)
	}
}

func each3(d, x, y, z []uint64, f clstd.Func) {
	x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
	for i := range d {
		d[i] = f(x[i], y[i], z[i])
	}
}

// Bool returns 1 for true and 0 for false.
func Bool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Routine returns the code for an operation.
func (op Op) Routine() Routine {
	switch op.Code {
	case Select:
		f := func(x, y, z uint64) uint64 { return z ^ (y^z)&-x }
		return Routine{Once: f, Ternary: func(d, x, y, z []uint64) { each3(d, x, y, z, f) }}
	case FMA32:
		return Routine{Once: fma32, Ternary: fma32s}
	case Call:
		return Routine{Once: op.Func, Ternary: func(d, x, y, z []uint64) { each3(d, x, y, z, op.Func) }}
	case FAdd, FSub, FMul, FDiv, FEqual, FLess, FLessEqual:
		switch op.Bits {
		case 32:
			return single(op.Code)
		case 64:
			return double(op.Code)
		}
		return half(double(op.Code).Once, op.Code == FEqual || op.Code >= FLess)
	case SMin, SMax, SDiv, SRem, ShiftRightSigned, SLess, SLessEqual, SignExtend, SToF32:
		return op.signed()
	}
	return op.unsigned()
}

func (op Op) unsigned() Routine {
	mask, imm := Mask(op.Bits), op.Imm
	switch op.Code {
	case Add:
		f := func(x, y, _ uint64) uint64 { return (x + y) & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Sub:
		f := func(x, y, _ uint64) uint64 { return (x - y) & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Mul:
		f := func(x, y, _ uint64) uint64 { return x * y & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case UDiv:
		f := func(x, y, _ uint64) uint64 { return x / max(y, 1) * min(y, 1) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case URem:
		f := func(x, y, _ uint64) uint64 { return x % max(y, 1) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case And:
		f := func(x, y, _ uint64) uint64 { return x & y }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Or:
		f := func(x, y, _ uint64) uint64 { return x | y }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Xor:
		f := func(x, y, _ uint64) uint64 { return x ^ y }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case ShiftLeft:
		f := func(x, y, _ uint64) uint64 { return x << (y & 63) & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case ShiftRight:
		f := func(x, y, _ uint64) uint64 { return x >> (y & 63) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Equal:
		f := func(x, y, _ uint64) uint64 { return Bool(x == y) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case NotEqual:
		f := func(x, y, _ uint64) uint64 { return Bool(x != y) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case ULess:
		f := func(x, y, _ uint64) uint64 { return Bool(x < y) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case ULessEqual:
		f := func(x, y, _ uint64) uint64 { return Bool(x <= y) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case UMin:
		f := func(x, y, _ uint64) uint64 { return min(x, y) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case UMax:
		f := func(x, y, _ uint64) uint64 { return max(x, y) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Offset:
		f := func(x, y, _ uint64) uint64 { return x + y*imm }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Extract:
		f := func(x, _, _ uint64) uint64 { return x >> (imm & 63) & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case Concat:
		f := func(x, y, _ uint64) uint64 { return x | y<<(imm&63) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	}
	return Routine{Once: func(x, _, _ uint64) uint64 { return x }, Binary: func(d, x, _ []uint64) { copy(d, x) }}
}

func (op Op) signed() Routine {
	bits, mask, sign := op.Bits, Mask(op.Bits), uint64(1)<<(op.Bits-1)
	switch op.Code {
	case SLess:
		f := func(x, y, _ uint64) uint64 { return Bool(x^sign < y^sign) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case SLessEqual:
		f := func(x, y, _ uint64) uint64 { return Bool(x^sign <= y^sign) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case SMin:
		f := func(x, y, _ uint64) uint64 { return min(x^sign, y^sign) ^ sign }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case SMax:
		f := func(x, y, _ uint64) uint64 { return max(x^sign, y^sign) ^ sign }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case ShiftRightSigned:
		f := func(x, y, _ uint64) uint64 { return uint64(Signed(x, bits)>>(y&63)) & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case SDiv:
		f := func(x, y, _ uint64) uint64 { return uint64(Signed(x, bits)/Signed(max(y, 1), bits)) & mask * min(y, 1) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case SRem:
		f := func(x, y, _ uint64) uint64 { return uint64(Signed(x, bits)%Signed(max(y, 1), bits)) & mask }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case SToF32:
		f := func(x, _, _ uint64) uint64 { return bits32(float32(Signed(x, bits))) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	}
	wide := Mask(uint8(op.Imm))
	f := func(x, _, _ uint64) uint64 { return (x ^ sign - sign) & wide }
	return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
}
