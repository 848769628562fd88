package opencl

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// The extension cl_intel_unified_shared_memory. Its three kinds of memory are those of UR.

// usmSupport is the query for what a device can do with one kind of memory. UR and
// OpenCL give the answer the same bits.
type usmSupport = info.Key[ur.Device, ur.DeviceUSMAccessCapabilityFlags]

// reaches returns a test of whether a device can use a kind of memory.
func (d *Driver) reaches(kind usmSupport) func(ur.Device) bool {
	return func(h ur.Device) bool { return ask(d, h, kind)&ur.DeviceUSMAccessCapabilityFlagAccess != 0 }
}

// usmRequest is the part of an allocation's request that UR cannot be asked about later.
type usmRequest struct {
	flags uint64
	// noDevice is set for shared memory that is associated with no device.
	noDevice bool
}

// usmHandle is the handle of an allocation.
type usmHandle handles.Handle

func (usmHandle) Kind() handles.Kind { return handles.USM }

const (
	placedOnDevice = cl.MemAllocInitialPlacementDeviceIntel
	placedOnHost   = cl.MemAllocInitialPlacementHostIntel
)

// allocateUSM checks what the three allocators have in common, and then calls one of UR's.
// Only shared memory may ask for an initial placement.
//
// The specification refuses an alignment above that of the largest type. Drivers take pages,
// and programs rely on that, so the limit is the device's.
func (d *Driver) allocateUSM(given properties, alignment uint32, shared, noDevice bool, allocate func(*ur.USMDesc) (ur.Ptr, error)) (uintptr, error) {
	values, ok := given.values(cl.MemAllocFlagsIntel)
	request := usmRequest{values[cl.MemAllocFlagsIntel], noDevice}
	switch placement := request.flags &^ cl.MemAllocWriteCombinedIntel; {
	case bits.OnesCount32(alignment) > 1:
		return 0, cl.InvalidValue
	case !ok, placement != 0 && (!shared || placement != placedOnDevice && placement != placedOnHost):
		return 0, cl.InvalidProperty
	}
	ptr, err := allocate(&ur.USMDesc{Align: max(alignment, largestType)})
	switch {
	case errors.Is(err, ur.ErrOutOfDeviceMemory):
		return 0, cl.OutOfResources
	case err != nil:
		return 0, err
	case request != usmRequest{}:
		record(d, &d.usmRequests, d.allocationAt(ptr), request)
	}
	return uintptr(ptr.Addr()), nil
}

// allocationAt returns the allocation that a pointer points into, or null.
func (d *Driver) allocationAt(ptr ur.Ptr) usmHandle {
	if ptr.IsNil() {
		return 0
	}
	allocation, _ := d.mock.USMGetAllocationExt(ptr) // A back end that cannot tell has no allocations.
	return usmHandle(allocation)
}

func (d *Driver) hostMemAllocINTEL(c ur.Context, given properties, size int, alignment uint32) (uintptr, error) {
	return d.allocateUSM(given, alignment, false, false, func(desc *ur.USMDesc) (ur.Ptr, error) {
		return d.mock.USMHostAlloc(c, desc, 0, size)
	})
}

func (d *Driver) deviceMemAllocINTEL(c ur.Context, device ur.Device, given properties, size int, alignment uint32) (uintptr, error) {
	return d.allocateUSM(given, alignment, false, false, func(desc *ur.USMDesc) (ur.Ptr, error) {
		return d.mock.USMDeviceAlloc(c, device, desc, 0, size)
	})
}

func (d *Driver) sharedMemAllocINTEL(c ur.Context, device optional[ur.Device], given properties, size int, alignment uint32) (uintptr, error) {
	home := device.handle
	if home == 0 {
		// UR needs a device.
		devices := ask(d, c, info.ContextDevices)
		first := slices.IndexFunc(devices, d.reaches(info.DeviceUSMSingleSharedSupport))
		if first < 0 {
			return 0, cl.InvalidOperation
		}
		home = devices[first]
	}
	return d.allocateUSM(given, alignment, true, device.handle == 0, func(desc *ur.USMDesc) (ur.Ptr, error) {
		return d.mock.USMSharedAlloc(c, home, desc, 0, size)
	})
}

func (d *Driver) memFreeINTEL(c ur.Context, address uintptr) error {
	return errorOfFree(d.svmFree(c, address))
}

func (d *Driver) memBlockingFreeINTEL(c ur.Context, address uintptr) error {
	if address == 0 {
		return nil
	}
	return errorOfFree(d.mock.USMFree(c, cabi.Pointer(address)))
}

