package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// maxFaults is how many distinct faults of a launch get a finding each. Later ones are merged
// into one finding for each kind.
const maxFaults = 100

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
	c.announce(c.out.Findings[len(c.out.Findings)-1])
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
	c.blame(s)
	return finding.Note{Text: action + " by " + c.who(s), Stack: c.source.Stack(s.site())}
}

// UndefinedResult is the [memory.Owner] of the values that undefined arithmetic gives.
type UndefinedResult struct {
	// Cause is the calculation, as in "a division by zero", and Stack its source lines.
	Cause string
	Stack []finding.Frame
}

// Name describes the value.
func (u *UndefinedResult) Name() string { return "the undefined result of " + u.Cause }

// Notes says where it was computed.
func (u *UndefinedResult) Notes() []finding.Note {
	if len(u.Stack) == 0 {
		return nil
	}
	return []finding.Note{{Text: "computed at", Stack: u.Stack}}
}

// Uninitialized reports a use, such as "decides a branch", of a value that was never
// initialised or is an [UndefinedResult].
func (g *Group) Uninitialized(lane int, site Site, use string, origin *memory.Origin) {
	g.uninitialized(lane, site, use, origin, nil, func() string { return "used" })
}

// UninitializedLoad is [Group.Uninitialized] for a value that is at fault as soon as it is loaded.
func (g *Group) UninitializedLoad(a Access, origin *memory.Origin) {
	g.uninitialized(a.Lane, a.Site, "is loaded", origin, a.Object.owner, func() string { return "used " + a.place() })
}

func (g *Group) uninitialized(lane int, site Site, use string, origin *memory.Origin, loaded memory.Owner, action func() string) {
	c := g.checker
	f, subject := fault{kind: finding.Uninitialized, site: c.source.Resolve(site), detail: use}, "an uninitialised value from "
	if _, computed := origin.Owner.(*UndefinedResult); computed {
		f.kind, subject = finding.UndefinedArithmetic, ""
	}
	if !c.fold(f) {
		c.reportOn(origin.Owner, f, subject+origin.Name()+" "+use, c.note(action(), g.stamp(lane, f.site)))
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

// MisusedImage is [Group.Fault] for a use of an image whose outcome is undefined.
func (g *Group) MisusedImage(image *Object, lane int, site Site, message func() string) {
	g.fault(image.owner, finding.InvalidAccess, lane, site, message)
}

// UnusableImage is [Group.Fault] for the handle of an image that has gone, or that is not the
// launch's to use.
func (g *Group) UnusableImage(image *launch.BindlessImage, lane int, site Site) {
	c := g.checker
	f := fault{kind: image.Fault.Kind, site: c.source.Resolve(site), detail: "handle"}
	if !c.fold(f) {
		c.report(f, image.Fault.Message, append([]finding.Note{c.note("used", g.stamp(lane, f.site))}, image.Owner.Notes()...)...)
		c.out.Findings[len(c.out.Findings)-1].Objects = slices.Clone(image.Fault.Objects)
	}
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
	c.blame(g.stamp(lane, 0))
	c.report(fault{kind: kind}, message, finding.Note{Text: "in " + c.who(g.stamp(lane, 0)), Stack: stack})
}

// Hang is [Group.Abort] for a group that has used up its steps.
func (g *Group) Hang(lane int, site Site) {
	c := g.checker
	message := fmt.Sprintf("a work-group is still running after its budget of %d steps", c.StepBudget())
	if c.deviceIsFull {
		message += fmt.Sprintf(", and may be waiting for one that cannot start: the device holds only %d of the %d work-groups at once",
			c.launch.Resident, c.launch.GroupCount())
	}
	g.Abort(finding.Hang, lane, c.source.Stack(c.source.Resolve(site)), message)
}
