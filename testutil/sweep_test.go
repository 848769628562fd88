package testutil_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	goruntime "runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func ignoreThrice(flush func() error) error {
	for range 3 {
		_ = flush()
	}
	return nil
}

// failedCalls sweeps a clean body, and counts the failures that it saw.
func failedCalls(t *testing.T, options ...testutil.SweepOption) map[string]int {
	t.Helper()
	var mu sync.Mutex
	failed := map[string]int{}
	fake := sweep(t, func(m *urmock.Mock) error {
		m.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) {
			if call.Err != nil {
				assert.Contains(t, call.Params.Function().Errors(), call.Err)
				mu.Lock()
				defer mu.Unlock()
				failed[fmt.Sprint(call.Params.Function(), m.On.Function(call.Params.Function()).Count(), call.Err)]++
			}
		}})
		return withRuntime(noBug, pipeline(2, 1))(m)
	}, options...)
	assert.Empty(t, fake.errors)
	return failed
}

func TestEachCallButReleasesFailsOnce(t *testing.T) {
	spy := testutil.New(t, kernels)
	require.NoError(t, withRuntime(noBug, pipeline(2, 1))(spy.Mock))
	acquiring := 0
	for _, call := range spy.Calls() {
		if !call.Params.Function().Releases() {
			acquiring++
		}
	}
	assert.Len(t, failedCalls(t), acquiring)
	assert.Len(t, failedCalls(t, testutil.IncludeReleases()), len(spy.Calls()))
	assert.Len(t, failedCalls(t, testutil.Only(ur.FunctionUSMFree)), 3)
	assert.Len(t, failedCalls(t, testutil.Except(ur.FunctionUSMDeviceAlloc)), acquiring-3)
	assert.Len(t, failedCalls(t, testutil.Inject(ur.ErrDeviceLost, ur.ErrAdapterSpecific)), 2*acquiring)
}

func TestShardsOfASweepAddUpToIt(t *testing.T) {
	all, sum := failedCalls(t), map[string]int{}
	setFlag(t, "urmock.shard", "3/3")
	for _, shard := range []map[string]int{failedCalls(t, testutil.Shard(1, 3)), failedCalls(t, testutil.Shard(2, 3)), failedCalls(t)} {
		assert.Less(t, len(shard), len(all))
		for fault, n := range shard {
			sum[fault] += n
		}
	}
	assert.Equal(t, all, sum)
}

func TestTheRerunCommandRunsOnlyItsCase(t *testing.T) {
	t.Run("it's (a) case", func(t *testing.T) {
		report := sweep(t, flushing(ignoreThrice), onlyFlush).report()
		assert.Contains(t, report, `go test github.com/urmock/urmock/testutil -run '^TestTheRerunCommandRunsOnlyItsCase$/^it\x27s_\(a\)_case$' -urmock.fault=urQueueFlush:1:`)
		faults := regexp.MustCompile(`-urmock.fault=(\S+)`).FindAllStringSubmatch(report, -1)
		require.Len(t, faults, 3)

		setFlag(t, "urmock.fault", faults[1][1])
		again := sweep(t, flushing(ignoreThrice), onlyFlush)
		assert.Contains(t, again.report(), "when call 2 to urQueueFlush fails")
		assert.Equal(t, []string{"urmock: injected 1 of 1 faults"}, again.logs)
	})
}

func TestWhichErrorsCountAsSwallowed(t *testing.T) {
	retry := func(flush func() error) error {
		if flush() != nil {
			return flush()
		}
		return nil
	}
	assert.Empty(t, sweep(t, flushing(retry), onlyFlush).errors)

	for _, c := range []struct {
		option  testutil.SweepOption
		reports int
	}{
		{onlyFlush, 1},
		{testutil.Tolerate(ur.FunctionQueueFlush), 0},
		{testutil.Tolerate(ur.FunctionQueueFlush, ur.ErrOutOfHostMemory), 0},
		{testutil.TolerateError(ur.ErrOutOfHostMemory), 0},
		{testutil.Tolerate(ur.FunctionQueueFlush, ur.ErrDeviceLost), 1},
		{testutil.Tolerate(ur.FunctionQueueFinish), 1},
		{testutil.TolerateError(ur.ErrDeviceLost), 1},
	} {
		assert.Len(t, sweep(t, flushing(ignoreThrice), c.option).errors, c.reports)
	}
}

