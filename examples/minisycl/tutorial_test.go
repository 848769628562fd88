package minisycl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/examples/minisycl"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// A first test. The mock is a ur.API with one simulated GPU, and anything that
// the code under test leaks or misuses fails t.
func TestRetriesWhenMemoryRunsOut(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)

	m.On.USMDeviceAlloc.FailNth(2, ur.ErrOutOfDeviceMemory)
	m.On.ProgramBuild.Before(func(p *ur.ProgramBuildParams) error {
		assert.Contains(t, p.Options, "-O2")
		return nil
	})
	urmock.Answer(m, info.DeviceMaxWorkGroupSize, 64)
	launches := m.On.EnqueueKernelLaunch.Record()

	require.NoError(t, saxpy(m))

	assert.Equal(t, 3, m.On.USMDeviceAlloc.Count())
	assert.Len(t, launches.Calls(), 1)
}

// Check arguments. A recording keeps a typed copy of each call.
func TestAccessorsBecomeWaitLists(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)
	double, a, b := build(t, q, "double"), newBuffer[int32](t, q, 1), newBuffer[int32](t, q, 1)
	launches := m.On.EnqueueKernelLaunch.Record()

	require.NoError(t, q.Launch(double, 1, a.Writes()))
	require.NoError(t, q.Launch(double, 1, b.Writes()))
	require.NoError(t, q.Launch(double, 1, a.Writes()))

	calls := launches.Calls()
	assert.Empty(t, calls[1].WaitList)
	assert.Equal(t, []ur.Event{*calls[0].Event}, calls[2].WaitList)
}

// Count calls. Every entry point counts, and ResetCount starts again.
func TestProgramsAreBuiltOnce(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)

	build(t, q, "double")
	assert.Equal(t, 1, m.On.ProgramBuild.Count())

	m.On.ProgramBuild.ResetCount()
	build(t, q, "saxpy")
	assert.Zero(t, m.On.ProgramBuild.Count())
}

// Fake an answer. The simulator then enforces the limit too.
func TestGroupsFitTheDevice(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	urmock.Answer(m, info.DeviceMaxWorkGroupSize, 48)
	launches := m.On.EnqueueKernelLaunch.Record()

	require.NoError(t, saxpy(m))

	assert.Equal(t, []int{32}, launches.Calls()[0].LocalWorkSize)
}

// Inject an error: once, always, the nth time, or when a predicate holds.
func TestAFailedBuildIsExplainedAndNotCached(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	m.On.ProgramBuild.FailOnce(ur.ErrProgramBuildFailure)
	urmock.Answer(m, info.ProgramBuildLog, "out of registers")
	q := newQueue(t, m)

	_, err := q.Kernel(image, "double")
	assert.ErrorIs(t, err, ur.ErrProgramBuildFailure)
	assert.ErrorContains(t, err, "out of registers")

	_, err = q.Kernel(image, "double")
	assert.NoError(t, err)
}

// Track retains and releases. The mock counts every object's references.
func TestAnImportedKernelHoldsItsProgram(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	runtime := open(t, m)
	q, err := runtime.NewQueue(minisycl.GPU)
	require.NoError(t, err)
	foreign, err := kernelinterop.Foreign(m, q.Context(), "double")
	require.NoError(t, err)
	retains := m.On.ProgramRetain.Record()

	_, err = q.ImportKernel(foreign.Native)
	require.NoError(t, err)
	program := m.Handles.Find(handles.Handle(retains.Calls()[0].Program))
	assert.Equal(t, 1, program.RefCount())

	require.NoError(t, runtime.Close())
	assert.Zero(t, program.RefCount())
	assert.NoError(t, foreign.Release())
}

// Several devices. A profile describes the machine.
func TestTheLargestGPUIsChosen(t *testing.T) {
	t.Parallel()
	gpu := func(name string, memory uint64) *profile.Device {
		return profile.GPU(profile.Set(info.DeviceName, name), profile.Set(info.DeviceGlobalMemSize, memory))
	}
	m := urmock.New(t, urmock.WithProfile(profile.New(
		profile.NewPlatform(ur.BackendOpenCL, profile.CPU()),
		profile.NewPlatform(ur.BackendLevelZero, gpu("small", 4<<30), gpu("large", 48<<30)),
	)))

	assert.Equal(t, "large", newQueue(t, m).Device().Name)
}

// Use the simulator's object model in place of a private one. Commands stay
// pending until something needs them, and a test can look without running them.
func TestLaunchDoesNotWait(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)
	data := newBuffer[int32](t, q, 1, 2, 3)
	launches := m.On.EnqueueKernelLaunch.Record()

	require.NoError(t, q.Launch(build(t, q, "double"), 3, data.Writes()))
	status, err := m.Sim.Status(*launches.Calls()[0].Event)
	require.NoError(t, err)
	assert.Equal(t, ur.EventStatusQueued, status)

	assert.Equal(t, []int32{2, 4, 6}, read(t, data))
}

// Block a call. A gate holds it until the test lets it go.
func TestASlowBuildDoesNotStallTheQueue(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)
	gate := m.On.ProgramBuild.Gate()
	built := make(chan error)
	go func() {
		_, err := q.Kernel(image, "double")
		built <- err
	}()
	require.NoError(t, gate.Wait())

	assert.Equal(t, []int32{7}, read(t, newBuffer[int32](t, q, 7)))

	gate.Release()
	assert.NoError(t, <-built)
}

// Hand the runtime a native kernel. The simulator can make one that runs, and one
// that should be refused.
func TestNativeKernelsAreCheckedAndRun(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)
	good, err := kernelinterop.Foreign(m, q.Context(), "double")
	require.NoError(t, err)
	bad, err := kernelinterop.Inconsistent(m, q.Context(), "double", kernelinterop.NotExecutable)
	require.NoError(t, err)

	_, err = q.ImportKernel(bad.Native)
	assert.ErrorIs(t, err, minisycl.ErrUnusableKernel)

	double, err := q.ImportKernel(good.Native)
	require.NoError(t, err)
	data := newBuffer[int32](t, q, 21)
	require.NoError(t, q.Launch(double, 1, data.Writes()))
	assert.Equal(t, []int32{42}, read(t, data))

	assert.NoError(t, good.Release())
	assert.NoError(t, bad.Release())
}

// Do without the simulator. On the dummy back end every call succeeds, and one
// fixture makes a made-up native kernel agree with its context.
func TestNativeKernelsOnTheDummyBackEnd(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	kernelinterop.Install(m)
	q := newQueue(t, m)

	k, err := q.ImportKernel(0x1234)
	require.NoError(t, err)
	require.NoError(t, q.Launch(k, 1))

	assert.Equal(t, 1, m.On.EnqueueKernelLaunch.Count())
}

// Provoke a finding. It would fail the test, so the test claims it.
func TestAWrongAccessorIsARace(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)
	data := newBuffer[int32](t, q, 1, 2, 3)

	require.NoError(t, q.Launch(build(t, q, "double"), 3, data.Reads()))
	read(t, data)
	require.NoError(t, q.Wait())

	assert.Len(t, m.Claim(finding.DataRace), 1)
}

// Test every error path. The sweep fails each call in turn, and looks for leaks
// and swallowed errors.
func TestEveryErrorPath(t *testing.T) {
	t.Parallel()
	testutil.SweepFaults(t, func(m *urmock.Mock) error { return saxpy(m) }, testutil.WithMock(kernels))
}
