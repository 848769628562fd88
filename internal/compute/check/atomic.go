package check

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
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
	Scope MemoryScope
	// SystemWide is set if the operation must also be atomic with respect to the host. Update
	// may then be retried.
	SystemWide bool
	// Update returns the value to store in place of old, and whether to store it.
	// It is nil for a load.
	Update func(lane int, old uint64) (value uint64, store bool)
	// FailsRelaxed is set if Order applies only when Update stores.
	FailsRelaxed bool
	// Overwrites is set if the value does not depend on old.
	Overwrites bool
	// Awaited is set if the old value may decide whether the kernel accesses the word
	// non-atomically, as when the group that draws the last ticket resets the counter. See
	// witness.go.
	Awaited bool
}

// Atomic makes an atomic access. It returns the old value, its origin if it was
// uninitialised, and whether the word changed. An update of an uninitialised
// word leaves it uninitialised.
func (g *Group) Atomic(a Access, op *Atomic) (old uint64, undefined *memory.Origin, changed bool) {
	t, at := g.locateAtomic(&a, op.kind(), op.Size)
	if t == nil {
		return 0, nil, false
	}
	undefined = t.origin(at, op.Size)
	old, changed = g.atomicAt(&a, op, t, at)
	return old, undefined, changed
}

func (op *Atomic) kind() Kind {
	if op.Update == nil {
		return AtomicRead
	}
	return AtomicWrite
}

// Atomics is the fast path of [Group.Atomic] for a [Vector]. It puts the old values in dst,
// and reports whether any word changed.
func (g *Group) Atomics(v *Vector, op *Atomic, dst []uint64) (changed bool) {
	o, writes := v.Object, op.kind().writes()
	if o.Constant || o.noAtomics != "" {
		return false
	}
	a := v.Access(0, o, 0)
	for i, lane := range v.Lanes {
		a.Lane, a.Address = lane, v.At(lane)
		offset := o.offsetOf(lane, a.Address)
		if !o.hasWord(&v.Word, a.Address, offset) {
			v.Lanes = v.Lanes[i:]
			return changed
		}
		t, at := o.store.tiles.at(offset), offset%tileSize
		if t == nil || !t.ready(writes) {
			t = o.store.open(offset, writes)
		}
		if t.marks != nil && pattern.Word(t.marks, at, op.Size) != 0 {
			v.Lanes = v.Lanes[i:]
			return changed
		}
		old, differs := g.atomicAt(&a, op, t, at)
		dst[lane], changed = old, changed || differs
	}
	v.Lanes = nil
	return changed
}

// atomicAt makes an atomic access to a word that has been located.
//
//nolint:gocognit // It runs for each lane, and a call in place of any part costs up to 3% of a kernel.
func (g *Group) atomicAt(a *Access, op *Atomic, t *tile, at uint64) (old uint64, changed bool) {
	kind, order := op.kind(), op.Order
	var value uint64
	var stores bool
	shared := op.isSharedWithHost(a.Object)
	if shared && hasProcessorAtomics(t.data[at:at+op.Size]) {
		old, value, stores = op.applyShared(a.Lane, t.data[at:at+op.Size])
	} else {
		old = pattern.Word(t.data, at, op.Size)
		if op.Update != nil {
			value, stores = op.Update(a.Lane, old)
		}
		if stores {
			pattern.PutWord(t.data, at, op.Size, value)
		}
	}
	if shared && (!stores || value == old) {
		g.checker.polledHost = true
	}
	if op.Update != nil && !stores {
		kind = AtomicRead
		if op.FailsRelaxed {
			order = Relaxed
		}
	}
	orders := g.checker.traits.Acquires && a.Object.Space != Private
	var here *release
	if orders {
		here = t.releasedAt(at, op.Size)
		if op.Scope != ScopeDevice && order&Acquire != 0 && !g.hasUpdated(t, at) {
			g.acquire(a.Lane, here, Relaxed) // A later fence with a wider scope may still acquire it.
		} else {
			g.acquire(a.Lane, here, order)
		}
		if g.knowledge.confined != nil {
			g.acquire(a.Lane, g.knowledge.confined[location{t, at}], order)
		}
	}
	if seen := t.seen[kind%kinds]; seen != nil && at&(op.Size-1) == 0 {
		seen.addWord(at, op.Size)
	} else if a.Object.Space != Private {
		if t.narrow != nil || op.Scope.isNarrowIn(a.Object.Space) {
			g.checkScope(a, op, kind, t, at)
		}
		me := g.stamp(a.Lane, a.Site)
		if !g.recordFast(me, kind, t, at, op.Size) {
			g.record(a, kind, t, at, op.Size, 0, nil)
		}
		if (stores || op.Awaited) && t.needsWitness(op) {
			g.witnessAtomic(me, t, at, op.Size, stores, op.Awaited)
		}
	}
	if !stores {
		return old, false
	}
	if op.Overwrites && t.marks != nil {
		pattern.PutWord(t.marks, at, op.Size, 0)
	}
	// A store that changes nothing releases nothing: no other work-item can be waiting for it,
	// and a polling loop would fill the release graph.
	if orders && value != old {
		if op.Scope != ScopeDevice && op.Order&Release != 0 && a.Object.Space == Global {
			g.release(a, here, Relaxed) // An earlier fence with a wider scope still releases.
			here = g.knowledge.confine(location{t, at})
		}
		g.release(a, here, op.Order)
	}
	return old, value != old
}

