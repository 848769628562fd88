package ze_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Each way orders two launches on one value, and waits for them. Without its last
// argument it leaves out what orders them.
var orderings = map[string]func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool){
	"barrier": func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool) {
		list := r.list()
		r.add(list, k, ptr, 1, 0)
		if ordered {
			r.ok(r.CommandListAppendBarrier(list, 0, nil))
		}
		r.add(list, k, ptr, 10, 0)
		r.execute(r.queue, list, 0)
		r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
	},
	"in-order list": func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool) {
		desc := &ze.CommandListDesc{Flags: only(ordered, ze.CommandListFlagInOrder)}
		list := own(r, r.CommandListDestroy, must(r.CommandListCreate(r.context, r.device, desc)))
		r.add(list, k, ptr, 1, 0)
		r.add(list, k, ptr, 10, 0)
		r.execute(r.queue, list, 0)
		r.ok(r.CommandQueueSynchronize(r.queue, 1e9))
	},
	"synchronous immediate list": func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool) {
		list, done := r.immediate(ze.CommandQueueDesc{Mode: only(ordered, ze.CommandQueueModeSynchronous)}), r.event()
		r.add(list, k, ptr, 1, 0)
		r.add(list, k, ptr, 10, 0)
		r.ok(r.CommandListAppendSignalEvent(list, done), r.EventHostSynchronize(done, ze.Forever))
	},
	"one queue": func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool) {
		a, b, other := r.list(), r.list(), r.queue
		if !ordered {
			other = r.newQueue()
		}
		r.add(a, k, ptr, 1, 0)
		r.add(b, k, ptr, 10, 0)
		r.execute(r.queue, a, 0)
		r.execute(other, b, 0)
		r.ok(r.CommandQueueSynchronize(other, ze.Forever), r.CommandQueueSynchronize(r.queue, ze.Forever))
	},
	"wait submitted before its signal": func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool) {
		a, b, other, e := r.list(), r.list(), r.newQueue(), r.event()
		r.add(a, k, ptr, 1, e)
		r.add(b, k, ptr, 10, 0, only(ordered, []ze.Event{e})...)
		r.execute(other, b, 0)
		r.execute(r.queue, a, 0)
		r.ok(r.CommandQueueSynchronize(other, ze.Forever), r.CommandQueueSynchronize(r.queue, ze.Forever))
	},
	"reset before reuse": func(r *rig, k ze.Kernel, ptr ur.Ptr, ordered bool) {
		list, e, done := r.immediate(ze.CommandQueueDesc{}), r.event(), r.event()
		r.ok(r.EventHostSignal(e))
		if ordered {
			r.ok(r.EventHostReset(e))
		}
		r.add(list, k, ptr, 1, e)
		r.add(list, k, ptr, 10, 0, e)
		r.ok(r.CommandListAppendBarrier(list, done, nil), r.EventHostSynchronize(done, ze.Forever))
	},
}

func only[T any](when bool, value T) (result T) {
	if when {
		return value
	}
	return result
}

func TestOnlyLevelZerosOwnRulesOrderCommands(t *testing.T) {
	t.Parallel()
	for name, run := range orderings {
		for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)} {
			t.Run(name+"/"+schedule.String(), func(t *testing.T) {
				r := newRig(t, urmock.WithSchedule(schedule))
				k, ptr := r.kernel(), r.shared(100)
				run(r, k, ptr, true)
				assert.EqualValues(t, 111, first(ptr))
				assert.Empty(t, r.ur.Findings())
				run(r, k, ptr, false)
				assert.NotEmpty(t, r.ur.Claim(finding.DataRace))
			})
		}
	}
}

func TestListsThatResetTheirEventMayShareIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, ptr, e := r.kernel(), r.shared(0), r.event()
	for range 50 {
		list := r.list()
		r.add(list, k, ptr, 1, e)
		r.add(list, k, ptr, 10, 0, e)
		r.ok(r.CommandListAppendEventReset(list, e))
		r.execute(r.queue, list, 0)
	}
	r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
	assert.EqualValues(t, 550, first(ptr))
	assert.Equal(t, ze.NotReady, r.EventHostSynchronize(e, 1000))
}

