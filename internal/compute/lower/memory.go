package lower

import (
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// maxUnrolledCopy is the size up to which a copy becomes loads and stores, so
// that the variables in it can become values.
const maxUnrolledCopy = 256

func (l *lowerer) memory(v *spirv.Value) (value, bool) {
	switch v.Op {
	case spirv.OpVariable:
		variable := one(l.private(v, l.Place.Caller))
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
		return l.load(l.value(v.Args[0]), v.Type, l.through(v.Args[0], accessOf(v, 0))), true
	case spirv.OpStore:
		access, t := l.through(v.Args[0], accessOf(v, 0)), v.Args[1].Type
		access.MustBeDefined = t.Scalar().IsScalar() && !t.HasMatrix() && !l.value(v.Args[1]).padding && !l.value(v.Args[0]).isPadding(t.Size)
		if pointer, parts := l.value(v.Args[0]), l.parts(v.Args[1]); !l.storeComponents(pointer, t, parts, access) {
			l.store(pointer, t, parts, access)
		}
	case spirv.OpCopyMemory, spirv.OpCopyMemorySized:
		if t := v.Args[0].Type.Elem; v.Op == spirv.OpCopyMemory && t.HasMatrix() {
			l.copyWhole(l.value(v.Args[0]), l.value(v.Args[1]), t)
			break
		}
		size := l.Const(64, uint64(v.Args[0].Type.Elem.Size))
		if v.Op == spirv.OpCopyMemorySized {
			size = l.Resize(l.scalar(v.Args[2]), 64, false)
		}
		align := ir.Alignments{accessOf(v, 0).Align, accessOf(v, 1).Align}
		l.copy(l.value(v.Args[0]), l.value(v.Args[1]), size, align, max(align[0], align[1]))
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		if v.IndexesMatrix() {
			return l.looseElementPointer(v), true
		}
		return l.chain(v.Args[0], l.Const(64, 0), v.Args[1:]), true
	case spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
		return l.chain(v.Args[0], l.index(v.Args[1]), v.Args[2:]), true
	default:
		return l.pointer(v)
	}
	return value{}, true
}

func accessOf(v *spirv.Value, i int) ir.Access {
	flags, align := v.Access(i)
	return ir.Access{Align: uint64(align), Volatile: flags&spirv.MemoryAccessVolatile != 0}
}

// through adds to an access the memory space that its pointer's type names, if any.
func (l *lowerer) through(pointer *spirv.Value, access ir.Access) ir.Access {
	switch pointer.Type.Storage {
	case spirv.StorageClassCrossWorkgroup:
		access.Space, access.NamesSpace = check.Global, true
	case spirv.StorageClassFunction:
		access.Space, access.NamesSpace = check.Private, true
	case spirv.StorageClassWorkgroup:
		// The variables that each work-item has a copy of are kept in private memory.
		access.Space, access.NamesSpace = check.Local, len(l.Rules.PerWorkItem) == 0
	}
	return access
}

// part returns the access to a scalar at an offset in a larger one.
func part(whole ir.Access, bits int, offset uint64) *ir.Access {
	whole.Size = uint64(bits+7) / 8
	if offset != 0 {
		whole.Align = 0 // only the first scalar is checked for alignment
	}
	return &whole
}

func (l *lowerer) load(pointer value, t *spirv.Type, access ir.Access) (result value) {
	address := l.dereference(pointer)
	access.Partial, result.padding = t.Scalars > 1, pointer.isPadding(t.Size)
	l.scalars(t, 0, func(t *spirv.Type, offset uint64) {
		if offset == nowhere {
			result.parts = append(result.parts, l.Const(uint8(t.Bits), 0))
			return
		}
		a := part(access, t.Bits, offset)
		loaded := l.Emit(ir.Load, uint8(8*a.Size), a, l.Displace(address, offset))
		result.parts = append(result.parts, l.Extract(loaded, 0, uint8(t.Bits)))
	})
	return result
}

func (l *lowerer) store(pointer value, t *spirv.Type, parts []*ir.Value, access ir.Access) {
	address := l.dereference(pointer)
	l.scalars(t, 0, func(t *spirv.Type, offset uint64) {
		if offset == nowhere {
			parts = parts[1:]
			return
		}
		a := part(access, t.Bits, offset)
		args := []*ir.Value{l.Displace(address, offset), l.Resize(parts[0], uint8(8*a.Size), false)}
		parts = parts[1:]
		if access.MustBeDefined {
			args, access.MustBeDefined = append(args, parts...), false
		}
		l.Emit(ir.Store, 0, a, args...)
	})
}

// copy emits a copy of size bytes. A small copy is unrolled in chunks of grain bytes, the
// likely size of the scalars in it.
func (l *lowerer) copy(dst, src value, size *ir.Value, align ir.Alignments, grain uint64) {
	to, from := l.dereference(dst), l.dereference(src)
	if size.Op != ir.Const || size.Imm > maxUnrolledCopy {
		l.Emit(ir.Copy, 0, align, to, from, size)
		return
	}
	grain = min(max(grain, 1), 8)
	if grain < 4 && size.Imm > 16 {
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
