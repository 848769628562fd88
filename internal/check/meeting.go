package check

import "slices"

// meeting is what some work-items of a sub-group have known of each other since they
// met without the rest. It is a vector clock, which they share.
type meeting struct {
	// before holds, for each member of the sub-group, the time up to which its accesses
	// happen before the meeting.
	before []stamp
	// holders is how many work-items have had no later meeting.
	holders int
	// release stands for the same accesses, once an atomic has needed it.
	release release
}

// Meet orders what some work-items of one sub-group have done, in all memory, before
// what they do next. Unlike a barrier, it lends no order to their relaxed atomics.
func (g *Group) Meet(lanes []int) {
	if len(lanes) < 2 {
		return
	}
	g.tick()
	g.knowledge.shareAcquired(lanes)
	size := int(g.checker.launch.SubGroupSize)
	subGroup := lanes[0] / size
	if len(lanes) == min(size, g.lanes-subGroup*size) {
		g.subGroupFences(subGroup).advance(GlobalFence|LocalFence, g.now)
		return
	}
	if len(g.met) == 0 {
		g.met = append(g.met, make([]*meeting, g.lanes)...)
	}
	// Most often the same work-items meet again, and nobody else needs their clock as it was.
	now := g.met[lanes[0]]
	if now == nil || now.holders != len(lanes) || slices.ContainsFunc(lanes, func(lane int) bool { return g.met[lane] != now }) {
		now = g.mergeMeetings(lanes, size)
	}
	now.release = 0
	for _, lane := range lanes {
		now.before[lane-subGroup*size] = g.now
	}
}

// mergeMeetings gives some lanes of a sub-group a new clock, which holds all that any of them knew.
func (g *Group) mergeMeetings(lanes []int, subGroupSize int) *meeting {
	now := &meeting{before: make([]stamp, subGroupSize), holders: len(lanes)}
	var merged *meeting
	for _, lane := range lanes {
		last := g.met[lane]
		g.met[lane] = now
		if last == nil {
			continue
		}
		last.holders--
		if last != merged {
			for member, time := range last.before {
				now.before[member] = max(now.before[member], time)
			}
			merged = last
		}
	}
	return now
}

// lastMeeting returns nil if a lane has only met its whole sub-group, or nobody.
func (g *Group) lastMeeting(lane int) *meeting {
	if len(g.met) == 0 {
		return nil
	}
	return g.met[lane]
}

// meetingRelease returns a release of what a lane knows from its meetings.
func (g *Group) meetingRelease(lane int) release {
	m := g.lastMeeting(lane)
	if m == nil {
		return 0
	}
	if m.release != 0 {
		return m.release
	}
	first := lane - lane%len(m.before)
	for member, time := range m.before {
		if time != 0 {
			who := time + stamp(first+member)*laneUnit
			m.release = g.knowledge.add(node{left: m.release, claim: claim(who, memberScope, GlobalFence|LocalFence)})
		}
	}
	return m.release
}
