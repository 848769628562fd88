package ze_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/urmock"
)

func TestFencesFollowAModel(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list := r.list() // It has no work, and so may be executed again at any time.
	rapid.Check(t, func(t *rapid.T) {
		flags := rapid.SampledFrom([]ze.FenceFlags{0, ze.FenceFlagSignaled}).Draw(t, "flags")
		fence, signaled := must(r.FenceCreate(r.queue, &ze.FenceDesc{Flags: flags})), flags != 0
		t.Repeat(map[string]func(*rapid.T){
			"submit": func(*rapid.T) { r.execute(r.queue, list, fence); signaled = true },
			"reset":  func(*rapid.T) { r.ok(r.FenceReset(fence)); signaled = false },
			"wait": func(t *rapid.T) {
				want := map[bool]error{false: ze.NotReady}[signaled]
				assert.Equal(t, want, r.FenceHostSynchronize(fence, rapid.SampledFrom([]uint64{1e9, ze.Forever}).Draw(t, "timeout")))
				assert.Equal(t, want, r.FenceQueryStatus(fence))
			},
		})
		r.ok(r.FenceDestroy(fence))
	})
}

func TestFenceTimeoutsPassOnTheVirtualClock(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Single(profile.Latency(1e6))))
	list, ptr := r.filling()
	fence := r.fence()
	r.execute(r.queue, list, fence)

	start := r.ur.Sim.Now()
	for range 3 {
		assert.Equal(t, ze.NotReady, r.FenceHostSynchronize(fence, 300_000))
	}
	assert.Equal(t, start+900_000, r.ur.Sim.Now())
	r.ok(r.FenceHostSynchronize(fence, 300_000))
	assert.InDelta(t, start+1e6, r.ur.Sim.Now(), 5000)
	assert.EqualValues(t, 7, first(ptr))
}

func TestPollingAFenceEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, ptr := r.filling()
	fence := r.fence()
	r.execute(r.queue, list, fence)
	assert.Equal(t, ze.NotReady, r.FenceQueryStatus(fence))
	assert.Equal(t, word(0), must(r.ur.Sim.ReadUSM(ptr, 4)))
	r.ok(r.FenceQueryStatus(fence))
	assert.EqualValues(t, 7, first(ptr))
}

func TestAFenceThatTheDeviceHoldsIsInUse(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		list, _ := r.filling()
		fence, hold := r.fence(), r.ur.Sim.Hold(nil)
		r.execute(r.queue, list, fence)
		assert.Equal(t, ze.NotReady, r.FenceHostSynchronize(fence, 1e9))
		assert.Equal(t, ze.NotReady, r.CommandQueueSynchronize(r.queue, 1e9))
		assert.Equal(t, ze.ErrHandleObjectInUse, r.FenceDestroy(fence))
		r.ok(r.FenceReset(fence))

		done := make(chan error)
		go func() { done <- r.FenceHostSynchronize(fence, ze.Forever) }()
		<-r.ur.Sim.Blocked()
		hold.Release()
		r.ok(<-done)
	})
}

func TestAFenceOnAHungOrLostDevice(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		list, fence := r.list(), r.fence()
		r.ok(r.CommandListAppendWaitOnEvents(list, []ze.Event{r.event()}))
		r.execute(r.queue, list, fence)
		assert.Equal(t, ze.ErrDeviceLost, r.FenceHostSynchronize(fence, ze.Forever))
		assert.Len(t, r.ur.Claim(finding.Deadlock), 1)

		r.ok(r.ContextGetStatus(r.context), r.ur.Sim.LoseDevice(r.device))
		assert.Equal(t, ze.ErrDeviceLost, r.FenceQueryStatus(fence))
		assert.Equal(t, ze.ErrDeviceLost, r.ContextGetStatus(r.context))
		assert.Equal(t, ze.ResetReasonFlagWedged, must(r.SysmanDeviceGetState(r.device)).Reset)
	})
}

