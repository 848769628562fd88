package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
)

// applyOutcome reports a kernel's findings and records its accesses.
func (l *kernelLaunch) applyOutcome(c *command, out *launch.Outcome) {
	for _, f := range out.Findings {
		l.explain(c, &f, out.Footprint)
		c.machine.config.Report(f)
	}
	c.usedHostAtomics = slices.ContainsFunc(out.Footprint, hasHostAtomics)
	if c.watched != nil {
		c.noteUses(out.Footprint)
	}
	for _, touched := range out.Footprint {
		if touched.Block.Address() == 0 {
			continue // It is the kernel's own.
		}
		c.checkPeer(&touched)
		c.checkContext(touched.Block)
		l.checkAccessFlags(c, &touched)
		l.checkDeclared(c, touched.Block)
		// A mapping gets one report, and a write is the better thing to name.
		c.checkMapped(touched.Block, race.Write, touched.Written)
		for mode, set := range [...]memory.Set{
			race.Read: touched.Read, race.Write: touched.Written, race.AtomicRead: touched.Atomic, race.AtomicWrite: touched.AtomicWritten,
		} {
			c.touchAll(touched.Block, set, race.Mode(mode))
		}
	}
}

// checkContext reports a kernel that accessed another context's memory.
func (c *command) checkContext(block *memory.Block) {
	if a, ok := block.Owner().(*allocation); ok && !c.queue.context.is(a.context) {
		c.report(finding.WrongContext, a.Notes(), "uses %v, which belongs to %v, in %v", a, a.context, c.queue.context)
	}
}

// checkAccessFlags reports a kernel that wrote a read-only buffer or image, or read a
// write-only one.
func (l *kernelLaunch) checkAccessFlags(c *command, touched *launch.Footprint) {
	if _, isUSM := touched.Block.Owner().(*allocation); isUSM {
		return // The kernel may have reached it through a pointer instead.
	}
	for i := range l.list {
		arg := &l.list[i]
		if arg.View.Block != touched.Block || !arg.ReadOnly && !arg.WriteOnly || l.hasOtherWayInto(arg) {
			continue
		}
		if arg.ReadOnly {
			if offset, found := touched.FirstStore(arg.View); found {
				c.report(finding.InvalidAccess, arg.Owner.Notes(), "writes byte %d of %s, which is read-only in kernels", offset, ownerNamed(arg.Owner))
			}
		} else if offset, found := touched.FirstLoad(arg.View, l.body.Info().Params[i]); found {
			c.report(finding.InvalidAccess, arg.Owner.Notes(), "reads byte %d of %s, which is write-only in kernels", offset, ownerNamed(arg.Owner))
		}
	}
}

// hasOtherWayInto reports whether an argument with different access rights overlaps arg.
func (a arguments) hasOtherWayInto(arg *launch.Arg) bool {
	return slices.ContainsFunc(a.list, func(other launch.Arg) bool {
		return (other.ReadOnly != arg.ReadOnly || other.WriteOnly != arg.WriteOnly) && other.View.Block == arg.View.Block &&
			other.View.Offset < arg.View.Offset+arg.View.Size && arg.View.Offset < other.View.Offset+other.View.Size
	})
}
