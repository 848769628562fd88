package jit

import (
	"math"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// The elementary functions take the same steps on doubles as their namesakes in package clstd,
// which explains them. Those in this file are for results of 32 or 16 bits.

func mad(x, y, z vector) vector { return x.mul(y).add(z) }

func (x vector) line(c0, c1 float64) vector { return x.scaled(c1).plus(c0) }

func (x vector) cubic(c0, c1, c2, c3 float64) vector {
	return mad(x.mul(x), x.line(c2, c3), x.line(c0, c1))
}

func (x vector) fourth() vector { return x.mul(x).mul(x.mul(x)) }

// nearest returns a whole number as a double, and in the low bits of an integer.
func (x vector) nearest() (whole, low vector) {
	const shift = 3 << 51
	sum := x.plus(shift)
	return sum.plus(-shift), sum
}

// lookUp returns the entries of a table that the low bits of x select. One instruction chooses
// among 16, and each further bit of the index halves the candidates.
func (x vector) lookUp(table []float64) vector {
	const atOnce = 2 * len(contents{})
	if len(table) > atOnce {
		half := atOnce
		for 2*half < len(table) {
			half *= 2
		}
		return x.has(uint64(half)).choose(x.lookUp(table[half:]), x.lookUp(table[:half]))
	}
	var halves [2]contents
	for i, entry := range table {
		halves[2*i/atOnce][i%(atOnce/2)] = math.Float64bits(entry)
	}
	return x.each(vpermi2, func(i int) node {
		return node{tied: x.parts[i], left: x.literal(halves[0]), right: x.literal(halves[1])}
	})
}

// negateIf changes the sign where a bit of n is set.
func (x vector) negateIf(n vector, bit uint64) vector {
	return x.binary(vpxor, n.with(vpsllv, 63-bit).keep(x.signBit()))
}

// rough returns the zero vector for a function that it does not know.
func rough(op spirv.Std, x, y vector) vector {
	switch op {
	case spirv.StdExp:
		return x.roughExp()
	case spirv.StdExp2, spirv.StdExp10:
		logarithm, _ := clstd.LogOfBase(op)
		return x.scaled(logarithm).roughExp()
	case spirv.StdExpm1:
		return x.roughExpm1()
	case spirv.StdLog:
		return x.roughLog()
	case spirv.StdLog2, spirv.StdLog10:
		scale, _ := clstd.LogOfE(op)
		return x.roughLog().scaled(scale)
	case spirv.StdLog1p:
		return x.abs().below(0x1p-20).choose(x.mul(x.line(1, -0.5)), x.plus(1).roughLog())
	case spirv.StdCbrt:
		return x.abs().roughLog().scaled(1. / 3).roughExp().copysign(x)
	case spirv.StdPow, spirv.StdPowr, spirv.StdPown:
		return power(op, x, y, y.mul(x.abs().roughLog()).roughExp())
	case spirv.StdHypot:
		sum := mad(x, x, y.mul(y))
		sum.isNaN().refuse()
		return sum.sqrt()
	case spirv.StdCosh:
		t := x.roughExp()
		return t.add(t.float(1).div(t)).scaled(0.5)
	case spirv.StdSinh:
		x.abs().above(clstd.OneSided).refuse()
		t := x.abs().roughExpm1()
		return t.add(t.div(t.plus(1))).scaled(0.5).copysign(x)
	case spirv.StdTanh:
		t := x.scaled(2).roughExpm1()
		return x.abs().above(clstd.OneSided).choose(x.float(1).copysign(x), t.div(t.plus(2)))
	case spirv.StdSin:
		return x.roughSin()
	case spirv.StdCos:
		return x.roughCos()
	case spirv.StdTan:
		return x.roughSin().div(x.roughCos())
	case spirv.StdAtan2:
		return roughAtan2(x, y)
	case spirv.StdAtan:
		return roughAtan2(x, x.float(1))
	case spirv.StdAsin:
		return roughAtan2(x, x.float(1).sub(x.mul(x)).sqrt())
	case spirv.StdAcos:
		return roughAtan2(x.float(1).sub(x.mul(x)).sqrt(), x)
	}
	return vector{}
}

func (x vector) roughExp() vector {
	// Beyond this limit the result is zero or infinite as a float, and stays so if x is clamped.
	const limit = 690
	x = x.float(limit).binary(vmin, x.float(-limit).binary(vmax, x))
	steps, n := x.scaled(clstd.ExpSteps * math.Log2E).nearest()
	r := steps.scaled(-math.Ln2 / clstd.ExpSteps).add(x)
	powers, _ := clstd.PowersOfTwo()
	scale := n.lookUp(powers).binary(vscalef, steps.scaled(1./clstd.ExpSteps))
	return mad(scale.mul(r), r.cubic(1, 1./2, 1./6, 1./24), scale)
}

func (x vector) roughExpm1() vector {
	series := mad(x.fourth(), x.cubic(1./120, 1./720, 1./5040, 1./40320), x.cubic(1, 1./2, 1./6, 1./24))
	return x.abs().below(0x1p-3).choose(x.mul(series), x.roughExp().plus(-1))
}

// reduceLog needs an x that is not subnormal.
func (x vector) reduceLog() (power vector, table wide, r vector) {
	const fractionBits = 52
	above := x.binary(vpsub, x.float(math.Sqrt2/2)).with(vpsrav, fractionBits)
	m := x.binary(vpsub, above.with(vpsllv, fractionBits))
	step, i := m.float(clstd.LogSteps).div(m).nearest()
	i = i.with(vpsub, clstd.FirstLogStep)
	high, low := clstd.LogsOfSteps()
	return above.unary(vcvtFromSigned), wide{i.lookUp(high), i.lookUp(low)}, m.fma(step.scaled(1./clstd.LogSteps), m.float(-1))
}

// asLogOf replaces a logarithm by the right one wherever its argument is not positive and finite.
func (x vector) asLogOf(argument vector) vector {
	// The table has a digit for each class of argument. 0 keeps x, 3 is a NaN, 4 is -∞ and 5 is +∞.
	const table = 0x03530433
	return x.ternary(vfixupimm, argument, x.integer(table))
}

func (x vector) roughLog() vector {
	power, table, r := x.reduceLog()
	series := mad(r.fourth(), r.line(1./5, -1./6), r.cubic(1, -1./2, 1./3, -1./4))
	return mad(r, series, power.scaled(math.Ln2).add(table.hi)).asLogOf(x)
}

// power returns x to the power y, given that of its magnitude.
func power(op spirv.Std, x, y, magnitude vector) vector {
	x.abs().notBelow(math.Inf(1)).or(y.abs().notBelow(math.Inf(1))).refuse()
	magnitude = y.isZero().choose(x.float(1), magnitude)
	if op == spirv.StdPowr {
		x.below(0).or(x.isZero().and(y.isZero())).refuse()
		return magnitude
	}
	fractional := func(y vector) mask { return y.compare(vcmp, notEqual, y.whole(towardZero)) }
	odd := fractional(y.scaled(0.5)).and(fractional(y).not())
	return x.below(0).and(fractional(y)).choose(x.float(math.NaN()), odd.choose(magnitude.copysign(x), magnitude))
}

func roughAtan2(y, x vector) vector {
	steep := x.abs().less(y.abs())
	ratio := steep.choose(x.abs(), y.abs()).div(steep.choose(y.abs(), x.abs()))
	ratio.isNaN().refuse()
	eighths, i := ratio.scaled(8).nearest()
	t := eighths.scaled(-1. / 8).add(ratio).div(eighths.scaled(1. / 8).mul(ratio).plus(1))
	q := t.mul(t)
	angle := mad(t, q.fourth().scaled(1./9).add(q.cubic(1, -1./3, 1./5, -1./7)), i.lookUp(clstd.AtansOfEighths()))
	angle = steep.choose(x.float(math.Pi/2).sub(angle), angle)
	return x.has(x.signBit()).choose(x.float(math.Pi).sub(angle), angle).copysign(y)
}

func (x vector) roughSin() vector { return x.sinBeyond(x.scaled(1 / math.Pi).nearest()) }

func (x vector) roughCos() vector {
	halves, n := x.line(0.5, 1/math.Pi).nearest()
	return x.sinBeyond(halves.plus(-0.5), n)
}

func (x vector) sinBeyond(halves, n vector) vector {
	x.float(clstd.SmallAngle).compare(vcmp, lessEqual, x.abs()).refuse()
	angle := halves.scaled(-clstd.PiLow).add(halves.scaled(-clstd.PiHigh).add(x))
	q := angle.mul(angle)
	low := q.cubic(1, -1./6, 1./120, -1./5040)
	high := q.cubic(1./362880, -1./39916800, 1./6227020800, -1./1307674368000)
	return angle.negateIf(n, 0).mul(mad(q.fourth(), high, low))
}
