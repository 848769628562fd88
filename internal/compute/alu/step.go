package alu

import "github.com/urmock/urmock/internal/compute/clstd"

// Slot locates a register. A lane's value is at index At + lane&Mask.
type Slot struct{ At, Mask uint32 }

func (s Slot) of(lane uint32) uint32 { return s.At + lane&s.Mask }

// Step is an instruction for a single work-item, for which a loop would cost more than the
// operation. The zero Step stops the [Thread].
type Step struct {
	action Code
	// chained is set if x is the result of the previous step, which saves a load.
	chained    bool
	d, x, y, z Slot
	constant   uint64
	once       clstd.Func
}

// These are the actions of a step. A [Code] is the action firstCode + code.
const (
	stop Code = iota
	jump
	guard
	withConstant
	withThree
	addDouble
	subDouble
	mulDouble
	firstCode
)

// Step returns the step that sets d to the operation's result.
func (op Op) Step(d, x, y, z Slot) Step {
	r := op.Routine()
	s := Step{firstCode + op.Code, false, d, x, y, z, r.Constant, r.Once}
	switch {
	case op.Code == Select:
	case r.Binary == nil:
		s.action = withThree
	case op.Code == FAdd && op.Bits == 64:
		s.action = addDouble
	case op.Code == FSub && op.Bits == 64:
		s.action = subDouble
	case op.Code == FMul && op.Bits == 64:
		s.action = mulDouble
	case op.Code.floating() && op.Bits != 32:
		s.action = withConstant
	}
	return s
}

// Stops reports whether the step stops a thread.
func (s *Step) Stops() bool { return s.action == stop }

// Guard returns the step that stops the thread if the hazard suspects its operand.
func (h *Hazard) Guard(operand Slot) Step {
	return Step{action: guard, d: operand, x: operand, once: func(x, _, _ uint64) uint64 { return Bool(h.Suspects(x)) }}
}

// Move returns the step that copies a value.
func Move(d, x Slot) Step { return Step{action: firstCode + ZeroExtend, d: d, x: x} }

// Jump returns a step that branches on a bool to one of two steps, and adds cost to the
// thread's.
func Jump(cond Slot, ifTrue, ifFalse int, cost uint64) Step {
	return Step{action: jump, d: cond, x: cond, z: Slot{uint32(ifTrue), uint32(ifFalse)}, constant: cost}
}

// Append adds a step, and chains it to the previous one if it uses that result. So a jump may
// lead to the step only if it follows a jump or a stop.
func Append(steps []Step, s Step) []Step {
	if n := len(steps); n > 0 && steps[n-1].action > jump {
		code, result := s.action-firstCode, steps[n-1].d
		if s.y == result && s.action >= firstCode && code.Commutative() && !code.floating() {
			s.x, s.y = s.y, s.x
		}
		s.chained = s.x == result
	}
	return append(steps, s)
}

// Thread is one lane that executes steps.
type Thread struct {
	File  []uint64
	Steps []Step
	Lane  uint32
	// Run returns after a jump to End or beyond, and after one that takes Cost over MaxCost.
	End           int
	Cost, MaxCost uint64
}

// Run executes steps, starting at next. It returns the index of the first that it did not
// execute: a stop, a guard that failed, or the target of the last jump.
func (t *Thread) Run(next int) int {
	d := t.Steps[next].x.of(t.Lane)
	x := t.File[d]
	for {
		// Storing the previous result here saves each case a jump.
		file, lane := t.File, t.Lane
		file[d] = x
		s := &t.Steps[next]
		if !s.chained {
			x = file[s.x.of(lane)]
		}
		y := file[s.y.of(lane)]
		d, next = s.d.of(lane), next+1
		switch s.action {
		case stop:
			return next - 1
		case jump:
			next = int(s.z.At)
			if x&1 == 0 {
				next = int(s.z.Mask)
			}
			t.Cost += s.constant
			if next >= t.End || t.Cost > t.MaxCost {
				return next
			}
		case guard:
			if s.once(x, 0, 0) != 0 {
				return next - 1
			}
		case firstCode + ZeroExtend:
		case firstCode + Add:
			x = add(x, y, s.constant)
		case firstCode + Sub:
			x = sub(x, y, s.constant)
		case firstCode + Mul:
			x = mul(x, y, s.constant)
		case firstCode + And:
			x = and(x, y, s.constant)
		case firstCode + Or:
			x = or(x, y, s.constant)
		case firstCode + Xor:
			x = xor(x, y, s.constant)
		case firstCode + ShiftLeft:
			x = shiftLeft(x, y, s.constant)
		case firstCode + ShiftRight:
			x = shiftRight(x, y, s.constant)
		case firstCode + Equal:
			x = equal(x, y, s.constant)
		case firstCode + NotEqual:
			x = notEqual(x, y, s.constant)
		case firstCode + ULess:
			x = uLess(x, y, s.constant)
		case firstCode + SLess:
			x = sLess(x, y, s.constant)
		case firstCode + Offset:
			x = offset(x, y, s.constant)
		case firstCode + Extract:
			x = extract(x, y, s.constant)
		case firstCode + SignExtend:
			x = signExtend(x, y, s.constant)
		case firstCode + FAdd:
			x = add32(f32(x), f32(y), 0)
		case firstCode + FSub:
			x = sub32(f32(x), f32(y), 0)
		case firstCode + FMul:
			x = mul32(f32(x), f32(y), 0)
		case firstCode + URem:
			x = uRem(x, y, s.constant)
		case firstCode + UMin:
			x = uMin(x, y, s.constant)
		case firstCode + SMin:
			x = sMin(x, y, s.constant)
		case firstCode + SMax:
			x = sMax(x, y, s.constant)
		case firstCode + FLess:
			x = less32(f32(x), f32(y), 0)
		case addDouble:
			x = add64(f64(x), f64(y), 0)
		case subDouble:
			x = sub64(f64(x), f64(y), 0)
		case mulDouble:
			x = mul64(f64(x), f64(y), 0)
		case firstCode + Select:
			x = choose(x, y, file[s.z.of(lane)])
		case withThree:
			x = s.once(x, y, file[s.z.of(lane)])
		default:
			x = s.once(x, y, s.constant)
		}
	}
}
