package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/spirv/ir"
)

// How long lanes poll before others get their turn.
const (
	lapsPerTurn  = 16      // round a loop, before the rest of the work-group
	idleTurns    = 8       // in which no atomic changed anything, before other work-groups
	maxBusyTurns = 1 << 12 // in which one did
)

// maxStalls is how often a work-group gives way to others before its lanes stop waiting
// at a collective for those that poll, which may in turn be waiting for them. They also
// stop once half of the step budget is gone.
const maxStalls = 256

// waiting is some lanes at the start of a block.
type waiting struct {
	block *block
	lanes laneSet
}

// schedule says where the lanes are that do not run. Each list has the earliest
// block last, and no block twice.
type schedule struct {
	ready   []waiting
	parked  []waiting // at a gate, for lanes that have yet to come
	polling []waiting // until no others can run

	laps, turns int
	stalls      int  // times that the batch has given way to others
	tried       bool // a lane has been let go alone, and has come back to poll
	changed     bool // an atomic has changed memory in this turn
}

func (m *machine) enqueue(list *[]waiting, b *block, lanes laneSet) {
	i := len(*list)
	for i > 0 && (*list)[i-1].block.index < b.index {
		i--
	}
	if i > 0 && (*list)[i-1].block == b {
		(*list)[i-1].lanes.add(lanes)
		m.dropSet(lanes)
		return
	}
	*list = slices.Insert(*list, i, waiting{b, lanes})
}

