package testutil_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// impatient is for bodies that are meant to get stuck.
var impatient = testutil.Watchdog(200 * time.Millisecond)

// fakeT keeps what it is told.
type fakeT struct {
	testing.TB
	errors, logs []string
	ended        bool
}

func (f *fakeT) Errorf(format string, args ...any) {
	f.errors = append(f.errors, fmt.Sprintf(format, args...))
}

func (f *fakeT) Logf(format string, args ...any) {
	f.logs = append(f.logs, fmt.Sprintf(format, args...))
}
func (f *fakeT) FailNow()       { f.ended = true }
func (f *fakeT) report() string { return strings.Join(f.errors, "\n") }

func sweep(t *testing.T, body func(*urmock.Mock) error, options ...testutil.SweepOption) *fakeT {
	fake := &fakeT{TB: t}
	testutil.SweepFaults(fake, body, append(options, testutil.WithMock(kernels))...)
	return fake
}

func explore(t *testing.T, body func(*urmock.Mock) error, options ...testutil.ExploreOption) *fakeT {
	fake := &fakeT{TB: t}
	testutil.ExploreSchedules(fake, body, append(options, testutil.WithMock(kernels))...)
	return fake
}

// setFlag is for tests that are not parallel.
func setFlag(t *testing.T, name, value string) {
	t.Helper()
	old := flag.Lookup(name).Value.String()
	require.NoError(t, flag.Set(name, value))
	t.Cleanup(func() { require.NoError(t, flag.Set(name, old)) })
}

// openSpy returns a spy with a runtime that is closed when the test ends.
func openSpy(t *testing.T) (*testutil.Spy, *runtime) {
	t.Helper()
	spy := testutil.New(t, kernels)
	r := &runtime{api: spy}
	require.NoError(t, r.open())
	spy.Cleanup(func() { require.NoError(t, r.close()) })
	return spy, r
}

func (r *runtime) mustBuffer(t *testing.T, data ...int32) *buffer {
	t.Helper()
	b, err := r.newBuffer(data...)
	require.NoError(t, err)
	return b
}

// flushing makes a body whose only calls to urQueueFlush are those that use makes.
func flushing(use func(flush func() error) error) func(*urmock.Mock) error {
	return withRuntime(noBug, func(r *runtime) error {
		return use(func() error { return r.api.QueueFlush(r.queue) })
	})
}

var onlyFlush = testutil.Only(ur.FunctionQueueFlush)
