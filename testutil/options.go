package testutil

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

type settings struct {
	mock     []urmock.Option
	workers  int
	shard    sweep.Shard
	watchdog time.Duration

	plan      sweep.Plan
	tolerated []tolerance
	// recovers is set if a fault loses the device, and the body must succeed all the same.
	recovers bool

	// orders is how many schedules count as few, and samples how many are tried
	// if there are more.
	orders, samples int
	seed            uint64
	replay          string

	// err says what is wrong with the options.
	err error
}

func defaults() settings {
	s := settings{workers: runtime.GOMAXPROCS(0), orders: 1000, samples: 200, replay: flagValue(scheduleFlag)}
	if text := flagValue(shardFlag); text != "" {
		s.shard, s.err = sweep.ParseShard(text)
	}
	return s
}

func (s *settings) positive(option string, n int) int {
	if n < 1 {
		s.err = errors.Join(s.err, fmt.Errorf("%s needs a value above zero, not %d", option, n))
	}
	return n
}

// SweepOption sets up [SweepFaults].
type SweepOption interface{ applyToSweep(*settings) }

// ExploreOption sets up [ExploreSchedules].
type ExploreOption interface{ applyToExploration(*settings) }

// Option is both a [SweepOption] and an [ExploreOption].
type Option interface {
	SweepOption
	ExploreOption
}

type option func(*settings)

func (o option) applyToSweep(s *settings)       { o(s) }
func (o option) applyToExploration(s *settings) { o(s) }

// WithMock sets up the mock of each run.
func WithMock(options ...urmock.Option) Option {
	return option(func(s *settings) { s.mock = append(s.mock, options...) })
}

// Workers sets how many runs go on at once. The default is one for each core; a
// body that shares state between its runs needs Workers(1).
func Workers(n int) Option {
	return option(func(s *settings) { s.workers = s.positive("Workers", n) })
}

// Shard does only part index of count, counting from 1. It overrides the flag
// -urmock.shard.
func Shard(index, count int) Option {
	return option(func(s *settings) {
		shard, err := sweep.ParseShard(fmt.Sprintf("%d/%d", index, count))
		s.shard, s.err = shard, errors.Join(s.err, err)
	})
}

// Watchdog sets how long a run may be blocked before that is a deadlock. The
// default is that of [urmock.WithWatchdog]. A run that keeps busy is a hang after
// twelve times as long or, once the first run has been timed, after three times as
// long plus twenty times that run.
func Watchdog(limit time.Duration) Option {
	return option(func(s *settings) { s.watchdog = time.Duration(s.positive("Watchdog", int(limit))) })
}

// Only fails these entry points and no others. They may be releases.
func Only(functions ...ur.Function) SweepOption {
	return option(func(s *settings) { s.plan.Only = append(s.plan.Only, functions...) })
}

// Except leaves these entry points alone.
func Except(functions ...ur.Function) SweepOption {
	return option(func(s *settings) { s.plan.Except = append(s.plan.Except, functions...) })
}

// IncludeReleases also fails the calls that release, free or unmap. What such a
// call was to give up does not count as a leak.
func IncludeReleases() SweepOption {
	return option(func(s *settings) { s.plan.Releases = true })
}

// Inject fails each call with each of errs that the specification allows there, in
// place of the one error that the sweep would choose.
func Inject(errs ...ur.Result) SweepOption {
	return option(func(s *settings) { s.plan.Errors = append(s.plan.Errors, errs...) })
}

// LoseDevice tests recovery. Each call in turn fails with [ur.ErrDeviceLost], and the
// devices in use are really lost: they come back only for a new context. The body must
// make one and succeed. It needs the simulator, and overrides [Inject].
func LoseDevice() SweepOption { return option(func(s *settings) { s.recovers = true }) }

// tolerance lets the body succeed despite an error. No functions, or no errs, means any.
type tolerance struct {
	functions []ur.Function
	errs      []ur.Result
}

// Tolerate lets the body succeed although function failed with one of errs or, if
// there are none, with any error. Leaks and other findings are still reported.
func Tolerate(function ur.Function, errs ...ur.Result) SweepOption {
	return option(func(s *settings) { s.tolerated = append(s.tolerated, tolerance{[]ur.Function{function}, errs}) })
}

// TolerateError is [Tolerate] for one error from any entry point.
func TolerateError(err ur.Result) SweepOption {
	return option(func(s *settings) { s.tolerated = append(s.tolerated, tolerance{errs: []ur.Result{err}}) })
}

// Runs tries every schedule if there are at most n, and otherwise n random ones.
// By default up to 1000 are few, and 200 are sampled.
func Runs(n int) ExploreOption {
	return option(func(s *settings) {
		s.orders, s.samples = s.positive("Runs", n), n
		if n > maxRuns {
			s.err = errors.Join(s.err, fmt.Errorf("Runs may be up to %d, not %d", maxRuns, n))
		}
	})
}

const maxRuns = 1_000_000

// Seed chooses other random schedules. The default is 0.
func Seed(seed uint64) ExploreOption { return option(func(s *settings) { s.seed = seed }) }

// Replay runs only the schedule that a failure printed.
func Replay(schedule string) ExploreOption { return option(func(s *settings) { s.replay = schedule }) }
