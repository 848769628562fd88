package interop

import (
	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// Dummies is the [Front] while the dummy back end answers. No other API lies beneath that,
// so C gets the same address for an object's native handle as for its UR one.
type Dummies struct {
	Backend *dummy.Backend
	// Cells are UR's.
	Cells *cabi.Cells
}

// Export implements [Front].
func (d Dummies) Export(object handles.Handle) (uintptr, bool) { return d.Cells.Address(object), true }

// Import implements [Front].
func (d Dummies) Import(native uintptr, _ bool) (handles.Handle, bool) {
	object := d.Cells.Handle(native)
	return object, !object.IsMadeUp()
}

// address returns what C gets for one of the back end's native handles.
func (d Dummies) address(native ur.NativeHandle) ur.NativeHandle {
	if native == 0 {
		return 0
	}
	address, _ := d.Export(friend.Of(d.Backend).NativeOrigin(native))
	return ur.NativeHandle(address)
}
