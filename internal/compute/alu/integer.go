package alu

import "math/bits"

// The third operand of these functions is a constant that [Op.Routine] derives from the
// operation.

func add(x, y, mask uint64) uint64       { return (x + y) & mask }
func sub(x, y, mask uint64) uint64       { return (x - y) & mask }
func mul(x, y, mask uint64) uint64       { return x * y & mask }
func uDiv(x, y, _ uint64) uint64         { return x / max(y, 1) * min(y, 1) }
func uRem(x, y, _ uint64) uint64         { return x % max(y, 1) }
func and(x, y, _ uint64) uint64          { return x & y }
func or(x, y, _ uint64) uint64           { return x | y }
func xor(x, y, _ uint64) uint64          { return x ^ y }
func shiftLeft(x, y, mask uint64) uint64 { return x << (y & 63) & mask }
func shiftRight(x, y, _ uint64) uint64   { return x >> (y & 63) }
func equal(x, y, _ uint64) uint64        { return Bool(x == y) }
func notEqual(x, y, _ uint64) uint64     { return Bool(x != y) }
func uLess(x, y, _ uint64) uint64        { return Bool(x < y) }
func uLessEqual(x, y, _ uint64) uint64   { return Bool(x <= y) }
func uMin(x, y, _ uint64) uint64         { return min(x, y) }
func uMax(x, y, _ uint64) uint64         { return max(x, y) }
func offset(x, y, scale uint64) uint64   { return x + y*scale }
func extract(x, _, field uint64) uint64  { return x & field >> (bits.TrailingZeros64(field) & 63) }
func concat(x, y, shift uint64) uint64   { return x | y<<(shift&63) }
func zeroExtend(x, _, _ uint64) uint64   { return x }

func sLess(x, y, sign uint64) uint64            { return Bool(x^sign < y^sign) }
func sLessEqual(x, y, sign uint64) uint64       { return Bool(x^sign <= y^sign) }
func sMin(x, y, sign uint64) uint64             { return min(x^sign, y^sign) ^ sign }
func sMax(x, y, sign uint64) uint64             { return max(x^sign, y^sign) ^ sign }
func shiftRightSigned(x, y, sign uint64) uint64 { return cut(widen(x, sign)>>(y&63), sign) }
func sDiv(x, y, sign uint64) uint64 {
	return cut(widen(x, sign)/widen(max(y, 1), sign), sign) * min(y, 1)
}

func sRem(x, y, sign uint64) uint64        { return cut(widen(x, sign)%widen(max(y, 1), sign), sign) }
func sToF32(x, _, sign uint64) uint64      { return bits32(float32(widen(x, sign))) }
func signExtend(x, _, upper uint64) uint64 { return x | -(x&upper)&upper }

func choose(x, y, z uint64) uint64 { return z ^ (y^z)&-x }

func widen(x, sign uint64) int64      { return int64(x ^ sign - sign) }
func cut(x int64, sign uint64) uint64 { return uint64(x) & (2*sign - 1) }

func unsigned(code Code, k uint64) Routine {
	switch code {
	case Add:
		return binary(add, k, func(d, x, y []uint64) { each(add, k)(d, x, y) })
	case Sub:
		return binary(sub, k, func(d, x, y []uint64) { each(sub, k)(d, x, y) })
	case Mul:
		return binary(mul, k, func(d, x, y []uint64) { each(mul, k)(d, x, y) })
	case UDiv:
		return binary(uDiv, k, func(d, x, y []uint64) { each(uDiv, k)(d, x, y) })
	case URem:
		return binary(uRem, k, func(d, x, y []uint64) { each(uRem, k)(d, x, y) })
	case And:
		return binary(and, k, func(d, x, y []uint64) { each(and, k)(d, x, y) })
	case Or:
		return binary(or, k, func(d, x, y []uint64) { each(or, k)(d, x, y) })
	case Xor:
		return binary(xor, k, func(d, x, y []uint64) { each(xor, k)(d, x, y) })
	case ShiftLeft:
		return binary(shiftLeft, k, func(d, x, y []uint64) { each(shiftLeft, k)(d, x, y) })
	case ShiftRight:
		return binary(shiftRight, k, func(d, x, y []uint64) { each(shiftRight, k)(d, x, y) })
	case Equal:
		return binary(equal, k, func(d, x, y []uint64) { each(equal, k)(d, x, y) })
	case NotEqual:
		return binary(notEqual, k, func(d, x, y []uint64) { each(notEqual, k)(d, x, y) })
	case ULess:
		return binary(uLess, k, func(d, x, y []uint64) { each(uLess, k)(d, x, y) })
	case ULessEqual:
		return binary(uLessEqual, k, func(d, x, y []uint64) { each(uLessEqual, k)(d, x, y) })
	case UMin:
		return binary(uMin, k, func(d, x, y []uint64) { each(uMin, k)(d, x, y) })
	case UMax:
		return binary(uMax, k, func(d, x, y []uint64) { each(uMax, k)(d, x, y) })
	case Offset:
		return binary(offset, k, func(d, x, y []uint64) { each(offset, k)(d, x, y) })
	case Extract:
		return binary(extract, k, func(d, x, y []uint64) { each(extract, k)(d, x, y) })
	case Concat:
		return binary(concat, k, func(d, x, y []uint64) { each(concat, k)(d, x, y) })
	}
	return binary(zeroExtend, k, func(d, x, y []uint64) { each(zeroExtend, k)(d, x, y) })
}

func signed(code Code, k uint64) Routine {
	switch code {
	case SLess:
		return binary(sLess, k, func(d, x, y []uint64) { each(sLess, k)(d, x, y) })
	case SLessEqual:
		return binary(sLessEqual, k, func(d, x, y []uint64) { each(sLessEqual, k)(d, x, y) })
	case SMin:
		return binary(sMin, k, func(d, x, y []uint64) { each(sMin, k)(d, x, y) })
	case SMax:
		return binary(sMax, k, func(d, x, y []uint64) { each(sMax, k)(d, x, y) })
	case ShiftRightSigned:
		return binary(shiftRightSigned, k, func(d, x, y []uint64) { each(shiftRightSigned, k)(d, x, y) })
	case SDiv:
		return binary(sDiv, k, func(d, x, y []uint64) { each(sDiv, k)(d, x, y) })
	case SRem:
		return binary(sRem, k, func(d, x, y []uint64) { each(sRem, k)(d, x, y) })
	case SToF32:
		return binary(sToF32, k, func(d, x, y []uint64) { each(sToF32, k)(d, x, y) })
	}
	return binary(signExtend, k, func(d, x, y []uint64) { each(signExtend, k)(d, x, y) })
}
