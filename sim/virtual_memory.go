package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// granularity divides every size, offset and address of virtual and physical memory.
const granularity = 64 << 10

// reservation is a range of virtual addresses. It is the owner of its block.
type reservation struct {
	object
	context *context
	block   *memory.Block
}

// reservationHandle is a reservation's handle, which programs never see.
type reservationHandle handles.Handle

func (reservationHandle) Kind() handles.Kind { return handles.VirtualMem }

// virtualContext looks up a context that has virtual memory.
func (m *Machine) virtualContext(fn ur.Function, h ur.Context) (*context, error) {
	c, err := m.context(fn, h)
	if err == nil && c.devicesWith(info.DeviceVirtualMemorySupport) == 0 {
		err = ur.ErrUnsupportedFeature.Because("no device of %v has virtual memory", c)
	}
	return c, err
}

// virtualRange returns the reserved addresses that fn is given, and reports those
// that are not reserved. A freed range is a finding of the kind stale.
func (m *Machine) virtualRange(fn ur.Function, h ur.Context, start ur.Ptr, size int, stale finding.Kind) (*reservation, memory.View, error) {
	c, err := m.virtualContext(fn, h)
	switch {
	case err != nil:
		return nil, memory.View{}, err
	case size <= 0 || size%granularity != 0:
		return nil, memory.View{}, ur.ErrInvalidSize.Because("%d bytes are not a positive multiple of the granularity, %d", size, granularity)
	}
	block := m.core().space.Find(start.Addr())
	if block == nil {
		m.reportCall(finding.WrongHandle, fn, nil, "%v is not in a reserved range", start)
		return nil, memory.View{}, ur.ErrInvalidValue
	}
	r, isReserved := block.Owner().(*reservation)
	view, fits := block.At(start.Addr(), uint64(size))
	switch {
	case block.Freed():
		m.reportCall(stale, fn, notesOn(block), "%s was already freed", named(block))
	case !isReserved:
		m.reportCall(finding.WrongHandle, fn, notesOn(block), "%s is not a reserved range", named(block))
	case !fits:
		m.reportCall(finding.OutOfBounds, fn, notesOn(block), "%s", describeMisfit(block, start, uint64(size)))
	case view.Offset%granularity != 0:
		return nil, memory.View{}, ur.ErrInvalidValue.Because("offset %d of %v is not a multiple of the granularity, %d", view.Offset, r, granularity)
	default:
		return r, view, m.admit(fn, c, r.Object, r.context)
	}
	return nil, memory.View{}, ur.ErrInvalidValue
}

// mappedRange is virtualRange for addresses that must all be mapped.
func (m *Machine) mappedRange(fn ur.Function, h ur.Context, start ur.Ptr, size int) (memory.View, error) {
	_, view, err := m.virtualRange(fn, h, start, size, finding.UseAfterFree)
	if err != nil {
		return memory.View{}, err
	}
	var mapped uint64
	for _, mapping := range view.Mappings() {
		mapped += mapping.Target.Size
	}
	if mapped != view.Size {
		return memory.View{}, ur.ErrInvalidValue.Because("%s are not all mapped", describeBytes(view))
	}
	return view, nil
}

// VirtualMemGranularityGetInfo implements [ur.API].
func (m *Machine) VirtualMemGranularityGetInfo(h ur.Context, deviceHandle ur.Device, _ int, name ur.VirtualMemGranularityInfo, dst []byte) (int, error) {
	const fn = ur.FunctionVirtualMemGranularityGetInfo
	_, err := m.virtualContext(fn, h)
	if err == nil && deviceHandle != 0 {
		_, _, err = m.contextDevice(fn, h, deviceHandle)
	}
	switch {
	case err != nil:
		return 0, err
	case name != ur.VirtualMemGranularityInfoMinimum && name != ur.VirtualMemGranularityInfoRecommended:
		return 0, ur.ErrUnsupportedEnumeration
	}
	return info.VirtualMemGranularityMinimum.Put(dst, granularity)
}

// VirtualMemReserve implements [ur.API]. The start is a hint, and is never followed.
func (m *Machine) VirtualMemReserve(h ur.Context, _ ur.Ptr, size int) (ur.Ptr, error) {
	c, err := m.virtualContext(ur.FunctionVirtualMemReserve, h)
	switch {
	case err != nil:
		return ur.Ptr{}, err
	case size <= 0 || size%granularity != 0:
		return ur.Ptr{}, ur.ErrInvalidSize.Because("%d bytes are not a positive multiple of the granularity, %d", size, granularity)
	}
	r := &reservation{context: c}
	r.block, err = m.core().space.Reserve(uint64(size), r)
	if err != nil {
		return ur.Ptr{}, ur.ErrOutOfResources.Because("%v", err)
	}
	m.addAt(m.table.Here(), handles.VirtualMem, r, c.Object)
	return ur.PtrAt(r.block.Address()), nil
}

