package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestPoolZeroesAndOutlivesItsAllocations(t *testing.T) {
	s := newStage(t, nil)
	pool := got(s.USMPoolCreate(s.context, &ur.USMPoolDesc{Flags: ur.USMPoolFlagZeroInitializeBlock}))
	device := got(s.USMDeviceAlloc(s.context, s.device, nil, pool, 8))
	host := got(s.USMHostAlloc(s.context, nil, pool, 8))
	assert.Equal(t, []int32{0, 0}, s.readInts(device, 2))
	assert.Equal(t, []int32{0, 0}, ur.Slice[int32](host, 2))
	assert.Equal(t, pool, answerOf(s, s.context, info.USMAllocPool.At(device)))

	other := got(s.ContextCreate(s.devices, nil))
	assert.ErrorIs(t, errorOf(s.USMHostAlloc(other, nil, pool, 8)), ur.ErrInvalidContext)
	s.found(finding.WrongContext, "belongs to context#1")

	s.ok(s.USMFree(s.context, device))
	s.ok(s.USMPoolRelease(pool))
	s.found(finding.UseAfterFree, "released before usm#2")
}

func TestDevicePoolKeepsItsBooks(t *testing.T) {
	s := newStage(t, nil)
	limits := &ur.USMPoolLimitsDesc{MaxPoolableSize: 100, MinDriverAllocSize: 30}
	pool := got(s.USMPoolCreateExp(s.context, s.device, &ur.USMPoolDesc{Next: []ur.Extension{limits}}))
	s.ok(s.USMPoolSetDevicePoolExp(s.context, s.device, pool))
	alloc := func(size int) (ur.Ptr, error) {
		return s.EnqueueUSMDeviceAllocExp(s.queue, 0, size, nil, nil, nil)
	}
	books := func() []int {
		return []int{answerOf(s, pool, info.USMPoolUsedCurrentExp), answerOf(s, pool, info.USMPoolUsedHighExp), answerOf(s, pool, info.USMPoolReservedCurrentExp)}
	}

	first := got(alloc(80))
	assert.ErrorIs(t, errorOf(alloc(40)), ur.ErrOutOfDeviceMemory)
	s.ok(s.EnqueueUSMFreeExp(s.queue, pool, first, nil, nil))
	second := got(alloc(40)) // It fits, as the free is ahead of it in the queue.
	assert.Equal(t, []int{40, 80, 40}, books())
	s.ok(s.USMFree(s.context, second))
	assert.Equal(t, []int{0, 80, 30}, books())
	s.ok(s.USMPoolTrimToExp(s.context, s.device, pool, 10))
	s.ok(s.USMPoolSetInfoExp(pool, ur.USMPoolInfoUsedHighExp, ur.BytesOf(0)))
	assert.Equal(t, []int{0, 0, 10}, books())

	s.ok(s.USMPoolDestroyExp(s.context, s.device, pool))
	usual := got(s.USMPoolGetDefaultDevicePoolExp(s.context, s.device))
	assert.Equal(t, usual, got(s.USMPoolGetDevicePoolExp(s.context, s.device)))
	assert.ErrorIs(t, s.USMPoolDestroyExp(s.context, s.device, usual), ur.ErrInvalidValue)
	s.ok(s.QueueRelease(s.queue))
	s.ok(s.ContextRelease(s.context))
	assert.Empty(t, s.machine.Handles().Live())
}

func TestAsyncAllocationLivesBetweenItsCommands(t *testing.T) {
	s := newStage(t, nil)
	q := s.newQueue(s.device, ur.QueueFlagOutOfOrderExecModeEnable)
	run := func(useWaits, freeWaits bool) {
		var made, used ur.Event
		after := func(waits bool, event ur.Event) []ur.Event {
			if !waits {
				return nil
			}
			return []ur.Event{event}
		}
		ptr := got(s.EnqueueUSMSharedAllocExp(q, 0, 4, nil, nil, &made))
		s.ok(s.EnqueueUSMFill(q, ptr, []byte{1}, 4, after(useWaits, made), &used))
		s.ok(s.EnqueueUSMFreeExp(q, 0, ptr, append(after(freeWaits, used), made), nil))
		s.ok(s.QueueFinish(q))
	}
	run(true, true)
	assert.Empty(t, s.findings)
	run(true, false)
	s.found(finding.DataRace, "urEnqueueUSMFreeExp")
	run(false, true)
	s.found(finding.DataRace, "urEnqueueUSMSharedAllocExp")

	ptr := got(s.EnqueueUSMHostAllocExp(s.queue, 0, 4, nil, nil, nil))
	s.ok(s.EnqueueUSMFreeExp(s.queue, 0, ptr, nil, nil))
	assert.Error(t, s.EnqueueUSMFreeExp(s.queue, 0, ptr, nil, nil))
	s.found(finding.DoubleFree, "already freed")
}

func TestAStrayPointerMayMeetAnAllocationThatFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	desc := &ur.USMPoolDesc{Next: []ur.Extension{(*ur.USMPoolBufferDesc)(nil), &ur.USMPoolLimitsDesc{MaxPoolableSize: 1}}}
	pool := own(r, r.USMPoolRelease, got(r.USMPoolCreateExp(r.context, r.device, desc)))
	first, second := r.deviceMemory(1), r.deviceMemory(1)
	assert.ErrorIs(t, errorOf(r.USMDeviceAlloc(r.context, r.device, nil, pool, 2)), ur.ErrOutOfDeviceMemory)
	third := second.Add(int(second.Addr() - first.Addr()))
	assert.ErrorIs(t, r.EnqueueUSMFill(r.queue, third, word, 4, nil, nil), ur.ErrInvalidMemObject)
	assert.Len(t, r.Claim(finding.UseAfterFree), 1)
	assert.Zero(t, r.Sim.Allocation(third))
}
