package dummy

import (
	"fmt"
	"reflect"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/misuse"
	"github.com/urmock/urmock/ur"
)

const (
	// A device address is its allocation's number, shifted into a range that no
	// host uses. The low bits leave room for offsets.
	deviceBase  = 1 << 62
	offsetBits  = 32
	maxHostSize = 1 << 32
	hostAlign   = 256
)

// memoryCall serves the calls that hand out or take back a pointer.
func (b *Backend) memoryCall(p ur.Params) (err error) {
	switch p := p.(type) {
	case *ur.USMDeviceAllocParams:
		p.Mem = b.deviceAlloc(p, handles.USM)
	case *ur.EnqueueUSMDeviceAllocExpParams:
		p.Mem = b.deviceAlloc(p, handles.USM)
	case *ur.USMPitchedAllocExpParams:
		p.Mem, p.ResultPitch = b.deviceAlloc(p, handles.USM), p.WidthInBytes
	case *ur.VirtualMemReserveParams:
		p.Reserved = b.deviceAlloc(p, handles.VirtualMem)
	case *ur.MemoryExportAllocExportableMemoryExpParams:
		p.Mem = b.deviceAlloc(p, handles.USM)
	case *ur.BindlessImagesMapExternalLinearMemoryExpParams:
		p.Mem = b.deviceAlloc(p, handles.USM)
	case *ur.USMHostAllocParams:
		p.Mem, err = b.hostAlloc(p, p.Size)
	case *ur.USMSharedAllocParams:
		p.Mem, err = b.hostAlloc(p, p.Size)
	case *ur.EnqueueUSMHostAllocExpParams:
		p.Mem, err = b.hostAlloc(p, p.Size)
	case *ur.EnqueueUSMSharedAllocExpParams:
		p.Mem, err = b.hostAlloc(p, p.Size)
	case *ur.EnqueueMemBufferMapParams:
		p.Mapped, err = hostMemory(p.Size)
	default:
		if p.Function().Releases() {
			err = b.free(p)
		}
	}
	return err
}

func (b *Backend) deviceAlloc(p ur.Params, kind handles.Kind) ur.Ptr {
	return b.allocate(p, kind, ur.PtrAt(deviceBase|b.ranges.Add(1)<<offsetBits))
}

func (b *Backend) hostAlloc(p ur.Params, size int) (ur.Ptr, error) {
	ptr, err := hostMemory(size)
	if err != nil {
		return ptr, err
	}
	return b.allocate(p, handles.USM, ptr), nil
}

func hostMemory(size int) (ur.Ptr, error) {
	if size < 0 || size > maxHostSize {
		return ur.Ptr{}, fmt.Errorf("dummy: %d bytes is past the limit of %d GiB: %w", uint(size), maxHostSize>>30, ur.ErrOutOfHostMemory)
	}
	if !memory.HostHasRoom(uint64(size)) {
		return ur.Ptr{}, ur.ErrOutOfHostMemory
	}
	data := make([]byte, size+hostAlign)
	start := int(-ur.PtrTo(data).Addr() % hostAlign)
	return ur.PtrTo(data[start : start+size]), nil
}

// allocation keeps its memory, for callers that have only the address, until it is freed.
type allocation struct {
	handles.Object
	memory ur.Ptr
}

func (a *allocation) Finalize() { a.memory = ur.Ptr{} }

// allocate makes the object behind a pointer that p hands out.
func (b *Backend) allocate(p ur.Params, kind handles.Kind, ptr ur.Ptr) ur.Ptr {
	a := &allocation{memory: ptr}
	b.table.Add(&a.Object, kind, a, b.parent(p, kind), b.table.Here())
	b.mu.Lock()
	defer b.mu.Unlock()
	// A freed allocation is known for as long as the table remembers it.
	b.allocations.Put(ptr.Addr(), &a.Object, func(_ uint64, o *handles.Object) bool {
		return !o.Alive() && b.table.Find(o.Handle()) != o
	})
	return ptr
}

// Allocation returns the handle of the allocation that starts at ptr, or null.
func (b *Backend) Allocation(ptr ur.Ptr) handles.Handle {
	b.mu.Lock()
	defer b.mu.Unlock()
	if o, ok := b.allocations.Get(ptr.Addr()); ok {
		return o.Handle()
	}
	return 0
}

// free releases the allocation, if any, that a call gives up.
func (b *Backend) free(p ur.Params) error {
	for field, value := range ur.Fields(p) {
		if field.Role != ur.RoleRelease || field.Kind != 0 {
			continue
		}
		ptr, _ := reflect.TypeAssert[ur.Ptr](value)
		if h := b.Allocation(ptr); h != 0 {
			return misuse.Refuse(b.report, p.Function(), b.table.Release(h, h.Kind()))
		}
	}
	return nil
}