// VirtualMemFree implements [ur.API]. It frees a whole reservation, and unmaps what
// is still mapped there.
func (m *Machine) VirtualMemFree(h ur.Context, start ur.Ptr, size int) error {
	const fn = ur.FunctionVirtualMemFree
	r, view, err := m.virtualRange(fn, h, start, size, finding.DoubleFree)
	switch {
	case err != nil:
		return err
	case view != r.block.View():
		return ur.ErrInvalidValue.Because("%s are only a part of it", describeBytes(view))
	}
	m.unmap(fn, view)
	m.core().space.Free(r.block)
	r.NoteReleased(m.table.Here())
	return release(m, fn, reservationHandle(r.Handle()))
}

func accessOf(flags ur.VirtualMemAccessFlags) memory.Access {
	switch {
	case flags&ur.VirtualMemAccessFlagReadWrite != 0:
		return memory.ReadWrite
	case flags&ur.VirtualMemAccessFlagReadOnly != 0:
		return memory.ReadOnly
	}
	return memory.NoAccess
}

// VirtualMemMap implements [ur.API]. The mapping keeps the physical memory alive.
func (m *Machine) VirtualMemMap(h ur.Context, start ur.Ptr, size int, physical ur.PhysicalMem, offset int, flags ur.VirtualMemAccessFlags) error {
	const fn = ur.FunctionVirtualMemMap
	r, view, err := m.virtualRange(fn, h, start, size, finding.UseAfterFree)
	if err != nil {
		return err
	}
	p, err := m.physicalMem(fn, physical)
	if err != nil {
		return err
	}
	if err := m.admit(fn, r.context, p.Object, p.context); err != nil {
		return err
	}
	target, fits := p.view.Sub(uint64(offset), view.Size)
	if !fits || offset%granularity != 0 {
		return ur.ErrInvalidSize.Because("%d bytes at offset %d must fit in %v, which has %d, and start at a multiple of %d", size, offset, p, p.view.Size, granularity)
	}
	if !p.addMapped(target) {
		return ur.ErrInvalidMemObject
	}
	if err := r.block.Map(memory.Mapping{Offset: view.Offset, Target: target, Access: accessOf(flags)}); err != nil {
		p.dropMapped(target)
		return ur.ErrInvalidValue.Because("%s: %v", describeBytes(view), err)
	}
	return nil
}

// VirtualMemUnmap implements [ur.API]. The host must have waited for the commands
// that use the range.
func (m *Machine) VirtualMemUnmap(h ur.Context, start ur.Ptr, size int) error {
	const fn = ur.FunctionVirtualMemUnmap
	view, err := m.mappedRange(fn, h, start, size)
	if err == nil {
		m.unmap(fn, view)
	}
	return err
}

func (m *Machine) unmap(fn ur.Function, view memory.View) {
	m.checkUnused(fn, view)
	m.mu.Lock()
	mappings := view.Mappings()
	view.Unmap()
	m.mu.Unlock()
	for _, mapping := range mappings {
		mapping.Target.Block.Owner().(*physicalMem).dropMapped(mapping.Target)
	}
}

// checkUnused reports a command that uses a range which is about to be unmapped, and which the
// host has not seen finish. It first runs the commands that might use the range, so that the
// result is the same under every schedule.
func (m *Machine) checkUnused(fn ur.Function, view memory.View) {
	core := m.core()
	core.runUsers(view.Block, view.Block.Owner().(*reservation).context)
	for _, mapping := range view.Mappings() {
		target := mapping.Target
		if target.Block.Owner().(*physicalMem).isMappedTwice(target) {
			continue // Its users may have accessed it through the other mapping.
		}
		users := core.history.Release(target.Addresses())
		if i := slices.IndexFunc(users, core.graph.Unseen); i >= 0 {
			user := commandOf(users[i])
			m.reportCall(finding.UseAfterFree, fn, append(user.notes(), notesOn(view.Block)...),
				"%s are unmapped, but nothing has waited for %v, which uses them", describeBytes(view), user)
			return
		}
	}
}

// VirtualMemSetAccess implements [ur.API].
func (m *Machine) VirtualMemSetAccess(h ur.Context, start ur.Ptr, size int, flags ur.VirtualMemAccessFlags) error {
	view, err := m.mappedRange(ur.FunctionVirtualMemSetAccess, h, start, size)
	if err == nil {
		view.Protect(accessOf(flags))
	}
	return err
}

// VirtualMemGetInfo implements [ur.API]. The access mode is the least of the range.
func (m *Machine) VirtualMemGetInfo(h ur.Context, start ur.Ptr, size int, _ ur.VirtualMemInfo, dst []byte) (int, error) {
	_, view, err := m.virtualRange(ur.FunctionVirtualMemGetInfo, h, start, size, finding.UseAfterFree)
	switch {
	case err != nil:
		return 0, err
	case view.Check(true) == nil:
		return info.VirtualMemAccessMode.Put(dst, ur.VirtualMemAccessFlagReadWrite)
	case view.Check(false) == nil:
		return info.VirtualMemAccessMode.Put(dst, ur.VirtualMemAccessFlagReadOnly)
	}
	return info.VirtualMemAccessMode.Put(dst, ur.VirtualMemAccessFlagNone)
}
