package ir

import (
	"math/bits"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/memory"
)

// Builder appends instructions to a block, with constant folding.
type Builder struct {
	*Func
	Block *Block
	Place *Place
}

// Emit appends an instruction without folding it.
func (b *Builder) Emit(op Op, bits uint8, detail any, args ...*Value) *Value {
	v := b.NewValue(op, bits, args...)
	v.Detail, v.Place = detail, b.Place
	b.add(v)
	return v
}

func (b *Builder) add(v *Value) { v.Block, b.Block.Code = b.Block, append(b.Block.Code, v) }

// Call appends a call and returns its results, n values of one width. They are made
// here because nothing may come between a call and its results.
func (b *Builder) Call(detail any, n int, bits uint8, args ...*Value) []*Value {
	call, results := b.Emit(Call, 0, detail, args...), make([]*Value, n)
	for i := range results {
		results[i] = b.Emit(result, bits, nil, call)
		results[i].Imm = uint64(i)
	}
	return results
}

// Undef returns an undefined value.
func (b *Builder) Undef(bits uint8, origin *memory.Origin) *Value { return b.Emit(Undef, bits, origin) }

// Apply appends a calculation whose result has the given width, or returns a simpler value
// that is equal to it.
func (b *Builder) Apply(op alu.Op, bits uint8, args ...*Value) *Value {
	if v := b.fold(op, bits, args); v != nil {
		return v
	}
	v := b.Emit(Calc, bits, nil, args...)
	v.Calc = op
	return v
}

// Binary applies an operation whose result is a bool or as wide as x.
func (b *Builder) Binary(code alu.Code, x, y *Value) *Value {
	bits := x.Bits
	if code.Compares() {
		bits = 1
	}
	return b.Apply(alu.Op{Code: code, Bits: x.Bits}, bits, x, y)
}

// With is [Builder.Binary] with a constant.
func (b *Builder) With(code alu.Code, x *Value, y uint64) *Value {
	return b.Binary(code, x, b.Const(x.Bits, y))
}

// Not inverts every bit.
func (b *Builder) Not(x *Value) *Value { return b.With(alu.Xor, x, ^uint64(0)) }

// Select returns yes where a bool is true, and no elsewhere.
func (b *Builder) Select(cond, yes, no *Value) *Value {
	return b.Apply(alu.Op{Code: alu.Select, Bits: yes.Bits}, yes.Bits, cond, yes, no)
}

// Extract returns the field of x that starts at bit shift and has the given width.
func (b *Builder) Extract(x *Value, shift, bits uint8) *Value {
	return b.Apply(alu.Op{Code: alu.Extract, Bits: bits, Imm: uint64(shift)}, bits, x)
}

// Concat returns the bits of low followed by those of high.
func (b *Builder) Concat(low, high *Value) *Value {
	bits := low.Bits + high.Bits
	return b.Apply(alu.Op{Code: alu.Concat, Bits: bits, Imm: uint64(low.Bits)}, bits, low, high)
}

// Resize truncates or extends an integer.
func (b *Builder) Resize(x *Value, bits uint8, signed bool) *Value {
	switch {
	case bits <= x.Bits:
		return b.Extract(x, 0, bits)
	case signed:
		return b.Apply(alu.Op{Code: alu.SignExtend, Bits: x.Bits, Imm: uint64(bits)}, bits, x)
	}
	return b.Apply(alu.Op{Code: alu.ZeroExtend, Bits: x.Bits}, bits, x)
}

// Offset returns pointer + index*scale, which still points into the same object.
func (b *Builder) Offset(pointer, index *Value, scale uint64) *Value {
	return b.Apply(alu.Op{Code: alu.Offset, Bits: 64, Imm: scale}, 64, pointer, index)
}

// Displace returns a pointer that is a number of bytes further on.
func (b *Builder) Displace(pointer *Value, bytes uint64) *Value {
	return b.Offset(pointer, b.Const(64, bytes), 1)
}

// Displaced splits a pointer into another and a constant number of bytes.
func Displaced(pointer *Value) (*Value, uint64) {
	if pointer.Is(alu.Offset) && pointer.Args[1].Op == Const {
		return pointer.Args[0], pointer.Args[1].Imm * pointer.Calc.Imm
	}
	return pointer, 0
}

// maxOffsets limits how far back a pointer is traced, so that a long unrolled walk does not
// take quadratic time. The pointer reached at the limit is treated as the base.
const maxOffsets = 128

// base strips the offsets from a pointer.
func base(pointer *Value) *Value {
	for n := 0; n < maxOffsets && pointer.Is(alu.Offset); n++ {
		pointer = pointer.Args[0]
	}
	return pointer
}

