package exec

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
	"github.com/urmock/urmock/internal/compute/pattern"
)

// A kernel is compiled to machine code once interpreting it has taken about as long as that will.
// These are in the units of [activity.cost].
const (
	compilationCost    = 1 << 17
	instructionCost    = 1 << 12
	costBetweenReports = 1 << 14
)

// tier holds one form of a kernel's machine code, once it is compiled.
type tier[T any] struct {
	interpreted atomic.Uint64 // the cost so far, over all launches
	once        sync.Once
	compiled    *T
}

// spend adds a machine's cost of interpreting, and returns the machine code if that is due.
func (t *tier[T]) spend(m *machine, cost *uint64, compile func(*code) *T) *T {
	hot := t.interpreted.Add(*cost) >= compilationCost+instructionCost*m.size
	*cost = 0
	if m.tiering == ir.Never || m.tiering == ir.WhenHot && !hot || !jit.Available() {
		return nil
	}
	t.once.Do(func() { t.compiled = compile(m.code) })
	return t.compiled
}

// accelerator is a machine's state for running machine code.
type accelerator struct {
	// These are nil while the kernel is interpreted.
	compiled         *machineCode
	segments         *segments
	frame, loneFrame *jit.Frame
	loneWindows
	// These are the costs that have yet to be added to each tier.
	rowCost, loneCost uint64

	left, kept pattern.Bitset // the lanes that a routine does not do, and those that it does
	partial    bool           // the active lanes are one of those two sets
}

// accelerated reports whether a block that is about to run has machine code.
func (m *machine) accelerated(b *block) bool { return m.compiled != nil || m.warm(b) }

func (m *machine) warm(b *block) bool {
	m.rowCost += b.steps * uint64(m.cost)
	if m.rowCost < costBetweenReports && m.tiering != ir.AtOnce {
		return false
	}
	m.compiled = m.rowTier.spend(m, &m.rowCost, (*code).newMachineCode)
	if m.compiled == nil {
		return false
	}
	m.frame, m.left, m.kept = m.compiled.NewFrame(m.file), m.newSet(), m.newSet()
	m.frame.Left = &m.left[0]
	return true
}

// warmAlone counts steps that a single lane takes, and gives it machine code once that is due.
func (m *machine) warmAlone(steps uint64) {
	m.loneCost += steps * listedCost
	if m.segments != nil || m.loneCost < costBetweenReports && m.tiering != ir.AtOnce {
		return
	}
	m.segments = m.loneTier.spend(m, &m.loneCost, (*code).newSegments)
	if m.segments != nil {
		m.loneFrame, m.windows = m.segments.NewFrame(m.file), make([]pattern.Window, m.accesses)
		m.loneFrame.Windows = unsafe.SliceData(m.windows)
	}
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
func (m *machine) runPieces(pieces []piece) (taken pattern.Bitset) {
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
func (m *machine) runTainted(p *piece, taken pattern.Bitset) {
	status := jit.Done
	copy(m.kept, m.active)
	if slices.ContainsFunc(p.inputs, m.undefined) {
		undefined := m.undefinedLanes(p.inputs...)
		copy(m.left, undefined)
		m.dropSet(undefined)
		m.kept.Remove(m.left)
		status = jit.Partly
		if listedCost*m.left.Count() > m.count {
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
func (m *machine) interpretRest(p *piece, status jit.Status, taken pattern.Bitset) {
	all := m.active
	m.partial = status != jit.Refused && !slices.Equal(m.left, all)
	if m.partial && m.tainted {
		copy(m.kept, all)
		m.kept.Remove(m.left)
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
		taken.Add(rest)
		m.dropSet(rest)
	}
	if m.partial {
		m.activate(all)
	}
	m.partial = false
	clear(m.left)
}
