package testutil_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// This file is the logic of examples/minisycl in short, with a switch for each
// planted bug. A comment "shows NAME" marks the lines of which its report must name one.

type bug string

const (
	noBug             bug = ""
	leakOnError       bug = "leak-on-error"
	doubleRelease     bug = "double-release"
	ignoredError      bug = "ignored-error"
	lockKeptOnError   bug = "lock-kept-on-error"
	uncheckedResult   bug = "unchecked-result"
	missingRetain     bug = "missing-retain"
	missingDependency bug = "missing-dependency"
	readBeforeWait    bug = "read-before-wait"
	wrongQuerySize    bug = "wrong-query-size"
	unlockedArguments bug = "unlocked-arguments"
)

// kernels has one, which sets Out to In plus Step.
var kernels = urmock.WithKernels(kernel.New("add", func(it *kernel.Item, args struct {
	Out, In kernel.Global[int32]
	Step    int32
},
) {
	args.Out.Store(it.GlobalID(0), args.In.Load(it.GlobalID(0))+args.Step)
}))

type runtime struct {
	api       ur.API
	bug       bug
	device    ur.Device
	context   ur.Context
	queue     ur.Queue
	kernel    ur.Kernel
	groupSize int

	// mu guards the fields below, the buffers and the kernel's arguments.
	mu       sync.Mutex
	releases []func() error
	buffers  []*buffer
}

type buffer struct {
	memory ur.Ptr
	length int
	// lastUse is the event of the last command that used the buffer, with a reference.
	lastUse ur.Event
}

// withRuntime makes a body that opens a runtime, uses it and closes it.
func withRuntime(planted bug, use func(*runtime) error) func(*urmock.Mock) error {
	return func(m *urmock.Mock) error {
		r := &runtime{api: m, bug: planted}
		err := r.open()
		if err == nil {
			err = use(r)
		}
		return errors.Join(err, r.close())
	}
}

func (r *runtime) open() error {
	for _, step := range []func() error{r.discover, r.describe, r.openQueue, r.build} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *runtime) discover() error {
	adapters, err := r.api.AdapterGet()
	if err != nil {
		return err
	}
	r.releases = append(r.releases, func() error { return r.api.AdapterRelease(adapters[0]) })
	platforms, err := r.api.PlatformGet(adapters[0])
	if err != nil {
		return err
	}
	devices, err := r.api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	if err != nil && r.bug != uncheckedResult {
		return err
	}
	r.device = devices[0] // shows unchecked-result
	return nil
}

func (r *runtime) describe() error {
	answer := make([]byte, 8)
	if r.bug == wrongQuerySize {
		answer = answer[:4]
	}
	_, err := r.api.DeviceGetInfo(r.device, ur.DeviceInfoMaxWorkGroupSize, answer) // shows wrong-query-size
	r.groupSize = int(binary.LittleEndian.Uint32(answer))
	return err
}

func (r *runtime) openQueue() (err error) {
	r.context, err = r.api.ContextCreate([]ur.Device{r.device}, nil)
	if err != nil {
		return err
	}
	properties := &ur.QueueProperties{Flags: ur.QueueFlagOutOfOrderExecModeEnable}
	r.queue, err = r.api.QueueCreate(r.context, r.device, properties) // shows leak-on-error
	if err != nil {
		if r.bug == leakOnError {
			return err
		}
		return errors.Join(err, r.api.ContextRelease(r.context))
	}
	r.releases = append(r.releases, func() error {
		return errors.Join(r.api.QueueRelease(r.queue), r.api.ContextRelease(r.context))
	})
	return nil
}

func (r *runtime) build() error {
	program, err := r.api.ProgramCreateWithIL(r.context, []byte("image"), nil)
	if err != nil {
		return err
	}
	r.releases = append(r.releases, func() error { return r.api.ProgramRelease(program) })
	if err := r.api.ProgramBuild(r.context, program, "-O2"); err != nil {
		if r.bug == doubleRelease {
			return errors.Join(err, r.api.ProgramRelease(program)) // shows double-release
		}
		return err
	}
	handle, err := r.api.KernelCreate(program, "add")
	r.kernel = handle
	if err == nil {
		r.releases = append(r.releases, func() error { return r.api.KernelRelease(handle) })
	}
	return err
}

