package sim

import (
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// maxAlignment is that of a huge page. The specification would refuse more than the
// largest data type, but drivers take pages, and programs ask for them.
const maxAlignment = 2 << 20

// allocation is USM memory. It is the owner of its block.
type allocation struct {
	object
	machine *Machine
	kind    ur.USMType
	context *context
	// device is nil for host memory.
	device *device
	pool   *pool // nil if none was given
	block  *memory.Block
	charge charge
	// readOnly is set for memory that was registered so.
	readOnly bool
	// anySize is set for memory that may be larger than the device allocates otherwise.
	anySize bool
	// resident is set while every kernel may reach the memory without being given it.
	resident atomic.Bool
	// coarse is nil unless the host needs a mapping to touch the memory.
	coarse atomic.Pointer[unmapped]
	unmaps unmaps
	// blocks counts those that the program's own allocator has carved out of it.
	blocks atomic.Int64
	mappable
}

// usmHandle is an allocation's handle, which programs never see.
type usmHandle handles.Handle

func (usmHandle) Kind() handles.Kind { return handles.USM }

func (a *allocation) Finalize() {
	if !a.isRegistered() {
		a.machine.discard(a.block)
	}
	a.charge.refund()
	if a.pool != nil {
		a.pool.put(a.block.Size())
	}
	a.object.Finalize()
}

func (a *allocation) ptr() ur.Ptr {
	if a.block.Kind() == memory.Host {
		return a.machine.hostPointer(a.block.View())
	}
	return ur.PtrAt(a.block.Address())
}

func (l *limits) supportsUSM(kind ur.USMType) bool {
	return kind == ur.USMTypeHost && l.hostUSM || kind == ur.USMTypeDevice && l.deviceUSM || kind == ur.USMTypeShared && l.sharedUSM
}

// allocate gives memory and a handle to a, whose kind, context, device and pool are set.
func (m *Machine) allocate(a *allocation, size, align uint64) (err error) {
	devices := a.context.devices
	if a.device != nil {
		devices = []*device{a.device}
	}
	switch {
	case !slices.ContainsFunc(devices, func(d *device) bool { return d.limits().supportsUSM(a.kind) }):
		return ur.ErrInvalidOperation.Because("%v does not support %v", devices[0], a.kind)
	case size == 0 || !slices.ContainsFunc(devices, func(d *device) bool { return a.anySize || size <= d.limits().maxAllocation }):
		return ur.ErrInvalidUSMSize.Because("%s", describeOversize(size, devices[0]))
	case a.device != nil:
		a.charge, err = m.charge(a.context, a.device, size)
		if err != nil {
			return err
		}
	}
	a.machine = m
	if space := &m.core().space; a.kind == ur.USMTypeDevice {
		a.block, err = space.Device(size, a)
	} else {
		a.block, err = space.Host(size, align, a)
		m.core().sharesMemory.Store(true)
	}
	if err != nil {
		a.charge.refund()
		if a.kind == ur.USMTypeDevice {
			return ur.ErrOutOfResources.Because("%v", err)
		}
		return ur.ErrOutOfHostMemory
	}
	if a.pool != nil {
		if err := a.pool.take(a.block); err != nil {
			m.discard(a.block)
			a.charge.refund()
			return err
		}
	}
	m.addAt(m.table.Here(), handles.USM, a, a.context.Object)
	return nil
}

func (m *Machine) usmAlloc(fn ur.Function, kind ur.USMType, c ur.Context, d ur.Device, desc *ur.USMDesc, pool ur.USMPool, size int) (_ ur.Ptr, err error) {
	a := &allocation{kind: kind}
	if kind == ur.USMTypeHost {
		a.context, err = m.context(fn, c)
	} else {
		a.context, a.device, err = m.contextDevice(fn, c, d)
	}
	if err != nil {
		return ur.Ptr{}, err
	}
	if pool != 0 {
		a.pool, err = m.poolIn(fn, a.context, pool)
		if err != nil {
			return ur.Ptr{}, err
		}
	}
	var align uint64
	if desc != nil {
		align = uint64(desc.Align)
		relaxed, isGiven := ur.FindExtension[*ur.USMRelaxedLimits](desc.Next)
		a.anySize = isGiven && relaxed.MaxSize
	}
	if align > maxAlignment {
		return ur.Ptr{}, ur.ErrInvalidValue.Because("an alignment of %d bytes is above the limit of %d", align, maxAlignment)
	}
	if err := m.allocate(a, uint64(size), align); err != nil {
		return ur.Ptr{}, err
	}
	return a.ptr(), nil
}

// USMHostAlloc implements [ur.API].
func (m *Machine) USMHostAlloc(c ur.Context, desc *ur.USMDesc, pool ur.USMPool, size int) (ur.Ptr, error) {
	return m.usmAlloc(ur.FunctionUSMHostAlloc, ur.USMTypeHost, c, 0, desc, pool, size)
}

// USMDeviceAlloc implements [ur.API].
func (m *Machine) USMDeviceAlloc(c ur.Context, d ur.Device, desc *ur.USMDesc, pool ur.USMPool, size int) (ur.Ptr, error) {
	return m.usmAlloc(ur.FunctionUSMDeviceAlloc, ur.USMTypeDevice, c, d, desc, pool, size)
}

// USMSharedAlloc implements [ur.API].
func (m *Machine) USMSharedAlloc(c ur.Context, d ur.Device, desc *ur.USMDesc, pool ur.USMPool, size int) (ur.Ptr, error) {
	return m.usmAlloc(ur.FunctionUSMSharedAlloc, ur.USMTypeShared, c, d, desc, pool, size)
}

// allocationToFree returns the allocation that fn may free through ptr, and reports
// a pointer that it may not.
func (m *Machine) allocationToFree(fn ur.Function, c *context, ptr ur.Ptr) (*allocation, error) {
	block := m.core().space.Find(ptr.Addr())
	if block == nil {
		m.reportCall(finding.WrongHandle, fn, nil, "%v is not a USM allocation", ptr)
		return nil, ur.ErrInvalidMemObject
	}
	a, isUSM := block.Owner().(*allocation)
	switch {
	case isFreed(block):
		m.reportCall(finding.DoubleFree, fn, notesOn(block), "%s was already freed", named(block))
	case !isUSM:
		m.reportCall(finding.WrongHandle, fn, notesOn(block), "%s is not a USM allocation", named(block))
	case a.isRegistered():
		m.reportCall(finding.WrongHandle, fn, notesOn(block), "%v was registered, not allocated", a)
	case ptr.Addr() != block.Address():
		m.reportCall(finding.WrongHandle, fn, notesOn(block), "the pointer is at offset %d of %v, not at its start", int64(ptr.Addr()-block.Address()), a)
	default:
		return a, m.admit(fn, c, a.Object, a.context)
	}
	return nil, ur.ErrInvalidMemObject
}

// USMFree implements [ur.API].
func (m *Machine) USMFree(h ur.Context, ptr ur.Ptr) error {
	const fn = ur.FunctionUSMFree
	return m.freeUSM(fn, h, ptr, func(a *allocation) { m.awaitUsers(fn, a) })
}

// freeUSM frees an allocation, once settleUsers has dealt with the commands that may use it.
func (m *Machine) freeUSM(fn ur.Function, h ur.Context, ptr ur.Ptr, settleUsers func(*allocation)) error {
	c, err := m.context(fn, h)
	if err != nil {
		return err
	}
	a, err := m.allocationToFree(fn, c, ptr)
	if err != nil {
		return err
	}
	settleUsers(a)
	a.NoteReleased(m.table.Here())
	return release(m, fn, usmHandle(a.Handle()))
}

// awaitUsers waits for the commands that use an allocation, whether or not they succeed. A
// kernel that is stuck, and only might use the allocation, is not waited for but keeps it
// alive.
func (m *Machine) awaitUsers(fn ur.Function, a *allocation) {
	core := m.core()
	core.hintCollector.dropAwaited(core.graph)
	defer core.hintCollector.keepUnawaited(core.graph)
	named, kernelsDone := core.runUsers(a.block, a.context)
	_ = core.graph.Wait(call{what: fn}, named...)
	_ = core.graph.Wait(call{what: fn}, core.history.Release(a.block.Addresses())...)
	for _, kernels := range kernelsDone {
		if !kernels.isOpen() && a.Hold() {
			kernels.then(a.Unhold)
		}
	}
}

// USMGetMemAllocInfo implements [ur.API].
func (m *Machine) USMGetMemAllocInfo(h ur.Context, ptr ur.Ptr, name ur.USMAllocInfo, dst []byte) (int, error) {
	c, err := m.context(ur.FunctionUSMGetMemAllocInfo, h)
	if err != nil {
		return 0, err
	}
	a := m.allocationAt(ptr)
	if a == nil || !c.is(a.context) {
		// Runtimes ask this of any pointer, to learn what it is.
		if name == ur.USMAllocInfoType {
			return info.USMAllocType.Put(dst, ur.USMTypeUnknown)
		}
		return 0, ur.ErrInvalidMemObject.Because("the pointer leads to no live USM allocation of %v", c)
	}
	switch name {
	case ur.USMAllocInfoType:
		return info.USMAllocType.Put(dst, a.kind)
	case ur.USMAllocInfoBasePtr:
		return info.USMAllocBasePtr.Put(dst, a.block.Address())
	case ur.USMAllocInfoSize:
		return info.USMAllocSize.Put(dst, int(a.block.Size()))
	case ur.USMAllocInfoDevice:
		var d ur.Device
		if a.device != nil {
			d = ur.Device(a.device.Lend())
		}
		return info.USMAllocDevice.Put(dst, d)
	case ur.USMAllocInfoPool:
		var p ur.USMPool
		if a.pool != nil {
			p = ur.USMPool(a.pool.Lend())
		}
		return info.USMAllocPool.Put(dst, p)
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// allocationAt returns the live allocation that a pointer lies in, or nil.
func (m *Machine) allocationAt(ptr ur.Ptr) *allocation {
	block := m.core().space.Find(ptr.Addr())
	if block == nil || isFreed(block) || ptr.Addr()-block.Address() >= block.Size() {
		return nil
	}
	a, _ := block.Owner().(*allocation)
	return a
}
