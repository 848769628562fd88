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
	pieces     [][]piece // by block; nil while the kernel is interpreted
	frame      *jit.Frame
	left, kept laneSet // the lanes that a routine does not do, and those that it does
	unreported uint64  // the cost that has yet to be added to [tier.interpreted]
}

// accelerated reports whether a block that is about to run has machine code.
func (m *machine) accelerated(b *block) bool {
	if m.pieces != nil {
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
	m.pieces, m.frame, m.left, m.kept = m.machineCode.blocks, m.machineCode.NewFrame(m.file), m.newSet(), m.newSet()
	m.frame.Left = &m.left[0]
	return true
}

// runPieces is [machine.finish] for a whole block that has machine code.
func (m *machine) runPieces(b *block) *block {
	var taken laneSet
	pieces := m.pieces[b.index]
	for i := range pieces {
		p := &pieces[i]
		if p.decides {
			taken = m.newSet()
			m.frame.Taken = &taken[0]
		}
		switch {
		case m.r.failed:
		case !p.compiled:
			m.execute(p.code)
		case m.tainted:
			m.runTainted(p, b, taken)
		default:
			m.frame.Active = &m.active[0]
			status := m.frame.Run(p.routine, m.firstLane(), m.lastLane(), jit.Done)
			if status != jit.Done {
				m.interpretRest(p, status, b, taken)
			}
		}
	}
	m.spend(b.steps, b)
	if taken == nil {
		return m.branch(b)
	}
	if m.tainted {
		m.mustBeDefined(b.cond, b.site, decidesBranch)
	}
	return m.split(b, taken)
}

// runTainted runs a routine for the lanes in which all its inputs are defined, and interprets
// the piece for the others.
func (m *machine) runTainted(p *piece, b *block, taken laneSet) {
	copy(m.kept, m.active)
	for _, r := range p.inputs {
		if !m.undefined(r) {
			continue
		}
		if !r.varying() {
			m.interpretRest(p, jit.Refused, b, taken)
			return
		}
		for _, lane := range m.activeLanes() {
			if m.shadows[r.at+lane].bits != 0 {
				m.kept[lane/64] &^= 1 << (lane % 64)
			}
		}
	}
	copy(m.left, m.active)
	m.left.remove(m.kept)
	status := jit.Done
	if !m.left.empty() {
		status = jit.Partly
	}
	m.frame.Active = &m.kept[0]
	status = m.frame.Run(p.routine, m.firstLane(), m.lastLane(), status)
	if status != jit.Done {
		m.interpretRest(p, status, b, taken)
		return
	}
	for i := range p.code {
		if in := &p.code[i]; in.value.Bits != 0 {
			m.define(in.d, m.Lockstep && in.value.Op == ir.Calc)
		}
	}
}

// interpretRest interprets a piece for the lanes that its routine has left, and adds those for
// which the block's condition is true to taken, unless that is nil.
func (m *machine) interpretRest(p *piece, status jit.Status, b *block, taken laneSet) {
	all := m.active
	some := status != jit.Refused && !slices.Equal(m.left, all)
	if some {
		m.activate(m.left)
		m.sparse = m.sparse || !m.solid // The lanes between these have their results already.
	}
	m.execute(p.code)
	if taken != nil {
		rest := m.where(b.cond)
		taken.add(rest)
		m.dropSet(rest)
	}
	if some && m.tainted {
		copy(m.kept, all)
		m.kept.remove(m.left)
		m.activate(m.kept)
		for i := range p.code {
			if r := p.code[i].d; r.varying() {
				m.define(r, false)
			}
		}
	}
	if some {
		m.activate(all)
	}
	clear(m.left)
}
