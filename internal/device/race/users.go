package race

import (
	"iter"
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

// Users returns the commands that the host must see finish to know that a range of addresses is no
// longer in use.
func (h *History) Users(r memory.Range) []*graph.Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, z := range h.zonesIn(r) {
		h.catchUp(z)
	}
	segments := h.overlapping(r.Start, r.End, noLimit)
	defer clear(segments)
	return h.usersOf(segments, r)
}

// usersOf is [History.Users] for the segments that overlap the range.
func (h *History) usersOf(segments []*segment, r memory.Range) (users []*graph.Command) {
	for c := range h.accessors(segments, r) {
		users = append(users, c)
	}
	return users
}

// accessors yields the commands that are on record for a range, given the segments that overlap it.
func (h *History) accessors(segments []*segment, r memory.Range) iter.Seq2[*graph.Command, Mode] {
	return func(yield func(*graph.Command, Mode) bool) {
		for _, s := range segments {
			if !s.yieldAccessors(yield) {
				return
			}
		}
		for _, k := range h.scattered {
			if _, meets := k.firstOverlap(r.Start, r.End); meets && !yield(k.command, k.mode) {
				return
			}
		}
	}
}

func (s *segment) yieldAccessors(yield func(*graph.Command, Mode) bool) bool {
	if s.writer != nil && !yield(s.writer, Write) {
		return false
	}
	for mode := range Write {
		for _, c := range s.accessors[mode].commands {
			if !yield(c, mode) {
				return false
			}
		}
	}
	return true
}

// Release forgets a range of addresses, and returns its [History.Users].
func (h *History) Release(r memory.Range) []*graph.Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, z := range h.zonesIn(r) {
		h.catchUp(z)
		if r.Start <= z.Start && z.End <= r.End {
			h.zones.Delete(z)
		}
	}
	segments := h.isolate(r.Start, r.End)
	users := h.usersOf(segments, r)
	for _, s := range segments {
		h.segments.Delete(s)
	}
	clear(segments)
	h.scattered = slices.DeleteFunc(h.scattered, func(k *scatteredAccess) bool { return r.Start <= k.start && k.end <= r.End })
	return users
}
