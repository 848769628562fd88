package check

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// Fence is the set of memory spaces that a barrier orders.
type Fence uint8

// The fence flags.
const (
	GlobalFence Fence = 1 << Global
	LocalFence  Fence = 1 << Local
)

// fences holds the time of the last barrier that ordered global memory, and of the last that
// ordered local memory. The group's earlier stamps are all smaller.
type fences [2]stamp

func (f *fences) advance(fence Fence, now stamp) {
	for space := range f {
		if fence&(1<<space) != 0 {
			f[space] = now
		}
	}
}

// slowPathSteps is the rough cost, in interpreter steps, of reporting a race or of visiting
// one node of the release graph.
const slowPathSteps = 32

// Group is one running work-group. The zero value is ready for Start, and a
// group that has finished can be started again.
type Group struct {
	// SlowSteps counts the work spent on accesses that the fast happens-before test could not
	// decide. The caller may charge it to the step budget and reset it.
	SlowSteps uint64
	// Patterns finds the lanes and patterns of the group's rows. It outlives a launch.
	Patterns pattern.Finder
	// zeros is a scratch row, which is left as it was found.
	zeros      []uint64
	alike      pattern.Bitset // a scratch set of lanes
	sparePages []*memory.Page // left by the last launch's variables, in reverse order
	stored     pattern.Access // the last row that was stored

	checker    *Checker
	lanes      int
	start, now stamp // stamps of lane 0 when the group started, and at present
	fenced     fences
	horizons   [4]horizon // by space; four, so that a mask replaces the bounds check
	subFenced  []fences   // by sub-group; empty before the first such barrier
	met        []*meeting // by lane; empty until part of a sub-group synchronises
	diverged   bool
	variables  []*Object // by window; nil for global memory
	knowledge  knowledge
	copies     []pendingCopy
	// These are the times of the last barrier, and of the last time that a sub-group
	// synchronised, whatever memory they ordered. They only explain races.
	lastBarrier, lastSubGroupOrder stamp
}

// Start makes g the work-group with the given linear id, and resets its variables. Lanes may be a
// multiple of the group's size: the extra lanes are the work-items of the following groups. Those
// must then synchronise only through [Group.Barrier], which they all pass at once.
func (g *Group) Start(c *Checker, id uint64, lanes int) {
	if !c.running {
		c.running = true
		for _, s := range c.touched {
			s.attach(c.trial)
		}
	}
	start := stamp(id+1) * c.clock.groupUnit
	g.checker, g.lanes, g.diverged, g.copies = c, lanes, false, g.copies[:0]
	g.start, g.now, g.fenced, g.subFenced = start, start, fences{start, start}, g.subFenced[:0]
	g.met, g.lastBarrier, g.lastSubGroupOrder, c.deviceIsFull = g.met[:0], start, start, false
	h, size := horizon{start: start, itemMask: c.clock.itemMask, groupMask: -c.clock.groupUnit}, int(c.launch.GroupSize())
	if lanes > size && c.clock.tick != 0 {
		h.groups = pattern.Every(size, uint64(c.clock.groupUnit-stamp(size)*laneUnit))
	}
	g.horizons[Global], g.horizons[Local], g.Patterns.Groups = h, h, h.groups
	g.knowledge.reset(&c.graph)
	for _, o := range g.variables {
		if o != nil {
			o.reset()
		}
	}
	for _, o := range c.windows[len(g.variables):] {
		if o.Space == Global {
			o = nil
		} else {
			o = o.instantiate(max(lanes, size), size, g.takeSparePage()) // a later group may be larger
		}
		g.variables = append(g.variables, o)
	}
}

// Release forgets the launch, so that g can serve another.
func (g *Group) Release() {
	spare := g.sparePages[:0]
	for _, o := range slices.Backward(g.variables) {
		if o != nil {
			spare = append(spare, o.store.whole)
			o.store.release()
			o.store = nil
		}
	}
	*g = Group{Patterns: g.Patterns, zeros: g.zeros, sparePages: spare}
}

