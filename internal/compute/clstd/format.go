package clstd

import (
	"math"
	"math/bits"

	"github.com/x448/float16"
)

// format is an IEEE 754 binary format, named by its width.
type format int

const (
	half   format = 16
	single format = 32
	double format = 64
)

func formatOf(width int) (format, bool) {
	f := format(width)
	return f, f == half || f == single || f == double
}

// ToFloat returns the value of a float of 16, 32 or 64 bits.
func ToFloat(x uint64, bits int) float64 { return format(bits).decode(x) }

// FromFloat returns the float of 16, 32 or 64 bits that is nearest to x. A sum,
// difference, product or quotient of halves that passes through it is correctly rounded.
func FromFloat(x float64, bits int) uint64 { return format(bits).encode(x) }

func (f format) fractionBits() int {
	switch f {
	case half:
		return 10
	case single:
		return 23
	}
	return 52
}

func (f format) sign() uint64     { return 1 << (f - 1) }
func (f format) infinity() uint64 { return f.sign() - 1<<f.fractionBits() }
func (f format) nan() uint64      { return f.infinity() | 1<<(f.fractionBits()-1) }

func (f format) decode(x uint64) float64 {
	if f == single {
		return decodeSingle(x)
	}
	return f.decodeOther(x)
}

func decodeSingle(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) }

func (f format) decodeOther(x uint64) float64 {
	if f == half {
		return float64(float16.Frombits(uint16(x)).Float32())
	}
	return math.Float64frombits(x)
}

func (f format) encode(x float64) uint64 {
	switch f {
	case single:
		return encodeSingle(x)
	case double:
		return encodeDouble(x)
	}
	return encodeHalf(x)
}

func encodeHalf(x float64) uint64 {
	const dropped, smallest, tooLarge = fractionBits - 10, 0x1p-14, 65520
	if size := math.Abs(x); size >= smallest && size < tooLarge {
		encoded := math.Float64bits(size) - math.Float64bits(smallest/2)
		return math.Float64bits(x)>>63<<15 | (encoded+1<<(dropped-1)-1+encoded>>dropped&1)>>dropped
	}
	return half.narrow(x, NearestEven)
}

func encodeSingle(x float64) uint64 {
	if math.IsNaN(x) {
		return 0x7fc << 20
	}
	return uint64(math.Float32bits(float32(x)))
}

func encodeDouble(x float64) uint64 {
	if math.IsNaN(x) {
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}

// narrow is encode in any rounding mode.
func (f format) narrow(x float64, mode Rounding) uint64 {
	switch {
	case math.IsNaN(x):
		return f.nan()
	case math.IsInf(x, 0):
		return math.Float64bits(x)>>63<<(f-1) | f.infinity()
	}
	fraction, exponent := math.Frexp(math.Abs(x))
	return f.round(math.Signbit(x), uint64(fraction*(1<<53)), exponent-53, mode)
}

// round encodes significand × 2^exponent.
func (f format) round(negative bool, significand uint64, exponent int, mode Rounding) uint64 {
	var sign uint64
	if negative {
		sign = f.sign()
	}
	if significand == 0 {
		return sign
	}
	fraction := f.fractionBits()
	lowest := 2 - 1<<(int(f)-fraction-2) - fraction // the exponent of the smallest subnormal
	unit := max(exponent+bits.Len64(significand)-1-fraction, lowest)

	var kept, lost uint64 // lost is a fraction of the unit, scaled by 2^64
	switch shift := unit - exponent; {
	case shift <= 0:
		kept = significand << -shift
	case shift <= 64:
		kept, lost = significand>>shift, significand<<(64-shift)
	default:
		lost = 1
	}
	outward := mode == TowardPositive && !negative || mode == TowardNegative && negative
	if outward && lost != 0 || mode == NearestEven && lost|kept&1 > 1<<63 {
		kept++
	}
	// The leading bit of kept, and any carry, add themselves to the exponent field.
	largest := f.infinity()
	if !outward && mode != NearestEven {
		largest--
	}
	return sign | min(uint64(unit-lowest)<<fraction+kept, largest)
}

func (f format) nextafter(x, y uint64) uint64 {
	switch from, to := f.decode(x), f.decode(y); {
	case math.IsNaN(from) || math.IsNaN(to):
		return f.nan()
	case from == to:
		return y
	case from == 0:
		return y&f.sign() | 1
	case (from < to) == (from > 0):
		return x + 1
	}
	return x - 1
}

// FMA32 returns x*y+z rounded once. It is fma and mad on floats, for callers that loop over them directly.
func FMA32(x, y, z float32) float32 {
	return float32(sumToOdd(float64(x)*float64(y), float64(z)))
}

// sumToOdd adds with rounding to odd, so that rounding the sum again, to a float or a half,
// gives the correctly rounded result.
func sumToOdd(x, y float64) float64 {
	const belowTie = 1<<28 - 1
	if sum := x + y; math.Float64bits(sum)&belowTie != 0 {
		return sum
	}
	return breakTie(x, y)
}

func breakTie(x, y float64) float64 {
	sum := twoSum(x, y)
	switch encoded := math.Float64bits(sum.hi); {
	case sum.lo == 0 || math.IsNaN(sum.lo):
		return sum.hi
	case (sum.lo > 0) == (sum.hi > 0):
		return math.Float64frombits(encoded + 1)
	default:
		return math.Float64frombits(encoded - 1)
	}
}