func TestHostAndDeviceTakeTurns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, k, ptr, ready, resume := r.list(), r.kernel(), r.shared(0), r.event(), r.event()
	r.add(list, k, ptr, 1, ready)
	r.ok(r.CommandListAppendWaitOnEvents(list, []ze.Event{resume}), r.CommandListAppendEventReset(list, resume), r.CommandListAppendEventReset(list, ready))
	r.add(list, k, ptr, 10, 0)
	for round := range int32(3) {
		r.execute(r.queue, list, 0)
		r.ok(r.EventHostSynchronize(ready, ze.Forever))
		assert.Equal(t, ze.NotReady, r.CommandQueueSynchronize(r.queue, 0))
		assert.Equal(t, 11*round+1, first(ptr))
		r.ok(r.EventHostSignal(resume), r.CommandQueueSynchronize(r.queue, ze.Forever))
		assert.Equal(t, ze.NotReady, r.EventQueryStatus(ready))
	}
}

func TestTwoQueuesTakeTurns(t *testing.T) {
	t.Parallel()
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager()} {
		r := newRig(t, urmock.WithSchedule(schedule))
		k, ptr, other, ping, pong := r.kernel(), r.shared(0), r.newQueue(), r.event(), r.event()
		turn := func(n int32, own, next ze.Event) ze.CommandList {
			list := r.list()
			r.ok(r.CommandListAppendWaitOnEvents(list, []ze.Event{own}), r.CommandListAppendEventReset(list, own), r.CommandListAppendBarrier(list, 0, nil))
			r.add(list, k, ptr, n, next)
			return list
		}
		r.ok(r.EventHostSignal(ping))
		for range 3 {
			r.execute(other, turn(10, pong, ping), 0)
			r.execute(r.queue, turn(1, ping, pong), 0)
		}
		r.ok(r.CommandQueueSynchronize(other, 1e9))
		assert.EqualValues(t, 33, first(ptr))
	}
}

func TestAWaitOutlastsAReset(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	waiter, signaler, e, done := r.immediate(ze.CommandQueueDesc{}), r.immediate(ze.CommandQueueDesc{}), r.event(), r.event()
	r.ok(r.CommandListAppendBarrier(waiter, done, []ze.Event{e}), r.CommandListAppendEventReset(signaler, e),
		r.CommandListAppendSignalEvent(signaler, e), r.EventHostSynchronize(done, 1e9), r.EventHostSynchronize(e, 1e9))
}

func TestASignalThatIsStuckComesAfterTheHostsReset(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, gate, e := r.immediate(ze.CommandQueueDesc{}), r.event(), r.event()
	r.ok(r.EventHostSignal(e), r.CommandListAppendBarrier(list, e, []ze.Event{gate}), r.EventHostReset(e))
	assert.Equal(t, ze.NotReady, r.EventHostSynchronize(e, 1e3))
	r.ok(r.EventHostSignal(gate), r.EventHostSynchronize(e, 1e9))
}

func TestAWaitBeforeItsSignalOrdersOnlyWhatFollowsIt(t *testing.T) {
	for name, c := range map[string]struct {
		// last returns the list for the last launch.
		last  func(r *rig, waiting ze.CommandList, waited ze.Event) ze.CommandList
		races int
	}{
		"another list": {races: 1, last: func(r *rig, _ ze.CommandList, _ ze.Event) ze.CommandList {
			return r.immediate(ze.CommandQueueDesc{})
		}},
		"the list that waited": {last: func(_ *rig, waiting ze.CommandList, _ ze.Event) ze.CommandList { return waiting }},
		"after the host has seen the wait end": {last: func(r *rig, _ ze.CommandList, waited ze.Event) ze.CommandList {
			r.ok(r.EventHostSynchronize(waited, ze.Forever))
			return r.immediate(ze.CommandQueueDesc{})
		}},
	} {
		for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)} {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, urmock.WithSchedule(schedule))
				k, ptr, signaled, waited, done := r.kernel(), r.shared(0), r.event(), r.event(), r.event()
				waiting := r.immediate(ze.CommandQueueDesc{})
				r.ok(r.CommandListAppendWaitOnEvents(waiting, []ze.Event{signaled}), r.CommandListAppendSignalEvent(waiting, waited))
				r.add(r.immediate(ze.CommandQueueDesc{}), k, ptr, 1, signaled)
				r.add(c.last(r, waiting, waited), k, ptr, 2, done)
				r.ok(r.EventHostSynchronize(done, ze.Forever))
				assert.Len(t, r.ur.Claim(finding.DataRace), c.races)
				assert.EqualValues(t, 3, first(ptr))
				r.ok(r.EventHostSynchronize(signaled, ze.Forever))
			})
		}
	}
}

