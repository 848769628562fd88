package urmock_test

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
	"github.com/urmock/urmock/urmock/point"
)

func TestHooksRunInOrder(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	context, _ := newContext(t, m)
	var order []string
	step := func(name string, err error) func(*ur.ContextGetInfoParams) error {
		return func(*ur.ContextGetInfoParams) error {
			order = append(order, name)
			return err
		}
	}
	point := &m.On.ContextGetInfo
	point.After(step("after 1", nil))
	point.After(step("after 2", nil))
	point.Replace(step("oldest replace", nil))
	answering := point.Replace(step("replace", nil))
	point.Replace(step("newest replace", callbacks.ErrPass))
	point.Before(step("before 1", nil))
	point.Before(step("before 2", nil))

	require.NoError(t, ping(m, context))
	assert.Equal(t, []string{"before 1", "before 2", "newest replace", "replace", "after 1", "after 2"}, order)

	answering.Remove()
	point.Replace(step("failing", ur.ErrOutOfResources))
	order = nil
	assert.ErrorIs(t, ping(m, context), ur.ErrOutOfResources)
	assert.Equal(t, []string{"before 1", "before 2", "failing"}, order)
}

func TestEveryEntryPointHasItsHooks(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	for _, f := range ur.AllFunctions() {
		point, err := m.On.Name(f.String())
		require.NoError(t, err)
		var seen []ur.Function
		note := func(p ur.Params) error {
			seen = append(seen, p.Function())
			return nil
		}
		point.Before(note)
		point.Replace(note)
		point.After(note)

		require.NoError(t, f.NewParams().Call(m), "a replace hook skips validation too")
		assert.Equal(t, []ur.Function{f, f, f}, seen)
		assert.Equal(t, 1, point.Count())
	}
	assert.Equal(t, len(ur.AllFunctions()), m.On.All().Count())

	_, err := m.On.Name("urContextCreat")
	assert.ErrorContains(t, err, `did you mean "urContextCreate"?`)
}

func TestHooksChangeInputsAndOutputs(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, _ := newContext(t, m)
		m.On.ContextGetInfo.Before(func(p *ur.ContextGetInfoParams) error {
			p.PropName = ur.ContextInfoReferenceCount
			return nil
		})
		m.On.ContextGetInfo.After(func(p *ur.ContextGetInfoParams) error {
			p.PropValue[0] += 10
			return nil
		})
		require.NoError(t, m.ContextRetain(context))
		got, err := info.Get(m, context, info.ContextNumDevices)
		require.NoError(t, err)
		assert.EqualValues(t, 12, got)
		require.NoError(t, m.ContextRelease(context))
	})
}

func TestAroundSeesTheBackendsError(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.On.QueueFinish.Around(func(_ *ur.QueueFinishParams, next func() error) error {
		assert.ErrorIs(t, next(), ur.ErrInvalidNullHandle)
		return ur.ErrInvalidQueue
	})
	assert.ErrorIs(t, m.QueueFinish(0), ur.ErrInvalidQueue)
}

func TestFailingAfterHookGivesBackWhatTheCallMade(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, device := newContext(t, m)
		queue, err := m.QueueCreate(context, device, nil)
		require.NoError(t, err)
		m.On.All().After(func(ur.Params) error { return ur.ErrOutOfResources })

		another, err := m.ContextCreate([]ur.Device{device}, nil)
		assert.ErrorIs(t, err, ur.ErrOutOfResources)
		assert.Zero(t, another)

		memory, err := m.USMDeviceAlloc(context, device, nil, 0, 64)
		assert.ErrorIs(t, err, ur.ErrOutOfResources)
		assert.Zero(t, memory)

		event := ur.Event(7)
		assert.ErrorIs(t, m.EnqueueEventsWait(queue, nil, &event), ur.ErrOutOfResources)
		assert.EqualValues(t, 7, event)

		assert.ErrorIs(t, m.QueueRelease(queue), ur.ErrOutOfResources, "the release itself is not undone")
		assert.NoError(t, m.Close())
	})
}

