package check

import "slices"

// meeting is a vector clock shared by some work-items of a sub-group that have synchronised
// without the rest of it.
type meeting struct {
	// before holds, for each member of the sub-group, the time up to which its accesses
	// happen before the meeting.
	before []stamp
	// holders counts the work-items for which this is the latest meeting.
	holders int
	// release covers the same accesses in the release graph. It is made when an atomic first
	// needs it.
	release release
}

// Meet synchronises some work-items of one sub-group: what they have done, in all memory,
// happens before what they do next. Unlike a barrier, it does not act as a fence for their
// relaxed atomics.
func (g *Group) Meet(lanes []int) {
	if len(lanes) < 2 {
		return
	}
	g.tick()
	g.lastSubGroupOrder = g.now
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
	// Usually the same work-items meet again and no other shares their clock, so it can be
	// updated in place.
	now := g.met[lanes[0]]
	if now == nil || now.holders != len(lanes) || slices.ContainsFunc(lanes, func(lane int) bool { return g.met[lane] != now }) {
		now = g.mergeMeetings(lanes, size)
	}
	now.release = 0
	for _, lane := range lanes {
		now.before[lane-subGroup*size] = g.now
	}
}

// mergeMeetings gives some lanes of a sub-group a new vector clock, which is the join of their
// old ones.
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

// lastMeeting returns a lane's latest meeting with part of its sub-group, or nil if it has had
// none.
func (g *Group) lastMeeting(lane int) *meeting {
	if len(g.met) == 0 {
		return nil
	}
	return g.met[lane]
}

// meetingRelease returns a release of the accesses that happen before a meeting that a lane was at.
func (g *Group) meetingRelease(m *meeting, lane int) release {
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
