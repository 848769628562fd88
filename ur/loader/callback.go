package loader

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/abi"
)

// callback is the user data that the driver is given.
type callback struct {
	abi.Callback
	library *Library
	// event, if not nil, is held so that it still has its name when it is passed back.
	event *object
}

// trampolines has a C function for each number of arguments ahead of the user data.
// A process can make only so many, so all callbacks share these.
var trampolines = sync.OnceValue(func() [3]uintptr {
	return [...]uintptr{
		purego.NewCallback(func(c *callback) uintptr { return c.run(0, 0) }),
		purego.NewCallback(func(a uintptr, c *callback) uintptr { return c.run(a, 0) }),
		purego.NewCallback(func(a, b uintptr, c *callback) uintptr { return c.run(a, b) }),
	}
})

// Export implements [abi.Driver].
func (c *call) Export(f abi.Callback) (fn, data uintptr) {
	c.callback = &callback{Callback: f, library: c.library}
	if c.subject != nil && c.subject.kind == handles.Event && c.subject.Hold() {
		c.callback.event = c.subject
	}
	c.library.callbacks.Store(c.callback, nil)
	return trampolines()[f.Args], uintptr(unsafe.Pointer(c.callback))
}

// run returns a result because Windows wants every callback to.
func (c *callback) run(a, b uintptr) uintptr {
	if !c.Repeats {
		defer c.forget()
	}
	c.Func(a, b)
	return 0
}

// forget lets go of a callback, which may be nil, that the driver will not call again.
func (c *callback) forget() {
	if c == nil {
		return
	}
	if _, kept := c.library.callbacks.LoadAndDelete(c); kept && c.event != nil {
		c.event.Unhold()
	}
}
