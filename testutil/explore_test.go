package testutil_test

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// markers makes a body that enqueues a command for each entry of needs, which lists
// the earlier ones that it waits for, and gives judge the order in which they ran.
func markers(needs [][]int, judge func(order []int) error) func(*urmock.Mock) error {
	return func(m *urmock.Mock) error {
		return withRuntime(noBug, func(r *runtime) (err error) {
			var order []int
			m.Sim.Observe(func(c sim.Completed) { order = append(order, int(c.ID)-1) })
			events := make([]ur.Event, len(needs))
			for i := range needs {
				var after []ur.Event
				for _, earlier := range needs[i] {
					after = append(after, events[earlier])
				}
				memory := ur.PtrTo(make([]byte, 1))
				err = errors.Join(err, m.EnqueueUSMMemcpy(r.queue, false, memory, ur.PtrTo([]byte{1}), 1, after, &events[i]))
			}
			err = errors.Join(err, m.QueueFinish(r.queue))
			for _, event := range events {
				err = errors.Join(err, m.EventRelease(event))
			}
			return errors.Join(err, judge(order))
		})(m)
	}
}

func ordersSeen(t *testing.T, needs [][]int, options ...testutil.ExploreOption) map[string]bool {
	t.Helper()
	var mu sync.Mutex
	seen := map[string]bool{}
	fake := explore(t, markers(needs, func(order []int) error {
		mu.Lock()
		defer mu.Unlock()
		seen[fmt.Sprint(order)] = true
		return nil
	}), options...)
	assert.Empty(t, fake.errors)
	return seen
}

// legalOrders adds each way of completing an order to found.
func legalOrders(needs [][]int, order []int, found map[string]bool) {
	if len(order) == len(needs) {
		found[fmt.Sprint(order)] = true
	}
	for i := range needs {
		if !slices.Contains(order, i) && !slices.ContainsFunc(needs[i], func(n int) bool { return !slices.Contains(order, n) }) {
			legalOrders(needs, append(order, i), found)
		}
	}
}

func TestFewOrdersAreAllTried(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		needs := make([][]int, rapid.IntRange(1, 4).Draw(rt, "commands"))
		for i := 1; i < len(needs); i++ {
			needs[i] = rapid.SliceOfNDistinct(rapid.IntRange(0, i-1), 0, i, rapid.ID).Draw(rt, "needs")
		}
		want := map[string]bool{}
		legalOrders(needs, nil, want)
		assert.Equal(rt, want, ordersSeen(t, needs))
	})
}

func TestShardsOfAnExplorationAddUpToIt(t *testing.T) {
	needs, sum := make([][]int, 4), map[string]bool{}
	for i := range 3 {
		shard := ordersSeen(t, needs, testutil.Shard(i+1, 3))
		assert.Less(t, len(shard), 24)
		maps.Copy(sum, shard)
	}
	assert.Len(t, sum, 24)
}

func TestManyOrdersAreSampledBySeed(t *testing.T) {
	needs := make([][]int, 12)
	sample := ordersSeen(t, needs, testutil.Runs(20))
	assert.Len(t, sample, 21)
	assert.Equal(t, sample, ordersSeen(t, needs, testutil.Runs(20)))
	assert.NotEqual(t, sample, ordersSeen(t, needs, testutil.Runs(20), testutil.Seed(1)))
}

func TestASampleReplaysByItsNumber(t *testing.T) {
	needs := make([][]int, 12)
	replayed := ordersSeen(t, needs, testutil.Replay("random:5:2"))
	assert.NotEqual(t, ordersSeen(t, needs, testutil.Replay("late")), replayed)
	assert.Subset(t, ordersSeen(t, needs, testutil.Seed(5), testutil.Runs(2)), replayed)
}

func TestTheLimitOnRuns(t *testing.T) {
	assert.Len(t, ordersSeen(t, make([][]int, 3), testutil.Runs(1_000_000)), 6)
	assert.Contains(t, explore(t, nil, testutil.Runs(1_000_001)).report(), "up to 1000000")
}

var printedSchedule = regexp.MustCompile(`-urmock.schedule=(\S+)`)