// Storage returns the variable that v is the address of, or nil.
func (v *Value) Storage() *Storage {
	s, _ := v.Detail.(*Storage)
	return s
}

// fold returns a simpler value that is equal to an operation, or nil. It may reorder args.
func (b *Builder) fold(op alu.Op, width uint8, args []*Value) *Value {
	var constants [3]uint64
	known := 0
	for i, arg := range args {
		if arg.Op == Const {
			constants[i] = arg.Imm
			known++
		}
	}
	// An offset from a module-scope variable is not folded, since its base gives the bounds.
	if known == len(args) && op.Code != alu.Offset {
		if op.Hazard != nil && op.Hazard.Cause(constants[0], constants[1]) != "" {
			return nil // Only the executor can tell whether the undefined result is used.
		}
		return b.Const(width, op.Eval(constants[0], constants[1], constants[2]))
	}
	if b.Unoptimized {
		return nil
	}
	if op.Code.Commutative() && args[0].Op == Const {
		args[0], args[1] = args[1], args[0]
	}
	switch x := args[0]; op.Code {
	case alu.Select:
		return foldSelect(x, args[1], args[2])
	case alu.Extract:
		return b.foldExtract(x, uint8(op.Imm), width)
	case alu.Concat:
		return b.foldConcat(x, args[1])
	case alu.Offset:
		return b.foldOffset(x, args[1], op.Imm)
	case alu.Call, alu.FMA32:
		return nil
	}
	if len(args) == 2 && args[1].Op == Const {
		return b.foldWithConstant(op.Code, args[0], args[1].Imm)
	}
	return nil
}

func foldSelect(cond, yes, no *Value) *Value {
	switch {
	case cond.IsConst(0):
		return no
	case cond.Op == Const || yes == no:
		return yes
	}
	return nil
}

func (b *Builder) foldExtract(x *Value, shift, width uint8) *Value {
	switch {
	case shift == 0 && width == x.Bits:
		return x
	case x.Op == Undef:
		return b.Emit(Undef, width, x.Detail)
	case x.Is(alu.Extract):
		return b.Extract(x.Args[0], shift+uint8(x.Calc.Imm), width)
	case (x.Is(alu.Concat) || x.Is(alu.ZeroExtend) || x.Is(alu.SignExtend)) && shift+width <= x.Args[0].Bits:
		return b.Extract(x.Args[0], shift, width)
	case x.Is(alu.Concat) && shift >= x.Args[0].Bits:
		return b.Extract(x.Args[1], shift-x.Args[0].Bits, width)
	case shift == check.SpaceShift && base(x).Op == Variable:
		return b.Const(width, base(x).Storage().Space.Tag())
	}
	return nil
}

func (b *Builder) foldConcat(low, high *Value) *Value {
	if low.Is(alu.Extract) && high.Is(alu.Extract) && low.Args[0] == high.Args[0] && low.Calc.Imm+uint64(low.Bits) == high.Calc.Imm {
		return b.Extract(low.Args[0], uint8(low.Calc.Imm), low.Bits+high.Bits)
	}
	return nil
}

// foldOffset moves constant offsets outward and adds them up.
func (b *Builder) foldOffset(pointer, index *Value, scale uint64) *Value {
	inner, bytes := Displaced(pointer)
	switch {
	case scale == 0 || index.IsConst(0):
		return pointer
	case index.Op == Const && (inner != pointer || scale != 1):
		return b.Displace(inner, bytes+index.Imm*scale)
	case inner != pointer:
		return b.Displace(b.Offset(inner, index, scale), bytes)
	}
	return nil
}

func (b *Builder) foldWithConstant(code alu.Code, x *Value, y uint64) *Value {
	power := bits.OnesCount64(y) == 1
	switch code {
	case alu.Add, alu.Sub, alu.Or, alu.Xor, alu.ShiftLeft, alu.ShiftRight, alu.ShiftRightSigned:
		if y == 0 {
			return x
		}
	case alu.Mul, alu.And:
		if y == 0 {
			return b.Const(x.Bits, 0)
		}
		if code == alu.Mul && y == 1 || code == alu.And && y == alu.Mask(x.Bits) {
			return x
		}
	case alu.UDiv:
		if power {
			return b.With(alu.ShiftRight, x, uint64(bits.TrailingZeros64(y)))
		}
	case alu.URem:
		if power {
			return b.With(alu.And, x, y-1)
		}
	case alu.Equal, alu.NotEqual:
		if y == 0 && base(x).Op == Variable {
			return b.Const(1, alu.Bool(code == alu.NotEqual))
		}
	}
	return nil
}
