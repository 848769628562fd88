package check

import (
	"fmt"

	"github.com/urmock/urmock/finding"
)

// conflict is the earlier access of a race.
type conflict struct {
	who  stamp
	kind Kind
	// scope is the one that is too narrow, if both accesses are atomic.
	scope MemoryScope
}

// race reports that the byte at offset done of an access races with an earlier access. Races
// on one object that share a site are merged.
func (g *Group) race(a *Access, kind Kind, done uint64, other conflict) {
	c := g.checker
	g.SlowSteps += slowPathSteps
	if g.diverged && other.who-g.start < c.clock.groupUnit {
		return // This is a consequence of the divergence, which has been reported.
	}
	mine := fault{kind: finding.DataRace, site: c.source.Resolve(a.Site), object: a.Object.Base}
	theirs := mine
	theirs.site = other.who.site()
	if theirs.site != 0 {
		theirs.site = c.source.Resolve(theirs.site)
	}
	if c.fold(mine) || theirs.site != 0 && c.fold(theirs) {
		return
	}
	at := *a
	at.Address += done
	me := g.stamp(a.Lane, mine.site)
	why, more := g.nearMiss(me, other, a.Object.Space)
	notes := append([]finding.Note{c.note(kind.String(), me), c.note("unordered "+other.kind.String(), other.who)}, more...)
	c.reportOn(a.Object.owner, mine, fmt.Sprintf("%s %s races with another work-item's %s%s", kind, at.place(), other.kind, why), notes...)
	c.folded[theirs] = c.folded[mine]
}

// nearMiss names what the kernel's author probably counted on to order two racing accesses, and
// why it does not. It returns a clause for the message, which may be empty, and any notes.
func (g *Group) nearMiss(me stamp, other conflict, space Space) (why string, notes []finding.Note) {
	c, earlier := g.checker, other.who
	sameGroup := c.includes(ScopeWorkGroup, me, earlier)
	switch {
	case other.scope != ScopeDevice:
		return fmt.Sprintf(", as the memory scope of one is its %s, which does not include the other", other.scope), nil
	case sameGroup && earlier%c.clock.groupUnit < g.lastBarrier-g.start:
		return fmt.Sprintf(", as no barrier between them has the fence flag for %s memory", space), nil
	case sameGroup && earlier < g.lastSubGroupOrder && !c.includes(ScopeSubGroup, me, earlier):
		return fmt.Sprintf(", as they are in two sub-groups of %d, and a sub-group synchronises only itself", c.launch.SubGroupSize), nil
	case sameGroup && earlier < g.lastSubGroupOrder && len(g.met) == 0:
		return fmt.Sprintf(", as no sub-group barrier between them has the fence flag for %s memory", space), nil
	case c.traits.RelaxedSignal != 0:
		return "", c.signalNotes(me, earlier)
	case !sameGroup && c.root.hasOpened():
		return ", as they are in two work-groups, and no barrier across work-groups orders them", nil
	case !sameGroup && c.passedBarrier:
		return ", as they are in two work-groups, and a barrier orders only its own", nil
	}
	return "", nil
}

// signalNotes explains why the kernel's relaxed atomics do not order two accesses.
func (c *Checker) signalNotes(me, earlier stamp) []finding.Note {
	text := "this atomic is relaxed, so it orders no other access unless a fence does"
	if c.passedBarrier && !c.includes(ScopeWorkGroup, me, earlier) {
		text += ", and a barrier is no fence between work-groups unless its scope is the device"
	}
	notes := []finding.Note{{Text: text, Stack: c.source.Stack(c.traits.RelaxedSignal)}}
	for scope, site := range c.traits.Fences {
		if scope := MemoryScope(scope); site != 0 && !c.includes(scope, me, earlier) {
			text := fmt.Sprintf("the scope of this fence is its %s, which does not include both work-items", scope)
			return append(notes, finding.Note{Text: text, Stack: c.source.Stack(site)})
		}
	}
	return notes
}
