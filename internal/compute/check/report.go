package check

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
)

// maxFaults is how many distinct faults of a launch get a finding each. Later ones are merged
// into one finding for each kind.
const maxFaults = 100

// nullPage is how far from 0 an address still counts as a null pointer.
const nullPage = 1 << 16

// fault is the key by which repeats of a fault are merged into one finding.
type fault struct {
	kind   finding.Kind
	site   Site
	object uint64 // the object's base address
	detail string
}

// fold reports whether a fault needs no new finding, because it repeats an earlier one or the
// checker runs speculatively. It counts the repeat, or spoils the trial.
func (c *Checker) fold(f fault) bool {
	if c.spoil() {
		return true
	}
	i, known := c.folded[f]
	if !known && len(c.folded) >= maxFaults {
		i, known = c.folded[fault{kind: f.kind}]
	}
	if known {
		c.out.Findings[i].Repeats++
	}
	return known
}

func (c *Checker) report(f fault, message string, notes ...finding.Note) {
	if c.folded == nil {
		c.folded = map[fault]int{}
	}
	if len(c.folded) >= maxFaults {
		c.folded[fault{kind: f.kind}] = len(c.out.Findings)
	}
	c.folded[f] = len(c.out.Findings)
	c.out.Findings = append(c.out.Findings, finding.Finding{
		Kind: f.kind, Message: "kernel " + c.source.Name() + ": " + message, Notes: notes,
	})
}

// reportOn is [Checker.report] for a fault in the memory of owner, which may be nil.
func (c *Checker) reportOn(owner memory.Owner, f fault, message string, notes ...finding.Note) {
	if owner != nil {
		notes = append(notes, owner.Notes()...)
	}
	c.report(f, message, notes...)
	c.involve(owner)
}

// involve adds owner to the objects of the latest finding. A kernel's own variables have no
// handle, so they are no objects.
func (c *Checker) involve(owner memory.Owner) {
	f := &c.out.Findings[len(c.out.Findings)-1]
	o, ok := owner.(interface{ Handle() handles.Handle })
	if ok && !slices.Contains(f.Objects, o.Handle().String()) {
		f.Objects = append(f.Objects, o.Handle().String())
	}
}

// who names the work-item that made a stamp.
func (c *Checker) who(s stamp) string {
	l := c.launch
	linear, lane := c.clock.item(s)
	group := l.GroupID(linear)
	return fmt.Sprintf("work-item %s of group %s", tuple(l.GlobalID(group, l.LocalID(group, lane)), l.Dims), tuple(group, l.Dims))
}

func tuple(id [3]uint64, dims int) string {
	parts := make([]string, dims)
	for d := range parts {
		parts[d] = strconv.FormatUint(id[d], 10)
	}
	return "(" + strings.Join(parts, ",") + ")"
}

func (c *Checker) note(action string, s stamp) finding.Note {
	return finding.Note{Text: action + " by " + c.who(s), Stack: c.source.Stack(s.site())}
}

// fail reports a faulty access. The function describe completes a message that begins like
// "read of 4 bytes".
func (g *Group) fail(a *Access, kind Kind, size uint64, verdict finding.Kind, describe func() string) {
	c := g.checker
	f := fault{verdict, c.source.Resolve(a.Site), a.Object.Base, kind.String()}
	if !c.fold(f) {
		message := fmt.Sprintf("%s of %s %s", kind, count(size), describe())
		c.reportOn(a.Object.owner, f, message, c.note(kind.String(), g.stamp(a.Lane, f.site)))
	}
}

func count(bytes uint64) string {
	if bytes == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", bytes)
}

func (a *Access) place() string {
	return fmt.Sprintf("at offset %d of %s", int64(a.Address-a.Object.Base), a.Object.Name())
}

func (g *Group) reportRefused(a *Access, kind Kind, size uint64) {
	o, verdict := a.Object, finding.OutOfBounds
	if o.Exists() && o.view.Block.Freed() {
		verdict = finding.UseAfterFree
	}
	g.fail(a, kind, size, verdict, func() string {
		switch {
		case !o.Exists() && a.Address < nullPage:
			return fmt.Sprintf("at offset %d from a null pointer", a.Address)
		case !o.Exists():
			return "at an address in no allocation that the device can reach"
		case o.owner == nil:
			return "in device memory that was freed long ago"
		case verdict == finding.UseAfterFree:
			return a.place() + ", which has been freed"
		case o.Holds(a.Address, size):
			return a.place() + ", which is constant"
		}
		return a.place() + ", which has " + count(o.Size)
	})
}

func (g *Group) inaccessible(a *Access, kind Kind, size uint64, err error) {
	verdict := finding.OutOfBounds
	if errors.Is(err, memory.ErrFreed) {
		verdict = finding.UseAfterFree
	}
	g.fail(a, kind, size, verdict, func() string { return a.place() + ": " + err.Error() })
}

func (g *Group) misaligned(a *Access, kind Kind, size uint64) {
	g.fail(a, kind, size, finding.Misaligned, func() string {
		return fmt.Sprintf("%s is not aligned to %d", a.place(), a.Align)
	})
}

