package alu

import "math/bits"

// The third operand of these is a constant, worked out from the width.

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
		return binary(add, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, add) })
	case Sub:
		return binary(sub, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sub) })
	case Mul:
		return binary(mul, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, mul) })
	case UDiv:
		return binary(uDiv, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, uDiv) })
	case URem:
		return binary(uRem, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, uRem) })
	case And:
		return binary(and, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, and) })
	case Or:
		return binary(or, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, or) })
	case Xor:
		return binary(xor, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, xor) })
	case ShiftLeft:
		return binary(shiftLeft, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, shiftLeft) })
	case ShiftRight:
		return binary(shiftRight, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, shiftRight) })
	case Equal:
		return binary(equal, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, equal) })
	case NotEqual:
		return binary(notEqual, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, notEqual) })
	case ULess:
		return binary(uLess, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, uLess) })
	case ULessEqual:
		return binary(uLessEqual, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, uLessEqual) })
	case UMin:
		return binary(uMin, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, uMin) })
	case UMax:
		return binary(uMax, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, uMax) })
	case Offset:
		return binary(offset, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, offset) })
	case Extract:
		return binary(extract, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, extract) })
	case Concat:
		return binary(concat, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, concat) })
	}
	return binary(zeroExtend, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, zeroExtend) })
}

func signed(code Code, k uint64) Routine {
	switch code {
	case SLess:
		return binary(sLess, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sLess) })
	case SLessEqual:
		return binary(sLessEqual, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sLessEqual) })
	case SMin:
		return binary(sMin, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sMin) })
	case SMax:
		return binary(sMax, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sMax) })
	case ShiftRightSigned:
		return binary(shiftRightSigned, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, shiftRightSigned) })
	case SDiv:
		return binary(sDiv, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sDiv) })
	case SRem:
		return binary(sRem, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sRem) })
	case SToF32:
		return binary(sToF32, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, sToF32) })
	}
	return binary(signExtend, k, func(d, x, y []uint64) { each(d[:len(x)], x, y, k, signExtend) })
}
