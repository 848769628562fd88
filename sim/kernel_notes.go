package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/memory"
)

// explain returns the notes on a kernel's finding that need more than the kernel knows:
// which arguments lead to the memory, and who was meant to write it.
func (l *kernelLaunch) explain(c *command, f finding.Finding, footprint []launch.Footprint) (notes []finding.Note) {
	words := strings.FieldsFunc(f.Message, func(r rune) bool { return r == ' ' || r == ',' || r == ':' })
	for i := range l.list {
		if block := l.blockOf(c, i); block != nil && slices.Contains(words, nameOf(block)) {
			notes = append(notes, finding.Note{Text: describeParam(l.body.Info(), uint32(i)) + " points into " + nameOf(block)})
		}
	}
	if f.Kind != finding.Uninitialized {
		return notes
	}
	for _, touched := range footprint {
		switch unwritten, origin := firstUnwritten(touched); {
		case origin != nil && slices.Contains(words, origin.Name()):
			text := fmt.Sprintf("the first byte of %s that it read and nothing has initialised is at offset %d", nameOf(touched.Block), unwritten.Offset)
			notes = append(append(notes, finding.Note{Text: text}), c.overtaken(unwritten)...)
		case len(touched.Read) > 0 && slices.Contains(words, nameOf(touched.Block)):
			// The kernel has since written what it read.
			first, _ := touched.Block.View().Sub(touched.Read[0].Start, 1)
			notes = append(notes, c.overtaken(first)...)
		}
	}
	return notes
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
	for _, r := range touched.Read {
		read, _ := touched.Block.View().Sub(r.Start, r.End-r.Start)
		if offset, origin := read.Uninitialized(); origin != nil {
			first, _ := read.Sub(offset, 1)
			return first, origin
		}
	}
	return memory.View{}, nil
}

// overtaken returns notes on the latest command that was enqueued before the running one,
// has yet to run, and may write a byte.
func (c *command) overtaken(byteRead memory.View) []finding.Note {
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
			return []finding.Note{{Text: text, Stack: other.origin().Frames()}}
		}
	}
	return nil
}