func TestFaults(t *testing.T) {
	t.Parallel()
	const lost, busy = ur.ErrDeviceLost, ur.ErrOutOfResources
	type query = *point.ContextGetInfo
	for name, c := range map[string]struct {
		inject func(query)
		want   []error
	}{
		"always":     {func(p query) { p.Fail(lost) }, []error{lost, lost, lost}},
		"once":       {func(p query) { p.FailOnce(lost) }, []error{lost, nil, nil}},
		"once, once": {func(p query) { p.FailOnce(lost); p.FailOnce(busy) }, []error{lost, busy, nil}},
		"nth":        {func(p query) { p.FailNth(2, lost) }, []error{nil, lost, nil}},
		"nth, nth":   {func(p query) { p.FailNth(1, lost); p.FailNth(2, busy) }, []error{lost, busy, nil}},
		"removed":    {func(p query) { p.Fail(lost).Remove() }, []error{nil, nil, nil}},
		"when": {func(p query) {
			p.FailWhen(func(*ur.ContextGetInfoParams) bool { return p.Count() == 4 }, lost)
		}, []error{nil, nil, lost}},
	} {
		m := urmock.New(t)
		context, _ := newContext(t, m)
		require.NoError(t, ping(m, context), "faults count from when they are added")
		c.inject(&m.On.ContextGetInfo)
		assert.Equal(t, c.want, []error{ping(m, context), ping(m, context), ping(m, context)}, name)
	}
}

func TestASpentFaultIsStillUndoneByAReset(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	undone := 0
	m.On.QueueFlush.FailOnce(ur.ErrDeviceLost).OnRemove(func() { undone++ })
	require.ErrorIs(t, m.QueueFlush(0), ur.ErrDeviceLost)
	assert.Zero(t, undone)

	m.Reset()
	assert.Equal(t, 1, undone)
}

func TestEachHookSeesOrMissesEachCall(t *testing.T) {
	t.Parallel()
	for failing := range 7 {
		m := urmock.New(t, urmock.WithDummy())
		on, seen, missed := &m.On.QueueFlush, []int{}, []int{}
		// Each hook's number is its place in a call. Replace hooks are asked newest first.
		add := func(place int, phase func(func(*ur.QueueFlushParams) error) *callbacks.Hook) {
			phase(func(*ur.QueueFlushParams) error {
				seen = append(seen, place)
				if place == failing {
					return ur.ErrDeviceLost
				}
				return callbacks.ErrPass
			}).OnMiss(func(any) { missed = append(missed, place) })
		}
		add(0, on.Before)
		add(1, on.Before)
		add(3, on.Replace)
		add(2, on.Replace)
		add(4, on.After)
		add(5, on.After)

		assert.Equal(t, failing < 6, m.QueueFlush(0) != nil)
		assert.Len(t, seen, min(failing+1, 6))
		assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5}, append(seen, missed...))
	}
}

func TestAFaultOnSeveralEntryPointsCountsThemTogether(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	m.On.Any(ur.FunctionQueueFlush, ur.FunctionQueueFinish).FailNth(2, ur.ErrDeviceLost)
	assert.NoError(t, m.QueueFlush(0))
	assert.NoError(t, m.EventWait(nil))
	assert.ErrorIs(t, m.QueueFinish(0), ur.ErrDeviceLost)
}

func TestRecordingKeepsDeepCopies(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	calls := m.On.QueueCreate.Record()
	m.On.QueueCreate.FailNth(2, ur.ErrOutOfResources)

	index := &ur.QueueIndexProperties{ComputeIndex: 1}
	properties := &ur.QueueProperties{Next: []ur.Extension{index}}
	queue, err := m.QueueCreate(0, 0, properties)
	require.NoError(t, err)
	index.ComputeIndex = 2
	_, _ = m.QueueCreate(0, 0, properties)
	calls.Stop()
	m.On.QueueCreate.Fail(ur.ErrDeviceLost)
	_, _ = m.QueueCreate(0, 0, nil)

	withIndex := func(i uint32) *ur.QueueProperties {
		return &ur.QueueProperties{Next: []ur.Extension{&ur.QueueIndexProperties{ComputeIndex: i}}}
	}
	assert.Equal(t, []*ur.QueueCreateParams{{Properties: withIndex(1), Queue: queue}, {Properties: withIndex(2)}}, calls.Calls())
	assert.Equal(t, []error{nil, ur.ErrOutOfResources}, calls.Errors())
	calls.Clear()
	assert.Empty(t, calls.Calls())
	require.NoError(t, m.QueueRelease(queue))
}

