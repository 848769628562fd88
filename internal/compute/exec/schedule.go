package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/pattern"
)

// These constants say how long lanes may spin in a polling loop before others get a turn.
const (
	iterationsPerTurn = 16      // iterations before the rest of the work-group runs
	idleTurns         = 8       // turns in which no atomic changed memory, before other work-groups run
	maxBusyTurns      = 1 << 12 // the same limit for turns in which one did
)

// maxStalls is how many times a work-group yields to others before its lanes stop waiting at a
// collective for lanes that poll, since those may be waiting for them in turn. They also stop
// waiting once half of the step budget is used.
const maxStalls = 256

const decidesBranch = "decides a branch"

// waiting is a set of lanes that wait at the start of a block.
type waiting struct {
	block *block
	lanes pattern.Bitset
}

// schedule holds the inactive lanes. Each list is sorted with the earliest block last, and has
// at most one entry for each block.
type schedule struct {
	ready   []waiting
	parked  []waiting // at a barrier or collective, until the other lanes arrive
	polling []waiting // in a polling loop, until no other lane can run

	// awaitedRoot is the number, from 1, of the root barrier that the work-group waits at, or 0.
	// While it waits, stepsSoFar has those that count towards its budget.
	awaitedRoot, stepsSoFar uint64

	iterations, turns int
	stalls            int  // times that the batch has yielded to others
	tried             bool // a lane has run alone and has come back to poll
	changed           bool // an atomic has changed memory in this turn
}

func (m *machine) enqueue(list *[]waiting, b *block, lanes pattern.Bitset) {
	i := len(*list)
	for i > 0 && (*list)[i-1].block.index < b.index {
		i--
	}
	if i > 0 && (*list)[i-1].block == b {
		(*list)[i-1].lanes.Add(lanes)
		m.dropSet(lanes)
		return
	}
	*list = slices.Insert(*list, i, waiting{b, lanes})
}

// run runs the batch and reports whether it has ended. If not, it seems to be waiting for
// another work-group.
func (m *machine) run() (over bool) {
	defer m.flush()
	for m.turns = 0; !m.r.failed; {
		switch n := len(m.ready); {
		case n > 0:
			next := m.ready[n-1]
			m.ready = m.ready[:n-1]
			if !m.arrive(&next) {
				continue
			}
			if next.block.root && !m.passesRoot(next) {
				return false
			}
			m.proceed(next)
		case len(m.polling) > 0:
			if m.tryOne() {
				continue
			}
			m.ready, m.polling, m.tried = m.polling, m.ready, false
			m.turns++
			if !m.changed {
				m.turns += maxBusyTurns / idleTurns
			}
			m.changed = false
			if m.turns >= maxBusyTurns {
				m.stalls++
				return false
			}
		case len(m.parked) > 0:
			m.proceed(m.breakGate())
		default:
			m.group.FinishCopies()
			m.r.steps = 0
			return true
		}
	}
	return true
}

// tryOne lets one polling lane run alone, unless the last attempt made no progress. Lanes that
// contend for a lock then take it in linear time instead of quadratic.
func (m *machine) tryOne() bool {
	if m.tried || !m.changed || m.shuffles {
		return false
	}
	last := len(m.polling) - 1
	w, alone := m.polling[last], m.newSet()
	lane := w.lanes.FirstIn(0)
	alone.Set(lane)
	w.lanes.Remove(alone)
	if w.lanes.Empty() {
		m.dropSet(w.lanes)
		m.polling = m.polling[:last]
	}
	m.ready, m.iterations = append(m.ready, waiting{w.block, alone}), 0
	return true
}

// proceed runs some lanes for as long as no other ready lanes wait at an earlier block.
func (m *machine) proceed(next waiting) {
	m.activate(next.lanes)
	for b := next.block; b != nil && !m.r.failed; {
		stragglers := m.shuffles && len(m.polling) > 0 && m.stalls < maxStalls && m.r.steps < m.r.budget/2
		switch {
		case stragglers && !m.awaitStragglers(b):
			return
		case m.count == 1 && !m.tainted && !stragglers:
			b = m.runScalar(b)
		case m.accelerated(b):
			b = m.runCompiled(b)
		default:
			b = m.finish(b, b.code)
		}
	}
}

// awaitStragglers keeps a sub-group converged for a collective that acts on whichever lanes
// are active. It holds back the active lanes whose sub-group still has lanes polling in an
// earlier block, and reports whether any are left to run.
func (m *machine) awaitStragglers(b *block) bool {
	if !slices.ContainsFunc(b.code, func(in instruction) bool { return in.value.Op == ir.Collective && in.value.Gate() == ir.Active }) {
		return true
	}
	held := m.newSet()
	for _, w := range m.polling {
		for lane := w.lanes.FirstIn(0); w.block.index < b.index && lane < m.lanes; {
			members := m.scopeLanes(ir.SubGroup, lane)
			held.SetRange(members.lo, members.hi)
			lane = w.lanes.FirstIn(members.hi)
		}
	}
	held.Intersect(m.active)
	if held.Empty() {
		m.dropSet(held)
		return true
	}
	m.active.Remove(held)
	m.enqueue(&m.polling, b, held)
	if m.active.Empty() {
		m.dropSet(m.active)
		return false
	}
	m.activate(m.active)
	return true
}

// finish executes the remaining instructions of a block, and returns the result of
// [machine.branch].
func (m *machine) finish(b *block, rest []instruction) *block {
	if !m.r.failed {
		m.execute(rest)
	}
	m.spend(b.steps, b)
	return m.branch(b)
}

