package jit

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

var roundings = [...]rounding{
	clstd.NearestEven: toNearest, clstd.TowardZero: towardZero, clstd.TowardPositive: upward, clstd.TowardNegative: downward,
}

// convert applies a conversion. If inRange is set, a guard keeps out the floats that an integer
// result cannot hold.
func convert(c clstd.Conversion, x *Value, inRange bool) *Value {
	to := uint8(c.To)
	switch c.Op {
	case spirv.OpFConvert:
		if c.Rounding > clstd.NearestEven {
			return nil
		}
		if to == 64 {
			return x.double().encode(to)
		}
		return x.float().encode(to)
	case spirv.OpConvertSToF, spirv.OpConvertUToF:
		return toFloat(x, c.Op == spirv.OpConvertSToF, to, roundings[c.Rounding])
	case spirv.OpConvertFToS, spirv.OpConvertFToU:
		return toInteger(c, x, inRange).fit(to)
	case spirv.OpSatConvertSToU:
		return saturate(x, true, to, false)
	case spirv.OpSatConvertUToS:
		return saturate(x, false, to, true)
	}
	if !c.Saturate {
		return nil
	}
	return saturate(x, c.Op == spirv.OpSConvert, to, c.Op == spirv.OpSConvert)
}

// fit is cut for elements that may be wider than the result needs.
func (x vector) fit(bits uint8) *Value {
	if bits <= 32 {
		x = x.truncate()
	}
	return x.cut(bits)
}

func toFloat(v *Value, signed bool, to uint8, r rounding) *Value {
	x, sameWidth, narrowing := v.extended(v.bits > 32 || to == 64, signed), vcvtFromUnsigned, vcvtuqq2ps
	if signed {
		sameWidth, narrowing = vcvtFromSigned, vcvtqq2ps
	}
	switch {
	case to == 16 && r > toNearest:
		return nil
	case to == 16: // An integer that a float cannot hold is infinite as a half.
		return x.unary(sameWidth).encode(to)
	case to == x.width():
		return x.unaryRounded(sameWidth, r).value(to)
	}
	return x.narrow(narrowing, r).value(to)
}

func toInteger(c clstd.Conversion, v *Value, inRange bool) vector {
	x := v.float()
	if c.To > 32 {
		x = v.double()
	}
	if r := roundings[c.Rounding]; r != 0 && r != towardZero {
		x = x.whole(r)
	}
	op, lowest, highest := vcvttToUnsigned, uint64(0), alu.Mask(uint8(c.To))
	if c.Op == spirv.OpConvertFToS {
		op, lowest, highest = vcvttToSigned, highest>>1+1, highest>>1
	}
	n := x.unary(op)
	if inRange {
		return n
	}
	floor, ceiling := c.Range()
	n = x.notBelow(ceiling).choose(n.integer(highest), x.below(floor).choose(n.integer(lowest), n))
	return x.isNaN().choose(n.integer(0), n)
}

func saturate(v *Value, fromSigned bool, to uint8, toSigned bool) *Value {
	x, lowest, highest := v.extended(max(v.bits, to) > 32, fromSigned), uint64(0), alu.Mask(to)
	if toSigned {
		lowest, highest = ^(highest >> 1), highest>>1
	}
	switch {
	case fromSigned && toSigned:
		return x.with(vpmaxs, lowest).with(vpmins, highest).fit(to)
	case fromSigned:
		x = x.with(vpmaxs, 0)
	}
	return x.with(vpminu, highest).fit(to)
}
