package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (r *rig) reusableEvent(flags ur.EventFlags) ur.Event {
	return own(r, r.EventRelease, got(r.EventCreateExp(r.context, r.device, &ur.EventDesc{Flags: flags})))
}

func (r *rig) signal(q ur.Queue, e ur.Event) {
	output := e
	r.ok(r.EnqueueEventsWaitWithBarrierExt(q, nil, nil, &output))
	assert.Equal(r.t, e, output)
}

func (r *rig) commandBuffer() ur.CommandBuffer {
	return own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{IsUpdatable: true})))
}

func TestAReusableEventStandsForItsLatestSignal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	e, data, other := r.reusableEvent(0), r.sharedMemory(2), r.newQueue(0)
	assert.Equal(t, ur.EventStatusComplete, r.poll(e))
	for value := range byte(3) {
		r.fill(r.queue, data, value, 1)
		r.signal(r.queue, e)
		assert.Equal(t, ur.EventStatusQueued, got(r.Sim.Status(e)))
		r.ok(r.wait(e))
		assert.Equal(t, value, ur.Slice[byte](data, 1)[0])
	}

	// A wait list takes the signal of that moment.
	r.fill(r.queue, data, 1, 1)
	r.signal(r.queue, e)
	r.fill(other, data, 2, 2, e)
	r.fill(r.queue, data.Add(1), 3, 1)
	r.signal(r.queue, e)
	r.ok(r.QueueFlush(other))
	r.claimOne(finding.DataRace, "urEnqueueUSMFill on queue#1 writes bytes 1 to 1 of usm#1, which urEnqueueUSMFill on queue#2 writes, and nothing orders the two")
}

func TestABarrierReplacesAnyOtherEventInItsOutput(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, old := range []ur.Event{r.marker(r.queue), 0xdead} {
		output := old
		r.ok(r.EnqueueEventsWaitWithBarrierExt(r.queue, nil, nil, &output))
		assert.NotEqual(t, old, output)
		r.ok(r.EventRelease(output))
	}
}

func TestAHookThatFailsASignalLeavesTheEventAlive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	e := r.reusableEvent(0)
	r.On.EnqueueEventsWaitWithBarrierExt.After(func(*ur.EnqueueEventsWaitWithBarrierExtParams) error { return ur.ErrOutOfResources })
	assert.Equal(t, ur.ErrOutOfResources, r.EnqueueEventsWaitWithBarrierExt(r.queue, nil, nil, &e))
	assert.EqualValues(t, 1, got(info.Get(r, e, info.EventReferenceCount)))
}

func TestAReusableEventIsProfiledIfItOrItsQueueIs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	end := func(e ur.Event) error {
		r.ok(r.wait(e))
		_, err := info.Get(r, e, info.ProfilingCommandEnd)
		return err
	}
	plain, profiled := r.reusableEvent(0), r.reusableEvent(ur.EventFlagEnableProfiling)
	assert.ErrorIs(t, end(profiled), ur.ErrProfilingInfoNotAvailable, "it was never signalled")
	r.signal(r.queue, plain)
	r.signal(r.queue, profiled)
	assert.ErrorIs(t, end(plain), ur.ErrProfilingInfoNotAvailable)
	assert.NoError(t, end(profiled))
	r.signal(r.newQueue(ur.QueueFlagProfilingEnable), plain)
	assert.NoError(t, end(plain))
}

func TestTheNodesOfACommandBufferWaitForEventsAndSignalThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b, src, dst, producer := r.commandBuffer(), r.sharedMemory(1), r.sharedMemory(1), r.newQueue(0)
	var node ur.CommandBufferCommand
	copied := r.event(func(e *ur.Event) error {
		return r.CommandBufferAppendUSMMemcpyExp(b, dst, src, 1, nil, []ur.Event{r.fill(producer, src, 1, 1)}, nil, e, &node)
	})
	r.refused(r.CommandBufferUpdateWaitEventsExp(node, []ur.Event{copied}), ur.ErrInvalidOperation, "finalized")
	r.ok(r.CommandBufferFinalizeExp(b))
	assert.Equal(t, ur.EventStatusComplete, r.poll(copied), "it has yet to be enqueued")

	r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
	r.ok(r.wait(copied))
	assert.Equal(t, []byte{1}, ur.Slice[byte](dst, 1))

	r.refused(r.CommandBufferUpdateWaitEventsExp(node, nil), ur.ErrInvalidEventWaitList, "waits for 1 events, not 0")
	r.ok(r.CommandBufferUpdateWaitEventsExp(node, []ur.Event{r.fill(producer, src, 2, 1)}))
	copiedAgain := own(r, r.EventRelease, got(r.CommandBufferUpdateSignalEventExp(node)))
	r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
	r.ok(r.wait(copied))
	assert.Equal(t, []byte{1}, got(r.Sim.ReadUSM(dst, 1)), "the old event stands for the old run")
	r.ok(r.wait(copiedAgain))
	assert.Equal(t, []byte{2}, ur.Slice[byte](dst, 1))
}

func TestANullNativeHandleGivesACompleteEventOnLevelZero(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	e := own(r, r.EventRelease, got(r.EventCreateWithNativeHandle(0, r.context, nil)))
	assert.Equal(t, ur.EventStatusComplete, r.poll(e))
	r.ok(r.wait(r.marker(r.queue, e)))
}

func TestACommandsHandleEndsWithItsBuffer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{IsUpdatable: true}))
	var node ur.CommandBufferCommand
	r.ok(r.CommandBufferAppendUSMFillExp(b, r.deviceMemory(1), []byte{1}, 1, nil, nil, nil, nil, &node))
	buffer := r.Handles.Find(handles.Handle(node)).Parent()
	assert.Equal(t, handles.Handle(b), buffer.Handle())
	r.ok(r.CommandBufferReleaseExp(b))
	assert.False(t, buffer.Alive())
}
