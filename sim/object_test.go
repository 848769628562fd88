package sim_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/control"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestAContextLivesAsLongAsItsChildren(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	context := got(r.ContextCreate([]ur.Device{r.device, r.device}, nil))
	var deleted string
	for _, name := range []string{"a", "b"} {
		r.ok(r.ContextSetExtendedDeleter(context, func() { deleted += name }))
	}
	q := got(r.QueueCreate(context, r.device, nil))
	r.ok(r.ContextRelease(context))
	assert.Equal(t, []ur.Device{r.device}, got(info.Get(r, got(info.Get(r, q, info.QueueContext)), info.ContextDevices)))
	assert.Empty(t, deleted)
	r.ok(r.QueueRelease(q))
	assert.Equal(t, "ba", deleted)
}

func TestOnDestroyServesEveryKindOfObject(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 1))
	physical := got(r.PhysicalMemCreate(r.context, r.device, granule, nil))
	graph := got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{}))
	all := []handles.Handle{r.Sim.Allocation(ptr), handles.Handle(physical), handles.Handle(graph)}
	var destroyed []handles.Handle
	for _, h := range all {
		r.Handles.Find(h).OnDestroy(func() { destroyed = append(destroyed, h) })
	}
	r.ok(r.free(ptr))
	r.ok(r.PhysicalMemRelease(physical))
	r.ok(r.CommandBufferReleaseExp(graph))
	assert.Equal(t, all, destroyed)
}

func TestContextQueriesDoNotAllocate(t *testing.T) {
	r := newRig(t)
	answer := make([]byte, 8)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		got(r.ContextGetInfo(r.context, ur.ContextInfoNumDevices, answer))
		got(r.ContextGetInfo(r.context, ur.ContextInfoDevices, answer))
	}))
}

func TestNativeHandlesRoundTrip(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	buffer := r.bufferOf([]byte{1})
	k := r.kernelOf(increment)
	p := got(info.Get(r, k, info.KernelProgram))

	context := own(r, r.ContextRelease, got(r.ContextCreateWithNativeHandle(got(r.ContextGetNativeHandle(r.context)), r.adapter, nil, nil)))
	q := own(r, r.QueueRelease, got(r.QueueCreateWithNativeHandle(got(r.QueueGetNativeHandle(r.queue, nil)), context, 0, nil)))
	sameBuffer := own(r, r.MemRelease, got(r.MemBufferCreateWithNativeHandle(got(r.MemGetNativeHandle(buffer, 0)), context, nil)))
	sameProgram := own(r, r.ProgramRelease, got(r.ProgramCreateWithNativeHandle(got(r.ProgramGetNativeHandle(p)), context, nil)))
	sameKernel := own(r, r.KernelRelease, got(r.KernelCreateWithNativeHandle(got(r.KernelGetNativeHandle(k)), context, sameProgram, nil)))
	assert.Equal(t, context, got(info.Get(r, sameKernel, info.KernelContext)))
	assert.Equal(t, sameProgram, got(info.Get(r, sameKernel, info.KernelProgram)))
	assert.Equal(t, got(r.QueueGetNativeHandle(r.queue, nil)), got(r.QueueGetNativeHandle(q, nil)))

	r.ok(r.KernelSetArgMemObj(sameKernel, 0, nil, sameBuffer))
	e := r.launch(q, k, 1)
	sameEvent := own(r, r.EventRelease, got(r.EventCreateWithNativeHandle(got(r.EventGetNativeHandle(e)), context, nil)))
	assert.Equal(t, []byte{2}, r.contents(buffer))
	assert.Equal(t, ur.EventStatusComplete, r.poll(sameEvent))

	memory := r.sharedMemory(2)
	overUSM := own(r, r.MemRelease, got(r.MemBufferCreateWithNativeHandle(ur.NativeHandle(memory.Addr()), context, nil)))
	r.fill(q, memory, 5, 2)
	assert.Equal(t, []byte{5, 5}, r.contents(overUSM))
}

