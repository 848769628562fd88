package dummy

import (
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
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
	e := effects.Of(p.Function())
	switch {
	case e.Has(effects.Free):
		return b.free(p)
	case e.Allocates == "":
		return nil
	}
	if pitched, ok := p.(*ur.USMPitchedAllocExpParams); ok {
		pitched.ResultPitch = pitched.WidthInBytes
	}
	ptr, size := effects.Allocated(p)
	kind := e.Allocates.Handle()
	switch {
	case e.OnHost:
		*ptr, err = hostMemory(size)
	case kind != 0:
		*ptr = ur.PtrAt(deviceBase | b.ranges.Add(1)<<offsetBits)
	}
	if err == nil && kind != 0 {
		b.allocate(p, kind, *ptr)
	}
	return err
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
func (b *Backend) allocate(p ur.Params, kind handles.Kind, ptr ur.Ptr) {
	a := &allocation{memory: ptr}
	b.table.Add(&a.Object, kind, a, b.parent(p, kind), b.table.Here())
	b.mu.Lock()
	defer b.mu.Unlock()
	// A freed allocation is known for as long as the table remembers it.
	b.allocations.Put(ptr.Addr(), &a.Object, func(_ uint64, o *handles.Object) bool {
		return !o.Alive() && b.table.Find(o.Handle()) != o
	})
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
	ptr, _ := effects.Freed(p)
	if h := b.Allocation(ptr); h != 0 {
		return misuse.Refuse(b.report, p.Function(), b.table.Release(h, h.Kind()))
	}
	return nil
}
