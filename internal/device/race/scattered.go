package race

import (
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

// An access of at least minScatteredRanges ranges, or a read that covers that many segments,
// is recorded as one [scatteredAccess]. See [History.keepsWhole] for maxScattered.
const (
	minScatteredRanges = 32
	maxScattered       = 64
)

// segmentBytes is roughly the memory that one segment takes.
const segmentBytes = 200

// setAccess is one command's use of a set of bytes.
type setAccess struct {
	command *graph.Command
	mode    Mode
	// offsets are from base.
	base    uint64
	offsets memory.Set
	pin     []byte
}

// at returns the access to some of the offsets.
func (a *setAccess) at(offsets memory.Range) Access {
	return Access{a.base + offsets.Start, a.base + offsets.End, a.mode}
}

func (a *setAccess) isScattered() bool { return a.offsets.HasRuns(minScatteredRanges) }

// scatteredAccess is an access to many ranges, such as a kernel's access to one field of each
// struct in an array. It is kept whole, beside the segments, and its ranges are examined only
// when an overlapping command does not happen after it.
type scatteredAccess struct {
	setAccess
	// guard, if not nil, is a command that equals or happens after this command and every
	// access that conflicts with it. A command that follows the guard races with none of them.
	guard *graph.Command
	// start and end bound the addresses.
	start, end uint64
}

func newScattered(a setAccess) *scatteredAccess {
	bounds := a.at(a.offsets.Bounds())
	return &scatteredAccess{setAccess: a, start: bounds.Start, end: bounds.End}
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
	if access.End <= k.start || k.end <= access.Start || !k.mode.conflicts(access.Mode) {
		return false
	}
	if k.isGuarded(c) {
		k.guard = c
		return false
	}
	k.guard = nil
	return !precedes(k.command, c)
}

func (k *scatteredAccess) isGuarded(c *graph.Command) bool {
	return k.guard != nil && precedes(k.guard, c)
}

// repeats reports whether k is the same access as an older one and happens after it, so that
// it can replace it.
func (k *scatteredAccess) repeats(old *scatteredAccess) bool {
	return old.mode == k.mode && old.base == k.base && k.command.Follows(old.command) && old.offsets.Equal(k.offsets)
}

func (h *History) recordScattered(found []Race, k *scatteredAccess) []Race {
	settled, guarded := h.graph.Settled(), false
	h.scattered = slices.DeleteFunc(h.scattered, func(old *scatteredAccess) bool {
		repeats := k.repeats(old)
		guarded = guarded || repeats && old.isGuarded(k.command)
		return repeats || settled.Covers(old.command)
	})
	for _, old := range h.scattered {
		if old.mayRace(k.command, Access{k.start, k.end, k.mode}) {
			found = old.checkAgainst(found, k)
		}
	}
	if !h.keepsWhole(k) {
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

// keepsWhole reports whether an access is to join the scattered ones. Past maxScattered, it does
// only if its ranges would make the history large, and take more memory than all of those do.
func (h *History) keepsWhole(k *scatteredAccess) bool {
	if len(h.scattered) < maxScattered {
		return true
	}
	weight := 0
	for _, old := range h.scattered {
		weight += old.weight()
	}
	if !k.offsets.HasRuns(max(largeHistory, weight/segmentBytes)) {
		return false
	}
	h.outgrownBy = k.command
	return true
}

func (h *History) checkSegments(found []Race, k *scatteredAccess) []Race {
	segments := h.overlapping(k.start, k.end, noLimit)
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
