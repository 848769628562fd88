package check

import (
	"math"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Site numbers a place in a kernel's source. Zero is an unknown place.
type Site uint16

// Source describes a kernel in reports.
type Source interface {
	// Name returns the kernel's name as its author wrote it.
	Name() string
	// Stack returns the source lines of a site, innermost first.
	Stack(Site) []finding.Frame
	// Resolve returns the site to report a fault under, which is the first site with the same
	// source lines. For zero it returns the site of the access being made.
	Resolve(Site) Site
}

// Traits says how a kernel's work-items can be ordered among themselves.
type Traits struct {
	// Barriers is set if the kernel may call [Group.Barrier],
	// [Group.SubGroupBarrier] or [Group.Meet].
	Barriers bool
	// Acquires is set if it may synchronise through atomics.
	Acquires bool
	// NarrowestOrder is the narrowest scope with which it may acquire or release. That of a barrier
	// counts only if it is wider than the barrier's members.
	NarrowestOrder MemoryScope
	// Fences has a fence of each scope, or zero. Reports of races point to one that is too narrow.
	Fences [ScopeWorkItem + 1]Site
	// RelaxedSignal, unless zero, is a relaxed atomic by which work-items seem to wait for each
	// other. Reports of races point to it.
	RelaxedSignal Site
}

// Checker checks one launch at a time. The zero value is ready for Start.
type Checker struct {
	launch *launch.Launch
	out    *launch.Outcome
	source Source
	traits Traits
	clock  clock
	credit int // see [initialCredit]

	objects         map[memory.View]*Object // of global memory
	windows         []*Object               // objects with a synthetic address, by window number
	stores          map[*memory.Block]*store
	touched         []*store
	recent          recentObjects
	lastPlaceholder *Object
	// These hold the blocks that the kernel may read and may write, and are nil if that is unknown.
	read, written []*memory.Block

	// running is set once a group has started, and so it is settled which stores are only read.
	running bool
	// polledHost is set when an atomic accesses host memory without changing it, as a loop
	// that waits for the host does.
	polledHost bool
	// hostIsStuck is set once the host can no longer change that memory.
	hostIsStuck bool
	// deviceIsFull is set while a work-group cannot begin because the others have not ended.
	deviceIsFull bool
	// passedBarrier is set once any work-group has passed a barrier.
	passedBarrier bool

	trial     *trial     // nil unless this checker runs speculatively
	rehearsal *rehearsal // nil unless that trial is a rehearsal

	root    rootBarrier
	graph   graph
	folded  map[fault]int // index in out.Findings
	printed int           // bytes of output so far
}

// Start begins a launch whose findings and footprint go to out.
func (c *Checker) Start(l *launch.Launch, out *launch.Outcome, source Source, traits Traits) {
	c.launch, c.out, c.source, c.traits = l, out, source, traits
	c.clock, c.graph.limit = newClock(l, traits.Barriers || traits.Acquires), maxReleases
	c.credit = initialCredit + int(min(l.Items(), math.MaxInt32/2))
}

// Finish adds the footprint to the outcome and forgets the launch.
func (c *Checker) Finish() {
	for _, s := range c.touched {
		if footprint := s.finish(); !isEmpty(footprint) {
			c.out.Footprint = append(c.out.Footprint, footprint)
		}
	}
	for _, o := range c.objects {
		o.store = nil // A Go kernel may have kept the object.
	}
	for _, s := range c.touched {
		s.release()
	}
	*c = Checker{}
}

// StepBudget returns the number of steps that one work-group may take.
func (c *Checker) StepBudget() uint64 {
	if c.launch.StepBudget == 0 {
		return launch.DefaultStepBudget
	}
	return c.launch.StepBudget
}

// HasRoomBeside reports whether the device can begin another work-group while some have yet to
// end.
func (c *Checker) HasRoomBeside(running int) bool {
	c.deviceIsFull = c.launch.Resident != 0 && uint64(running) >= c.launch.Resident
	return !c.deviceIsFull
}
