package sim_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// Each test here plays out a public report of trouble with UR's own mock or adapters.

// https://github.com/intel/llvm/pull/22872
func TestReportedHookChangeBesideABackgroundThread(t *testing.T) {
	r := newRig(t)
	var background sync.WaitGroup
	background.Go(func() {
		for range 500 {
			assert.NoError(t, r.QueueFlush(r.queue))
		}
	})
	for range 500 {
		r.On.QueueFlush.Before(func(*ur.QueueFlushParams) error { return nil }).Remove()
	}
	background.Wait()
	assert.Equal(t, 500, r.On.QueueFlush.Count())
}

// https://github.com/intel/llvm/pull/15340
func TestReportedStateLeftOverFromTheFirstRun(t *testing.T) {
	for range 2 {
		r := newRig(t)
		r.On.QueueFinish.FailOnce(ur.ErrOutOfResources)
		assert.ErrorIs(t, r.QueueFinish(r.queue), ur.ErrOutOfResources)
		assert.Equal(t, 1, r.On.QueueFinish.Count())
	}
}

// https://github.com/oneapi-src/unified-runtime/pull/1917
func TestReportedCallAfterTeardown(t *testing.T) {
	r := newRig(t)
	r.ok(r.Close())
	assert.ErrorIs(t, r.QueueFinish(r.queue), urmock.ErrClosed)
	r.claimOne(finding.UseAfterFree, "urQueueFinish was called after the mock was closed")
}

// https://github.com/intel/llvm/pull/19762
func TestReportedTeardownDuringAHostTasksRelease(t *testing.T) {
	r := newRig(t)
	var e ur.Event
	r.ok(r.EnqueueEventsWait(r.queue, nil, &e))
	gate := r.On.EventRelease.Gate()
	var task sync.WaitGroup
	task.Go(func() { assert.NoError(t, r.EventRelease(e)) })
	<-gate.Entered()
	assert.NoError(t, r.Close())
	task.Wait()
}

// https://github.com/intel/llvm/issues/14768
func TestReportedReleaseAfterTheAdapter(t *testing.T) {
	r := newRig(t)
	r.ok(r.AdapterRelease(r.adapter))
	assert.Regexp(t, `(?s)context#1 was never released.*not before the last urAdapterRelease.*queue#1 was never released`, r.Claim(finding.Leak))
	got(info.Get(r, r.context, info.ContextNumDevices))
	r.claimOne(finding.UseAfterFree, "urContextGetInfo: context#1 has outlived its adapter")
	assert.Error(t, r.Close())
	assert.Len(t, r.Claim(finding.UseAfterFree), 2)
}

// https://github.com/intel/llvm/issues/15111
func TestReportedLeakWhenALaunchFails(t *testing.T) {
	r := newRig(t, urmock.WithKernels(increment))
	p := r.programOf([]byte("any bytes"))
	r.ok(r.ProgramBuild(r.context, p, ""))
	k := got(r.KernelCreate(p, "increment"))
	require.Error(t, r.EnqueueKernelLaunch(r.queue, k, nil, []int{1}, nil, nil, nil, nil))
	require.Error(t, r.Close())
	leaks := r.Claim(finding.Leak)
	require.Len(t, leaks, 1)
	assert.Regexp(t, `(?s)kernel#1.*reports_test.go`, leaks[0].Error())
}

// https://github.com/oneapi-src/unified-runtime/issues/1990
func TestReportedFailedCreateCountedAsALeak(t *testing.T) {
	r := newRig(t, urmock.WithProfile(profile.Tiny()))
	assert.ErrorIs(t, errorOf(r.MemBufferCreate(r.context, 0, 1<<30, nil)), ur.ErrInvalidBufferSize)
	r.On.QueueCreate.After(func(*ur.QueueCreateParams) error { return ur.ErrOutOfResources })
	assert.Error(t, errorOf(r.QueueCreate(r.context, r.device, nil)))
	assert.NoError(t, r.Close())
}

// https://github.com/oneapi-src/unified-runtime/pull/2080
func TestReportedEventFromAFailedBarrier(t *testing.T) {
	r := newRig(t)
	failed := r.userEvent()
	r.ok(r.Sim.FailEvent(failed, nil))
	var e ur.Event
	assert.ErrorIs(t, r.EnqueueEventsWaitWithBarrier(r.queue, []ur.Event{failed}, &e), ur.ErrInEventListExecStatus)
	r.On.EnqueueEventsWaitWithBarrier.After(func(*ur.EnqueueEventsWaitWithBarrierParams) error { return ur.ErrOutOfResources })
	assert.Error(t, r.EnqueueEventsWaitWithBarrier(r.queue, nil, &e))
	assert.Zero(t, e)
}

