package exec

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ieee"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
)

// run is the state of one launch, or of one part of a launch that has been split.
type run struct {
	*code
	launch        *launch.Launch
	out           *launch.Outcome
	checker       check.Checker
	variables     map[*ir.Value]check.Variable
	callVariables map[uint64]*ir.Storage // the variables of called functions, by address

	boundImages   map[uint64]*boundImage
	lastImage     *boundImage
	imageUses     map[imageUse]string // with what is wrong with each
	writtenTexels map[*check.Object]*texelSet

	next, end      uint64    // the range of work-groups that have yet to begin
	nextID, extent [3]uint64 // the id of the next work-group, and the number of groups
	// steps counts from the last time that a batch finished, so that work-groups which wait
	// for each other for ever share one budget.
	steps, budget uint64
	openedRoots   uint64 // the root barriers that all work-groups have reached
	failed        bool
	abandon       *atomic.Bool // tells the parts of a split launch to stop; otherwise nil
	postponed     uint64       // the atomics that a part has left for its end

	counts []uint64 // nil unless launches are counted

	observer Observer // nil unless it is a rehearsal that has one
	running  *machine

	resolved map[check.Site]check.Site
	byStack  map[string]check.Site
}

func (c *code) newRun(l *launch.Launch, out *launch.Outcome) *run {
	r := &run{code: c, launch: l, out: out, end: l.GroupCount()}
	r.checker.Start(l, out, r, c.Traits)
	r.budget = r.checker.StepBudget()
	r.budget = min(r.budget, math.MaxUint64/c.budgets()) * c.budgets()
	return r
}

func (c *code) launch(l *launch.Launch, out *launch.Outcome) {
	if c.launchInParts(l, out) {
		return
	}
	l.Ended.Reset()
	r, returned := c.newRun(l, out), false
	defer func() {
		out.Failed = out.Failed || !returned
		r.checker.Finish()
	}()
	r.execute()
	c.commitCounts(r)
	returned = true
}

func (r *run) execute() {
	defer ieee.Leave(ieee.Enter(ieee.Default))
	r.nextID, r.extent = r.launch.GroupID(r.next), r.launch.Groups()
	r.declare()
	m := r.newMachine()
	m.declareTargets()
	r.runGroups(m)
}

func (r *run) declare() {
	if len(r.Variables) > 0 {
		r.variables = make(map[*ir.Value]check.Variable, len(r.Variables))
	}
	for _, v := range r.Variables {
		s := v.Storage()
		size := s.Size
		if s.Param >= 0 {
			size = r.launch.Args[s.Param].Size
		}
		r.variables[v] = r.checker.Declare(s.Space, size, s.Owner)
		r.noteLifetime(s, r.variables[v].Address)
	}
	for _, v := range r.kernel.variables {
		r.checker.Find(r.kernel.program.addresses[v]).Constant = v.Type.Storage == spirv.StorageClassUniformConstant
	}
}

// runGroups runs the work-groups one after another. If one seems to be waiting for another, it
// starts more and more of them, as far as the device has room, and runs them in turn.
func (r *run) runGroups(m *machine) {
	var waiting []*machine
	for !r.failed && r.next < r.end && !r.abandoned() {
		m.begin()
		if !r.advance(m) {
			waiting, m = append(waiting, m), nil
		}
		for len(waiting) > 0 && !r.failed {
			waiting = slices.DeleteFunc(r.beginMore(waiting), func(other *machine) bool {
				if r.failed || !r.advance(other) {
					return false
				}
				r.gatherCounts(other)
				m = other
				return true
			})
			r.checkRoot(waiting)
		}
	}
	r.gatherCounts(m)
	r.gatherCounts(waiting...)
	if !r.failed {
		m.release()
	}
}

// advance runs a machine's work-groups, and reports whether they have ended.
func (r *run) advance(m *machine) bool {
	r.running = m
	ended := m.run()
	if ended {
		r.launch.Ended.Add(min(uint64(r.Groups), r.end-m.first))
	}
	return ended
}

func (r *run) beginMore(waiting []*machine) []*machine {
	for range len(waiting)/2 + 1 {
		if r.next < r.end && r.hasRoomBeside(waiting) {
			m := r.newMachine()
			m.begin()
			waiting = append(waiting, m)
		}
	}
	return waiting
}

// hasRoomBeside reports whether another work-group can begin. Those of a cooperative launch all must,
// however much memory that takes.
func (r *run) hasRoomBeside(waiting []*machine) bool {
	return (len(waiting)*r.slots <= maxSlots || r.launch.Cooperative) && r.checker.HasRoomBeside(len(waiting))
}

// Name, Stack and Resolve make a run a [check.Source].

func (r *run) Name() string { return r.name() }

func (r *run) Stack(site check.Site) []finding.Frame {
	if site == 0 {
		return nil
	}
	return r.places[site-1].Stack()
}

func (r *run) Resolve(site check.Site) check.Site {
	first, known := r.resolved[site]
	if !known {
		if r.resolved == nil {
			r.resolved, r.byStack = map[check.Site]check.Site{}, map[string]check.Site{}
		}
		key := fmt.Sprint(r.Stack(site))
		first, known = r.byStack[key]
		if !known {
			first, r.byStack[key] = site, site
		}
		r.resolved[site] = first
	}
	return first
}
