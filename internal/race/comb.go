package race

import (
	"slices"
	"sort"

	"github.com/urmock/urmock/internal/graph"
	"github.com/urmock/urmock/internal/memory"
)

// An access of at least minTeeth ranges is kept as a comb, while there are fewer
// than maxCombs.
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

// threatens reports whether an access by c within a range could race with the comb.
func (k *comb) threatens(c *graph.Command, access Access) bool {
	start, end := k.hull()
	return start < access.End && access.Start < end && k.mode.conflicts(access.Mode) && k.command != c && !c.Follows(k.command)
}

// RecordAll is [History.Record] for sorted, disjoint ranges at offsets from base.
// It may keep them, so they must not change.
func (h *History) RecordAll(found []Race, c *graph.Command, base uint64, ranges []memory.Range, mode Mode, pin []byte) []Race {
	if len(ranges) >= minTeeth {
		return h.recordComb(found, &comb{c, mode, base, ranges, pin})
	}
	for _, r := range ranges {
		found = h.Record(found, c, Access{base + r.Start, base + r.End, mode}, pin)
	}
	return found
}

func (h *History) recordComb(found []Race, k *comb) []Race {
	h.mu.Lock()
	defer h.mu.Unlock()
	settled := h.graph.Settled()
	h.combs = slices.DeleteFunc(h.combs, func(old *comb) bool {
		return settled.Covers(old.command) ||
			old.mode == k.mode && old.base == k.base && k.command.Follows(old.command) && slices.Equal(old.teeth, k.teeth)
	})
	start, end := k.hull()
	for _, old := range h.combs {
		if old.threatens(k.command, Access{start, end, k.mode}) {
			found = old.checkComb(found, k)
		}
	}
	if len(h.combs) >= maxCombs {
		for _, tooth := range k.teeth {
			found = h.record(found, k.command, Access{k.base + tooth.Start, k.base + tooth.End, k.mode}, k.pin)
		}
		return found
	}
	segments := h.overlapping(start, end)
	for _, s := range segments {
		if shared, ok := k.meet(s.start, s.end); ok {
			part := *s
			part.start, part.end = shared.Start, shared.End
			found = part.check(found, k.command, k.mode)
		}
	}
	clear(segments)
	h.combs = append(h.combs, k)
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
		if k.threatens(c, access) {
			if shared, ok := k.meet(access.Start, access.End); ok {
				found = note(found, Race{k.command, shared})
			}
		}
	}
	return found
}
