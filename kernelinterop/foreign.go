package kernelinterop

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/control"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// Kernel is a kernel that other code made with the driver's own API. It has one
// reference, which leaks unless [Kernel.Release] gives it up or a UR kernel is
// made to own it.
type Kernel struct {
	Native  ur.NativeHandle
	machine *sim.Machine
}

// Release gives up the reference, as clReleaseKernel would.
func (k Kernel) Release() error { return k.machine.ReleaseNative(k.Native) }

var errNoSimulator = fmt.Errorf("kernelinterop: only the simulator has native kernels; use Install on another back end: %w",
	ur.ErrUnsupportedFeature)

// Foreign makes a kernel in a context of the simulator, without a call to the mock.
// It runs the registered Go kernel of that name, or has no body if there is none.
func Foreign(m *urmock.Mock, context ur.Context, name string) (Kernel, error) {
	if m.Sim == nil {
		return Kernel{}, errNoSimulator
	}
	return newKernel(m.Sim, control.ForeignKernel{Name: name, Context: context})
}

// Inconsistent is [Foreign] for a kernel with one flaw, which a runtime should refuse.
func Inconsistent(m *urmock.Mock, context ur.Context, name string, flaw Flaw) (Kernel, error) {
	if m.Sim == nil {
		return Kernel{}, errNoSimulator
	}
	described := control.ForeignKernel{Name: name, Context: context}
	switch flaw {
	case WrongContext:
		return inSecondContext(m, &described, &described.Context)
	case WrongProgramContext:
		return inSecondContext(m, &described, &described.ProgramContext)
	case WrongDevices:
		return onStrangeDevice(m, described)
	case NotExecutable:
		described.Unlinked = true
		return newKernel(m.Sim, described)
	}
	return Kernel{}, fmt.Errorf("kernelinterop: unknown flaw %q: %w", string(flaw), ur.ErrInvalidValue)
}

func newKernel(machine *sim.Machine, described control.ForeignKernel) (Kernel, error) {
	native, err := friend.Of(machine).NewNativeKernel(described)
	if err != nil {
		return Kernel{}, fmt.Errorf("kernelinterop: making %s: %w", described.Name, err)
	}
	return Kernel{native, machine}, nil
}

// inSecondContext makes the kernel with field set to a new context of the same devices.
func inSecondContext(m *urmock.Mock, described *control.ForeignKernel, field *ur.Context) (Kernel, error) {
	api := m.Backend()
	devices, err := info.Get(api, described.Context, info.ContextDevices)
	if err == nil {
		*field, err = api.ContextCreate(devices, nil)
	}
	if err != nil {
		return Kernel{}, fmt.Errorf("kernelinterop: making a second context: %w", err)
	}
	kernel, err := newKernel(m.Sim, *described)
	return kernel, errors.Join(err, api.ContextRelease(*field))
}

// onStrangeDevice uses a dummy device, as the machine may have no second one.
func onStrangeDevice(m *urmock.Mock, described control.ForeignKernel) (Kernel, error) {
	device := handles.New[ur.Device](m.Handles)
	m.Handles.Find(handles.Handle(device)).Pin()
	described.Devices = []ur.Device{device}
	return newKernel(m.Sim, described)
}
