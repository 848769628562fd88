package alu

import (
	"math"

	"github.com/urmock/urmock/internal/clstd"
)

func f32(x uint64) float32    { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64    { return math.Float64frombits(x) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func bits64(x float64) uint64 { return math.Float64bits(x) }

func add32(x, y, _ uint64) uint64       { return bits32(f32(x) + f32(y)) }
func sub32(x, y, _ uint64) uint64       { return bits32(f32(x) - f32(y)) }
func mul32(x, y, _ uint64) uint64       { return bits32(f32(x) * f32(y)) }
func div32(x, y, _ uint64) uint64       { return bits32(f32(x) / f32(y)) }
func equal32(x, y, _ uint64) uint64     { return Bool(f32(x) == f32(y)) }
func less32(x, y, _ uint64) uint64      { return Bool(f32(x) < f32(y)) }
func lessEqual32(x, y, _ uint64) uint64 { return Bool(f32(x) <= f32(y)) }

func add64(x, y, _ uint64) uint64       { return bits64(f64(x) + f64(y)) }
func sub64(x, y, _ uint64) uint64       { return bits64(f64(x) - f64(y)) }
func mul64(x, y, _ uint64) uint64       { return bits64(f64(x) * f64(y)) }
func div64(x, y, _ uint64) uint64       { return bits64(f64(x) / f64(y)) }
func equal64(x, y, _ uint64) uint64     { return Bool(f64(x) == f64(y)) }
func less64(x, y, _ uint64) uint64      { return Bool(f64(x) < f64(y)) }
func lessEqual64(x, y, _ uint64) uint64 { return Bool(f64(x) <= f64(y)) }

func floating(code Code, bits uint8) Routine {
	switch bits {
	case 32:
		return single(code)
	case 64:
		return double(code)
	}
	return half(double(code).Once, code == FEqual || code >= FLess)
}

func single(code Code) Routine {
	switch code {
	case FAdd:
		return binary(add32, 0, func(d, x, y []uint64) { each(add32, 0)(d, x, y) })
	case FSub:
		return binary(sub32, 0, func(d, x, y []uint64) { each(sub32, 0)(d, x, y) })
	case FMul:
		return binary(mul32, 0, func(d, x, y []uint64) { each(mul32, 0)(d, x, y) })
	case FDiv:
		return binary(div32, 0, func(d, x, y []uint64) { each(div32, 0)(d, x, y) })
	case FEqual:
		return binary(equal32, 0, func(d, x, y []uint64) { each(equal32, 0)(d, x, y) })
	case FLess:
		return binary(less32, 0, func(d, x, y []uint64) { each(less32, 0)(d, x, y) })
	}
	return binary(lessEqual32, 0, func(d, x, y []uint64) { each(lessEqual32, 0)(d, x, y) })
}

func double(code Code) Routine {
	switch code {
	case FAdd:
		return binary(add64, 0, func(d, x, y []uint64) { each(add64, 0)(d, x, y) })
	case FSub:
		return binary(sub64, 0, func(d, x, y []uint64) { each(sub64, 0)(d, x, y) })
	case FMul:
		return binary(mul64, 0, func(d, x, y []uint64) { each(mul64, 0)(d, x, y) })
	case FDiv:
		return binary(div64, 0, func(d, x, y []uint64) { each(div64, 0)(d, x, y) })
	case FEqual:
		return binary(equal64, 0, func(d, x, y []uint64) { each(equal64, 0)(d, x, y) })
	case FLess:
		return binary(less64, 0, func(d, x, y []uint64) { each(less64, 0)(d, x, y) })
	}
	return binary(lessEqual64, 0, func(d, x, y []uint64) { each(lessEqual64, 0)(d, x, y) })
}

// half computes on doubles, which are wide enough for the second rounding to be harmless.
func half(wide clstd.Func, compares bool) Routine {
	f := func(x, y, _ uint64) uint64 {
		result := wide(bits64(clstd.ToFloat(x, 16)), bits64(clstd.ToFloat(y, 16)), 0)
		if compares {
			return result
		}
		return clstd.FromFloat(f64(result), 16)
	}
	return binary(f, 0, each(f, 0))
}

func fma32(x, y, z uint64) uint64 {
	if sum := wideSum(x, y, z); !halfway(sum) && !subnormal(sum) {
		return bits32(float32(sum))
	}
	return bits32(clstd.FMA32(f32(x), f32(y), f32(z)))
}

func fma32s(d, x, y, z []uint64) {
	x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
	for i := range d {
		sum := wideSum(x[i], y[i], z[i])
		if d[i] = bits32(float32(sum)); halfway(sum) || subnormal(sum) {
			d[i] = fma32(x[i], y[i], z[i])
		}
	}
}

func wideSum(x, y, z uint64) float64 { return float64(f32(x))*float64(f32(y)) + float64(f32(z)) }

// Rounding a double again, to a float, can go wrong only in these two cases.

func halfway(sum float64) bool   { return uint32(bits64(sum))<<3 == 1<<31 }
func subnormal(sum float64) bool { return bits64(sum)<<1-1 < (1023-126)<<53 }
