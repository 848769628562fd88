package loader_test

import (
	_ "embed"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

//go:embed testdata/kernels.spv
var kernels []byte

// newest is the revision that has every entry point but those that set a kernel's arguments.
const newest = "e0c81a0da"

// rig is a mock with a device, a context and an in-order queue. Its helpers fail the
// test on an error, and release what they make when it ends.
type rig struct {
	*urmock.Mock
	t        *testing.T
	adapter  ur.Adapter
	platform ur.Platform
	device   ur.Device
	context  ur.Context
	queue    ur.Queue
}

func newRig(t *testing.T, options ...urmock.Option) *rig {
	t.Helper()
	r := &rig{Mock: urmock.New(t, options...), t: t}
	adapters, err := r.AdapterGet()
	r.ok(err)
	for _, adapter := range adapters {
		keep(r, adapter)
		platforms, err := r.PlatformGet(adapter)
		r.ok(err)
		if len(platforms) > 0 && r.platform == 0 {
			r.adapter, r.platform = adapter, platforms[0]
		}
	}
	devices, err := r.DeviceGet(r.platform, ur.DeviceTypeAll)
	r.ok(err)
	for _, device := range devices {
		keep(r, device)
	}
	r.device = devices[0]
	r.context = own[ur.Context](r)(r.ContextCreate(devices[:1], nil))
	r.queue = r.newQueue(0)
	return r
}

// overSim returns a rig whose back end is package loader, and the mock behind that.
func overSim(t *testing.T) (r *rig, driver *urmock.Mock) {
	t.Helper()
	driver = urmock.New(t)
	return newRig(t, urmock.WithBackend(loader.Over(driver, driver.Report).Backend)), driver
}

func (r *rig) ok(err error) {
	r.t.Helper()
	require.NoError(r.t, err)
}

func keep[H handles.Typed](r *rig, h H) H {
	r.t.Cleanup(func() { assert.NoError(r.t, ur.Release(r, handles.Handle(h))) })
	return h
}

func own[H handles.Typed](r *rig) func(H, error) H {
	return func(h H, err error) H {
		r.t.Helper()
		r.ok(err)
		return keep(r, h)
	}
}

func get[H handles.Typed, T any](r *rig, h H, key info.Key[H, T]) T {
	r.t.Helper()
	value, err := info.Get(r, h, key)
	require.NoError(r.t, err, key)
	return value
}

func (r *rig) usm(ptr ur.Ptr, err error) ur.Ptr {
	r.t.Helper()
	r.ok(err)
	r.t.Cleanup(func() { assert.NoError(r.t, r.USMFree(r.context, ptr)) })
	return ptr
}

func (r *rig) newQueue(flags ur.QueueFlags) ur.Queue {
	return own[ur.Queue](r)(r.QueueCreate(r.context, r.device, &ur.QueueProperties{Flags: flags}))
}

func (r *rig) buffer(data []byte) ur.Mem {
	flags := ur.MemFlagReadWrite | ur.MemFlagAllocCopyHostPointer
	return own[ur.Mem](r)(r.MemBufferCreate(r.context, flags, len(data), &ur.BufferProperties{Host: ur.PtrTo(data)}))
}

func (r *rig) read(buffer ur.Mem) []byte {
	r.t.Helper()
	data := make([]byte, get(r, buffer, info.MemSize))
	r.ok(r.EnqueueMemBufferRead(r.queue, buffer, true, 0, data, nil, nil))
	return data
}

func (r *rig) program() ur.Program {
	r.t.Helper()
	program := own[ur.Program](r)(r.ProgramCreateWithIL(r.context, kernels, nil))
	r.ok(r.ProgramBuild(r.context, program, ""))
	return program
}

func (r *rig) kernel(program ur.Program, name string) ur.Kernel {
	return own[ur.Kernel](r)(r.KernelCreate(program, name))
}

// scaled runs a program's scale kernel on 1, 2 and 3.
func (r *rig) scaled(program ur.Program, factor int32) []int32 {
	r.t.Helper()
	kernel, data := r.kernel(program, "scale"), r.buffer(ur.Bytes([]int32{1, 2, 3}))
	r.ok(r.KernelSetArgMemObj(kernel, 0, nil, data))
	r.ok(r.KernelSetArgValue(kernel, 1, nil, ur.BytesOf(factor)))
	r.ok(r.EnqueueKernelLaunch(r.queue, kernel, nil, []int{3}, nil, nil, nil, nil))
	return ur.Slice[int32](ur.PtrTo(r.read(data)), 3)
}

func second[T any](_ T, err error) error { return err }