func TestASweepEndsWhateverTheErrorPathDoes(t *testing.T) {
	for want, onError := range map[string]func(flush func() error){
		"urmock: panic: oops":  func(func() error) { panic("oops") },
		"urmock: goexit:":      func(func() error) { goruntime.Goexit() },
		"(chan receive) is at": func(func() error) { <-make(chan int) },
		"urmock: hang:": func(flush func() error) {
			for flush() == nil {
				time.Sleep(time.Millisecond)
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			report := sweep(t, flushing(func(flush func() error) error {
				err := flush()
				if err != nil {
					onError(flush)
				}
				return err
			}), onlyFlush, impatient).report()
			assert.Contains(t, report, want)
			assert.Contains(t, report, "sweep_test.go:")
			assert.NotContains(t, report, "urmock: leak")
		})
	}
}

func TestALockThatIsLetGoLateIsNoDeadlock(t *testing.T) {
	// The holder is outside of the run, and keeps the lock for a third of the watchdog.
	var shared sync.Mutex
	held := make(chan struct{})
	go func() {
		<-held
		<-time.After(300 * time.Millisecond)
		shared.Unlock()
	}()
	shared.Lock()
	fake := sweep(t, flushing(func(flush func() error) error {
		err := flush()
		if err != nil {
			close(held)
			shared.Lock()
			defer shared.Unlock()
		}
		return err
	}), onlyFlush, testutil.Watchdog(time.Second))
	assert.Empty(t, fake.errors)
}

// alone runs the test again in a process of its own, unless this is that process.
func alone(t *testing.T) (output string, isHere bool, err error) {
	only := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	if os.Getenv("TEST_IS_ALONE") != "" {
		return "", true, nil
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", only)
	child.Env = append(os.Environ(), "TEST_IS_ALONE=1", "GODEBUG=tracebacklabels=1")
	text, err := child.CombinedOutput()
	return string(text), false, err
}

func TestAChannelThatATimerFeedsLateIsNoDeadlock(t *testing.T) {
	fake := sweep(t, flushing(func(flush func() error) error {
		err := flush()
		if err != nil {
			retry := make(chan struct{})
			time.AfterFunc(300*time.Millisecond, func() { close(retry) })
			<-retry
		}
		return err
	}), onlyFlush, testutil.Watchdog(time.Second))
	assert.Empty(t, fake.errors)
}

func TestASweepLeavesTheEnvironmentAlone(t *testing.T) {
	t.Setenv("GODEBUG", "")
	before := os.Environ()
	sweep(t, flushing(func(flush func() error) error { return flush() }), onlyFlush)
	assert.Equal(t, before, os.Environ())
}

func TestAPanicOnAnotherGoroutineNamesItsRun(t *testing.T) {
	crash := func() {
		go func() { go panic("oops") }()
		select {}
	}
	for name, test := range map[string]struct {
		run  func(*testing.T)
		want string
	}{
		"sweep": {func(t *testing.T) {
			sweep(t, flushing(func(flush func() error) error {
				if err := flush(); err != nil || flush() == nil {
					return err
				}
				crash()
				return nil
			}), onlyFlush)
		}, `"urmock.fault": "urQueueFlush:2:OUT_OF_HOST_MEMORY"`},
		"exploration": {func(t *testing.T) {
			explore(t, markers(make([][]int, 2), func(order []int) error {
				if order[0] == 1 {
					crash()
				}
				return nil
			}))
		}, `"urmock.schedule": "0:1"`},
	} {
		t.Run(name, func(t *testing.T) {
			output, isHere, err := alone(t)
			if isHere {
				test.run(t)
			}
			require.Error(t, err)
			assert.Regexp(t, `panic: oops\s+goroutine \d+ \[.*`+test.want, output)
		})
	}
}

func TestOneWorkerStopsAtARunThatIsStuck(t *testing.T) {
	var shared sync.Mutex
	report := sweep(t, flushing(func(flush func() error) error {
		shared.Lock()
		if err := errors.Join(flush(), flush(), flush()); err != nil {
			shared.Lock()
		}
		shared.Unlock()
		return nil
	}), onlyFlush, impatient, testutil.Workers(1)).report()
	assert.Contains(t, report, "2 faults were not tried")
}

func TestCleanUpOnAnotherGoroutineIsNoLeak(t *testing.T) {
	fake := sweep(t, func(m *urmock.Mock) error {
		r := &runtime{api: m}
		err := r.open()
		if err == nil {
			return r.close()
		}
		// By the time anyone looks, the goroutine that cleans up has lost its parent.
		var parent sync.WaitGroup
		parent.Go(func() {
			go func() {
				time.Sleep(20 * time.Millisecond)
				_ = r.close()
			}()
		})
		parent.Wait()
		time.Sleep(time.Millisecond)
		return err
	})
	assert.Empty(t, fake.errors)
}

func TestABodyThatVariesIsNotBlamed(t *testing.T) {
	var runs atomic.Int32
	fake := sweep(t, flushing(func(flush func() error) error {
		if runs.Add(1) == 1 {
			return errors.Join(flush(), flush())
		}
		return flush()
	}), onlyFlush)
	assert.Empty(t, fake.errors)
	assert.Equal(t, []string{"urmock: injected 1 of 2 faults"}, fake.logs)
}

func TestAResetHidesNoCall(t *testing.T) {
	fake := sweep(t, func(m *urmock.Mock) error {
		m.Reset()
		return flushing(ignoreThrice)(m)
	})
	assert.Contains(t, fake.report(), "swallowed-error")
}

func TestASweepThatCanShowNothingFails(t *testing.T) {
	clean := flushing(func(flush func() error) error { return flush() })
	var once sync.Once
	cached := func(m *urmock.Mock) (err error) {
		once.Do(func() { err = clean(m) })
		return err
	}
	assert.Contains(t, sweep(t, cached).report(), "no fault was injected")
	assert.Contains(t, sweep(t, func(*urmock.Mock) error { return nil }).report(), "nothing to sweep")
	assert.Contains(t, sweep(t, func(*urmock.Mock) error { return errors.New("broken") }).report(), "with no fault injected")
	assert.Contains(t, sweep(t, clean, testutil.Workers(0)).report(), "Workers needs a value above zero")
	assert.Contains(t, sweep(t, clean, testutil.Shard(0, 2)).report(), "bad shard")
	setFlag(t, "urmock.fault", "urQueueFlush")
	assert.Contains(t, sweep(t, clean).report(), "bad fault")
}

func TestSweepsAndExplorationsWorkInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := withRuntime(noBug, func(r *runtime) error {
			time.Sleep(time.Hour)
			return twoPipelines(r)
		})
		assert.Empty(t, sweep(t, body).errors)
		assert.Empty(t, explore(t, body, testutil.Runs(10)).errors)
		assert.Contains(t, sweep(t, withRuntime(leakOnError, twoPipelines)).report(), "urmock: leak:")
	})
}

