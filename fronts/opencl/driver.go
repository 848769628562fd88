// Package opencl puts the OpenCL 3.0 host API in front of a mock.
//
// A [Driver] turns each OpenCL call into calls of [ur.API], so the mock's hooks,
// faults, findings and traces apply to it. It takes its arguments as C passes them
// but needs no cgo. liburmock makes an installable client driver of it.
//
// What OpenCL defines as an error is returned as that error. What it leaves
// undefined, such as a released handle, is a finding.
package opencl

import (
	"sync"
	"unsafe"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Config connects a driver to C code.
type Config struct {
	// Dispatch is the address of the table of entry points, which every handle
	// points to for the loader's sake.
	Dispatch uintptr
	// Call calls a C function that returns nothing and takes at most four words.
	Call func(fn, a, b, c, d uintptr)
	// Run runs a compiler's command line to its end, with input as its standard input. It
	// returns what that printed, and its exit status or, if a signal ended it, -1. Nil
	// means package os/exec, which fails in a process that ignores or reaps its children.
	Run func(command []string, input []byte) (stdout, stderr []byte, status int, err error)
	// Caller, unless nil, knows the habits of the code that makes each call.
	Caller Caller
	// Refused, unless nil, is told of each call that the driver refuses without asking the mock,
	// other than a query.
	Refused func(reason string)
}

// Caller answers questions about the code that made the call in progress.
type Caller interface {
	// NeedsHostExtensions reports whether the caller cannot use a device without the driver's
	// extensions to the host's API. A device then lists them even if its profile does not.
	NeedsHostExtensions() bool
	// PlansStagedCopy reports whether a query for an allocation's device, which may or may not ask
	// for its answer's size, decides if a copy is sent through the host. The answer is then that
	// there is no device, so that the copy stays one command.
	PlansStagedCopy(asksForSize bool) bool
}

// Driver is an OpenCL implementation. It is safe for concurrent use.
type Driver struct {
	mock   *urmock.Mock
	config Config
	cells  cabi.Cells

	// slotOf is [Slot]. An entry point cannot call that directly, as the table's
	// initialisation would then refer to itself.
	slotOf   func(string) int
	adapters func() ([]ur.Adapter, error)
	compiler func() (*clc.Compiler, error)

	// These hold what OpenCL can be asked about an object and UR cannot.
	properties  objectTable[properties]
	memories    objectTable[*memory]
	programs    objectTable[*program]
	commands    objectTable[command]
	usmRequests objectTable[usmRequest]
}

// New returns a driver for the platforms of a mock. A call that its back end cannot serve
// gives an error.
func New(mock *urmock.Mock, config Config) *Driver {
	d := &Driver{mock: mock, config: config, slotOf: Slot}
	d.compiler = sync.OnceValues(func() (*clc.Compiler, error) {
		compiler, err := clc.FindCached()
		if err == nil {
			compiler.Run = config.Run
		}
		return compiler, err
	})
	d.cells.SetDispatch(config.Dispatch)
	d.adapters = sync.OnceValues(mock.AdapterGet)
	return d
}

// Export returns the OpenCL handle of an object, if OpenCL has objects of its kind.
func (d *Driver) Export(object handles.Handle) (native uintptr, ok bool) {
	return d.cells.Address(object), invalid(object.Kind()) != cl.InvalidValue
}

// Import returns the object behind an OpenCL handle.
func (d *Driver) Import(native uintptr, _ bool) (object handles.Handle, ok bool) {
	object = d.cells.Handle(native)
	return object, !object.IsMadeUp()
}

// CountsReferences marks the driver's handles as ones that UR's objects keep alive.
func (*Driver) CountsReferences() {}

// wordSize is that of a pointer, a handle and a size_t.
const wordSize = int(unsafe.Sizeof(uintptr(0)))

// largestType is the size of long16.
const largestType = 128

// address returns the OpenCL handle of an object. Objects that UR made from one native handle
// share one OpenCL handle.
func address[H handles.Typed](d *Driver, h H) uintptr {
	if h == 0 {
		return 0
	}
	return d.cells.Address(d.origin(handles.Handle(h)))
}

func (d *Driver) origin(h handles.Handle) handles.Handle {
	if h.Kind() == handles.Platform || h.Kind() == handles.Device {
		return h
	}
	return front.Origin(d.mock, h)
}

// contextOf returns the context that an object was made in, or null.
func (d *Driver) contextOf(h handles.Handle) ur.Context {
	for o := d.mock.Handles.Find(h); o != nil; o = o.Parent() {
		if o.Handle().Kind() == handles.Context {
			return ur.Context(o.Handle())
		}
	}
	return 0
}

// shareContext reports whether two objects were made in the same context.
func (d *Driver) shareContext(a, b handles.Handle) bool {
	one, other := handles.Handle(d.contextOf(a)), handles.Handle(d.contextOf(b))
	return one == other || one == 0 || other == 0 || d.origin(one) == d.origin(other)
}

// objectTable holds a value for each of some objects. The values are attached to the objects, and
// so go when those do.
type objectTable[V any] struct {
	// strays has the values of made-up handles, which a hook may have given out.
	strays sync.Map
}

// objectOf returns nil for a made-up handle.
func (d *Driver) objectOf(h handles.Handle) *handles.Object {
	o := d.mock.Handles.Find(h)
	if o == nil {
		o, _ = d.mock.Handles.Lookup(h, h.Kind()) // It may be a handle that the table has borrowed.
	}
	return o
}

func recordOf[H handles.Typed, V any](d *Driver, l *objectTable[V], h H) (V, bool) {
	var found any
	if o := d.objectOf(handles.Handle(h)); o != nil {
		found = friend.Of(d.mock.Handles).Attached(o, l)
	} else {
		found, _ = l.strays.Load(handles.Handle(h))
	}
	value, ok := found.(V)
	return value, ok
}

// record gives an object a value unless it has one, and returns the one it has.
func record[H handles.Typed, V any](d *Driver, l *objectTable[V], h H, value V) V {
	if o := d.objectOf(handles.Handle(h)); o != nil {
		return friend.Of(d.mock.Handles).Attach(o, l, value).(V)
	}
	known, _ := l.strays.LoadOrStore(handles.Handle(h), value)
	return known.(V)
}

func retain[H handles.Typed](d *Driver, h H) error  { return ur.Retain(d.mock, handles.Handle(h)) }
func release[H handles.Typed](d *Driver, h H) error { return ur.Release(d.mock, handles.Handle(h)) }

// discard drops a reference that the program never got.
func discard[H handles.Typed](d *Driver, h H) {
	_ = release(d, h) // The call has an outcome of its own to report.
}

// The callback tells the program that it may reuse the memory that it gave to the object.
func (d *Driver) setMemObjectDestructorCallback(h ur.Mem, notify callback) error {
	if err := onDestroy(d, h, notify); err != nil {
		return err
	}
	return front.IfServed(d.mock.MemAnnounceEndExt(h))
}

// onDestroy is an entry point that sets a destructor callback.
func onDestroy[H handles.Typed](d *Driver, h H, notify callback) error {
	if notify.fn == 0 {
		return cl.InvalidValue
	}
	object := d.cells.Address(handles.Handle(h))
	return front.OnDestroy(d.mock.Handles, handles.Handle(h), func() { d.config.Call(notify.fn, object, notify.data, 0, 0) })
}
