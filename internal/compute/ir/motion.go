package ir

import (
	"cmp"
	"slices"
)

// maxLifted limits how many varying values are moved out of one loop, since each then takes a
// row of registers throughout it.
const maxLifted = 16

// liftInvariants moves calculations out of the loops in which their operands do not change.
func (f *Func) liftInvariants() {
	rows := map[*Loop]int{}
	for _, b := range f.Blocks {
		b.Code = slices.DeleteFunc(b.Code, func(v *Value) bool {
			// An undefined result that no work-item would have calculated is harmless, but slow.
			if v.Op != Calc || v.Hazard() != nil {
				return false
			}
			for l := b.Loop; l != nil && l.entry() != nil && !l.changes(v.Args); l = l.Parent {
				if v.Varying {
					rows[l]++
					if rows[l] > maxLifted {
						break
					}
				}
				v.Block = l.entry()
			}
			if v.Block != b {
				v.Block.Code = append(v.Block.Code, v)
			}
			return v.Block != b
		})
	}
}

// entry returns the block from which the loop is always entered, or nil if there is none just
// outside it.
func (l *Loop) entry() *Block {
	preds := l.Header.Preds
	if l.Irreducible || len(preds) != 2 {
		return nil
	}
	if from := preds[1-slices.Index(preds, l.Latch)]; from.Loop == l.Parent {
		return from
	}
	return nil
}

func (l *Loop) changes(values []*Value) bool {
	return slices.ContainsFunc(values, func(v *Value) bool { return v.Block != nil && l.Contains(v.Block) })
}

// mergeEqual eliminates the common subexpressions within each block.
func (f *Func) mergeEqual() {
	made := expressions{}
	for _, b := range f.Blocks {
		clear(made)
		b.Code = slices.DeleteFunc(b.Code, func(v *Value) bool {
			v.refresh()
			return v.Op == Calc && made.merge(v)
		})
	}
}

// maxGrouped limits how many accesses are brought together, so that the rows of their addresses
// and values stay in the processor's first cache.
const maxGrouped = 8

// groupAccesses reorders each block so that calculations come in few, long runs, which need
// fewer results to be written to registers. Everything with a side effect keeps its order.
func (f *Func) groupAccesses() {
	phases := make([]int, f.NumValues)
	for _, b := range f.Blocks {
		start, accesses := 0, 0
		for i, v := range b.Code {
			switch {
			case v.Op == Load || v.Op == Store || v.Op == CheckIndex:
				accesses++
				if accesses == maxGrouped {
					regroup(b.Code[start:i+1], phases)
					start, accesses = i+1, 0
				}
			case v.Op != Calc && v.Op != Keep:
				regroup(b.Code[start:i], phases)
				start, accesses = i+1, 0
			}
		}
		regroup(b.Code[start:], phases)
	}
}

// regroup sorts code into phases, with calculations in the odd ones and accesses in the even
// ones. Each access is as early as it can be, and then each calculation as late. The phases, by
// ID, are zero before and after.
func regroup(code []*Value, phases []int) {
	last := 0
	for _, v := range code {
		phase := 1
		for _, arg := range v.Args {
			phase = max(phase, phases[arg.ID])
		}
		if v.Op >= Load {
			last = max(last, (phase+1)&^1)
			phases[v.ID] = last
		} else {
			phases[v.ID] = phase | 1
		}
	}
	for _, v := range code {
		if v.Op < Load {
			phases[v.ID] = last + 1
		}
	}
	for _, v := range slices.Backward(code) {
		for _, arg := range v.Args {
			if arg.Op < Load {
				phases[arg.ID] = min(phases[arg.ID], (phases[v.ID]-1)|1)
			}
		}
	}
	slices.SortStableFunc(code, func(x, y *Value) int { return cmp.Compare(phases[x.ID], phases[y.ID]) })
	for _, v := range code {
		phases[v.ID] = 0
	}
}
