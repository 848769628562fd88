package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
)

// A kernel is compiled to machine code once interpreting it has taken about as long as that will.
// These are in the units of [activity.cost].
const (
	compilationCost    = 1 << 17
	instructionCost    = 1 << 12
	costBetweenReports = 1 << 14
)

// tier decides when a kernel is compiled to machine code.
type tier struct {
	mode        ir.Tiering
	size        uint64        // in instructions
	interpreted atomic.Uint64 // the cost so far, over all launches
	once        sync.Once
	machineCode *machineCode
}

// accelerator is a machine's state for running machine code.
type accelerator struct {
	compiled   *machineCode // nil while the kernel is interpreted
	frame      *jit.Frame
	left, kept laneSet // the lanes that a routine does not do, and those that it does
	partial    bool    // the active lanes are one of those two sets
	unreported uint64  // the cost that has yet to be added to [tier.interpreted]
}

// accelerated reports whether a block that is about to run has machine code.
func (m *machine) accelerated(b *block) bool {
	if m.compiled != nil {
		return true
	}
	m.unreported += b.steps * uint64(m.cost)
	return (m.unreported >= costBetweenReports || m.mode == ir.AtOnce) && m.compileIfHot()
}

func (m *machine) compileIfHot() bool {
	hot := m.interpreted.Add(m.unreported) >= compilationCost+instructionCost*m.size
	m.unreported = 0
	if m.mode == ir.Never || m.mode == ir.WhenHot && !hot || !jit.Available() {
		return false
	}
	m.once.Do(func() { m.machineCode = m.newMachineCode() })
	if m.machineCode == nil {
		return false
	}
	m.compiled, m.frame, m.left, m.kept = m.machineCode, m.machineCode.NewFrame(m.file), m.newSet(), m.newSet()
	m.frame.Left = &m.left[0]
	return true
}

// runCompiled is [machine.finish] for a whole block that has machine code.
func (m *machine) runCompiled(b *block) *block {
	taken := m.runPieces(m.compiled.blocks[b.index])
	m.spend(b.steps, b)
	if taken == nil {
		return m.branch(b)
	}
	if m.tainted {
		m.mustBeDefined(b.cond, b.site, decidesBranch)
	}
	return m.split(b, taken)
}

// runPieces returns the lanes for which a condition is true, or nil if it evaluates none.
func (m *machine) runPieces(pieces []piece) (taken laneSet) {
	for i := 0; i < len(pieces) && !m.r.failed; i++ {
		p := &pieces[i]
		if p.cond != nil {
			taken = m.newSet()
			m.frame.Taken = &taken[0]
		}
		switch {
		case !p.compiled:
			m.execute(p.code)
		case m.tainted:
			m.runTainted(p, taken)
		default:
			m.frame.Active = &m.active[0]
			status := m.frame.Run(p.routine, m.firstLane(), m.lastLane(), jit.Done)
			if status != jit.Done {
				m.interpretRest(p, status, taken)
			}
		}
	}
	return taken
}

// runTainted runs a routine for the lanes in which all its inputs are defined, and interprets
// the piece for the others.
func (m *machine) runTainted(p *piece, taken laneSet) {
	status := jit.Done
	copy(m.kept, m.active)
	if slices.ContainsFunc(p.inputs, m.undefined) {
		undefined := m.undefinedLanes(p.inputs...)
		copy(m.left, undefined)
		m.dropSet(undefined)
		m.kept.remove(m.left)
		status = jit.Partly
		if listedCost*m.left.size() > m.count {
			status = jit.Refused
		}
	}
	if status != jit.Refused {
		m.frame.Active = &m.kept[0]
		status = m.frame.Run(p.routine, m.firstLane(), m.lastLane(), status)
	}
	if status == jit.Done {
		m.trackRoutine(p)
	} else {
		m.interpretRest(p, status, taken)
	}
}

// trackRoutine updates the taint for a routine that the active lanes have run. It calculated
// only with defined values, but may have copied others.
func (m *machine) trackRoutine(p *piece) {
	for i := range p.code {
		switch in := &p.code[i]; in.op {
		case ir.Call:
			for _, result := range in.results {
				m.define(result.register, m.Lockstep)
			}
		case ir.Calc:
			m.define(in.d, m.Lockstep)
		case ir.Splat, ir.Keep:
			m.moveTaint(in.d, in.x)
		case ir.Phi:
			if in.d.varying() || !m.partial { // or the other lanes would see a uniform phi's next taint
				m.moveTaint(in.d, in.x)
			}
		}
	}
}

// interpretRest interprets a piece for the lanes that its routine has left, and adds those for
// which the block's condition is true to taken, unless that is nil.
func (m *machine) interpretRest(p *piece, status jit.Status, taken laneSet) {
	all := m.active
	m.partial = status != jit.Refused && !slices.Equal(m.left, all)
	if m.partial && m.tainted {
		copy(m.kept, all)
		m.kept.remove(m.left)
		m.activate(m.kept)
		m.trackRoutine(p)
	}
	if m.partial {
		m.activate(m.left)
		m.sparse = m.sparse || !m.solid // The lanes between these have their results already.
	}
	m.execute(p.code)
	if taken != nil {
		rest := m.where(*p.cond)
		taken.add(rest)
		m.dropSet(rest)
	}
	if m.partial {
		m.activate(all)
	}
	m.partial = false
	clear(m.left)
}
