package urmock

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// ErrClosed is wrapped by the error of a call made after the mock was closed. It
// wraps [ur.ErrUninitialized].
var ErrClosed = fmt.Errorf("the mock is closed, as its test has ended: %w", ur.ErrUninitialized)

// TB is the part of [testing.TB] that a mock uses.
type TB interface {
	Cleanup(func())
	Errorf(format string, args ...any)
	Helper()
	Logf(format string, args ...any)
}

// Mock is a [ur.API] with hooks in front of a back end. It is safe for concurrent use.
type Mock struct {
	// On has the hook point of each entry point.
	On *Hooks
	// Handles has the mock's objects. Tests make dummy handles in it with [handles.New].
	Handles *handles.Table
	// Sim is the simulated machine, or nil if another back end was chosen.
	Sim *sim.Machine

	backend    ur.API
	mode       callbacks.Mode
	countsOnly bool
	*shared
}

var (
	_ ur.API          = (*Mock)(nil)
	_ ur.ExtensionAPI = (*Mock)(nil)
)

// shared is what a mock and its untraced view have in common.
type shared struct {
	friendAccess
	mock        Mock
	hooks       Hooks
	hub         callbacks.Hub
	findings    findings
	replaced    replacedCalls
	promised    promisedSizes
	answered    answeredQueries
	failedCalls failedCalls
	marks       marks
	// skipped is nil unless kernels are to be skipped.
	skipped  *kernelname.Tally
	attached atomic.Pointer[attachment]
	// substitute is nil unless a dummy back end has taken the simulator's place.
	substitute    atomic.Pointer[substitute]
	trustsAnswers atomic.Bool
	// interpreter is nil unless the calls come from a script. It is then the Go stack of each.
	interpreter []finding.Frame

	closeOnce sync.Once
	mu        sync.Mutex
	// mu guards the rest.
	cleanups []func()
	closing  bool
}

// friends has the methods of a mock that are for urmock's own packages.
type friends struct{ mock *Mock }

type friendAccess = friend.Access[friends]

// New returns a mock with one simulated GPU, unless options say otherwise. When
// the test ends the mock is closed, and each finding that was not claimed fails t.
// If t has failed, the last calls that did are logged, with their reasons and lines.
func New(t TB, options ...Option) *Mock {
	t.Helper()
	m := Open(options...)
	m.failedCalls.wanted = true
	if test, canTell := t.(failer); canTell && m.Sim != nil {
		friend.Of(m.Sim).SetTest(test)
	}
	t.Cleanup(func() {
		m.closeOnce.Do(m.close)
		failedByItself := hasFailed(t)
		if found := m.Findings(); len(found) > 0 {
			t.Helper()
			m.findings.policy.reportTo(t, m.findings.policy.arrange(found))
		}
		if remarks := m.remarks(t, failedByItself); remarks != "" {
			t.Helper()
			t.Logf("%s", remarks)
		}
	})
	return m
}

// Open is [New] for use without a test. The verdict is what [Mock.Close] returns.
func Open(options ...Option) *Mock {
	s := &shared{}
	m := &s.mock
	m.On, m.Handles, m.shared = &s.hooks, handles.NewTable(), s
	s.hub.Owner, s.friendAccess = owner{m}, friend.Grant(friends{m})

	var config config
	for _, option := range options {
		config = option(config)
	}
	s.hub.Watchdog = config.sim.Watchdog
	s.findings.policy = config.policy
	if config.backend != nil {
		m.backend = config.backend(m.Handles, m.Report)
	} else {
		m.simulate(config.sim)
	}
	for _, setup := range config.setups {
		setup(m)
	}
	return m
}

// simulate makes the simulator the mock's back end.
func (m *Mock) simulate(config sim.Config) {
	config.Handles, config.Report = m.Handles, m.Report
	if skip := config.Skip; skip != nil {
		m.skipped = &kernelname.Tally{}
		config.Skip = func(symbol string) bool { return m.skipped.Note(symbol, skip(symbol)) }
	}
	m.Sim = sim.New(config)
	// The detector's report fails the test, whatever the level.
	if m.findings.policy.level(finding.DataRace) == Fail {
		friend.Of(m.Sim).WatchHostBy(hostwatch.RaceDetector())
	}
	m.backend = ur.Validated(m.Sim)
}

// Backend returns the API behind the hooks. Calls made on it are not hooked,
// traced or counted, which suits a hook or a test that must look at an object.
func (m *Mock) Backend() ur.API {
	if program := m.running(); program != nil {
		return program.Backend()
	}
	if substitute := m.substitute.Load(); substitute != nil {
		return substitute.backend
	}
	return m.backend
}

// RecordedAt calls enqueue, and has findings say that the commands which it gives a queue came
// from site. That is no entry point: like a finding's other lines, a site changes nothing that
// the device does, and means nothing in a trace or in another process.
func (f friends) RecordedAt(queue ur.Queue, site handles.Site, enqueue func() error) error {
	if f.mock.Sim == nil {
		return enqueue()
	}
	return friend.Of(f.mock.Sim).RecordedAt(queue, site, enqueue)
}

// Watchdog returns the limit set by [WithWatchdog], or zero, for fronts whose calls can block.
func (f friends) Watchdog() time.Duration { return f.mock.hub.Watchdog }

// Cleanup has f called when the mock closes, before it looks for leaks. Fixtures
// release their objects this way. The newest is called first.
func (m *Mock) Cleanup(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cleanups = append(m.cleanups, f)
}

// Close ends the mock's life. It stops a native program, lets held calls go, runs
// what is pending on the device, waits for the hooks in progress and then looks for
// leaks. Later calls get [ErrClosed].
//
// It returns the unclaimed findings at level [Fail], joined. It may be called
// again, for instance after [Mock.Claim].
func (m *Mock) Close() error {
	m.closeOnce.Do(m.close)
	var failures []error
	for _, f := range m.findings.policy.arrange(m.Findings()) {
		if m.findings.policy.level(f.Kind) == Fail {
			failures = append(failures, f)
		}
	}
	return errors.Join(failures...)
}

func (m *Mock) close() {
	m.stopProgram()
	// Event callbacks, and the calls released here, may still call the mock.
	m.hub.OpenGates()
	if m.Sim != nil {
		m.Sim.Close()
	}
	drained := m.hub.Drain()
	for f := m.popCleanup(); f != nil; f = m.popCleanup() {
		f()
	}
	m.hub.Close()
	if !drained || !m.hub.Drain() {
		m.Report(finding.Finding{Kind: finding.Deadlock, Message: "a hook had not returned when the mock closed"})
	}
	for _, leak := range m.unreportedLeaks() {
		m.Report(leak)
	}
}

func (m *Mock) unreportedLeaks() []finding.Finding {
	live := m.Handles.Live()
	if m.Sim == nil {
		return misuse.Leaks(live)
	}
	return append(misuse.Leaks(slices.DeleteFunc(live, friend.Of(m.Sim).HasReportedLeak)), friend.Of(m.Sim).NativeLeaks()...)
}

func (m *Mock) popCleanup() (f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.cleanups) - 1; last >= 0 {
		f, m.cleanups = m.cleanups[last], m.cleanups[:last]
	}
	return f
}
