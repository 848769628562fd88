package capi

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/ur"
)

// Function is a urmock_hook.
type Function interface {
	// Call calls it with the address of a *_params_t.
	Call(f ur.Function, params uintptr) int32
	// Destroy tells it that it will not be called again.
	Destroy()
	// Params is what it takes.
	Params() ParamsType
}

// ParamsType is a *_params_t of the user's ur_api.h. Either field may be zero.
type ParamsType struct {
	Name string
	Size int
}

// shape returns what the struct says of the forms that a hook on some entry points takes. It
// refuses a struct that is not theirs, as the hook would read garbage.
func (t ParamsType) shape(named selection) (abi.Shape, error) {
	shape := abi.Shape{Name: named.oldName, Parameters: t.Size / int(unsafe.Sizeof(uintptr(0)))}
	if t == (ParamsType{}) {
		return shape, nil
	}
	for _, f := range named.functions {
		switch forms := (abi.Shape{Name: named.oldName}).Forms(f); {
		case len(forms) == 0:
			return shape, fmt.Errorf("%v is an extension of urmock's, so it has no parameters in C", f)
		case t.Name != "" && bareName(t.Name, "_params_t") != bareName(forms[0].String(), ""):
			return shape, fmt.Errorf("%s is not the type of the parameters of %v", t.Name, forms[0])
		case len(shape.Forms(f)) == 0:
			return shape, fmt.Errorf("no known revision of UR has %v with %d parameters", forms[0], shape.Parameters)
		}
	}
	return shape, nil
}

// pass is URMOCK_PASS.
const pass = -1

// closure is a C function that is a hook. A call that has begun may reach a hook that has been
// removed, so the closure counts its users, and is destroyed by the last.
type closure struct {
	api      *API
	function Function
	shape    abi.Shape
	phase    abi.Phase
	// users counts the calls in progress, and one more until the hook is removed.
	users atomic.Int64
	// retire is called when the hook is removed.
	retire func()
	// gone is closed when the function has been destroyed.
	gone chan struct{}
}

func (m *Mock) newClosure(function Function, shape abi.Shape, phase abi.Phase) *closure {
	c := &closure{api: m.api, function: function, shape: shape, phase: phase, gone: make(chan struct{})}
	c.users.Store(1)
	c.retire = sync.OnceFunc(c.leave)
	m.api.mu.Lock()
	defer m.api.mu.Unlock()
	m.closures = append(slices.DeleteFunc(m.closures, (*closure).isGone), c)
	return c
}

func (c *closure) enter() bool {
	for {
		users := c.users.Load()
		if users == 0 || c.users.CompareAndSwap(users, users+1) {
			return users != 0
		}
	}
}

func (c *closure) leave() {
	if c.users.Add(-1) == 0 {
		c.function.Destroy()
		close(c.gone)
	}
}

func (c *closure) isGone() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

// hook is the closure as a hook of the mock.
func (c *closure) hook(p ur.Params) error {
	if !c.enter() {
		return callbacks.ErrPass
	}
	defer c.leave()
	return c.api.server.Show(c, c.shape, c.phase, p, c.api.host.Origin())
}

// Run implements [abi.Hook].
func (c *closure) Run(f ur.Function, params uintptr) error {
	switch result := c.function.Call(f, params); result {
	case int32(ur.Success):
		return nil
	case pass:
		return callbacks.ErrPass
	default:
		return ur.Result(result)
	}
}

// holds is the closure as a condition, for which C returns anything but zero.
func (c *closure) holds(p ur.Params) bool {
	if !c.enter() {
		return false
	}
	defer c.leave()
	var answer condition
	answer.function = c.function
	// A call that cannot be shown does not meet the condition.
	return c.api.server.Show(&answer, c.shape, abi.Before, p, c.api.host.Origin()) == nil && answer.isMet
}

// condition is an [abi.Hook] that keeps what its function returned.
type condition struct {
	function Function
	isMet    bool
}

func (c *condition) Run(f ur.Function, params uintptr) error {
	c.isMet = c.function.Call(f, params) != 0
	return nil
}
