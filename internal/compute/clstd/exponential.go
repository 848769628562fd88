package clstd

import (
	"math"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// As doubles, several of Go's exponentials and logarithms miss OpenCL's bounds or
// overflow early. Doubles therefore use [wide].

func (f format) exponential(op spirv.Std) func(float64) float64 {
	switch op {
	case spirv.StdExp:
		return choose(f, roughExp, func(x float64) float64 { return exact(x).exp() })
	case spirv.StdExp2, spirv.StdExp10:
		return f.exp(pair(LogOfBase(op)))
	case spirv.StdExpm1:
		return choose(f, roughExpm1, math.Expm1)
	case spirv.StdLog:
		return choose(f, roughLog, log)
	case spirv.StdLog2, spirv.StdLog10:
		return f.log(pair(LogOfE(op)))
	case spirv.StdLog1p:
		return choose(f, roughLog1p, math.Log1p)
	case spirv.StdSinh:
		return choose(f, roughSinh, sinh)
	case spirv.StdCosh:
		return choose(f, roughCosh, cosh)
	case spirv.StdTanh:
		return choose(f, roughTanh, math.Tanh)
	case spirv.StdAsinh:
		return math.Asinh
	case spirv.StdAcosh:
		return math.Acosh
	case spirv.StdAtanh:
		return math.Atanh
	}
	return nil
}

//go:noinline // see onOne
func (f format) exp(logOfBase wide) func(float64) float64 {
	if f != double {
		return func(x float64) float64 { return roughExp(x * logOfBase.hi) }
	}
	return func(x float64) float64 { return logOfBase.mul(exact(x)).exp() }
}

//go:noinline // see onOne
func (f format) log(scale wide) func(float64) float64 {
	return func(x float64) float64 {
		if f != double || !positive(x) {
			return roughLog(x) * scale.hi
		}
		return exact(x).log().mul(scale).round()
	}
}

func log(x float64) float64 {
	if !positive(x) {
		return math.Log(x)
	}
	return exact(x).log().hi
}

// positive reports whether x is above zero and finite.
func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// OneSided is the x beyond which e^-x is negligible beside e^x.
const OneSided = 22

func sinh(x float64) float64 {
	if math.Abs(x) > OneSided {
		return math.Copysign(cosh(x), x)
	}
	t := math.Expm1(math.Abs(x))
	return math.Copysign((t+t/(t+1))/2, x)
}

func cosh(x float64) float64 {
	x = math.Abs(x)
	if x > OneSided {
		const overflows = 711
		return exact(min(x, overflows)).sub(ln2()).exp()
	}
	t := math.Exp(x)
	return (t + 1/t) / 2
}

func (f format) pow(x, y float64) float64 {
	base := math.Abs(x)
	if !positive(base) || !positive(math.Abs(y)) {
		return math.Pow(x, y) // only special cases are left, in which Go agrees with C
	}
	sign := 1.0
	if x < 0 {
		if y != math.Trunc(y) {
			return math.NaN()
		}
		if y/2 != math.Trunc(y/2) {
			sign = -1
		}
	}
	if f != double {
		return sign * roughExp(y*roughLog(base))
	}
	return sign * exact(base).log().mul(exact(y)).exp()
}

func (f format) powr(x, y float64) float64 {
	if !(x >= 0) || math.IsNaN(y) || y == 0 && !positive(x) || x == 1 && math.IsInf(y, 0) {
		return math.NaN()
	}
	return f.pow(math.Abs(x), y)
}

func rootn(x float64, n int) float64 {
	even, root := n%2 == 0, math.Abs(x)
	switch {
	case n == 0 || x < 0 && even:
		return math.NaN()
	case positive(root):
		root = exact(root).log().div(exact(float64(n))).exp()
	case n < 0:
		root = 1 / root
	}
	if even {
		return root
	}
	return math.Copysign(root, x)
}

func lgamma(x float64) (y float64, sign int) {
	if x <= 0 && x == math.Trunc(x) {
		return math.Inf(1), 0
	}
	const tiny = 0x1p-70
	if math.Abs(x) < tiny && x != 0 {
		return -exact(math.Abs(x)).log().hi, int(math.Copysign(1, x))
	}
	return math.Lgamma(x)
}

func tgamma(x float64) float64 {
	const tiny, beyondRange = 0x1p-56, 200
	switch {
	case math.Abs(x) < tiny || math.IsNaN(x):
		return 1 / x
	case x > 0:
		return logGamma(min(x, beyondRange)).exp()
	case x == math.Trunc(x):
		return math.NaN()
	}
	// Γ(x) = π / (-x sin(πx) Γ(-x))
	factor := math.Pi / (-x * sinpi(x))
	return math.Copysign(exact(math.Abs(factor)).log().sub(logGamma(min(-x, beyondRange))).exp(), factor)
}

// logGamma uses Stirling's series, after stepping a positive x up to where that converges.
func logGamma(x float64) wide {
	const converges = 10
	z, steps := exact(x), exact(1)
	for i := 1.0; z.hi < converges; i += 2 {
		z, steps = twoSum(x, i+1), steps.mul(z.mul(twoSum(x, i)))
	}
	sum := z.sub(exact(0.5)).mul(z.log()).sub(z).add(wide{halfLogTwoPi, -0x1.65b5a1b7ff5dfp-55})
	return sum.add(exact(stirling(z.hi))).sub(steps.log())
}

const halfLogTwoPi = 0x1.d67f1c864beb5p-1

// stirling returns the tail of Stirling's series for the logarithm of Γ(x).
func stirling(x float64) float64 {
	q := 1 / (x * x)
	return mad(q*q*(q*q), cubic(q, 1./1188, -691./360360, 1./156, -3617./122400), cubic(q, 1./12, -1./360, 1./1260, -1./1680)) / x
}
