package texel_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/texel"
)

var sampledShapes = []texel.Shape{texel.Shape1D, texel.Shape1DArray, texel.Shape2D, texel.Shape2DArray, texel.Shape3D}

// numbered returns an image of one channel in which texel n, in the order of memory, holds n+1.
func numbered(shape texel.Shape) (*texel.Image, texel.Fetch) {
	im := &texel.Image{Format: format(texel.R, texel.Float), Shape: shape, Width: 5, Height: 4, Depth: 3, Layers: 2}
	return im, func(offset, size int) []byte {
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(offset/size+1)))
	}
}

// shares returns how much each of n texels along an axis counts toward a sample, by the
// rules in "Image Addressing and Filtering" of the OpenCL C specification. What is
// missing from a total of 1 is the share of the border.
func shares(s texel.Sampler, c float64, n int) []float64 {
	switch s.Addressing {
	case texel.AddressRepeat:
		c -= math.Floor(c)
	case texel.AddressMirroredRepeat:
		c = math.Abs(c - 2*math.RoundToEven(c/2))
	}
	if s.Normalized {
		c *= float64(n)
	}
	all := make([]float64, n)
	add := func(i int, share float64) {
		switch s.Addressing {
		case texel.AddressRepeat:
			i = (i + n) % n
		case texel.AddressClampToEdge, texel.AddressMirroredRepeat:
			i = min(max(i, 0), n-1)
		}
		if i >= 0 && i < n {
			all[i] += share
		}
	}
	if s.Filter == texel.Nearest {
		add(int(math.Floor(c)), 1)
		return all
	}
	first := math.Floor(c - 0.5)
	add(int(first), 1-(c-0.5-first))
	add(int(first)+1, c-0.5-first)
	return all
}

// specified returns the red channel of a sample from a [numbered] image.
func specified(s texel.Sampler, im *texel.Image, coord [3]float32) (red float64) {
	var along [3][]float64
	extent := im.Extent()
	for axis, n := range extent {
		if axis < im.Shape.Dims() {
			along[axis] = shares(s, float64(coord[axis]), n)
			continue
		}
		along[axis] = make([]float64, n)
		along[axis][min(max(int(math.RoundToEven(float64(coord[axis]))), 0), n-1)] = 1
	}
	for n := range extent[0] * extent[1] * extent[2] {
		red += float64(n+1) * along[0][n%extent[0]] * along[1][n/extent[0]%extent[1]] * along[2][n/extent[0]/extent[1]]
	}
	return red
}

func TestSamplingFollowsTheSpecification(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		im, fetch := numbered(sampledShapes[random.IntN(len(sampledShapes))])
		s := texel.Sampler{Addressing: texel.Addressing(random.IntN(5)), Filter: texel.Filter(random.IntN(2))}
		s.Normalized = s.Addressing >= texel.AddressRepeat || random.IntN(2) == 0
		var coord [3]float32
		for axis, n := range im.Extent() {
			// Sixteenths are exact, and often fall on the edge or the centre of a texel.
			coord[axis] = float32(random.IntN(80)-32) / 16
			if s.Addressing == texel.AddressNone && axis < im.Shape.Dims() {
				coord[axis] = float32(random.IntN(16)) / 16
			}
			if !s.Normalized || axis >= im.Shape.Dims() {
				coord[axis] *= float32(n)
			}
		}
		color, inside := s.Sample(im, coord, fetch)
		require.True(t, inside, "%+v at %v of shape %d", s, coord, im.Shape)
		require.InDelta(t, specified(s, im, coord), math.Float32frombits(color[0]), 1e-4, "%+v at %v of shape %d", s, coord, im.Shape)
	}
}

func TestWithoutAddressingTheCoordinateMustBeInside(t *testing.T) {
	t.Parallel()
	for _, shape := range sampledShapes {
		im, fetch := numbered(shape)
		for axis, n := range im.Extent() {
			spatial := axis < shape.Dims()
			for _, s := range []texel.Sampler{{}, {Normalized: true}, {Filter: texel.Linear}, {Filter: texel.Linear, Normalized: true}} {
				for fraction, want := range map[float32]bool{
					-0.01: false, 0: true, 0.01: true, 0.99: true, 1: s.Filter == texel.Linear, 1.01: false, float32(math.NaN()): false,
				} {
					var coord [3]float32
					coord[axis] = fraction
					if !s.Normalized {
						coord[axis] *= float32(n)
					}
					_, inside := s.Sample(im, coord, fetch)
					assert.Equal(t, want || !spatial, inside, "%+v at %v of shape %d", s, coord, shape)
				}
			}
			for i, want := range map[int]bool{-1: false, 0: true, n - 1: true, n: false} {
				var coord [3]int32
				coord[axis] = int32(i)
				_, inside := texel.Sampler{}.SampleInt(im, coord, fetch)
				assert.Equal(t, want || !spatial, inside, "sampling %v of shape %d", coord, shape)
				_, inside = im.Offset(coord)
				assert.Equal(t, want || n == 1, inside, "reading %v of shape %d", coord, shape)
			}
		}
	}
}

func TestASamplerMayNeedTheLayerToExist(t *testing.T) {
	t.Parallel()
	im, fetch := numbered(texel.Shape1DArray)
	s := texel.Sampler{Addressing: texel.AddressClampToEdge, LayerMustExist: true}
	for layer, want := range map[int32]bool{-1: false, 0: true, 1: true, 2: false} {
		_, inside := s.Sample(im, [3]float32{9, float32(layer), 9}, fetch)
		assert.Equal(t, want, inside, "layer %d", layer)
		_, inside = s.SampleInt(im, [3]int32{9, layer, 9}, fetch)
		assert.Equal(t, want, inside, "layer %d by its index", layer)
	}
}
