// Package sim is a simulated machine behind [ur.API]: deterministic, and stricter
// than hardware.
//
// Data really moves and kernels really run, on the caller's goroutine and by
// default as late as they can. What the specification defines as an error is
// returned as that error. What it leaves undefined, such as a released handle or
// two unordered commands that write the same bytes, is reported as a
// [finding.Finding].
//
// Most tests get their machine from package urmock. It does not model timing
// beyond bandwidth and latency.
//
// It also serves [ur.ExtensionAPI], for the OpenCL, Level Zero and HSA fronts.
package sim

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/pruned"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
)

// Config sets up a machine. The zero value gives one discrete GPU.
type Config struct {
	// Profile describes the hardware. Nil means [profile.Default].
	Profile *profile.Profile
	// Filters hide devices, each from what the one before left. If one fails,
	// PlatformGet returns its error.
	Filters []func(*profile.Profile) (*profile.Profile, error)
	// Handles holds the machine's objects. Nil makes a new table.
	Handles *handles.Table
	// Report receives each finding, on the goroutine that caused it. If it is nil,
	// a finding panics.
	Report   func(finding.Finding)
	Schedule Schedule
	// Kernels are registered as by [Machine.Register].
	Kernels []kernel.Kernel
	// Skip, if not nil, picks by name the kernels that complete without being run.
	// The memory that they are given counts as initialised.
	Skip func(kernel string) bool
	// Watchdog is how long a wait may block before it is a deadlock. Zero means ten
	// seconds or, under testing/synctest, until nothing else can happen.
	Watchdog time.Duration
	// Output receives what kernels print. Nil discards it.
	Output io.Writer
	// StepBudget is about how many instructions a work-group may take before it
	// counts as hung. Zero allows some seconds' worth.
	StepBudget uint64
	// WatchAll has every command watched for a missing wait, however much that slows a loop of
	// small ones.
	WatchAll bool
	// Coverage, if not nil, gathers the counts of the SPIR-V kernels.
	Coverage *coverage.Recorder
}

// Machine is a simulated machine. It is safe for concurrent use.
//
// Its [ur.API] methods rely on the specification's parameter checks having been
// made: outside of a mock, call them through [ur.Validated], which also turns the
// reasons in their errors into the adapter's last error.
type Machine struct {
	// fallback answers the entry points that the machine has no method for.
	fallback
	friendAccess

	table  *handles.Table
	config Config
	// rescheduled is nil until the config's schedule is replaced.
	rescheduled atomic.Pointer[Schedule]
	// client is nil unless a native program calls the machine.
	client client.Caller
	// test is nil unless the machine belongs to a Go test.
	test failer
	// means is nil if the host's accesses cannot be caught as they happen.
	means hostwatch.Means
	// meter is nil unless the progress of launches is shown.
	meter *launch.Meter
	// debugger is nil unless launches are debugged.
	debugger launch.Debugger
	// tapping is nil unless launches may have witnesses.
	tapping *tapping
	// hardware is the adapter with its platforms and devices.
	hardware hardware

	// mu guards the fields below, and is never held while other code runs.
	mu         sync.Mutex
	closed     bool
	started    atomic.Pointer[core]
	dummies    pruned.Map[*handles.Object, value]
	natives    pruned.Map[ur.NativeHandle, *native]
	kernels    []kernel.Kernel
	predicates []*predicate
	// leaked holds the objects that a release of the adapter has reported.
	leaked map[*handles.Object]bool

	buildChecks subscribers[func(Build) error]
	leader      leader
	// era counts the times that a device was restored. A context made in an earlier era still
	// sees that device as lost.
	era atomic.Uint64
	// orphans holds the objects that have outlived the adapter.
	orphans atomic.Pointer[map[*handles.Object]handles.Site]
}

// friends has the methods of a machine that are for urmock's own packages.
type friends struct{ machine *Machine }

type friendAccess = friend.Access[friends]

func (m *Machine) friends() friends { return friends{m} }

// core is the part of a machine that moves data. Many tests never need it.
type core struct {
	graph         *graph.Graph
	history       *race.History
	space         memory.Space
	users         users
	captures      captures
	lastUses      lastUses
	hintCollector hintCollector
	hostWatch     hostWatch
	counting      counting
	// sharesMemory is set once there is USM that the host can read while a kernel runs.
	sharesMemory atomic.Bool
	// hasImageHandles is set once there is a bindless image that a kernel could use.
	hasImageHandles atomic.Bool
	// blocksChangedAt is the ID that the latest command had when a pool last handed out a block or
	// took one back.
	blocksChangedAt atomic.Uint64
	// inHostTask is set while the command that runs is a host task.
	inHostTask atomic.Bool
	// hostCanAct is the graph's method, bound once so that a launch does not allocate.
	hostCanAct func() bool

	traps     subscribers[trap]
	observers subscribers[func(Completed)]
	// keepsFootprints is set by [Machine.KeepFootprints].
	keepsFootprints atomic.Bool
	itt             subscribers[itt.Subscriber]

	// The fields below belong to the command that is running.
	races   []race.Race
	launch  launch.Launch
	outcome launch.Outcome
}

var (
	_ ur.API       = (*Machine)(nil)
	_ ur.Explainer = (*Machine)(nil)
)

// New returns a machine. It costs next to nothing until it is used.
func New(config Config) *Machine {
	if config.Handles == nil {
		config.Handles = handles.NewTable()
	}
	if config.Report == nil {
		config.Report = func(f finding.Finding) { panic(f) }
	}
	m := &Machine{table: config.Handles, config: config, kernels: slices.Clip(config.Kernels)}
	m.fallback, m.friendAccess = m.answerUnmodelled, friend.Grant(m.friends())
	return m
}

// Handles returns the table that holds the machine's objects.
func (m *Machine) Handles() *handles.Table { return m.table }

func (m *Machine) core() *core {
	if c := m.started.Load(); c != nil {
		return c
	}
	return m.start()
}

func (m *Machine) start() *core {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.started.Load() == nil {
		c := &core{space: memory.Space{OnStray: m.reportStray}}
		c.hostWatch.Means, c.hostWatch.Budget.Unlimited = m.means, m.config.WatchAll
		config := graph.Config{
			Moved:    c.updateHostWatch,
			Schedule: m.config.Schedule.forGraph(),
			Watchdog: m.config.Watchdog,
			Deadlock: m.reportDeadlock,
			InTask:   inKernel,
		}
		// A watchdog that the user has chosen applies whatever the threads are doing.
		if m.client != nil && m.config.Watchdog == 0 {
			config.HostCanAct = m.client.CanAct
		}
		g := graph.New(config)
		if m.closed {
			g.Close(call{})
		}
		c.graph, c.hostCanAct, c.history = g, g.HostCanAct, race.NewHistory(g, labelOf)
		if friend.Of(m.table).IsForeign() {
			c.space.Arena = new(memory.Arena)
		}
		m.started.Store(c)
	}
	return m.started.Load()
}

// Close runs the pending commands, so that their findings appear, and ends each
// wait that is blocked as a deadlock. From then on no wait blocks. What is left in
// [handles.Table.Live] afterwards has leaked. Closing again does nothing.
func (m *Machine) Close() {
	m.mu.Lock()
	wasClosed := m.closed
	m.closed = true
	m.mu.Unlock()
	if wasClosed {
		return
	}
	if c := m.started.Load(); c != nil {
		c.graph.Close(call{})
		c.hostWatch.Clear()
		c.space.Audit()
		c.counting.close()
	}
}
