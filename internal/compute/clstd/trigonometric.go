package clstd

import (
	"math"
	"math/bits"

	"github.com/urmock/urmock/internal/compute/spirv"
)

func (f format) trigonometric(op spirv.Std) func(float64) float64 {
	switch op {
	case spirv.StdSin:
		return choose(f, roughSin, sin)
	case spirv.StdCos:
		return choose(f, roughCos, cos)
	case spirv.StdTan:
		return choose(f, roughTan, tan)
	case spirv.StdSinpi:
		return sinpi
	case spirv.StdCospi:
		return cospi
	case spirv.StdTanpi:
		return func(x float64) float64 { return sinpi(x) / cospi(x) }
	case spirv.StdAsin:
		return choose(f, roughAsin, asin)
	case spirv.StdAcos:
		return choose(f, roughAcos, acos)
	case spirv.StdAtan:
		return choose(f, roughAtan, math.Atan)
	case spirv.StdAsinpi:
		return func(x float64) float64 { return asin(x) / math.Pi }
	case spirv.StdAcospi:
		return func(x float64) float64 { return acos(x) / math.Pi }
	case spirv.StdAtanpi:
		return func(x float64) float64 { return math.Atan(x) / math.Pi }
	}
	return nil
}

// Go's Asin and Acos lose half their bits near 1; this form does not.
func asin(x float64) float64 { return atan2(x, math.Sqrt(math.FMA(-x, x, 1))) }
func acos(x float64) float64 { return atan2(math.Sqrt(math.FMA(-x, x, 1)), x) }

// atan2 keeps the sign of y even if y/x underflows.
func atan2(y, x float64) float64 { return math.Copysign(math.Atan2(math.Abs(y), x), y) }

func sin(x float64) float64 { return sinAfter(reduce(x)) }

func cos(x float64) float64 {
	quarters, angle := reduce(x)
	return sinAfter(quarters+1, angle)
}

func tan(x float64) float64 {
	quarters, angle := reduce(x)
	return sinAfter(quarters, angle) / sinAfter(quarters+1, angle)
}

func sinpi(x float64) float64 {
	if y := sinAfter(reduceTurns(x)); y != 0 {
		return y
	}
	return math.Copysign(0, x)
}

func cospi(x float64) float64 {
	quarters, angle := reduceTurns(x)
	if y := sinAfter(quarters+1, angle); y != 0 {
		return y
	}
	return 0
}

// sinAfter returns the sine of some quarter turns and an angle within an eighth of a turn.
func sinAfter(quarters int, angle float64) float64 {
	// Both are Taylor's series.
	y, q := angle, float64(angle*angle)
	switch q4 := q * q * (q * q); {
	case quarters&1 != 0:
		low := cubic(q, -1./2, 1./24, -1./720, 1./40320)
		high := cubic(q, -1./3628800, 1./479001600, -1./87178291200, 1./20922789888000)
		y = mad(q, mad(q4, high, low), 1)
	case q != 0: // or else a zero would lose its sign
		low := cubic(q, -1./6, 1./120, -1./5040, 1./362880)
		high := cubic(q, -1./39916800, 1./6227020800, -1./1307674368000, 1./355687428096000)
		y = mad(angle*q, mad(q4, high, low), angle)
	}
	if quarters&2 != 0 {
		return -y
	}
	return y
}

// reduceTurns is reduce for the angle πx.
func reduceTurns(x float64) (quarters int, angle float64) {
	x = math.FMA(-2, math.Trunc(x/2), x)
	n := math.RoundToEven(2 * x)
	return int(n), math.FMA(n, -0.5, x) * math.Pi
}

// These sum to π/2, closely enough to reduce any angle below HugeAngle.
const (
	HalfPiFirst  = 0x1.921fb54442d18p+0
	HalfPiSecond = 0x1.1a62633145c07p-54
	HalfPiThird  = -0x1.f1976b7ed8fbcp-110

	HugeAngle = 1 << 40
)

// reduce splits x into quarter turns and a small angle. Go's own reduction is not
// exact enough near the multiples of π/2.
func reduce(x float64) (quarters int, angle float64) {
	switch size := math.Abs(x); {
	case size <= math.Pi/4:
		return 0, x
	case size < HugeAngle:
		n, low := nearest(x * (2 / math.Pi))
		return low, math.FMA(-n, HalfPiThird, math.FMA(-n, HalfPiSecond, math.FMA(-n, HalfPiFirst, x)))
	case !positive(size):
		return 0, math.NaN()
	case x < 0:
		quarters, angle = reduceHuge(size)
		return -quarters, -angle
	}
	return reduceHuge(x)
}

// twoOverPi holds the bits of 2/π, after a word of zeros for its whole part.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
	0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
	0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// reduceHuge multiplies x by just those 192 bits of 2/π that decide the product
// modulo 4, as Payne and Hanek do.
func reduceHuge(x float64) (quarters int, angle float64) {
	fraction, exponent := math.Frexp(x)
	significand, start := uint64(fraction*(1<<53)), exponent-53-2+64
	window := func(i int) uint64 {
		word, shift := start/64+i, start%64
		return twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
	}
	carried, _ := bits.Mul64(significand, window(2))
	high, low := bits.Mul64(significand, window(1))
	low, carry := bits.Add64(low, carried, 0)
	high += significand*window(0) + carry

	// The top two bits count quarters, and the rest is a signed fraction of one.
	quarters = int((high + 1<<61) >> 62)
	high, low = high<<2|low>>62, low<<2
	const piece = 1<<32 - 1
	turn := exact(float64(int64(high &^ piece))).add(exact(float64(high & piece))).
		add(exact(float64(low&^piece) * 0x1p-64)).add(exact(float64(low&piece) * 0x1p-64))
	return quarters, turn.hi * (0x1p-64 * math.Pi / 2)
}
