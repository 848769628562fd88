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
	// AddressInside is [AddressNone], except that a linear filter stops at the edge. No API names it.
	AddressInside
)

// Repeats reports whether the mode tiles the plane with the image.
func (a Addressing) Repeats() bool { return a == AddressRepeat || a == AddressMirroredRepeat }

// coversAll reports whether the mode gives a meaning to coordinates outside the image.
func (a Addressing) coversAll() bool { return a != AddressNone && a != AddressInside }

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
	// Later, if it is set, leaves Addressing to the first axis alone.
	Later LaterAxes `json:",omitzero"`
	// LayerMustExist puts a layer that an array lacks outside the image. Otherwise the nearest one is read.
	LayerMustExist bool `json:",omitzero"`
	// BlendsIntegers makes it defined to use a linear filter on integer channels.
	BlendsIntegers bool `json:",omitzero"`
	// Mip has an effect only on a mipmap.
	Mip MipSampler `json:",omitzero"`
}

// LaterAxes holds the addressing modes of the second and third axes.
type LaterAxes struct {
	IsSet bool
	Y, Z  Addressing
}

// Along returns the sampler as it acts on one axis.
func (s Sampler) Along(axis int) Sampler {
	switch {
	case !s.Later.IsSet:
	case axis == 1:
		s.Addressing = s.Later.Y
	case axis == 2:
		s.Addressing = s.Later.Z
	}
	return s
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
// result.
//
// With [AddressNone] the caller promises a coordinate inside the image, and inside is
// false if it is not. Near an edge, a linear filter then still reaches texels outside,
// which have the border colour, as they do with [AddressClamp].
func (s Sampler) Sample(im *Image, coord [3]float32, fetch Fetch) (color Color, inside bool) {
	extent := im.Extent()
	var taps [3][2]tap
	inside = true
	for axis, c := range coord {
		if axis >= im.Shape.Dims() {
			taps[axis][0] = tap{layerOf(c), 1}
			inside = inside && (axis > im.lastAxis() || s.axis(im, axis).covers(layerOf(c)))
			continue
		}
		s := s.Along(axis)
		c = s.unnormalize(c, extent[axis])
		taps[axis], inside = s.taps(c), inside && s.covers(c, extent[axis])
	}
	if s.Filter == Nearest {
		return s.texel(im, [3]int{taps[0][0].index, taps[1][0].index, taps[2][0].index}, fetch), inside
	}
	return s.blend(im, &taps, fetch), inside
}

// SampleInt is [Sampler.Sample] for integer coordinates, which name one texel.
func (s Sampler) SampleInt(im *Image, coord [3]int32, fetch Fetch) (color Color, inside bool) {
	index := [3]int{int(coord[0]), int(coord[1]), int(coord[2])}
	inside = true
	for axis, i := range index[:im.Shape.Coordinates()] {
		inside = inside && s.axis(im, axis).covers(i)
	}
	return s.texel(im, index, fetch), inside
}

// covers reports whether sampling is defined at an unnormalized coordinate on an axis
// of n texels. The far edge itself is in no texel, but a linear filter treats it as it
// does the near one.
func (s Sampler) covers(c float32, n int) bool {
	return s.Addressing.coversAll() || c >= 0 && (c < float32(n) || c == float32(n) && s.Filter == Linear)
}

func (s Sampler) blend(im *Image, taps *[3][2]tap, fetch Fetch) Color {
	sum := mixture{of: im.Format.Type}
	for corner := range 8 {
		x, y, z := taps[0][corner&1], taps[1][corner>>1&1], taps[2][corner>>2]
		if weight := x.weight * y.weight * z.weight; weight != 0 {
			sum.add(s.texel(im, [3]int{x.index, y.index, z.index}, fetch), weight)
		}
	}
	return sum.color()
}

// unnormalize returns a coordinate in texels, on an axis that has n of them.
func (s Sampler) unnormalize(c float32, n int) float32 {
	if !s.Normalized {
		return c
	}
	switch s.Addressing {
	case AddressRepeat:
		c -= float32(math.Floor(float64(c)))
	case AddressMirroredRepeat:
		c = float32(math.Abs(float64(c) - 2*math.RoundToEven(float64(c)/2)))
	}
	return float32(c * float32(n))
}

// taps returns the two texels around an unnormalized coordinate, which may lie outside the image.
func (s Sampler) taps(c float32) [2]tap {
	index, fraction := split(c - s.centre())
	if s.Filter == Nearest {
		fraction = 0
	}
	return [2]tap{{index, 1 - fraction}, {index + 1, fraction}}
}

// centre returns how far into a texel the filter takes its value to lie.
func (s Sampler) centre() float32 {
	if s.Filter == Linear {
		return 0.5
	}
	return 0
}

// split returns the whole number at or below c, and what is left over. For a number out of range
// or a NaN, the result is the same on every processor.
func split(c float32) (index int, fraction float32) {
	switch {
	case c >= -math.MinInt32:
		return math.MaxInt32, 0
	case c >= math.MinInt32:
		floor := math.Floor(float64(c))
		return int(floor), c - float32(floor)
	case c < 0:
		return math.MinInt32, 0
	}
	return 0, 0
}

// layerOf returns the layer that a coordinate names, which may lie outside the array.
func layerOf(c float32) int {
	index, _ := split(float32(math.RoundToEven(float64(c))))
	return index
}

// axis is one axis of an image, as a sampler addresses it.
type axis struct {
	n          int
	stride     uint64
	addressing Addressing
}

func (s Sampler) axis(im *Image, index int) axis {
	return s.axisOf(im.Shape, index, im.Extent()[index], im.Strides()[index])
}

func (s Sampler) axisOf(shape Shape, index, n, stride int) axis {
	switch {
	case index < shape.Dims():
		return axis{n, uint64(stride), s.Along(index).Addressing}
	case s.LayerMustExist:
		return axis{n, uint64(stride), AddressInside}
	}
	return axis{n, uint64(stride), AddressClampToEdge}
}

// covers reports whether it is defined to read at an index.
func (a axis) covers(i int) bool { return a.addressing.coversAll() || i >= 0 && i < a.n }

// offsetOf returns an index's part of a texel's offset, after the addressing mode has brought it
// into the image. It returns [Skipped] for the border.
func (a axis) offsetOf(i int) uint64 {
	if i < 0 || i >= a.n {
		switch a.addressing {
		case AddressNone, AddressClamp:
			return Skipped
		case AddressRepeat:
			i = (i%a.n + a.n) % a.n
		}
	}
	return uint64(clamp(i, a.n)) * a.stride
}

// texel returns the colour at an index.
func (s Sampler) texel(im *Image, index [3]int, fetch Fetch) Color {
	extent, strides := im.Extent(), im.Strides()
	var offset uint64
	for axis, i := range index {
		offset += s.axisOf(im.Shape, axis, extent[axis], strides[axis]).offsetOf(i)
	}
	if offset >= Skipped {
		return im.Format.border()
	}
	return im.Format.Decode(fetch(int(offset), strides[0]))
}
