package urmock

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
)

// FatalTB is the part of [testing.TB] that a fixture uses.
type FatalTB interface {
	TB
	Fatalf(format string, args ...any)
}

// Fixture is a mock with the objects that most tests start from. The fixture owns them, and
// all that its methods make, and releases them when the mock closes.
//
// Its calls go straight to the back end, so hooks, faults, counts and traces see only those
// of the code under test. If one fails, the test ends.
type Fixture struct {
	*Mock

	Adapter  ur.Adapter
	Platform ur.Platform
	// Device is the first GPU or, on a machine without one, the first device.
	Device ur.Device
	// Context has only that device.
	Context ur.Context
	// Queue runs its commands in order.
	Queue ur.Queue

	// test is nil for [FixtureOn].
	test FatalTB
}

// NewFixture is [New] with a ready device, context and queue.
func NewFixture(t FatalTB, options ...Option) *Fixture {
	t.Helper()
	f := &Fixture{Mock: New(t, options...), test: t}
	f.check("setting up", f.setUp())
	return f
}

// FixtureOn returns a fixture on a mock that exists, such as the one that a fault sweep gives
// to its body. It has no test to end, so it panics if one of its calls fails.
func FixtureOn(m *Mock) *Fixture {
	f := &Fixture{Mock: m}
	f.check("setting up", f.setUp())
	return f
}

func (f *Fixture) setUp() (err error) {
	if err := f.findDevice(); err != nil {
		return err
	}
	f.Context, err = f.backend.ContextCreate([]ur.Device{f.Device}, nil)
	if err != nil {
		return err
	}
	own(f, f.Context, f.backend.ContextRelease)
	f.Queue, err = f.newQueue(0)
	return err
}

// findDevice sets the adapter, the platform and the device. It never releases the adapters:
// they cannot leak, and objects that the test releases later must not outlive them.
func (f *Fixture) findDevice() error {
	adapters, err := f.backend.AdapterGet()
	if err != nil {
		return err
	}
	for _, wanted := range []ur.DeviceType{ur.DeviceTypeGPU, ur.DeviceTypeAll} {
		for _, adapter := range adapters {
			platforms, err := f.backend.PlatformGet(adapter)
			if err != nil {
				return err
			}
			for _, platform := range platforms {
				// Some drivers answer with an error if they have no device of the type.
				if devices, _ := f.backend.DeviceGet(platform, wanted); len(devices) > 0 {
					f.Adapter, f.Platform, f.Device = adapter, platform, devices[0]
					return nil
				}
			}
		}
	}
	return errors.New("the machine has no device")
}

// NewQueue returns another queue on the fixture's device.
func (f *Fixture) NewQueue(flags ur.QueueFlags) ur.Queue {
	queue, err := f.newQueue(flags)
	f.check("making a queue", err)
	return queue
}

func (f *Fixture) newQueue(flags ur.QueueFlags) (ur.Queue, error) {
	queue, err := f.backend.QueueCreate(f.Context, f.Device, &ur.QueueProperties{Flags: flags})
	if err == nil {
		own(f, queue, f.backend.QueueRelease)
	}
	return queue, err
}

// DeviceMemory returns size bytes of USM that only the device can reach. They are not initialised.
func (f *Fixture) DeviceMemory(size int) ur.Ptr {
	return f.ownMemory(f.backend.USMDeviceAlloc(f.Context, f.Device, nil, 0, size))
}

// SharedMemory returns size bytes of USM that the test can also read and write, through [ur.Slice].
func (f *Fixture) SharedMemory(size int) ur.Ptr {
	return f.ownMemory(f.backend.USMSharedAlloc(f.Context, f.Device, nil, 0, size))
}

func (f *Fixture) ownMemory(ptr ur.Ptr, err error) ur.Ptr {
	f.check("allocating memory", err)
	if f.Sim != nil {
		f.noteMade(f.Sim.Allocation(ptr))
	}
	// A free that goes wrong is a finding.
	f.Cleanup(func() { _ = f.backend.USMFree(f.Context, ptr) })
	return ptr
}

