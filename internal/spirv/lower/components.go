package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// storeComponents stores only what has changed in a vector that has just been
// loaded from the same place, and reports whether it is one. That is how compilers
// assign to some components, and the others belong to whoever else is using them.
func (l *lowerer) storeComponents(pointer value, t *spirv.Type, parts []*ir.Value, access ir.Access) bool {
	if t.Kind != spirv.KindVector {
		return false
	}
	var (
		changed []*ir.Value
		offsets []uint64
		kept    bool
	)
	for i, x := range parts {
		switch offset := uint64(t.At(i).Offset); {
		case l.justLoaded(x, pointer.parts[0], offset):
			kept = true
		case i == 3 && t.Len == 4 && x.Op == ir.Undef: // three components are stored as four
		default:
			changed, offsets = append(changed, x), append(offsets, offset)
		}
	}
	if !kept || len(changed) == 0 {
		return false
	}
	address := l.follow(pointer)
	access.Align = 0 // the load has answered for that
	for i, offset := range offsets {
		l.store(one(l.Displace(address, offset)), t.Elem, changed[i:], access)
		access.Judged = false
	}
	return true
}

// justLoaded reports whether x is a component from an offset past an address, and
// nothing has been written or waited for since it was loaded.
func (l *lowerer) justLoaded(x, address *ir.Value, offset uint64) bool {
	const maxDistance = 128
	if x.Op != ir.Load || !x.Access().Partial {
		return false
	}
	base, start := ir.Displaced(address)
	if from, at := ir.Displaced(x.Args[0]); from != base || at != start+offset {
		return false
	}
	code := l.Block.Code
	for _, v := range slices.Backward(code[max(0, len(code)-maxDistance):]) {
		if v == x || v.Op > ir.Load && v.Op != ir.CheckIndex {
			return v == x
		}
	}
	return false
}
