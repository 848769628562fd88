package clstd

import (
	"math"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// MaxComponents is the length of the longest vector that a [VectorFunc] takes.
const MaxComponents = 16

// VectorFunc computes all the components of a result from those of its operands,
// which have one length. A scalar is a vector of one; y is ignored if there is none.
type VectorFunc func(result, x, y []uint64)

// Geometric returns the function for op on n floats of that many bits, or nil if there is none.
func Geometric(op spirv.Std, bits, n int) VectorFunc {
	f, ok := formatOf(bits)
	if !ok || n < 1 || n > MaxComponents {
		return nil
	}
	switch op {
	case spirv.StdLength, spirv.StdFastLength:
		return func(result, x, _ []uint64) { f.distance(result, x, nil) }
	case spirv.StdDistance, spirv.StdFastDistance:
		return f.distance
	case spirv.StdNormalize, spirv.StdFastNormalize:
		return f.normalize
	case spirv.StdCross:
		if n == 3 || n == 4 {
			return f.cross
		}
	}
	return nil
}

func (f format) decodeAll(buffer *[MaxComponents]float64, x []uint64) []float64 {
	v := buffer[:len(x)]
	for i, component := range x {
		switch f {
		case single:
			v[i] = decodeSingle(component)
		case double:
			v[i] = math.Float64frombits(component)
		default:
			v[i] = f.decode(component)
		}
	}
	return v
}

func (f format) distance(result, x, y []uint64) {
	var buffer [MaxComponents]float64
	v := f.decodeAll(&buffer, x)
	for i, component := range y {
		v[i] -= f.decode(component)
	}
	length, scale := scaledLength(v)
	if scale != 1 {
		length /= scale
	}
	result[0] = f.encode(length)
}

// scaledLength returns the length of v times a scale that keeps the squares in range.
func scaledLength(v []float64) (length, scale float64) {
	sum := sumOfSquares(v, 1)
	switch {
	case sum > 0x1p+900:
		scale = 0x1p-600
	case sum < 0x1p-900:
		scale = 0x1p+600
	default:
		return math.Sqrt(sum), 1
	}
	return math.Sqrt(sumOfSquares(v, scale)), scale
}

func sumOfSquares(v []float64, scale float64) (sum float64) {
	for _, x := range v {
		sum = math.FMA(x*scale, x*scale, sum)
	}
	return sum
}

func (f format) normalize(result, x, _ []uint64) {
	var buffer [MaxComponents]float64
	v := f.decodeAll(&buffer, x)
	length, scale := scaledLength(v)
	if math.IsInf(length, 0) { // the infinite components share the direction
		for i, component := range v {
			v[i] = math.Copysign(0, component)
			if math.IsInf(component, 0) {
				v[i] = math.Copysign(1, component)
			}
		}
		length, scale = scaledLength(v)
	}
	if length == 0 {
		length = 1
	}
	for i, component := range v {
		result[i] = f.encode(component * scale / length)
	}
}

func (f format) cross(result, x, y []uint64) {
	var left, right [MaxComponents]float64
	a, b := f.decodeAll(&left, x), f.decodeAll(&right, y)
	clear(result)
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		result[i] = f.encode(float64(a[j]*b[k]) - float64(a[k]*b[j]))
	}
}
