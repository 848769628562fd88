package jit

import (
	"math"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// fine is [rough] for results of 64 bits.
func fine(op spirv.Std, x, y vector) vector {
	switch op {
	case spirv.StdExp:
		return x.exact().exp()
	case spirv.StdExp2, spirv.StdExp10:
		return x.pair(clstd.LogOfBase(op)).mul(x.exact()).exp()
	case spirv.StdLog:
		return x.log().hi.asLogOf(x)
	case spirv.StdLog2, spirv.StdLog10:
		product := x.log().mul(x.pair(clstd.LogOfE(op)))
		return product.hi.add(product.lo).asLogOf(x)
	case spirv.StdPow, spirv.StdPowr, spirv.StdPown:
		ofZero := y.below(0).choose(x.float(math.Inf(1)), x.float(0))
		return power(op, x, y, x.isZero().choose(ofZero, x.abs().log().mul(y.exact()).exp()))
	case spirv.StdSin, spirv.StdCos, spirv.StdTan:
		quarters, angle := x.reduce()
		sine, cosine := angle.sinAfter(quarters), angle.sinAfter(quarters.with(vpadd, 1))
		switch op {
		case spirv.StdSin:
			return sine
		case spirv.StdCos:
			return cosine
		}
		return sine.div(cosine)
	}
	return vector{}
}

// wide is the unevaluated sum of two doubles.
type wide struct{ hi, lo vector }

func (x vector) exact() wide              { return wide{x, x.float(0)} }
func (x vector) pair(hi, lo float64) wide { return wide{x.float(hi), x.float(lo)} }

func twoSum(x, y vector) wide {
	sum := x.add(y)
	part := sum.sub(x)
	return wide{sum, x.sub(sum.sub(part)).add(y.sub(part))}
}

func orderedSum(x, y vector) wide {
	sum := x.add(y)
	return wide{sum, y.sub(sum.sub(x))}
}

func (x wide) mul(y wide) wide {
	product := x.hi.mul(y.hi)
	return wide{product, x.hi.fma(y.lo, x.lo.fma(y.hi, x.hi.fma(y.hi, product.neg())))}
}

func (x vector) log() wide {
	x.above(0).and(x.below(0x1p-1022)).refuse()
	power, table, r := x.reduceLog()
	square := r.mul(r)
	squareError := r.fma(r, square.neg())
	tail := mad(r.fourth(), r.cubic(1./7, -1./8, 1./9, -1./10), r.cubic(1./3, -1./4, 1./5, -1./6))
	series := orderedSum(r, square.scaled(-0.5))
	coarse := orderedSum(power.scaled(clstd.Ln2High), table.hi)
	sum := twoSum(coarse.hi, series.hi)
	rest := power.scaled(clstd.Ln2Low).add(table.lo).add(coarse.lo).add(squareError.scaled(-0.5).add(series.lo))
	return orderedSum(sum.hi, mad(r.mul(square), tail, rest.add(sum.lo)))
}

func (x wide) exp() vector {
	const beyondRange = 750
	steps, n := x.hi.scaled(clstd.ExpSteps * math.Log2E).nearest()
	r := steps.scaled(-clstd.Ln2High / clstd.ExpSteps).add(x.hi).add(steps.scaled(-clstd.Ln2Low / clstd.ExpSteps).add(x.lo))
	tail := mad(r.fourth(), r.line(1./720, 1./5040), r.cubic(1./2, 1./6, 1./24, 1./120))
	high, low := clstd.PowersOfTwo()
	table := wide{n.lookUp(high), n.lookUp(low)}
	y := table.hi.add(mad(table.hi.mul(r.mul(r)), tail, mad(table.hi, r, table.lo))).binary(vscalef, steps.scaled(1./clstd.ExpSteps))
	return x.hi.above(beyondRange).choose(y.float(math.Inf(1)), x.hi.below(-beyondRange).choose(y.float(0), y))
}

func (x vector) reduce() (quarters, angle vector) {
	x.float(clstd.HugeAngle).compare(vcmp, lessEqual, x.abs()).refuse()
	n, quarters := x.scaled(2 / math.Pi).nearest()
	angle = x
	for _, part := range [...]float64{clstd.HalfPiFirst, clstd.HalfPiSecond, clstd.HalfPiThird} {
		angle = n.fma(x.float(-part), angle)
	}
	small := x.abs().compare(vcmp, lessEqual, x.float(math.Pi/4))
	return small.choose(x.integer(0), quarters), small.choose(x, angle)
}

// ofHalfTurns returns sinpi or cospi.
func (x vector) ofHalfTurns(op spirv.Std) vector {
	turn := x.scaled(0.5).whole(towardZero).fma(x.float(-2), x)
	n := turn.scaled(2).whole(toNearest)
	angle, quarters, zero := n.fma(x.float(-0.5), turn).scaled(math.Pi), n.unary(vcvttToSigned), x.keep(x.signBit())
	if op == spirv.StdCospi {
		quarters, zero = quarters.with(vpadd, 1), x.float(0)
	}
	y := angle.sinAfter(quarters)
	return y.isZero().choose(zero, y)
}

func (x vector) sinAfter(quarters vector) vector {
	q := x.mul(x)
	cosine := mad(q.fourth(), q.cubic(-1./3628800, 1./479001600, -1./87178291200, 1./20922789888000), q.cubic(-1./2, 1./24, -1./720, 1./40320))
	sine := mad(q.fourth(), q.cubic(-1./39916800, 1./6227020800, -1./1307674368000, 1./355687428096000), q.cubic(-1./6, 1./120, -1./5040, 1./362880))
	return quarters.has(1).choose(q.mul(cosine).plus(1), q.isZero().choose(x, mad(x.mul(q), sine, x))).negateIf(quarters, 1)
}
