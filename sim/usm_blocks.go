package sim

import (
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// A program that pools its memory says which blocks its allocator has handed out, and each then
// is checked as an allocation is. Only the present blocks are kept. So every change first runs the
// commands that are ready, and one that cannot run yet is checked against whole allocations.

// poolBlock owns a [memory.Part].
type poolBlock struct {
	slab     *allocation
	serial   int64
	made     handles.Site
	freed    atomic.Pointer[handles.Site]
	nickname atomic.Pointer[string]
}

// Handle makes findings about the block name its allocation among their objects.
func (b *poolBlock) Handle() handles.Handle { return b.slab.Handle() }

// Name implements [memory.Owner].
func (b *poolBlock) Name() string {
	name := strconv.FormatInt(b.serial, 10)
	if nickname := b.nickname.Load(); nickname != nil {
		name = strconv.Quote(*nickname)
	}
	return fmt.Sprintf("block %s of %s", name, b.slab.Name())
}

// Notes implements [memory.Owner].
func (b *poolBlock) Notes() []finding.Note {
	notes := misuse.At(nil, b.Name()+" was made", b.made)
	if freed := b.freed.Load(); freed != nil {
		return misuse.At(notes, b.Name()+" was freed", *freed)
	}
	return notes
}

// pooled returns the bytes of a live allocation that an allocator tells fn of, and reports a
// pointer that does not lead to such.
func (m *Machine) pooled(fn ur.Function, ptr ur.Ptr, size int) (*allocation, memory.View, error) {
	block, err := m.blockAt(fn, ptr)
	if err != nil {
		return nil, memory.View{}, err
	}
	a, isUSM := block.Owner().(*allocation)
	if !isUSM || a.isRegistered() {
		m.reportCall(finding.WrongHandle, fn, notesOn(block), "%s is not a USM allocation", named(block))
		return nil, memory.View{}, ur.ErrInvalidMemObject
	}
	view, fits := block.At(ptr.Addr(), uint64(size))
	if !fits {
		m.reportCall(finding.OutOfBounds, fn, notesOn(block), "%s", describeMisfit(block, ptr, uint64(size)))
		return nil, memory.View{}, ur.ErrInvalidSize
	}
	return a, view, nil
}

// putPart changes a pool's blocks, and returns those that the new one replaces.
func (c *core) putPart(part memory.Part) []memory.Part {
	c.graph.Flush()
	latest, _ := c.graph.Latest()
	c.blocksChangedAt.Store(latest)
	return memory.PutPart(part)
}

// USMMarkAllocatedExt implements [ur.ExtensionAPI].
func (m *Machine) USMMarkAllocatedExt(ptr ur.Ptr, size int) error {
	const fn = ur.FunctionUSMMarkAllocatedExt
	a, view, err := m.pooled(fn, ptr, size)
	if err != nil {
		return err
	}
	b := &poolBlock{slab: a, serial: a.blocks.Add(1), made: m.table.Here()}
	replaced := m.core().putPart(memory.Part{View: view, Owner: b})
	if i := slices.IndexFunc(replaced, func(p memory.Part) bool { return !p.Freed }); i >= 0 {
		other := replaced[i].Owner
		m.reportCall(finding.OutOfBounds, fn, other.Notes(), "%s overlap %s, which was not freed", describeBytes(view), ownerNamed(other))
	}
	return m.uninitialize(fn, view, b)
}

// USMMarkFreshExt implements [ur.ExtensionAPI].
func (m *Machine) USMMarkFreshExt(ptr ur.Ptr, size int) error {
	const fn = ur.FunctionUSMMarkFreshExt
	a, view, err := m.pooled(fn, ptr, size)
	if err != nil {
		return err
	}
	var owner memory.Owner = a
	if part, ok := livePartAt(a.block, ptr); ok {
		owner = part.Owner
	}
	m.core().graph.Flush()
	return m.uninitialize(fn, view, owner)
}

// uninitialize makes memory uninitialised, unless a command is left that may need what it holds.
func (m *Machine) uninitialize(fn ur.Function, view memory.View, owner memory.Owner) error {
	core := m.core()
	if _, idle := core.graph.Latest(); !idle {
		return nil
	}
	return waitError(core.graph.Exclusively(call{what: fn}, func() {
		core.hostWatch.Forget(view.Addresses())
		core.hostWatch.Inspect(func() { view.Uninitialize(owner) })
	}))
}

// USMMarkFreedExt implements [ur.ExtensionAPI].
func (m *Machine) USMMarkFreedExt(ptr ur.Ptr) error {
	return m.freeBlock(ur.FunctionUSMMarkFreedExt, ptr, func(*graph.Command) bool { return false })
}

// USMMarkFreedOnQueueExt implements [ur.ExtensionAPI].
func (m *Machine) USMMarkFreedOnQueueExt(ptr ur.Ptr, h ur.Queue) error {
	const fn = ur.FunctionUSMMarkFreedOnQueueExt
	if h == 0 {
		return m.freeBlock(fn, ptr, func(*graph.Command) bool { return true })
	}
	q, err := m.queue(fn, h)
	if err != nil {
		return err
	}
	return m.freeBlock(fn, ptr, q.stream.Awaits)
}

// freeBlock frees a pool's block. The commands for which isAwaited holds may still be using it.
func (m *Machine) freeBlock(fn ur.Function, ptr ur.Ptr, isAwaited func(*graph.Command) bool) error {
	a, _, err := m.pooled(fn, ptr, 1)
	if err != nil {
		return err
	}
	part, ok := a.block.PartNear(ptr.Addr())
	switch {
	case !ok || part.Address() != ptr.Addr():
		m.reportCall(finding.WrongHandle, fn, a.Notes(), "no block starts at offset %d of %s", ptr.Addr()-a.block.Address(), ownerNamed(a))
		return ur.ErrInvalidMemObject
	case part.Freed:
		m.reportCall(finding.DoubleFree, fn, part.Owner.Notes(), "%s was already freed", ownerNamed(part.Owner))
		return ur.ErrInvalidMemObject
	}
	core, site := m.core(), m.table.Here()
	part.Freed = true
	core.putPart(part)
	part.Owner.(*poolBlock).freed.Store(&site)
	m.checkAwaited(part.Owner, site, slices.DeleteFunc(core.history.Users(part.Addresses()), isAwaited))
	return nil
}

// USMSetNameExt implements [ur.ExtensionAPI].
func (m *Machine) USMSetNameExt(ptr ur.Ptr, name string) error {
	a, _, err := m.pooled(ur.FunctionUSMSetNameExt, ptr, 1)
	if err != nil {
		return err
	}
	if part, ok := livePartAt(a.block, ptr); ok {
		part.Owner.(*poolBlock).nickname.Store(&name)
	} else {
		a.SetNickname(name)
	}
	return nil
}

func livePartAt(block *memory.Block, ptr ur.Ptr) (memory.Part, bool) {
	part, ok := block.PartNear(ptr.Addr())
	return part, ok && !part.Freed && ptr.Addr()-part.Address() < part.Size
}

// checkPoolBlock reports a copy or a fill that leaves the block which its pointer points into. A
// driver knows nothing of blocks, so the command goes ahead.
func (m *Machine) checkPoolBlock(fn ur.Function, ptr ur.Ptr, view memory.View) {
	part, ok := view.Block.PartNear(ptr.Addr())
	if !ok || view.Size == 0 {
		return
	}
	offset, name := view.Offset-part.Offset, ownerNamed(part.Owner)
	_, fits := part.Sub(offset, view.Size)
	switch {
	case part.Freed && offset < part.Size:
		m.reportCall(finding.UseAfterFree, fn, part.Owner.Notes(), "%s was already freed", name)
	case !fits:
		m.reportCall(finding.OutOfBounds, fn, part.Owner.Notes(), "%d bytes at offset %d do not fit in %s, which has %d", view.Size, int64(offset), name, part.Size)
	}
}
