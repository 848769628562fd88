package exec

import "slices"

// passesRoot is called when the whole work-group is at a block that starts with a barrier across
// all work-groups. It reports whether the others have arrived too. If not, the machine must yield.
func (m *machine) passesRoot(at waiting) bool {
	r := m.r
	if m.awaitedRoot == 0 {
		barrier := &at.block.code[0]
		m.activate(at.lanes)
		m.barrier(barrier)
		m.awaitedRoot, m.stepsSoFar, r.steps = r.openedRoots+1, r.steps, 0
		if m.group.ArriveAtRoot(barrier.site) {
			r.openedRoots++
		}
	}
	if m.waitsAtRoot() {
		m.ready = append(m.ready, at)
		return false
	}
	m.awaitedRoot, r.steps = 0, m.stepsSoFar
	return true
}

func (m *machine) waitsAtRoot() bool { return m.awaitedRoot > m.r.openedRoots }

// checkRoot ends the launch if the work-groups that are running all wait at a root barrier, and
// no other can begin.
func (r *run) checkRoot(running []*machine) {
	if r.failed || len(running) == 0 || r.next < r.end && r.hasRoomBeside(running) ||
		slices.ContainsFunc(running, func(m *machine) bool { return !m.waitsAtRoot() }) {
		return
	}
	r.checker.StuckAtRoot(r.next)
	r.failed = true
}
