package ze

import (
	"cmp"
	"errors"
	"math"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

const (
	pageSize = 64 << 10
	// These have every flag of their descriptor set.
	deviceAllocFlags = 0x7
	hostAllocFlags   = 0x1f
)

// relaxedLimits returns the flags that either form of the extension gives.
func relaxedLimits(ext *RelaxedAllocationLimitsExtDesc, exp *RelaxedAllocationLimitsExpDesc) (flags RelaxedAllocationLimitsExtFlags) {
	if ext != nil {
		flags |= ext.Flags
	}
	if exp != nil {
		flags |= exp.Flags
	}
	return flags
}

// allocate checks what all allocations share, and then has alloc make one.
func allocate(flagsKnown bool, relaxed RelaxedAllocationLimitsExtFlags, size, alignment int, alloc func(*ur.USMDesc) (ur.Ptr, error)) (ur.Ptr, error) {
	switch {
	case !flagsKnown || relaxed > RelaxedAllocationLimitsExtFlagMaxSize:
		return ur.Ptr{}, ErrInvalidEnumeration
	case size <= 0:
		return ur.Ptr{}, ErrUnsupportedSize
	case alignment < 0 || alignment > math.MaxUint32 || alignment&(alignment-1) != 0:
		return ur.Ptr{}, ErrUnsupportedAlignment
	}
	desc := &ur.USMDesc{Align: uint32(alignment)}
	if relaxed != 0 {
		desc.Next = []ur.Extension{&ur.USMRelaxedLimits{MaxSize: true}}
	}
	ptr, err := alloc(desc)
	if errors.Is(err, ur.ErrInvalidValue) {
		err = ErrUnsupportedAlignment
	}
	return ptr, err
}

func (b *backend) MemAllocShared(c Context, deviceDesc *DeviceMemAllocDesc, hostDesc *HostMemAllocDesc, size, alignment int, d Device) (ur.Ptr, error) {
	known := deviceDesc.Flags <= deviceAllocFlags && hostDesc.Flags <= hostAllocFlags
	return allocate(known, relaxedLimits(deviceDesc.RelaxedLimits, deviceDesc.RelaxedLimitsExp), size, alignment, func(desc *ur.USMDesc) (ur.Ptr, error) {
		if d != 0 {
			return b.ur.USMSharedAlloc(c, d, desc, 0, size)
		}
		return b.allocateWithoutDevice(c, desc, size)
	})
}

// allocateWithoutDevice makes shared memory that belongs to no device, though UR needs one.
func (b *backend) allocateWithoutDevice(c Context, desc *ur.USMDesc, size int) (ur.Ptr, error) {
	devices, err := info.Get(b.ur, c, info.ContextDevices)
	if err != nil || len(devices) == 0 {
		return ur.Ptr{}, cmp.Or[error](err, ErrUnsupportedFeature)
	}
	ptr, err := b.ur.USMSharedAlloc(c, devices[0], desc, 0, size)
	if err != nil {
		return ur.Ptr{}, err
	}
	made, err := b.ur.USMGetAllocationExt(ptr)
	if err != nil {
		return ur.Ptr{}, cmp.Or(b.ur.USMFree(c, ptr), err)
	}
	// Memory that a hook has given out is not an allocation, and is never destroyed.
	err = front.OnDestroy(b.ur.Handles, made, func() { b.withoutDevice.Delete(made) })
	if err == nil {
		b.withoutDevice.Store(made, true)
	}
	return ptr, nil
}

func (b *backend) MemAllocDevice(c Context, desc *DeviceMemAllocDesc, size, alignment int, d Device) (ur.Ptr, error) {
	return allocate(desc.Flags <= deviceAllocFlags, relaxedLimits(desc.RelaxedLimits, desc.RelaxedLimitsExp), size, alignment, func(desc *ur.USMDesc) (ur.Ptr, error) {
		return b.ur.USMDeviceAlloc(c, d, desc, 0, size)
	})
}

func (b *backend) MemAllocHost(c Context, desc *HostMemAllocDesc, size, alignment int) (ur.Ptr, error) {
	return allocate(desc.Flags <= hostAllocFlags, relaxedLimits(desc.RelaxedLimits, desc.RelaxedLimitsExp), size, alignment, func(desc *ur.USMDesc) (ur.Ptr, error) {
		return b.ur.USMHostAlloc(c, desc, 0, size)
	})
}

func (b *backend) MemFree(c Context, ptr ur.Ptr) error { return front.Free(b.ur, c, ptr) }

func (b *backend) MemFreeExt(c Context, desc *MemoryFreeExtDesc, ptr ur.Ptr) error {
	switch {
	case desc.FreePolicy >= DriverMemoryFreePolicyExtFlagDeferFree<<1:
		return ErrInvalidEnumeration
	case desc.FreePolicy == DriverMemoryFreePolicyExtFlagDeferFree:
		return b.ur.USMFreeDeferredExt(c, ptr)
	case desc.FreePolicy != 0:
		return b.ur.USMFree(c, ptr)
	}
	return b.MemFree(c, ptr)
}

func (b *backend) freeIn(c Context) func(ur.Ptr) error {
	return func(ptr ur.Ptr) error { return b.ur.USMFree(c, ptr) }
}

func (b *backend) MemGetAllocProperties(c Context, ptr ur.Ptr) (p MemoryAllocationProperties, d Device, err error) {
	q := b.inquiry()
	switch front.Ask(q, c, info.USMAllocType.At(ptr)) {
	case ur.USMTypeHost:
		p.Type = MemoryTypeHost
	case ur.USMTypeDevice:
		p.Type = MemoryTypeDevice
	case ur.USMTypeShared:
		p.Type = MemoryTypeShared
	default:
		return p, 0, q.Err
	}
	allocation, err := b.ur.USMGetAllocationExt(ptr)
	if err != nil {
		return p, 0, err
	}
	p.ID, p.PageSize = allocation.Serial(), pageSize
	if _, withoutDevice := b.withoutDevice.Load(allocation); !withoutDevice {
		d = front.Ask(q, c, info.USMAllocDevice.At(ptr))
	}
	return p, d, q.Err
}

func (b *backend) MemGetAddressRange(c Context, ptr ur.Ptr) (ur.Ptr, int, error) {
	q := b.inquiry()
	base, size := front.Ask(q, c, info.USMAllocBasePtr.At(ptr)), front.Ask(q, c, info.USMAllocSize.At(ptr))
	if q.Err != nil {
		return ur.Ptr{}, 0, q.Err
	}
	return ptr.Add(-int(ptr.Addr() - base)), size, nil
}

func (b *backend) ContextMakeMemoryResident(c Context, d Device, ptr ur.Ptr, _ int) error {
	return b.setResident(c, d, ptr, true)
}

func (b *backend) ContextEvictMemory(c Context, d Device, ptr ur.Ptr, _ int) error {
	return b.setResident(c, d, ptr, false)
}

// setResident takes any part of an allocation, on any device, for the whole on all.
func (b *backend) setResident(c Context, d Device, ptr ur.Ptr, resident bool) error {
	_, _, err := b.MemGetAddressRange(c, ptr)
	if err := cmp.Or(err, valid(b, d)); err != nil {
		return err
	}
	return front.IfServed(b.ur.USMSetResidentExt(ptr, resident))
}
