package sim_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestWhatRunsALateCommand(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(r *rig, e ur.Event){
		"wait":        func(r *rig, e ur.Event) { r.ok(r.wait(e)) },
		"finish":      func(r *rig, _ ur.Event) { r.ok(r.QueueFinish(r.queue)) },
		"flush":       func(r *rig, _ ur.Event) { r.ok(r.QueueFlush(r.queue)) },
		"release":     func(r *rig, _ ur.Event) { r.ok(r.QueueRetain(r.queue)); r.ok(r.QueueRelease(r.queue)) },
		"second poll": func(r *rig, e ur.Event) { assert.Equal(t, ur.EventStatusComplete, r.poll(e)) },
		"empty query": func(r *rig, _ ur.Event) { assert.False(t, got(info.Get(r, r.queue, info.QueueEmpty))) },
		"step":        func(r *rig, _ ur.Event) { assert.True(t, got(r.Sim.Step(r.queue))) },
		"drain":       func(r *rig, _ ur.Event) { r.ok(r.Sim.Drain(r.queue)) },
		"close":       func(r *rig, _ ur.Event) { r.Sim.Close() },
		"callback": func(r *rig, e ur.Event) {
			r.ok(r.EventSetCallback(e, ur.ExecutionInfoComplete, func(ur.Event, ur.ExecutionInfo) {}))
		},
	} {
		r := newRig(t, readsEarly)
		data := []byte{0}
		e := r.fill(r.queue, ur.PtrTo(data), 7, 1)
		assert.Equal(t, ur.EventStatusQueued, r.poll(e), name)
		assert.Equal(t, []byte{0}, data, name)
		run(r, e)
		assert.Equal(t, []byte{7}, data, name)
		assert.True(t, got(info.Get(r, r.queue, info.QueueEmpty)), name)
	}
}

func TestAnEventGoesThroughEveryState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var e ur.Event
	var states []ur.EventStatus
	note := func() { states = append(states, got(r.Sim.Status(e))) }
	gate := r.userEvent()
	e = r.launch(r.queue, r.kernelOf(kernelThat(note)), 1, gate)
	note()
	r.ok(r.QueueFlush(r.queue))
	note()
	r.ok(r.Sim.CompleteEvent(gate))
	note()
	assert.Equal(t, []ur.EventStatus{ur.EventStatusQueued, ur.EventStatusSubmitted, ur.EventStatusRunning, ur.EventStatusComplete}, states)
	assert.ErrorIs(t, r.Sim.CompleteEvent(gate), ur.ErrInvalidOperation)
	assert.ErrorIs(t, r.Sim.CompleteEvent(e), ur.ErrInvalidEvent)
}

func TestMarkersAndBarriers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	q, memory := r.newQueue(outOfOrder), r.deviceMemory(4)
	fill := func(i int) ur.Event { return r.fill(q, memory.Add(i), 1, 1) }
	barrier := func(after ...ur.Event) { r.ok(r.EnqueueEventsWaitWithBarrier(q, after, nil)) }
	depends := func(later, earlier ur.Event) bool { return got(r.Sim.DependsOn(later, earlier)) }

	a := fill(0)
	marker := r.marker(q)
	b := fill(1)
	assert.True(t, depends(marker, a))
	assert.False(t, depends(b, marker), "a marker holds nothing back")
	barrier(a)
	c := fill(2)
	assert.True(t, depends(c, a))
	assert.False(t, depends(c, b), "a barrier with a list waits only for that")
	barrier()
	d := fill(3)
	assert.True(t, depends(d, b), "a barrier with no list waits for everything")
	assert.False(t, depends(a, d))
}

func TestFailureReachesDependents(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, cause := []byte{0}, errors.New("the upload failed")
	gate := r.userEvent()
	last := r.fill(r.newQueue(0), ur.PtrTo(data), 7, 1, r.marker(r.queue, gate))
	r.ok(r.Sim.FailEvent(gate, cause))

	err := r.wait(last)
	assert.ErrorIs(t, err, cause)
	assert.Equal(t, ur.ErrInEventListExecStatus, ur.ResultOf(err))
	assert.Equal(t, ur.EventStatusError, r.poll(last))
	assert.Equal(t, []byte{0}, data)

	var untouched ur.Event
	assert.ErrorIs(t, r.EnqueueEventsWait(r.queue, []ur.Event{last}, &untouched), ur.ErrInEventListExecStatus)
	assert.Zero(t, untouched)
	assert.NoError(t, r.wait(r.marker(r.queue)), "the queue works again once the host knows")
}

