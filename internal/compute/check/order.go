package check

import (
	"fmt"

	"github.com/urmock/urmock/finding"
)

// A release orders its work-item before one that acquires it only if the scope of each includes
// the other. So an atomic word has a channel for the device, one for each work-group and one for
// each sub-group. A release goes to the work-item's channels within its scope, and an acquire takes
// from those within its own. For a relaxed atomic, those are the scopes of the fences around it.

// Order is the memory order of an atomic access or a fence.
type Order uint8

// The memory orders. Sequential consistency orders no more than AcquireRelease.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcquireRelease
)

// byScope holds a release for each scope that has more than one work-item.
type byScope [ScopeWorkItem]release

// syncWord is a word through which work-items synchronise.
type syncWord struct {
	// released is its channel for widest, the scope of all work-items that can reach it.
	released *release
	widest   MemoryScope
	tile     *tile
	at       uint64
}

// releasedAt returns the widest channel of a word.
func (t *tile) releasedAt(at, size uint64) *release {
	t.splitFor(at, size)
	if t.released == nil {
		t.released = make([]release, t.cells())
	}
	return &t.released[at>>t.shift]
}

// channel identifies a channel of a word that is narrower than its widest.
type channel struct {
	tile    *tile
	at      uint64
	members stamp // as [Checker.scopeKey] gives them
}

func (g *Group) channel(w *syncWord, lane int, within MemoryScope) channel {
	members := groupScope
	if within == ScopeSubGroup {
		members = subGroupScope
	}
	return channel{w.tile, w.at, g.checker.scopeKey(members, stamp(lane)*laneUnit)}
}

// narrowestChannel returns the last scope whose channels the kernel has a use for.
func (g *Group) narrowestChannel() MemoryScope {
	return min(g.checker.traits.NarrowestOrder, ScopeSubGroup)
}

// acquire is the part of an atomic's order that comes with reading a word.
func (g *Group) acquire(lane int, w *syncWord, order Order, scope MemoryScope) {
	if order&Acquire == 0 {
		scope = ScopeWorkItem
	}
	k := &g.knowledge
	for within, from := w.widest, w.released; ; from = k.channels[g.channel(w, lane, within)] {
		if from != nil && *from != 0 {
			switch me := k.of(lane, g.lanes); {
			case scope > within: // A later fence may acquire it.
				me.seen[within] = k.join(me.seen[within], *from)
			case me.acquired == me.published && me.publishedTo == from:
				me.acquired, me.published = *from, *from
			default:
				me.acquired = k.join(me.acquired, *from)
			}
		}
		within++
		if within > g.narrowestChannel() {
			return
		}
	}
}

// release is the part of an atomic's order that comes with changing a word.
func (g *Group) release(a *Access, w *syncWord, order Order, scope MemoryScope) {
	k := &g.knowledge
	var own release
	if order&Release != 0 && scope != ScopeWorkItem {
		own = g.snapshot(a.Lane, GlobalFence|LocalFence, scope)
	}
	if own != 0 && scope <= w.widest {
		k.lanes[a.Lane].published, k.lanes[a.Lane].publishedTo = own, w.released
		k.publish(w.released, own)
	} else {
		k.publish(w.released, g.fencedWithin(a.Lane, w.widest))
	}
	for within := w.widest + 1; within <= g.narrowestChannel(); within++ {
		r := own
		if r == 0 || scope > within {
			r = g.fencedWithin(a.Lane, within)
		}
		if r != 0 {
			k.publish(k.open(g.channel(w, a.Lane, within)), r)
		}
	}
	if k.full() {
		g.reportFull(a.Lane, a.Site)
	}
}

// fencedWithin returns what a work-item's fences and barriers have released to a scope.
func (g *Group) fencedWithin(lane int, scope MemoryScope) (r release) {
	k := &g.knowledge
	if len(k.passages) > 0 && scope < ScopeSubGroup {
		subGroup := lane / int(g.checker.launch.SubGroupSize)
		r = k.join(g.releaseOf(&k.passages[0][scope], lane), g.releaseOf(&k.passages[1+subGroup][scope], lane))
	}
	if len(k.lanes) > 0 {
		r = k.join(r, k.lanes[lane].fenced[scope])
	}
	return r
}

func (g *Group) reportFull(lane int, site Site) {
	g.Fault(finding.Unsupported, lane, site, func() string {
		return fmt.Sprintf("its atomics need more than the limit of %d records of order, so later races may be missed", g.knowledge.limit)
	})
}

// MemoryFence gives a work-item's relaxed atomics the fence's order, within its scope. Its earlier
// atomic reads become acquires, and its later atomic writes release its accesses to the spaces in fence.
func (g *Group) MemoryFence(lane int, order Order, fence Fence, scope MemoryScope) {
	if !g.checker.traits.Acquires || scope == ScopeWorkItem {
		return
	}
	me := g.knowledge.of(lane, g.lanes)
	if order&Acquire != 0 {
		me.acquired = g.knowledge.joinSeen(me.acquired, me, scope)
	}
	if order&Release != 0 {
		r := g.snapshot(lane, fence, scope)
		for within := scope; within < ScopeWorkItem; within++ {
			me.fenced[within] = r
		}
	}
	if g.knowledge.full() {
		g.reportFull(lane, 0)
	}
}

// snapshot returns a release of every access that happens before a work-item's present position.
// If the scope includes the work-group, the work-item also acquires that release, so the next
// barrier of any kind passes it on to the group. SYCL's reductions rely on that.
func (g *Group) snapshot(lane int, fence Fence, scope MemoryScope) release {
	g.tick()
	k := &g.knowledge
	barriers := g.releaseOf(&k.lastBarrier, lane)
	if len(g.subFenced) > 0 {
		barriers = k.addBarrier(barriers, subGroupScope, stamp(lane)*laneUnit, g.subFenced[lane/int(g.checker.launch.SubGroupSize)])
	}
	if m := g.lastMeeting(lane); m != nil {
		barriers = k.join(barriers, g.meetingRelease(m, lane))
	}
	me, own := k.of(lane, g.lanes), claim(g.stamp(lane, 0), itemScope, fence)
	if scope == ScopeSubGroup {
		return k.add(node{k.join(me.acquired, me.fenced[scope]), barriers, own})
	}
	me.acquired = k.add(node{me.acquired, barriers, own})
	return me.acquired
}

// passage is what a work-group or a sub-group knew once it had passed a barrier. Most barriers are
// followed by no atomic, so it becomes a release only on demand. The zero value is no barrier.
type passage struct {
	shared, acquired release
	group, subGroup  fences
	release          release
}

// releaseOf returns the release of a passage that a lane took part in.
func (g *Group) releaseOf(p *passage, lane int) release {
	if p.release == 0 && p.group[Global] != 0 {
		g.makeRelease(p, lane)
	}
	return p.release
}

func (g *Group) makeRelease(p *passage, lane int) {
	k := &g.knowledge
	p.release = k.addBarrier(k.join(p.shared, p.acquired), groupScope, 0, p.group)
	if p.subGroup != (fences{}) {
		p.release = k.addBarrier(p.release, subGroupScope, stamp(lane)*laneUnit, p.subGroup)
	}
}

// passagesOf returns the latest barriers with wide scopes of a sub-group, or for -1 of the work-group.
func (g *Group) passagesOf(subGroup int) *widePassages {
	k, size := &g.knowledge, int(g.checker.launch.SubGroupSize)
	if len(k.passages) == 0 {
		k.passages = append(k.passages, make([]widePassages, 1+(g.lanes+size-1)/size)...)
	}
	return &k.passages[1+subGroup]
}
