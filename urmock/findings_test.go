package urmock_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func claimOne(t *testing.T, m *urmock.Mock, kind finding.Kind) string {
	t.Helper()
	claimed := m.Claim(kind)
	require.Len(t, claimed, 1)
	return claimed[0].Error()
}

func TestALeakFailsTheTestAndSaysWhereItWasMade(t *testing.T) {
	t.Parallel()
	var test fakeTest
	m := urmock.New(&test)
	made := nextLine()
	_, err := m.ContextCreate(devicesOf(t, m), nil)
	require.NoError(t, err)

	report := test.end()
	assert.Contains(t, report, "\nurmock: leak: context#1 was never released\n")
	assert.Contains(t, report, made)
	assert.NotContains(t, report, "device#1")
}

func TestASkippedTestHasNoLeaks(t *testing.T) {
	t.Parallel()
	test := fakeTest{skipped: true}
	urmock.New(&test).Handles.New(handles.Queue)
	assert.Empty(t, test.end())
}

func TestAStaleHandleIsReportedWithItsHistory(t *testing.T) {
	// After thousands of objects the mock captures shorter stacks.
	for name, before := range map[string]int{"first object": 0, "late object": 5000} {
		t.Run(name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
				devices := devicesOf(t, m)
				for range before {
					require.NoError(t, m.EventRelease(handles.New[ur.Event](m.Handles)))
				}
				made := nextLine()
				context, _ := m.ContextCreate(devices, nil)
				released := nextLine()
				require.NoError(t, m.ContextRelease(context))

				used := nextLine()
				assert.ErrorIs(t, m.ContextRetain(context), ur.ErrInvalidContext)
				assert.Regexp(t, "(?s)urContextRetain: context#1 was already released.*"+used+".*"+made+".*"+released,
					claimOne(t, m, finding.UseAfterFree))

				assert.ErrorIs(t, m.ContextRelease(context), ur.ErrInvalidContext)
				assert.Regexp(t, "(?s)"+made+".*"+released, claimOne(t, m, finding.DoubleFree))
			})
		})
	}
}

func TestWrongHandles(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, device := newContext(t, m)
		assert.ErrorIs(t, m.QueueFinish(ur.Queue(context)), ur.ErrInvalidQueue)
		assert.Contains(t, claimOne(t, m, finding.WrongHandle), "context#1, given as the queue, is of another kind")

		foreign, _ := newContext(t, urmock.New(t))
		_, err := m.QueueCreate(foreign, device, nil)
		assert.ErrorIs(t, err, ur.ErrInvalidContext)
		assert.Contains(t, claimOne(t, m, finding.WrongHandle), "context#1 belongs to another mock")
	})
}

func TestAllocationsAreTracked(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, device := newContext(t, m)
		freed, err := m.USMHostAlloc(context, nil, 0, 16)
		require.NoError(t, err)
		assert.Len(t, ur.Slice[uint32](freed, 4), 4)
		require.NoError(t, m.USMFree(context, freed))
		assert.Error(t, m.USMFree(context, freed))
		assert.Contains(t, claimOne(t, m, finding.DoubleFree), "usm#1")

		made := nextLine()
		_, err = m.USMDeviceAlloc(context, device, nil, 0, 16)
		require.NoError(t, err)
		require.Error(t, m.Close())
		assert.Regexp(t, "(?s)usm#2 was never freed.*"+made, claimOne(t, m, finding.Leak))
	})
}

func TestAFindingNamesTheHookThatSwallowedACall(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, device := newContext(t, m)
		swallowedRetain := nextLine()
		m.On.EventRetain.Replace(func(*ur.EventRetainParams) error { return nil })
		swallowedFree := nextLine()
		m.On.USMFree.Replace(func(*ur.USMFreeParams) error { return nil })

		event := handles.New[ur.Event](m.Handles)
		require.NoError(t, m.EventRetain(event))
		require.NoError(t, m.EventRelease(event))
		require.Error(t, m.EventRelease(event))
		assert.Regexp(t, "(?s)urEventRetain on event#1 was answered.*"+swallowedRetain, claimOne(t, m, finding.DoubleFree))

		memory, err := m.USMDeviceAlloc(context, device, nil, 0, 16)
		require.NoError(t, err)
		require.NoError(t, m.USMFree(context, memory))
		require.Error(t, m.Close())
		assert.Regexp(t, "(?s)urUSMFree on usm#1 was answered.*"+swallowedFree, claimOne(t, m, finding.Leak))
	})
}