// run runs the batch and reports whether it is over. If not, it seems to be
// waiting for another work-group.
func (m *machine) run() (over bool) {
	defer m.flush()
	for m.turns = 0; !m.r.failed; {
		switch n := len(m.ready); {
		case n > 0:
			next := m.ready[n-1]
			if m.ready = m.ready[:n-1]; m.admit(&next) {
				m.proceed(next)
			}
		case len(m.polling) > 0:
			if m.tryOne() {
				continue
			}
			m.ready, m.polling, m.tried = m.polling, m.ready, false
			if m.turns++; !m.changed {
				m.turns += maxBusyTurns / idleTurns
			}
			if m.changed = false; m.turns >= maxBusyTurns {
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

// tryOne lets one polling lane go alone, unless that has been of no use. Lanes
// that contend for a lock then take it in linear time, not quadratic.
func (m *machine) tryOne() bool {
	if m.tried || !m.changed || m.shuffles {
		return false
	}
	last := len(m.polling) - 1
	w, alone := m.polling[last], m.newSet()
	lane := w.lanes.firstIn(0)
	alone.addSpan(span{lane, lane + 1})
	if w.lanes.remove(alone); w.lanes.empty() {
		m.dropSet(w.lanes)
		m.polling = m.polling[:last]
	}
	m.ready, m.laps = append(m.ready, waiting{w.block, alone}), 0
	return true
}

// proceed runs some lanes for as long as theirs is the earliest block.
func (m *machine) proceed(next waiting) {
	m.activate(next.lanes)
	for b := next.block; b != nil && !m.r.failed; {
		stragglers := m.shuffles && len(m.polling) > 0 && m.stalls < maxStalls && m.r.steps < m.r.budget/2
		switch {
		case stragglers && !m.awaitStragglers(b):
			return
		case m.count == 1 && !m.tainted && !stragglers:
			b = m.runSolo(b)
		default:
			b = m.finish(b, b.code)
		}
	}
}

// awaitStragglers keeps a sub-group together for a collective among whichever lanes are
// there. It holds back the active lanes whose sub-group still polls in an earlier block,
// and reports whether any are left to run.
func (m *machine) awaitStragglers(b *block) bool {
	if !slices.ContainsFunc(b.code, func(in instruction) bool { return in.value.Op == ir.Collective && in.value.Gate() == ir.Active }) {
		return true
	}
	held := m.newSet()
	for _, w := range m.polling {
		for lane := w.lanes.firstIn(0); w.block.index < b.index && lane < m.lanes; {
			party := m.party(ir.SubGroup, lane)
			held.addSpan(party)
			lane = w.lanes.firstIn(party.hi)
		}
	}
	held.intersect(m.active)
	if held.empty() {
		m.dropSet(held)
		return true
	}
	m.active.remove(held)
	m.enqueue(&m.polling, b, held)
	if m.active.empty() {
		m.dropSet(m.active)
		return false
	}
	m.activate(m.active)
	return true
}

// finish runs the rest of a block, and returns what [machine.branch] does.
func (m *machine) finish(b *block, rest []instruction) *block {
	if !m.r.failed {
		m.execute(rest)
	}
	m.spend(b.steps, b)
	return m.branch(b)
}

// spend counts steps of the active lanes, and ends the launch if they are too many.
func (m *machine) spend(steps uint64, in *block) {
	r := m.r
	r.out.Work += steps * uint64(m.count)
	r.steps, m.group.Toil = r.steps+m.group.Toil+steps*uint64(m.cost)/spanCost, 0
	if r.steps > r.budget && !r.failed {
		if r.checker.AwaitsHost() {
			r.steps = 0
			return
		}
		m.group.Hang(m.firstLane(), in.site)
		r.failed = true
	}
}

// branch ends a block. It returns the next, unless the lanes must wait their turn.
func (m *machine) branch(b *block) *block {
	switch len(b.edges) {
	case 0:
		m.dropSet(m.active)
		return nil
	case 1:
		return m.follow(&b.edges[0])
	}
	if m.tainted {
		m.mustBeDefined(b.cond, b.site, "decides a branch")
	}
	if !b.cond.varying() {
		return m.follow(&b.edges[^m.file[b.cond.at]&1])
	}
	taken := m.where(b.cond)
	if all := slices.Equal(taken, m.active); all || taken.empty() {
		if m.dropSet(taken); all {
			return m.follow(&b.edges[0])
		}
		return m.follow(&b.edges[1])
	}
	m.active.remove(taken)
	sets, early := [2]laneSet{taken, m.active}, 0
	if b.edges[1].to.index < b.edges[0].to.index {
		early = 1
	}
	// The later edge goes first, because going round a loop overwrites what leaving it reads.
	late := &b.edges[1-early]
	if len(late.moves) > 0 {
		m.activate(sets[1-early])
		m.cross(late)
	}
	m.enqueue(&m.ready, late.to, sets[1-early])
	m.activate(sets[early])
	return m.follow(&b.edges[early])
}

func (m *machine) cross(e *edge) {
	bySpans := m.solid || e.back && !m.sparse
	for _, mv := range e.moves {
		if mv.dst.varying() || m.tainted {
			m.move(mv.dst, mv.src, bySpans)
		} else {
			m.file[mv.dst.at] = m.file[mv.src.at]
		}
	}
}

func (m *machine) follow(e *edge) *block {
	if len(e.moves) > 0 {
		m.cross(e)
	}
	if e.polls {
		if m.laps++; m.laps%lapsPerTurn == 0 {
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

// party returns the lanes of the work-group or sub-group that a lane is in.
func (m *machine) party(scope ir.Scope, lane int) span {
	if scope == ir.WorkGroup {
		return span{0, m.lanes}
	}
	size := int(m.r.launch.SubGroupSize)
	return span{lane - lane%size, min(m.lanes, lane-lane%size+size)}
}

// admit parks those lanes at a gate whose party is not complete, and reports
// whether any are left to run.
func (m *machine) admit(w *waiting) bool {
	if w.block.gate == ir.Active {
		return true
	}
	arrived := w.lanes
	if i := slices.IndexFunc(m.parked, func(p waiting) bool { return p.block == w.block }); i >= 0 {
		arrived.add(m.parked[i].lanes)
		m.dropSet(m.parked[i].lanes)
		m.parked = slices.Delete(m.parked, i, i+1)
	}
	w.lanes = m.newSet()
	for lane := arrived.firstIn(0); lane < m.lanes; {
		party := m.party(w.block.gate, lane)
		if arrived.firstOut(party.lo) >= party.hi {
			w.lanes.addSpan(party)
		}
		lane = arrived.firstIn(party.hi)
	}
	if arrived.remove(w.lanes); arrived.empty() {
		m.dropSet(arrived)
	} else {
		m.enqueue(&m.parked, w.block, arrived)
	}
	if w.lanes.empty() {
		m.dropSet(w.lanes)
		return false
	}
	return true
}

// breakGate reports lanes that wait for others which will never come, and lets
// them through.
func (m *machine) breakGate() waiting {
	// Those who wait for their sub-group may yet come to the work-group's gate.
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
	lane := w.lanes.firstIn(0)
	m.group.Divergence(what, lane, w.block.code[0].site, w.lanes.firstOut(m.party(w.block.gate, lane).lo))
	return w
}