// spend charges steps of the active lanes to the budget, and ends the launch with a hang if it
// is used up.
func (m *machine) spend(steps uint64, in *block) {
	r := m.r
	r.out.Work += steps * uint64(m.count)
	r.steps, m.group.SlowSteps = r.steps+m.group.SlowSteps+steps*m.share()/spanCost, 0
	if r.steps > r.budget && !r.failed {
		if r.checker.AwaitsHost() {
			r.steps = 0
			return
		}
		m.group.Hang(m.firstLane(), in.site)
		r.failed = true
	}
}

// branch executes the branch that ends a block. It returns the next block, or nil if the lanes
// have finished or have been queued.
func (m *machine) branch(b *block) *block {
	switch len(b.edges) {
	case 0:
		m.countExit(b, 0)
		m.dropSet(m.active)
		return nil
	case 1:
		return m.leave(b, 0)
	}
	if m.tainted {
		m.mustBeDefined(b.cond, b.site, decidesBranch)
	}
	if !b.cond.varying() {
		return m.leave(b, int(^m.file[b.cond.at]&1))
	}
	return m.split(b, m.where(b.cond))
}

// split is [machine.branch] once it is known for which active lanes the condition is true.
func (m *machine) split(b *block, taken pattern.Bitset) *block {
	if all := slices.Equal(taken, m.active); all || taken.Empty() {
		m.dropSet(taken)
		if all {
			return m.leave(b, 0)
		}
		return m.leave(b, 1)
	}
	m.active.Remove(taken)
	sets, early := [2]pattern.Bitset{taken, m.active}, 0
	m.countSplit(b, sets)
	if b.edges[1].to.index < b.edges[0].to.index {
		early = 1
	}
	// Take the later edge first, because the moves of a back edge overwrite values that the
	// loop's exit reads.
	late := &b.edges[1-early]
	if len(late.moves) > 0 {
		m.activate(sets[1-early])
		m.runMoves(late)
	}
	m.enqueue(&m.ready, late.to, sets[1-early])
	m.activate(sets[early])
	return m.follow(&b.edges[early])
}

func (m *machine) runMoves(e *edge) {
	if m.compiled == nil {
		m.execute(e.moves)
		return
	}
	m.runPieces(m.compiled.edges[e.index])
}

// leave sends all active lanes along one edge of a block.
func (m *machine) leave(b *block, edge int) *block {
	m.countExit(b, edge)
	return m.follow(&b.edges[edge])
}

func (m *machine) follow(e *edge) *block {
	if len(e.moves) > 0 {
		m.runMoves(e)
	}
	if e.polls {
		m.iterations++
		if m.iterations%iterationsPerTurn == 0 {
			m.tried = m.tried || m.count == 1
			m.enqueue(&m.polling, e.to, m.active)
			return nil
		}
	}
	if n := len(m.ready); e.to.gate == ir.Active && (n == 0 || e.to.index < m.ready[n-1].block.index) {
		return e.to
	}
	m.enqueue(&m.ready, e.to, m.active)
	return nil
}

// scopeLanes returns the lanes of the work-group or sub-group that a lane is in.
func (m *machine) scopeLanes(scope ir.Scope, lane int) span {
	if scope == ir.WorkGroup {
		return span{0, m.lanes}
	}
	size := uint32(m.r.launch.SubGroupSize)
	first := lane - int(uint32(lane)%size)
	return span{first, min(m.lanes, first+int(size))}
}

// arrive handles lanes that reach a block with a gate. It parks those whose work-group or
// sub-group has not fully arrived, and reports whether any are left to run.
func (m *machine) arrive(w *waiting) bool {
	if w.block.gate == ir.Active || len(m.parked) == 0 && w.lanes.FirstOut(0) >= m.lanes {
		return true
	}
	arrived := w.lanes
	if i := slices.IndexFunc(m.parked, func(p waiting) bool { return p.block == w.block }); i >= 0 {
		arrived.Add(m.parked[i].lanes)
		m.dropSet(m.parked[i].lanes)
		m.parked = slices.Delete(m.parked, i, i+1)
	}
	w.lanes = m.newSet()
	for lane := arrived.FirstIn(0); lane < m.lanes; {
		members := m.scopeLanes(w.block.gate, lane)
		if arrived.FirstOut(members.lo) >= members.hi {
			w.lanes.SetRange(members.lo, members.hi)
		}
		lane = arrived.FirstIn(members.hi)
	}
	arrived.Remove(w.lanes)
	if arrived.Empty() {
		m.dropSet(arrived)
	} else {
		m.enqueue(&m.parked, w.block, arrived)
	}
	if w.lanes.Empty() {
		m.dropSet(w.lanes)
		return false
	}
	return true
}

// breakGate is called when only parked lanes remain. It reports barrier divergence, and
// releases one set of them.
func (m *machine) breakGate() waiting {
	// Release a sub-group's gate first, since its lanes may still reach the work-group's.
	i := slices.IndexFunc(m.parked, func(w waiting) bool { return w.block.gate == ir.SubGroup })
	what := "sub-group barrier or collective"
	if i < 0 {
		i, what = len(m.parked)-1, "barrier"
	}
	w := m.parked[i]
	m.parked = slices.Delete(m.parked, i, i+1)
	if joint, ok := w.block.code[0].value.Detail.(ir.Joint); ok {
		what = jointName(joint)
	}
	lane := w.lanes.FirstIn(0)
	m.group.Divergence(what, lane, w.block.code[0].site, w.lanes.FirstOut(m.scopeLanes(w.block.gate, lane).lo))
	return w
}