func TestASynchronizeThatBeganBeforeTheSignalSeesItsCommand(t *testing.T) {
	r := newRig(t)
	k, ptr, signaled, done, waiting := r.kernel(), r.shared(0), r.event(), r.event(), r.list()
	r.ok(r.CommandListAppendWaitOnEvents(waiting, []ze.Event{signaled}))
	r.execute(r.queue, waiting, 0)
	synchronized := make(chan error)
	go func() { synchronized <- r.CommandQueueSynchronize(r.queue, ze.Forever) }()
	<-r.ur.Sim.Blocked()
	r.add(r.immediate(ze.CommandQueueDesc{}), k, ptr, 1, signaled)
	r.ok(<-synchronized)
	r.add(r.immediate(ze.CommandQueueDesc{}), k, ptr, 2, done)
	r.ok(r.EventHostSynchronize(done, ze.Forever))
	assert.Empty(t, r.ur.Findings())
}

func TestAnEarlyPollOrdersNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, ptr, e := r.immediate(ze.CommandQueueDesc{}), r.shared(0), r.event()
	assert.Equal(t, ze.NotReady, r.EventQueryStatus(e))
	r.add(list, r.kernel(), ptr, 1, e)
	assert.Zero(t, first(ptr))
	r.ok(r.EventHostSynchronize(e, ze.Forever))
}

func TestThreadsShareAKernelAndAnEvent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, start := r.kernel(), r.event()
	var threads sync.WaitGroup
	for n := range int32(4) {
		lists, queue, ptr := make([]ze.CommandList, 20), r.newQueue(), r.shared(0)
		for i := range lists {
			lists[i] = r.list()
			r.add(lists[i], k, ptr, n, 0, start)
		}
		threads.Go(func() {
			for _, list := range lists {
				r.execute(queue, list, 0)
			}
			assert.NoError(t, r.CommandQueueSynchronize(queue, ze.Forever))
			assert.Equal(t, 20*n, first(ptr))
		})
	}
	r.ok(r.EventHostSignal(start))
	threads.Wait()
}

func TestTimestampsAreTheVirtualClocks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, e := r.immediate(ze.CommandQueueDesc{}), r.event()
	assert.Equal(t, ze.NotReady, errOf(r.EventQueryKernelTimestamp(e)))
	r.add(list, r.kernel(), r.shared(0), 1, e)
	r.ok(r.EventHostSynchronize(e, ze.Forever))
	times := must(r.EventQueryKernelTimestamp(e)).Global
	assert.Less(t, times.KernelStart, times.KernelEnd)
	assert.Equal(t, r.ur.Sim.Now(), times.KernelEnd)
}

func TestCopyingARegion(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	src, dst := []byte("abcdefghijklmnopqr"), []byte("........")
	r.ok(r.CommandListAppendMemoryCopyRegion(r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}),
		ur.PtrTo(dst), &ze.CopyRegion{Width: 2, Height: 2, Depth: 2}, 2, 4,
		ur.PtrTo(src), &ze.CopyRegion{OriginX: 1, OriginY: 1, Width: 2, Height: 2, Depth: 2}, 3, 9, 0, nil))
	assert.Equal(t, "efhinoqr", string(dst))
}

