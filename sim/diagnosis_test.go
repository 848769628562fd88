package sim_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestARefusalIsAPlainCodeWithAReason(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Tiny()))
	p := r.programOf([]byte("any bytes"))
	r.refused(errorOf(r.KernelCreate(p, "scale")), ur.ErrInvalidProgramExecutable, "program#1 is not built")
	r.ok(r.ProgramBuild(r.context, p, ""))
	r.refused(errorOf(r.KernelCreate(p, "scale")), ur.ErrInvalidKernelName, "no Go kernel was given to urmock.WithKernels")

	k := r.kernelOf(kernel.New("scale", func(*kernel.Item, struct{ N int32 }) {}))
	launch := func(global, local int) error {
		return r.EnqueueKernelLaunch(r.queue, k, nil, []int{global}, []int{local}, nil, nil, nil)
	}
	r.refused(errorOf(r.KernelCreate(p, "scal")), ur.ErrInvalidKernelName, `urKernelCreate: unknown kernel "scal"; did you mean "scale"?`)
	r.refused(r.KernelSetArgValue(k, 0, nil, ur.BytesOf(3)), ur.ErrInvalidKernelArgumentSize, "argument 0 (N) of kernel scale takes 4 bytes, got 8")
	r.refused(r.KernelSetArgLocal(k, 0, 4, nil), ur.ErrInvalidKernelArgs, `is of the kind "value", got "local memory"`)
	r.refused(r.KernelSetArgLocal(k, 1, 4, nil), ur.ErrInvalidKernelArgumentIndex, "no argument 1")
	r.refused(launch(1, 1), ur.ErrInvalidKernelArgs, "argument 0 (N) of kernel scale was never set")
	r.refused(launch(64, 64), ur.ErrInvalidWorkGroupSize, "the local size is 64 in dimension 0, where the device allows 1 to 16")
	r.refused(launch(10, 4), ur.ErrInvalidWorkGroupSize, "the local size 4 does not divide the global size 10")

	allocate := func(size int) error { return errorOf(r.USMDeviceAlloc(r.context, r.device, nil, 0, size)) }
	const most = 256 << 10
	r.refused(allocate(most+1), ur.ErrInvalidUSMSize, "device#1 allocates 1 to 262144 bytes at a time")
	buffer := r.bufferOf(make([]byte, 8))
	r.refused(r.EnqueueMemBufferRead(r.queue, buffer, true, 4, make([]byte, 8), nil, nil), ur.ErrInvalidSize, "8 bytes at offset 4 do not fit in mem#1, which has 8")
	for got(info.Get(r, r.device, info.DeviceGlobalMemFree)) >= most {
		r.deviceMemory(most)
	}
	r.refused(allocate(most), ur.ErrOutOfDeviceMemory, "262144 bytes do not fit in device#1")
	r.refused(r.QueueFinish(0), ur.ErrInvalidNullHandle, "urQueueFinish: the specification refuses a call with queue == 0")
	broken := r.programOf([]byte{3, 2, 0x23, 7})
	r.refused(r.ProgramBuild(r.context, broken, ""), ur.ErrProgramBuildFailure, got(info.Get(r, broken, info.ProgramBuildLog.For(r.device))))
}

func TestARestoredDeviceServesOnlyNewContexts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok(r.Sim.RestoreDevice(r.device))
	for range 2 {
		pending := r.fill(r.queue, r.deviceMemory(1), 1, 1)
		r.ok(r.Sim.LoseDevice(r.device))
		meanwhile := r.newContext()
		r.ok(r.Sim.RestoreDevice(r.device))

		assert.True(t, got(info.Get(r, r.device, info.DeviceAvailable)))
		assert.Equal(t, ur.ErrDeviceLost, r.wait(pending))
		assert.Equal(t, ur.ErrDeviceLost, r.QueueFlush(r.queue))
		assert.Equal(t, ur.ErrDeviceLost, errorOf(r.USMDeviceAlloc(r.context, r.device, nil, 0, 1)))
		assert.Equal(t, ur.ErrDeviceLost, errorOf(r.QueueCreate(meanwhile, r.device, nil)))

		r = r.elsewhere()
		data := r.deviceMemory(1)
		r.fill(r.queue, data, 7, 1)
		assert.Equal(t, []byte{7}, r.download(data, 1))
	}
}

