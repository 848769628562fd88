package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
)

// iterationSpacing is a hash multiplier that keeps the iteration numbers of an inner loop
// distinct from those of the loops around it.
const iterationSpacing = 0x9e3779b97f4a7c15

// compareIterations adds a check, after each gate that a loop iteration can skip, that the
// work-items which meet there are in the same iteration. It is needed only when they do not
// run in lockstep.
func (f *Func) compareIterations() {
	c := iterationCounter{f, map[*Loop]*Value{}, map[*Loop][]*Value{}}
	var optional []*Block       // gates that an iteration can skip
	furthest := map[*Loop]int{} // the furthest block in each loop that an edge so far leads to
	for _, b := range f.Blocks {
		avoidable := false
		for l := b.Loop; l != nil; l = l.Parent {
			always := furthest[l] <= b.Index
			avoidable = avoidable || !always
			for _, next := range b.Succs {
				if l.Contains(next) {
					furthest[l] = max(furthest[l], next.Index)
				} else if always && b.Cond != nil {
					c.exits[l] = append(c.exits[l], b.Cond)
				}
			}
		}
		if avoidable && len(b.Code) > 0 && b.Code[0].Gate() != Active {
			optional = append(optional, b)
		}
	}
	for _, b := range optional {
		if iteration := c.iteration(b.Loop); iteration.Op != Const {
			build := Builder{f, b, b.Code[0].Place}
			build.Emit(Call, 0, Joint{Scope: b.Code[0].Gate(), Op: SameIteration}, iteration)
		}
	}
}

type iterationCounter struct {
	*Func
	iterations map[*Loop]*Value
	exits      map[*Loop][]*Value // the exit conditions that every iteration tests
}

// iteration returns a value that identifies the present iteration of a loop and of the loops
// around it.
func (c iterationCounter) iteration(l *Loop) *Value {
	if l == nil || l.Irreducible {
		return c.Const(64, 0)
	}
	if iteration := c.iterations[l]; iteration != nil {
		return iteration
	}
	outer := c.iteration(l.Parent)
	if !c.isCounted(l) {
		return outer
	}
	iteration := c.NewPhi(l.Header, 64)
	for _, pred := range l.Header.Preds {
		if build := (Builder{c.Func, pred, pred.Place}); pred == l.Latch {
			iteration.Args = append(iteration.Args, build.With(alu.Add, iteration, 1))
		} else {
			iteration.Args = append(iteration.Args, build.With(alu.Mul, outer, iterationSpacing))
		}
	}
	c.iterations[l] = iteration
	return iteration
}

// isCounted reports whether every iteration steps an induction variable and tests an exit. In
// optimised code, that exit must depend on the variable. Any other loop may be two source
// loops that the compiler has merged, whose iterations are not those of the source.
func (c iterationCounter) isCounted(l *Loop) bool {
	back := slices.Index(l.Header.Preds, l.Latch)
	return slices.ContainsFunc(l.Header.Phis, func(phi *Value) bool {
		next := phi.Args[back]
		return next.Op == Calc && !next.Is(alu.Select) && slices.Contains(next.Args, phi) &&
			slices.ContainsFunc(c.exits[l], func(cond *Value) bool { return phi.Detail == any(promoted{}) || computedFrom(cond, phi, nearCounter) })
	})
}

// nearCounter is how many calculations may lie between a loop's counter and its test.
const nearCounter = 5

func computedFrom(v, source *Value, depth int) bool {
	return v == source || depth > 0 && v.Op == Calc && slices.ContainsFunc(v.Args, func(arg *Value) bool { return computedFrom(arg, source, depth-1) })
}
