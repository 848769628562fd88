package sim

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// hostMemory owns the caller's own bytes.
const hostMemory = memory.Label("host memory")

// partOf owns memory that has no handle of its own, such as a mapping. Findings about it
// have the object that it belongs to.
type partOf struct {
	memory.Label
	whole handles.Handle
}

func (p partOf) Handle() handles.Handle { return p.whole }

// isNameless reports whether a block's owner is forgotten, or failed before it got a handle.
func isNameless(block *memory.Block) bool {
	v, ok := block.Owner().(value)
	return block.Owner() == nil || ok && v.base().Object == nil
}

func nameOf(block *memory.Block) string {
	if isNameless(block) {
		return "an allocation of long ago"
	}
	return block.Owner().Name()
}

// named is [nameOf] for the message of a finding.
func named(block *memory.Block) misuse.Phrase {
	if isNameless(block) {
		return misuse.Phrase{Text: nameOf(block)}
	}
	return ownerNamed(block.Owner())
}

func ownerNamed(owner memory.Owner) misuse.Phrase {
	return misuse.Phrase{Text: owner.Name()}.About(owner)
}

func notesOn(block *memory.Block) []finding.Note {
	if isNameless(block) {
		return nil
	}
	return block.Owner().Notes()
}

// isFreed reports whether the program has freed a block. Commands that were enqueued earlier
// may still keep it alive.
func isFreed(block *memory.Block) bool {
	a, ok := block.Owner().(*allocation)
	return block.Freed() || ok && a.RefCount() == 0 && !a.isRegistered()
}

// resolve returns the size bytes at a pointer that is given to fn in the context
// c, and reports a pointer that does not lead to them.
func (m *Machine) resolve(fn ur.Function, c *context, ptr ur.Ptr, size uint64) (memory.View, error) {
	block, err := m.blockAt(fn, ptr.Spanning(int(size)))
	if err != nil {
		return memory.View{}, err
	}
	block = pastRegistered(block, ptr, size)
	a, isUSM := block.Owner().(*allocation)
	if isUSM && a.kind == ur.USMTypeDevice {
		if err := m.admit(fn, c, a.Object, a.context); err != nil {
			return memory.View{}, err
		}
	}
	view, ok := block.At(ptr.Addr(), size)
	if ok {
		return view, m.probeLastByte(fn, view)
	}
	// The specification defines only the error of a size above the allocation's.
	if isUSM && size > block.Size() {
		return memory.View{}, ur.ErrInvalidSize.Because("%s", describeMisfit(block, ptr, size))
	}
	m.reportCall(finding.OutOfBounds, fn, notesOn(block), "%s", describeMisfit(block, ptr, size))
	return memory.View{}, ur.ErrInvalidSize
}

func describeMisfit(block *memory.Block, ptr ur.Ptr, size uint64) misuse.Phrase {
	return misuse.Phrasef("%d bytes at offset %d do not fit in %s, which has %d", size, int64(ptr.Addr()-block.Address()), named(block), block.Size())
}

// probeLastByte refuses memory that the caller supplied if its last byte cannot be read. A box need
// not touch every other byte, so those are probed when the command runs.
func (m *Machine) probeLastByte(fn ur.Function, view memory.View) error {
	last, ok := view.Sub(view.Size-1, 1)
	if ok && view.Block.Owner() == hostMemory && !m.core().hostWatch.Guards(last.Address()) && last.Probe(false) != nil {
		m.reportCall(finding.OutOfBounds, fn, nil, "the host has no %d bytes at the pointer given", view.Size)
		return ur.ErrInvalidHostPtr
	}
	return nil
}

// blockAt returns the live memory that a pointer was derived from.
func (m *Machine) blockAt(fn ur.Function, ptr ur.Ptr) (*memory.Block, error) {
	block := m.core().space.Find(ptr.Addr())
	switch {
	case block == nil:
		if whole, _, isHost := ptr.Host(); isHost {
			return memory.Wrap(whole, hostMemory), nil
		}
		m.reportCall(finding.OutOfBounds, fn, nil, "%v points into no allocation", ptr)
	case isFreed(block):
		m.reportCall(finding.UseAfterFree, fn, notesOn(block), "%s was already freed", named(block))
		if m.isUsedByGraph(block) {
			return nil, errFreedUnderGraph
		}
	default:
		return block, nil
	}
	return nil, ur.ErrInvalidMemObject
}

// resolveBytes is resolve for a slice, which may be a part of an allocation.
func (m *Machine) resolveBytes(fn ur.Function, c *context, data []byte) (memory.View, error) {
	if len(data) == 0 {
		return memory.Wrap(data, hostMemory).View(), nil
	}
	return m.resolve(fn, c, ur.PtrTo(data), uint64(len(data)))
}

