package race

import (
	"slices"
	"unsafe"

	"github.com/urmock/urmock/internal/graph"
)

// largeHistory is the number of segments from which commands get stand-ins.
const largeHistory = 4096

// sweep forgets the accesses that nothing can race with any more. If the host has
// not waited for long, it also joins the segments that differ only by peers.
func (h *History) sweep() {
	settled, large := h.graph.Settled(), h.segments.Len() > largeHistory
	h.combs = slices.DeleteFunc(h.combs, func(k *comb) bool { return settled.Covers(k.command) })
	standIns := standIns{h, map[role]*graph.Command{}}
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
			standIns.recast(s)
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

// forget drops the commands within a horizon, and returns how many are left.
func (s *segment) forget(settled graph.Horizon) (left int) {
	for mode := range s.sharers {
		w := &s.sharers[mode]
		if w.first != nil && settled.Covers(w.first) {
			w.first = nil
		}
		w.keep(len(slices.DeleteFunc(w.commands, settled.Covers)))
		left += len(w.commands)
	}
	if s.writer == nil || settled.Covers(s.writer) {
		s.writer = nil
		return left
	}
	return left + 1
}

// continues reports whether s starts where previous ends, and has the same history.
func (s *segment) continues(previous *segment) bool {
	return s.start == previous.end && s.writer == previous.writer && unsafe.SliceData(s.pin) == unsafe.SliceData(previous.pin) &&
		slices.EqualFunc(s.sharers[:], previous.sharers[:], func(a, b crowd) bool { return a.first == b.first && slices.Equal(a.commands, b.commands) })
}

type role struct {
	peers graph.Peers
	label Label
}

// standIns picks one command for each role.
type standIns struct {
	history *History
	chosen  map[role]*graph.Command
}

func (cast standIns) recast(s *segment) {
	if s.writer != nil {
		s.writer = cast.of(s.writer)
	}
	for mode := range s.sharers {
		w := &s.sharers[mode]
		w.first = nil
		for i, c := range w.commands {
			w.commands[i] = cast.of(c)
		}
		w.keep(len(slices.Compact(w.commands)))
	}
}

func (cast standIns) of(c *graph.Command) *graph.Command {
	peers, ok := cast.history.graph.PeersOf(c)
	if !ok {
		return c
	}
	r := role{peers, cast.history.label(c)}
	if cast.chosen[r] == nil {
		cast.chosen[r] = c
	}
	return cast.chosen[r]
}