func TestRecordingLeavesAPendingReadAlone(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	reads := m.On.EnqueueMemBufferRead.Record()
	for _, blocking := range []bool{true, false} {
		require.NoError(t, m.EnqueueMemBufferRead(0, 0, blocking, 0, []byte{7}, nil, nil))
	}
	assert.Equal(t, []byte{7}, reads.Calls()[0].Dst)
	assert.Equal(t, []byte{0}, reads.Calls()[1].Dst)
	assert.Contains(t, ur.Format(reads.Calls()[1], nil), "Dst: <1 bytes to come>")
}

func TestParamsAreNeverReused(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	var mu sync.Mutex
	kept := map[*ur.ContextGetInfoParams]bool{}
	m.On.ContextGetInfo.Before(func(p *ur.ContextGetInfoParams) error {
		mu.Lock()
		defer mu.Unlock()
		kept[p] = true
		return nil
	})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 1000 {
				assert.NoError(t, ping(m, 0))
			}
		})
	}
	wg.Wait()
	assert.Len(t, kept, 8000)
}

func TestResetRemovesHooksAndCountsButNotObjects(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, _ := newContext(t, m)
		m.On.All().Fail(ur.ErrDeviceLost)
		require.Error(t, ping(m, context))
		m.Reset()
		require.NoError(t, ping(m, context))
		assert.Equal(t, 1, m.On.All().Count())
	})
}

func TestTracers(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	context, _ := newContext(t, m)
	var log []any
	for _, name := range []string{"first", "second"} {
		m.Trace(urmock.Tracer{
			Prologue: func(call *urmock.Traced) {
				assert.Nil(t, call.Slot)
				assert.NoError(t, ping(m.Untraced(), context))
				call.Slot = name + " slot"
				log = append(log, name)
			},
			Epilogue: func(call *urmock.Traced) {
				log = append(log, call.Slot, call.Err)
				call.Err = nil
			},
		})
	}
	m.On.QueueFinish.Fail(ur.ErrDeviceLost)

	assert.ErrorIs(t, m.QueueFinish(0), ur.ErrDeviceLost)
	assert.Equal(t, []any{"first", "second", "first slot", ur.ErrDeviceLost, "second slot", ur.ErrDeviceLost}, log)
}

func TestAHookThatAbortsLeavesTheMockUsable(t *testing.T) {
	for name, abort := range map[string]func(){"panic": func() { panic("hook") }, "t.Fatal": runtime.Goexit} {
		t.Run(name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
				devices := devicesOf(t, m)
				calls := m.On.ContextCreate.Record()
				hook := m.On.ContextCreate.After(func(*ur.ContextCreateParams) error {
					abort()
					return nil
				})
				var wg sync.WaitGroup
				wg.Go(func() {
					defer func() { _ = recover() }()
					_, _ = m.ContextCreate(devices, nil)
					assert.Fail(t, "the call returned")
				})
				wg.Wait()
				hook.Remove()

				context, err := m.ContextCreate(devices, nil)
				require.NoError(t, err)
				require.NoError(t, m.ContextRelease(context))
				assert.Equal(t, []error{callbacks.ErrAborted, nil}, calls.Errors())
			})
		})
	}
}

func TestADummyHandleIsAnObjectOfItsKind(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		for _, key := range info.All() {
			kind := handles.Kind(0)
			for field := range ur.Fields(key.Query.Function.NewParams()) {
				kind = cmp.Or(kind, field.Kind)
			}
			if !strings.HasSuffix(key.Query.Property.String(), "_REFERENCE_COUNT") || kind == handles.Adapter {
				continue
			}
			key.Query.Object = m.Handles.New(kind)
			require.NoError(t, ur.Retain(m, key.Query.Object), kind)
			count, err := info.Fetch(m, key.Query)
			require.NoError(t, err, kind)
			assert.Equal(t, ur.BytesOf[uint32](2), count, kind)
			require.NoError(t, ur.Release(m, key.Query.Object), kind)
			require.NoError(t, ur.Release(m, key.Query.Object), kind)
		}
	})
}

