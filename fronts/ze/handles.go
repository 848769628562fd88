package ze

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// The handles that are UR's own.
type (
	// Driver is a platform that has a GPU. Sysman takes the same handle.
	Driver = ur.Platform
	// Device is a GPU or one of its tiles. Sysman takes the same handle.
	Device = ur.Device
	// Context is a context.
	Context = ur.Context
	// CommandQueue is a command queue.
	CommandQueue = ur.Queue
	// Module is a program that is built.
	Module = ur.Program
	// Kernel is a kernel.
	Kernel = ur.Kernel
	// Image is an image.
	Image = ur.Mem
	// Sampler is a sampler.
	Sampler = ur.Sampler
	// PhysicalMem is memory that can be mapped at a reserved address.
	PhysicalMem = ur.PhysicalMem
)

// The handles that UR lacks.
type (
	// CommandList is a command list, immediate or not.
	CommandList handles.Handle
	// EventPool is an event pool.
	EventPool handles.Handle
	// Event is an event, counter-based or not. A [ur.Event] converts to one that can be waited for and queried.
	Event handles.Handle
	// Fence is a fence.
	Fence handles.Handle
	// ModuleBuildLog is the log of a build.
	ModuleBuildLog handles.Handle
	// Memory is a device's memory module, and converts to that [Device].
	Memory handles.Handle
	// Sensor is a device's temperature sensor, and converts to that [Device].
	Sensor handles.Handle
	// Component is a part that no simulated device has, such as a fan.
	Component handles.Handle
)

func (h CommandList) String() string    { return handles.Handle(h).String() }
func (h EventPool) String() string      { return handles.Handle(h).String() }
func (h Event) String() string          { return handles.Handle(h).String() }
func (h Fence) String() string          { return handles.Handle(h).String() }
func (h ModuleBuildLog) String() string { return handles.Handle(h).String() }

// find returns the state of an object that this package made.
func find[V any, H ~uint64](b *backend, h H, kind handles.Kind) (*V, error) {
	o, err := b.ur.Handles.Lookup(handles.Handle(h), kind)
	if err != nil {
		return nil, err
	}
	if value, ok := o.Value().(*V); ok {
		return value, nil
	}
	return nil, ErrInvalidArgument
}

// add gives value, which embeds o, a handle. The parent may be nil.
func (b *backend) add(o *handles.Object, kind handles.Kind, value any, parent *handles.Object) handles.Handle {
	return b.ur.Handles.Add(o, kind, value, parent, b.ur.Handles.Here())
}

// hold turns the caller's reference to a UR object into a hold, so that the object is not
// reported as a second leak when its holder leaks.
func hold[H handles.Typed](b *backend, h H) (*handles.Object, error) {
	o, err := handles.Lookup(b.ur.Handles, h)
	if err != nil || !o.Hold() {
		// A replace hook has answered, and made nothing.
		return nil, ErrUnknown
	}
	o.Lend()
	o.Release()
	return o, nil
}

// valid checks a UR handle that no UR call is about to check.
func valid[H handles.Typed](b *backend, h H) error {
	_, err := handles.Lookup(b.ur.Handles, h)
	return err
}

// checkContext reports a finding if a call uses an object of the context home in another
// context.
func (b *backend) checkContext(call fmt.Stringer, o, home, used *handles.Object) error {
	// Contexts that were made from one native handle are the same.
	if used == nil || home == used || front.Origin(b.ur, home.Handle()) == front.Origin(b.ur, used.Handle()) {
		return nil
	}
	b.report(finding.WrongContext, call, "%v belongs to %v, not to %v", o, home, used)
	return ErrInvalidArgument
}

func (b *backend) report(kind finding.Kind, call fmt.Stringer, format string, args ...any) {
	message := misuse.Phrasef("%v: %v", call, misuse.Phrasef(format, args...))
	b.ur.Report(message.Finding(kind, misuse.At(nil, "the call was made", b.ur.Handles.Here())))
}

// URObject returns the UR object that a Level Zero handle stands for: the queue of an
// immediate command list, an event's present signal, or else the handle itself. If
// owned is set, the caller gets a reference to it and need not destroy the original.
// It returns false if there is none.
func (m *Mock) URObject(h handles.Handle, owned bool) (handles.Handle, bool) {
	b := m.backend
	switch h.Kind() {
	case handles.CommandList:
		list, err := find[commandList](b, h, handles.CommandList)
		if err != nil || list.queue == 0 {
			return 0, false
		}
		if owned {
			list.Pin()
		}
		return handles.Handle(list.queue), true
	case handles.PoolEvent:
		return b.lendSignal(Event(h), owned)
	}
	return h, b.ur.Handles.Find(h) != nil
}