func TestARegionOverlapsOnlyIfItsBoxesShareAByte(t *testing.T) {
	t.Parallel()
	const side = 4
	r := newRig(t)
	list, ptr := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), r.shared(make([]int32, side*side)...)
	rapid.Check(t, func(t *rapid.T) {
		var size, from, to [3]uint32
		meet := true
		for axis := range size {
			size[axis] = rapid.Uint32Range(1, side).Draw(t, "size")
			place := rapid.Uint32Range(0, side-size[axis])
			from[axis], to[axis] = place.Draw(t, "from"), place.Draw(t, "to")
			meet = meet && max(from[axis], to[axis]) < min(from[axis], to[axis])+size[axis]
		}
		at := func(o [3]uint32) *ze.CopyRegion {
			return &ze.CopyRegion{OriginX: o[0], OriginY: o[1], OriginZ: o[2], Width: size[0], Height: size[1], Depth: size[2]}
		}
		err := r.CommandListAppendMemoryCopyRegion(list, ptr, at(to), side, side*side, ptr, at(from), side, side*side, 0, nil)
		assert.Equal(t, only[error](meet && from != to, ze.ErrOverlappingRegions), err)
	})
}

func TestTheLastRowOfARegionNeedsNoPadding(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	dst, region := make([]int32, 2), &ze.CopyRegion{Width: 4, Height: 2}
	r.ok(r.CommandListAppendMemoryCopyRegion(r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}),
		ur.PtrTo(dst), region, 4, 0, r.shared(1, 2, 3), region, 8, 0, 0, nil))
	assert.Equal(t, []int32{1, 3}, dst)
}

func TestAFillMayEndInsideItsPattern(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	dst := []byte("........")
	r.ok(r.CommandListAppendMemoryFill(r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), ur.PtrTo(dst), []byte("abcd"), 7, 0, nil))
	assert.Equal(t, "abcdabc.", string(dst))
}

func TestAnEmptyCommandOrdersNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, k, ptr, e, done := r.immediate(ze.CommandQueueDesc{}), r.kernel(), r.shared(0), r.event(), r.event()
	r.add(list, k, ptr, 1, 0)
	r.ok(r.CommandListAppendMemoryCopy(list, ptr, ptr, 0, e, nil))
	r.add(list, k, ptr, 1, 0, e)
	r.ok(r.CommandListAppendBarrier(list, done, nil), r.EventHostSynchronize(done, ze.Forever))
	assert.Len(t, r.ur.Claim(finding.DataRace), 1)
}

func TestMisusedEvents(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	other := own(r, r.ContextDestroy, must(r.ContextCreate(r.driver, &ze.ContextDesc{})))
	pool := own(r, r.EventPoolDestroy, must(r.EventPoolCreate(other, &ze.EventPoolDesc{Count: 1}, nil)))
	r.ok(r.EventDestroy(must(r.EventCreate(pool, &ze.EventDesc{}))))
	e := own(r, r.EventDestroy, must(r.EventCreate(pool, &ze.EventDesc{})))
	assert.Equal(t, ze.ErrInvalidSynchronizationObject, errOf(r.EventQueryKernelTimestamp(e)))
	assert.Empty(t, r.ur.Findings())

	own(r, r.EventDestroy, must(r.EventCreate(pool, &ze.EventDesc{})))
	assert.Equal(t, "zeEventCreate: index 0 of event-pool#1 is already that of pool-event#2", r.ur.Claim(finding.WrongHandle)[0].Message)
	assert.Equal(t, ze.ErrInvalidArgument, r.CommandListAppendSignalEvent(r.list(), e))
	assert.Equal(t, ze.ErrInvalidArgument, r.CommandListAppendWaitOnEvents(r.list(), []ze.Event{e}))
	assert.Len(t, r.ur.Claim(finding.WrongContext), 2)
}

