package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
)

func TestADeviceWaitCoversEveryQueueThatTheDeviceHasHad(t *testing.T) {
	t.Parallel()
	const queues = 100 // The machine forgets most of them before the wait.
	r := newRig(t)
	data := r.sharedMemory(queues + 1)
	for i := range queues {
		q := got(r.QueueCreate(r.context, r.device, &ur.QueueProperties{Flags: outOfOrder * ur.QueueFlags(i%2)}))
		r.ok(r.EnqueueUSMFill(q, data.Add(i), []byte{byte(i)}, 1, nil, nil))
		r.ok(r.QueueRelease(q))
	}
	r.fill(r.elsewhere().queue, data.Add(queues), queues, 1)
	r.ok(r.DeviceWaitExp(r.device))
	assert.Equal(t, counting(queues+1), ur.Slice[byte](data, queues+1))
	r.ok(r.wait(r.fill(r.queue, data, 0, queues+1))) // It races with none of them.
}

func TestADeviceWaitCoversSubDevicesButNotSiblings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	halves := got(r.DevicePartition(r.device, &ur.DevicePartitionProperties{Properties: []ur.DevicePartitionProperty{
		{Type: ur.DevicePartitionEqually, Value: ur.DevicePartitionValue{Equally: 16}},
	}}))
	for _, half := range halves {
		own(r, r.DeviceRelease, half)
	}
	data, second := r.sharedMemory(2), own(r, r.QueueRelease, got(r.QueueCreate(r.context, halves[1], nil)))

	r.fill(second, data, 1, 1)
	r.ok(r.DeviceWaitExp(r.device))
	r.fill(second, data.Add(1), 1, 1)
	r.ok(r.DeviceWaitExp(halves[0]))
	r.fill(r.queue, data, 2, 2)
	r.ok(r.QueueFlush(r.queue))
	r.claimOne(finding.DataRace, "urEnqueueUSMFill on queue#1 writes bytes 1 to 1 of usm#1, which urEnqueueUSMFill on queue#2 writes, and nothing orders the two")
}

func TestADeviceWaitReturnsFailures(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	gate := r.userEvent()
	r.marker(r.queue, gate)
	r.ok(r.Sim.FailEvent(gate, nil))
	assert.ErrorIs(t, r.DeviceWaitExp(r.device), ur.ErrInEventListExecStatus)
	r.ok(r.DeviceWaitExp(r.device))
	r.ok(r.Sim.LoseDevice(r.device))
	assert.Equal(t, ur.ErrDeviceLost, r.DeviceWaitExp(r.device))
}

func TestACopyInAContextWaitsForNoQueue(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, host := r.deviceMemory(2), make([]byte, 2)
	r.ok(r.wait(r.fill(r.queue, data, 7, 2)))
	r.ok(r.USMContextMemcpyExp(r.context, ur.PtrTo(host), data, 2))
	assert.Equal(t, []byte{7, 7}, host)

	late := r.fill(r.queue, data, 8, 1)
	r.ok(r.USMContextMemcpyExp(r.context, ur.PtrTo(host), data, 2))
	r.ok(r.wait(late))
	r.claimOne(finding.DataRace, "urEnqueueUSMFill on queue#1 writes bytes 0 to 0 of usm#1, which urUSMContextMemcpyExp on context#1 reads, and nothing orders the two")
}
