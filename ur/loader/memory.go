package loader

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Allocation returns the handle of the allocation that starts at ptr, or null.
func (b *backend) Allocation(ptr ur.Ptr) handles.Handle {
	b.mu.Lock()
	defer b.mu.Unlock()
	if o := b.allocations[ptr.Addr()]; o != nil {
		return o.Handle()
	}
	return 0
}

// toBeFreed returns the allocation, if any, that a call frees, or the error that it
// has been freed already.
func (b *backend) toBeFreed(p ur.Params) (o *handles.Object, err error) {
	var h handles.Handle
	switch p := p.(type) {
	case *ur.USMFreeParams:
		h = b.Allocation(p.Mem)
	case *ur.EnqueueUSMFreeExpParams:
		h = b.Allocation(p.Mem)
	case *ur.VirtualMemFreeParams:
		h = b.Allocation(p.Start)
	}
	if h != 0 {
		o, err = b.table.Lookup(h, h.Kind())
	}
	return o, err
}

// noteMemory keeps track of what a call has allocated or freed, and gives a pointer
// that the host may use its bounds.
func (b *backend) noteMemory(p ur.Params, freed *handles.Object) {
	switch p := p.(type) {
	case *ur.USMDeviceAllocParams:
		b.allocated(handles.USM, p.Mem)
	case *ur.EnqueueUSMDeviceAllocExpParams:
		b.allocated(handles.USM, p.Mem)
	case *ur.USMPitchedAllocExpParams:
		b.allocated(handles.USM, p.Mem)
	case *ur.VirtualMemReserveParams:
		b.allocated(handles.VirtualMem, p.Reserved)
	case *ur.USMHostAllocParams:
		p.Mem = onHost(b.allocated(handles.USM, p.Mem), p.Size)
	case *ur.USMSharedAllocParams:
		p.Mem = onHost(b.allocated(handles.USM, p.Mem), p.Size)
	case *ur.EnqueueUSMHostAllocExpParams:
		p.Mem = onHost(b.allocated(handles.USM, p.Mem), p.Size)
	case *ur.EnqueueUSMSharedAllocExpParams:
		p.Mem = onHost(b.allocated(handles.USM, p.Mem), p.Size)
	case *ur.EnqueueMemBufferMapParams:
		p.Mapped = onHost(p.Mapped, p.Size)
	}
	if freed != nil && freed.Release() {
		freed.NoteReleased(b.table.Here())
	}
}

func (b *backend) allocated(kind handles.Kind, ptr ur.Ptr) ur.Ptr {
	o := new(handles.Object)
	b.table.Add(o, kind, nil, nil, b.table.Here())
	b.mu.Lock()
	defer b.mu.Unlock()
	b.allocations[ptr.Addr()] = o
	return ptr
}

func onHost(ptr ur.Ptr, size int) ur.Ptr { return ur.PtrFromC(ptr.Addr()).Spanning(size) }