func TestCallbacksMayUseTheDevice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	memory, gate := r.deviceMemory(1), r.userEvent()
	var e ur.Event
	r.ok(r.EnqueueUSMFill(r.queue, memory, []byte{7}, 1, []ur.Event{gate}, &e))
	var told []ur.ExecutionInfo
	for _, when := range []ur.ExecutionInfo{ur.ExecutionInfoComplete, ur.ExecutionInfoRunning, ur.ExecutionInfoSubmitted} {
		r.ok(r.EventSetCallback(e, when, func(e ur.Event, when ur.ExecutionInfo) {
			told = append(told, when)
			if when == ur.ExecutionInfoComplete {
				assert.Equal(t, ur.EventStatusComplete, r.poll(e))
				assert.Equal(t, []byte{7}, r.download(memory, 1))
			}
		}))
	}
	r.ok(r.EventRelease(e))
	assert.Len(t, told, 1)
	r.ok(r.Sim.CompleteEvent(gate))
	assert.Equal(t, []ur.ExecutionInfo{ur.ExecutionInfoSubmitted, ur.ExecutionInfoRunning, ur.ExecutionInfoComplete}, told)
}

func TestProfilingFollowsTheProfile(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Single(profile.Bandwidth(1e9), profile.Latency(3*time.Microsecond))))
	memory := r.deviceMemory(1 << 20)
	e := r.fill(r.newQueue(ur.QueueFlagProfilingEnable), memory, 0, 1<<20)
	_, err := info.Get(r, e, info.ProfilingCommandEnd)
	assert.ErrorIs(t, err, ur.ErrProfilingInfoNotAvailable)
	r.ok(r.wait(e))
	start, end := got(info.Get(r, e, info.ProfilingCommandStart)), got(info.Get(r, e, info.ProfilingCommandEnd))
	assert.LessOrEqual(t, got(info.Get(r, e, info.ProfilingCommandQueued)), start)
	assert.EqualValues(t, 3000+1<<20, end-start)
	now, _, err := r.DeviceGetGlobalTimestamps(r.device)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, now, end)

	stamp := r.event(func(e *ur.Event) error { return r.EnqueueTimestampRecordingExp(r.queue, true, nil, e) })
	assert.Greater(t, got(info.Get(r, stamp, info.ProfilingCommandEnd)), end)
	_, err = info.Get(r, r.marker(r.queue), info.ProfilingCommandQueued)
	assert.ErrorIs(t, err, ur.ErrProfilingInfoNotAvailable)
}

func TestAHeldCommandBlocksUntilItIsLetGo(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, urmock.WithSchedule(sim.Eager()))
		hold := r.Sim.Hold(func(c sim.Command) bool { return c.Kernel == "increment" })
		memory := r.sharedMemory(1)
		k := r.kernelOf(increment, memory)
		r.fill(r.queue, memory, 0, 1)
		first := r.launch(r.queue, k, 1)
		r.launch(r.queue, k, 1)
		assert.Equal(t, sim.Command{ID: 2, Kind: ur.CommandKernelLaunch, Queue: r.queue, Event: first, Kernel: "increment"}, hold.Held()[0])

		finished := make(chan error)
		go func() { finished <- r.QueueFinish(r.queue) }()
		<-r.Sim.Blocked()
		time.Sleep(time.Hour)
		assert.True(t, hold.Step())
		assert.Equal(t, []byte{1}, got(r.Sim.ReadUSM(memory, 1)))
		hold.Release()
		assert.NoError(t, <-finished)
		assert.Equal(t, []byte{2}, ur.Slice[byte](memory, 1))
	})
}

func TestDeadlocks(t *testing.T) {
	t.Parallel()
	t.Run("watchdog", func(t *testing.T) {
		r := newRig(t, urmock.WithWatchdog(time.Millisecond))
		assert.Error(t, r.wait(r.marker(r.queue, r.userEvent())))
		report := r.claimOne(finding.Deadlock, "urEventWait: it waits for urEnqueueEventsWait on queue#1, which needs event#1, which was never completed")
		assert.Contains(t, report, "event#1 was made at")
	})
	t.Run("close", func(t *testing.T) {
		r := newRig(t)
		r.Sim.Hold(nil)
		r.marker(r.queue)
		finished := make(chan error)
		go func() { finished <- r.QueueFinish(r.queue) }()
		<-r.Sim.Blocked()
		r.Sim.Close()
		r.claimOne(finding.Deadlock, "urQueueFinish: it waits for urEnqueueEventsWait on queue#1, which was held and never let go")
		assert.Error(t, <-finished)
	})
	t.Run("kernel", func(t *testing.T) {
		r := newRig(t, urmock.WithWatchdog(time.Millisecond))
		k := r.kernelOf(kernelThat(func() { assert.Error(t, r.wait(r.marker(r.queue))) }))
		r.ok(r.wait(r.launch(r.queue, k, 1)))
		r.claimOne(finding.Deadlock, "urEventWait: it waits for the device from inside a kernel")
	})
}

