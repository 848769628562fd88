package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// storeComponents recognises the store of a vector that has just been loaded from the same
// place, and stores only the components that have changed. It reports whether it applied.
// Compilers assign to part of a vector this way, and storing the rest would race with
// work-items that use the other components.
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
		case i == 3 && t.Len == 4 && x.Op == ir.Undef: // a 3-component vector is stored as four
		default:
			changed, offsets = append(changed, x), append(offsets, offset)
		}
	}
	if !kept || len(changed) == 0 {
		return false
	}
	address := l.dereference(pointer)
	access.Align = 0 // the load has checked the alignment
	for i, offset := range offsets {
		l.store(one(l.Displace(address, offset)), t.Elem, changed[i:], access)
		access.MustBeDefined = false
	}
	return true
}

// justLoaded reports whether x is a component that was loaded from address + offset, with no
// write or synchronisation since.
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
		if v == x || v.Op > ir.Load && v.Op != ir.CheckIndex && !v.Observes() {
			return v == x
		}
	}
	return false
}
