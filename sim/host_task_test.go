package sim_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
)

func TestAHostTaskRunsInItsQueuesOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data := r.sharedMemory(1)
	r.fill(r.queue, data, 20, 1)
	r.ok(r.EnqueueHostTaskExp(r.queue, func() { ur.Slice[byte](data, 1)[0] *= 2 }, nil, nil, nil))
	r.launch(r.queue, r.kernelOf(increment, data), 1)
	assert.Equal(t, []byte{41}, r.download(data, 1))
}

func TestAHostTaskMayTellAnotherThreadThatEarlierCommandsAreDone(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		data, other, done := r.deviceMemory(2), r.newQueue(0), make(chan struct{})
		r.fill(r.queue, data, 1, 1)
		r.ok(r.EnqueueHostTaskExp(r.queue, func() { close(done) }, nil, nil, nil))
		r.fill(r.queue, data.Add(1), 1, 1)
		<-done // No call asks for the task to run.
		r.fill(other, data, 2, 2)
		r.ok(r.QueueFlush(other))
		r.claimOne(finding.DataRace, "urEnqueueUSMFill on queue#2 writes bytes 1 to 1 of usm#1, which urEnqueueUSMFill on queue#1 writes, and nothing orders the two")
	})
}

func TestAHostTaskCannotWaitForTheDevice(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.ok(r.EnqueueHostTaskExp(r.queue, func() { assert.ErrorIs(t, r.QueueFinish(r.queue), ur.ErrDeviceLost) }, nil, nil, nil))
		r.ok(r.QueueFinish(r.queue))
		r.claimOne(finding.Deadlock, "urQueueFinish: it waits for the device from inside a host task")
	})
}

func TestAFreeRunsPendingHostTasksFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, ran := got(r.USMHostAlloc(r.context, nil, 0, 1)), false
	r.ok(r.EnqueueHostTaskExp(r.queue, func() { ur.Slice[byte](data, 1)[0], ran = 1, true }, nil, nil, nil))
	r.ok(r.free(data))
	assert.True(t, ran)
}

func TestAHostTaskAfterAFailureDoesNotRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	gate := r.userEvent()
	r.ok(r.EnqueueHostTaskExp(r.queue, func() { t.Error("it ran") }, nil, []ur.Event{gate}, nil))
	r.ok(r.Sim.FailEvent(gate, nil))
	assert.ErrorIs(t, r.QueueFinish(r.queue), ur.ErrInEventListExecStatus)
}
