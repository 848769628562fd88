package testutil_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
)

func TestAssertionsBetweenMarks(t *testing.T) {
	t.Parallel()
	spy, r := openSpy(t)
	for flushes, name := range []string{"idle", "step", "step", "done", ""} {
		spy.SetMark(name)
		for range flushes {
			require.NoError(t, spy.QueueFlush(r.queue))
		}
	}

	spy.Assert(t).During("idle").NotCalled(ur.FunctionQueueFlush)
	spy.Assert(t).During("done").Times(3, ur.FunctionQueueFlush)
	for marks, want := range map[[2]string]int{{"step", "step"}: 1, {"step", "done"}: 3, {"done", ""}: 7, {"", "step"}: 0} {
		spy.Assert(t, marks).Between(marks[0], marks[1]).Times(want, ur.FunctionQueueFlush)
	}
	calls, err := spy.CallsBetween("idle", "done")
	require.NoError(t, err)
	assert.Len(t, calls, 3)

	for want, check := range map[string]func(testutil.Assertions){
		`the mark "idel" was not set; these were:`:  func(a testutil.Assertions) { a.During("idel").NotCalled(ur.FunctionQueueFlush) },
		`the mark "idle" was not set after "done"`:  func(a testutil.Assertions) { a.Between("done", "idle") },
		`the mark "step" was not set, nor was any `: func(a testutil.Assertions) { a.Since(spy.Mark()).During("step") },
	} {
		fake := &fakeT{TB: t}
		check(spy.Assert(fake))
		assert.Contains(t, fake.report(), want)
	}
}
