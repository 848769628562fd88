package clstd

import (
	"math"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// wide is the unevaluated sum of two doubles, which carries about twice their
// precision. Its products are converted or fused explicitly, so that every
// processor rounds them alike.
type wide struct{ hi, lo float64 }

func twoSum(x, y float64) wide {
	sum := x + y
	part := sum - x
	return wide{sum, (x - (sum - part)) + (y - part)}
}

// orderedSum is twoSum for an x that is zero, or no smaller than y.
func orderedSum(x, y float64) wide {
	sum := x + y
	return wide{sum, y - (sum - x)}
}

func (x wide) add(y wide) wide {
	sum := twoSum(x.hi, y.hi)
	return twoSum(sum.hi, sum.lo+x.lo+y.lo)
}

func (x wide) sub(y wide) wide { return x.add(wide{-y.hi, -y.lo}) }

func (x wide) mul(y wide) wide {
	product := float64(x.hi * y.hi)
	return wide{product, math.FMA(x.hi, y.lo, math.FMA(x.lo, y.hi, math.FMA(x.hi, y.hi, -product)))}
}

func (x wide) div(y wide) wide {
	quotient := x.hi / y.hi
	return wide{quotient, math.FMA(-quotient, y.lo, math.FMA(-quotient, y.hi, x.hi)+x.lo) / y.hi}
}

func (x wide) round() float64 { return x.hi + x.lo }

func exact(x float64) wide { return wide{hi: x} }

// These sum to log 2. The first is short, so that its products with exponents are exact.
const (
	Ln2High = 0x1.62e42feep-1
	Ln2Low  = 0x1.a39ef35793c76p-33
)

func ln2() wide { return wide{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56} }

// LogOfBase returns the natural logarithm of the base of exp2, exp10, log2 or log10, as the sum
// of two doubles.
func LogOfBase(op spirv.Std) (hi, lo float64) {
	if op == spirv.StdExp2 || op == spirv.StdLog2 {
		return ln2().hi, ln2().lo
	}
	return 0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53
}

// LogOfE returns the reciprocal of [LogOfBase].
func LogOfE(op spirv.Std) (hi, lo float64) {
	reciprocal := exact(1).div(pair(LogOfBase(op)))
	return reciprocal.hi, reciprocal.lo
}

func pair(hi, lo float64) wide { return wide{hi, lo} }

// mad is x*y+z, never fused. It is faster than [math.FMA], which tests for processor support
// on each call.
func mad(x, y, z float64) float64 { return float64(x*y) + z }

// cubic evaluates a polynomial, lowest power first, in two independent halves that can run in
// parallel.
func cubic(x, c0, c1, c2, c3 float64) float64 { return mad(x*x, mad(x, c3, c2), mad(x, c1, c0)) }

const (
	fractionBits = 52
	exponentBias = 1023
)

// nearest rounds an x of less than 2^51 to a whole number, and also returns its low 32 bits.
func nearest(x float64) (float64, int) {
	const shift = 3 << (fractionBits - 1)
	sum := float64(x) + shift
	return sum - shift, int(int32(math.Float64bits(sum)))
}

// reduceLog writes a positive, finite x as 2^power × e^table × (1+r), where r is small and exact.
func reduceLog(x float64) (power float64, table wide, r float64) {
	exponent := 0
	if x < 0x1p-1022 {
		x, exponent = x*(1<<fractionBits), -fractionBits
	}
	encoded := math.Float64bits(x)
	above := int64(encoded-math.Float64bits(math.Sqrt2/2)) >> fractionBits
	m := math.Float64frombits(encoded - uint64(above)<<fractionBits)
	step, i := nearest(LogSteps / m)
	return float64(exponent + int(above)), logsOfSteps[i-FirstLogStep], math.FMA(m, step/LogSteps, -1)
}

// log returns the logarithm of a positive, finite x to about 64 bits.
func (x wide) log() wide {
	power, table, r := reduceLog(x.hi)
	square := float64(r * r)
	squareError := math.FMA(r, r, -square)
	tail := mad(square*square, cubic(r, 1./7, -1./8, 1./9, -1./10), cubic(r, 1./3, -1./4, 1./5, -1./6))
	series := orderedSum(r, -square/2)
	coarse := orderedSum(float64(power*Ln2High), table.hi)
	sum := twoSum(coarse.hi, series.hi)
	rest := mad(power, Ln2Low, table.lo) + coarse.lo + mad(squareError, -0.5, series.lo) + x.lo/x.hi
	return orderedSum(sum.hi, mad(r*square, tail, rest+sum.lo))
}

// exp returns e^x to a little over half an ulp, so exact powers come out exact. It
// writes that as 2^(n/ExpSteps) × e^r, where r is small.
func (x wide) exp() float64 {
	const beyondRange, staysNormal = 750, 700
	size := math.Abs(x.hi)
	if !(size < beyondRange) {
		return math.Exp(x.hi)
	}
	steps, n := nearest(x.hi * (ExpSteps * math.Log2E))
	r := mad(steps, -Ln2High/ExpSteps, x.hi) + mad(steps, -Ln2Low/ExpSteps, x.lo)
	square := float64(r * r)
	tail := mad(square*square, mad(r, 1./5040, 1./720), cubic(r, 1./2, 1./6, 1./24, 1./120))
	step := n & (ExpSteps - 1)
	table, exponent := powersOfTwo[step], (n-step)/ExpSteps
	y := table.hi + mad(table.hi*square, tail, mad(table.hi, r, table.lo))
	if size > staysNormal {
		return math.Ldexp(y, exponent)
	}
	return y * math.Float64frombits(uint64(exponent+exponentBias)<<fractionBits)
}
