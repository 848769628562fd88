package clstd

import "math"

// These functions are accurate to at least 35 bits. So a float or half result is nearly always
// the nearest to the true value, and exact results come out exact.

func roughExp(x float64) float64 {
	const staysNormal = 700
	if !(math.Abs(x) < staysNormal) {
		return math.Exp(x)
	}
	steps, n := nearest(x * (ExpSteps * math.Log2E))
	r := mad(steps, -math.Ln2/ExpSteps, x)
	step := n & (ExpSteps - 1)
	scale := math.Float64frombits(math.Float64bits(powersOfTwo[step].hi) + uint64(n-step)*(1<<fractionBits/ExpSteps))
	return mad(scale*r, cubic(r, 1, 1./2, 1./6, 1./24), scale)
}

func roughLog(x float64) float64 {
	if !positive(x) {
		return math.Log(x)
	}
	power, table, r := reduceLog(x)
	square := float64(r * r)
	series := mad(square*square, mad(r, -1./6, 1./5), cubic(r, 1, -1./2, 1./3, -1./4))
	return mad(r, series, mad(power, math.Ln2, table.hi))
}

func roughExpm1(x float64) float64 {
	if math.Abs(x) < 0x1p-3 {
		return x * mad(x*x*(x*x), cubic(x, 1./120, 1./720, 1./5040, 1./40320), cubic(x, 1, 1./2, 1./6, 1./24))
	}
	return roughExp(x) - 1
}

// roughLog1p relies on 1+x being exact, as it is for all but a tiny or a huge float.
func roughLog1p(x float64) float64 {
	if math.Abs(x) < 0x1p-20 {
		return x * mad(x, -0.5, 1)
	}
	return roughLog(1 + x)
}

func roughCbrt(x float64) float64 {
	return math.Copysign(roughExp(roughLog(math.Abs(x))*(1./3)), x)
}

func roughHypot(x, y float64) float64 {
	if sum := mad(x, x, y*y); !math.IsNaN(sum) {
		return math.Sqrt(sum)
	}
	return math.Hypot(x, y)
}

func roughGamma(x float64) float64 {
	const converges, overflows = 7, 40
	if !(x > 0 && x < overflows) {
		return tgamma(x)
	}
	steps := 1.0
	for ; x < converges; x++ {
		steps *= x
	}
	return roughExp(mad(x-0.5, roughLog(x), halfLogTwoPi-x)+stirling(x)) / steps
}

func roughSinh(x float64) float64 {
	if math.Abs(x) > OneSided {
		return math.Copysign(roughCosh(x), x)
	}
	t := roughExpm1(math.Abs(x))
	return math.Copysign((t+t/(t+1))/2, x)
}

func roughCosh(x float64) float64 {
	t := roughExp(x)
	return (t + 1/t) / 2
}

func roughTanh(x float64) float64 {
	if math.Abs(x) > OneSided {
		return math.Copysign(1, x)
	}
	t := roughExpm1(2 * x)
	return t / (t + 2)
}

var atansOfEighths = [...]float64{
	0, 0x1.fd5ba9aac2f6ep-4, 0x1.f5b75f92c80ddp-3, 0x1.6f61941e4def1p-2, 0x1.dac670561bb4fp-2,
	0x1.1e00babdefeb4p-1, 0x1.4978fa3269ee1p-1, 0x1.700a7c5784634p-1, 0x1.921fb54442d18p-1,
}

// AtansOfEighths returns the arc tangent of i/8 for i from 0 to 8.
func AtansOfEighths() []float64 { return atansOfEighths[:] }

func roughAtan2(y, x float64) float64 {
	small, large := math.Abs(y), math.Abs(x)
	steep := small > large
	if steep {
		small, large = large, small
	}
	ratio := small / large
	if math.IsNaN(ratio) {
		return atan2(y, x)
	}
	eighths, i := nearest(8 * ratio)
	t := mad(eighths, -1./8, ratio) / mad(eighths/8, ratio, 1)
	q := float64(t * t)
	angle := mad(t, mad(q*q*(q*q), 1./9, cubic(q, 1, -1./3, 1./5, -1./7)), atansOfEighths[i])
	if steep {
		angle = math.Pi/2 - angle
	}
	if math.Signbit(x) {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

func roughAtan(x float64) float64 { return roughAtan2(x, 1) }
func roughAsin(x float64) float64 { return roughAtan2(x, math.Sqrt(mad(-x, x, 1))) }
func roughAcos(x float64) float64 { return roughAtan2(math.Sqrt(mad(-x, x, 1)), x) }
func roughTan(x float64) float64  { return roughSin(x) / roughCos(x) }

// SmallAngle bounds the angles that can be reduced with π split into two doubles.
const SmallAngle = 1 << 19

// These sum to π. The first is short, so that its products with half turns are exact.
const (
	PiHigh = 0x1.921fb544p+1
	PiLow  = 0x1.0b4611a626331p-33
)

func roughSin(x float64) float64 {
	if !(math.Abs(x) < SmallAngle) {
		return sin(x)
	}
	halves, n := nearest(x * (1 / math.Pi))
	return sinBeyond(x, halves, n)
}

func roughCos(x float64) float64 {
	if !(math.Abs(x) < SmallAngle) {
		return cos(x)
	}
	halves, n := nearest(mad(x, 1/math.Pi, 0.5))
	return sinBeyond(x, halves-0.5, n)
}

// sinBeyond returns the sine of x after subtracting some half turns, which leaves at most a
// quarter turn. An odd n negates the result.
func sinBeyond(x, halves float64, n int) float64 {
	angle := mad(halves, -PiLow, mad(halves, -PiHigh, x))
	q := float64(angle * angle)
	low := cubic(q, 1, -1./6, 1./120, -1./5040)
	high := cubic(q, 1./362880, -1./39916800, 1./6227020800, -1./1307674368000)
	return math.Float64frombits(math.Float64bits(angle)^uint64(n)<<63) * mad(q*q*(q*q), high, low)
}
