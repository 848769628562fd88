// Package check is the one path by which kernels reach memory. It finds accesses
// that are out of bounds, misaligned or to freed memory, and races between
// work-items. It tells its callers which bytes are uninitialised, and words their
// findings too.
//
// A [Checker] serves one launch. Work-items act through their [Group], in which
// each is a lane, numbered by its local linear id.
package check

import (
	"math/bits"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/memory"
)

// Site numbers a place in a kernel's source. Zero is an unknown place.
type Site uint16

// Source describes a kernel in reports.
type Source interface {
	// Name returns the kernel's name as its author wrote it.
	Name() string
	// Stack returns the source lines of a site, innermost first.
	Stack(Site) []finding.Frame
	// Resolve returns the site to report a fault under: the first with the same
	// source lines or, for zero, that of the access being made.
	Resolve(Site) Site
}

// Traits says how a kernel's work-items can be ordered among themselves.
type Traits struct {
	// Barriers is set if the kernel may call [Group.Barrier],
	// [Group.SubGroupBarrier] or [Group.Meet].
	Barriers bool
	// Acquires is set if it may synchronise through atomics.
	Acquires bool
}

// Checker checks one launch at a time. The zero value is ready for Start.
type Checker struct {
	launch *launch.Launch
	out    *launch.Outcome
	source Source
	traits Traits
	clock  clock

	objects map[memory.View]*Object // of global memory
	windows []*Object               // those with an address that only this launch knows
	stores  map[*memory.Block]*store
	touched []*store
	recent  *Object
	stray   *Object
	written map[*memory.Block]bool // all that may be, or nil if that is unknown

	// polledHost is set by an atomic that finds host memory and leaves it as it is.
	polledHost bool
	// hostIsStuck is set once the host can no longer change that memory.
	hostIsStuck bool

	trial *trial // nil unless the launch is one

	graph   graph
	folded  map[fault]int // index in out.Findings
	printed int           // bytes
}

// Start begins a launch whose findings and footprint go to out.
func (c *Checker) Start(l *launch.Launch, out *launch.Outcome, source Source, traits Traits) {
	c.launch, c.out, c.source, c.traits = l, out, source, traits
	c.clock, c.graph.limit = newClock(l, traits.Barriers || traits.Acquires), maxReleases
}

// Finish adds the footprint to the outcome and forgets the launch.
func (c *Checker) Finish() {
	for _, s := range c.touched {
		if footprint := s.finish(); !isEmpty(footprint) {
			c.out.Footprint = append(c.out.Footprint, footprint)
		}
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

// stamp records one access. From the top, it holds the work-group, the group's
// time, the lane and the site, so that most questions about order are one
// subtraction or one mask. Zero is no access.
type stamp uint64

const (
	siteBits = 16
	laneUnit = 1 << siteBits
)

func (s stamp) site() Site { return Site(s) }

// clock is the layout of a launch's stamps.
type clock struct {
	groupUnit stamp
	tick      stamp // 0 if the kernel has no way to order work-items
	laneMask  stamp
	itemMask  stamp // the bits that name a work-item
}

func newClock(l *launch.Launch, ordered bool) clock {
	size := l.GroupSize()
	tick := stamp(laneUnit) << bits.Len64(size-1)
	c := clock{groupUnit: stamp(size) * laneUnit, laneMask: tick - laneUnit, itemMask: ^stamp(laneUnit - 1)}
	if ordered {
		c.tick = tick
		c.groupUnit = max(tick, 1<<(63-bits.Len64(l.GroupCount())))
		c.itemMask = -c.groupUnit | c.laneMask
	}
	return c
}

// item returns the work-group and lane that made a stamp.
func (c *clock) item(s stamp) (group, lane uint64) {
	return uint64(s/c.groupUnit) - 1, uint64(s % c.groupUnit & c.laneMask / laneUnit)
}