func TestNativeOwnership(t *testing.T) {
	t.Parallel()
	adopt := func(r *rig, native ur.NativeHandle, owned bool) ur.Kernel {
		return got(r.KernelCreateWithNativeHandle(native, r.context, 0, &ur.KernelNativeProperties{IsNativeHandleOwned: owned}))
	}
	foreign := func(r *rig) ur.NativeHandle {
		return got(friend.Of(r.Sim).NewNativeKernel(control.ForeignKernel{Name: "k", Context: r.context}))
	}
	t.Run("given", func(t *testing.T) {
		r := newRig(t)
		native := foreign(r)
		k := adopt(r, native, true)
		r.ok(r.wait(r.launch(r.queue, k, 1)))
		assert.Equal(t, 1, friend.Of(r.Sim).NativeRefCount(native))
		r.ok(r.KernelRelease(k))
		assert.Zero(t, friend.Of(r.Sim).NativeRefCount(native))
	})
	t.Run("kept until the end", func(t *testing.T) {
		r := newRig(t)
		r.ok(r.KernelRelease(adopt(r, own(r, r.Sim.ReleaseNative, foreign(r)), false)))
	})
	t.Run("kept and forgotten", func(t *testing.T) {
		r := newRig(t)
		r.ok(r.KernelRelease(adopt(r, foreign(r), false)))
		assert.Error(t, r.Close())
		r.claimOne(finding.Leak, "the native kernel#1 was never released")
	})
	t.Run("destroyed too soon", func(t *testing.T) {
		r := newRig(t)
		native := foreign(r)
		k := own(r, r.KernelRelease, adopt(r, native, false))
		r.ok(r.Sim.ReleaseNative(native))
		_, err := info.Get(r, k, info.KernelFunctionName)
		assert.ErrorIs(t, err, ur.ErrInvalidKernel)
		r.claimOne(finding.UseAfterFree, "urKernelGetInfo: kernel#2 was made from the native kernel#1, which was already destroyed")
	})
	t.Run("owned twice", func(t *testing.T) {
		r := newRig(t)
		r.ok(r.KernelRelease(adopt(r, got(r.KernelGetNativeHandle(r.kernelOf(increment))), true)))
		r.claimOne(finding.DoubleFree, "releasing kernel#2: it owns the native kernel#1, but that has no reference besides the one of kernel#1; "+
			"retain it before its ownership is transferred")
	})
	t.Run("given and then released", func(t *testing.T) {
		r := newRig(t)
		native := foreign(r)
		k := adopt(r, native, true)
		r.ok(r.Sim.ReleaseNative(native))
		r.ok(r.KernelRelease(k))
		assert.Equal(t, "urKernelRelease", r.Findings()[0].EntryPoint)
		report := r.claimOne(finding.DoubleFree, "releasing kernel#2: ownership of the native kernel#1 was transferred to it, but the former owner has released that too")
		assert.Regexp(t, `the former owner released it at\s+\S*object_test.go`, report)
	})
	t.Run("released after its new owner", func(t *testing.T) {
		r := newRig(t)
		native := foreign(r)
		r.ok(r.KernelRelease(adopt(r, native, true)))
		require.Error(t, r.Sim.ReleaseNative(native))
		report := r.claimOne(finding.DoubleFree, "ReleaseNative: the native kernel#1 was already destroyed; its ownership had been transferred to kernel#2")
		assert.Contains(t, report, "kernel#2 was released at")
	})
	t.Run("given twice", func(t *testing.T) {
		r := newRig(t)
		native := foreign(r)
		first, second := adopt(r, native, true), adopt(r, native, true)
		r.ok(r.KernelRelease(second))
		r.ok(r.KernelRelease(first))
		r.claimOne(finding.DoubleFree, "releasing kernel#2: ownership of the native kernel#1 was transferred both to it and to kernel#3")
	})
	t.Run("of another kind", func(t *testing.T) {
		r := newRig(t)
		_, err := r.KernelCreateWithNativeHandle(got(r.ContextGetNativeHandle(r.context)), r.context, 0, nil)
		assert.ErrorIs(t, err, ur.ErrInvalidKernel)
		r.claimOne(finding.WrongHandle, "urKernelCreateWithNativeHandle: the native context#1, given as the kernel, is of another kind")
	})
}

func TestAForeignKernelCanDisagreeWithItsProgram(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	other, stranger := r.newContext(), own(r, r.DeviceRelease, handles.New[ur.Device](r.Handles))
	native := got(friend.Of(r.Sim).NewNativeKernel(control.ForeignKernel{
		Name: "k", Context: r.context, ProgramContext: other, Devices: []ur.Device{stranger}, Unlinked: true,
	}))
	k := own(r, r.KernelRelease, got(r.KernelCreateWithNativeHandle(native, r.context, 0, &ur.KernelNativeProperties{IsNativeHandleOwned: true})))
	p := got(info.Get(r, k, info.KernelProgram))
	assert.Equal(t, r.context, got(info.Get(r, k, info.KernelContext)))
	assert.Equal(t, other, got(info.Get(r, p, info.ProgramContext)))
	assert.Equal(t, []ur.Device{stranger}, got(info.Get(r, p, info.ProgramDevices)))
	assert.Equal(t, ur.ProgramBinaryTypeCompiledObject, got(info.Get(r, p, info.ProgramBuildBinaryType.For(stranger))))
}

func TestDummyHandlesAreValidEverywhere(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	payload := []byte{1, 2}
	context := handles.New[ur.Context](r.Handles)
	q := own(r, r.QueueRelease, handles.New[ur.Queue](r.Handles, handles.WithParent(context)))
	e := own(r, r.EventRelease, handles.New[ur.Event](r.Handles))
	p := own(r, r.ProgramRelease, handles.New[ur.Program](r.Handles))
	k := own(r, r.KernelRelease, handles.New[ur.Kernel](r.Handles))
	buffer := own(r, r.MemRelease, handles.New[ur.Mem](r.Handles, handles.WithData(payload)))
	plain := own(r, r.MemRelease, handles.New[ur.Mem](r.Handles))

	assert.Equal(t, context, got(info.Get(r, q, info.QueueContext)))
	assert.Equal(t, []ur.Device{r.device}, got(info.Get(r, context, info.ContextDevices)))
	assert.Equal(t, ur.EventStatusComplete, r.poll(e))
	assert.Equal(t, ur.ProgramBinaryTypeExecutable, r.binaryType(p))
	assert.Equal(t, ur.ProgramBinaryTypeExecutable, r.binaryType(got(info.Get(r, k, info.KernelProgram))))

	r.launch(q, k, 1, e)
	r.launch(q, r.kernelIn(p, "any name", plain), 1)
	r.launch(q, r.kernelOf(increment, buffer), 2)
	r.ok(r.EnqueueMemBufferCopy(q, buffer, plain, 0, 1000, 2, nil, nil))
	r.ok(r.QueueFinish(q))
	assert.Equal(t, []byte{2, 3}, payload)
	r.ok(r.ContextRelease(context))

	deleted, alone := false, handles.New[ur.Context](r.Handles)
	r.ok(r.ContextSetExtendedDeleter(alone, func() { deleted = true }))
	r.ok(r.ContextRelease(alone))
	assert.True(t, deleted)
}
