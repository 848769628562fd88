package race

import (
	"slices"
	"unsafe"

	"github.com/urmock/urmock/internal/device/graph"
)

// largeHistory is the number of segments from which a sweep replaces commands by
// representatives.
const largeHistory = 4096

// sweep forgets the accesses that nothing can race with any more. If the history is large,
// because the host has not waited for a long time, it also merges segments whose commands are
// [graph.Peers] with the same label.
func (h *History) sweep() {
	settled, large := h.graph.Settled(), h.segments.Len() > largeHistory
	h.scattered = slices.DeleteFunc(h.scattered, func(k *scatteredAccess) bool { return settled.Covers(k.command) })
	representatives := representatives{h, map[role]*graph.Command{}}
	var dropped []*segment
	var previous *segment
	h.swept, h.debt = 0, 0
	h.segments.Ascend(func(s *segment) bool {
		left := s.forget(settled)
		if left == 0 {
			dropped = append(dropped, s)
			return true
		}
		if large {
			s.yieldAccessors(h.noteLarge)
			representatives.replace(s)
		}
		if previous != nil && s.continues(previous) {
			s.start, dropped = previous.start, append(dropped, previous)
		} else {
			h.swept += left
		}
		previous = s
		return true
	})
	for _, s := range dropped {
		h.segments.Delete(s)
	}
}

// isLarge reports whether the history has been large, with no wait by the host since.
func (h *History) isLarge() bool {
	if h.outgrownBy != nil && h.graph.Settled().Covers(h.outgrownBy) {
		h.outgrownBy = nil
	}
	return h.outgrownBy != nil
}

// noteLarge makes outgrownBy the latest of the commands that it is given.
func (h *History) noteLarge(c *graph.Command, _ Mode) bool {
	if h.outgrownBy == nil || h.outgrownBy.ID() < c.ID() {
		h.outgrownBy = c
	}
	return true
}

// forget drops the commands that the horizon covers, and returns how many are left.
func (s *segment) forget(settled graph.Horizon) (left int) {
	for mode := range s.accessors {
		left += s.accessors[mode].forget(settled)
	}
	if s.writer == nil || settled.Covers(s.writer) {
		s.writer = nil
		return left
	}
	return left + 1
}

func (w *accessorList) forget(settled graph.Horizon) (left int) {
	if w.first != nil && settled.Covers(w.first) {
		w.first = nil
	}
	w.keep(len(slices.DeleteFunc(w.commands, settled.Covers)))
	return len(w.commands)
}

// continues reports whether s starts where previous ends, and has the same history.
func (s *segment) continues(previous *segment) bool {
	return s.start == previous.end && s.writer == previous.writer && unsafe.SliceData(s.pin) == unsafe.SliceData(previous.pin) &&
		slices.EqualFunc(s.accessors[:], previous.accessors[:], func(a, b accessorList) bool { return a.first == b.first && slices.Equal(a.commands, b.commands) })
}

type role struct {
	peers graph.Peers
	label Label
}

// roleOf returns a command's role, or false if no other can stand for it.
func (h *History) roleOf(c *graph.Command) (role, bool) {
	peers, ok := h.graph.PeersOf(c)
	if !ok {
		return role{}, false
	}
	return role{peers, h.label(c)}, true
}

// representatives picks one command to stand for all with the same role.
type representatives struct {
	history *History
	chosen  map[role]*graph.Command
}

func (reps representatives) replace(s *segment) {
	if s.writer != nil {
		s.writer = reps.of(s.writer)
	}
	for mode := range s.accessors {
		w := &s.accessors[mode]
		w.first = nil
		for i, c := range w.commands {
			w.commands[i] = reps.of(c)
		}
		w.keep(len(slices.Compact(w.commands)))
	}
}

func (reps representatives) of(c *graph.Command) *graph.Command {
	r, ok := reps.history.roleOf(c)
	if !ok {
		return c
	}
	if reps.chosen[r] == nil {
		reps.chosen[r] = c
	}
	return reps.chosen[r]
}
