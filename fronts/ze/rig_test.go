package ze_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var add = kernel.New("add", func(it *kernel.Item, args struct {
	Data kernel.Global[int32]
	N    int32
},
) {
	i := it.GlobalID(0)
	args.Data.Store(i, args.Data.Load(i)+args.N)
})

// rig is a context and a queue on the first GPU. What it makes, it destroys.
type rig struct {
	*ze.Mock
	t       testing.TB
	ur      *urmock.Mock
	driver  ze.Driver
	device  ze.Device
	context ze.Context
	queue   ze.CommandQueue
}

func newRig(t testing.TB, options ...urmock.Option) *rig {
	m := urmock.New(t, append(options, urmock.WithKernels(add))...)
	r := &rig{Mock: ze.New(m), t: t, ur: m}
	r.ok(r.Init(ze.InitFlagGPUOnly))
	r.driver = must(r.DriverGet())[0]
	r.device = must(r.DeviceGet(r.driver))[0]
	r.context = own(r, r.ContextDestroy, must(r.ContextCreate(r.driver, &ze.ContextDesc{})))
	r.queue = r.newQueue()
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

func (r *rig) ok(errs ...error) {
	r.t.Helper()
	for _, err := range errs {
		require.NoError(r.t, err)
	}
}

func own[H any](r *rig, destroy func(H) error, h H) H {
	r.t.Cleanup(func() { r.ok(destroy(h)) })
	return h
}

func (r *rig) newQueue() ze.CommandQueue {
	return own(r, r.CommandQueueDestroy, must(r.CommandQueueCreate(r.context, r.device, &ze.CommandQueueDesc{})))
}

func (r *rig) list() ze.CommandList {
	return own(r, r.CommandListDestroy, must(r.CommandListCreate(r.context, r.device, &ze.CommandListDesc{})))
}

func (r *rig) immediate(desc ze.CommandQueueDesc) ze.CommandList {
	return own(r, r.CommandListDestroy, must(r.CommandListCreateImmediate(r.context, r.device, &desc)))
}

func (r *rig) fence() ze.Fence {
	return own(r, r.FenceDestroy, must(r.FenceCreate(r.queue, &ze.FenceDesc{})))
}

func (r *rig) event() ze.Event {
	pool := own(r, r.EventPoolDestroy, must(r.EventPoolCreate(r.context, &ze.EventPoolDesc{Flags: ze.EventPoolFlagKernelTimestamp, Count: 1}, nil)))
	return own(r, r.EventDestroy, must(r.EventCreate(pool, &ze.EventDesc{})))
}

// shared returns shared memory that holds the values.
func (r *rig) shared(values ...int32) ur.Ptr {
	ptr := must(r.MemAllocShared(r.context, &ze.DeviceMemAllocDesc{}, &ze.HostMemAllocDesc{}, 4*len(values), 0, 0))
	copy(ur.Slice[int32](ptr, len(values)), values)
	return own(r, func(ptr ur.Ptr) error { return r.MemFree(r.context, ptr) }, ptr)
}

func first(ptr ur.Ptr) int32 { return ur.Slice[int32](ptr, 1)[0] }

func word(n int32) []byte { return binary.NativeEndian.AppendUint32(nil, uint32(n)) }

func (r *rig) kernel() ze.Kernel { return r.kernelNamed("add") }

func (r *rig) kernelNamed(name string) ze.Kernel {
	module, _, err := r.ModuleCreate(r.context, r.device, &ze.ModuleDesc{Input: []byte("Go kernels")}, false)
	r.ok(err)
	own(r, r.ModuleDestroy, module)
	return own(r, r.KernelDestroy, must(r.KernelCreate(module, &ze.KernelDesc{KernelName: name})))
}

// add appends a launch that adds n to the first value at ptr.
func (r *rig) add(list ze.CommandList, k ze.Kernel, ptr ur.Ptr, n int32, signal ze.Event, waits ...ze.Event) {
	r.t.Helper()
	r.ok(r.KernelSetArgumentValue(k, 0, 8, ze.PointerArgument(ptr)), r.KernelSetArgumentValue(k, 1, 4, word(n)),
		r.CommandListAppendLaunchKernel(list, k, &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}, signal, waits))
}

func (r *rig) execute(queue ze.CommandQueue, list ze.CommandList, fence ze.Fence) {
	r.t.Helper()
	r.ok(r.CommandListClose(list), r.CommandQueueExecuteCommandLists(queue, []ze.CommandList{list}, fence))
}

// filling returns a list that writes 7 to the value that it also returns.
func (r *rig) filling() (ze.CommandList, ur.Ptr) {
	list, ptr := r.list(), r.shared(0)
	r.ok(r.CommandListAppendMemoryFill(list, ptr, word(7), 4, 0, nil))
	return list, ptr
}
