package alu

import (
	"math"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/clstd"
)

// narrow is the layout of a float32 in a 64-bit slot, on a little-endian processor.
type narrow struct{ v, _ float32 }

// as views a row as floats. The compiler then loads them straight into floating-point
// registers, which it does not do for a converted integer.
func as[T narrow | float64](row []uint64) []T { return *(*[]T)(unsafe.Pointer(&row)) }

func f32(x uint64) narrow     { return narrow{v: math.Float32frombits(uint32(x))} }
func f64(x uint64) float64    { return math.Float64frombits(x) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func bits64(x float64) uint64 { return math.Float64bits(x) }

func add32(x, y narrow, _ uint64) uint64       { return bits32(x.v + y.v) }
func sub32(x, y narrow, _ uint64) uint64       { return bits32(x.v - y.v) }
func mul32(x, y narrow, _ uint64) uint64       { return bits32(x.v * y.v) }
func div32(x, y narrow, _ uint64) uint64       { return bits32(x.v / y.v) }
func equal32(x, y narrow, _ uint64) uint64     { return Bool(x.v == y.v) }
func less32(x, y narrow, _ uint64) uint64      { return Bool(x.v < y.v) }
func lessEqual32(x, y narrow, _ uint64) uint64 { return Bool(x.v <= y.v) }

func add64(x, y float64, _ uint64) uint64       { return bits64(x + y) }
func sub64(x, y float64, _ uint64) uint64       { return bits64(x - y) }
func mul64(x, y float64, _ uint64) uint64       { return bits64(x * y) }
func div64(x, y float64, _ uint64) uint64       { return bits64(x / y) }
func equal64(x, y float64, _ uint64) uint64     { return Bool(x == y) }
func less64(x, y float64, _ uint64) uint64      { return Bool(x < y) }
func lessEqual64(x, y float64, _ uint64) uint64 { return Bool(x <= y) }

func floating(code Code, bits uint8) Routine {
	switch bits {
	case 32:
		return single(code)
	case 64:
		return double(code)
	}
	return half(double(code).Once, code.Compares())
}

//go:noinline // or the conversions in its closure would not be inlined
func onSingles(f func(x, y narrow, _ uint64) uint64, loop func(d, x, y []uint64)) Routine {
	return binary(func(x, y, _ uint64) uint64 { return f(f32(x), f32(y), 0) }, 0, loop)
}

//go:noinline // as above
func onDoubles(f func(x, y float64, _ uint64) uint64, loop func(d, x, y []uint64)) Routine {
	return binary(func(x, y, _ uint64) uint64 { return f(f64(x), f64(y), 0) }, 0, loop)
}

func single(code Code) Routine {
	switch code {
	case FAdd:
		return onSingles(add32, func(d, x, y []uint64) { each(add32, 0)(d, as[narrow](x), as[narrow](y)) })
	case FSub:
		return onSingles(sub32, func(d, x, y []uint64) { each(sub32, 0)(d, as[narrow](x), as[narrow](y)) })
	case FMul:
		return onSingles(mul32, func(d, x, y []uint64) { each(mul32, 0)(d, as[narrow](x), as[narrow](y)) })
	case FDiv:
		return onSingles(div32, func(d, x, y []uint64) { each(div32, 0)(d, as[narrow](x), as[narrow](y)) })
	case FEqual:
		return onSingles(equal32, func(d, x, y []uint64) { each(equal32, 0)(d, as[narrow](x), as[narrow](y)) })
	case FLess:
		return onSingles(less32, func(d, x, y []uint64) { each(less32, 0)(d, as[narrow](x), as[narrow](y)) })
	}
	return onSingles(lessEqual32, func(d, x, y []uint64) { each(lessEqual32, 0)(d, as[narrow](x), as[narrow](y)) })
}

func double(code Code) Routine {
	switch code {
	case FAdd:
		return onDoubles(add64, func(d, x, y []uint64) { each(add64, 0)(d, as[float64](x), as[float64](y)) })
	case FSub:
		return onDoubles(sub64, func(d, x, y []uint64) { each(sub64, 0)(d, as[float64](x), as[float64](y)) })
	case FMul:
		return onDoubles(mul64, func(d, x, y []uint64) { each(mul64, 0)(d, as[float64](x), as[float64](y)) })
	case FDiv:
		return onDoubles(div64, func(d, x, y []uint64) { each(div64, 0)(d, as[float64](x), as[float64](y)) })
	case FEqual:
		return onDoubles(equal64, func(d, x, y []uint64) { each(equal64, 0)(d, as[float64](x), as[float64](y)) })
	case FLess:
		return onDoubles(less64, func(d, x, y []uint64) { each(less64, 0)(d, as[float64](x), as[float64](y)) })
	}
	return onDoubles(lessEqual64, func(d, x, y []uint64) { each(lessEqual64, 0)(d, as[float64](x), as[float64](y)) })
}

// half computes half-precision operations on doubles, which are wide enough that rounding
// twice gives the right result.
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
	if sum := wideSum(f32(x), f32(y), f32(z)); !halfway(sum) && !subnormal(sum) {
		return bits32(float32(sum))
	}
	return bits32(clstd.FMA32(f32(x).v, f32(y).v, f32(z).v))
}

func fma32s(d, x, y, z []uint64) {
	a, b, c := as[narrow](x)[:len(d)], as[narrow](y)[:len(d)], as[narrow](z)[:len(d)]
	for i := range d {
		sum := wideSum(a[i], b[i], c[i])
		switch {
		case halfway(sum), subnormal(sum):
			d[i] = bits32(clstd.FMA32(a[i].v, b[i].v, c[i].v))
		default:
			d[i] = bits32(float32(sum))
		}
	}
}

func wideSum(x, y, z narrow) float64 { return float64(x.v)*float64(y.v) + float64(z.v) }

// Rounding a double result again, to a float, can be wrong only if it is halfway between two
// floats or is subnormal as a float.

func halfway(sum float64) bool   { return uint32(bits64(sum))<<3 == 1<<31 }
func subnormal(sum float64) bool { return bits64(sum)<<1-1 < (1023-126)<<53 }
