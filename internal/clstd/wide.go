package clstd

import (
	"math"
	"slices"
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

func ln2() wide  { return wide{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56} }
func ln10() wide { return wide{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53} }

// polynomial evaluates the coefficients, lowest power first, at x.
func polynomial(x float64, coefficients ...float64) float64 {
	sum := 0.0
	for _, c := range slices.Backward(coefficients) {
		sum = math.FMA(sum, x, c)
	}
	return sum
}

// log returns the logarithm of a positive, finite x to about 64 bits, from the
// series of 2 atanh(s) where s = (m-1)/(m+1).
func (x wide) log() wide {
	m, exponent := math.Frexp(x.hi)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	s := exact(2 * (m - 1)).div(twoSum(m, 1)) // twice the s above
	square := s.mul(s)
	cube := square.mul(s)
	q := square.hi / 4
	tail := q / 4 * polynomial(q, 1./5, 1./7, 1./9, 1./11, 1./13, 1./15, 1./17, 1./19, 1./21, 1./23, 1./25, 1./27)
	series := s.add(cube.div(exact(12))).add(exact(math.FMA(cube.hi, tail, x.lo/x.hi)))
	return ln2().mul(exact(float64(exponent))).add(series)
}

// exp returns e^x to a little over half an ulp, so exact powers come out exact.
func (x wide) exp() float64 {
	const beyondRange = 750
	if !(math.Abs(x.hi) < beyondRange) {
		return math.Exp(x.hi)
	}
	exponent := math.RoundToEven(x.hi * math.Log2E)
	r := x.sub(ln2().mul(exact(exponent)))
	halfSquare := r.mul(wide{r.hi / 2, r.lo / 2})
	tail := r.hi * polynomial(r.hi, 1./3, 1./12, 1./60, 1./360, 1./2520, 1./20160, 1./181440, 1./1814400,
		1./19958400, 1./239500800, 1./3113510400, 1./43589145600)
	sum := exact(1).add(r).add(halfSquare)
	return math.Ldexp(sum.hi+math.FMA(halfSquare.hi, tail, sum.lo), int(exponent))
}
