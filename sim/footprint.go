package sim

import (
	"slices"
	"strconv"

	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
)

// Span is a run of bytes that a command read or wrote.
type Span struct {
	Location
	Size int
	// Written is not set for atomic writes, as those of two commands may come in any order.
	Written bool
}

// String returns the span as "usm#3+16[64]".
func (s Span) String() string { return s.Location.String() + "[" + strconv.Itoa(s.Size) + "]" }

// KeepFootprints fills in [Completed.Footprint] for the commands that run from now on.
// Traces then have it too, and show which commands must stay in order.
func (m *Machine) KeepFootprints() { m.core().keepsFootprints.Store(true) }

// noteFootprint keeps the longest run of bytes that the command reads, and the longest that it
// writes, in each of the machine's blocks. Keeping every run of a strided access would fill a
// trace.
func (c *command) noteFootprint(block *memory.Block, mode race.Mode, touched memory.Set) {
	if !c.machine.core().keepsFootprints.Load() || block.Owner() == hostMemory || isNameless(block) {
		return
	}
	longest := Span{Location: Location{Allocation: nameOf(block)}, Written: mode == race.Write}
	for r := range touched.Ranges() {
		if size := int(r.End - r.Start); size > longest.Size {
			longest.Offset, longest.Size = int(r.Start), size
		}
	}
	if longest.Size == 0 {
		return
	}
	if c.footprint == nil {
		c.footprint = new([]Span)
	}
	spans := *c.footprint
	i := slices.IndexFunc(spans, func(s Span) bool { return s.Allocation == longest.Allocation && s.Written == longest.Written })
	if i < 0 {
		*c.footprint = append(*c.footprint, longest)
	} else if longest.Size > spans[i].Size {
		spans[i] = longest
	}
}

// spans returns a copy of the command's footprint.
func (c *command) spans() []Span {
	if c.footprint == nil {
		return nil
	}
	return slices.Clone(*c.footprint)
}
