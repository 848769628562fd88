package sim_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var countUp = kernel.New("countUp", func(_ *kernel.Item, args struct{ Count kernel.Global[int32] }) {
	kernel.AtomicAt(args.Count, 0, kernel.Release).Add(1)
})

func TestAHostThatPollsSeesTheKernelsStore(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		ptr := r.sharedMemory(4)
		count, k := &ur.Slice[int32](ptr, 1)[0], r.kernelOf(countUp, ptr)
		*count = 0
		for round := range int32(100) {
			r.launch(r.queue, k, 1)
			for atomic.LoadInt32(count) == round {
				time.Sleep(time.Millisecond)
			}
		}
		r.ok(r.QueueFinish(r.queue))
		assert.EqualValues(t, 100, *count)
	})
}

// awaitHost sets the first word, and then waits for the host to set the second.
var awaitHost = kernel.New("awaitHost", func(_ *kernel.Item, args struct{ Words kernel.Global[int32] }) {
	kernel.AtomicAt(args.Words, 0, kernel.Release).Store(1)
	for kernel.AtomicAt(args.Words, 1, kernel.Acquire).Load() != 1 {
		runtime.Gosched()
	}
})

func TestAKernelThatPollsHangsOnlyOnceTheHostWaits(t *testing.T) {
	t.Parallel()
	for _, hostAnswers := range []bool{true, false} {
		r := newRig(t, urmock.WithStepBudget(100))
		ptr := r.sharedMemory(8)
		words := ur.Slice[int32](ptr, 2)
		clear(words)
		launch := r.launch(r.queue, r.kernelOf(awaitHost, ptr), 1)
		for atomic.LoadInt32(&words[0]) == 0 {
			runtime.Gosched()
		}
		time.Sleep(10 * time.Millisecond) // The kernel uses up its budget many times over.
		require.Empty(t, r.Findings())

		if hostAnswers {
			atomic.StoreInt32(&words[1], 1)
			r.ok(r.wait(launch))
		} else {
			assert.Error(t, r.wait(launch))
			assert.Len(t, r.Claim(finding.Hang), 1)
		}
	}
}

func TestTimeRunsOnlyWhatTheHostCouldPoll(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		onDevice := r.launch(r.newQueue(0), r.kernelOf(kernelThat(func() {})), 1)
		ptr, _ := r.zeroedWords(1)
		fill := r.fill(r.newQueue(0), r.sharedMemory(4), 0, 4)
		hold := r.Sim.Hold(func(sim.Command) bool { return true })
		held := r.launch(r.queue, r.kernelOf(countUp, ptr), 1)

		time.Sleep(time.Hour)
		assert.Equal(t, ur.EventStatusQueued, got(r.Sim.Status(onDevice)))
		assert.Equal(t, ur.EventStatusQueued, got(r.Sim.Status(fill)))
		assert.Equal(t, ur.EventStatusSubmitted, got(r.Sim.Status(held)))
		hold.Release()
		assert.Equal(t, ur.EventStatusComplete, got(r.Sim.Status(held)))
	})
}
