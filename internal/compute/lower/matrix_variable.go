package lower

import (
	"math"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// A compiler gives a matrix one word in a variable, and relies on that when it steps through an
// array of them by bytes. So only the first word of a work-item's share lies there. Each further
// word lies a fixed distance after the one before, which no type with a matrix is larger than.
// Any pointer to a matrix then leads to all of its elements.

// nowhere is the offset of a scalar that takes no memory, as it is beyond a work-item's share.
const nowhere = math.MaxUint64

// variableSize returns how many bytes a private variable of a type takes.
func (l *lowerer) variableSize(t *spirv.Type) uint64 {
	if !t.HasMatrix() {
		return uint64(t.Size)
	}
	across := word * l.SubGroupSize // the bytes in one word of each work-item
	words := alignUp(uint64(t.MatrixBytes), across) / across
	return (words-1)*l.matrixWordsApart + uint64(t.Size)
}

// elementOffset returns where a work-item keeps an element of a matrix that is at an offset.
func (l *lowerer) elementOffset(t *spirv.Type, offset uint64, round int) uint64 {
	if round >= l.rounds(t) {
		return nowhere
	}
	bytes := uint64(round * t.Elem.Size)
	return offset + bytes/word*l.matrixWordsApart + bytes%word
}

// elementPointer is [lowerer.elementOffset] for an index that need not be a constant. The type is
// that of the matrix or, if that is not known, of the element.
func (l *lowerer) elementPointer(matrix *ir.Value, bounds []bound, t *spirv.Type, index *ir.Value) value {
	if t.Kind == spirv.KindMatrix {
		t, bounds = t.Elem, append(slices.Clip(bounds), bound{index, uint64(l.rounds(t))})
	}
	size := uint64(t.Size)
	start := l.Offset(matrix, l.With(alu.UDiv, index, word/size), l.matrixWordsApart)
	return value{parts: []*ir.Value{l.Offset(start, l.With(alu.URem, index, word/size), size)}, bounds: bounds}
}

// looseElementPointer translates an instruction that [spirv.Value.IndexesMatrix].
func (l *lowerer) looseElementPointer(v *spirv.Value) value {
	base, t := l.value(v.Args[0]), v.Args[0].Type.Elem
	for t.HasMatrix() && t.Kind != spirv.KindMatrix {
		t = t.At(0).Type
	}
	if t.Kind != spirv.KindMatrix {
		t = v.Type.Elem
	}
	return l.elementPointer(base.parts[0], base.bounds, t, l.index(v.Args[1]))
}

// refuseMatrix ends the translation if a type has a matrix, which has no room in such a place.
func (l *lowerer) refuseMatrix(t *spirv.Type, place string) {
	if t.HasMatrix() {
		l.unsupported("a cooperative matrix is not supported %s", place)
	}
}
