package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/spirv/alu"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// maxUnrolledCopy is the size up to which a copy becomes loads and stores, so
// that the variables in it can become values.
const maxUnrolledCopy = 256

func (l *lowerer) memory(v *spirv.Value) (value, bool) {
	switch v.Op {
	case spirv.OpVariable:
		variable := one(l.private(v))
		if l.Place.Caller != nil {
			l.Emit(ir.Forget, 0, nil, variable.parts...)
		}
		if len(v.Args) > 0 {
			l.store(variable, v.Args[0].Type, l.parts(v.Args[0]), ir.Access{})
		}
		return variable, true
	case spirv.OpLifetimeStart, spirv.OpLifetimeStop:
		if pointer := l.scalar(v.Args[0]); pointer.Op == ir.Variable && pointer.Storage().Space == check.Private {
			l.Emit(ir.Forget, 0, nil, pointer)
		}
	case spirv.OpLoad:
		return l.load(l.value(v.Args[0]), v.Type, accessOf(v, 0)), true
	case spirv.OpStore:
		access, t := accessOf(v, 0), v.Args[1].Type
		access.Judged = t.Scalar().IsScalar()
		l.store(l.value(v.Args[0]), t, l.parts(v.Args[1]), access)
	case spirv.OpCopyMemory, spirv.OpCopyMemorySized:
		size := l.Const(64, uint64(v.Args[0].Type.Elem.Size))
		if v.Op == spirv.OpCopyMemorySized {
			size = l.Resize(l.scalar(v.Args[2]), 64, false)
		}
		align := ir.Alignments{accessOf(v, 0).Align, accessOf(v, 1).Align}
		l.copy(l.value(v.Args[0]), l.value(v.Args[1]), size, align, max(align[0], align[1]))
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		return l.chain(v.Args[0], l.Const(64, 0), v.Args[1:]), true
	case spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
		return l.chain(v.Args[0], l.index(v.Args[1]), v.Args[2:]), true
	default:
		return l.pointer(v)
	}
	return value{}, true
}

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

func accessOf(v *spirv.Value, i int) ir.Access {
	flags, align := v.Access(i)
	return ir.Access{Align: uint64(align), Volatile: flags&spirv.MemoryAccessVolatile != 0}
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
	// An index at the start of a whole variable is held in by the variable's bounds.
	whole := pointer.Op == ir.Variable && pointer.Storage().Size == uint64(t.Size)
	rows := uint64(1)
	for _, operand := range indexes {
		if t.Kind == spirv.KindStruct {
			member, _ := operand.Uint()
			pointer, t = l.Displace(pointer, uint64(t.Members[member].Offset)), t.Members[member].Type
			whole, rows = false, 1
			continue
		}
		// One element stands for any number at the end of a struct.
		index, limit := l.index(operand), rows*uint64(t.Len)
		if !whole && t.Kind == spirv.KindArray && t.Len > 1 {
			bounds = append(bounds, bound{index, limit})
		}
		// Optimisers turn a walk over all rows into one along the first.
		if rows = limit; !index.IsConst(0) {
			whole, rows = false, 1
		}
		pointer, t = l.Offset(pointer, index, uint64(t.Elem.Size)), t.Elem
	}
	return value{[]*ir.Value{pointer}, bounds}
}

// follow returns the address in a pointer that is about to be used.
func (l *lowerer) follow(pointer value) *ir.Value {
	for _, b := range pointer.bounds {
		if b.index.Op != ir.Const || b.index.Imm >= b.limit {
			l.Emit(ir.CheckIndex, 0, nil, b.index).Imm = b.limit
		}
	}
	return pointer.parts[0]
}

// part returns the access to a scalar at an offset in a larger one.
func part(whole ir.Access, bits int, offset uint64) *ir.Access {
	if whole.Size = uint64(bits+7) / 8; offset != 0 {
		whole.Align = 0 // the first scalar answers for all
	}
	return &whole
}

func (l *lowerer) load(pointer value, t *spirv.Type, access ir.Access) (result value) {
	address := l.follow(pointer)
	access.Partial = t.Scalars > 1
	l.scalars(t, 0, func(t *spirv.Type, offset uint64) {
		a := part(access, t.Bits, offset)
		loaded := l.Emit(ir.Load, uint8(8*a.Size), a, l.Displace(address, offset))
		result.parts = append(result.parts, l.Extract(loaded, 0, uint8(t.Bits)))
	})
	return result
}

func (l *lowerer) store(pointer value, t *spirv.Type, parts []*ir.Value, access ir.Access) {
	address := l.follow(pointer)
	l.scalars(t, 0, func(t *spirv.Type, offset uint64) {
		a := part(access, t.Bits, offset)
		args := []*ir.Value{l.Displace(address, offset), l.Resize(parts[0], uint8(8*a.Size), false)}
		if parts = parts[1:]; access.Judged {
			args, access.Judged = append(args, parts...), false
		}
		l.Emit(ir.Store, 0, a, args...)
	})
}

// copy copies bytes. The grain is the likely size of the scalars among them.
func (l *lowerer) copy(dst, src value, size *ir.Value, align ir.Alignments, grain uint64) {
	to, from := l.follow(dst), l.follow(src)
	if size.Op != ir.Const || size.Imm > maxUnrolledCopy {
		l.Emit(ir.Copy, 0, align, to, from, size)
		return
	}
	if grain = min(max(grain, 1), 8); grain < 4 && size.Imm > 16 {
		grain = 8
	}
	var chunks []*ir.Value
	for offset := uint64(0); offset < size.Imm; offset += grain {
		bits := int(8 * min(grain, size.Imm-offset))
		chunks = append(chunks, l.Emit(ir.Load, uint8(bits), part(ir.Access{Align: align[1]}, bits, offset), l.Displace(from, offset)))
	}
	for i, chunk := range chunks {
		offset := uint64(i) * grain
		l.Emit(ir.Store, 0, part(ir.Access{Align: align[0]}, int(chunk.Bits), offset), l.Displace(to, offset), chunk)
	}
}
