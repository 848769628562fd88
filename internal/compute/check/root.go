package check

import (
	"fmt"

	"github.com/urmock/urmock/finding"
)

// rootBarrier is the state of the barriers that all work-groups of a launch pass together.
type rootBarrier struct {
	// arrived has, for each work-group at the present barrier, the time before which that orders
	// its accesses to global memory. The others have zero.
	arrived []stamp
	count   uint64
	// first is who arrived first, and where.
	first stamp
	// passed is arrived as it was when the last barrier opened, or nil.
	passed []stamp
}

func (b *rootBarrier) hasOpened() bool { return b.passed != nil }

// isBeforeRoot reports whether a root barrier orders an access before all that are still to come.
// Such an access must give up the first slot of a cell, or later ones that race with each other
// would have only the second to share.
func (c *Checker) isBeforeRoot(earlier stamp, space Space) bool {
	return c.root.hasOpened() && space == Global && earlier < c.root.passed[earlier/c.clock.groupUnit-1]
}

// ArriveAtRoot is called after [Group.Barrier] if that is a barrier across all work-groups. It
// reports whether the group was the last, so that all may go on.
func (g *Group) ArriveAtRoot(site Site) (opened bool) {
	c, b := g.checker, &g.checker.root
	me, groups := g.stamp(0, c.source.Resolve(site)), c.launch.GroupCount()
	if b.count == 0 {
		b.first = me
	}
	if !c.launch.Cooperative && groups > 1 && b.count == 0 && !b.hasOpened() {
		c.report(fault{kind: finding.BarrierDivergence, detail: "root"},
			"a barrier across work-groups needs a cooperative launch, such as one with use_root_sync", c.note("reached", me))
	}
	if f := (fault{kind: finding.BarrierDivergence, site: me.site()}); me.site() != b.first.site() && !c.fold(f) {
		c.report(f, "work-groups wait at different barriers across work-groups", c.note("reached", b.first), c.note("another reached", me))
	}
	// Only as many groups as the device holds can arrive, and they begin in order.
	group, _ := c.clock.item(me)
	for uint64(len(b.arrived)) <= group {
		b.arrived = append(b.arrived, 0)
	}
	b.arrived[group], b.count = g.fenced[Global], b.count+1
	if b.count < groups {
		return false
	}
	b.passed, b.arrived, b.count = b.arrived, nil, 0
	// A replay could not tell which of a log's rows this barrier orders.
	for _, s := range c.touched {
		if s.direct && !s.cannotRace() && !s.writeOnly {
			s.endDirect()
		}
	}
	return true
}

// StuckAtRoot ends a launch in which every work-group that is left waits at a root barrier. So
// many have begun.
func (c *Checker) StuckAtRoot(begun uint64) {
	b, groups := &c.root, c.launch.GroupCount()
	kind, message := finding.BarrierDivergence, fmt.Sprintf("%d of the %d work-groups ended without reaching a barrier across work-groups that the others wait at", begun-b.count, groups)
	if begun == b.count {
		kind, message = finding.Hang, fmt.Sprintf("a barrier across work-groups waits for some that cannot start: the device holds only %d of the %d at once", begun, groups)
	}
	c.out.Failed = true
	c.report(fault{kind: kind}, message, c.note("reached", b.first))
}
