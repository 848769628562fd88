package check

// Fence is the set of memory spaces that a barrier orders.
type Fence uint8

// The fence flags.
const (
	GlobalFence Fence = 1 << Global
	LocalFence  Fence = 1 << Local
)

// fences holds, for global and local memory, the time of the last barrier that
// ordered it: every earlier stamp of the group is smaller.
type fences [2]stamp

func (f *fences) advance(fence Fence, now stamp) {
	for space := range f {
		if fence&(1<<space) != 0 {
			f[space] = now
		}
	}
}

// toilSteps is about what a race costs, or one node of a search.
const toilSteps = 32

// Group is one running work-group. The zero value is ready for Start, and a
// group that has finished can be started again.
type Group struct {
	// Toil is the steps spent on accesses that [Group.follows] could not show to be in
	// order. The caller may take them for its budget.
	Toil uint64

	checker    *Checker
	lanes      int
	start, now stamp // of lane 0
	fenced     fences
	subFenced  []fences   // by sub-group; empty before the first such barrier
	met        []*meeting // by lane; empty before part of a sub-group meets
	diverged   bool
	variables  []*Object // by window; nil for global memory
	knowledge  knowledge
	copies     []pendingCopy
}

// Start makes g the work-group with a linear id, with fresh variables. A kernel
// with no [Traits] and no local memory may have more lanes than the group has
// work-items: they run on into the following groups.
func (g *Group) Start(c *Checker, id uint64, lanes int) {
	start := stamp(id+1) * c.clock.groupUnit
	g.checker, g.lanes, g.diverged, g.copies = c, lanes, false, g.copies[:0]
	g.start, g.now, g.fenced, g.subFenced = start, start, fences{start, start}, g.subFenced[:0]
	g.met = g.met[:0]
	g.knowledge.reset(&c.graph)
	for _, o := range g.variables {
		if o != nil {
			o.store.reset()
		}
	}
	for _, o := range c.windows[len(g.variables):] {
		if o.Space == Global {
			o = nil
		} else {
			o = o.instantiate(max(lanes, int(c.launch.GroupSize()))) // a later group may be larger
		}
		g.variables = append(g.variables, o)
	}
}

// Release forgets the launch, so that g can serve another.
func (g *Group) Release() { *g = Group{} }

func (g *Group) stamp(lane int, site Site) stamp { return g.now + stamp(lane)*laneUnit + stamp(site) }

// tick starts a new moment. There are at least 2^46 divided by the number of
// work-items, which is more than a launch has time for.
func (g *Group) tick() {
	if clock := &g.checker.clock; g.now+clock.tick-g.start < clock.groupUnit {
		g.now += clock.tick
	}
}

// Barrier orders what the group's work-items have done before what they do next.
func (g *Group) Barrier(fence Fence) {
	g.tick()
	g.fenced.advance(fence, g.now)
	if fence != 0 {
		g.knowledge.shareInGroup()
	}
}

// SubGroupBarrier is [Group.Barrier] for one sub-group.
func (g *Group) SubGroupBarrier(subGroup int, fence Fence) {
	size := int(g.checker.launch.SubGroupSize)
	g.tick()
	g.subGroupFences(subGroup).advance(fence, g.now)
	if fence != 0 {
		g.knowledge.share(subGroup*size, min(g.lanes, (subGroup+1)*size))
	}
}

func (g *Group) subGroupFences(subGroup int) *fences {
	for len(g.subFenced)*int(g.checker.launch.SubGroupSize) < g.lanes {
		g.subFenced = append(g.subFenced, fences{})
	}
	return &g.subFenced[subGroup]
}

// follows reports whether the access now being made, with the stamp me, comes
// after an earlier one by the same work-item or before a barrier of the group.
func (g *Group) follows(me, earlier stamp, space Space) bool {
	return earlier == 0 || (earlier^me)&g.checker.clock.itemMask == 0 || earlier-g.start < g.fenced[space&1]-g.start
}

// synchronizes reports whether the group has met any order that [Group.follows] does not know.
func (g *Group) synchronizes() bool {
	return len(g.subFenced) > 0 || len(g.met) > 0 || len(g.knowledge.lanes) > 0
}

// synchronized is [Group.follows] for the other ways: sub-group barriers, meetings and atomics.
func (g *Group) synchronized(me, earlier stamp, space Space, effort effort) bool {
	if !g.synchronizes() {
		return false
	}
	if effort == thorough {
		g.Toil++
	}
	c := g.checker
	lane := uint64(me & c.clock.laneMask / laneUnit)
	size, other := c.launch.SubGroupSize, uint64(earlier&c.clock.laneMask/laneUnit)
	if earlier >= g.start && other/size == lane/size {
		if len(g.subFenced) > 0 && earlier < g.subFenced[lane/size][space] {
			return true
		}
		if m := g.lastMeeting(int(lane)); m != nil && earlier < m.before[other%size] {
			return true
		}
	}
	return g.learnt(int(lane), earlier, space, effort)
}
