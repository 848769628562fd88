// Package alu implements scalar operations, both as loops over the values of many work-items
// and as steps for a single one. A scalar is represented by its bits, zero-extended to a
// uint64.
package alu

import (
	"github.com/urmock/urmock/internal/compute/clstd"
)

// Code names an operation on x, y and z.
type Code uint8

// The operations. Dividing by zero gives 0, and a shift takes its count modulo 64. SPIR-V
// leaves both undefined, which an operation's [Hazard] says.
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
	SMax // the last commutative operation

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

var codeNames = [...]string{
	Add: "add", Mul: "mul", And: "and", Or: "or", Xor: "xor", Equal: "equal", NotEqual: "notequal",
	FAdd: "fadd", FMul: "fmul", FEqual: "fequal", UMin: "umin", UMax: "umax", SMin: "smin", SMax: "smax",
	Sub: "sub", UDiv: "udiv", URem: "urem", SDiv: "sdiv", SRem: "srem",
	ShiftLeft: "shl", ShiftRight: "lshr", ShiftRightSigned: "ashr",
	ULess: "uless", ULessEqual: "ulessequal", SLess: "sless", SLessEqual: "slessequal",
	FSub: "fsub", FDiv: "fdiv", FLess: "fless", FLessEqual: "flessequal",
	Offset: "offset", Extract: "extract", Concat: "concat", ZeroExtend: "zext", SignExtend: "sext",
	SToF32: "stof32", Select: "select", FMA32: "fma32", Call: "function",
}

func (c Code) String() string { return codeNames[c] }

// Compares reports whether the operation is a comparison, whose result is a bool.
func (c Code) Compares() bool {
	switch c {
	case Equal, NotEqual, ULess, ULessEqual, SLess, SLessEqual, FEqual, FLess, FLessEqual:
		return true
	}
	return false
}

// Commutative reports whether x and y may change places.
func (c Code) Commutative() bool { return c <= SMax }

func (c Code) floating() bool { return c >= FAdd && c <= FEqual || c >= FSub && c <= FLessEqual }

// Op is an operation on operands of some width.
type Op struct {
	Code Code
	Bits uint8
	Imm  uint64
	Func clstd.Func
	// Callee says which function Func is, so that a compiler can recognise it: a spirv.Std on
	// operands of Bits bits, a [clstd.Conversion], a [Funnel] or a [Reversal].
	// It is nil for any other.
	Callee any
	// Hazard is nil if the result is always defined, or the operation is a step of the
	// translation's own.
	Hazard *Hazard
}

// Routine is an operation that is ready to run. Exactly one of Binary and Ternary is set.
type Routine struct {
	// Once computes one value. If there is a Binary loop, z must be Constant.
	Once     clstd.Func
	Constant uint64
	// Binary sets each d[i] from x[i] and y[i], or from x[i] and y[0] if y has one element.
	Binary func(d, x, y []uint64)
	// Ternary sets each d[i] from x[i], y[i] and z[i].
	Ternary func(d, x, y, z []uint64)

	code Code
	bits uint8
}

// Combine applies a routine of two operands.
func (r *Routine) Combine(x, y uint64) uint64 { return r.Once(x, y, r.Constant) }

// Scan sets each d[i] to the combination, from left to right, of x[0] to x[i].
func (r *Routine) Scan(d, x []uint64) {
	d[0] = x[0]
	switch {
	case r.code == Add:
		scan(d, x, add, r.Constant)
	case r.code == FAdd && r.bits == 32:
		scan(d, x, func(x, y, _ uint64) uint64 { return add32(f32(x), f32(y), 0) }, 0)
	default:
		scan(d, x, r.Once, r.Constant)
	}
}

func scan(d, x []uint64, f clstd.Func, k uint64) {
	total := x[0]
	for i := 1; i < len(x); i++ {
		total = f(total, x[i], k)
		d[i] = total
	}
}

// Mask returns a value with that many low bits set.
func Mask(bits uint8) uint64 { return 1<<bits - 1 }

// Signed returns the integer of that many bits in x.
func Signed(x uint64, bits uint8) int64 { return widen(x, 1<<(bits-1)) }

// Bool returns 1 for true and 0 for false.
func Bool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Eval applies the operation once.
func (op Op) Eval(x, y, z uint64) uint64 {
	r := op.Routine()
	return r.eval(x, y, z)
}

func (r *Routine) eval(x, y, z uint64) uint64 {
	if r.Binary != nil {
		z = r.Constant
	}
	return r.Once(x, y, z)
}

// Routine returns the code for an operation.
func (op Op) Routine() Routine {
	r := op.loops()
	r.code, r.bits = op.Code, op.Bits
	return r
}

func (op Op) loops() Routine {
	if op.Code.floating() {
		return floating(op.Code, op.Bits)
	}
	switch op.Code {
	case Select:
		return Routine{Once: choose, Ternary: func(d, x, y, z []uint64) { each3(d, x, y, z, choose) }}
	case FMA32:
		return Routine{Once: fma32, Ternary: fma32s}
	case Call:
		return Routine{Once: op.Func, Ternary: func(d, x, y, z []uint64) { each3(d, x, y, z, op.Func) }}
	case SMin, SMax, SDiv, SRem, ShiftRightSigned, SLess, SLessEqual, SToF32:
		return signed(op.Code, 1<<(op.Bits-1))
	case SignExtend:
		return signed(op.Code, Mask(uint8(op.Imm))&^Mask(op.Bits-1))
	case Offset, Concat:
		return unsigned(op.Code, op.Imm)
	case Extract:
		return unsigned(op.Code, Mask(op.Bits)<<op.Imm)
	}
	return unsigned(op.Code, Mask(op.Bits))
}

func binary(once clstd.Func, constant uint64, loop func(d, x, y []uint64)) Routine {
	return Routine{Once: once, Constant: constant, Binary: loop}
}

// each returns a loop that applies f to every element. The compiler inlines it together with
// f, and each3 likewise, but only where f is named in the call: a helper that built the loops
// would leave a call for each element. It inlines this much only as a closure that is called
// at once, and the body is close to the budget even so.
func each[T any](f func(x, y T, k uint64) uint64, k uint64) func(d []uint64, x, y []T) {
	return func(d []uint64, x, y []T) {
		i, n := 0, len(d)
		x, d = x[:n:n], d[:n:n]
		if len(y) == 1 {
			y := y[0]
			for ; i < n-3; i += 4 {
				d[i], d[i+1], d[i+2], d[i+3] = f(x[i], y, k), f(x[i+1], y, k), f(x[i+2], y, k), f(x[i+3], y, k)
			}
			for ; i < n; i++ {
				d[i] = f(x[i], y, k)
			}
			return
		}
		for y = y[:n:n]; i < n-3; i += 4 {
			d[i], d[i+1], d[i+2], d[i+3] = f(x[i], y[i], k), f(x[i+1], y[i+1], k), f(x[i+2], y[i+2], k), f(x[i+3], y[i+3], k)
		}
		for ; i < n; i++ {
			d[i] = f(x[i], y[i], k)
		}
	}
}

func each3(d, x, y, z []uint64, f clstd.Func) {
	x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
	for i := range d {
		d[i] = f(x[i], y[i], z[i])
	}
}