// https://github.com/intel/llvm/pull/21787
func TestReportedLogOutOfReachAfterAFailedLink(t *testing.T) {
	r := newRig(t)
	p := r.programOf([]byte("any bytes"))
	r.ok(r.ProgramCompile(r.context, p, ""))
	r.Sim.CheckBuilds(func(sim.Build) error { return errors.New("undefined symbol") })
	linked, err := r.ProgramLink(r.context, []ur.Program{p}, "")
	assert.ErrorIs(t, err, ur.ErrProgramLinkFailure)
	assert.Equal(t, "undefined symbol", got(info.Get(r, linked, info.ProgramBuildLog.For(r.device))))
	r.ok(r.ProgramRelease(linked))
}

// https://github.com/oneapi-src/unified-runtime/pull/1282
func TestReportedAnswersOfTheWrongWidth(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, 1, got(r.DeviceGetInfo(r.device, ur.DeviceInfoAvailable, nil)))
	assert.Equal(t, 4, got(r.DeviceGetInfo(r.device, ur.DeviceInfoMaxComputeUnits, nil)))
	r.On.DeviceGetInfo.Replace(func(p *ur.DeviceGetInfoParams) error { return p.Answer(make([]byte, 4)) })
	assert.ErrorIs(t, errorOf(r.DeviceGetInfo(r.device, ur.DeviceInfoAvailable, make([]byte, 8))), ur.ErrInvalidSize)
}

// https://github.com/oneapi-src/unified-runtime/issues/549
func TestReportedUncheckedSizesInQueries(t *testing.T) {
	r := newRig(t)
	for _, query := range []func([]byte) (int, error){
		func(dst []byte) (int, error) { return r.DeviceGetInfo(r.device, ur.DeviceInfoName, dst) },
		func(dst []byte) (int, error) { return r.ContextGetInfo(r.context, ur.ContextInfoDevices, dst) },
		func(dst []byte) (int, error) { return r.QueueGetInfo(r.queue, ur.QueueInfoFlags, dst) },
	} {
		size := got(query(nil))
		assert.Equal(t, size, got(query(make([]byte, size+1))))
		short := make([]byte, size-1)
		assert.ErrorIs(t, errorOf(query(short)), ur.ErrInvalidSize)
		assert.Equal(t, make([]byte, size-1), short)
	}
}

// https://github.com/intel/llvm/pull/21871
func TestReportedDoubleReleaseOfARecycledEvent(t *testing.T) {
	r := newRig(t)
	var old ur.Event
	r.ok(r.EnqueueEventsWait(r.queue, nil, &old))
	r.ok(r.EventRelease(old))
	fresh := r.marker(r.queue)
	assert.Error(t, r.EventRelease(old))
	assert.Len(t, r.Claim(finding.DoubleFree), 1)
	assert.Equal(t, ur.EventStatusQueued, r.poll(fresh))
}

// https://github.com/oneapi-src/unified-runtime/pull/962
func TestReportedBarrierThatSkipsEarlierCommands(t *testing.T) {
	r := newRig(t)
	q, memory := r.newQueue(outOfOrder), r.sharedMemory(2)
	r.fill(q, memory, 1, 1)
	r.fill(q, memory.Add(1), 2, 1)
	r.ok(r.wait(r.event(func(e *ur.Event) error { return r.EnqueueEventsWaitWithBarrier(q, nil, e) })))
	assert.Equal(t, []byte{1, 2}, ur.Slice[byte](memory, 2))
}

// https://github.com/oneapi-src/unified-runtime/issues/2212
func TestReportedMockWithNoPlatform(t *testing.T) {
	r := newRig(t)
	platform := got(info.Get(r, r.device, info.DevicePlatform))
	assert.Equal(t, []ur.Platform{platform}, got(r.PlatformGet(r.adapter)))
	assert.Equal(t, r.adapter, got(info.Get(r, platform, info.PlatformAdapter)))
	assert.Equal(t, []ur.Device{r.device}, got(r.DeviceGet(platform, ur.DeviceTypeGPU)))
}

// https://github.com/intel/llvm/pull/5358
func TestReportedWishForHooksThatCaptureAndWrap(t *testing.T) {
	r := newRig(t, urmock.WithProfile(profile.Multi()))
	var calls []string
	for _, name := range []string{"inner", "outer"} {
		r.On.DeviceGet.Around(func(_ *ur.DeviceGetParams, next func() error) error {
			calls = append(calls, name)
			return next()
		})
	}
	assert.Len(t, got(r.DeviceGet(got(r.PlatformGet(r.adapter))[0], ur.DeviceTypeGPU)), 2)
	assert.Equal(t, []string{"outer", "inner"}, calls)
}

// https://github.com/intel/llvm/issues/8661
func TestReportedDeviceMemoryThatTheHostCanRead(t *testing.T) {
	r := newRig(t)
	assert.Panics(t, func() { ur.Slice[byte](r.deviceMemory(1), 1) })
}

// https://github.com/intel/llvm/pull/22684
func TestReportedSelectorLeftInTheShell(t *testing.T) {
	t.Setenv("ONEAPI_DEVICE_SELECTOR", "cuda:*")
	r := newRig(t)
	assert.Equal(t, ur.DeviceTypeGPU, got(info.Get(r, r.device, info.DeviceType)))
}
