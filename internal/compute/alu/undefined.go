package alu

// Operand is a value together with those of its bits that are undefined.
type Operand struct{ Value, Undefined uint64 }

// Undefined returns the undefined bits of the operation's result, which has the given width.
// It is precise enough that masks, shifts and selects can discard undefined bits. The result
// moved says whether those bits were only moved or masked, as when a struct is packed or a
// bit-field is set, and not used in arithmetic.
func (r *Routine) Undefined(x, y, z Operand, bits uint8) (undefined uint64, moved bool) {
	either, all := x.Undefined|y.Undefined, Mask(bits)
	switch r.code {
	case And:
		return either & (x.Value | x.Undefined) & (y.Value | y.Undefined), true
	case Or:
		return either & (^x.Value | x.Undefined) & (^y.Value | y.Undefined), true
	case Extract, Concat:
		return r.eval(x.Undefined, y.Undefined, 0), true
	case Xor:
		return either, false
	case Add, Sub, Mul, Offset:
		return (either | -either) & all, false // carries run upward
	case ZeroExtend, SignExtend:
		return r.eval(x.Undefined, 0, 0), false
	case ShiftLeft, ShiftRight, ShiftRightSigned:
		if y.Undefined == 0 {
			return r.eval(x.Undefined, y.Value, 0), true
		}
	case Select:
		if x.Undefined == 0 {
			return r.eval(x.Value, y.Undefined, z.Undefined), true
		}
		return y.Undefined | z.Undefined | (y.Value ^ z.Value), false
	case Equal, NotEqual:
		return Bool(either != 0 && (x.Value^y.Value)&^either == 0), false
	case ULess, ULessEqual, SLess, SLessEqual:
		var sign uint64
		if r.code >= SLess {
			sign = 1 << (r.bits - 1)
		}
		return r.eval(x.least(sign), y.greatest(sign), 0) ^ r.eval(x.greatest(sign), y.least(sign), 0), false
	}
	return all * Bool(either|z.Undefined != 0), false
}

// Steering says which operands' values can affect [Routine.Undefined], besides their undefined bits.
type Steering uint8

// The kinds of steering. The middle two hold only while the operand that they name is defined.
const (
	ByNeither Steering = iota
	ByFirst            // which is a bool
	BySecond
	ByBoth
)

// Steering returns the operation's kind.
func (r *Routine) Steering() Steering {
	switch r.code {
	case Select:
		return ByFirst
	case And, Or, ShiftLeft, ShiftRight, ShiftRightSigned:
		return BySecond
	case Equal, NotEqual, ULess, ULessEqual, SLess, SLessEqual:
		return ByBoth
	}
	return ByNeither
}

func (o Operand) least(sign uint64) uint64    { return o.Value&^o.Undefined | o.Undefined&sign }
func (o Operand) greatest(sign uint64) uint64 { return o.Value&^o.Undefined | o.Undefined&^sign }
