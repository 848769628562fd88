package check

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
)

// maxCopies is how many pending copies of one group are checked for races.
const maxCopies = 4096

// Copy is an asynchronous copy whose accesses have just been made.
type Copy struct {
	Lane        int
	Site        Site
	Event       uint64
	To, From    Strided
	Count, Size uint64 // of the elements
}

// Strided locates the elements on one side of a copy. Stride counts elements, not bytes.
type Strided struct{ Address, Stride uint64 }

type pendingCopy struct {
	Copy
	since stamp
}

// StartCopy records that a copy may be in progress until [Group.WaitForCopies] is called with
// its event.
func (g *Group) StartCopy(c Copy) {
	g.tick()
	if len(g.copies) < maxCopies {
		g.copies = append(g.copies, pendingCopy{c, g.now})
	}
}

// WaitForCopies ends the copies with an event, and reports what has raced with them.
func (g *Group) WaitForCopies(event uint64) {
	g.copies = slices.DeleteFunc(g.copies, func(c pendingCopy) bool {
		if c.Event == event {
			g.checkCopy(c)
		}
		return c.Event == event
	})
}

// FinishCopies reports the copies that are still pending when the group ends.
func (g *Group) FinishCopies() {
	for _, c := range g.copies {
		if !g.diverged && g.checkCopy(c) {
			g.Fault(finding.DataRace, c.Lane, c.Site, func() string {
				return "the work-group ends without waiting for an asynchronous copy"
			})
		}
	}
}

// checkCopy reports the first access that raced with a pending copy. It returns true if there
// was none.
func (g *Group) checkCopy(c pendingCopy) bool {
	return g.diverged || g.checkCopySide(c, c.To, Write) && g.checkCopySide(c, c.From, Read)
}

func (g *Group) checkCopySide(c pendingCopy, side Strided, kind Kind) bool {
	a := Access{Lane: c.Lane, Site: c.Site, Object: g.Find(side.Address), Address: side.Address}
	pieces, size := c.Count, c.Size
	if side.Stride == 1 {
		pieces, size = 1, c.Count*c.Size
	}
	quiet := true
	// Elements that are out of bounds were reported when the copy began.
	for ; quiet && pieces > 0 && a.Object.Exists() && a.Object.Holds(a.Address, size); pieces-- {
		g.each(&a, kind, size, func(t *tile, at, done, n uint64) {
			if !slices.ContainsFunc(conflicting[kind], func(conflict Kind) bool { return t.latest[conflict] >= c.since }) {
				return
			}
			for cell := at >> t.shift; quiet && cell<<t.shift < at+n; cell++ {
				if other, otherKind := g.conflictSince(c.since, t, kind, cell); other != 0 {
					met := a
					met.Address += done + max(at, cell<<t.shift) - at
					g.reportCopyRace(&met, kind, other, otherKind)
					quiet = false
				}
			}
		})
		a.Address += side.Stride * c.Size
	}
	return quiet
}

// conflictSince returns an access that the group has made to a cell since the given time and
// that conflicts with kind, or 0 if there is none.
func (g *Group) conflictSince(since stamp, t *tile, kind Kind, cell uint64) (stamp, Kind) {
	for _, conflict := range conflicting[kind] {
		for _, cells := range [...][]stamp{t.first[conflict], t.second[conflict]} {
			if cells != nil && cells[cell] >= since && cells[cell]-g.start < g.checker.clock.groupUnit {
				return cells[cell], conflict
			}
		}
	}
	return 0, kind
}

func (g *Group) reportCopyRace(a *Access, kind Kind, other stamp, otherKind Kind) {
	c := g.checker
	if f := (fault{kind: finding.DataRace, site: c.source.Resolve(a.Site), object: a.Object.Base}); !c.fold(f) {
		c.reportOn(a.Object.owner, f, fmt.Sprintf("%s %s comes before the wait for an asynchronous copy's %s", otherKind, a.place(), kind),
			c.note(otherKind.String(), other), c.note("copy started", g.stamp(a.Lane, f.site)))
	}
}