func TestASlowKernelIsNoDeadlock(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, urmock.WithWatchdog(time.Second))
		e := r.launch(r.queue, r.kernelOf(kernelThat(func() { time.Sleep(time.Minute) })), 1)
		var all sync.WaitGroup
		for range 2 {
			all.Go(func() { assert.NoError(t, r.wait(e)) })
		}
		all.Wait()
	})
}

func TestAKernelThatLeavesAbruptlyFailsItsCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	assert.ErrorIs(t, r.wait(r.launch(r.queue, r.kernelOf(kernelThat(func() { panic("oops") })), 1)), ur.ErrInEventListExecStatus)
	found := r.Claim(finding.Panic)
	require.Len(t, found, 1)
	assert.ErrorContains(t, found[0], "kernel custom on queue#1 was enqueued")

	exits := r.launch(r.queue, r.kernelOf(kernelThat(runtime.Goexit)), 1)
	var all sync.WaitGroup
	all.Go(func() {
		var never ur.Event
		r.ok(r.EnqueueTimestampRecordingExp(r.queue, true, nil, &never))
	})
	all.Wait()
	assert.ErrorIs(t, r.wait(exits), ur.ErrInEventListExecStatus)
	assert.Len(t, r.Claim(finding.Panic), 1)
	assert.NoError(t, r.wait(r.marker(r.queue)))
}

func TestLosingTheDevice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, k := make([]byte, 1), r.kernelOf(kernelThat(func() { t.Error("ran on a lost device") }))
	r.Sim.LoseDeviceAt(func(c sim.Command) bool { return c.Kind == ur.CommandKernelLaunch })
	before := r.fill(r.queue, ur.PtrTo(data), 7, 1)
	stuck := r.marker(r.newQueue(0), r.userEvent())
	r.launch(r.queue, k, 1)

	assert.Equal(t, ur.ErrDeviceLost, r.QueueFinish(r.queue))
	assert.Equal(t, ur.ErrDeviceLost, r.wait(stuck))
	assert.Equal(t, ur.EventStatusComplete, r.poll(before))
	assert.Equal(t, ur.ErrDeviceLost, r.EnqueueEventsWait(r.queue, nil, nil))
	_, err := r.USMDeviceAlloc(r.context, r.device, nil, 0, 1)
	assert.Equal(t, ur.ErrDeviceLost, err)

	r = newRig(t)
	r.Sim.Hold(nil)
	held := r.marker(r.queue)
	r.ok(r.Sim.LoseDevice(r.device))
	assert.Equal(t, ur.ErrDeviceLost, r.wait(held))
}

func TestGoroutinesShareAQueue(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithSchedule(sim.Random(1)))
	q := r.newQueue(outOfOrder)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			memory := r.sharedMemory(1)
			k := r.kernelOf(increment, memory)
			last := r.fill(q, memory, 0, 1)
			for i := range 100 {
				last = r.launch(q, k, 1, last)
				if i%10 == 9 {
					assert.NoError(t, r.wait(last))
					assert.EqualValues(t, i+1, ur.Slice[byte](memory, 1)[0])
				}
			}
		})
	}
	all.Wait()
}

func TestParseSchedule(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"late": "late", "Eager\r\n": "eager", "RANDOM:42": "random:42"} {
		var s sim.Schedule
		require.NoError(t, s.UnmarshalText([]byte(text)))
		assert.Equal(t, want, s.String())
	}
	for _, text := range []string{"", "soon", "random", "random:-1"} {
		_, err := sim.ParseSchedule(text)
		assert.ErrorContains(t, err, "want late, eager or random:N")
	}
}

func TestObserversAndSnapshots(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var done []sim.Completed
	stop := r.Sim.Observe(func(c sim.Completed) { done = append(done, c) })
	q, memory := r.newQueue(outOfOrder), r.deviceMemory(8)
	r.fill(q, memory, 1, 4)
	r.fill(q, memory.Add(4), 2, 4)
	r.marker(r.queue, r.marker(q))

	before := r.Sim.Snapshot()
	assert.Len(t, before.Pending, 4)
	assert.Equal(t, 8, before.Objects[3].Size)
	assert.Equal(t, ur.EventStatusQueued, before.Objects[4].Status)
	r.ok(r.QueueFinish(r.queue))
	stop()
	r.ok(r.wait(r.marker(q)))

	require.Len(t, done, 4)
	assert.Equal(t, before.Pending[0], done[0].Command)
	assert.Equal(t, 4, done[0].Bytes)
	assert.Equal(t, [][]uint64{nil, nil, {1, 2}, {3}}, [][]uint64{done[0].After, done[1].After, done[2].After, done[3].After})
	assert.Equal(t, done[1].End, done[2].Start)
	assert.Empty(t, r.Sim.Snapshot().Pending)
}
