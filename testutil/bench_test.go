package testutil_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
)

func bench(b *testing.B, name string, size int, run func(*fakeT)) {
	b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			fake := &fakeT{TB: b}
			run(fake)
			require.Empty(b, fake.errors)
		}
	})
}

func BenchmarkSweep(b *testing.B) {
	for _, size := range []struct{ calls, stages int }{{200, 18}, {2000, 199}} {
		body := withRuntime(noBug, pipeline(size.stages, 1))
		spy := testutil.New(b, kernels)
		require.NoError(b, body(spy.Mock))
		require.GreaterOrEqual(b, len(spy.Calls()), size.calls)
		bench(b, "calls", size.calls, func(t *fakeT) { testutil.SweepFaults(t, body, testutil.WithMock(kernels)) })
	}
}

func BenchmarkExplore(b *testing.B) {
	for _, commands := range []int{20, 200} {
		body := markers(make([][]int, commands), func([]int) error { return nil })
		bench(b, "commands", commands, func(t *fakeT) { testutil.ExploreSchedules(t, body, testutil.WithMock(kernels)) })
	}
	bench(b, "goroutines", 2, func(t *fakeT) {
		testutil.ExploreSchedules(t, withRuntime(noBug, twoPipelines), testutil.WithMock(kernels))
	})
}

// BenchmarkSpy times the logging of so many calls, and assertions on all of them.
func BenchmarkSpy(b *testing.B) {
	for _, calls := range []int{10_000, 100_000} {
		var spy *testutil.Spy
		log := func(*fakeT) {
			spy = testutil.New(&noCleanup{b})
			for range calls {
				_ = spy.QueueFlush(0)
			}
		}
		log(nil)
		bench(b, "log", calls, log)
		bench(b, "Times", calls, func(t *fakeT) { spy.Assert(t).Times(calls, ur.FunctionQueueFlush) })
		bench(b, "Field", calls, func(t *fakeT) { spy.Assert(t).Called(ur.FunctionQueueFlush, testutil.Field("Queue", ur.Queue(0))) })
	}
}

// noCleanup lets go of each mock at once.
type noCleanup struct{ testing.TB }

func (*noCleanup) Cleanup(func()) {}
