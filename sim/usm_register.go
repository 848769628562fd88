package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Memory that the program registers is a host allocation whose bytes stay the program's.

// isRegistered reports whether the allocation is the program's own memory.
func (a *allocation) isRegistered() bool { return a.block.IsWrapped() }

// USMHostAllocRegisterExp implements [ur.API].
func (m *Machine) USMHostAllocRegisterExp(h ur.Context, ptr ur.Ptr, size int, properties *ur.USMHostAllocRegisterProperties) error {
	const fn = ur.FunctionUSMHostAllocRegisterExp
	c, err := m.context(fn, h)
	switch {
	case err != nil:
		return err
	case c.devicesWith(info.DeviceUSMHostAllocRegisterSupportExp) == 0:
		return ur.ErrUnsupportedFeature.Because("no device of %v registers host memory", c)
	case size <= 0 || size%memory.HostPage != 0 || ptr.Addr()%memory.HostPage != 0:
		return ur.ErrInvalidValue.Because("the pointer and the size, %d, must be multiples of the page size, %d", size, memory.HostPage)
	}
	data, err := m.hostRange(fn, ptr, size)
	if err != nil {
		return err
	}
	a := &allocation{machine: m, kind: ur.USMTypeHost, context: c}
	a.readOnly = properties != nil && properties.Flags&ur.USMHostAllocRegisterFlagReadOnly != 0
	block, isNew := m.core().space.Register(data, a)
	if !isNew {
		return ur.ErrInvalidValue.Because("the range overlaps %s", nameOf(block))
	}
	a.block = block
	m.core().sharesMemory.Store(true)
	m.addAt(m.table.Here(), handles.USM, a, c.Object)
	return nil
}

// hostRange returns the size bytes of host memory at a pointer, and reports a pointer that does
// not lead to them.
func (m *Machine) hostRange(fn ur.Function, ptr ur.Ptr, size int) ([]byte, error) {
	whole, offset, isHost := ptr.Spanning(size).Host()
	if !isHost || memory.IsDeviceAddress(ptr.Addr()) {
		return nil, ur.ErrInvalidValue.Because("%v is not host memory", ptr)
	}
	if offset < 0 || offset > len(whole) || size > len(whole)-offset || !memory.Readable(whole[offset:][:size]) {
		m.reportCall(finding.OutOfBounds, fn, nil, "the host has no %d bytes at the pointer given", size)
		return nil, ur.ErrInvalidHostPtr
	}
	return whole[offset:][:size], nil
}

// USMHostAllocUnregisterExp implements [ur.API]. The host must have waited for the commands that
// use the memory.
func (m *Machine) USMHostAllocUnregisterExp(h ur.Context, ptr ur.Ptr) error {
	const fn = ur.FunctionUSMHostAllocUnregisterExp
	c, err := m.context(fn, h)
	if err != nil {
		return err
	}
	a := m.allocationAt(ptr)
	switch {
	case c.devicesWith(info.DeviceUSMHostAllocRegisterSupportExp) == 0:
		return ur.ErrUnsupportedFeature.Because("no device of %v registers host memory", c)
	case a == nil || !a.isRegistered() || ptr.Addr() != a.block.Address():
		return ur.ErrInvalidValue.Because("no registered range starts at the pointer")
	}
	if err := m.admit(fn, c, a.Object, a.context); err != nil {
		return err
	}
	// The commands that may use it run first, so that the result is the same under every schedule.
	core := m.core()
	named, _ := core.runUsers(a.block, a.context)
	users := append(core.history.Release(a.block.Addresses()), named...)
	if i := slices.IndexFunc(users, core.graph.Unseen); i >= 0 {
		user := commandOf(users[i])
		m.reportCall(finding.UseAfterFree, fn, append(user.notes(), a.Notes()...), "%v is unregistered, but nothing has waited for %v, which uses it", a, user)
	}
	core.space.Unregister(a.block)
	a.NoteReleased(m.table.Here())
	return release(m, fn, usmHandle(a.Handle()))
}

// pastRegistered returns the block that size bytes at a pointer start in, unless that is registered
// memory and they go on past its end. To a copy, they are then all just host memory.
func pastRegistered(block *memory.Block, ptr ur.Ptr, size uint64) *memory.Block {
	if !block.IsWrapped() || block.Owner() == hostMemory {
		return block
	}
	whole, _, isHost := ptr.Spanning(int(size)).Host()
	if _, fits := block.At(ptr.Addr(), size); fits || !isHost {
		return block
	}
	return memory.Wrap(whole, hostMemory)
}

// checkWritable reports a command that writes to memory which was registered as read-only.
func (c *command) checkWritable(block *memory.Block, written memory.Set) {
	if a, ok := block.Owner().(*allocation); ok && a.readOnly && a.RefCount() > 0 && !written.IsEmpty() {
		c.report(finding.InvalidAccess, a.Notes(), "writes byte %d of %v, which was registered as read-only", written.Bounds().Start, a)
	}
}

// USMImportExp implements [ur.API]. Importing only makes later copies faster, so the device keeps no record of it.
func (m *Machine) USMImportExp(h ur.Context, ptr ur.Ptr, size int) error {
	const fn = ur.FunctionUSMImportExp
	_, err := m.context(fn, h)
	switch {
	case err != nil:
		return err
	case size < 0:
		return ur.ErrInvalidSize.Because("no host has %d bytes", uint64(size))
	case m.allocationAt(ptr) != nil:
		// Level Zero's adapter accepts memory that is USM already.
		return nil
	}
	_, err = m.hostRange(fn, ptr, size)
	return err
}

// USMReleaseExp implements [ur.API].
func (m *Machine) USMReleaseExp(h ur.Context, _ ur.Ptr) error {
	_, err := m.context(ur.FunctionUSMReleaseExp, h)
	return err
}
