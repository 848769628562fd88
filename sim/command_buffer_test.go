package sim_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

type syncPoints = []ur.CommandBufferSyncPoint

func (s *stage) newCommandBuffer(desc ur.CommandBufferDesc) ur.CommandBuffer {
	return got(s.CommandBufferCreateExp(s.context, s.device, &desc))
}

func TestCommandBufferRunsAgainAndAgain(t *testing.T) {
	s := newStage(t, nil)
	ptr := s.deviceInts(s.device, 0, 0)
	k := s.newAdder(ptr, 1)
	b := s.newCommandBuffer(ur.CommandBufferDesc{IsInOrder: true, EnableProfiling: true})
	s.ok(s.CommandBufferAppendKernelLaunchExp(b, k, []int{0}, []int{2}, nil, nil, nil, nil, nil, nil, nil))
	s.ok(s.KernelSetArgValue(k, 1, nil, ur.BytesOf(int32(10))))
	s.ok(s.CommandBufferAppendKernelLaunchExp(b, k, []int{0}, []int{1}, nil, nil, nil, nil, nil, nil, nil))
	assert.ErrorIs(t, s.EnqueueCommandBufferExp(s.queue, b, nil, nil), ur.ErrInvalidOperation)
	s.ok(s.CommandBufferFinalizeExp(b))
	assert.ErrorIs(t, s.CommandBufferAppendUSMFillExp(b, ptr, []byte{0}, 1, nil, nil, nil, nil, nil), ur.ErrInvalidOperation)
	s.ok(s.KernelRelease(k))

	// Runs follow each other even on queues that nothing else orders.
	var done ur.Event
	s.ok(s.EnqueueCommandBufferExp(s.newQueue(s.device, 0), b, nil, nil))
	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, &done))
	assert.Equal(t, []int32{22, 2}, s.readInts(ptr, 2))
	assert.Equal(t, ur.CommandEnqueueCommandBufferExp, answerOf(s, done, info.EventCommandType))
	assert.Less(t, answerOf(s, done, info.ProfilingCommandStart), answerOf(s, done, info.ProfilingCommandEnd))

	s.ok(s.EnqueueCommandBufferExp(s.newQueue(s.device, 0), b, nil, nil))
	s.ok(s.CommandBufferReleaseExp(b))
	assert.Equal(t, []int32{33, 3}, s.readInts(ptr, 2), "the release waits")
}

func TestMissingSyncPointIsARace(t *testing.T) {
	s := newStage(t, nil)
	ptr, result := s.deviceInts(s.device, 0), []int32{0}
	run := func(ordered bool) {
		b := s.newCommandBuffer(ur.CommandBufferDesc{})
		after := make(syncPoints, 1)
		s.ok(s.CommandBufferAppendUSMFillExp(b, ptr, ur.BytesOf(int32(7)), 4, nil, nil, &after[0], nil, nil))
		assert.ErrorIs(t, s.CommandBufferAppendUSMPrefetchExp(b, ptr, 4, 0, syncPoints{9}, nil, nil, nil, nil), ur.ErrInvalidCommandBufferSyncPointExp)
		s.ok(s.CommandBufferAppendUSMAdviseExp(b, ptr, 4, 0, after, nil, &after[0], nil, nil))
		if !ordered {
			after = nil
		}
		s.ok(s.CommandBufferAppendUSMMemcpyExp(b, ur.PtrTo(result), ptr, 4, after, nil, nil, nil, nil))
		s.ok(s.CommandBufferFinalizeExp(b))
		s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
		s.ok(s.QueueFinish(s.queue))
	}
	run(true)
	assert.Equal(t, []int32{7}, result)
	assert.Empty(t, s.findings)
	run(false)
	s.found(finding.DataRace, "urCommandBufferAppendUSMFillExp")
}

