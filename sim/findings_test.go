package sim_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func (r *rig) freedMemory() ur.Ptr {
	memory := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8))
	r.ok(r.free(memory))
	return memory
}

func TestMisuseIsFound(t *testing.T) {
	t.Parallel()
	fill := func(r *rig, ptr ur.Ptr, size int) error {
		return r.EnqueueUSMFill(r.queue, ptr, []byte{0}, size, nil, nil)
	}
	launch := func(r *rig, k ur.Kernel) error {
		return r.EnqueueKernelLaunch(r.queue, k, nil, []int{1}, nil, nil, nil, nil)
	}
	for _, test := range []struct {
		kind    finding.Kind
		message string
		misuse  func(r *rig) error
	}{
		{finding.UseAfterFree, "urEnqueueUSMFill: usm#1 was already freed", func(r *rig) error { return fill(r, r.freedMemory(), 1) }},
		{finding.UseAfterFree, "urEnqueueMemBufferRead: usm#1 was already freed", func(r *rig) error {
			host := got(r.USMHostAlloc(r.context, nil, 0, 8))
			data := ur.Slice[byte](host, 8)
			r.ok(r.free(host))
			return r.EnqueueMemBufferRead(r.queue, r.bufferOf(counting(8)), true, 0, data, nil, nil)
		}},
		{finding.UseAfterFree, "urEnqueueKernelLaunch: argument 0 of kernel k is usm#1, which was already freed", func(r *rig) error {
			return launch(r, r.kernelOf(kernel.Declare("k"), r.freedMemory()))
		}},
		{finding.UseAfterFree, "urEnqueueKernelLaunch: argument 0 of kernel increment is mem#1, which was already released", func(r *rig) error {
			buffer := got(r.MemBufferCreate(r.context, 0, 8, nil))
			k := r.kernelOf(increment, buffer)
			r.ok(r.MemRelease(buffer))
			return launch(r, k)
		}},
		{finding.UseAfterFree, "urEnqueueEventsWait: event#1 was already released", func(r *rig) error {
			var e ur.Event
			r.ok(r.EnqueueEventsWait(r.queue, nil, &e))
			r.ok(r.EventRelease(e))
			return r.EnqueueEventsWait(r.queue, []ur.Event{e}, nil)
		}},
		{finding.DoubleFree, "urUSMFree: usm#1 was already freed", func(r *rig) error { return r.free(r.freedMemory()) }},
		{finding.WrongHandle, "urUSMFree: the pointer is at offset 4 of usm#1, not at its start", func(r *rig) error {
			return r.free(r.deviceMemory(8).Add(4))
		}},
		{finding.WrongHandle, "urUSMFree: host[8] is not a USM allocation", func(r *rig) error { return r.free(ur.PtrTo(counting(8))) }},
		{finding.OutOfBounds, "urEnqueueUSMFill: 8 bytes at offset 4 do not fit in usm#1, which has 8", func(r *rig) error {
			return fill(r, r.deviceMemory(8).Add(4), 8)
		}},
		{finding.OutOfBounds, "urEnqueueUSMFill: 1 bytes at offset -1 do not fit in usm#1, which has 8", func(r *rig) error {
			return fill(r, r.sharedMemory(8).Add(-1), 1)
		}},
		{finding.OutOfBounds, "urEnqueueUSMFill: 9 bytes at offset 0 do not fit in host memory, which has 8", func(r *rig) error {
			return fill(r, ur.PtrTo(counting(8)), 9)
		}},
		{finding.OutOfBounds, "urEnqueueUSMFill: 0x10 points into no allocation", func(r *rig) error { return fill(r, ur.PtrAt(16), 1) }},
		{finding.WrongContext, "urUSMFree: usm#1 belongs to context#2, but is used in context#1", func(r *rig) error {
			return r.free(r.elsewhere().deviceMemory(8))
		}},
		{finding.WrongContext, "urEnqueueUSMFill: usm#1 belongs to context#2, but is used in context#1", func(r *rig) error {
			return fill(r, r.elsewhere().deviceMemory(8), 1)
		}},
		{finding.WrongContext, "urEnqueueKernelLaunch: kernel#1 belongs to context#2, but is used in context#1", func(r *rig) error {
			return launch(r, r.elsewhere().kernelOf(kernel.Declare("k")))
		}},
		{finding.WrongContext, "urKernelSetArgMemObj: mem#1 belongs to context#2, but is used in context#1", func(r *rig) error {
			return r.KernelSetArgMemObj(r.kernelOf(increment), 0, nil, r.elsewhere().bufferOf(counting(1)))
		}},
	} {
		t.Run(test.message, func(t *testing.T) {
			r := newRig(t)
			assert.Error(t, test.misuse(r))
			assert.Contains(t, r.claimOne(test.kind, test.message), "findings_test.go")
		})
	}
}

func TestARaceNamesBothCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	memory := r.deviceMemory(16)
	r.ok(r.wait(r.fill(r.queue, memory, 0, 16)))
	r.fill(r.queue, memory.Add(3), 1, 8)
	r.launch(r.newQueue(0), r.kernelOf(increment, memory), 4)
	r.ok(r.QueueFlush(r.queue))
	report := r.claimOne(finding.DataRace, "kernel increment on queue#2 reads bytes 3 to 3 of usm#1, which urEnqueueUSMFill on queue#1 writes, and nothing orders the two")
	for _, note := range []string{"kernel increment on queue#2 was enqueued at", "urEnqueueUSMFill on queue#1 was enqueued at", "usm#1 was made at"} {
		assert.Contains(t, report, note)
	}
}

func TestARaceLateInALongRunStillNamesItsLines(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.On.EnqueueUSMFill.Before(func(*ur.EnqueueUSMFillParams) error { return nil })
	for range 5000 {
		r.ok(r.EnqueueEventsWait(r.queue, nil, nil))
	}
	q, memory := r.newQueue(outOfOrder), r.deviceMemory(1)
	r.fill(q, memory, 1, 1)
	r.ok(r.EnqueueUSMFill(q, memory, []byte{2}, 1, nil, nil))
	r.ok(r.QueueFinish(q))
	found := r.Claim(finding.DataRace)
	require.Len(t, found, 1)
	require.Len(t, found[0].Notes, 3)
	assert.Contains(t, found[0].Notes[0].Stack[0].File, "findings_test.go")
	assert.Contains(t, found[0].Notes[1].Stack[0].File, "rig_test.go")
}

func TestARaceAmongThousandsOfLikeCommandsNamesTheRightOne(t *testing.T) {
	t.Parallel()
	const count, odd = 20_000, 5000
	r := newRig(t)
	memory := r.deviceMemory(count)
	var line int
	for i := range count {
		if i == odd {
			_, _, line, _ = runtime.Caller(0)
			r.ok(r.EnqueueUSMFill(r.queue, memory.Add(i), []byte{2}, 1, nil, nil))
		} else {
			r.ok(r.EnqueueUSMFill(r.queue, memory.Add(i), []byte{1}, 1, nil, nil))
		}
	}
	r.ok(r.wait(r.fill(r.newQueue(0), memory.Add(odd), 3, 1)))
	found := r.Claim(finding.DataRace)
	require.Len(t, found, 1)
	assert.Equal(t, line+1, found[0].Notes[1].Stack[0].Line)
}

func TestWhatOrdersTwoCommands(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		between func(r *rig, first ur.Event)
		races   bool
	}{
		"a wait":            {func(r *rig, e ur.Event) { r.ok(r.wait(e)) }, false},
		"a finish":          {func(r *rig, _ ur.Event) { r.ok(r.QueueFinish(r.queue)) }, false},
		"a later wait":      {func(r *rig, _ ur.Event) { r.download(r.deviceMemory(1), 1) }, false},
		"a poll that ended": {func(r *rig, e ur.Event) { r.poll(e); r.poll(e) }, false},
		"one poll":          {func(r *rig, e ur.Event) { r.poll(e) }, true},
		"a flush":           {func(r *rig, _ ur.Event) { r.ok(r.QueueFlush(r.queue)) }, true},
		"a drain":           {func(r *rig, _ ur.Event) { r.ok(r.Sim.Drain(r.queue)) }, true},
		"another's wait":    {func(r *rig, _ ur.Event) { r.ok(r.wait(r.marker(r.newQueue(0)))) }, true},
	} {
		r := newRig(t)
		host, other := ur.PtrTo(make([]byte, 1)), r.newQueue(0)
		test.between(r, r.fill(r.queue, host, 1, 1))
		r.fill(other, host, 2, 1)
		r.ok(r.QueueFlush(other))
		assert.Equal(t, test.races, len(r.Claim(finding.DataRace)) > 0, name)
	}
}