func (g *Group) takeSparePage() (page *memory.Page) {
	if last := len(g.sparePages) - 1; last >= 0 {
		page, g.sparePages = g.sparePages[last], g.sparePages[:last]
	}
	return page
}

func (g *Group) stamp(lane int, site Site) stamp {
	return g.now + g.horizon(Global).laneOffset(lane) + stamp(site)
}

// tick advances the group's logical time. A stamp has room for at least 2^46 ticks divided by
// the number of work-items, which is more than a launch can use.
func (g *Group) tick() {
	if clock := &g.checker.clock; g.now+clock.tick-g.start < clock.groupUnit {
		g.now += clock.tick
	}
}

// Barrier makes everything that the group's work-items have done in the fenced spaces happen
// before what they do next. With [ScopeDevice] it is also a fence for their relaxed atomics.
func (g *Group) Barrier(fence Fence, scope MemoryScope) {
	g.tick()
	g.lastBarrier, g.checker.passedBarrier = g.now, true
	g.fenced.advance(fence, g.now)
	g.setHorizons()
	if fence == 0 || !g.checker.traits.Acquires {
		return
	}
	k := &g.knowledge
	k.shared = k.pool(k.shared, k.lanes, min(scope, ScopeWorkGroup))
	k.lastBarrier = passage{shared: k.shared, group: g.fenced}
	if scope == ScopeDevice {
		g.passagesOf(-1)[scope] = k.lastBarrier
	}
}

// SubGroupBarrier is [Group.Barrier] for one sub-group, and a fence if its scope is wider than that.
func (g *Group) SubGroupBarrier(subGroup int, fence Fence, scope MemoryScope) {
	size, fenced := int(g.checker.launch.SubGroupSize), g.subGroupFences(subGroup)
	g.tick()
	g.lastSubGroupOrder = g.now
	fenced.advance(fence, g.now)
	if fence == 0 || !g.checker.traits.Acquires {
		return
	}
	k := &g.knowledge
	acquired := k.share(subGroup*size, min(g.lanes, (subGroup+1)*size), min(scope, ScopeSubGroup))
	for within := scope; within < ScopeSubGroup; within++ {
		g.passagesOf(subGroup)[within] = passage{shared: k.shared, acquired: acquired, group: g.fenced, subGroup: *fenced}
	}
}

func (g *Group) subGroupFences(subGroup int) *fences {
	for len(g.subFenced)*int(g.checker.launch.SubGroupSize) < g.lanes {
		g.subFenced = append(g.subFenced, fences{})
	}
	return &g.subFenced[subGroup]
}

// horizon returns the group's fast happens-before test for global or local memory.
func (g *Group) horizon(space Space) *horizon { return &g.horizons[space&3] }

// follows is [horizon.follows] for an access to a memory space.
func (g *Group) follows(me, earlier stamp, space Space) bool {
	return g.horizon(space).follows(me, earlier)
}

// setHorizons brings the horizons up to date with the group's barriers.
func (g *Group) setHorizons() {
	for space, fenced := range g.fenced {
		g.horizons[space].fenced = fenced - g.start
	}
}

// synchronizes reports whether the group has used any synchronisation that [Group.follows]
// does not consider.
func (g *Group) synchronizes() bool {
	return len(g.subFenced) > 0 || len(g.met) > 0 || len(g.knowledge.lanes) > 0 || g.checker.root.hasOpened()
}

// synchronized is the slow happens-before test. It reports whether an earlier access is
// ordered before me by a root or sub-group barrier, a meeting or a chain of atomics.
func (g *Group) synchronized(me, earlier stamp, space Space, depth searchDepth) bool {
	if !g.synchronizes() {
		return false
	}
	if depth == fullSearch {
		g.SlowSteps++
	}
	c := g.checker
	if c.isBeforeRoot(earlier, space) {
		return true
	}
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
	return g.hasAcquired(int(lane), earlier, space, depth)
}
