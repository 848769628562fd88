package exec

import (
	"math/bits"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/compute/tally"
)

// CountIn has the program's launches counted in a book from now on, as are those of the programs
// that are made from it. Call it before the first launch.
func (p *Program) CountIn(book *tally.Book) {
	p.book = book
	book.AddModule(p.module)
}

// counting is what a compiled kernel needs to count its launches. The counters are in a machine's
// register file, where the scalar form and its machine code can reach them too.
type counting struct {
	page  *tally.Page
	first int      // the slot of counter 0
	one   register // holds that number, for the scalar form to add
	// lastLanes has the last lane of each sub-group.
	lastLanes pattern.Bitset
}

func (c *counting) slot(counter tally.Counter) int { return c.first + int(counter) }

// exit returns the register that counts the lanes which leave a block by an edge.
func (c *counting) exit(b *block, edge int) register {
	return register{at: c.slot(tally.Exit(b.index, edge))}
}

// placeCounters gives the counters their slots, and finds the sub-groups of a batch.
func (g *generator) placeCounters(f *ir.Func, subGroupSize int) {
	page, one := g.kernel.program.book.AddKernel(g.kernel.info.Name, f, g.Plan), g.fresh(false)
	g.counting = &counting{page, g.allocator.slots, one, pattern.NewBitset(g.Lanes)}
	g.allocator.slots += page.Counters()
	for lane := range g.Lanes {
		if next := lane%g.groupSize + 1; next%subGroupSize == 0 || next == g.groupSize {
			g.counting.lastLanes.Set(lane)
		}
	}
}

// meters returns the instructions that must come before an access, if its bytes are not known
// until it runs.
func (g *generator) meters(access *ir.Value) (code []instruction) {
	if g.counting == nil {
		return nil
	}
	for _, meter := range g.counting.page.Meters[access] {
		in := instruction{form: other, op: ir.Call, value: &ir.Value{Op: ir.Call, Detail: &meter}, x: g.register(meter.Pointer)}
		if meter.Bytes != nil {
			in.y = g.register(meter.Bytes)
		}
		code = append(code, in)
	}
	return code
}

func (m *machine) meter(in *instruction, meter *tally.Meter) {
	if !in.x.varying() && meter.Bytes == nil {
		m.file[m.counting.slot(meter.In(m.file[in.x.at]))] += meter.Size * uint64(m.count)
		return
	}
	for _, lane := range m.activeLanes() {
		size := meter.Size
		if meter.Bytes != nil {
			size = m.get(in.y, lane)
		}
		m.file[m.counting.slot(meter.In(m.get(in.x, lane)))] += size
	}
}

// countExit counts the active lanes as leaving a block by an edge.
func (m *machine) countExit(b *block, edge int) {
	if m.counting != nil {
		m.file[m.counting.exit(b, edge).at] += uint64(m.count)
	}
}

// countSplit counts the lanes that go each way at a block's branch, and the sub-groups that have
// lanes in both sets.
func (m *machine) countSplit(b *block, sets [2]pattern.Bitset) {
	c := m.counting
	if c == nil {
		return
	}
	var divided int
	var carries [2]uint64
	for i, last := range c.lastLanes {
		both := last
		for edge, set := range sets {
			// Adding ones to a sub-group's other lanes carries into its last if any of them is set.
			var sum uint64
			sum, carries[edge] = bits.Add64(set[i]&^last, ^last, carries[edge])
			both &= sum | set[i]
		}
		divided += bits.OnesCount64(both)
	}
	taken := sets[0].Count()
	m.file[c.exit(b, 0).at] += uint64(taken)
	m.file[c.exit(b, 1).at] += uint64(m.count - taken)
	m.file[c.slot(tally.Splits(b.index))] += uint64(divided)
}

// addCount ends a path of the scalar form with the step that counts a lane leaving a block.
func (s *scalarCode) addCount(p *path, b *block, edge int) {
	if s.counting == nil {
		return
	}
	counter := s.counting.exit(b, edge).forSteps()
	p.counter = &counter
	s.add(increment.Step(counter, counter, s.counting.one.forSteps(), counter), stop{block: b})
}

var increment = alu.Op{Code: alu.Add, Bits: 64}

// addCount is [scalarCode.addCount] for the present segment.
func (p *pieceMaker) addCount(counter *alu.Slot) {
	if counter != nil {
		p.builder.Store(*counter, p.builder.Apply(increment, 64, p.builder.Load(*counter, 64), p.builder.Const(64, 1)))
	}
}

// startCounting readies a machine that joins the run.
func (r *run) startCounting(m *machine) {
	if r.counting == nil {
		return
	}
	m.file[r.counting.one.at] = 1
	if r.counts == nil {
		r.counts = make([]uint64, r.counting.page.Counters())
	}
}

// gatherCounts moves the counts of some machines to the run. It skips those that are nil.
func (r *run) gatherCounts(machines ...*machine) {
	for _, m := range machines {
		if m == nil || r.counting == nil {
			continue
		}
		own := m.file[r.counting.first:][:len(r.counts)]
		for i, n := range own {
			r.counts[i] += n
		}
		clear(own)
	}
}

// commitCounts enters the counts of a launch, from the runs whose results stand.
func (c *code) commitCounts(runs ...*run) {
	if c.counting == nil {
		return
	}
	runs[0].counts[tally.Launches], runs[0].counts[tally.WorkItems] = 1, runs[0].launch.Items()
	for _, r := range runs {
		c.counting.page.Add(r.counts)
	}
}