func TestFenceErrors(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	assert.Equal(t, ze.ErrInvalidNullHandle, errOf(r.FenceCreate(0, &ze.FenceDesc{})))
	assert.Equal(t, ze.ErrInvalidNullPointer, errOf(r.FenceCreate(r.queue, nil)))
	assert.Equal(t, ze.ErrInvalidEnumeration, errOf(r.FenceCreate(r.queue, &ze.FenceDesc{Flags: 2})))
	for _, call := range []func(ze.Fence) error{r.FenceDestroy, r.FenceReset, r.FenceQueryStatus} {
		assert.Equal(t, ze.ErrInvalidNullHandle, call(0))
	}
	list := r.list()
	r.ok(r.CommandListClose(list))
	assert.Equal(t, ze.ErrInvalidSynchronizationObject, r.CommandQueueExecuteCommandLists(r.newQueue(), []ze.CommandList{list}, r.fence()))

	fence := must(r.FenceCreate(r.queue, &ze.FenceDesc{}))
	r.ok(r.FenceDestroy(fence))
	assert.Error(t, r.FenceReset(fence))
	assert.Equal(t, "zeFenceReset: fence#2 was already released", r.ur.Claim(finding.UseAfterFree)[0].Message)
	assert.Error(t, r.FenceDestroy(fence))
	assert.Len(t, r.ur.Claim(finding.DoubleFree), 1)
}

func TestATimedWaitSeesWhatAnotherThreadDoes(t *testing.T) {
	t.Parallel()
	const second = uint64(time.Second)
	for name, wait := range map[string]func(*rig, ze.Event, ze.Fence) error{
		"event": func(r *rig, e ze.Event, _ ze.Fence) error { return r.EventHostSynchronize(e, second) },
		"fence": func(r *rig, _ ze.Event, f ze.Fence) error { return r.FenceHostSynchronize(f, second) },
		"queue": func(r *rig, _ ze.Event, _ ze.Fence) error { return r.CommandQueueSynchronize(r.queue, second) },
	} {
		for _, byHost := range []bool{true, false} {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				list, other, e, fence := r.list(), r.immediate(ze.CommandQueueDesc{}), r.event(), r.fence()
				if name != "event" {
					r.ok(r.CommandListAppendWaitOnEvents(list, []ze.Event{e}))
					r.execute(r.queue, list, fence)
				}
				time.AfterFunc(1500*time.Millisecond, func() {
					if byHost {
						assert.NoError(t, r.EventHostSignal(e))
					} else {
						assert.NoError(t, r.CommandListAppendSignalEvent(other, e))
					}
				})
				assert.Equal(t, ze.NotReady, wait(r, e, fence), name)
				assert.NoError(t, wait(r, e, fence), name)
			})
		}
	}
}

func TestATimedWaitEndsAtTheWatchdogWithoutAFinding(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithWatchdog(time.Millisecond))
	assert.Equal(t, ze.NotReady, r.EventHostSynchronize(r.event(), uint64(time.Hour)))
}

func TestShortTimeoutsTakeTheirSumInFewSleeps(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		e, polls, sleeps := r.event(), 0, 0
		time.AfterFunc(9*time.Millisecond, func() { assert.NoError(t, r.EventHostSignal(e)) })
		for last := time.Now(); r.EventHostSynchronize(e, 1000) != nil; last = time.Now() {
			polls++
			sleeps += only(time.Since(last) > 0, 1)
		}
		assert.Equal(t, 9999, polls)
		assert.Equal(t, 4, sleeps)
	})
}

func TestATimeoutOfOverTwoYearsIsNone(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithWatchdog(time.Millisecond))
	assert.Equal(t, ze.NotReady, r.EventHostSynchronize(r.event(), 1<<56-1))
	assert.Equal(t, ze.ErrDeviceLost, r.EventHostSynchronize(r.event(), 1<<56))
	assert.Len(t, r.ur.Claim(finding.Deadlock), 1)
}
