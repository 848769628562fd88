package check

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

// horizon is the fast happens-before test of one work-group for one memory space. It
// knows program order and work-group barriers, which order nearly all accesses.
type horizon struct {
	start    stamp // the group's first stamp
	fenced   stamp // time from start to the last barrier that fenced the space
	itemMask stamp // the bits of a stamp that identify a work-item
}

// follows reports whether the access being made, me, happens after an earlier one.
// That is so if the slot is empty, if the same work-item made both, or if this group
// made the earlier one before its last barrier. For a stamp of a previous group the
// subtraction wraps around, so it never passes the last test.
func (h *horizon) follows(me, earlier stamp) bool {
	return earlier == 0 || (earlier^me)&h.itemMask == 0 || earlier-h.start < h.fenced
}

// followsBoth is [horizon.follows] for both slots of a shadow cell. The array of second
// slots may be nil.
func (h *horizon) followsBoth(me stamp, first, second []stamp, cell uint64) bool {
	return h.follows(me, first[cell]) && (second == nil || h.follows(me, second[cell]))
}
