package loader

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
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
	ptr, frees := effects.Freed(p)
	if !frees {
		return nil, nil
	}
	if h := b.Allocation(ptr); h != 0 {
		o, err = b.table.Lookup(h, h.Kind())
	}
	return o, err
}

// noteMemory keeps track of what a call has allocated or freed, and gives a pointer
// that the host may use its bounds.
func (b *backend) noteMemory(p ur.Params, freed *handles.Object) {
	if e := effects.Of(p.Function()); e.Allocates != "" {
		ptr, size := effects.Allocated(p)
		if kind := e.Allocates.Handle(); kind != 0 {
			b.allocated(kind, *ptr)
		}
		if e.OnHost {
			*ptr = ur.PtrFromC(ptr.Addr()).Spanning(size)
		}
	}
	if freed != nil && freed.Release() {
		freed.NoteReleased(b.table.Here())
	}
}

func (b *backend) allocated(kind handles.Kind, ptr ur.Ptr) {
	o := new(handles.Object)
	b.table.Add(o, kind, nil, nil, b.table.Here())
	b.mu.Lock()
	defer b.mu.Unlock()
	b.allocations[ptr.Addr()] = o
}
