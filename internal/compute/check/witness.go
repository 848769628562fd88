package check

// All work-items agree on one order of the atomic writes to a word, its modification order. So
// when a work-item reads the word atomically, every write up to the one that it reads has
// finished, even if it was relaxed. That read is called the witness of those writes: a
// non-atomic access to the word that happens after the witness does not race with them. This
// is what lets the group that draws the last ticket reset the counter.
//
// Only a read that is [Atomic.Awaited] counts as a witness. Any other read came last only
// because of the schedule, and would hide a real race, such as the work-item with the highest
// id reading a total that others add to.

// needsWitness reports whether [Group.witnessAtomic] has anything to do for an operation on the tile.
func (t *tile) needsWitness(op *Atomic) bool {
	return op.Awaited || t.witness != nil || t.first[AtomicRead] != nil
}

// witnessAtomic updates a word's witness for an atomic access that has been recorded.
func (g *Group) witnessAtomic(me stamp, t *tile, at, size uint64, wrote, awaited bool) {
	if awaited && t.witness == nil {
		t.witness = t.newCells()
	}
	for cell := at >> t.shift; t.witness != nil && cell<<t.shift < at+size; cell++ {
		switch {
		case awaited:
			t.witness[cell] = me
		case wrote:
			t.witness[cell] = 0
		}
	}
	if !wrote {
		return
	}
	// The write supersedes the same work-item's earlier atomic reads, such as those of a
	// compare-exchange loop.
	for _, reads := range [...][]stamp{t.first[AtomicRead], t.second[AtomicRead]} {
		for cell := at >> t.shift; reads != nil && cell<<t.shift < at+size; cell++ {
			if (reads[cell]^me)&g.checker.clock.itemMask == 0 {
				reads[cell] = 0
			}
		}
	}
}

// witnessed reports whether an access happens after the witness of all atomic writes to a cell.
func (g *Group) witnessed(me stamp, t *tile, cell uint64, space Space) bool {
	if t.witness == nil || t.witness[cell] == 0 {
		return false
	}
	return g.follows(me, t.witness[cell], space) || g.synchronized(me, t.witness[cell], space, fullSearch)
}
