package exec

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
)

// register is a place in a machine's register file. A uniform value takes one slot, and a
// varying value takes a row with one slot for each lane.
type register struct {
	at     int
	number int32
	mask   int32 // -1 for a row, else 0
}

func (r register) varying() bool { return r.mask != 0 }

// slot returns the index in the register file of a lane's value.
func (r register) slot(lane int) int { return r.at + lane&int(r.mask) }

func (r register) forSteps() alu.Slot { return alu.Slot{At: uint32(r.at), Mask: uint32(r.mask)} }

// allocator assigns registers to values, and reuses those of dead values. That keeps the rows
// of a long kernel in the processor's cache.
type allocator struct {
	lanes        int
	registers    []register // by value
	assigned     []bool
	count, slots int
}

// lineSlots is the size of a cache line. Each row starts on one, and one more keeps rows from
// being a power of two apart, which caches handle badly.
const lineSlots = 8

func (a *allocator) fresh(varying bool) register {
	r := register{at: a.slots, number: int32(a.count)}
	a.count++
	a.slots++
	if varying {
		r.at, r.mask = (r.at+lineSlots-1)&^(lineSlots-1), -1
		a.slots = r.at + a.lanes + 1
	}
	return r
}

// of returns a value's register. A value outside every block, such as a constant, keeps its
// register for the whole kernel.
func (a *allocator) of(v *ir.Value) register {
	if !a.assigned[v.ID] {
		a.registers[v.ID], a.assigned[v.ID] = a.fresh(v.Varying), true
	}
	return a.registers[v.ID]
}

// point is a position in the order of execution.
type point struct {
	position int
	block    *ir.Block
}

type interval struct {
	value      *ir.Value
	start, end point
}

func allocate(f *ir.Func, lanes int) *allocator {
	a := &allocator{lanes: lanes, registers: make([]register, f.NumValues), assigned: make([]bool, f.NumValues)}
	starting := lifetimes(f)
	ending := slices.Clone(starting)
	slices.SortStableFunc(starting, func(x, y *interval) int { return cmp.Compare(x.start.position, y.start.position) })
	slices.SortStableFunc(ending, func(x, y *interval) int { return cmp.Compare(x.end.position, y.end.position) })
	free := map[bool][]register{}
	for _, next := range starting {
		for ; ending[0].end.position < next.start.position; ending = ending[1:] {
			dead := ending[0].value
			free[dead.Varying] = append(free[dead.Varying], a.of(dead))
		}
		v := next.value
		if spare := free[v.Varying]; len(spare) > 0 {
			a.registers[v.ID], a.assigned[v.ID], free[v.Varying] = spare[len(spare)-1], true, spare[:len(spare)-1]
		}
		a.of(v)
	}
	return a
}

// lifetimes returns the live interval of each value that is defined in a block: the positions
// at which some lane may need it.
func lifetimes(f *ir.Func) (intervals []*interval) {
	byValue := make([]interval, f.NumValues)
	touch := func(v *ir.Value, at point) {
		switch in := &byValue[v.ID]; {
		case v.Block == nil || v.Bits == 0:
		case in.value == nil:
			*in, intervals = interval{v, at, at}, append(intervals, in)
		default:
			in.end = at
		}
	}
	first, last, position := make([]int, len(f.Blocks)), make([]int, len(f.Blocks)), 0
	for _, b := range f.Blocks {
		position++
		first[b.Index] = position
		for _, v := range b.Code {
			if !v.IsResult() { // a result shares the position of its call
				position++
			}
			for _, arg := range v.Args {
				touch(arg, point{position, b})
			}
			touch(v, point{position, b})
		}
		position++
		last[b.Index] = position
		if b.Cond != nil {
			touch(b.Cond, point{position, b})
		}
		for _, next := range b.Succs {
			edge := slices.Index(next.Preds, b)
			for _, phi := range next.Phis {
				touch(phi.Args[edge], point{position, b})
				touch(phi, point{position, b})
			}
		}
	}
	for _, in := range intervals {
		in.coverLoops(first, last)
	}
	return intervals
}

// coverLoops widens an interval that enters or leaves a loop to cover the whole loop.
func (in *interval) coverLoops(first, last []int) {
	start, end := in.start, in.end
	for _, b := range [...]*ir.Block{start.block, end.block} {
		for l := b.Loop; l != nil; l = l.Parent {
			if l.Irreducible || !l.Contains(start.block) || !l.Contains(end.block) {
				in.start.position = min(in.start.position, first[l.Header.Index])
				in.end.position = max(in.end.position, last[l.Latch.Index])
			}
		}
	}
}
