package capi

import (
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/urmock"
)

// Objects are the dummy handles that C++ has allocated itself, as mock::dummy_handle_t_. Each
// is its own address on both sides, and is lent to the mock's table as whatever kind it is used as.
type Objects struct {
	mock  *urmock.Mock
	cells *cabi.Cells

	mu sync.Mutex
	// byAddress keeps an object whose last reference was released until another takes its
	// place, so that a later use is reported.
	byAddress map[handles.Handle]*object
}

type object struct {
	references int
	destroy    func()
}

// objectLayout is the start of a mock::dummy_handle_t_.
type objectLayout struct{ _, data, size uintptr }

// NewObjects returns the objects of a mock whose UR handles have these cells.
func NewObjects(mock *urmock.Mock, cells *cabi.Cells) *Objects {
	o := &Objects{mock: mock, cells: cells, byAddress: map[handles.Handle]*object{}}
	friend.Of(mock.Handles).Borrow(o)
	return o
}

// Made makes an address a handle with one reference.
func (o *Objects) Made(address uintptr, destroy func()) {
	friend.Of(o.mock.Handles).Forget(handles.Handle(address))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.byAddress[handles.Handle(address)] = &object{1, destroy}
}

// Destroyed says that an object's destructor has run. If it still had references, as one on
// the stack does, it stays valid as any made-up handle would: runtimes release theirs late.
func (o *Objects) Destroyed(address uintptr) {
	h := handles.Handle(address)
	o.mu.Lock()
	own := o.byAddress[h]
	isReferenced := own != nil && own.references > 0
	if isReferenced {
		delete(o.byAddress, h)
	}
	o.mu.Unlock()
	friend.Of(o.mock.Handles).Forget(h)
	if isReferenced {
		friend.Of(o.mock.Handles).Adopt(h)
	}
}

// Count adds -1, 0 or 1 references to a handle of C++'s or of the mock's, and returns their number.
func (o *Objects) Count(address uintptr, delta int, mayDestroy bool) int {
	h := o.cells.Handle(address)
	count, wasValid := 0, true
	switch {
	case o.Lends(h):
		count, wasValid = o.add(h, delta, mayDestroy)
	case !h.IsMadeUp():
		count, wasValid = friend.Of(o.mock.Handles).AddReferences(h, delta)
	}
	if !wasValid && delta != 0 {
		kind, verb := finding.UseAfterFree, "retained"
		if delta < 0 {
			kind, verb = finding.DoubleFree, "released"
		}
		o.mock.Report(misuse.Phrasef("the dummy handle %v was %s after its last reference was released", h, verb).
			Finding(kind, misuse.At(nil, "it was "+verb, o.mock.Handles.Here())))
	}
	return count
}

func (o *Objects) add(h handles.Handle, delta int, mayDestroy bool) (count int, wasValid bool) {
	o.mu.Lock()
	own := o.byAddress[h]
	if own == nil || own.references == 0 {
		o.mu.Unlock()
		return 0, false
	}
	own.references += delta
	count = own.references
	o.mu.Unlock()
	if count == 0 && mayDestroy {
		own.destroy()
	}
	return count, true
}

// Lends is for the mock's table, as are Describe and AddReferences.
func (o *Objects) Lends(h handles.Handle) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byAddress[h] != nil
}

// Describe returns an object's data. It has no parent.
func (*Objects) Describe(h handles.Handle) (parent handles.Handle, payload []byte) {
	layout := cabi.At[objectLayout](uintptr(h))
	return 0, cabi.Slice[byte](layout.data, int(layout.size))
}

// AddReferences counts a retain or a release that the back end has answered.
func (o *Objects) AddReferences(h handles.Handle, delta int) (count int, wasValid bool) {
	return o.add(h, delta, true)
}
