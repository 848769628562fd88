package check

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
)

// maxCopies is how many pending copies of a group are followed.
const maxCopies = 4096

// Copy is an asynchronous copy whose accesses have just been made.
type Copy struct {
	Lane        int
	Site        Site
	Event       uint64
	To, From    Strided
	Count, Size uint64 // of the elements
}

// Strided is where elements lie. Stride is in elements.
type Strided struct{ Address, Stride uint64 }

type pendingCopy struct {
	Copy
	since stamp
}

// StartCopy notes that a copy may go on until [Group.WaitForCopies] gets its event.
func (g *Group) StartCopy(c Copy) {
	if g.tick(); len(g.copies) < maxCopies {
		g.copies = append(g.copies, pendingCopy{c, g.now})
	}
}

// WaitForCopies ends the copies with an event, and reports what has raced with them.
func (g *Group) WaitForCopies(event uint64) {
	g.copies = slices.DeleteFunc(g.copies, func(c pendingCopy) bool {
		if c.Event == event {
			g.settle(c)
		}
		return c.Event == event
	})
}

// FinishCopies reports the copies that are still pending when the group ends.
func (g *Group) FinishCopies() {
	for _, c := range g.copies {
		if !g.diverged && g.settle(c) {
			g.Fault(finding.DataRace, c.Lane, c.Site, func() string {
				return "the work-group ends without waiting for an asynchronous copy"
			})
		}
	}
}

// settle reports an access that met a copy while it was pending, or returns true.
func (g *Group) settle(c pendingCopy) bool {
	return g.diverged || g.undisturbed(c, c.To, Write) && g.undisturbed(c, c.From, Read)
}

func (g *Group) undisturbed(c pendingCopy, side Strided, kind Kind) bool {
	a := Access{Lane: c.Lane, Site: c.Site, Object: g.Find(side.Address), Address: side.Address}
	pieces, size := c.Count, c.Size
	if side.Stride == 1 {
		pieces, size = 1, c.Count*c.Size
	}
	quiet := true
	// What lies out of bounds was reported when the copy began.
	for ; quiet && pieces > 0 && a.Object.Exists() && a.Object.Holds(a.Address, size); pieces-- {
		g.each(&a, kind, size, func(t *tile, at, done, n uint64) {
			if !slices.ContainsFunc(rivals[kind], func(rival Kind) bool { return t.latest[rival] >= c.since }) {
				return
			}
			for cell := at >> t.shift; quiet && cell<<t.shift < at+n; cell++ {
				if other, otherKind := g.rivalSince(c.since, t, kind, cell); other != 0 {
					met := a
					met.Address += done + max(at, cell<<t.shift) - at
					g.disturbed(&met, kind, other, otherKind)
					quiet = false
				}
			}
		})
		a.Address += side.Stride * c.Size
	}
	return quiet
}

// rivalSince returns one of the group's accesses to a cell since some time that
// conflicts with a kind, or 0.
func (g *Group) rivalSince(since stamp, t *tile, kind Kind, cell uint64) (stamp, Kind) {
	for _, rival := range rivals[kind] {
		for _, cells := range [...][]stamp{t.first[rival], t.second[rival]} {
			if cells != nil && cells[cell] >= since && cells[cell]-g.start < g.checker.clock.groupUnit {
				return cells[cell], rival
			}
		}
	}
	return 0, kind
}

func (g *Group) disturbed(a *Access, kind Kind, other stamp, otherKind Kind) {
	c := g.checker
	if f := (fault{kind: finding.DataRace, site: c.source.Resolve(a.Site), object: a.Object.Base}); !c.fold(f) {
		c.report(f, fmt.Sprintf("%s %s comes before the wait for an asynchronous copy's %s", otherKind, a.place(), kind),
			withOwner(a.Object.owner, c.note(otherKind.String(), other), c.note("copy started", g.stamp(a.Lane, f.site)))...)
	}
}
