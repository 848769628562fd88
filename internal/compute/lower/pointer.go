package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

func (l *lowerer) pointer(v *spirv.Value) (value, bool) {
	switch v.Op {
	case spirv.OpPtrCastToGeneric, spirv.OpGenericCastToPtr:
		return l.value(v.Args[0]), true
	case spirv.OpGenericCastToPtrExplicit:
		return l.componentwise(v, func(x []*ir.Value, _ uint8) *ir.Value {
			return l.Select(l.pointsTo(x[0], spirv.StorageClass(v.Literals[0])), x[0], l.Const(64, 0))
		}), true
	case spirv.OpGenericPtrMemSemantics:
		return one(l.Select(l.pointsTo(l.scalar(v.Args[0]), spirv.StorageClassWorkgroup),
			l.Const(32, uint64(spirv.MemorySemanticsWorkgroupMemory)), l.Const(32, uint64(spirv.MemorySemanticsCrossWorkgroupMemory)))), true
	case spirv.OpPtrDiff:
		bytes := l.Binary(alu.Sub, l.scalar(v.Args[0]), l.scalar(v.Args[1]))
		return one(l.Resize(l.With(alu.SDiv, bytes, uint64(v.Args[0].Type.Elem.Size)), uint8(v.Type.Bits), true)), true
	case spirv.OpSizeOf:
		return one(l.Const(uint8(v.Type.Bits), uint64(v.Args[0].Type.Elem.Size))), true
	}
	return value{}, false
}

func (l *lowerer) pointsTo(pointer *ir.Value, class spirv.StorageClass) *ir.Value {
	tag := l.Extract(pointer, check.SpaceShift, 64-check.SpaceShift)
	switch class {
	case spirv.StorageClassWorkgroup:
		return l.With(alu.Equal, tag, check.Local.Tag())
	case spirv.StorageClassFunction:
		return l.With(alu.Equal, tag, check.Private.Tag())
	}
	return l.With(alu.ULess, tag, check.Local.Tag())
}

func (l *lowerer) index(v *spirv.Value) *ir.Value { return l.Resize(l.scalar(v), 64, true) }

// chain computes an access chain, and notes the bounds of the arrays on its way.
func (l *lowerer) chain(from *spirv.Value, element *ir.Value, indexes []*spirv.Value) value {
	start, t := l.value(from), from.Type.Elem
	pointer := l.Offset(start.parts[0], element, uint64(t.Size))
	var bounds []bound
	if element.IsConst(0) {
		bounds = slices.Clip(start.bounds)
	}
	// An index into a whole variable needs no check of its own, as the access is checked
	// against the variable's bounds.
	whole := pointer.Op == ir.Variable && pointer.Storage().Size == uint64(t.Size)
	rows := uint64(1)
	for _, operand := range indexes {
		if t.Kind == spirv.KindStruct {
			member, _ := operand.Uint()
			// Optimisers turn a cast between structs that hold one array into an index that
			// runs past the first struct's array.
			whole, rows = t.Len == 1 && pointer.Block == nil && len(indexes) > 1, 1
			pointer, t = l.Displace(pointer, uint64(t.Members[member].Offset)), t.Members[member].Type
			continue
		}
		if t.Kind == spirv.KindMatrix {
			return l.elementPointer(pointer, bounds, t, l.index(operand))
		}
		// An array of one element is not checked, since it may stand for a flexible array
		// member.
		index, limit := l.index(operand), rows*uint64(t.Len)
		if !whole && t.Kind == spirv.KindArray && t.Len > 1 {
			bounds = append(bounds, bound{index, limit})
		}
		// Optimisers turn a loop over all rows into one that runs past the end of the first.
		rows = limit
		if !index.IsConst(0) {
			whole, rows = false, 1
		}
		pointer, t = l.Offset(pointer, index, uint64(t.Elem.Size)), t.Elem
	}
	result := start.seenAs(from.Type.Elem).moved(pointer)
	result.bounds = bounds
	return result
}

// seenAs records the struct type, if any, that a pointer points to.
func (v value) seenAs(t *spirv.Type) value {
	for t.Kind == spirv.KindArray {
		t = t.Elem
	}
	if t.Kind == spirv.KindStruct && t.Size > 0 && (v.within == nil || v.within.Size <= t.Size) {
		v.within, v.offset = t, 0
	}
	return v
}

// moved returns the pointer to, which was derived from v by offsets, with its position in v's
// struct if that is still known.
func (v value) moved(to *ir.Value) value {
	if v.within == nil {
		return one(to)
	}
	from, before := ir.Displaced(v.parts[0])
	step, after := ir.Displaced(to)
	for ; step != from; step = step.Args[0] {
		if !step.Is(alu.Offset) || step.Calc.Imm%uint64(v.within.Size) != 0 {
			return one(to)
		}
	}
	size := v.within.Size
	return value{parts: []*ir.Value{to}, within: v.within, offset: (v.offset + int(after-before)%size + size) % size}
}

// isPadding reports whether size bytes at a pointer belong to no member of its struct.
// Optimisers copy padding as integers, just as they copy members.
func (v value) isPadding(size int) bool {
	return v.within != nil && v.offset+size <= v.within.Size && !overlapsMember(v.within, v.offset, size)
}

func overlapsMember(t *spirv.Type, offset, size int) bool {
	switch {
	case offset >= t.Size || offset+size <= 0 || t.Size == 0:
		return false
	case t.Kind == spirv.KindArray && t.Elem.Size == 1:
		return size == 1 && t.Len > 1 // clang spells some padding as an array of bytes
	case t.Kind == spirv.KindArray:
		return overlapsMember(t.Elem, offset%t.Elem.Size, size)
	case t.Kind == spirv.KindStruct:
		return slices.ContainsFunc(t.Members, func(m spirv.Member) bool { return overlapsMember(m.Type, offset-m.Offset, size) })
	}
	return true
}

// dereference emits the index checks for a pointer that is about to be used, and returns its
// address.
func (l *lowerer) dereference(pointer value) *ir.Value {
	for _, b := range pointer.bounds {
		// Optimisers reach the padding after an array through an index past its end.
		if b.index.Op != ir.Const || b.index.Imm >= b.limit && !pointer.isPadding(1) {
			l.Emit(ir.CheckIndex, 0, nil, b.index).Imm = b.limit
		}
	}
	return pointer.parts[0]
}
