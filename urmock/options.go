package urmock

import (
	"io"
	"time"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// Option sets up a mock. One option may serve many mocks.
type Option func(config) config

type config struct {
	sim     sim.Config
	backend NewBackend
	policy  policy
	setups  []func(*Mock)
}

// NewBackend makes a back end that keeps its objects in table, where the mock
// looks for leaks, and gives its findings to report.
type NewBackend func(table *handles.Table, report func(finding.Finding)) ur.API

// WithBackend puts the hooks in front of another back end than the simulator.
func WithBackend(newBackend NewBackend) Option {
	return func(c config) config {
		c.backend = newBackend
		return c
	}
}

// WithDummy chooses the back end of package dummy, on which every call succeeds.
func WithDummy() Option {
	return WithBackend(func(table *handles.Table, report func(finding.Finding)) ur.API {
		return dummy.New(table, report)
	})
}

// WithProfile sets the machine that is simulated.
func WithProfile(p *profile.Profile) Option {
	return func(c config) config {
		c.sim.Profile = p
		return c
	}
}

// WithKernels gives the simulator Go kernels, which any program that is not
// SPIR-V then has. [sim.Machine.Register] adds more later.
func WithKernels(kernels ...kernel.Kernel) Option {
	return func(c config) config {
		c.sim.Kernels = append(c.sim.Kernels, kernels...)
		return c
	}
}

// WithSkip makes the kernels that skip picks by name complete without being run.
// The memory that they are given counts as initialised. The name is the kernel's symbol,
// which [sim.DisplayName] turns into the name that reports show.
func WithSkip(skip func(kernel string) bool) Option {
	return func(c config) config {
		c.sim.Skip = skip
		return c
	}
}

// WithSchedule sets when the simulator runs commands. By default it runs them as
// late as it may, so that a missing wait shows as stale data.
func WithSchedule(schedule sim.Schedule) Option {
	return func(c config) config {
		c.sim.Schedule = schedule
		return c
	}
}

// WithOutput sends what kernels print to w. By default it is dropped.
func WithOutput(w io.Writer) Option {
	return func(c config) config {
		c.sim.Output = w
		return c
	}
}

// WithStepBudget sets about how many instructions a work-group may take before it
// counts as hung.
func WithStepBudget(steps uint64) Option {
	return func(c config) config {
		c.sim.StepBudget = steps
		return c
	}
}

// WithWatchAll has every command watched for a missing wait. By default a long loop of small
// commands is only sampled, which keeps the watch to about a fifth of its time.
func WithWatchAll() Option {
	return func(c config) config {
		c.sim.WatchAll = true
		return c
	}
}

// WithCoverage has a recorder count what the SPIR-V kernels of the mock do, and those of the
// native programs that run on it. One recorder may serve many mocks.
func WithCoverage(recorder *coverage.Recorder) Option {
	return func(c config) config {
		c.sim.Coverage = recorder
		return c
	}
}

// WithWatchdog sets how long a call may block before that is a deadlock. The
// default is ten seconds or, inside testing/synctest, until nothing else can run.
func WithWatchdog(limit time.Duration) Option {
	return func(c config) config {
		c.sim.Watchdog = limit
		return c
	}
}

// WithLevel sets what findings of the given kinds do.
func WithLevel(level Level, kinds ...finding.Kind) Option {
	return func(c config) config {
		if c.policy.levels == nil {
			c.policy.levels = map[finding.Kind]Level{}
		}
		for _, kind := range kinds {
			c.policy.levels[kind] = level
		}
		return c
	}
}

// WithListener has listen called with each new finding as it is made, on the
// goroutine of the call that made it. Of the mock, it may call only [Mock.Claim].
func WithListener(listen func(finding.Finding)) Option {
	return func(c config) config {
		c.policy.listeners = append(c.policy.listeners, listen)
		return c
	}
}

// WithSetup has setup called with each new mock, before any call is made on it. An option can
// thereby add hooks or start a trace.
func WithSetup(setup func(*Mock)) Option {
	return func(c config) config {
		c.setups = append(c.setups, setup)
		return c
	}
}