func TestListErrors(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, ptr := r.filling()
	run := func(lists ...ze.CommandList) error { return r.CommandQueueExecuteCommandLists(r.queue, lists, 0) }
	assert.Equal(t, ze.ErrInvalidSize, run())
	assert.Equal(t, ze.ErrInvalidArgument, run(list), "it is open")
	assert.Equal(t, ze.ErrInvalidCommandListType, run(r.immediate(ze.CommandQueueDesc{})))
	assert.Equal(t, ze.ErrInvalidSize, r.CommandListAppendMemoryFill(list, ptr, make([]byte, 3), 3, 0, nil))
	assert.Equal(t, ze.ErrInvalidNullPointer, r.CommandListAppendMemoryCopy(list, ptr, ur.Ptr{}, 4, 0, nil))
	assert.Equal(t, ze.ErrInvalidNullHandle, r.CommandListAppendBarrier(list, 0, []ze.Event{0}))
	r.ok(r.CommandListClose(list))
	assert.Equal(t, ze.ErrInvalidArgument, r.CommandListAppendBarrier(list, 0, nil), "it is closed")
	r.ok(r.CommandListReset(list), r.CommandListClose(list), run(list), r.CommandQueueSynchronize(r.queue, ze.Forever))
	assert.Zero(t, first(ptr))

	other := own(r, r.ContextDestroy, must(r.ContextCreate(r.driver, &ze.ContextDesc{})))
	foreign := own(r, r.CommandListDestroy, must(r.CommandListCreate(other, r.device, &ze.CommandListDesc{})))
	r.ok(r.CommandListClose(foreign))
	assert.Equal(t, ze.ErrInvalidArgument, run(foreign))
	assert.Len(t, r.ur.Claim(finding.WrongContext), 1)
}

func TestEachObjectLeaksOnce(t *testing.T) {
	t.Parallel()
	m := urmock.Open()
	z := ze.New(m)
	driver := must(z.DriverGet())[0]
	device, context := must(z.DeviceGet(driver))[0], must(z.ContextCreate(driver, &ze.ContextDesc{}))
	queue := must(z.CommandQueueCreate(context, device, &ze.CommandQueueDesc{}))
	list := must(z.CommandListCreate(context, device, &ze.CommandListDesc{}))
	event := must(z.EventCreate(must(z.EventPoolCreate(context, &ze.EventPoolDesc{Count: 1}, nil)), &ze.EventDesc{}))
	must(z.DeviceGetSubDevices(device))
	require.NoError(t, z.CommandListAppendSignalEvent(list, event))
	require.NoError(t, z.CommandListClose(list))
	require.NoError(t, z.CommandQueueExecuteCommandLists(queue, []ze.CommandList{list}, must(z.FenceCreate(queue, &ze.FenceDesc{}))))

	require.Error(t, m.Close())
	var leaks []string
	for _, f := range m.Findings() {
		leaks = append(leaks, f.Message[:len(f.Message)-len(" was never released")])
	}
	assert.Equal(t, []string{"context#1", "queue#1", "command-list#1", "event-pool#1", "pool-event#1", "fence#1"}, leaks)
}

func TestHandlesCrossToURAndBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, ptr, start := r.kernel(), r.shared(5), r.event()
	r.ok(r.KernelSetArgumentValue(k, 0, 8, ze.PointerArgument(ptr)), r.KernelSetArgumentValue(k, 1, 4, word(2)))
	gate, ok := r.URObject(handles.Handle(start), false)
	require.True(t, ok)

	var done ur.Event
	r.ok(r.ur.EnqueueKernelLaunch(r.queue, k, nil, []int{1}, nil, nil, []ur.Event{ur.Event(gate)}, &done))
	assert.Equal(t, ze.NotReady, r.EventHostSynchronize(ze.Event(done), 1e6))
	r.ok(r.EventHostSignal(start), r.EventHostSynchronize(ze.Event(done), ze.Forever), r.EventDestroy(ze.Event(done)))
	assert.EqualValues(t, 7, first(ptr))
}

func BenchmarkLaunchAndFence(b *testing.B) {
	r := newRig(b)
	list, fence := r.list(), r.fence()
	r.add(list, r.kernel(), r.shared(0), 1, 0)
	for b.Loop() {
		r.execute(r.queue, list, fence)
		r.ok(r.FenceHostSynchronize(fence, ze.Forever), r.FenceReset(fence))
	}
}

func TestAPatternHasAtMost128Bytes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, ptr := r.list(), r.shared(make([]int32, 64)...)
	assert.NoError(t, r.CommandListAppendMemoryFill(list, ptr, make([]byte, 128), 256, 0, nil))
	assert.Equal(t, ze.ErrInvalidSize, r.CommandListAppendMemoryFill(list, ptr, make([]byte, 256), 256, 0, nil))
}
