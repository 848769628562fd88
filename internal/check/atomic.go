package check

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/memory"
)

// Order is the memory order of an atomic access or a fence.
type Order uint8

// The memory orders. Sequential consistency orders no more than AcquireRelease.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcquireRelease
)

// Atomic is an atomic operation on a word of up to 8 bytes.
type Atomic struct {
	Size  uint64
	Order Order
	// Confined is set if the operation releases to its own work-group only.
	Confined bool
	// Update returns the value to store in place of old, and whether to store it.
	// It is nil for a load.
	Update func(old uint64) (value uint64, store bool)
	// Overwrites is set if the value does not depend on old.
	Overwrites bool
}

// location is the place of an atomic word.
type location struct {
	tile *tile
	at   uint64
	// group is the start of the one that what is released here is confined to, or 0.
	group stamp
}

// Atomic makes an atomic access. It returns the old value, its origin if it was
// uninitialised, and whether the word changed. An update of an uninitialised
// word leaves it uninitialised.
func (g *Group) Atomic(a Access, op *Atomic) (old uint64, undefined *memory.Origin, changed bool) {
	kind := AtomicWrite
	if op.Update == nil {
		kind = AtomicRead
	}
	a.Align = op.Size
	g.each(&a, kind, op.Size, func(t *tile, at, _, n uint64) {
		if n < op.Size {
			return // misaligned, and reported as such
		}
		var word [8]byte
		copy(word[:n], t.data[at:])
		old, undefined = binary.LittleEndian.Uint64(word[:]), t.origin(at, n)
		value, stores := old, false
		if op.Update != nil {
			value, stores = op.Update(old)
		}
		if !stores {
			kind = AtomicRead
		}
		here := location{t, at, 0}
		if g.checker.traits.Acquires {
			g.acquire(a.Lane, here, op.Order)
		}
		if g.confines {
			g.acquire(a.Lane, location{t, at, g.start}, op.Order)
		}
		g.record(&a, kind, t, at, n, 0, nil)
		if !stores {
			return
		}
		binary.LittleEndian.PutUint64(word[:], value)
		if changed = value != old; op.Overwrites {
			t.write(at, word[:n])
		} else {
			copy(t.data[at:], word[:n])
		}
		// Nobody can wait for a store that changes nothing, and polling makes many.
		if !g.checker.traits.Acquires || !changed {
			return
		}
		if op.Confined && op.Order&Release != 0 && a.Object.Space == Global {
			g.release(a.Lane, here, Relaxed) // a fence may reach further
			here.group, g.confines = g.start, true
		}
		g.release(a.Lane, here, op.Order)
	})
	return old, undefined, changed
}

// origin returns the origin of the first uninitialised byte among n, if any.
func (t *tile) origin(at, n uint64) *memory.Origin {
	if t.marks != nil {
		for _, mark := range t.marks[at : at+n] {
			if mark != 0 {
				return t.page.Origin(mark)
			}
		}
	}
	return nil
}

func (g *Group) acquire(lane int, from location, order Order) {
	released := g.checker.released[from]
	if released == nil {
		return
	}
	switch me := g.knowledge.of(lane, g.lanes); {
	case order&Acquire == 0:
		me.glimpsed = join(me.glimpsed, released)
	case me.acquired == me.published && me.publishedTo == from:
		me.acquired, me.published = released, released
	default:
		me.acquired = join(me.acquired, released)
	}
}

func (g *Group) release(lane int, to location, order Order) {
	var r *release
	if order&Release != 0 {
		r = g.snapshot(lane, GlobalFence|LocalFence)
		g.knowledge.lanes[lane].published, g.knowledge.lanes[lane].publishedTo = r, to
	} else if r = g.barrierRelease(); g.knowledge.lanes != nil {
		r = join(r, g.knowledge.lanes[lane].fenced)
	}
	if r == nil {
		return
	}
	c := g.checker
	if c.released == nil {
		c.released = map[location]*release{}
	}
	c.released[to] = join(c.released[to], r)
}

// MemoryFence lends its order to a work-item's relaxed atomics: those before it
// acquire, and those after it release its accesses to some memory spaces.
func (g *Group) MemoryFence(lane int, order Order, fence Fence) {
	if !g.checker.traits.Acquires {
		return
	}
	me := g.knowledge.of(lane, g.lanes)
	if order&Acquire != 0 {
		me.acquired, me.glimpsed = join(me.acquired, me.glimpsed), nil
	}
	if order&Release != 0 {
		me.fenced = g.snapshot(lane, fence)
	}
}

// snapshot returns a release of all that a work-item has done or knows of. The
// work-item knows of it too, so the next barrier of any kind passes it on to the
// group. SYCL's reductions rely on that.
func (g *Group) snapshot(lane int, fence Fence) *release {
	g.tick()
	me := g.knowledge.of(lane, g.lanes)
	r := &release{left: me.acquired, right: g.barrierRelease(), scope: itemScope, item: g.stamp(lane, 0)}
	r.before.advance(fence, g.now)
	if len(g.subFenced) > 0 {
		r.right = &release{left: r.right, scope: subGroupScope, item: r.item, before: g.subFenced[lane/int(g.checker.launch.SubGroupSize)]}
	}
	me.acquired = r
	return r
}

// barrierRelease returns a release of what the group did before its last
// barrier, which is a fence too.
func (g *Group) barrierRelease() *release {
	k := &g.knowledge
	if k.barrier == nil && g.fenced != (fences{g.start, g.start}) {
		k.barrier = &release{left: k.shared, scope: groupScope, item: g.start, before: g.fenced}
	}
	return k.barrier
}
