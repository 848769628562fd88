package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/race"
	"github.com/urmock/urmock/ur"
)

// digest reports a kernel's findings and records its accesses.
func (l *kernelLaunch) digest(c *command, out *launch.Outcome) {
	for _, f := range out.Findings {
		f.Notes = append(f.Notes, c.notes()...)
		c.machine.config.Report(f)
	}
	for _, touched := range out.Footprint {
		if touched.Block.Address() == 0 {
			continue // It is the kernel's own.
		}
		c.checkPeer(&touched)
		c.checkContext(touched.Block)
		l.checkAccessFlags(c, &touched)
		for mode, ranges := range [...][]memory.Range{
			race.Read: touched.Read, race.Write: touched.Written, race.AtomicRead: touched.Atomic, race.AtomicWrite: touched.AtomicWritten,
		} {
			c.touchAll(touched.Block, ranges, race.Mode(mode))
		}
	}
}

// checkContext reports a kernel that found its way to another context's memory.
func (c *command) checkContext(block *memory.Block) {
	if a, ok := block.Owner().(*allocation); ok && !c.queue.context.is(a.context) {
		c.report(finding.WrongContext, a.Notes(), "uses %v, which belongs to %v, in %v", a, a.context, c.queue.context)
	}
}

// checkAccessFlags reports a kernel that wrote a read-only buffer or image, or read a
// write-only one.
func (l *kernelLaunch) checkAccessFlags(c *command, touched *launch.Footprint) {
	if _, isUSM := touched.Block.Owner().(*allocation); isUSM {
		return // The kernel may have come by a pointer instead.
	}
	for i := range l.list {
		b, ok := l.list[i].Owner.(*mem)
		if !ok || b.view.Block != touched.Block || b.flags&(ur.MemFlagReadOnly|ur.MemFlagWriteOnly) == 0 || l.hasOtherWayInto(b) {
			continue
		}
		if b.flags&ur.MemFlagReadOnly != 0 {
			if offset, found := touched.FirstStore(b.view); found {
				c.report(finding.OutOfBounds, b.Notes(), "writes byte %d of %v, which is read-only in kernels", offset, b)
			}
		} else if offset, found := touched.FirstLoad(b.view, l.body.Info().Params[i]); found {
			c.report(finding.OutOfBounds, b.Notes(), "reads byte %d of %v, which is write-only in kernels", offset, b)
		}
	}
}

// hasOtherWayInto reports whether an argument with other access flags overlaps b.
func (a arguments) hasOtherWayInto(b *mem) bool {
	return slices.ContainsFunc(a.list, func(arg launch.Arg) bool {
		other, ok := arg.Owner.(*mem)
		return ok && other.flags&accessFlags != b.flags&accessFlags && other.view.Block == b.view.Block &&
			other.view.Offset < b.view.Offset+b.view.Size && b.view.Offset < other.view.Offset+other.view.Size
	})
}
