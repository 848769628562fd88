package clstd

import "math"

// These are good to at least 35 bits, so a float or a half is nearly always the
// nearest to the true value, and exact results come out exact.

func roughExp(x float64) float64 {
	const staysNormal = 700
	if !(math.Abs(x) < staysNormal) {
		return math.Exp(x)
	}
	steps, n := nearest(x * (expSteps * math.Log2E))
	r := mad(steps, -math.Ln2/expSteps, x)
	step := n & (expSteps - 1)
	scale := math.Float64frombits(math.Float64bits(powersOfTwo[step].hi) + uint64(n-step)*(1<<fractionBits/expSteps))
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

func roughTanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-3:
		q := float64(x * x)
		return x * mad(q*q*(q*q), mad(q, -1382./155925, 62./2835), cubic(q, 1, -1./3, 2./15, -17./315))
	case size > oneSided:
		return math.Copysign(1, x)
	}
	t := roughExp(2 * x)
	return (t - 1) / (t + 1)
}

// smallAngle bounds the angles that two doubles of π can reduce.
const smallAngle = 1 << 19

func roughSin(x float64) float64 {
	if !(math.Abs(x) < smallAngle) {
		return sin(x)
	}
	halves, n := nearest(x * (1 / math.Pi))
	return sinBeyond(x, halves, n)
}

func roughCos(x float64) float64 {
	if !(math.Abs(x) < smallAngle) {
		return cos(x)
	}
	halves, n := nearest(mad(x, 1/math.Pi, 0.5))
	return sinBeyond(x, halves-0.5, n)
}

// sinBeyond returns the sine of what is left of x after some half turns, which is
// at most a quarter turn. An odd n negates it.
func sinBeyond(x, halves float64, n int) float64 {
	const piHigh, piLow = 0x1.921fb544p+1, 0x1.0b4611a626331p-33
	angle := mad(halves, -piLow, mad(halves, -piHigh, x))
	q := float64(angle * angle)
	low := cubic(q, 1, -1./6, 1./120, -1./5040)
	high := cubic(q, 1./362880, -1./39916800, 1./6227020800, -1./1307674368000)
	return math.Float64frombits(math.Float64bits(angle)^uint64(n)<<63) * mad(q*q*(q*q), high, low)
}
