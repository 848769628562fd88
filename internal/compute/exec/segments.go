package exec

import (
	"math/bits"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/jit"
)

// segments is the machine code for a [scalarCode]. Each segment does the work of the steps
// between two stops, so a lane can change between the two forms there.
type segments struct {
	*jit.Code
	entries []entry // by step
}

type entry struct {
	routine jit.Routine
	pays    bool // a segment starts here, and calling it is faster than taking the steps
}

// fewSteps is the most steps that are faster to take than to call a segment for.
const fewSteps = 4

// newSegments returns nil if the system refuses to run machine code.
func (c *code) newSegments() *segments {
	p, s := c.newPieceMaker(), c.scalarCode()
	p.begin = p.out.BeginSegment
	out := &segments{p.out, make([]entry, len(s.steps))}
	for _, path := range s.paths {
		for start := 0; start <= len(path.code); {
			first := path.steps[start]
			if in := path.accessAt(start); in != nil {
				out.entries[first], start = entry{p.out.AddAccess(in.alone(), first), true}, start+1
				continue
			}
			end, exit := p.extend(path.code, start), path.exit
			var cond *ir.Value
			if end == len(path.code) {
				cond = path.cond
				p.addCount(path.counter)
			} else {
				exit = jit.Exit{Steps: [2]int{path.steps[end]}, Continues: path.accessAt(end) != nil}
			}
			p.describeResults(path.code[start:end], cond)
			out.entries[first] = entry{p.out.AddSegment(p.builder, first, exit), exit.Jumps || exit.Continues || end-start > fewSteps || p.costly}
			start = end
			if !exit.Continues {
				start++
			}
		}
	}
	if p.out.Seal() != nil {
		return nil
	}
	return out
}

// accessAt returns an instruction if it is a load or a store that machine code can make.
func (p *path) accessAt(i int) *instruction {
	if i == len(p.code) {
		return nil
	}
	if in := &p.code[i]; (in.form == loading || in.form == storing) && bits.OnesCount64(in.word.Size) == 1 {
		return in
	}
	return nil
}

// alone describes a load or a store for a segment.
func (in *instruction) alone() *jit.Access {
	a := &jit.Access{
		Stores: in.form == storing, Size: in.word.Size, Align: in.word.Align, Window: in.cache,
		Base: in.y.forSteps(), Index: in.z.forSteps(), Value: in.d.forSteps(),
		Displacement: in.access.Displacement - in.access.Sign*in.access.Scale, Flip: in.access.Sign, Scale: in.access.Scale,
	}
	if a.Stores {
		a.Value = in.args[3].forSteps()
	}
	if !in.value.Args[0].Invariant() {
		a.Root = new(in.x.forSteps())
	}
	return a
}

// runSteps is [alu.Thread.Run], with machine code where there is any.
func (m *machine) runSteps(t *alu.Thread, next int) int {
	if s := m.segments; s != nil && s.entries[next].pays {
		next = m.loneFrame.RunThread(s.entries[next].routine, t)
		if next >= t.End || t.Cost > t.MaxCost {
			return next
		}
	}
	if t.Steps[next].Stops() {
		return next
	}
	return t.Run(next)
}
