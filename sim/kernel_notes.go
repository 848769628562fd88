package sim

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
)

// explain adds context to a kernel's finding: which command launched it, which arguments lead
// to the memory, and which command was meant to write that memory.
func (l *kernelLaunch) explain(c *command, f *finding.Finding, footprint []launch.Footprint) {
	f.Notes = cxxname.KernelNotes(f.Notes, l.body.Info().Name)
	for i := range l.list {
		if block := l.blockOf(c, i); block != nil && !isNameless(block) && isAbout(f, block.Owner()) {
			f.Notes = append(f.Notes, finding.Note{Text: describeParam(l.body.Info(), uint32(i)) + " points into " + nameOf(block)})
		}
	}
	if f.Kind == finding.Uninitialized {
		c.explainUninitialized(f, footprint)
	}
	f.Notes = append(f.Notes, c.notes()...)
	misuse.Involve(f, c)
	if w := c.witness(); w != nil {
		w.Explained(*f)
	}
}

func (c *command) explainUninitialized(f *finding.Finding, footprint []launch.Footprint) {
	for _, touched := range footprint {
		switch unwritten, origin := firstUnwritten(touched); {
		case origin != nil && isAbout(f, origin.Owner):
			text := fmt.Sprintf("the first byte of %s that it read and nothing has initialised is at offset %d", nameOf(touched.Block), unwritten.Offset)
			f.Notes = append(f.Notes, finding.Note{Text: text})
			c.noteOvertaken(f, unwritten)
		case !touched.Read.IsEmpty() && isAbout(f, touched.Block.Owner()):
			// The kernel has since written what it read.
			first, _ := touched.Block.View().Sub(touched.Read.Bounds().Start, 1)
			c.noteOvertaken(f, first)
		}
	}
}

// isAbout reports whether a kernel's finding is about an owner's memory. The checker makes that
// its first object.
func isAbout(f *finding.Finding, owner memory.Owner) bool {
	o, ok := owner.(interface{ Handle() handles.Handle })
	return ok && len(f.Objects) > 0 && f.Objects[0] == o.Handle().String()
}

// blockOf returns the block that an argument points into, or nil.
func (l *kernelLaunch) blockOf(c *command, index int) *memory.Block {
	if arg := &l.list[index]; arg.Address == 0 {
		return arg.View.Block
	}
	return c.machine.core().space.Find(l.list[index].Address)
}

// firstUnwritten returns the first uninitialised byte that a kernel read, with its
// origin, which is nil if there is none.
func firstUnwritten(touched launch.Footprint) (memory.View, *memory.Origin) {
	for r := range touched.Read.Ranges() {
		read, _ := touched.Block.View().Sub(r.Start, r.End-r.Start)
		if offset, origin := read.Uninitialized(); origin != nil {
			first, _ := read.Sub(offset, 1)
			return first, origin
		}
	}
	return memory.View{}, nil
}

// noteOvertaken adds to f the latest command that was enqueued before the running one, has yet
// to run, and may write the byte that was read.
func (c *command) noteOvertaken(f *finding.Finding, byteRead memory.View) {
	core := c.machine.core()
	for _, pending := range slices.Backward(core.graph.Pending(0)) {
		if pending.ID() >= c.ID() {
			continue
		}
		other, does := commandOf(pending), ""
		switch w := other.work.(type) {
		case *transfer:
			if dst := w.dst.view; dst.Block == byteRead.Block && byteRead.Offset-dst.Offset < dst.Size {
				does = "writes bytes that it read"
			}
		case *kernelLaunch:
			w.names(&core.space, func(block *memory.Block) {
				if block == byteRead.Block {
					does = "may write bytes that it read"
				}
			})
		}
		if does != "" {
			text := fmt.Sprintf("%v %s, but has yet to run, as nothing orders it first; it was enqueued at", other, does)
			f.Notes = append(f.Notes, finding.Note{Text: text, Stack: other.origin().Frames()})
			f.Cause = c.causeOfRaceWith(other)
			misuse.Involve(f, misuse.Phrase{Objects: other.Phrase().Objects, Commands: []uint64{c.ID(), other.ID()}})
			return
		}
	}
}