func TestASwallowedErrorNamesTheOptionThatAllowsIt(t *testing.T) {
	once := sweep(t, flushing(func(flush func() error) error { _ = flush(); return nil }), onlyFlush)
	assert.Contains(t, once.report(), "pass testutil.Tolerate(ur.FunctionQueueFlush, ur.ErrOutOfHostMemory)")

	everywhere := sweep(t, flushing(func(flush func() error) error {
		_ = flush()
		_ = flush()
		_ = flush()
		_ = flush()
		return nil
	}), onlyFlush, testutil.Inject(ur.ErrDeviceLost))
	require.Len(t, everywhere.errors, 1)
	assert.Contains(t, everywhere.report(), "at 4 places; if that is right, pass testutil.TolerateError(ur.ErrDeviceLost)")
	assert.Contains(t, everywhere.report(), "-urmock.fault=urQueueFlush:4:DEVICE_LOST at ")
}

func TestALostDeviceComesBackOnlyForANewContext(t *testing.T) {
	flushOnce := flushing(func(flush func() error) error { return flush() })
	reopens := func(m *urmock.Mock) error {
		if err := flushOnce(m); !errors.Is(err, ur.ErrDeviceLost) {
			return err
		}
		return flushOnce(m)
	}
	assert.Empty(t, sweep(t, reopens, testutil.LoseDevice()).errors)

	retries := flushing(func(flush func() error) error {
		if flush() == nil {
			return nil
		}
		return flush()
	})
	assert.Empty(t, sweep(t, retries, onlyFlush, testutil.Inject(ur.ErrDeviceLost)).errors)
	assert.Contains(t, sweep(t, retries, onlyFlush, testutil.LoseDevice()).report(), "the body returned: UR_RESULT_ERROR_DEVICE_LOST")

	ignores := flushing(func(flush func() error) error { _ = flush(); return nil })
	assert.NotEmpty(t, sweep(t, ignores, onlyFlush, testutil.LoseDevice()).errors)
	assert.Contains(t, sweep(t, flushOnce, testutil.LoseDevice(), testutil.WithMock(urmock.WithDummy())).report(), "needs the simulator")
}
