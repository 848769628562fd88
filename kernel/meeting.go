package kernel

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/itt"
)

// meeting is one barrier or collective of a work-group or sub-group.
type meeting struct {
	site    check.Site
	sub     bool
	first   int // the lane of the first member
	fence   check.Fence
	waiting []*Item
	values  []uint64 // by member
	asked   bool     // some member has taken its result
	// For a broadcast, asker is the first lane to take its result, and from is the source
	// member that it named.
	asker, from int
}

// meet waits for the other members of a group at a barrier or collective, and returns the
// meeting with the value that each passed. It must be called directly by the function that the
// kernel called.
func (it *Item) meet(members Group, fence check.Fence, value uint64) *meeting {
	r, g := it.run, it.group
	site, first := r.sites.ofMeeting(), members.first()
	r.spend(accessSteps)
	it.annotate(itt.Barrier)
	i := slices.IndexFunc(g.meetings, func(m *meeting) bool {
		return m.site == site && m.sub == members.sub && m.first == first && m.fence == fence
	})
	if i < 0 {
		i = len(g.meetings)
		g.meetings = append(g.meetings, &meeting{
			site: site, sub: members.sub, first: first, fence: fence,
			waiting: make([]*Item, 0, members.Size()), values: make([]uint64, members.Size()),
		})
	}
	m := g.meetings[i]
	it.at, m.values[it.lane-first], m.waiting = m, value, append(m.waiting, it)
	if len(m.waiting) == len(m.values) {
		r.release(g, i)
	}
	if it.resume != nil {
		it.pause()
	}
	for it.at != nil && !r.failed {
		r.runOthers(false)
	}
	r.spend(accessSteps)
	it.annotate(itt.Resume)
	return m
}

// release ends the group's meeting at an index, and lets its members continue.
func (r *run) release(g *group, index int) {
	m := g.meetings[index]
	g.meetings = slices.Delete(g.meetings, index, index+1)
	if !m.sub {
		g.Barrier(m.fence, check.ScopeWorkGroup)
	} else if m.fence != 0 {
		g.SubGroupBarrier(m.first/int(r.launch.SubGroupSize), m.fence, check.ScopeSubGroup)
	}
	for _, it := range m.waiting {
		it.at = nil
		if it.resume != nil {
			r.ready = append(r.ready, it)
		}
	}
}

// breakMeeting reports barrier divergence at a meeting that can never complete, and releases
// it. It is called when every work-item that has begun is waiting, polling or done.
func (r *run) breakMeeting() bool {
	for _, g := range r.live {
		if len(g.meetings) == 0 || g.polling > 0 {
			continue
		}
		// Release a sub-group's meeting first, since its members may still reach the
		// work-group's.
		index := max(0, slices.IndexFunc(g.meetings, func(m *meeting) bool { return m.sub }))
		m, what := g.meetings[index], "barrier"
		if m.sub {
			what = "sub-group barrier or collective"
		}
		absent := m.first
		for slices.ContainsFunc(m.waiting, func(it *Item) bool { return it.lane == absent }) {
			absent++
		}
		g.Divergence(what, m.waiting[0].lane, m.site, absent)
		r.release(g, index)
		return true
	}
	return false
}
