package hostwatch

import (
	"github.com/urmock/urmock/internal/device/memory"
)

// defaultMargin is [Means.Margin] for a watcher that has no means.
const defaultMargin = 256 << 10

// maxChanges limits how many changed runs of a [Possible] use are noted.
const maxChanges = 64

// guard watches one use.
type guard struct {
	holder Holder
	Use
	stage  Stage
	thread int

	armed   bool
	armings int
	// ends are the first and the last bytes, while the guard is set.
	ends     [2]sample
	liftTrap func()
	// changes are the offsets in the block at which the host has changed a [Possible] use.
	changes []memory.Range
}

// sample is a part of a guard's bytes, and what they held when it was set.
type sample struct {
	offset      uint64 // in the block
	live, saved []byte
}

// newGuard returns nil if the machine has freed the use's memory.
func newGuard(h Holder, thread int, use Use, stage Stage) *guard {
	if use.View.Block.Freed() && !use.borrowed {
		return nil
	}
	if stage == Concealed && (!use.Writes || use.View.Block.IsWrapped()) {
		stage = Certain // If the program has freed memory of its own, it may be anything by now.
	}
	return &guard{holder: h, Use: use, stage: stage, thread: thread}
}

func (g *guard) addresses() memory.Range {
	return memory.Range{Start: g.View.Address(), End: g.View.Address() + g.View.Size}
}

func (g *guard) overlaps(r memory.Range) bool {
	own := g.addresses()
	return own.Start < r.End && r.Start < own.End
}

// strictness ranks guards by how much they can find.
func (g *guard) strictness() int {
	switch {
	case g.stage == Possible:
		return 0
	case !g.Writes:
		return 1
	}
	return 2
}

// arm takes the samples.
func (g *guard) arm(means Means) {
	margin := defaultMargin
	if means != nil && g.stage != Possible {
		margin = means.Margin()
	}
	head := min(margin, len(g.bytes))
	tail := max(head, len(g.bytes)-margin)
	g.ends = [2]sample{{offset: g.View.Offset, live: g.bytes[:head]}, {offset: g.View.Offset + uint64(tail), live: g.bytes[tail:]}}
	g.armings++
	if !g.isMapped() {
		return // The command reports a bad pointer when it runs.
	}
	for i := range g.ends {
		g.ends[i].take(g.stage == Concealed)
	}
	g.armed = true
}

func (g *guard) isMapped() bool {
	return !g.View.Block.IsWrapped() || memory.Readable(g.ends[0].live) && memory.Readable(g.ends[1].live)
}

// lift disarms the guard and lifts its trap. It returns the host's write if the ends show one.
func (g *guard) lift() (v Violation, violated bool) {
	if !g.armed {
		return v, false
	}
	if g.liftTrap != nil {
		g.liftTrap()
	}
	g.armed, g.liftTrap = false, nil
	v = Violation{holder: g.holder, Use: g.Use, Offset: g.View.Offset, HostWrites: true}
	if !g.isMapped() {
		v.Unmapped = true
		return v, g.stage != Possible
	}
	var changes []memory.Range
	for i := range g.ends {
		changes = g.ends[i].compare(changes, g.stage == Concealed)
	}
	if g.stage == Possible {
		g.changes = append(g.changes, changes...)
	} else if len(changes) > 0 {
		v.Offset, violated = changes[0].Start, true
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

// The host may be using parts of a [Possible] use at any time, so samples are hidden from Go's
// race detector. It would see the built-in copy.

// take saves the live bytes and, if asked, conceals them.
//
//go:norace
func (s *sample) take(conceal bool) {
	s.saved = make([]byte, len(s.live))
	words := len(s.live) &^ 7
	for i := 0; i < words; i += 8 {
		*(*[8]byte)(s.saved[i:]) = *(*[8]byte)(s.live[i:])
	}
	for i := words; i < len(s.live); i++ {
		s.saved[i] = s.live[i]
	}
	for i := 0; conceal && i < len(s.live); i++ {
		s.live[i] = memory.Poison
	}
}

// compare appends the runs that have changed since [sample.take], and reveals the other bytes.
//
//go:norace
func (s *sample) compare(changes []memory.Range, concealed bool) []memory.Range {
	for i := 0; i < len(s.live); i++ {
		switch at := s.offset + uint64(i); {
		case concealed && s.live[i] == memory.Poison:
			s.live[i] = s.saved[i]
		case !concealed && i+8 <= len(s.live) && *(*[8]byte)(s.live[i:]) == *(*[8]byte)(s.saved[i:]):
			i += 7
		case !concealed && s.live[i] == s.saved[i]:
		case len(changes) > 0 && changes[len(changes)-1].End == at:
			changes[len(changes)-1].End++
		case len(changes) < maxChanges:
			changes = append(changes, memory.Range{Start: at, End: at + 1})
		}
	}
	s.saved = nil
	return changes
}
