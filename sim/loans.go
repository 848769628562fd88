package sim

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
)

// loans are the mappings of a block whose map has run. The list may also hold some that have
// been unmapped already.
type loans struct {
	// list is in the order of [mapping.start], and none is longer than longest.
	list    []*mapping
	longest uint64
}

// loansOf returns nil for a block that cannot be mapped.
func loansOf(block *memory.Block) *loans {
	switch owner := block.Owner().(type) {
	case *mem:
		return &owner.lent
	case *allocation:
		return &owner.lent
	}
	return nil
}

func (p *mapping) start() uint64 { return p.device.view.Offset }

// from returns the index of the first loan that starts at an offset or later.
func (l *loans) from(offset uint64) int {
	i, _ := slices.BinarySearchFunc(l.list, offset, func(p *mapping, offset uint64) int { return cmp.Compare(p.start(), offset) })
	return i
}

func (l *loans) add(p *mapping) {
	l.list = pruneIfFull(l.list, func(list []*mapping) []*mapping { return slices.DeleteFunc(list, (*mapping).isOver) })
	l.list, l.longest = slices.Insert(l.list, l.from(p.start()), p), max(l.longest, p.host.Size)
}

// near returns loans among which are all that overlap a range.
func (l *loans) near(r memory.Range) []*mapping {
	return l.list[l.from(r.Start-min(r.Start, l.longest)):l.from(r.End)]
}

func (p *mapping) isOver() bool { return p.over.Load() }

// forbids reports whether a running command may not access mapped bytes in a mode.
func (p *mapping) forbids(c *command, mode race.Mode) bool {
	_, isKernel := c.work.(*kernelLaunch)
	switch endsBefore := p.endsBefore.Load(); {
	case p.isOver():
		return false
	case !p.isCopy() && !isKernel:
		return false // A copy may have been given the mapping, as plain memory of the host's.
	case p.writable():
		return true
	default:
		// The unmap of what was only read moves nothing, so later commands need not wait for it.
		return mode.Writes() && (endsBefore == 0 || c.ID() < endsBefore)
	}
}

// checkMapped reports a command that uses bytes which the host has mapped for writing, or that
// writes bytes which it has mapped for reading. One side or the other gets stale data.
func (c *command) checkMapped(block *memory.Block, mode race.Mode, touched memory.Set) {
	lent := loansOf(block)
	if _, isMap := c.work.(mapWork); lent == nil || len(lent.list) == 0 || isMap {
		return
	}
	for r := range touched.Ranges() {
		for _, p := range lent.near(r) {
			if r.Start < p.start()+p.host.Size && p.forbids(c, mode) {
				c.reportMapped(p, mode)
				return
			}
		}
	}
}

func (c *command) reportMapped(p *mapping, mode race.Mode) {
	if p.reportedFor == c.ID() {
		return
	}
	p.reportedFor = c.ID()
	does, purpose := "reads from", "reading"
	if mode.Writes() {
		does = "writes to"
	}
	if p.writable() {
		purpose = "writing"
	}
	c.report(finding.DataRace, notesOn(p.device.view.Block), "%s %s while the host has them mapped for %s", does, describeBytes(p.device.view), purpose)
}