func (r *runtime) newBuffer(data ...int32) (*buffer, error) {
	r.mu.Lock()
	memory, err := r.api.USMDeviceAlloc(r.context, r.device, nil, 0, 4*len(data)) // shows lock-kept-on-error
	if err != nil {
		if r.bug != lockKeptOnError {
			r.mu.Unlock()
		}
		return nil, err
	}
	b := &buffer{memory: memory, length: len(data)}
	r.buffers = append(r.buffers, b)
	r.mu.Unlock()
	return b, r.api.EnqueueUSMMemcpy(r.queue, true, memory, ur.PtrTo(data), 4*len(data), nil, nil)
}

// add launches the kernel after the commands that have used its buffers.
func (r *runtime) add(out, in *buffer, step int32) error {
	if r.bug != unlockedArguments {
		r.mu.Lock()
		defer r.mu.Unlock()
	}
	if err := errors.Join(
		r.api.KernelSetArgPointer(r.kernel, 0, nil, out.memory),
		r.api.KernelSetArgPointer(r.kernel, 1, nil, in.memory), // shows unlocked-arguments
	); err != nil {
		return err
	}
	if err := r.api.KernelSetArgValue(r.kernel, 2, nil, ur.BytesOf(step)); err != nil && r.bug != ignoredError { // shows ignored-error, shows unlocked-arguments
		return err
	}
	after := waitList(out, in)
	if r.bug == missingDependency {
		after = waitList(out)
	}
	var event ur.Event
	global, local := []int{out.length}, []int{min(out.length, r.groupSize)}
	if err := r.api.EnqueueKernelLaunch(r.queue, r.kernel, []int{0}, global, local, nil, after, &event); err != nil { // shows missing-dependency, shows unlocked-arguments
		return err
	}
	if err := r.setLastUse(out, event); err != nil {
		return err
	}
	if r.bug != missingRetain {
		if err := r.api.EventRetain(event); err != nil {
			return err
		}
	}
	return r.setLastUse(in, event)
}

func waitList(buffers ...*buffer) (events []ur.Event) {
	for _, b := range buffers {
		if b.lastUse != 0 {
			events = append(events, b.lastUse)
		}
	}
	return events
}

func (r *runtime) setLastUse(b *buffer, event ur.Event) error {
	b.lastUse, event = event, b.lastUse
	if event == 0 {
		return nil
	}
	return r.api.EventRelease(event) // shows missing-retain
}

// check reads a buffer, and compares it with want.
func (r *runtime) check(b *buffer, want ...int32) (err error) {
	data := make([]int32, b.length)
	var event ur.Event
	if err := r.api.EnqueueUSMMemcpy(r.queue, false, ur.PtrTo(data), b.memory, 4*b.length, waitList(b), &event); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.api.EventRelease(event)) }()
	got := data
	if r.bug == readBeforeWait {
		got = slices.Clone(data)
	}
	if err := r.api.EventWait([]ur.Event{event}); err != nil {
		return err
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("read %v, want %v", got, want)
	}
	return nil
}

func (r *runtime) close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, b := range r.buffers {
		err = errors.Join(err, r.setLastUse(b, 0), r.api.USMFree(r.context, b.memory))
	}
	for _, release := range slices.Backward(r.releases) {
		err = errors.Join(err, release())
	}
	return err
}

// pipeline passes data through a chain of launches.
func pipeline(launches int, step int32) func(*runtime) error {
	return func(r *runtime) error {
		in, err := r.newBuffer(1, 2)
		for i := 0; i < launches && err == nil; i++ {
			var out *buffer
			out, err = r.newBuffer(0, 0)
			if err == nil {
				in, err = out, r.add(out, in, step)
			}
		}
		if err != nil {
			return err
		}
		return r.check(in, 1+int32(launches)*step, 2+int32(launches)*step)
	}
}

// twoPipelines share the runtime, and so its kernel.
func twoPipelines(r *runtime) error {
	var (
		both sync.WaitGroup
		errs [2]error
	)
	for i := range errs {
		both.Go(func() { errs[i] = pipeline(1, int32(10*(i+1)))(r) })
	}
	both.Wait()
	return errors.Join(errs[:]...)
}
