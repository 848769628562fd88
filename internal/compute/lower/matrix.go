package lower

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// The elements of a cooperative matrix are dealt out to the work-items of a sub-group in row-major
// order, whatever its use. A work-item's share is the matrix's value, so the checker sees only plain
// loads, stores and shuffles. If the last round of the deal falls short, those who miss out hold a
// dummy, which is neither loaded nor stored.

func (l *lowerer) matrix(v *spirv.Value) (value, bool) {
	switch v.Op {
	case spirv.OpCooperativeMatrixLoadKHR, spirv.OpCooperativeMatrixLoadCheckedINTEL, spirv.OpCooperativeMatrixLoadOffsetINTEL:
		return l.loadMatrix(v), true
	case spirv.OpCooperativeMatrixStoreKHR, spirv.OpCooperativeMatrixStoreCheckedINTEL, spirv.OpCooperativeMatrixStoreOffsetINTEL:
		l.storeMatrix(v)
	case spirv.OpCooperativeMatrixPrefetchINTEL: // It is a hint, which may point anywhere.
		l.cooperate()
	case spirv.OpCooperativeMatrixMulAddKHR:
		return l.multiplyAdd(v), true
	case spirv.OpCooperativeMatrixConstructCheckedINTEL:
		r := region{top: l.index(v.Args[0]), left: l.index(v.Args[1]), height: l.extent(v.Args[2]), width: l.extent(v.Args[3])}
		x := l.filler(v.Args[4], v.Type)
		l.cooperate(r.top, r.left, r.height, r.width, x)
		return l.deal(v.Type, func(round int) *ir.Value {
			row, column := l.coordinates(v.Type, round)
			return l.Select(l.isInside(r, l.Binary(alu.Add, row, r.top), l.Binary(alu.Add, column, r.left)), x, l.Const(x.Bits, 0))
		}), true
	case spirv.OpCompositeConstruct, spirv.OpConstantComposite:
		if v.Type.Kind != spirv.KindMatrix {
			return value{}, false
		}
		x := l.filler(v.Args[0], v.Type)
		if v.Op == spirv.OpCompositeConstruct {
			l.cooperate(x)
		}
		return l.deal(v.Type, func(int) *ir.Value { return x }), true
	case spirv.OpCooperativeMatrixLengthKHR:
		return one(l.Resize(l.shareLength(v.Args[0].Type), uint8(v.Type.Bits), false)), true
	case spirv.OpCooperativeMatrixGetElementCoordINTEL:
		index, columns := l.index(v.Args[1]), uint64(v.Args[0].Type.Matrix.Columns)
		element := l.Binary(alu.Add, l.With(alu.Mul, index, l.SubGroupSize), l.member())
		return l.build(v.Type, func(i int, bits uint8) *ir.Value {
			return l.Resize(l.With([...]alu.Code{alu.UDiv, alu.URem}[i], element, columns), bits, false)
		}), true
	default:
		return value{}, false
	}
	return value{}, true
}

// rounds returns how many elements of a matrix the first work-item has.
func (l *lowerer) rounds(t *spirv.Type) int {
	if l.SubGroupSize < spirv.MinMatrixSubGroup {
		l.unsupported("a cooperative matrix needs sub-groups of at least %d work-items", spirv.MinMatrixSubGroup)
	}
	return (t.Matrix.Elements() + int(l.SubGroupSize) - 1) / int(l.SubGroupSize)
}

// deal makes a matrix from the element that each round gives. The type has room for the share in the
// smallest sub-group, and the rest of that is zero.
func (l *lowerer) deal(t *spirv.Type, element func(round int) *ir.Value) value {
	return l.build(t, func(round int, bits uint8) *ir.Value {
		if round >= l.rounds(t) {
			return l.Const(bits, 0)
		}
		return element(round)
	})
}

// takers returns how many work-items get an element in a round.
func (l *lowerer) takers(t *spirv.Type, round int) uint64 {
	return min(l.SubGroupSize, uint64(t.Matrix.Elements())-uint64(round)*l.SubGroupSize)
}

// coordinates returns the row and the column of the element that a work-item gets in a round.
// A dummy has those of the last element.
func (l *lowerer) coordinates(t *spirv.Type, round int) (row, column *ir.Value) {
	first, columns := uint64(round)*l.SubGroupSize, uint64(t.Matrix.Columns)
	if columns%l.SubGroupSize == 0 {
		return l.Const(64, first/columns), l.With(alu.Add, l.member(), first%columns)
	}
	element := l.With(alu.UMin, l.With(alu.Add, l.member(), first), uint64(t.Matrix.Elements()-1))
	return l.With(alu.UDiv, element, columns), l.With(alu.URem, element, columns)
}

// shareLength returns how many elements of a matrix a work-item has.
func (l *lowerer) shareLength(t *spirv.Type) *ir.Value {
	rounds := l.rounds(t)
	if takers := l.takers(t, rounds-1); takers < l.SubGroupSize {
		// Some leave a loop over their elements early, so they cannot be asked to meet here.
		return l.With(alu.Add, l.Resize(l.With(alu.ULess, l.member(), takers), 64, false), uint64(rounds-1))
	}
	if l.Rules.MatrixLengthNeedsAll {
		l.needAll()
	}
	return l.Const(64, uint64(rounds))
}

// filler returns the element that an operand stands for, which may be a pointer to it.
func (l *lowerer) filler(operand *spirv.Value, t *spirv.Type) *ir.Value {
	if operand.Type.Kind == spirv.KindPointer {
		return l.load(l.value(operand), t.Elem, ir.Access{}).parts[0]
	}
	return l.scalar(operand)
}

// needAll emits the check that a whole sub-group is here, with the same arguments.
func (l *lowerer) needAll(same ...*ir.Value) {
	l.when(l.With(alu.NotEqual, l.subGroupSize(), l.SubGroupSize), func() {
		l.Emit(ir.Call, 0, ir.Trap("a cooperative matrix needs a full sub-group, and the work-group's size is not a multiple of the sub-group's"))
	})
	l.Emit(ir.Call, 0, ir.Joint{Scope: ir.SubGroup, Op: ir.MatrixOperation}, same...)
}

// cooperate starts an operation of the whole sub-group.
func (l *lowerer) cooperate(same ...*ir.Value) {
	l.needAll(same...)
	l.orderSubGroup()
}