func TestAFailureIsShrunkAndReplays(t *testing.T) {
	body := markers(make([][]int, 12), func(order []int) error {
		if order[0] >= 9 {
			return errors.New("one of the last ran first")
		}
		return nil
	})
	report := explore(t, body, testutil.Runs(40)).report()
	require.Regexp(t, `-urmock.schedule=0:(9|10|11)$`, report)
	schedule := printedSchedule.FindStringSubmatch(report)[1]

	replayed := func(report string) { assert.Contains(t, report, fmt.Sprintf("fails under the schedule %q", schedule)) }
	replayed(explore(t, body, testutil.Replay(schedule)).report())
	assert.Empty(t, explore(t, body, testutil.Replay("late")).errors)
	assert.Contains(t, explore(t, body, testutil.Replay("3:1,2:1")).report(), "bad schedule")
	setFlag(t, "urmock.schedule", schedule)
	replayed(explore(t, body).report())
}

func TestCodeThatCountsOnLateCommandsFails(t *testing.T) {
	report := explore(t, withRuntime(noBug, func(r *runtime) error {
		src, dst := []int32{0}, []int32{0}
		err := r.api.EnqueueUSMMemcpy(r.queue, false, ur.PtrTo(dst), ur.PtrTo(src), 4, nil, nil)
		empty, pollErr := info.Get(r.api, r.queue, info.QueueEmpty)
		if errors.Join(err, pollErr, r.api.QueueFinish(r.queue)) != nil || empty {
			return errors.New("the copy came first")
		}
		return nil
	})).report()
	assert.Contains(t, report, "-urmock.schedule=eager")
}

func TestInterleavedArgumentsAreFoundWithoutACheckOfResults(t *testing.T) {
	body := withRuntime(noBug, func(r *runtime) error {
		out, err := r.newBuffer(0)
		err = errors.Join(err, r.api.KernelSetArgPointer(r.kernel, 0, nil, out.memory), r.api.KernelSetArgPointer(r.kernel, 1, nil, out.memory))
		inOrder, queueErr := r.api.QueueCreate(r.context, r.device, nil)
		errs := make(chan error)
		for step := range int32(2) {
			go func() {
				errs <- errors.Join(
					r.api.KernelSetArgValue(r.kernel, 2, nil, ur.BytesOf(step)),
					r.api.EnqueueKernelLaunch(inOrder, r.kernel, []int{0}, []int{1}, nil, nil, nil, nil))
			}()
		}
		return errors.Join(err, queueErr, <-errs, <-errs, r.api.QueueRelease(inOrder))
	})
	report := explore(t, body).report()
	require.Contains(t, report, "urKernelSetArgValue changes argument 2 of kernel#1 while another goroutine launches it")
	schedule := printedSchedule.FindStringSubmatch(report)[1]
	assert.NotContains(t, schedule, ",")
	assert.Contains(t, explore(t, body, testutil.Replay(schedule)).report(), "changes argument 2")
}

func TestSwitchingFindsLocksTakenInTwoOrders(t *testing.T) {
	report := explore(t, flushing(func(flush func() error) error {
		var locks [2]sync.Mutex
		errs := make(chan error)
		for i := range locks {
			go func() {
				err := flush()
				locks[i].Lock()
				err = errors.Join(err, flush())
				locks[1-i].Lock()
				locks[1-i].Unlock() //nolint:staticcheck // Taking the lock is the point.
				locks[i].Unlock()
				errs <- err
			}()
		}
		return errors.Join(<-errs, <-errs)
	}), impatient).report()
	assert.Contains(t, report, "urmock: deadlock:")
	assert.Contains(t, report, "(sync.Mutex.Lock) is at")
}

func TestAGoroutineThatPollsStarvesNoOther(t *testing.T) {
	fake := explore(t, flushing(func(flush func() error) (err error) {
		var done atomic.Bool
		errs := make(chan error, 1)
		go func() {
			errs <- flush()
			done.Store(true)
		}()
		for !done.Load() {
			err = errors.Join(err, flush())
		}
		return errors.Join(err, <-errs)
	}), testutil.Runs(5))
	assert.Empty(t, fake.errors)
}

func FuzzReplay(f *testing.F) {
	f.Add("0:2, 1:1")
	f.Add("0:99999999")
	f.Add("random:0:1")
	f.Fuzz(func(t *testing.T, schedule string) {
		fake := explore(t, markers(make([][]int, 3), func([]int) error { return nil }), testutil.Replay(schedule))
		for _, failure := range fake.errors {
			assert.Contains(t, failure, "bad schedule")
		}
	})
}
