package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// region is a rectangle of elements in memory, and the place of a matrix in it. It goes by the
// lines that are stride apart, so under a column-major layout its rows are the matrix's columns.
type region struct {
	top, left *ir.Value
	// height and width are nil unless the elements outside them are to be left out.
	height, width *ir.Value
}

func (l *lowerer) isInside(r region, row, column *ir.Value) *ir.Value {
	if r.height == nil {
		return l.Const(1, 1)
	}
	return l.Binary(alu.And, l.Binary(alu.ULess, row, r.height), l.Binary(alu.ULess, column, r.width))
}

func (l *lowerer) extent(v *spirv.Value) *ir.Value { return l.Resize(l.scalar(v), 64, false) }

// transfer is a load or a store of a matrix.
type transfer struct {
	region
	t                       *spirv.Type
	pointer, layout, stride *ir.Value
	// strideUnit is the bytes that the stride counts in.
	strideUnit uint64
	access     ir.Access
}

// beginTransfer reads the operands of any form of load or store, and checks that the sub-group
// agrees on them.
func (l *lowerer) beginTransfer(v *spirv.Value) transfer {
	zero := l.Const(64, 0)
	x := transfer{region: region{top: zero, left: zero}, t: spirv.MatrixOf(v), stride: zero}
	x.pointer, x.access = l.dereference(l.value(v.Args[0])), l.through(v.Args[0], accessOf(v, 0))
	x.access.Align, x.strideUnit = uint64(x.t.Elem.Size), uint64(x.t.Elem.Size)
	if pointee := v.Args[0].Type.Elem; !l.Rules.MatrixStrideCountsElements {
		if !pointee.Scalar().IsScalar() {
			l.unsupported("%s needs a pointer to a scalar or a vector", v.Op)
		}
		x.strideUnit = uint64(pointee.Size)
	}

	rest := slices.DeleteFunc(slices.Clone(v.Args[1:]), func(arg *spirv.Value) bool { return arg.Type.Kind == spirv.KindMatrix })
	if v.Op != spirv.OpCooperativeMatrixLoadKHR && v.Op != spirv.OpCooperativeMatrixStoreKHR {
		x.top, x.left, rest = l.index(rest[0]), l.index(rest[1]), rest[2:]
	}
	x.layout, rest = l.extent(rest[0]), rest[1:]
	same := []*ir.Value{x.pointer, x.top, x.left, x.layout}
	if v.Op.ChecksMatrixBounds() {
		x.height, x.width, rest = l.extent(rest[0]), l.extent(rest[1]), rest[2:]
		same = append(same, x.height, x.width)
	}
	if len(rest) > 0 {
		x.stride = l.extent(rest[0])
	}
	l.cooperate(append(same, x.stride)...)

	last, complaint := uint64(spirv.MatrixPacked), "a matrix's layout is not row-major, column-major or packed"
	if x.t.Matrix.Use == spirv.MatrixAccumulator {
		last, complaint = spirv.MatrixColumnMajor, "an accumulator's layout is neither row-major nor column-major"
	}
	l.when(l.Binary(alu.ULess, l.Const(64, last), x.layout), func() { l.Emit(ir.Call, 0, ir.Trap(complaint)) })
	return x
}

// laidOut returns which of the matrix's lines in memory has an element, and its place along that.
func (l *lowerer) laidOut(x transfer, row, column *ir.Value) (line, place *ir.Value) {
	const packedBytes = 4
	transposed := l.With(alu.Equal, x.layout, spirv.MatrixColumnMajor)
	line, place = l.Select(transposed, column, row), l.Select(transposed, row, column)
	if x.t.Matrix.Use != spirv.MatrixAccumulator {
		packed, pack := l.With(alu.Equal, x.layout, spirv.MatrixPacked), uint64(max(packedBytes/x.t.Elem.Size, 1))
		line = l.Select(packed, l.With(alu.UDiv, row, pack), line)
		place = l.Select(packed, l.Binary(alu.Add, l.With(alu.Mul, column, pack), l.With(alu.URem, row, pack)), place)
	}
	return line, place
}

// locate returns the address of the element that a work-item gets in a round, and whether there is
// one and it is inside the region.
func (l *lowerer) locate(x transfer, round int) (address, inside *ir.Value) {
	row, column := l.coordinates(x.t, round)
	line, place := l.laidOut(x, row, column)
	line, place = l.Binary(alu.Add, line, x.top), l.Binary(alu.Add, place, x.left)
	inside = l.isInside(x.region, line, place)
	if takers := l.takers(x.t, round); takers < l.SubGroupSize {
		inside = l.Binary(alu.And, inside, l.With(alu.ULess, l.member(), takers))
	}
	return l.Offset(l.Offset(x.pointer, l.Binary(alu.Mul, line, x.stride), x.strideUnit), place, uint64(x.t.Elem.Size)), inside
}

func (l *lowerer) loadMatrix(v *spirv.Value) value {
	x := l.beginTransfer(v)
	result := l.deal(x.t, func(round int) (element *ir.Value) {
		address, inside := l.locate(x, round)
		read := func() { element = l.load(one(address), x.t.Elem, x.access).parts[0] }
		if inside.IsConst(1) {
			read()
			return element
		}
		zero := l.Const(uint8(x.t.Elem.Bits), 0)
		l.when(inside, read)
		if element == nil { // It is known to be outside.
			return zero
		}
		joined := l.NewPhi(l.Block, zero.Bits)
		joined.Args = []*ir.Value{zero, element}
		return joined
	})
	l.orderSubGroup()
	return result
}

func (l *lowerer) storeMatrix(v *spirv.Value) {
	x := l.beginTransfer(v)
	x.access.MustBeDefined = true
	// A work-item may hold all the elements that this piles up, so it need not show as a race.
	lastLine, _ := l.laidOut(x, l.Const(64, uint64(x.t.Matrix.Rows-1)), l.Const(64, uint64(x.t.Matrix.Columns-1)))
	l.when(l.Binary(alu.And, l.With(alu.Equal, x.stride, 0), l.With(alu.NotEqual, lastLine, 0)), func() {
		l.Emit(ir.Call, 0, ir.Trap("a matrix is stored with a stride of 0"))
	})
	object := v.Args[slices.IndexFunc(v.Args, func(arg *spirv.Value) bool { return arg.Type == x.t })]
	for round, element := range l.parts(object)[:l.rounds(x.t)] {
		address, inside := l.locate(x, round)
		write := func() { l.store(one(address), x.t.Elem, []*ir.Value{element}, x.access) }
		if inside.IsConst(1) {
			write()
		} else {
			l.when(inside, write)
		}
	}
	l.orderSubGroup()
}
