package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

const outOfOrder = ur.QueueFlagOutOfOrderExecModeEnable

// rig is a mock with a context and an in-order queue. It releases what it makes.
type rig struct {
	*urmock.Mock
	t       require.TestingT
	adapter ur.Adapter
	device  ur.Device
	context ur.Context
	queue   ur.Queue
}

func newRig(tb testing.TB, options ...urmock.Option) *rig {
	return rigOn(tb, urmock.New(tb, append(slices.Clip(options), checkingFields(tb))...))
}

func rigOn(t require.TestingT, m *urmock.Mock) *rig {
	f := urmock.FixtureOn(m)
	return &rig{Mock: m, t: t, adapter: f.Adapter, device: f.Device, context: f.Context, queue: f.Queue}
}

// got returns the result of a call that cannot fail.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) ok(err error) { require.NoError(r.t, err) }

func own[H any](r *rig, release func(H) error, h H) H {
	r.Cleanup(func() { r.ok(release(h)) })
	return h
}

func (r *rig) newContext() ur.Context {
	return own(r, r.ContextRelease, got(r.ContextCreate([]ur.Device{r.device}, nil)))
}

// elsewhere returns a rig on the same device, in another context.
func (r *rig) elsewhere() *rig {
	other := *r
	other.context = r.newContext()
	other.queue = other.newQueue(0)
	return &other
}

func (r *rig) newQueue(flags ur.QueueFlags) ur.Queue {
	return own(r, r.QueueRelease, got(r.QueueCreate(r.context, r.device, &ur.QueueProperties{Flags: flags})))
}

func (r *rig) free(ptr ur.Ptr) error { return r.USMFree(r.context, ptr) }

func (r *rig) deviceMemory(size int) ur.Ptr {
	return own(r, r.free, got(r.USMDeviceAlloc(r.context, r.device, nil, 0, size)))
}

func (r *rig) sharedMemory(size int) ur.Ptr {
	return own(r, r.free, got(r.USMSharedAlloc(r.context, r.device, nil, 0, size)))
}

func (r *rig) bufferOf(data []byte) ur.Mem {
	properties := &ur.BufferProperties{Host: ur.PtrTo(data)}
	return own(r, r.MemRelease, got(r.MemBufferCreate(r.context, ur.MemFlagAllocCopyHostPointer, len(data), properties)))
}

func (r *rig) programOf(source []byte) ur.Program {
	return own(r, r.ProgramRelease, got(r.ProgramCreateWithIL(r.context, source, nil)))
}

func (r *rig) kernelIn(p ur.Program, name string, args ...any) ur.Kernel {
	k := own(r, r.KernelRelease, got(r.KernelCreate(p, name)))
	for i, arg := range args {
		switch arg := arg.(type) {
		case ur.Ptr:
			r.ok(r.KernelSetArgPointer(k, uint32(i), nil, arg))
		case ur.Mem:
			r.ok(r.KernelSetArgMemObj(k, uint32(i), nil, arg))
		case []byte:
			r.ok(r.KernelSetArgValue(k, uint32(i), nil, arg))
		}
	}
	return k
}

// kernelOf registers a kernel, and sets its arguments: pointers, buffers or bytes.
func (r *rig) kernelOf(k kernel.Kernel, args ...any) ur.Kernel {
	r.Sim.Register(k)
	p := r.programOf([]byte("any bytes"))
	r.ok(r.ProgramBuild(r.context, p, ""))
	return r.kernelIn(p, k.Info().Name, args...)
}

// event returns the event of whatever enqueue does.
func (r *rig) event(enqueue func(*ur.Event) error) ur.Event {
	var e ur.Event
	r.ok(enqueue(&e))
	return own(r, r.EventRelease, e)
}

func (r *rig) launch(q ur.Queue, k ur.Kernel, items int, after ...ur.Event) ur.Event {
	return r.event(func(e *ur.Event) error { return r.EnqueueKernelLaunch(q, k, nil, []int{items}, nil, nil, after, e) })
}

func (r *rig) fill(q ur.Queue, ptr ur.Ptr, value byte, size int, after ...ur.Event) ur.Event {
	return r.event(func(e *ur.Event) error { return r.EnqueueUSMFill(q, ptr, []byte{value}, size, after, e) })
}

func (r *rig) marker(q ur.Queue, after ...ur.Event) ur.Event {
	return r.event(func(e *ur.Event) error { return r.EnqueueEventsWait(q, after, e) })
}

func (r *rig) userEvent() ur.Event { return own(r, r.EventRelease, got(r.Sim.NewEvent(r.context))) }

func (r *rig) wait(events ...ur.Event) error { return r.EventWait(events) }

func (r *rig) poll(e ur.Event) ur.EventStatus {
	return got(info.Get(r, e, info.EventCommandExecutionStatus))
}

func (r *rig) download(ptr ur.Ptr, size int) []byte {
	data := make([]byte, size)
	r.ok(r.EnqueueUSMMemcpy(r.queue, true, ur.PtrTo(data), ptr, size, nil, nil))
	return data
}

func (r *rig) contents(buffer ur.Mem) []byte {
	data := make([]byte, got(info.Get(r, buffer, info.MemSize)))
	r.ok(r.EnqueueMemBufferRead(r.queue, buffer, true, 0, data, nil, nil))
	return data
}

// refused checks that err is the plain code, and that the adapter's last error has the reason.
func (r *rig) refused(err error, code ur.Result, reason string) {
	require.Equal(r.t, code, err)
	message, lastCode, err := r.AdapterGetLastError(r.adapter)
	r.ok(err)
	require.Contains(r.t, message, reason)
	require.EqualValues(r.t, code, lastCode)
}

// claimOne claims the only finding of a kind, checks its message and returns its report.
func (r *rig) claimOne(kind finding.Kind, message string) string {
	found := r.Claim(kind)
	require.Len(r.t, found, 1, "%v", r.Findings())
	require.Equal(r.t, message, found[0].Message)
	return found[0].Error()
}

func counting(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i)
	}
	return data
}

func repeated(value byte, n int) []byte { return slices.Repeat([]byte{value}, n) }

// increment adds one to each byte.
var increment = kernel.New("increment", func(it *kernel.Item, args struct{ Data kernel.Global[byte] }) {
	i := it.GlobalID(0)
	args.Data.Store(i, args.Data.Load(i)+1)
})

// kernelThat returns a kernel that calls body.
func kernelThat(body func()) kernel.Kernel {
	return kernel.New("custom", func(*kernel.Item, struct{}) { body() })
}