func TestACallAfterTheTestGetsAnError(t *testing.T) {
	t.Parallel()
	var test fakeTest
	m := urmock.New(&test)
	context, _ := newContext(t, m)
	for range 2 {
		require.NoError(t, ping(m, context))
	}
	require.Empty(t, test.end())

	assert.ErrorIs(t, ping(m, context), urmock.ErrClosed)
	for _, f := range ur.Functions() {
		assert.ErrorIs(t, f.NewParams().Call(m), ur.ErrUninitialized)
	}
	assert.Empty(t, test.errors.String(), "package testing would panic")
	assert.ErrorContains(t, m.Close(), "urContextGetInfo was called after the mock was closed")
}

func TestLevels(t *testing.T) {
	t.Parallel()
	var test fakeTest
	var heard []finding.Kind
	m := urmock.New(&test,
		urmock.WithLevel(urmock.Warn, finding.Leak),
		urmock.WithLevel(urmock.Off, finding.WrongHandle),
		urmock.WithListener(func(f finding.Finding) { heard = append(heard, f.Kind) }))
	assert.ErrorIs(t, m.QueueFlush(ur.Queue(m.Handles.New(handles.Event))), ur.ErrInvalidQueue)

	assert.Empty(t, test.end())
	assert.Contains(t, test.logs.String(), "urmock: leak: event#1")
	assert.Equal(t, []finding.Kind{finding.Leak}, heard)
}

func TestRepeatedFindingsAreFolded(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	for range 1000 {
		require.Error(t, m.QueueFlush(ur.Queue(1)))
		m.Handles.New(handles.Event)
	}
	assert.Contains(t, claimOne(t, m, finding.WrongHandle), "(1000 times)")

	require.Error(t, m.Close())
	assert.Regexp(t, `(?s)event#1 was never released \(1000 times\).*the same goes for event#2, .* and more`,
		claimOne(t, m, finding.Leak))
}

func TestDistinctFindingsPastTheLimitAreCounted(t *testing.T) {
	t.Parallel()
	heard := 0
	m := urmock.New(t, urmock.WithListener(func(finding.Finding) { heard++ }))
	for madeUp := range ur.Context(150) {
		require.Error(t, m.ContextRetain(madeUp+1))
		if madeUp == 99 {
			assert.Contains(t, m.Findings()[99].Message, "0x64")
		}
	}
	claimed := m.Claim(finding.WrongHandle)
	require.Len(t, claimed, 101)
	assert.EqualError(t, claimed[100], "urmock: wrong-handle: further findings of this kind are not shown (50 times)")
	assert.Equal(t, 150, heard)
}

func TestTheEnvironmentIsNotRead(t *testing.T) {
	t.Setenv("ONEAPI_DEVICE_SELECTOR", "opencl:cpu")
	t.Setenv("ZE_AFFINITY_MASK", "7")
	assert.Len(t, devicesOf(t, urmock.New(t)), 1)
}

func TestOnlyRecentSwallowedCallsAreNamed(t *testing.T) {
	t.Parallel()
	for later, isNamed := range map[ur.Queue]bool{4096: true, 2 * 4096: false} {
		m := urmock.New(t, urmock.WithDummy())
		m.On.QueueRelease.Replace(func(*ur.QueueReleaseParams) error { return nil })
		require.NoError(t, m.QueueRelease(handles.New[ur.Queue](m.Handles)))
		for madeUp := range later {
			require.NoError(t, m.QueueRelease(madeUp+1))
		}
		require.Error(t, m.Close())
		assert.Equal(t, isNamed, strings.Contains(claimOne(t, m, finding.Leak), "replace hook"))
	}
}

func TestASwallowedFreeOfVirtualMemoryIsNamed(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		const size = 2 << 20
		context, _ := newContext(t, m)
		m.On.VirtualMemFree.Replace(func(*ur.VirtualMemFreeParams) error { return nil })
		reserved, err := m.VirtualMemReserve(context, ur.Ptr{}, size)
		require.NoError(t, err)
		require.NoError(t, m.VirtualMemFree(context, reserved, size))
		require.Error(t, m.Close())
		assert.Contains(t, claimOne(t, m, finding.Leak), "urVirtualMemFree on virtual-mem#1 was answered")
	})
}
