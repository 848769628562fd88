package testutil_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// exercise makes calls that carry handles in answers, host addresses, callbacks and errors.
func exercise(t *testing.T, offset int) *testutil.Spy {
	t.Helper()
	spy, r := openSpy(t)
	require.NoError(t, pipeline(1, 1)(r))
	_, err := info.Get(spy, r.context, info.ContextDevices)
	require.NoError(t, err)
	shared, err := spy.USMSharedAlloc(r.context, r.device, nil, 0, 64)
	require.NoError(t, err)
	require.NoError(t, spy.KernelSetArgPointer(r.kernel, 0, nil, shared.Add(offset)))
	require.NoError(t, spy.USMFree(r.context, shared))
	require.NoError(t, spy.ContextSetExtendedDeleter(r.context, func() {}))
	require.Error(t, spy.QueueFlush(0))
	return spy
}

func TestCallsOfTwoMocksCompare(t *testing.T) {
	first, same, other := exercise(t, 4), exercise(t, 4), exercise(t, 16)
	assert.Empty(t, cmp.Diff(first.Calls(), same.Calls(), testutil.CmpOptions()))
	diff := cmp.Diff(first.Calls(), other.Calls(), testutil.CmpOptions())
	t.Log(diff)
	assert.Contains(t, diff, `"usm#3+4"`)
	assert.Contains(t, diff, `"usm#3+16"`)
}

func TestEveryParameterStructCompares(t *testing.T) {
	options := cmp.Options{testutil.CmpOptions(), testutil.IgnoreTimestamps()}
	for _, f := range ur.AllFunctions() {
		assert.Empty(t, cmp.Diff(f.NewParams(), f.NewParams(), options))
	}
}

func TestObjectsCompareByRole(t *testing.T) {
	first, firstRuntime := openSpy(t)
	second, secondRuntime := openSpy(t)
	secondRuntime.mustBuffer(t, 1, 2, 3)
	require.NoError(t, secondRuntime.build())
	var params []ur.Params
	for spy, r := range map[*testutil.Spy]*runtime{first: firstRuntime, second: secondRuntime} {
		b := r.mustBuffer(t, 0)
		require.NoError(t, spy.KernelSetArgPointer(r.kernel, 0, nil, b.memory))
		spy.Name(r.kernel, "adder")
		spy.NameMemory(b.memory, "output")
		params = append(params, &ur.KernelRetainParams{Kernel: r.kernel})
	}
	assert.True(t, cmp.Equal(params[0], params[1], testutil.CmpOptions(first, second)))
	assert.Contains(t, cmp.Diff(params[0], params[1], testutil.CmpOptions()), "kernel#2")
	const setArg = ur.FunctionKernelSetArgPointer
	assert.Empty(t, cmp.Diff(first.Calls(setArg), second.Calls(setArg), testutil.CmpOptions(first, second)))

	memory := firstRuntime.buffers[0].memory
	assert.Contains(t, cmp.Diff(&ur.USMFreeParams{Mem: memory}, &ur.USMFreeParams{Mem: memory.Add(2)}, testutil.CmpOptions(first)), "output+2")
}

func TestTimestampsAreOptional(t *testing.T) {
	spy, r := openSpy(t)
	queue, err := spy.QueueCreate(r.context, r.device, &ur.QueueProperties{Flags: ur.QueueFlagProfilingEnable})
	require.NoError(t, err)
	before := spy.Sim.Snapshot()
	for range 2 {
		var event ur.Event
		require.NoError(t, spy.EnqueueUSMMemcpy(queue, true, ur.PtrTo([]byte{0}), ur.PtrTo([]byte{1}), 1, nil, &event))
		_, err = info.Get(spy, event, info.ProfilingCommandEnd)
		require.NoError(t, err)
		spy.Name(event, "copy")
		require.NoError(t, spy.EventRelease(event))
	}
	timed := testutil.CmpOptions(spy)
	timeless := cmp.Options{timed, testutil.IgnoreTimestamps()}
	asked := spy.Calls(ur.FunctionEventGetProfilingInfo)
	assert.NotEmpty(t, cmp.Diff(asked[0], asked[1], timed))
	assert.Empty(t, cmp.Diff(asked[0], asked[1], timeless))
	assert.NotEmpty(t, cmp.Diff(before, spy.Sim.Snapshot(), timed))
	assert.Empty(t, cmp.Diff(before, spy.Sim.Snapshot(), timeless))

	require.NoError(t, spy.QueueRelease(queue))
	assert.Contains(t, cmp.Diff(before, spy.Sim.Snapshot(), timeless), "queue#2")
}