// reader loads its byte.
var reader = kernel.New("reader", func(it *kernel.Item, args struct{ In kernel.Global[byte] }) { args.In.Load(it.GlobalID(0)) })

func TestAMissingWaitBetweenQueuesPairsEachWriteWithItsReader(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, compute := r.deviceMemory(4), r.newQueue(0)
	k := r.kernelOf(reader, data)
	r.fill(r.queue, data, 1, 4)
	first := r.launch(compute, k, 4)
	r.fill(r.queue, data, 2, 4, first)
	r.launch(compute, k, 4)
	r.ok(r.QueueFinish(compute))
	r.ok(r.QueueFinish(r.queue))

	// The four commands are on four lines in a row.
	lineOf := func(note finding.Note) int {
		for _, frame := range note.Stack {
			if frame.Function == "sim_test."+t.Name() {
				return frame.Line
			}
		}
		return 0
	}
	races := r.Claim(finding.DataRace)
	require.Len(t, races, 2)
	start := lineOf(races[0].Notes[0])
	assert.Equal(t, []int{start + 1, start + 2, start + 3}, []int{lineOf(races[0].Notes[1]), lineOf(races[1].Notes[0]), lineOf(races[1].Notes[1])})
	assert.Contains(t, r.Claim(finding.Uninitialized)[0].Error(), "urEnqueueUSMFill on queue#1 writes bytes that it read, but has yet to run")
}

func TestAnUninitialisedLoadNamesItsArgumentAndOffset(t *testing.T) {
	t.Parallel()
	for k, want := range map[*kernel.Kernel]string{&reader: "argument 0 (In) of kernel reader", &increment: "argument 0 (Data) of kernel increment"} {
		r := newRig(t)
		data := r.deviceMemory(512)
		r.fill(r.queue, data, 1, 12)
		r.ok(r.wait(r.launch(r.queue, r.kernelOf(*k, data), 13)))
		report := fmt.Sprint(r.Claim(finding.Uninitialized))
		assert.Contains(t, report, want+" points into usm#1")
		assert.Contains(t, report, "at offset 12 of usm#1")
		assert.NotContains(t, report, "has yet to run")
	}
}

func (r *rig) copyLater(dst, src ur.Ptr, size int) {
	r.ok(r.EnqueueUSMMemcpy(r.queue, false, dst, src, size, nil, nil))
}

func TestHintsAtAMissingWaitOnTheHost(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		run   func(*rig)
		stale bool
	}{
		"a source is left alone": {run: func(r *rig) { r.copyLater(r.deviceMemory(1), ur.PtrTo([]byte{1}), 1) }},
		"a download blocks":      {run: func(r *rig) { r.download(r.deviceMemory(1), 1) }},
		"a kernel writes":        {run: func(r *rig) { r.launch(r.queue, r.kernelOf(increment, r.sharedMemory(1)), 1) }, stale: true},
		"a download feeds an upload": {run: func(r *rig) {
			staging := ur.PtrTo(make([]byte, 1))
			r.copyLater(staging, r.deviceMemory(1), 1)
			r.copyLater(r.deviceMemory(1), staging, 1)
		}, stale: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			test.run(r)
			r.ok(r.QueueFlush(r.queue))
			hints := fmt.Sprint(friend.Of(r.Sim).Hints())
			assert.Equal(t, test.stale, strings.Contains(hints, "the host would have read the old bytes"), hints)
		})
	}
}

func TestTheHostMayFillASourceBeforeItLetsTheCopyGo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source, data, ready := make([]byte, 64), r.deviceMemory(64), r.userEvent()
	var host sync.WaitGroup
	host.Go(func() {
		source[0] = 1
		assert.NoError(t, r.Sim.CompleteEvent(ready))
	})
	r.ok(r.EnqueueUSMMemcpy(r.queue, false, data, ur.PtrTo(source), 64, []ur.Event{ready}, nil))
	assert.Equal(t, []byte{1}, r.download(data, 1))
	host.Wait()
}
