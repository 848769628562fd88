package graph_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/graph"
)

var errBroken = errors.New("broken")

type caller struct{}

func (c caller) Blocking() graph.Waiter { return c }

// rig is a graph whose commands log their names as they run.
type rig struct {
	*graph.Graph
	log    string
	stalls []graph.Stall
	inTask bool
}

func newRig(schedule graph.Schedule) *rig {
	r := &rig{}
	r.Graph = graph.New(graph.Config{
		Schedule: schedule,
		Deadlock: func(s graph.Stall) { r.stalls = append(r.stalls, s) },
		InTask:   func() bool { return r.inTask },
	})
	return r
}

type task func() error

func (t task) Run(inherited error) (uint64, error) {
	if inherited != nil {
		return 0, inherited
	}
	return 5000, t()
}

type submission struct {
	graph.Submission
	after []*graph.Command
}

func submit(q *graph.Queue, s submission, run task) *graph.Command {
	c := new(graph.Command)
	s.Task = run
	q.Submit(c, &s.Submission, s.after...)
	return c
}

func (r *rig) add(q *graph.Queue, name string, s submission) *graph.Command {
	return submit(q, s, func() error { r.log += name; return nil })
}

func (r *rig) promise() *graph.Command {
	c := new(graph.Command)
	r.Promise(c, nil)
	return c
}

func after(commands ...*graph.Command) submission { return submission{after: commands} }

func TestAWaitRunsOnlyWhatItNeeds(t *testing.T) {
	r := newRig(graph.Schedule{})
	q, other := r.NewQueue(false), r.NewQueue(true)
	a := r.add(other, "a", after())
	b := r.add(q, "b", after())
	c := r.add(q, "c", after(a, a))
	assert.Empty(t, r.log)
	require.NoError(t, r.Wait(caller{}, c))
	assert.Equal(t, "ac", r.log)
	assert.Equal(t, graph.Queued, r.Poll(b).State)
	assert.Equal(t, graph.Done, r.Poll(b).State)
}

func TestTheOldestRunsPastTheLimit(t *testing.T) {
	r := newRig(graph.Schedule{})
	q := r.NewQueue(false)
	r.add(q, "a", after())
	for range graph.MaxPending {
		r.add(q, "b", after())
	}
	assert.Equal(t, "a", r.log)
}

func TestAChooserReachesEveryLegalOrder(t *testing.T) {
	orders := map[string]bool{}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := newRig(graph.Schedule{Choose: func(ready []*graph.Command) int { return random.IntN(len(ready)) }})
		q := r.NewQueue(false)
		r.add(q, "b", after(r.add(q, "a", after())))
		r.add(q, "c", after())
		r.add(q, "|", submission{Submission: graph.Submission{Join: true, Barrier: true}})
		r.add(q, "d", after())
		require.NoError(t, q.Finish(caller{}))
		orders[r.log] = true
	}
	assert.Equal(t, map[string]bool{"abc|d": true, "acb|d": true, "cab|d": true}, orders)
}

func TestFailureIsPassedOnUntilTheHostSeesIt(t *testing.T) {
	for _, schedule := range []graph.Schedule{{}, {Eager: true}} {
		r := newRig(schedule)
		q := r.NewQueue(true)
		failed := submit(q, after(), func() error { return errBroken })
		r.add(q, "a", after())
		assert.ErrorIs(t, q.Finish(caller{}), errBroken)
		r.add(q, "b", after())
		assert.NoError(t, q.Finish(caller{}))
		assert.ErrorIs(t, r.Wait(caller{}, r.add(q, "c", after(failed))), errBroken)
		assert.Equal(t, "b", r.log)
	}
}

func TestAPromiseOrdersWhatTheHostHadSeen(t *testing.T) {
	r := newRig(graph.Schedule{})
	gate := r.promise()
	gated := r.add(r.NewQueue(true), "b", after(gate))
	first := r.add(r.NewQueue(true), "a", after())
	r.Flush()
	assert.Equal(t, graph.Submitted, r.Peek(gated).State)
	require.NoError(t, r.Wait(caller{}, first))
	assert.True(t, r.Fulfil(gate, nil))
	assert.False(t, r.Fulfil(gate, nil))
	assert.Equal(t, "ab", r.log)
	assert.True(t, r.Ordered(first, gated))
}

