package jit

import (
	"math"
	"sync"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Where package clstd rounds a function of Go's to a float, the code interpolates that function
// to more bits than a float has. It refuses a lane if the error could decide the rounding.
const (
	intervals = 16
	terms     = 14
	tolerance = 0x1p-41
)

// spline is a polynomial for each of some equal intervals, the first of which is centred on zero.
type spline struct {
	width float64
	// Each polynomial is a sum of Chebyshev's, of an argument from -1 to 1.
	coefficients [terms][intervals]float64
}

func newSpline(limit float64, f func(float64) float64) *spline {
	s := &spline{width: limit / (intervals - 0.5)}
	for i := range intervals {
		for node := range terms {
			angle := math.Pi * (float64(node) + 0.5) / terms
			y := f((float64(i) + math.Cos(angle)/2) * s.width)
			for k := range terms {
				s.coefficients[k][i] += y * math.Cos(float64(k)*angle) * 2 / terms
			}
		}
		s.coefficients[0][i] /= 2
	}
	return s
}

// at evaluates the spline by Clenshaw's recurrence.
func (s *spline) at(x vector) vector {
	x = x.scaled(1 / s.width)
	centre, i := x.nearest()
	t := x.sub(centre).scaled(2)
	sum, previous := i.lookUp(s.coefficients[terms-1][:]), x.float(0)
	for k := terms - 2; k > 0; k-- {
		sum, previous = t.add(t).fma(sum, i.lookUp(s.coefficients[k][:]).sub(previous)), sum
	}
	return t.fma(sum, i.lookUp(s.coefficients[0][:]).sub(previous))
}

// As floats, erf is 1 and erfc is 0 from a little below these limits on.
const erfLimit, erfcLimit = 4.1, 10.3

var (
	erfOverX   = sync.OnceValue(func() *spline { return newSpline(erfLimit+0.1, func(x float64) float64 { return math.Erf(x) / x }) })
	scaledErfc = sync.OnceValue(func() *spline {
		return newSpline(erfcLimit+0.1, func(x float64) float64 { return math.Erfc(x) * math.Exp(x*x) })
	})
)

func errorFunction(op spirv.Std, x vector) *Value {
	if op == spirv.StdErf {
		size := x.float(erfLimit).binary(vmin, x.abs())
		return erfOverX().at(size).mul(size).copysign(x).encodeIfCertain()
	}
	size := x.float(erfcLimit).binary(vmin, x.abs())
	tail := scaledErfc().at(size).mul(size.mul(size).neg().exact().exp())
	return x.below(0).choose(x.float(2).sub(tail), tail).encodeIfCertain()
}

func (x vector) encodeIfCertain() *Value {
	low, high := x.scaled(1-tolerance).narrow(vcvtpd2ps, 0), x.scaled(1+tolerance).narrow(vcvtpd2ps, 0)
	low.compare(vpcmpu, notEqual, high).refuse()
	return low.encode(32)
}
