package opencl

import (
	"math/bits"
	"runtime"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Coarse-grained shared virtual memory is UR's shared memory, which the device is told to keep from
// the host unless it is mapped.

func (d *Driver) hasSVM(h ur.Device) bool { return d.reaches(info.DeviceUSMSingleSharedSupport)(h) }

// svmQueue is a parameter that takes only the queue of a device with SVM.
type svmQueue struct{ handle ur.Queue }

func (q *svmQueue) read(c *call, address word) error {
	h, err := c.handle(address, handles.Queue)
	q.handle = ur.Queue(h)
	if err != nil {
		return err
	}
	return when[error](!c.hasSVM(ask(c.Driver, q.handle, info.QueueDevice)), cl.InvalidOperation)
}

func (d *Driver) svmAlloc(c ur.Context, flags uint64, size int, alignment uint32) uintptr {
	devices := ask(d, c, info.ContextDevices)
	if flags&cl.MemSVMFineGrainBuffer != 0 {
		d.reportIfClaimed(devices, misuse.Phrasef("%v with CL_MEM_SVM_FINE_GRAIN_BUFFER", misuse.Call("clSVMAlloc")), fineGrainSVM)
	}
	home := slices.IndexFunc(devices, d.hasSVM)
	tooLarge := func(h ur.Device) bool { return uint64(size) > ask(d, h, info.DeviceMaxMemAllocSize) }
	wellFormed := flags&^deviceAccess == 0 && validFlags(flags) && bits.OnesCount32(alignment) <= 1
	if home < 0 || !wellFormed || slices.ContainsFunc(devices, tooLarge) {
		return 0
	}
	ptr, err := d.mock.USMSharedAlloc(c, devices[home], &ur.USMDesc{Align: max(alignment, largestType)}, 0, size)
	if err != nil {
		return 0
	}
	_ = d.mock.USMRequireMapsExt(ptr) // A back end that cannot tell gives no finding.
	return uintptr(ptr.Addr())
}

// clSVMFree has no status, so only a finding tells of a pointer that is refused.
func (d *Driver) svmFree(c ur.Context, address uintptr) error {
	if address == 0 {
		return nil
	}
	return front.Free(d.mock, c, cabi.Pointer(address))
}

// svmRoom returns the bytes from an address to the end of its allocation, or zero if it has none.
func (d *Driver) svmRoom(c ur.Context, address uintptr) int {
	ptr := cabi.Pointer(address)
	if d.allocationAt(ptr) == 0 {
		return 0
	}
	return max(int(ask(d, c, info.USMAllocBasePtr.At(ptr)))+ask(d, c, info.USMAllocSize.At(ptr))-int(address), 0)
}

// Unlike other entry points, this one accepts user data without a callback.
func (d *Driver) enqueueSVMFree(q svmQueue, given pointers, fn, data uintptr, o order) error {
	addresses := front.Copy(given)
	context := d.contextOf(handles.Handle(q.handle))
	free := func(event ur.Event, _ ur.ExecutionInfo) {
		switch {
		case d.failure(event) != 0:
		case fn != 0:
			d.config.Call(fn, address(d, q.handle), uintptr(len(addresses)), uintptr(ur.PtrTo(addresses).Addr()), data)
			runtime.KeepAlive(addresses)
		default:
			for _, address := range addresses {
				_ = d.svmFree(context, address) // What it refuses is a finding.
			}
		}
	}
	return d.withEvent(o, func(event *ur.Event) error { return d.mock.EnqueueEmptyExt(q.handle, o.after, event) },
		func(event ur.Event) error { return d.mock.EventSetCallback(event, ur.ExecutionInfoComplete, free) })
}

func (d *Driver) enqueueSVMMemcpy(q svmQueue, blocking bool, dst, src uintptr, size int, o order) error {
	return d.enqueueMemcpyINTEL(q.handle, blocking, dst, src, size, o)
}

func (d *Driver) enqueueSVMMemFill(q svmQueue, address uintptr, p pattern, size int, o order) error {
	return d.enqueueMemFillINTEL(q.handle, address, p, size, o)
}

func (d *Driver) enqueueSVMMap(q svmQueue, blocking bool, flags uint64, address uintptr, size int, o order) error {
	if address == 0 || size <= 0 || !validMapFlags(flags) {
		return cl.InvalidValue
	}
	return d.blockingIf(blocking, o, func(event *ur.Event) error {
		return d.mock.EnqueueUSMMapExt(q.handle, mapFlagsOf(flags), cabi.Pointer(address), size, o.after, event)
	})
}

func (d *Driver) enqueueSVMUnmap(q svmQueue, address uintptr, o order) error {
	if address == 0 {
		return cl.InvalidValue
	}
	return d.mock.EnqueueUSMUnmapExt(q.handle, cabi.Pointer(address), o.after, o.event)
}

func (d *Driver) enqueueSVMMigrateMem(q svmQueue, addresses pointers, sizes uintptr, flags uint64, o order) error {
	if len(addresses) == 0 || flags&^migrationFlags != 0 {
		return cl.InvalidValue
	}
	for i, size := range cabi.Slice[int](sizes, len(addresses)) {
		if size < 0 || size > d.svmRoom(d.contextOf(handles.Handle(q.handle)), addresses[i]) {
			return cl.InvalidValue
		}
	}
	return d.enqueueNothing(q.handle, false, o)
}

// needsMemory refuses a call about a kernel unless a device of its context can use a kind of memory.
func (d *Driver) needsMemory(h ur.Kernel, kind usmSupport) error {
	return when[error](!d.anyDevice(d.contextOf(handles.Handle(h)), d.reaches(kind)), cl.InvalidOperation)
}

func (d *Driver) setKernelArgSVMPointer(h ur.Kernel, index uint32, address uintptr) error {
	if err := d.needsMemory(h, info.DeviceUSMSingleSharedSupport); err != nil {
		return err
	}
	return d.setKernelArgMemPointerINTEL(h, index, address)
}

func (d *Driver) setKernelExecInfo(h ur.Kernel, name uint32, size int, data uintptr) error {
	isList, isFlag := size >= 0 && size%wordSize == 0, size == 4
	list := func(support usmSupport) error {
		if err := d.needsMemory(h, support); err != nil || size == 0 {
			return err
		}
		return d.mock.KernelSetExecInfo(h, ur.KernelExecInfoUSMPtrs, nil, front.Copy(cabi.Slice[byte](data, size)))
	}
	allow := func(kind ur.USMType, support usmSupport) error {
		if err := d.needsMemory(h, support); err != nil {
			return err
		}
		return front.IfServed(d.mock.KernelSetIndirectAccessExt(h, kind, *cabi.At[uint32](data) != 0))
	}
	switch {
	case data == 0 && size != 0:
	case name == cl.KernelExecInfoSVMPtrs && isList:
		return list(info.DeviceUSMSingleSharedSupport)
	case name == cl.KernelExecInfoUSMPtrsIntel && isList:
		return list(info.DeviceUSMDeviceSupport)
	case name == cl.KernelExecInfoIndirectSharedAccessIntel && isFlag:
		return allow(ur.USMTypeShared, info.DeviceUSMSingleSharedSupport)
	case name == cl.KernelExecInfoIndirectDeviceAccessIntel && isFlag:
		return allow(ur.USMTypeDevice, info.DeviceUSMDeviceSupport)
	case name == cl.KernelExecInfoIndirectHostAccessIntel && isFlag:
		return allow(ur.USMTypeHost, info.DeviceUSMHostSupport)
	case name == cl.KernelExecInfoSVMFineGrainSystem && isFlag:
		return when[error](*cabi.At[uint32](data) != 0, cl.InvalidOperation)
	}
	return cl.InvalidValue
}
