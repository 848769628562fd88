package hostwatch

import (
	"slices"

	"github.com/urmock/urmock/internal/device/memory"
)

// defaultMargin is [Means.Margin] for a watcher that has no means.
const defaultMargin = 256 << 10

// largeUse is the size past which a trap on the whole costs much more than one on the ends.
const largeUse = 32 << 10

// guard watches one use.
type guard struct {
	Watch
	Use
	// margin is how many bytes at each end are compared.
	margin int
	// trapped is set if it is to have a trap, and endsOnly if its middle goes unwatched to save time.
	trapped, endsOnly bool

	armed   bool
	armings int
	// ends are the first and the last bytes, while the guard is set.
	ends [2]sample
	// saved is the memory behind their copies.
	saved    []byte
	liftTrap func()
	// isFreed is from [Means.Allocation], and may be nil.
	isFreed func() bool
	// changes are the offsets in the block at which the host has changed a [Possible] use.
	changes []memory.Range
}

// newGuard returns the guard of a use, or nil if the machine has freed its memory.
func newGuard(watch Watch, use Use, means Means) *guard {
	if use.View.Block.Freed() && !use.borrowed {
		return nil
	}
	if watch.Stage == Concealed && (!use.Writes || use.View.Block.IsWrapped()) {
		watch.Stage = Certain // If the program has freed memory of its own, it may be anything by now.
	}
	g := &guard{Watch: watch, Use: use, margin: defaultMargin}
	if means != nil && g.Stage != Possible {
		g.margin, g.endsOnly = means.Margin(), g.effort == trapEnds && len(use.bytes) > largeUse
		// Comparing covers the ends of a source.
		g.trapped = g.effort == locate || use.needsTrap(means) && (use.Writes || !g.endsOnly)
	}
	return g
}

// needsTrap reports whether comparing could miss an access by the host.
func (u *Use) needsTrap(means Means) bool { return u.Writes || len(u.bytes) > 2*means.Margin() }

func (g *guard) overlaps(r memory.Range) bool { return g.View.Addresses().Overlaps(r) }

// strictness ranks guards by how much they can find.
func (g *guard) strictness() (rank int) {
	if g.Stage == Possible {
		return 0
	}
	if g.trapped {
		rank += 2
	}
	if g.Writes {
		rank++
	}
	return rank + 1
}

// supersedes reports whether g finds all that an older guard does, for at least as long.
func (g *guard) supersedes(older *guard) bool {
	return older.Stage != Possible && g.View.Addresses() == older.View.Addresses() && (g.Writes || !older.Writes) && (older.endsOnly || !g.endsOnly) &&
		g.strictness() >= older.strictness() && g.Holder.Outlasts(older.Holder)
}

// arm takes the samples, into spare memory if that is large enough.
func (g *guard) arm(spare []byte) {
	head := min(g.margin, len(g.bytes))
	tail := max(head, len(g.bytes)-g.margin)
	size := head + len(g.bytes) - tail
	g.saved = slices.Grow(spare[:0], size)[:size]
	g.ends = [2]sample{{g.View.Offset, g.bytes[:head], g.saved[:head]}, {g.View.Offset + uint64(tail), g.bytes[tail:], g.saved[head:]}}
	g.armings++
	if !g.isMapped() {
		return // The command reports a bad pointer when it runs.
	}
	for i := range g.ends {
		g.ends[i].take(g.Stage == Concealed)
	}
	g.armed = true
}

func (g *guard) isMapped() bool {
	return !g.View.Block.IsWrapped() || memory.Readable(g.ends[0].live) && (len(g.ends[1].live) == 0 || memory.Readable(g.ends[1].live))
}

// lift disarms the guard and lifts its trap. It returns the host's write or free if one shows.
func (g *guard) lift() (v Violation, violated bool) {
	if !g.armed {
		return v, false
	}
	if g.liftTrap != nil {
		g.liftTrap()
	}
	g.armed, g.liftTrap = false, nil
	v = Violation{holder: g.Holder, Use: g.Use, Offset: g.View.Offset, Deed: Wrote}
	if !g.isMapped() {
		v.Deed = Unmapped
		return v, g.Stage != Possible
	}
	var changes []memory.Range
	for i := range g.ends {
		changes = g.ends[i].compare(changes, g.Stage == Concealed)
	}
	switch {
	case g.Stage == Possible:
		g.changes = append(g.changes, changes...)
	case len(changes) > 0:
		v.Offset, violated = changes[0].Start, true
	case g.isFreed != nil && g.isFreed():
		v.Deed, violated = Freed, true
	}
	return v, violated
}

// changedIn returns an offset in a view's block at which the host has changed the view.
func (g *guard) changedIn(view memory.View) (offset uint64, found bool) {
	for _, r := range g.changes {
		if view.Block == g.View.Block && r.Start < view.Offset+view.Size && view.Offset < r.End {
			return max(r.Start, view.Offset), true
		}
	}
	return 0, false
}