// race reports that the byte at offset done of an access races with an earlier access. Races
// on one object that share a site are merged.
func (g *Group) race(a *Access, kind Kind, done uint64, other stamp, otherKind Kind) {
	c := g.checker
	g.SlowSteps += slowPathSteps
	if g.diverged && other-g.start < c.clock.groupUnit {
		return // This is a consequence of the divergence, which has been reported.
	}
	mine := fault{kind: finding.DataRace, site: c.source.Resolve(a.Site), object: a.Object.Base}
	theirs := mine
	theirs.site = other.site()
	if theirs.site != 0 {
		theirs.site = c.source.Resolve(theirs.site)
	}
	if c.fold(mine) || theirs.site != 0 && c.fold(theirs) {
		return
	}
	at := *a
	at.Address += done
	me := g.stamp(a.Lane, mine.site)
	c.reportOn(a.Object.owner, mine, fmt.Sprintf("%s %s races with another work-item's %s%s", kind, at.place(), otherKind, g.missingFenceHint(other, a.Object.Space)),
		c.note(kind.String(), me), c.note("unordered "+otherKind.String(), other))
	c.folded[theirs] = c.folded[mine]
}

// missingFenceHint returns an explanation if a barrier lies between two racing accesses but
// does not fence their memory space. Otherwise it returns "".
func (g *Group) missingFenceHint(earlier stamp, space Space) string {
	if earlier-g.start >= max(g.fenced[Global], g.fenced[Local])-g.start {
		return ""
	}
	return ", as no barrier between them orders " + [...]string{Global: "global", Local: "local"}[space] + " memory"
}

// Uninitialized reports a use, such as "decides a branch", of a value that was
// never initialised.
func (g *Group) Uninitialized(lane int, site Site, use string, origin *memory.Origin) {
	g.uninitialized(lane, site, use, origin, nil, func() string { return "used" })
}

// UninitializedLoad is [Group.Uninitialized] for a value that is at fault as soon as it is loaded.
func (g *Group) UninitializedLoad(a Access, origin *memory.Origin) {
	g.uninitialized(a.Lane, a.Site, "is loaded", origin, a.Object.owner, func() string { return "used " + a.place() })
}

func (g *Group) uninitialized(lane int, site Site, use string, origin *memory.Origin, loaded memory.Owner, action func() string) {
	c := g.checker
	f := fault{kind: finding.Uninitialized, site: c.source.Resolve(site), detail: use}
	if !c.fold(f) {
		c.reportOn(origin.Owner, f, fmt.Sprintf("an uninitialised value from %s %s", origin.Name(), use),
			c.note(action(), g.stamp(lane, f.site)))
		c.involve(loaded)
	}
}

// Divergence reports that a lane waits at a barrier or collective that the lane absent never
// reaches. The caller then lets the waiting lanes continue.
func (g *Group) Divergence(what string, lane int, site Site, absent int) {
	c := g.checker
	g.diverged = true
	f := fault{kind: finding.BarrierDivergence, site: c.source.Resolve(site)}
	if !c.fold(f) {
		c.report(f, fmt.Sprintf("%s does not reach a %s that others wait at", c.who(g.stamp(absent, 0)), what),
			c.note("reached", g.stamp(lane, f.site)))
	}
}

// Disagreement reports that two lanes pass different arguments to a collective that requires
// the same from all.
func (g *Group) Disagreement(what string, lane int, site Site, other int) {
	c := g.checker
	g.diverged = true
	f := fault{kind: finding.BarrierDivergence, site: c.source.Resolve(site)}
	if !c.fold(f) {
		c.report(f, fmt.Sprintf("work-items pass different arguments to a %s", what),
			c.note("called", g.stamp(lane, f.site)), c.note("called differently", g.stamp(other, f.site)))
	}
}

// Fault reports any other misuse by a work-item. Faults of one kind at one site
// are folded.
func (g *Group) Fault(kind finding.Kind, lane int, site Site, message func() string) {
	g.fault(nil, kind, lane, site, message)
}

// OutsideImage is [Group.Fault] for coordinates that an image does not have.
func (g *Group) OutsideImage(image *Object, lane int, site Site, message func() string) {
	g.fault(image.owner, finding.OutOfBounds, lane, site, message)
}

func (g *Group) fault(owner memory.Owner, kind finding.Kind, lane int, site Site, message func() string) {
	c := g.checker
	f := fault{kind: kind, site: c.source.Resolve(site), detail: "other"}
	if !c.fold(f) {
		c.report(f, message(), c.note("caused", g.stamp(lane, f.site)))
		c.involve(owner)
	}
}

// Abort reports a fault that ends the launch early, and marks the launch as failed.
func (g *Group) Abort(kind finding.Kind, lane int, stack []finding.Frame, message string) {
	c := g.checker
	if c.spoil() {
		return
	}
	c.out.Failed = true
	c.report(fault{kind: kind}, message, finding.Note{Text: "in " + c.who(g.stamp(lane, 0)), Stack: stack})
}

// Hang is [Group.Abort] for a group that has used up its steps.
func (g *Group) Hang(lane int, site Site) {
	c := g.checker
	g.Abort(finding.Hang, lane, c.source.Stack(c.source.Resolve(site)),
		fmt.Sprintf("a work-group is still running after its budget of %d steps", c.StepBudget()))
}
