package alu

import "github.com/urmock/urmock/internal/clstd"

// Slot is where a lane finds a value: at At + lane&Mask.
type Slot struct{ At, Mask uint32 }

func (s Slot) of(lane uint32) uint32 { return s.At + lane&s.Mask }

// Step is an instruction for one work-item, for which loops would cost more than
// the work. The zero Step is a stop.
type Step struct {
	action Code
	// chained is set if x is the result of the step before, which saves waiting for memory.
	chained    bool
	d, x, y, z Slot
	constant   uint64
	once       clstd.Func
}

// Actions other than the codes, which count from firstCode.
const (
	stop Code = iota
	jump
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

// Move returns the step that copies a value.
func Move(d, x Slot) Step { return Step{action: firstCode + ZeroExtend, d: d, x: x} }

// Jump returns the step that goes on at one of two others, by a bool, and adds to
// the thread's cost.
func Jump(cond Slot, ifTrue, ifFalse int, cost uint64) Step {
	return Step{action: jump, d: cond, x: cond, z: Slot{uint32(ifTrue), uint32(ifFalse)}, constant: cost}
}

// Append adds a step that no jump leads to, unless it follows a jump or a stop.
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

// Thread is one lane on its way through some steps.
type Thread struct {
	File  []uint64
	Steps []Step
	Lane  uint32
	// A jump as far as End is the last, and so is one that takes Cost over MaxCost.
	End           int
	Cost, MaxCost uint64
}

// Run runs steps from one on, and returns the next: a stop, or where the last jump leads.
func (t *Thread) Run(next int) int {
	d := t.Steps[next].x.of(t.Lane)
	x := t.File[d]
	for {
		// The last result is stored here, which saves each case a jump.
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
			if next = int(s.z.At); x&1 == 0 {
				next = int(s.z.Mask)
			}
			if t.Cost += s.constant; next >= t.End || t.Cost > t.MaxCost {
				return next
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
