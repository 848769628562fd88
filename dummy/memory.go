package dummy

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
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
		*ptr, err = b.hostPointer(p, size)
	case kind != 0:
		*ptr = ur.PtrAt(deviceBase | b.ranges.Add(1)<<offsetBits)
	}
	if err == nil && kind != 0 {
		b.allocate(p, kind, *ptr)
	}
	return err
}

// hostPointer returns the part of a buffer that p maps, or else new memory.
func (b *Backend) hostPointer(p ur.Params, size int) (ur.Ptr, error) {
	if mapping, ok := p.(*ur.EnqueueMemBufferMapParams); ok {
		if o, err := handles.Lookup(b.table, mapping.Buffer); err == nil {
			if data := contents(o); mapping.Offset >= 0 && size > 0 && size <= len(data)-mapping.Offset {
				return ur.PtrTo(data[mapping.Offset:][:size]), nil
			}
		}
	}
	data, err := hostMemory(size)
	return ur.PtrTo(data), err
}

func hostMemory(size int) ([]byte, error) {
	if size < 0 || size > maxHostSize {
		return nil, fmt.Errorf("dummy: %d bytes is past the limit of %d GiB: %w", uint(size), maxHostSize>>30, ur.ErrOutOfHostMemory)
	}
	if !memory.HostHasRoom(uint64(size)) {
		return nil, ur.ErrOutOfHostMemory
	}
	data := make([]byte, size+hostAlign)
	start := int(-ur.PtrTo(data).Addr() % hostAlign)
	return data[start : start+size], nil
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
	friend.Of(b.table).AddDummy(&a.Object, kind, a, b.parent(p, kind), b.table.Here())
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
	if p.Function() != ur.FunctionUSMFree {
		return nil
	}
	// A hook may have handed out a C++ test's dummy handle as the pointer.
	if err := b.table.Drop(handles.Handle(ptr.Addr()), handles.USM); errors.Is(err, handles.ErrReleased) {
		return misuse.Refuse(b.report, p.Function(), err)
	}
	return nil
}
