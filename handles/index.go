package handles

import (
	"maps"
	"sync/atomic"
)

// rememberedDead is about how many dead objects keep their sites.
const rememberedDead = 1024

// index finds objects by handle. Serials count up, so a ring of slots holds nearly all objects
// and can be read without a lock. A dead object stays in its slot until a newer one needs it.
// An object whose slot holds a live one goes to the overflow map.
//
// All methods but slot need the table's lock.
type index struct {
	ring     atomic.Pointer[ring]
	overflow map[Handle]*Object
	// sweepAt is the size at which dead objects are next removed from the overflow.
	sweepAt int

	// The first ring is inline, which saves an allocation: most tests make only a few objects.
	firstRing  ring
	firstSlots [16]atomic.Pointer[Object]
}

// ring is a hash table whose size is a power of two.
type ring []atomic.Pointer[Object]

func (r ring) slot(h Handle) *atomic.Pointer[Object] {
	// The odd factor starts each kind's serials at a different slot.
	return &r[(uint64(h)+uint64(h>>serialBits)*0x9E5)&uint64(len(r)-1)]
}

func (x *index) init() {
	x.firstRing = x.firstSlots[:]
	x.ring.Store(&x.firstRing)
}

func (x *index) slot(h Handle) *atomic.Pointer[Object] { return x.ring.Load().slot(h) }

func (x *index) find(h Handle) *Object {
	if o := x.slot(h).Load(); o != nil && o.handle == h {
		return o
	}
	return x.overflow[h]
}

func (x *index) insert(o *Object) {
	for len(*x.ring.Load()) < rememberedDead && x.slot(o.handle).Load() != nil {
		x.grow()
	}
	slot := x.slot(o.handle)
	if occupant := slot.Load(); occupant == nil || !occupant.Alive() {
		slot.Store(o)
		return
	}
	if x.overflow == nil {
		x.overflow, x.sweepAt = map[Handle]*Object{}, rememberedDead/4
	}
	x.overflow[o.handle] = o
	if len(x.overflow) >= x.sweepAt {
		x.sweep()
	}
}

// sweep removes dead objects from the overflow, and grows the ring if many live ones remain.
func (x *index) sweep() {
	maps.DeleteFunc(x.overflow, func(_ Handle, o *Object) bool { return !o.Alive() })
	if len(x.overflow) > len(*x.ring.Load())/8 {
		x.grow()
	}
	x.sweepAt = 2*len(x.overflow) + rememberedDead/4
}

func (x *index) grow() {
	larger := make(ring, 4*len(*x.ring.Load()))
	for o := range x.all {
		slot := larger.slot(o.handle)
		if occupant := slot.Load(); occupant == nil || o.Alive() && !occupant.Alive() {
			slot.Store(o)
			if x.overflow[o.handle] == o {
				delete(x.overflow, o.handle)
			}
		}
	}
	x.ring.Store(&larger)
}

// all yields the ring's objects, which never share a slot in a larger ring, and
// then the overflow's.
func (x *index) all(yield func(*Object) bool) {
	slots := *x.ring.Load()
	for i := range slots {
		if o := slots[i].Load(); o != nil && !yield(o) {
			return
		}
	}
	for _, o := range x.overflow {
		if !yield(o) {
			return
		}
	}
}