func errorOfFree(err error) error {
	if errors.Is(err, ur.ErrInvalidMemObject) {
		return cl.InvalidValue
	}
	return err
}

func (d *Driver) getMemAllocInfoINTEL(c ur.Context, address uintptr, name uint32, r reply) error {
	if name == cl.MemAllocDeviceIntel && d.config.Caller != nil && d.config.Caller.PlansStagedCopy(r.total != 0) {
		return r.answer(value(uintptr(0)))
	}
	return r.answer(d.pointerInfo(c, address, name))
}

func (d *Driver) pointerInfo(c ur.Context, address uintptr, name uint32) (answer, error) {
	ptr, kind := cabi.Pointer(address), ur.USMTypeUnknown
	if address != 0 {
		var err error
		kind, err = info.Get(d.mock, c, info.USMAllocType.At(ptr))
		if err != nil {
			return nil, err
		}
	}
	switch name {
	case cl.MemAllocTypeIntel:
		// OpenCL numbers the kinds in UR's order.
		return value(cl.MemTypeUnknownIntel + uint32(kind))
	case cl.MemAllocBasePtrIntel, cl.MemAllocSizeIntel, cl.MemAllocDeviceIntel, cl.MemAllocFlagsIntel:
		if kind == ur.USMTypeUnknown {
			return value(uint64(0))
		}
		return d.allocationInfo(c, ptr, name)
	}
	return nil, cl.InvalidValue
}

func (d *Driver) allocationInfo(c ur.Context, ptr ur.Ptr, name uint32) (answer, error) {
	switch name {
	case cl.MemAllocBasePtrIntel:
		return forward(d, c, info.USMAllocBasePtr.At(ptr))
	case cl.MemAllocSizeIntel:
		return forward(d, c, info.USMAllocSize.At(ptr))
	}
	request, _ := recordOf(d, &d.usmRequests, d.allocationAt(ptr))
	switch {
	case name == cl.MemAllocFlagsIntel:
		return value(request.flags)
	case request.noDevice:
		return value(uintptr(0))
	}
	return related(d, c, info.USMAllocDevice.At(ptr))
}

func (d *Driver) setKernelArgMemPointerINTEL(h ur.Kernel, index uint32, address uintptr) error {
	switch param, err := d.mock.KernelGetParamExt(h, index); {
	case err != nil:
		return err
	case param.Kind != ur.KernelParamPointer && param.Kind != ur.KernelParamUnknown:
		return cl.InvalidArgValue
	}
	return d.mock.KernelSetArgPointer(h, index, nil, cabi.Pointer(address))
}

func (d *Driver) enqueueMemcpyINTEL(q ur.Queue, blocking bool, dst, src uintptr, size int, o order) error {
	switch {
	case dst == 0 || src == 0 || size < 0:
		return cl.InvalidValue
	case size == 0:
		return d.enqueueNothing(q, blocking, o)
	case dst == src:
		return cl.MemCopyOverlap
	}
	return d.mock.EnqueueUSMMemcpy(q, blocking, cabi.Pointer(dst), cabi.Pointer(src), size, o.after, o.event)
}

func (d *Driver) enqueueMemFillINTEL(q ur.Queue, address uintptr, p pattern, size int, o order) error {
	switch {
	case address == 0 || size < 0 || !p.divides(int(address), size):
		return cl.InvalidValue
	case size == 0:
		return d.enqueueNothing(q, false, o)
	}
	return d.mock.EnqueueUSMFill(q, cabi.Pointer(address), p, size, o.after, o.event)
}

func (d *Driver) enqueueMemsetINTEL(q ur.Queue, address uintptr, filler byte, size int, o order) error {
	return d.enqueueMemFillINTEL(q, address, pattern{filler}, size, o)
}

func (d *Driver) enqueueMigrateMemINTEL(q ur.Queue, address uintptr, size int, flags uint64, o order) error {
	switch {
	case address == 0 || size < 0 || flags&^migrationFlags != 0:
		return cl.InvalidValue
	case size == 0:
		return d.enqueueNothing(q, false, o)
	}
	return d.mock.EnqueueUSMPrefetch(q, cabi.Pointer(address), size, 0, o.after, o.event)
}

// The extension defines no advice, so all is ignored. UR's own call for advice has no wait list.
func (d *Driver) enqueueMemAdviseINTEL(q ur.Queue, address uintptr, size int, _ uint32, o order) error {
	return d.enqueueMigrateMemINTEL(q, address, size, 0, o)
}
