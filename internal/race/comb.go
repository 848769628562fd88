package race

import (
	"math"
	"slices"
	"sort"

	"github.com/urmock/urmock/internal/graph"
	"github.com/urmock/urmock/internal/memory"
)

// An access of at least minTeeth ranges, or a read of so many segments, is kept as a
// comb while there are fewer than maxCombs.
const (
	minTeeth = 32
	maxCombs = 64
)

// comb is an access of many ranges, such as a kernel's to one field of each struct
// in an array. It is kept whole beside the segments, and its teeth are looked at
// only when a command that is not ordered after it comes near.
type comb struct {
	command *graph.Command
	mode    Mode
	// guard, if not nil, is or follows the command and every access that conflicts
	// with it. To follow the guard is then to race with none.
	guard *graph.Command
	// teeth are offsets from base.
	base  uint64
	teeth []memory.Range
	pin   []byte
}

func (k *comb) hull() (start, end uint64) {
	return k.base + k.teeth[0].Start, k.base + k.teeth[len(k.teeth)-1].End
}

// meet returns the first run of addresses that the comb shares with a range.
func (k *comb) meet(start, end uint64) (Access, bool) {
	i := sort.Search(len(k.teeth), func(i int) bool { return k.base+k.teeth[i].End > start })
	if i == len(k.teeth) || k.base+k.teeth[i].Start >= end {
		return Access{}, false
	}
	return Access{max(start, k.base+k.teeth[i].Start), min(end, k.base+k.teeth[i].End), k.mode}, true
}

// admit takes note of an access by c within a range, and reports whether that could
// race with the comb.
func (k *comb) admit(c *graph.Command, access Access) bool {
	if start, end := k.hull(); access.End <= start || end <= access.Start || !k.mode.conflicts(access.Mode) {
		return false
	}
	if k.isGuarded(c) {
		k.guard = c
		return false
	}
	k.guard = nil
	return k.command != c && !c.Follows(k.command)
}

func (k *comb) isGuarded(c *graph.Command) bool {
	return k.guard != nil && (k.guard == c || c.Follows(k.guard))
}

// repeats reports whether k can take the place of an older comb.
func (k *comb) repeats(old *comb) bool {
	return old.mode == k.mode && old.base == k.base && k.command.Follows(old.command) && slices.Equal(old.teeth, k.teeth)
}

// RecordAll is [History.Record] for sorted, disjoint ranges at offsets from base.
// It may keep them, so they must not change.
func (h *History) RecordAll(found []Race, c *graph.Command, base uint64, ranges []memory.Range, mode Mode, pin []byte) []Race {
	if len(ranges) >= minTeeth {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.recordComb(found, &comb{command: c, mode: mode, base: base, teeth: ranges, pin: pin})
	}
	for _, r := range ranges {
		found = h.Record(found, c, Access{base + r.Start, base + r.End, mode}, pin)
	}
	return found
}

func (h *History) recordComb(found []Race, k *comb) []Race {
	settled, guarded := h.graph.Settled(), false
	h.combs = slices.DeleteFunc(h.combs, func(old *comb) bool {
		repeats := k.repeats(old)
		guarded = guarded || repeats && old.isGuarded(k.command)
		return repeats || settled.Covers(old.command)
	})
	start, end := k.hull()
	for _, old := range h.combs {
		if old.admit(k.command, Access{start, end, k.mode}) {
			found = old.checkComb(found, k)
		}
	}
	if len(h.combs) >= maxCombs {
		for _, tooth := range k.teeth {
			found = h.record(found, k.command, Access{k.base + tooth.Start, k.base + tooth.End, k.mode}, k.pin)
		}
		return found
	}
	if !guarded {
		found = h.checkSegments(found, k)
	}
	if len(found) == 0 {
		k.guard = k.command
	}
	h.combs = append(h.combs, k)
	return found
}

func (h *History) checkSegments(found []Race, k *comb) []Race {
	start, end := k.hull()
	segments := h.overlapping(start, end, math.MaxInt)
	for _, s := range segments {
		if shared, ok := k.meet(s.start, s.end); ok {
			part := *s
			part.start, part.end = shared.Start, shared.End
			found = part.check(found, k.command, k.mode)
		}
	}
	h.charge(segments, 0)
	return found
}

func (k *comb) checkComb(found []Race, later *comb) []Race {
	for _, tooth := range later.teeth {
		if shared, ok := k.meet(later.base+tooth.Start, later.base+tooth.End); ok {
			return note(found, Race{k.command, shared})
		}
	}
	return found
}

func (h *History) checkCombs(found []Race, c *graph.Command, access Access) []Race {
	for _, k := range h.combs {
		if k.admit(c, access) {
			if shared, ok := k.meet(access.Start, access.End); ok {
				found = note(found, Race{k.command, shared})
			}
		}
	}
	return found
}
