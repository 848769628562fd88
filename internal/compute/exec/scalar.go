package exec

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
)

// scalarCode is a kernel compiled to [alu.Step] values. It is the fast path for when only one
// lane is active and no value is undefined. It uses the same registers as the vector form, so
// a lane can switch between the two at any instruction.
type scalarCode struct {
	steps    []alu.Step
	stops    []stop // one for each step
	starts   []int  // the first step of each block
	paths    []path
	counting *counting
}

// path is the straight-line code of a block or an edge.
type path struct {
	code    []instruction
	steps   []int     // the first of each instruction, and of what follows the last
	cond    *ir.Value // nil unless it ends in a conditional jump
	exit    jit.Exit
	counter *alu.Slot // nil unless it ends by adding one to that
}

// stop says which block a step belongs to, and what the machine must do if an [alu.Thread]
// stops there: execute in or, if that is nil, the block's branch.
type stop struct {
	block    *block
	in       *instruction
	position int32 // index of in within the block
}

func (c *code) newScalarCode() *scalarCode {
	s := &scalarCode{starts: make([]int, len(c.blocks)), counting: c.counting}
	for range 2 { // the first pass finds the jump targets
		s.steps, s.stops, s.paths = s.steps[:0], s.stops[:0], s.paths[:0]
		for i := range c.blocks {
			s.starts[i] = len(s.steps)
			s.addBlock(&c.blocks[i])
		}
	}
	return s
}

func (s *scalarCode) add(step alu.Step, at stop) {
	s.steps, s.stops = alu.Append(s.steps, step), append(s.stops, at)
}

func (s *scalarCode) addCode(b *block, code []instruction) path {
	p := path{code: code, steps: make([]int, len(code)+1)}
	for i := range code {
		p.steps[i] = len(s.steps)
		switch in := &code[i]; in.op {
		case ir.Calc:
			if in.hazard != nil {
				s.add(in.hazard.Guard(in.args[in.hazard.Operand].forSteps()), stop{block: b, in: in, position: int32(i)})
			}
			s.add(in.value.Calc.Step(in.d.forSteps(), in.x.forSteps(), in.y.forSteps(), in.z.forSteps()), stop{block: b})
		case ir.Splat, ir.Keep, ir.Phi:
			s.add(alu.Move(in.d.forSteps(), in.x.forSteps()), stop{block: b})
		default:
			s.add(alu.Step{}, stop{block: b, in: in, position: int32(i)})
		}
	}
	p.steps[len(code)] = len(s.steps)
	return p
}

func (s *scalarCode) addBlock(b *block) {
	p := s.addCode(b, b.code)
	switch branch := len(s.steps); {
	case !b.exitsDirectly():
		s.add(alu.Step{}, stop{block: b})
		p.exit.Steps[0] = branch
	case len(b.edges) == 1:
		s.addCount(&p, b, 0)
		p.exit = s.addJump(b, b.edges[0].to, b.steps)
	default:
		s.add(alu.Step{}, stop{block: b})
		p.cond, p.exit = b.condValue, jit.Exit{Jumps: true, Cost: b.steps}
		for i, e := range b.edges {
			p.exit.Steps[i] = s.starts[e.to.index]
			if len(e.moves) > 0 || s.counting != nil {
				p.exit.Steps[i] = len(s.steps)
				moves := s.addCode(b, e.moves)
				s.addCount(&moves, b, i)
				moves.exit = s.addJump(b, e.to, 0)
				s.paths = append(s.paths, moves)
			}
		}
		alu.Append(s.steps[:branch], alu.Jump(b.cond.forSteps(), p.exit.Steps[0], p.exit.Steps[1], b.steps)) // overwrites the placeholder
	}
	s.paths = append(s.paths, p)
}

func (s *scalarCode) addJump(from, to *block, cost uint64) jit.Exit {
	target := s.starts[to.index]
	s.add(alu.Jump(alu.Slot{}, target, target, cost), stop{block: from})
	return jit.Exit{Steps: [2]int{target}, Jumps: true, Cost: cost}
}

// exitsDirectly reports whether a lane can leave the block without going through the
// scheduler.
func (b *block) exitsDirectly() bool {
	for _, e := range b.edges {
		if e.polls || e.to.gate != ir.Active {
			return false
		}
	}
	return len(b.edges) > 0
}

// stepsPerCheck is how many steps a single lane takes between checks of its budget.
const stepsPerCheck = 1 << 10

// runScalar runs the only active lane from a block, for as long as the scalar form applies. It
// returns the block to continue with, or nil as [machine.branch] does.
func (m *machine) runScalar(b *block) *block {
	m.warmAlone(b.steps)
	s, lane := m.scalarCode(), m.firstLane()
	m.handWindowsTo(lane)
	t := alu.Thread{File: m.file, Steps: s.steps, Lane: uint32(lane), End: len(s.steps), MaxCost: stepsPerCheck}
	if n := len(m.ready); n > 0 {
		t.End = s.starts[m.ready[n-1].block.index]
	}
	for next := s.starts[b.index]; ; next++ {
		if at := &s.stops[next]; at.in == nil || at.in.access == nil || m.hasWindow(at.in) {
			next = m.runSteps(&t, next)
		}
		at := &s.stops[next]
		switch in := at.in; {
		case next >= t.End:
			m.spend(t.Cost, at.block)
			m.enqueue(&m.ready, at.block, m.active)
			return nil
		case t.Cost > t.MaxCost:
			m.spend(t.Cost, at.block)
			if m.r.failed {
				return nil
			}
			m.warmAlone(t.Cost)
			t.Cost, next = 0, next-1
		case in == nil:
			m.spend(t.Cost+at.block.steps, at.block)
			return m.branch(at.block)
		case (in.form == loading || in.form == storing) && m.accessWord(in, lane):
		case in.hazard != nil: // Only the vector form can make a result undefined.
			m.spend(t.Cost, at.block)
			return m.finish(at.block, at.block.code[at.position:])
		default:
			m.perform(in)
			if m.r.failed || m.tainted {
				m.spend(t.Cost, at.block)
				return m.finish(at.block, at.block.code[at.position+1:])
			}
		}
	}
}