// reach checks that the running command can read or write a view. If not, it reports a finding
// and returns the error.
func (c *command) reach(view memory.View, mode race.Mode) error {
	err := view.Probe(mode == race.Write)
	if err == nil {
		return nil
	}
	c.report(memory.KindOf(err), notesOn(view.Block), "%s %s, but %v", verbs[mode], describeBytes(view), err)
	return err
}

// reachBox is [command.reach] for the rows of a box. The memory between the rows need not be
// accessible.
func (c *command) reachBox(s *surface, e extent, mode race.Mode) error {
	reached := uint64(math.MaxUint64)
	for row := range s.rows(e) {
		// Protection is by page, so one check for each page is enough.
		if page := (row.Address() + row.Size - 1) / memory.HostPage; page != reached {
			if err := c.reach(row, mode); err != nil {
				return err
			}
			reached = page
		}
	}
	return nil
}

var verbs = [...]string{
	race.Read: "reads", race.Write: "writes", race.AtomicRead: "atomically reads", race.AtomicWrite: "atomically writes",
}

func describeBytes(view memory.View) misuse.Phrase {
	return misuse.Phrasef("bytes %d to %d of %s", view.Offset, view.Offset+view.Size-1, named(view.Block))
}

// touch records an access by the running command, and reports its races.
func (c *command) touch(view memory.View, mode race.Mode) {
	if view.Block.Kind() == memory.Reserved {
		for _, m := range view.Mappings() {
			c.touch(m.Target, mode)
		}
		return
	}
	touched := view.Range().Set()
	c.checkMapped(view.Block, mode, touched)
	if mode == race.Write {
		c.noteWrite(view.Block)
		c.checkWritable(view.Block, touched)
	}
	c.noteFootprint(view.Block, mode, touched)
	core := c.machine.core()
	access := race.Access{Start: view.Address(), End: view.Address() + view.Size, Mode: mode}
	c.reportRaces(core.history.Record(core.races, &c.Command, access, view.Block.Bytes()), view.Block, mode)
}

// touchBox is touch for the rows of a box.
func (c *command) touchBox(s *surface, e extent, mode race.Mode) {
	switch {
	case s.view.Size == e.bytes():
		c.touch(s.view, mode)
	case s.view.Block.Kind() == memory.Reserved:
		for row := range s.rows(e) {
			c.touch(row, mode)
		}
	default:
		var rows memory.SetBuilder
		for row := range s.rows(e) {
			rows.Add(row.Range())
		}
		c.touchAll(s.view.Block, rows.Set(), mode)
	}
}

// touchAll is touch for some bytes of a device or host block.
func (c *command) touchAll(block *memory.Block, touched memory.Set, mode race.Mode) {
	if touched.IsEmpty() {
		return
	}
	c.checkMapped(block, mode, touched)
	if mode.Writes() {
		c.noteWrite(block)
		c.checkWritable(block, touched)
	}
	c.noteFootprint(block, mode, touched)
	core := c.machine.core()
	addresses := block.Addresses()
	c.reportRaces(core.history.RecordAll(core.races, &c.Command, addresses, touched, mode, block.Bytes()), block, mode)
}

// reportRaces reports those of the command's races that its latest access added.
func (c *command) reportRaces(races []race.Race, block *memory.Block, mode race.Mode) {
	core := c.machine.core()
	added := races[len(core.races):]
	core.races = races
	for _, r := range added {
		other := commandOf(r.With)
		shared, _ := block.At(r.Start, r.End-r.Start)
		c.raced = true
		core.hintCollector.forget(c, other)
		message := misuse.Phrasef("%v %s %s, which %v %s, and nothing orders the two", c, verbs[mode], describeBytes(shared), other, verbs[r.Mode])
		mine, theirs := c.notes(), other.notes()
		if len(mine) > 0 && len(theirs) > 0 && mine[0].Text == theirs[0].Text {
			theirs[0].Text = "the other " + theirs[0].Text
		}
		f := message.Finding(finding.DataRace, slices.Concat(mine, theirs, notesOn(block)))
		f.Cause = c.causeOfRaceWith(other)
		c.tell(f)
	}
}

// causeOfRaceWith names the missing wait that leaves the running command and another unordered.
func (c *command) causeOfRaceWith(other *command) string {
	return strconv.Itoa(c.machine.core().history.CauseOf(c.racer(), other.racer()))
}

func (c *command) racer() race.Racer {
	racer := race.Racer{Command: &c.Command}
	if stack := c.origin().Frames(); len(stack) > 0 {
		racer.Place = fmt.Sprint(labelOf(&c.Command).Name, stack)
	}
	return racer
}
