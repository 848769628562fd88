package check

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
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
	var word syncWord
	if orders {
		word = syncWord{t.releasedAt(at, op.Size), a.Object.Space.widestScope(), t, at}
		g.acquire(a.Lane, &word, order, op.Scope)
		if lanes := g.knowledge.lanes; len(lanes) > 0 && stores && !op.Overwrites {
			lanes[a.Lane].drewTicket = true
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
		g.release(a, &word, op.Order, op.Scope)
	}
	return old, value != old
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

// origin returns the origin of the first uninitialised byte among n, if any.
func (t *tile) origin(at, n uint64) *memory.Origin {
	for i := at; t.marks != nil && i < at+n; i++ {
		if origin := t.originAt(i, n); origin != nil {
			return origin
		}
	}
	return nil
}
