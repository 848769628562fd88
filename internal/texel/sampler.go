package texel

import "math"

// Addressing says what lies outside an image.
type Addressing uint8

// The addressing modes.
const (
	AddressNone Addressing = iota
	AddressClampToEdge
	AddressClamp
	AddressRepeat
	AddressMirroredRepeat
)

// Filter says how neighbouring texels are combined.
type Filter uint8

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Sampler turns coordinates into colours. The zero value reads one texel as it is.
type Sampler struct {
	Addressing Addressing
	Filter     Filter
	// Normalized makes the image span 0 to 1 in each spatial dimension.
	Normalized bool
}

// Fetch returns the size bytes at offset in the image's memory. They are used
// before the next call.
type Fetch func(offset, size int) []byte

// tap is one texel's share, along one axis, in a sample.
type tap struct {
	index  int
	weight float32
}

// Sample returns the colour of a valid image at coord, which holds the spatial
// coordinates and then the layer. It fetches only texels that count toward the
// result. Inside is false if [AddressNone] left the result undefined.
//
// Integer channels cannot be blended, so they are always read as by [Nearest].
func (s Sampler) Sample(im *Image, coord [3]float32, fetch Fetch) (color Color, inside bool) {
	if !im.Format.Type.IsFloat() {
		s.Filter = Nearest
	}
	extent := im.Extent()
	var taps [3][2]tap
	for axis, c := range coord {
		if axis >= im.Shape.Dims() {
			taps[axis][0] = tap{clamp(toIndex(math.RoundToEven(float64(c))), extent[axis]), 1}
		} else {
			taps[axis] = s.taps(c, extent[axis])
		}
	}
	if s.Filter == Nearest {
		return s.texel(im, [3]int{taps[0][0].index, taps[1][0].index, taps[2][0].index}, fetch)
	}
	return s.blend(im, &taps, fetch)
}

// SampleInt is [Sampler.Sample] for integer coordinates, which name one texel.
func (s Sampler) SampleInt(im *Image, coord [3]int32, fetch Fetch) (color Color, inside bool) {
	return s.texel(im, [3]int{int(coord[0]), int(coord[1]), int(coord[2])}, fetch)
}

func (s Sampler) blend(im *Image, taps *[3][2]tap, fetch Fetch) (color Color, inside bool) {
	var sum [4]float32
	inside = true
	for corner := range 8 {
		x, y, z := taps[0][corner&1], taps[1][corner>>1&1], taps[2][corner>>2]
		weight := x.weight * y.weight * z.weight
		if weight == 0 {
			continue
		}
		texel, ok := s.texel(im, [3]int{x.index, y.index, z.index}, fetch)
		inside = inside && ok
		for i, bits := range texel {
			// The conversion keeps the compiler from fusing, which only some processors do.
			sum[i] += float32(weight * math.Float32frombits(bits))
		}
	}
	for i, value := range sum {
		color[i] = math.Float32bits(value)
	}
	return color, inside
}

// taps returns the two texels around c on an axis of n, which may lie outside it.
func (s Sampler) taps(c float32, n int) [2]tap {
	if s.Normalized {
		switch s.Addressing {
		case AddressRepeat:
			c -= float32(math.Floor(float64(c)))
		case AddressMirroredRepeat:
			c = float32(math.Abs(float64(c) - 2*math.RoundToEven(float64(c)/2)))
		}
		c = float32(c * float32(n))
	}
	if s.Filter == Linear {
		c -= 0.5
	}
	floor := math.Floor(float64(c))
	index, fraction := toIndex(floor), c-float32(floor)
	if s.Filter == Nearest || math.IsNaN(float64(fraction)) {
		fraction = 0
	}
	return [2]tap{{index, 1 - fraction}, {index + 1, fraction}}
}

// toIndex converts a whole number, giving the same on every processor for one out of range.
func toIndex(x float64) int {
	if math.IsNaN(x) {
		return 0
	}
	return int(min(max(x, math.MinInt32), math.MaxInt32))
}

func (s Sampler) texel(im *Image, index [3]int, fetch Fetch) (color Color, inside bool) {
	extent, strides := im.Extent(), im.Strides()
	offset, inside := 0, true
	for axis, i := range index {
		if n := extent[axis]; axis < im.Shape.Dims() && (i < 0 || i >= n) {
			switch s.Addressing {
			case AddressClamp:
				return im.Format.border(), true
			case AddressRepeat:
				i = (i%n + n) % n
			case AddressNone:
				inside = false
			}
		}
		offset += clamp(i, extent[axis]) * strides[axis]
	}
	return im.Format.Decode(fetch(offset, strides[0])), inside
}