func TestCommandBufferKeepsItsBuffers(t *testing.T) {
	s := newStage(t, profile.Tiny())
	x, y := got(s.MemBufferCreate(s.context, 0, 8, nil)), got(s.MemBufferCreate(s.context, 0, 8, nil))
	b := s.newCommandBuffer(ur.CommandBufferDesc{IsInOrder: true})
	var zero ur.RectOffset
	column, whole, part := ur.RectRegion{Width: 1, Height: 2, Depth: 1}, make([]byte, 8), make([]byte, 2)
	s.ok(s.CommandBufferAppendMemBufferWriteExp(b, x, 0, []byte("abcdefgh"), nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferAppendMemBufferFillExp(b, y, []byte("."), 0, 8, nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferAppendMemBufferCopyExp(b, x, y, 6, 2, 2, nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferAppendMemBufferCopyRectExp(b, x, y, ur.RectOffset{X: 1}, zero, column, 2, 0, 4, 0, nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferAppendMemBufferWriteRectExp(b, y, ur.RectOffset{X: 1}, zero, column, 4, 0, 0, 0, ur.PtrTo([]byte("XY")), nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferAppendMemBufferReadExp(b, y, 0, whole, nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferAppendMemBufferReadRectExp(b, x, zero, zero, column, 4, 0, 0, 0, ur.PtrTo(part), nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferFinalizeExp(b))
	s.ok(s.MemRelease(x))
	s.ok(s.MemRelease(y))

	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
	s.ok(s.CommandBufferReleaseExp(b))
	assert.Equal(t, "bXghdY..", string(whole))
	assert.Equal(t, "ae", string(part))
	assert.EqualValues(t, 1<<20, answerOf(s, s.device, info.DeviceGlobalMemFree))
}

func TestCommandBufferOutlivesItsMemory(t *testing.T) {
	s := newStage(t, nil)
	ptr, b := s.deviceInts(s.device, 0), s.newCommandBuffer(ur.CommandBufferDesc{})
	s.ok(s.CommandBufferAppendUSMFillExp(b, ptr, []byte{1}, 4, nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferFinalizeExp(b))
	s.ok(s.USMFree(s.context, ptr))
	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
	assert.Error(t, s.QueueFinish(s.queue))
	s.found(finding.UseAfterFree, "usm#1")
}

func TestCommandBufferRecoversFromAFailedRun(t *testing.T) {
	s := newStage(t, nil)
	ptr, b := s.deviceInts(s.device, 0), s.newCommandBuffer(ur.CommandBufferDesc{})
	s.ok(s.CommandBufferAppendKernelLaunchExp(b, s.newAdder(ptr, 1), []int{0}, []int{1}, nil, nil, nil, nil, nil, nil, nil))
	s.ok(s.CommandBufferFinalizeExp(b))
	gate := got(s.machine.NewEvent(s.context))
	s.ok(s.EnqueueCommandBufferExp(s.queue, b, []ur.Event{gate}, nil))
	s.ok(s.machine.FailEvent(gate, nil))
	assert.Error(t, s.QueueFinish(s.queue))

	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
	assert.Equal(t, []int32{1}, s.readInts(ptr, 1))
}

func TestCommandBufferIsSafeToShare(t *testing.T) {
	const goroutines, runs = 4, 50
	s := newStage(t, nil)
	ptr, b := s.deviceInts(s.device, 0), s.newCommandBuffer(ur.CommandBufferDesc{IsUpdatable: true})
	update := []ur.CommandBufferUpdateKernelLaunchDesc{{NewWorkDim: 1}}
	s.ok(s.CommandBufferAppendKernelLaunchExp(b, s.newAdder(ptr, 1), []int{0}, []int{1}, nil, nil, nil, nil, nil, nil, &update[0].Command))
	s.ok(s.CommandBufferFinalizeExp(b))
	var group sync.WaitGroup
	for range goroutines {
		q := s.newQueue(s.device, 0)
		group.Go(func() {
			for range runs {
				assert.NoError(t, s.EnqueueCommandBufferExp(q, b, nil, nil))
				assert.NoError(t, s.CommandBufferUpdateKernelLaunchExp(b, update))
			}
			assert.NoError(t, s.QueueFinish(q))
		})
	}
	group.Wait()
	assert.Equal(t, []int32{goroutines * runs}, s.readInts(ptr, 1))
}

func TestUpdateChangesOnlyLaterRuns(t *testing.T) {
	type update = ur.CommandBufferUpdateKernelLaunchDesc
	s := newStage(t, nil)
	first, second := s.deviceInts(s.device, 0, 0, 0), s.deviceInts(s.device, 0, 0, 0)
	add := s.newAdder(first, 1)
	measure := s.newKernel(kernel.New("measure", func(_ *kernel.Item, args struct {
		X kernel.Global[int32]
		L kernel.Local[byte]
	},
	) {
		args.X.Store(0, int32(args.L.Len()))
	}))
	b := s.newCommandBuffer(ur.CommandBufferDesc{IsUpdatable: true})
	var command ur.CommandBufferCommand
	s.ok(s.CommandBufferAppendKernelLaunchExp(b, add, []int{0}, []int{1}, nil, []ur.Kernel{measure}, nil, nil, nil, nil, &command))
	change := func(u update) error {
		u.Command, u.NewWorkDim = command, max(u.NewWorkDim, 1)
		return s.CommandBufferUpdateKernelLaunchExp(b, []update{u})
	}
	assert.ErrorIs(t, change(update{}), ur.ErrInvalidOperation)
	s.ok(s.CommandBufferFinalizeExp(b))

	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
	toSecond := []ur.CommandBufferUpdatePointerArgDesc{{NewPointerArg: second}}
	s.ok(change(update{
		NewPointerArgList:   toSecond,
		NewValueArgList:     []ur.CommandBufferUpdateValueArgDesc{{ArgIndex: 1, NewValueArg: ur.BytesOf(int32(5))}},
		NewGlobalWorkOffset: []int{1}, NewGlobalWorkSize: []int{2},
	}))
	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
	s.ok(change(update{
		NewKernel: measure, NewPointerArgList: toSecond, NewGlobalWorkSize: []int{1},
		NewValueArgList: []ur.CommandBufferUpdateValueArgDesc{{ArgIndex: 1, NewValueArg: make([]byte, 48)}},
	}))
	s.ok(s.EnqueueCommandBufferExp(s.queue, b, nil, nil))
	assert.Equal(t, []int32{1, 0, 0}, s.readInts(first, 3))
	assert.Equal(t, []int32{48, 5, 5}, s.readInts(second, 3))

	assert.ErrorIs(t, change(update{NewKernel: s.newAdder(first, 1)}), ur.ErrInvalidValue)
	assert.ErrorIs(t, change(update{NewWorkDim: 2}), ur.ErrInvalidValue)
	assert.ErrorIs(t, change(update{NewLocalWorkSize: []int{2}}), ur.ErrInvalidWorkGroupSize)
	friend.Of(s.machine).Enforce(info.DeviceCommandBufferUpdateCapabilitiesExp.Query(), info.Encode(ur.DeviceCommandBufferUpdateCapabilityFlagKernelArguments))
	assert.ErrorIs(t, change(update{NewKernel: add}), ur.ErrUnsupportedFeature)
}

func TestWhatRunsDuringAnEnqueueMayEnqueueTheSameBuffer(t *testing.T) {
	t.Parallel()
	const nodes = 1100 // more than may be pending, so some run under every schedule
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)} {
		r := newRig(t, urmock.WithSchedule(schedule))
		counter := r.sharedMemory(1)
		r.fill(r.queue, counter, 0, 1)
		k := r.kernelOf(increment, counter)
		b := own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{IsInOrder: true})))
		for range nodes {
			r.ok(r.CommandBufferAppendKernelLaunchExp(b, k, []int{0}, []int{1}, nil, nil, nil, nil, nil, nil, nil))
		}
		r.ok(r.CommandBufferFinalizeExp(b))

		again := true
		r.Sim.Observe(func(sim.Completed) {
			if again {
				again = false
				r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
			}
		})
		r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
		assert.False(t, again, schedule)
		assert.Equal(t, []byte{2 * nodes % 256}, r.download(counter, 1), schedule)
	}
}

// The specification has these checks only for the commands' twins in a queue.
func TestMalformedNodesAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{})))
	buffer, host := r.bufferOf(counting(64)), ur.PtrTo(counting(64))
	for _, pattern := range [][]byte{{}, counting(3)} {
		assert.ErrorIs(t, r.CommandBufferAppendMemBufferFillExp(b, buffer, pattern, 0, 8, nil, nil, nil, nil, nil), ur.ErrInvalidSize)
	}
	read := func(region ur.RectRegion, rowPitch, slicePitch, hostRowPitch int) error {
		return r.CommandBufferAppendMemBufferReadRectExp(b, buffer, ur.RectOffset{}, ur.RectOffset{}, region, rowPitch, slicePitch, hostRowPitch, 0, host, nil, nil, nil, nil, nil)
	}
	box := ur.RectRegion{Width: 4, Height: 2, Depth: 2}
	r.ok(read(box, 4, 8, 4))
	for _, err := range []error{read(box, 3, 8, 4), read(box, 4, 7, 4), read(box, 4, 8, 3), read(ur.RectRegion{}, 0, 0, 0)} {
		assert.ErrorIs(t, err, ur.ErrInvalidSize)
	}
}
