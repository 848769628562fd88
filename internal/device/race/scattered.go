package race

import (
	"math"
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

// An access of at least minScatteredRanges ranges, or a read that covers that many segments,
// is recorded as one [scatteredAccess], as long as there are fewer than maxScattered of those.
const (
	minScatteredRanges = 32
	maxScattered       = 64
)

// scatteredAccess is an access to many ranges, such as a kernel's access to one field of each
// struct in an array. It is kept whole, beside the segments, and its ranges are examined only
// when an overlapping command does not happen after it.
type scatteredAccess struct {
	command *graph.Command
	mode    Mode
	// guard, if not nil, is a command that equals or happens after this command and every
	// access that conflicts with it. A command that follows the guard races with none of them.
	guard *graph.Command
	// offsets are from base.
	base    uint64
	offsets memory.Set
	// start and end are the bounds, as addresses.
	start, end uint64
	pin        []byte
}

func newScattered(c *graph.Command, mode Mode, base uint64, offsets memory.Set, pin []byte) *scatteredAccess {
	bounds := offsets.Bounds()
	return &scatteredAccess{command: c, mode: mode, base: base, offsets: offsets, start: base + bounds.Start, end: base + bounds.End, pin: pin}
}

func (k *scatteredAccess) bounds() (start, end uint64) { return k.start, k.end }

func (k *scatteredAccess) at(offsets memory.Range) Access {
	return Access{k.base + offsets.Start, k.base + offsets.End, k.mode}
}

// firstOverlap returns the first run of addresses that the access shares with a range.
func (k *scatteredAccess) firstOverlap(start, end uint64) (Access, bool) {
	if end <= k.start || k.end <= start {
		return Access{}, false
	}
	run, found := k.offsets.FirstIn(memory.Range{Start: max(start, k.start) - k.base, End: end - k.base})
	return k.at(run), found
}

// mayRace reports whether an access by c could race with k, judging by k's overall bounds. It
// also updates the guard.
func (k *scatteredAccess) mayRace(c *graph.Command, access Access) bool {
	if start, end := k.bounds(); access.End <= start || end <= access.Start || !k.mode.conflicts(access.Mode) {
		return false
	}
	if k.isGuarded(c) {
		k.guard = c
		return false
	}
	k.guard = nil
	return k.command != c && !c.Follows(k.command)
}

func (k *scatteredAccess) isGuarded(c *graph.Command) bool {
	return k.guard != nil && (k.guard == c || c.Follows(k.guard))
}

// repeats reports whether k is the same access as an older one and happens after it, so that
// it can replace it.
func (k *scatteredAccess) repeats(old *scatteredAccess) bool {
	return old.mode == k.mode && old.base == k.base && k.command.Follows(old.command) && old.offsets.Equal(k.offsets)
}

// RecordAll is [History.Record] for a set of offsets from base.
func (h *History) RecordAll(found []Race, c *graph.Command, base uint64, offsets memory.Set, mode Mode, pin []byte) []Race {
	if offsets.HasRuns(minScatteredRanges) {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.recordScattered(found, newScattered(c, mode, base, offsets, pin))
	}
	for r := range offsets.Ranges() {
		found = h.Record(found, c, Access{base + r.Start, base + r.End, mode}, pin)
	}
	return found
}

func (h *History) recordScattered(found []Race, k *scatteredAccess) []Race {
	settled, guarded := h.graph.Settled(), false
	h.scattered = slices.DeleteFunc(h.scattered, func(old *scatteredAccess) bool {
		repeats := k.repeats(old)
		guarded = guarded || repeats && old.isGuarded(k.command)
		return repeats || settled.Covers(old.command)
	})
	start, end := k.bounds()
	for _, old := range h.scattered {
		if old.mayRace(k.command, Access{start, end, k.mode}) {
			found = old.checkAgainst(found, k)
		}
	}
	if len(h.scattered) >= maxScattered {
		for r := range k.offsets.Ranges() {
			found = h.record(found, k.command, k.at(r), k.pin)
		}
		return found
	}
	if !guarded {
		found = h.checkSegments(found, k)
	}
	if len(found) == 0 {
		k.guard = k.command
	}
	h.scattered = append(h.scattered, k)
	return found
}

func (h *History) checkSegments(found []Race, k *scatteredAccess) []Race {
	start, end := k.bounds()
	segments := h.overlapping(start, end, math.MaxInt)
	for _, s := range segments {
		if shared, ok := k.firstOverlap(s.start, s.end); ok {
			part := *s
			part.start, part.end = shared.Start, shared.End
			found = part.check(found, k.command, k.mode)
		}
	}
	h.charge(segments, 0)
	return found
}

func (k *scatteredAccess) checkAgainst(found []Race, later *scatteredAccess) []Race {
	if k.base == later.base {
		if run, ok := k.offsets.FirstShared(later.offsets); ok {
			return note(found, Race{k.command, k.at(run)})
		}
		return found
	}
	for r := range later.offsets.Ranges() {
		if shared, ok := k.firstOverlap(later.base+r.Start, later.base+r.End); ok {
			return note(found, Race{k.command, shared})
		}
	}
	return found
}

func (h *History) checkScattered(found []Race, c *graph.Command, access Access) []Race {
	for _, k := range h.scattered {
		if k.mayRace(c, access) {
			if shared, ok := k.firstOverlap(access.Start, access.End); ok {
				found = note(found, Race{k.command, shared})
			}
		}
	}
	return found
}
