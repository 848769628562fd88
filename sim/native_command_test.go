package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestANativeCommandOrdersWhatItsFunctionEnqueues(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	q, ptr, gate := r.newQueue(outOfOrder), r.deviceMemory(4), r.userEvent()
	filled := r.fill(r.queue, ptr, 1, 4, gate)
	done := r.event(func(e *ur.Event) error {
		return r.EnqueueNativeCommandExp(q, func(given ur.Queue) { r.fill(given, ptr, 2, 2) }, nil, nil, []ur.Event{filled}, e)
	})
	assert.Equal(t, ur.CommandEnqueueNativeExp, got(info.Get(r, done, info.EventCommandType)))
	assert.NotEqual(t, ur.EventStatusComplete, r.poll(done))
	r.ok(r.EventSetUserStatusExt(gate, 0))
	r.ok(r.wait(done))
	assert.Equal(t, []byte{2, 2, 1, 1}, r.download(ptr, 4))
}

func TestARefusedNativeCommandDoesNotCallItsFunction(t *testing.T) {
	t.Parallel()
	never := func(ur.Queue) { t.Error("the function was called") }
	r := newRig(t)
	assert.Error(t, r.EnqueueNativeCommandExp(r.queue, never, []ur.Mem{r.elsewhere().bufferOf(counting(4))}, nil, nil, nil))
	r.claimOne(finding.WrongContext, "urEnqueueNativeCommandExp: mem#1 belongs to context#2, but is used in context#1")

	r = newRig(t, urmock.WithProfile(profile.Single(profile.Set(info.DeviceEnqueueNativeCommandSupportExp, false))))
	r.refused(r.EnqueueNativeCommandExp(r.queue, never, nil, nil, nil, nil), ur.ErrUnsupportedFeature, "has no native commands")
}

func TestANativeNodeLiesBetweenItsSyncPoints(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ inOrder, before, barrier, after, races bool }{
		"ordered":                    {before: true, barrier: true, after: true},
		"in order":                   {inOrder: true},
		"without its sync points":    {barrier: true, after: true, races: true},
		"without a barrier inside":   {before: true, after: true, races: true},
		"with its sync point unused": {before: true, barrier: true, races: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			first, second, result := r.deviceMemory(2), r.deviceMemory(2), make([]byte, 2)
			b := own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{IsInOrder: c.inOrder})))
			var point ur.CommandBufferSyncPoint
			pointIf := func(wanted bool) syncPoints { return map[bool]syncPoints{true: {point}}[wanted] }
			r.ok(r.CommandBufferAppendUSMFillExp(b, first, []byte{1}, 2, nil, nil, &point, nil, nil))
			r.ok(r.CommandBufferAppendNativeCommandExp(b, func() {
				// The one node comes from UR, as OpenCL's do, and the other from a queue, as Level Zero's do.
				r.ok(r.CommandBufferAppendUSMMemcpyExp(b, second, first, 2, nil, nil, nil, nil, nil))
				q := got(r.CommandBufferGetQueueExt(b))
				if c.barrier {
					r.ok(r.EnqueueEventsWaitWithBarrier(q, nil, nil))
				}
				r.ok(r.EnqueueUSMFill(q, second, []byte{2}, 1, nil, nil))
			}, 0, pointIf(c.before), &point))
			r.ok(r.CommandBufferAppendUSMMemcpyExp(b, ur.PtrTo(result), second, 2, pointIf(c.after), nil, nil, nil, nil))
			r.ok(r.CommandBufferFinalizeExp(b))
			r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
			r.ok(r.QueueFinish(r.queue))
			if c.races {
				assert.NotEmpty(t, r.Claim(finding.DataRace))
				return
			}
			assert.Equal(t, []byte{2, 1}, result)
		})
	}
}

func TestABuffersQueueLastsForTheNativeFunctionOnly(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{})))
	var q ur.Queue
	r.ok(r.CommandBufferAppendNativeCommandExp(b, func() {
		q = got(r.CommandBufferGetQueueExt(b))
		r.refused(r.EnqueueEventsWait(q, nil, new(ur.Event)), ur.ErrUnsupportedFeature, "use events")
	}, 0, nil, nil))
	r.refused(errorOf(r.CommandBufferGetQueueExt(b)), ur.ErrInvalidOperation, "only from the function of a native command")
	assert.ErrorIs(t, r.QueueFinish(q), ur.ErrInvalidQueue)
	r.claimOne(finding.UseAfterFree, "urQueueFinish: queue#2 was already released")

	r.ok(r.CommandBufferFinalizeExp(b))
	r.refused(r.CommandBufferAppendNativeCommandExp(b, func() { t.Error("the function was called") }, 0, nil, nil), ur.ErrInvalidOperation, "finalized")
}

func TestANullNativeEventFailsOnlyWhenUsedOnOpenCL(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(machineOf(ur.BackendOpenCL)))
	e := own(r, r.EventRelease, got(r.EventCreateWithNativeHandle(0, r.context, nil)))
	r.refused(r.wait(e), ur.ErrInvalidEvent, "null native handle")
	assert.ErrorIs(t, errorOf(info.Get(r, e, info.EventCommandExecutionStatus)), ur.ErrInvalidEvent)
	assert.ErrorIs(t, r.EnqueueEventsWait(r.queue, []ur.Event{e}, nil), ur.ErrInvalidEventWaitList)
}

func TestAnUpdateReportsAMissingCapabilityBeforeABadValue(t *testing.T) {
	s := newStage(t, profile.Single(profile.Set(info.DeviceCommandBufferUpdateCapabilitiesExp, ur.DeviceCommandBufferUpdateCapabilityFlagKernelArguments)))
	ptr := s.deviceInts(s.device, 0)
	b := s.newCommandBuffer(ur.CommandBufferDesc{IsUpdatable: true})
	var node ur.CommandBufferCommand
	s.ok(s.CommandBufferAppendKernelLaunchExp(b, s.newAdder(ptr, 1), []int{0}, []int{1}, nil, nil, nil, nil, nil, nil, &node))
	s.ok(s.CommandBufferFinalizeExp(b))
	update := func(u ur.CommandBufferUpdateKernelLaunchDesc) error {
		u.Command = node
		return s.CommandBufferUpdateKernelLaunchExp(b, []ur.CommandBufferUpdateKernelLaunchDesc{u})
	}
	assert.ErrorIs(t, update(ur.CommandBufferUpdateKernelLaunchDesc{NewKernel: s.newAdder(ptr, 2), NewWorkDim: 1}), ur.ErrUnsupportedFeature)
	assert.ErrorIs(t, update(ur.CommandBufferUpdateKernelLaunchDesc{NewGlobalWorkSize: []int{1}, NewWorkDim: 4}), ur.ErrUnsupportedFeature)
	assert.ErrorIs(t, update(ur.CommandBufferUpdateKernelLaunchDesc{NewWorkDim: 4}), ur.ErrInvalidWorkDimension)
}
