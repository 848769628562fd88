package lower

import (
	"math"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// composite translates the instructions that only rearrange scalars.
func (l *lowerer) composite(v *spirv.Value) (result value, ok bool) {
	switch v.Op {
	case spirv.OpUndef, spirv.OpPoisonKHR:
		result = l.build(v.Type, func(_ int, bits uint8) *ir.Value { return l.undefined(bits) })
	case spirv.OpCopyObject, spirv.OpCopyLogical, spirv.OpExpectKHR, spirv.OpArithmeticFenceEXT, spirv.OpFreezeKHR:
		result = l.value(v.Args[0])
	case spirv.OpCompositeConstruct, spirv.OpConstantComposite:
		l.grow(v.Type.Scalars)
		for _, arg := range v.Args {
			result.parts = append(result.parts, l.parts(arg)...)
		}
	case spirv.OpCompositeExtract:
		result.parts = l.parts(v.Args[0])[firstScalar(v.Args[0].Type, v.Literals):][:v.Type.Scalars]
	case spirv.OpCompositeInsert:
		l.grow(v.Type.Scalars / 8)
		result.parts = slices.Clone(l.parts(v.Args[1]))
		copy(result.parts[firstScalar(v.Type, v.Literals):], l.parts(v.Args[0]))
	case spirv.OpVectorShuffle:
		both := slices.Concat(l.parts(v.Args[0]), l.parts(v.Args[1]))
		result = l.build(v.Type, func(i int, bits uint8) *ir.Value {
			if v.Literals[i] == math.MaxUint32 {
				return l.undefined(bits)
			}
			return both[v.Literals[i]]
		})
	case spirv.OpVectorExtractDynamic:
		parts, index := l.parts(v.Args[0]), l.Resize(l.scalar(v.Args[1]), 64, false)
		result = one(l.pick(parts, index, l.outOfRangeComponent(v.Args[0])))
	case spirv.OpVectorInsertDynamic:
		parts, index := l.parts(v.Args[0]), l.Resize(l.scalar(v.Args[2]), 64, false)
		result = l.build(v.Type, func(i int, _ uint8) *ir.Value {
			return l.Select(l.With(alu.Equal, index, uint64(i)), l.scalar(v.Args[1]), parts[i])
		})
	case spirv.OpSelect:
		result = l.componentwise(v, func(x []*ir.Value, _ uint8) *ir.Value { return l.Select(x[0], x[1], x[2]) })
	case spirv.OpBitcast:
		result = l.bitcast(l.value(v.Args[0]), v.Type)
		if v.Args[0].Type.Kind == spirv.KindPointer {
			result = result.seenAs(v.Args[0].Type.Elem)
		}
	default:
		return value{}, false
	}
	return result, true
}

func (l *lowerer) undefined(bits uint8) *ir.Value {
	if l.neverSet == nil {
		l.neverSet = &memory.Origin{Owner: memory.Label("a variable that was never set")}
	}
	return l.Undef(bits, l.neverSet)
}

// firstScalar returns how many scalars come before the part at a path.
func firstScalar(t *spirv.Type, path []uint32) (n int) {
	for _, i := range path {
		if t.Kind == spirv.KindStruct {
			for _, member := range t.Members[:i] {
				n += member.Type.Scalars
			}
		} else {
			n += int(i) * t.Elem.Scalars
		}
		t = t.At(int(i)).Type
	}
	return n
}

// pick returns parts[index], or the value otherwise if index is out of range.
func (l *lowerer) pick(parts []*ir.Value, index, otherwise *ir.Value) *ir.Value {
	for i, part := range parts {
		otherwise = l.Select(l.With(alu.Equal, index, uint64(i)), part, otherwise)
	}
	return otherwise
}

func (l *lowerer) bitcast(from value, t *spirv.Type) value {
	if len(from.parts) == t.Scalars {
		return from
	}
	width := int(from.parts[0].Bits)
	return l.build(t, func(i int, bits uint8) (joined *ir.Value) {
		for at, end := i*int(bits), (i+1)*int(bits); at < end; {
			n := min(end-at, width-at%width)
			piece := l.Extract(from.parts[at/width], uint8(at%width), uint8(n))
			at += n
			if joined != nil {
				piece = l.Concat(joined, piece)
			}
			joined = piece
		}
		return joined
	})
}

// componentwise builds a result from the same component of each operand. A scalar
// operand goes with every component.
func (l *lowerer) componentwise(v *spirv.Value, scalar func(x []*ir.Value, bits uint8) *ir.Value) value {
	operands := make([][]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		operands[i] = l.parts(arg)
	}
	return l.build(v.Type, func(i int, bits uint8) *ir.Value {
		x := make([]*ir.Value, len(operands))
		for j, parts := range operands {
			x[j] = parts[i%len(parts)]
		}
		return scalar(x, bits)
	})
}