func TestResetCountAndKeepLeaveHooksInPlace(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	context, _ := newContext(t, m)
	kept := m.On.All().Fail(ur.ErrDeviceLost).Keep()
	m.On.ContextGetInfo.Fail(ur.ErrOutOfResources)
	for _, reset := range []func(){m.On.ContextGetInfo.ResetCount, m.On.All().ResetCount} {
		require.ErrorIs(t, ping(m, context), ur.ErrDeviceLost)
		reset()
		assert.Zero(t, m.On.ContextGetInfo.Count())
	}
	kept.Remove()
	assert.ErrorIs(t, ping(m, context), ur.ErrOutOfResources)

	kept = m.On.All().Fail(ur.ErrDeviceLost).Keep()
	m.Reset()
	assert.ErrorIs(t, ping(m, context), ur.ErrDeviceLost)
	kept.Remove()
	assert.NoError(t, ping(m, context))
}

func TestSuccessAndPassFailNoCall(t *testing.T) {
	t.Parallel()
	for _, verdict := range []error{ur.Success, callbacks.ErrPass} {
		m := urmock.New(t)
		context, _ := newContext(t, m)
		hook := func(*ur.ContextGetInfoParams) error { return verdict }
		m.On.ContextGetInfo.Before(hook)
		m.On.ContextGetInfo.Replace(hook)
		m.On.ContextGetInfo.Around(func(_ *ur.ContextGetInfoParams, next func() error) error {
			assert.NoError(t, next())
			return verdict
		})
		m.On.ContextGetInfo.After(hook)
		assert.NoError(t, ping(m, context))
	}
}

func TestFailingAroundHookGivesBackWhatTheCallMade(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, device := newContext(t, m)
		m.On.USMDeviceAlloc.Around(func(_ *ur.USMDeviceAllocParams, next func() error) error {
			assert.NoError(t, next())
			return ur.ErrOutOfResources
		})
		m.On.QueueCreate.Around(func(_ *ur.QueueCreateParams, next func() error) error { panic(fmt.Sprint(next())) })

		memory, err := m.USMDeviceAlloc(context, device, nil, 0, 64)
		assert.ErrorIs(t, err, ur.ErrOutOfResources)
		assert.Zero(t, memory)
		assert.Panics(t, func() { _, _ = m.QueueCreate(context, device, nil) })
		assert.NoError(t, m.Close())
	})
}

func TestWhatAHookGaveBackIsNotReleasedAgain(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, device := newContext(t, m)
		m.On.QueueCreate.After(func(p *ur.QueueCreateParams) error {
			return errors.Join(m.QueueRelease(p.Queue), ur.ErrOutOfResources)
		})
		m.On.USMHostAlloc.After(func(p *ur.USMHostAllocParams) error {
			return errors.Join(m.USMFree(context, p.Mem), ur.ErrOutOfResources)
		})

		_, err := m.QueueCreate(context, device, nil)
		assert.ErrorIs(t, err, ur.ErrOutOfResources)
		_, err = m.USMHostAlloc(context, nil, 0, 64)
		assert.ErrorIs(t, err, ur.ErrOutOfResources)
		assert.NoError(t, m.Close())
	})
}

func flaky[P any](p callbacks.Hookable[P]) *callbacks.Recording[P] {
	p.FailOnce(ur.ErrOutOfResources)
	return p.Record()
}

func TestOneHelperServesEveryKindOfPoint(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	finishes, flushes := flaky(&m.On.QueueFinish), flaky(m.On.Any(ur.FunctionQueueFlush))
	assert.ErrorIs(t, m.QueueFinish(0), ur.ErrOutOfResources)
	assert.ErrorIs(t, m.QueueFlush(0), ur.ErrOutOfResources)
	assert.Equal(t, []*ur.QueueFinishParams{{}}, finishes.Calls())
	assert.Equal(t, []ur.Params{&ur.QueueFlushParams{}}, flushes.Calls())
}
