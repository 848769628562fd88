package clstd

import (
	"math"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Rounding is a rounding mode.
type Rounding uint8

// The rounding modes. The default is toward zero for an integer result, and to the nearest otherwise.
const (
	DefaultRounding Rounding = iota
	NearestEven
	TowardZero
	TowardPositive
	TowardNegative
)

// RoundingOf translates an FPRoundingMode operand, such as the literal of vstore_half_r.
func RoundingOf(mode uint32) Rounding { return NearestEven + Rounding(mode&3) }

// Conversion is a numeric conversion between scalars.
type Conversion struct {
	// Op is one of OpConvertFToU, OpConvertFToS, OpConvertSToF, OpConvertUToF, OpUConvert,
	// OpSConvert, OpFConvert, OpSatConvertSToU and OpSatConvertUToS.
	Op spirv.Op
	// From and To are widths in bits.
	From, To int
	Rounding Rounding
	// Saturate clamps an integer into the result's range. A float always is, with NaN
	// as 0, as on GPUs, but only with Saturate may a kernel rely on that.
	Saturate bool
}

// ConversionOf describes an instruction that has one of the opcodes of a [Conversion].
func ConversionOf(v *spirv.Value) Conversion {
	c := Conversion{Op: v.Op, From: v.Args[0].Type.Scalar().Bits, To: v.Type.Scalar().Bits}
	if mode, ok := v.Decoration(spirv.DecorationFPRoundingMode); ok {
		c.Rounding = RoundingOf(mode[0])
	}
	_, c.Saturate = v.Decoration(spirv.DecorationSaturatedConversion)
	return c
}

// Func returns the function that converts its first operand, or nil if there is none.
func (c Conversion) Func() Func {
	if min(c.From, c.To) < 1 || max(c.From, c.To) > 64 {
		return nil
	}
	from, fromFloat := formatOf(c.From)
	to, toFloat := formatOf(c.To)
	switch op := c.Op; {
	case op == spirv.OpFConvert && fromFloat && toFloat:
		if c.Rounding <= NearestEven || to >= from {
			return func(x, _, _ uint64) uint64 { return to.encode(from.decode(x)) }
		}
		return func(x, _, _ uint64) uint64 { return to.narrow(from.decode(x), c.Rounding) }
	case (op == spirv.OpConvertFToS || op == spirv.OpConvertFToU) && fromFloat:
		return c.floatToInteger(from)
	case (op == spirv.OpConvertSToF || op == spirv.OpConvertUToF) && toFloat:
		return integerToFloat(integer(c.From), to, op == spirv.OpConvertSToF, max(c.Rounding, NearestEven))
	}
	return c.betweenIntegers()
}

func (r Rounding) toWhole() func(float64) float64 {
	switch r {
	case NearestEven:
		return math.RoundToEven
	case TowardPositive:
		return math.Ceil
	case TowardNegative:
		return math.Floor
	}
	return math.Trunc
}

// Range returns, for a conversion of a float to an integer, the least whole number that the
// result can hold and the least that is too large.
func (c Conversion) Range() (floor, ceiling float64) {
	if c.Op == spirv.OpConvertFToS {
		return -math.Ldexp(1, c.To-1), math.Ldexp(1, c.To-1)
	}
	return 0, math.Ldexp(1, c.To)
}

// Fits reports whether a float, once rounded, lies in the [Conversion.Range].
func (c Conversion) Fits(x float64) bool {
	floor, ceiling := c.Range()
	x = c.Rounding.toWhole()(x)
	return floor <= x && x < ceiling
}

//go:noinline // see onOne
func (c Conversion) floatToInteger(from format) Func {
	to, whole := integer(c.To), c.Rounding.toWhole()
	lowest, highest, mask := uint64(0), to.mask(), to.mask()
	if c.Op == spirv.OpConvertFToS {
		lowest, highest = to.sign(), to.sign()-1
	}
	floor, ceiling := c.Range()
	return func(bits, _, _ uint64) uint64 {
		x := argument(bits)
		if from != single {
			x = from.decodeOther(bits)
		}
		x = whole(x)
		switch {
		case x >= ceiling:
			return highest
		case x >= 0:
			return uint64(x)
		case x >= floor:
			return uint64(int64(x)) & mask
		case x < floor:
			return lowest
		}
		return 0
	}
}

//go:noinline // see onOne
func integerToFloat(from integer, to format, signed bool, mode Rounding) Func {
	return func(x, _, _ uint64) uint64 {
		value := int64(x)
		if signed {
			value = from.signed(x)
		}
		const exact = 1 << 53 // as a double, so rounded only once
		if mode == NearestEven && (uint64(value) < exact || signed && uint64(-value) < exact) {
			return to.encode(float64(value))
		}
		if signed && x >= from.sign() {
			return to.round(true, -x&from.mask(), 0, mode)
		}
		return to.round(false, x, 0, mode)
	}
}

func (c Conversion) betweenIntegers() Func {
	from, to := integer(c.From), integer(c.To)
	mask := to.mask()
	switch {
	case c.Op == spirv.OpSatConvertSToU:
		return func(x, _, _ uint64) uint64 { return min(uint64(max(from.signed(x), 0)), mask) }
	case c.Op == spirv.OpSatConvertUToS:
		return func(x, _, _ uint64) uint64 { return min(x, mask>>1) }
	case c.Op == spirv.OpUConvert && c.Saturate:
		return func(x, _, _ uint64) uint64 { return min(x, mask) }
	case c.Op == spirv.OpSConvert && c.Saturate:
		return func(x, _, _ uint64) uint64 { return to.saturate(from.signed(x)) }
	case c.Op == spirv.OpUConvert:
		return func(x, _, _ uint64) uint64 { return x & mask }
	case c.Op == spirv.OpSConvert:
		return func(x, _, _ uint64) uint64 { return uint64(from.signed(x)) & mask }
	}
	return nil
}
