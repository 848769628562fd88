package alu

import (
	"math"

	"github.com/urmock/urmock/internal/clstd"
)

func f32(x uint64) float32    { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64    { return math.Float64frombits(x) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func bits64(x float64) uint64 { return math.Float64bits(x) }

func single(code Code) Routine {
	switch code {
	case FAdd:
		f := func(x, y, _ uint64) uint64 { return bits32(f32(x) + f32(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FSub:
		f := func(x, y, _ uint64) uint64 { return bits32(f32(x) - f32(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FMul:
		f := func(x, y, _ uint64) uint64 { return bits32(f32(x) * f32(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FDiv:
		f := func(x, y, _ uint64) uint64 { return bits32(f32(x) / f32(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FEqual:
		f := func(x, y, _ uint64) uint64 { return Bool(f32(x) == f32(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FLess:
		f := func(x, y, _ uint64) uint64 { return Bool(f32(x) < f32(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	}
	f := func(x, y, _ uint64) uint64 { return Bool(f32(x) <= f32(y)) }
	return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
}

func double(code Code) Routine {
	switch code {
	case FAdd:
		f := func(x, y, _ uint64) uint64 { return bits64(f64(x) + f64(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FSub:
		f := func(x, y, _ uint64) uint64 { return bits64(f64(x) - f64(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FMul:
		f := func(x, y, _ uint64) uint64 { return bits64(f64(x) * f64(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FDiv:
		f := func(x, y, _ uint64) uint64 { return bits64(f64(x) / f64(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FEqual:
		f := func(x, y, _ uint64) uint64 { return Bool(f64(x) == f64(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	case FLess:
		f := func(x, y, _ uint64) uint64 { return Bool(f64(x) < f64(y)) }
		return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
	}
	f := func(x, y, _ uint64) uint64 { return Bool(f64(x) <= f64(y)) }
	return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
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
	return Routine{Once: f, Binary: func(d, x, y []uint64) { each(d, x, y, f) }}
}

func fma32(x, y, z uint64) uint64 { return bits32(clstd.FMA32(f32(x), f32(y), f32(z))) }

// fma32s rounds through a double. That can go wrong only where the double lies
// halfway between two floats, or among the subnormal ones.
func fma32s(d, x, y, z []uint64) {
	const half, smallest = 1 << 28, (1023 - 126) << 52
	x, y, z = x[:len(d)], y[:len(d)], z[:len(d)]
	for i := range d {
		sum := float64(f32(x[i]))*float64(f32(y[i])) + float64(f32(z[i]))
		if d[i] = bits32(float32(sum)); bits64(sum)%(2*half) == half || bits64(sum)<<1-1 < smallest<<1 {
			d[i] = fma32(x[i], y[i], z[i])
		}
	}
}