func TestAtomicsOfUnorderedKernelsDoNotRace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	q, counter := r.newQueue(outOfOrder), r.sharedMemory(4)
	ur.Slice[int32](counter, 1)[0] = 0
	count := r.kernelOf(kernel.New("count", func(_ *kernel.Item, args struct{ N kernel.Global[int32] }) {
		kernel.AtomicAt(args.N, 0, kernel.Relaxed).Add(1)
	}), counter)
	r.launch(q, count, 8)
	r.launch(q, count, 8)
	r.ok(r.QueueFlush(q))
	assert.Empty(t, r.Findings())
	assert.Equal(t, ur.BytesOf(int32(16)), r.download(counter, 4))
	assert.NotEmpty(t, r.Claim(finding.DataRace))
}

func TestKernelsFindBadMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	fresh, copied := r.deviceMemory(1), r.deviceMemory(1)
	r.ok(r.EnqueueUSMMemcpy(r.queue, true, copied, fresh, 1, nil, nil))
	assert.Empty(t, r.Findings(), "copying is no use")
	r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, copied), 1)))
	require.Len(t, r.Claim(finding.Uninitialized), 1)

	r.launch(r.queue, r.kernelOf(kernel.Declare("init"), fresh), 1)
	r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, fresh), 2)))
	require.NotEmpty(t, r.Claim(finding.OutOfBounds))
	r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, r.freedMemory()), 1)))
	require.NotEmpty(t, r.Claim(finding.UseAfterFree))
}

func TestKernelsKeepToTheirOwnContext(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, ur.BytesOf(r.elsewhere().sharedMemory(1).Addr())), 1)))
	r.claimOne(finding.WrongContext, "kernel increment on queue#1 uses usm#1, which belongs to context#2, in context#1")
}

func TestUnfreedMemoryLeaks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8))
	assert.Error(t, r.Close())
	assert.Contains(t, r.claimOne(finding.Leak, "usm#1 was never freed"), "findings_test.go")
}

func TestObjectsThatOutliveTheAdapter(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok(r.AdapterRelease(r.adapter))
	assert.Regexp(t, `(?s)context#1 was never released.*not before the last urAdapterRelease.*queue#1 was never released`, r.Claim(finding.Leak))
	got(info.Get(r, r.context, info.ContextNumDevices))
	r.claimOne(finding.UseAfterFree, "urContextGetInfo: context#1 has outlived its adapter")
	assert.Error(t, r.Close())
	assert.Len(t, r.Claim(finding.UseAfterFree), 2)
}

func TestALeakThatOutlivesTheAdapterIsOneFinding(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	adapter := got(m.AdapterGet())[0]
	devices := got(m.DeviceGet(got(m.PlatformGet(adapter))[0], ur.DeviceTypeAll))
	for range 10 {
		got(m.ContextCreate(devices, nil))
	}
	assert.NoError(t, m.AdapterRelease(adapter))
	assert.NoError(t, m.AdapterRelease(got(m.AdapterGet())[0]))
	got(m.AdapterGet())
	got(m.ContextCreate(devices, nil))
	assert.Error(t, m.Close())
	if leaks := m.Claim(finding.Leak); assert.Len(t, leaks, 2) {
		assert.Regexp(t, `(?s)context#1 was never released \(10 times\).*the same goes for context#2.*the last urAdapterRelease`, leaks[0].Error())
		assert.Equal(t, "context#11 was never released", leaks[1].Message)
	}
}