func TestTimesFollowDependenciesAndEngines(t *testing.T) {
	r := newRig(graph.Schedule{})
	q, engine := r.NewQueue(false), new(graph.Engine)
	a := r.add(q, "a", submission{Submission: graph.Submission{Engine: engine}})
	b := r.add(q, "b", submission{Submission: graph.Submission{Engine: engine}})
	c := r.add(q, "c", after())
	d := r.add(q, "d", after(b))
	require.NoError(t, q.Finish(caller{}))
	assert.Equal(t, r.Peek(a).Times.End, r.Peek(b).Times.Start)
	assert.Equal(t, r.Peek(c).Times.Queued, r.Peek(c).Times.Start)
	assert.Equal(t, r.Peek(b).Times.End+5000, r.Peek(d).Times.End)
	assert.Equal(t, r.Peek(d).Times.End, r.Now())
}

func TestAnotherGoroutineLiftsAHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(graph.Schedule{})
		hold, q := r.NewHold(), r.NewQueue(true)
		r.add(q, "a", submission{Submission: graph.Submission{Holds: []*graph.Hold{hold}}})
		r.add(q, "b", submission{Submission: graph.Submission{Holds: []*graph.Hold{hold}}})
		done := make(chan error)
		go func() { done <- q.Finish(caller{}) }()
		<-r.Blocked()
		assert.True(t, hold.Step())
		assert.Equal(t, "a", r.log)
		hold.Release()
		assert.NoError(t, <-done)
		assert.Empty(t, r.stalls)
	})
}

func TestWaitsThatNothingLiftsAreDeadlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(graph.Schedule{})
		gate, q := r.promise(), r.NewQueue(true)
		stuck := r.add(q, "a", after(gate))
		assert.ErrorIs(t, r.Wait(caller{}, stuck), graph.ErrDeadlock)
		assert.Equal(t, []graph.Stall{{Waiter: caller{}, Awaited: stuck, Cause: gate}}, r.stalls)

		done := make(chan error)
		go func() { done <- q.Finish(caller{}) }()
		<-r.Blocked()
		r.Close(caller{})
		assert.Len(t, r.stalls, 2)
		assert.ErrorIs(t, <-done, graph.ErrDeadlock)
		assert.ErrorIs(t, q.Finish(caller{}), graph.ErrDeadlock)
	})
}

func TestATaskThatWaitsForTheDeviceIsADeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(graph.Schedule{})
		q := r.NewQueue(true)
		submit(q, after(), func() error {
			r.inTask = true
			return q.Finish(caller{})
		})
		assert.ErrorIs(t, q.Finish(caller{}), graph.ErrDeadlock)
		assert.Len(t, r.stalls, 1)
	})
}

func TestUserCodeMayLeaveAbruptly(t *testing.T) {
	r := newRig(graph.Schedule{})
	q := r.NewQueue(false)
	exits := submit(q, after(), func() error { runtime.Goexit(); return nil })
	var exited sync.WaitGroup
	exited.Go(r.Flush)
	exited.Wait()
	assert.ErrorIs(t, r.Wait(caller{}, exits), graph.ErrAbandoned)

	a := r.add(q, "a", after())
	r.add(q, "b", after())
	assert.Panics(t, func() { r.Watch(a, graph.Done, func() { panic("callback") }) })
	r.Watch(a, graph.Done, func() { assert.NoError(t, r.Wait(caller{}, r.add(q, "c", after()))) })
	assert.Equal(t, "abc", r.log)
}

func TestAbortCutsCommandsLoose(t *testing.T) {
	r := newRig(graph.Schedule{})
	q, hold := r.NewQueue(true), r.NewHold()
	gate := r.promise()
	r.add(q, "a", after(gate, gate))
	r.add(q, "b", submission{Submission: graph.Submission{Holds: []*graph.Hold{hold}}})
	r.Abort(func(c *graph.Command) bool { return c != gate }, errBroken)
	assert.ErrorIs(t, q.Finish(caller{}), errBroken)
	r.Fulfil(gate, nil)
	hold.Release()
	assert.Empty(t, r.log)
}

func TestGoroutinesSubmitAndWaitAtOnce(t *testing.T) {
	r := newRig(graph.Schedule{Random: rand.New(rand.NewPCG(1, 2))})
	shared := r.NewQueue(false)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			own := r.NewQueue(true)
			for range 200 {
				c := r.add(own, "b", after(r.add(shared, "a", after())))
				assert.NoError(t, r.Wait(caller{}, c))
				assert.Equal(t, graph.Done, r.Peek(c).State)
			}
		})
	}
	all.Wait()
	assert.Equal(t, 1600, strings.Count(r.log, "b"))
}
