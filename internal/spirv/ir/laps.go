package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/spirv/alu"
)

// lapSpacing keeps the laps of an inner loop apart from those of the loops around it.
const lapSpacing = 0x9e3779b97f4a7c15

// compareLaps makes the work-items that meet at a gate check that they are in the
// same iteration of the loops around it. Only those that can overtake each other need to.
func (f *Func) compareLaps() {
	c := lapCounter{f, map[*Loop]*Value{}, map[*Loop][]*Value{}}
	var optional []*Block       // gates that an iteration can go round
	furthest := map[*Loop]int{} // that an edge so far goes, inside the loop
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
		if lap := c.lap(b.Loop); lap.Op != Const {
			build := Builder{f, b, b.Code[0].Place}
			build.Emit(Call, 0, Joint{Scope: b.Code[0].Gate(), Op: SameLap}, lap)
		}
	}
}

type lapCounter struct {
	*Func
	laps  map[*Loop]*Value
	exits map[*Loop][]*Value // the conditions on which every iteration may leave
}

// lap returns a number for the present iteration of a loop and of those around it.
func (c lapCounter) lap(l *Loop) *Value {
	if l == nil || l.Irreducible {
		return c.Const(64, 0)
	}
	if lap := c.laps[l]; lap != nil {
		return lap
	}
	outer := c.lap(l.Parent)
	if !c.counts(l) {
		return outer
	}
	lap := c.NewPhi(l.Header, 64)
	for _, pred := range l.Header.Preds {
		if build := (Builder{c.Func, pred, pred.Place}); pred == l.Latch {
			lap.Args = append(lap.Args, build.With(alu.Add, lap, 1))
		} else {
			lap.Args = append(lap.Args, build.With(alu.Mul, outer, lapSpacing))
		}
	}
	c.laps[l] = lap
	return lap
}

// counts reports whether every iteration steps some variable and may be the last, which
// in optimised code that variable must decide. Any other loop may be two of the source's
// that have been given one header, and then its iterations are not the source's.
func (c lapCounter) counts(l *Loop) bool {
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