// LocalMemory is a kernel argument that gives each work-group so many bytes of local memory.
type LocalMemory int

// NewKernel returns a Go kernel that is ready to launch, in a program of its own.
//
// The args, if any, become its first arguments. Each is a [ur.Ptr], a [ur.Mem], a
// [ur.Sampler], a [LocalMemory] or a value: a number, a bool, or bytes such as those that
// [ur.BytesOf] gives for a struct.
func (f *Fixture) NewKernel(k kernel.Kernel, args ...any) ur.Kernel {
	if f.Sim != nil {
		f.Sim.Register(k)
	}
	// Any bytes that are not SPIR-V make a program that has the registered kernels.
	return f.LoadKernel([]byte("go"), k.Info().Name, args...)
}

// LoadKernel is [Fixture.NewKernel] for the kernel of that name in a SPIR-V module.
func (f *Fixture) LoadKernel(module []byte, name string, args ...any) ur.Kernel {
	k, err := f.buildKernel(module, name)
	f.check("making the kernel "+name, err)
	for i, arg := range args {
		f.check(fmt.Sprintf("setting argument %d of the kernel %s", i, name), f.setArg(k, uint32(i), arg))
	}
	return k
}

func (f *Fixture) buildKernel(module []byte, name string) (ur.Kernel, error) {
	program, err := f.backend.ProgramCreateWithIL(f.Context, module, nil)
	if err != nil {
		return 0, err
	}
	own(f, program, f.backend.ProgramRelease)
	if err := f.backend.ProgramBuild(f.Context, program, ""); err != nil {
		return 0, err
	}
	k, err := f.backend.KernelCreate(program, name)
	if err == nil {
		own(f, k, f.backend.KernelRelease)
	}
	return k, err
}

func (f *Fixture) setArg(k ur.Kernel, index uint32, arg any) error {
	switch arg := arg.(type) {
	case ur.Ptr:
		return f.backend.KernelSetArgPointer(k, index, nil, arg)
	case ur.Mem:
		return f.backend.KernelSetArgMemObj(k, index, nil, arg)
	case ur.Sampler:
		return f.backend.KernelSetArgSampler(k, index, nil, arg)
	case LocalMemory:
		return f.backend.KernelSetArgLocal(k, index, int(arg), nil)
	case int:
		return f.setArg(k, index, int64(arg))
	case uint:
		return f.setArg(k, index, uint64(arg))
	case nil:
		return f.setArg(k, index, ur.Ptr{})
	}
	value, err := binary.Append(nil, binary.NativeEndian, arg)
	if err != nil {
		return fmt.Errorf("a %T cannot be passed to a kernel as it is; pass its ur.BytesOf", arg)
	}
	return f.backend.KernelSetArgValue(k, index, nil, value)
}

// own makes the fixture release an object when the mock closes.
func own[H handles.Typed](f *Fixture, h H, release func(H) error) {
	f.noteMade(handles.Handle(h))
	// A release that goes wrong is a finding.
	f.Cleanup(func() { _ = release(h) })
}

// noteMade gives an object the test's line for reports, as a call on the mock would have.
func (f *Fixture) noteMade(h handles.Handle) {
	if o := f.justMade(h); o != nil {
		o.NoteMade(f.Handles.Here())
	}
}

// check ends the test if one of the fixture's calls has failed.
func (f *Fixture) check(doing string, err error) {
	if err == nil {
		return
	}
	message := fmt.Sprintf("urmock: %s: %v", doing, err)
	if reason, code, _ := f.backend.AdapterGetLastError(f.Adapter); reason != "" && errors.Is(err, ur.Result(code)) {
		message += ": " + reason
	}
	if f.test == nil {
		panic(message)
	}
	notes := misuse.At(nil, "the fixture was called", handles.Stack())
	f.test.Fatalf("%s%s", message, indented(notes))
}
