package check

import "github.com/urmock/urmock/internal/compute/pattern"

// This file states the race rule: two accesses to the same byte race if they conflict
// and neither happens before the other. Every path through the checker, fast or slow,
// decides both halves with the functions here. Orders that [horizon.follows] does not
// know are added by [Group.synchronized], and scope.go says when two atomics conflict.

// conflicts reports whether two kinds of access race unless they are ordered: at least
// one of them writes, and at least one is not atomic.
func conflicts(a, b Kind) bool {
	return (a | b).writes() && !(a & b).atomic()
}

// conflicting lists the kinds that conflict with each kind, in the order in which
// races with them are looked for.
var conflicting = func() (table [kinds][]Kind) {
	for kind := range kinds {
		for _, other := range [...]Kind{Write, Read, AtomicWrite, AtomicRead} {
			if conflicts(kind, other) {
				table[kind] = append(table[kind], other)
			}
		}
	}
	return table
}()

// horizon is the fast happens-before test of one batch for one memory space. It
// knows program order and work-group barriers, which order nearly all accesses.
type horizon struct {
	start  stamp // the first stamp of the batch's first group
	fenced stamp // time from a group's start to the last barrier that fenced the space
	// These are the bits of a stamp that identify a work-item, and a group that has barriers.
	itemMask, groupMask stamp
	// groups is zero unless the batch has several groups with barriers. It is then how much further
	// apart their stamps are than their lanes.
	groups pattern.Stride
}

// laneOffset returns how far a lane's stamps are beyond those of lane 0.
func (h *horizon) laneOffset(lane int) stamp { return stamp(lane)*laneUnit + stamp(h.groups.At(lane)) }

// spansGroups reports whether a barrier leaves some of the batch's lanes unordered.
func (h *horizon) spansGroups() bool { return h.groups.Distance != 0 }

// follows reports whether the access being made, me, happens after an earlier one.
// That is so if the slot is empty, if the same work-item made both, or if its group
// made the earlier one before its last barrier. For a stamp of a previous group the
// subtraction wraps around, so it never passes the last test.
func (h *horizon) follows(me, earlier stamp) bool {
	// One test serves the first two cases, which a processor could not predict apart.
	return min(earlier, (earlier^me)&h.itemMask) == 0 || earlier-me&h.groupMask < h.fenced
}

// keepSecond puts an access in a cell's second slot, given the stamp in its first. Where groups
// take their steps together, it leaves two stamps of different groups as they are. A barrier could
// otherwise order both slots before a write that races with the stamp which was displaced.
func (h *horizon) keepSecond(me, first stamp, second *stamp) {
	if !h.spansGroups() || *second == 0 || (me^first)&h.groupMask != 0 || (*second^first)&h.groupMask == 0 {
		*second = me
	}
}

// followsBoth is [horizon.follows] for both slots of a shadow cell. The array of second
// slots may be nil.
func (h *horizon) followsBoth(me stamp, first, second []stamp, cell uint64) bool {
	return h.follows(me, first[cell]) && (second == nil || h.follows(me, second[cell]))
}
