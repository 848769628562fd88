package exec

import (
	"github.com/urmock/urmock/internal/spirv/alu"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// solo is a kernel as steps, for when only one lane runs and nothing is undefined.
// It uses the same registers, so a lane can change between the two forms at any instruction.
type solo struct {
	steps  []alu.Step
	stops  []stop // by step
	starts []int  // by block
}

// stop is where a step is, and what the machine must do if a thread stops there:
// an instruction, or else the branch.
type stop struct {
	block    *block
	in       *instruction
	position int32 // of in
}

func (c *code) newSolo() *solo {
	s := &solo{starts: make([]int, len(c.blocks))}
	for range 2 { // the first time finds the starts
		s.steps, s.stops = s.steps[:0], s.stops[:0]
		for i := range c.blocks {
			s.starts[i] = len(s.steps)
			s.addBlock(&c.blocks[i])
		}
	}
	return s
}

func (s *solo) add(step alu.Step, at stop) {
	s.steps, s.stops = alu.Append(s.steps, step), append(s.stops, at)
}

func (s *solo) addBlock(b *block) {
	for i := range b.code {
		switch in := &b.code[i]; in.value.Op {
		case ir.Calc:
			s.add(in.value.Calc.Step(in.d.forSteps(), in.x.forSteps(), in.y.forSteps(), in.z.forSteps()), stop{block: b})
		case ir.Splat, ir.Keep:
			s.add(alu.Move(in.d.forSteps(), in.x.forSteps()), stop{block: b})
		default:
			s.add(alu.Step{}, stop{block: b, in: in, position: int32(i)})
		}
	}
	if !b.leadsOn() {
		s.add(alu.Step{}, stop{block: b})
		return
	}
	if len(b.edges) == 1 {
		s.addEdge(b, &b.edges[0], b.steps)
		return
	}
	branch := len(s.steps)
	s.add(alu.Step{}, stop{block: b})
	var targets [2]int
	for i := range targets {
		e := &b.edges[i]
		if targets[i] = s.starts[e.to.index]; len(e.moves) > 0 {
			targets[i] = len(s.steps)
			s.addEdge(b, e, 0)
		}
	}
	alu.Append(s.steps[:branch], alu.Jump(b.cond.forSteps(), targets[0], targets[1], b.steps)) // in place of the stop
}

func (s *solo) addEdge(from *block, e *edge, cost uint64) {
	for _, mv := range e.moves {
		s.add(alu.Move(mv.dst.forSteps(), mv.src.forSteps()), stop{block: from})
	}
	s.add(alu.Jump(alu.Slot{}, s.starts[e.to.index], s.starts[e.to.index], cost), stop{block: from})
}

// leadsOn reports whether a lane can leave the block without asking the scheduler.
func (b *block) leadsOn() bool {
	for _, e := range b.edges {
		if e.polls || e.to.gate != ir.Active {
			return false
		}
	}
	return len(b.edges) > 0
}

// stepsPerCheck is how many steps a lone lane takes between looks at its budget.
const stepsPerCheck = 1 << 10

// runSolo runs the one active lane from a block, for as long as it can. It returns
// the block to go on with, unless the lane must wait its turn.
func (m *machine) runSolo(b *block) *block {
	s, lane := m.solo(), m.firstLane()
	t := alu.Thread{File: m.file, Steps: s.steps, Lane: uint32(lane), End: len(s.steps), MaxCost: stepsPerCheck}
	if n := len(m.ready); n > 0 {
		t.End = s.starts[m.ready[n-1].block.index]
	}
	for next := s.starts[b.index]; ; next++ {
		next = t.Run(next)
		at := &s.stops[next]
		switch in := at.in; {
		case next >= t.End:
			m.spend(t.Cost, at.block)
			m.enqueue(&m.ready, at.block, m.active)
			return nil
		case t.Cost > t.MaxCost:
			if m.spend(t.Cost, at.block); m.r.failed {
				return nil
			}
			t.Cost, next = 0, next-1
		case in == nil:
			m.spend(t.Cost+at.block.steps, at.block)
			return m.branch(at.block)
		case in.form == loading && m.loadWord(in, lane), in.form == storing && m.storeWord(in, lane):
		default:
			if m.perform(in); m.r.failed || m.tainted {
				m.spend(t.Cost, at.block)
				return m.finish(at.block, at.block.code[at.position+1:])
			}
		}
	}
}