// hasUpdated reports whether one of the recorded atomic writes to a word came from this group.
func (g *Group) hasUpdated(t *tile, at uint64) bool {
	own := func(cells []stamp) bool {
		return cells != nil && cells[at>>t.shift]-g.start < g.checker.clock.groupUnit
	}
	return own(t.first[AtomicWrite]) || own(t.second[AtomicWrite])
}

// locateAtomic returns the tile and offset of an atomic word. The tile is nil if the access is
// refused, or is misaligned and straddles two tiles.
func (g *Group) locateAtomic(a *Access, kind Kind, size uint64) (found *tile, offset uint64) {
	o := a.Object
	if o.noAtomics != "" {
		g.fail(a, kind, size, finding.InvalidAccess, func() string { return a.place() + ": " + o.noAtomics })
	}
	offset = o.offsetOf(a.Lane, a.Address)
	if o.hasWord(&Word{Size: size}, a.Address, offset) && !o.Constant {
		return o.store.tile(offset, kind.writes()), offset % tileSize
	}
	a.Align = size
	g.each(a, kind, size, func(t *tile, at, _, n uint64) {
		if n == size {
			found, offset = t, at
		}
	})
	return found, offset
}

// releasedAt returns the slot that holds what atomics have released through a word.
func (t *tile) releasedAt(at, size uint64) *release {
	t.splitFor(at, size)
	if t.released == nil {
		t.released = make([]release, t.cells())
	}
	return &t.released[at>>t.shift]
}

// origin returns the origin of the first uninitialised byte among n, if any.
func (t *tile) origin(at, n uint64) *memory.Origin {
	for i := at; t.marks != nil && i < at+n; i++ {
		if origin := t.originAt(i, n); origin != nil {
			return origin
		}
	}
	return nil
}

func (g *Group) acquire(lane int, from *release, order Order) {
	if from == nil || *from == 0 {
		return
	}
	k := &g.knowledge
	switch me := k.of(lane, g.lanes); {
	case order&Acquire == 0:
		me.pendingAcquire = k.join(me.pendingAcquire, *from)
	case me.acquired == me.published && me.publishedTo == from:
		me.acquired, me.published = *from, *from
	default:
		me.acquired = k.join(me.acquired, *from)
	}
}

func (g *Group) release(a *Access, to *release, order Order) {
	k := &g.knowledge
	var r release
	if order&Release != 0 {
		r = g.snapshot(a.Lane, GlobalFence|LocalFence)
		k.lanes[a.Lane].published, k.lanes[a.Lane].publishedTo = r, to
	} else {
		r = g.barrierRelease()
		if len(k.lanes) > 0 {
			r = k.join(r, k.lanes[a.Lane].fenced)
		}
	}
	k.publish(to, r)
	g.checkRoom(a.Lane, a.Site)
}

func (g *Group) checkRoom(lane int, site Site) {
	if k := &g.knowledge; k.full() {
		g.Fault(finding.Unsupported, lane, site, func() string {
			return fmt.Sprintf("its atomics need more than the limit of %d records of order, so later races may be missed", k.limit)
		})
	}
}

// MemoryFence gives a work-item's relaxed atomics the fence's order. Its earlier atomic reads
// become acquires, and its later atomic writes release its accesses to the spaces in fence.
func (g *Group) MemoryFence(lane int, order Order, fence Fence) {
	if !g.checker.traits.Acquires {
		return
	}
	me := g.knowledge.of(lane, g.lanes)
	if order&Acquire != 0 {
		me.acquired, me.pendingAcquire = g.knowledge.join(me.acquired, me.pendingAcquire), 0
	}
	if order&Release != 0 {
		me.fenced = g.snapshot(lane, fence)
	}
	g.checkRoom(lane, 0)
}

// snapshot returns a release of every access that happens before a work-item's present
// position. The work-item also acquires that release, so the next barrier of any kind passes
// it on to the group. SYCL's reductions rely on that.
func (g *Group) snapshot(lane int, fence Fence) release {
	g.tick()
	k, barriers := &g.knowledge, g.barrierRelease()
	if len(g.subFenced) > 0 {
		barriers = k.addBarrier(barriers, subGroupScope, stamp(lane)*laneUnit, g.subFenced[lane/int(g.checker.launch.SubGroupSize)])
	}
	barriers = k.join(barriers, g.meetingRelease(lane))
	me := k.of(lane, g.lanes)
	me.acquired = k.add(node{me.acquired, barriers, claim(g.stamp(lane, 0), itemScope, fence)})
	return me.acquired
}

// barrierRelease returns a release of what the group did before its last barrier, since a
// barrier also acts as a release fence.
func (g *Group) barrierRelease() release {
	k := &g.knowledge
	if k.barrier == 0 && g.fenced != (fences{g.start, g.start}) {
		k.barrier = k.addBarrier(k.shared, groupScope, 0, g.fenced)
	}
	return k.barrier
}
