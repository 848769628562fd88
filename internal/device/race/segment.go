package race

import (
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
)

// segment is a run of addresses with one history.
type segment struct {
	start, end uint64
	writer     *graph.Command
	// accessors holds, by mode, the commands that have read the segment or accessed it
	// atomically since the write.
	accessors [Write]accessorList
	// pin keeps Go's collector from reusing the addresses for other memory.
	pin []byte
}

// accessorList holds commands in the order in which they ran. A command replaces the last one
// if it happens after it.
type accessorList struct {
	commands []*graph.Command
	// first, if not nil, is the earliest command that commands[0] has replaced.
	first *graph.Command
	// pruned is the length of commands after it was last pruned.
	pruned int
}

// racersOf returns some of the latest accessors that a write by c races with.
func racersOf(segments []*segment, c *graph.Command) (racers []Race) {
	for _, s := range segments {
		for mode := range Write {
			if commands := s.accessors[mode].commands; len(commands) > 0 {
				racers = s.checkAgainst(racers, c, commands[len(commands)-1], mode)
			}
		}
	}
	return racers
}

// overlapping returns the segments that share an address with a range, in order and
// up to a limit. The result is valid until the next call.
func (h *History) overlapping(start, end uint64, limit int) []*segment {
	h.overlap, h.probe.end = h.overlap[:0], start+1
	h.segments.AscendGreaterOrEqual(&h.probe, func(s *segment) bool {
		if s.start < end {
			h.overlap = append(h.overlap, s)
		}
		return s.end < end && len(h.overlap) < limit
	})
	return h.overlap
}

// isolate is [History.overlapping], but first splits the segments that extend beyond the
// range.
func (h *History) isolate(start, end uint64) []*segment {
	segments := h.overlapping(start, end, noLimit)
	if len(segments) == 0 {
		return nil
	}
	if first := segments[0]; first.start < start {
		h.split(first, start)
	}
	if last := &segments[len(segments)-1]; (*last).end > end {
		*last = h.split(*last, end)
	}
	return segments
}

// split moves the part of s below an address to a new segment, and returns that.
func (h *History) split(s *segment, at uint64) *segment {
	below := new(*s)
	below.end, s.start = at, at
	for mode := range below.accessors {
		below.accessors[mode].commands = slices.Clone(s.accessors[mode].commands)
	}
	h.segments.ReplaceOrInsert(below)
	return below
}

func (s *segment) check(found []Race, c *graph.Command, mode Mode) []Race {
	if s.writer != nil {
		found = s.checkAgainst(found, c, s.writer, Write)
	}
	for other := range Write {
		if mode.conflicts(other) {
			w := &s.accessors[other]
			for i, p := range w.commands {
				// If c was enqueued before the first accessor and ran late, name that one: it
				// is the command that c was meant to precede.
				if i == 0 && w.first != nil && c.ID() < w.first.ID() && !c.Follows(w.first) {
					p = w.first
				}
				found = s.checkAgainst(found, c, p, other)
			}
		}
	}
	return found
}

func (s *segment) checkAgainst(found []Race, c, p *graph.Command, mode Mode) []Race {
	if precedes(p, c) {
		return found
	}
	return note(found, Race{p, Access{s.start, s.end, mode}})
}

// write replaces the segments with one.
func (h *History) write(segments []*segment, c *graph.Command, access Access, pin []byte) {
	var merged *segment
	for _, s := range segments {
		if s.end == access.End {
			merged = s
		} else {
			h.segments.Delete(s)
		}
	}
	if merged == nil {
		merged = &segment{end: access.End}
		h.segments.ReplaceOrInsert(merged)
	}
	merged.start, merged.writer, merged.pin = access.Start, c, pin
	for mode := range merged.accessors {
		merged.accessors[mode].keep(0)
	}
}

// share adds c to the accessors of the segments, and makes new segments for the gaps between
// them.
func (h *History) share(segments []*segment, c *graph.Command, access Access, pin []byte) {
	at := access.Start
	fill := func(end uint64) {
		if at < end {
			gap := &segment{start: at, end: end, pin: pin}
			gap.accessors[access.Mode].commands = []*graph.Command{c}
			h.segments.ReplaceOrInsert(gap)
		}
	}
	for _, s := range segments {
		fill(s.start)
		h.join(&s.accessors[access.Mode], c)
		at = s.end
	}
	fill(access.End)
}

func (h *History) join(w *accessorList, c *graph.Command) {
	if n := len(w.commands); n > 0 && precedes(w.commands[n-1], c) {
		if n == 1 && w.first == nil {
			w.first = w.commands[0]
		}
		w.commands[n-1] = c
		return
	}
	if len(w.commands) >= 2*w.pruned+minAccessors {
		w.commands = h.graph.Witnesses(slices.DeleteFunc(w.commands, c.Follows))
		w.first, w.pruned = nil, len(w.commands)
	}
	w.commands = append(w.commands, c)
}

func (w *accessorList) keep(n int) {
	if n == 0 {
		w.first = nil
	}
	clear(w.commands[n:])
	w.commands, w.pruned = w.commands[:n], min(w.pruned, n)
}
