package texel_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/texel"
)

func rgba(r, g, b, a float32) texel.Color {
	return texel.Color{math.Float32bits(r), math.Float32bits(g), math.Float32bits(b), math.Float32bits(a)}
}

func format(order texel.Order, typ texel.Type) texel.Format {
	return texel.Format{Order: order, Type: typ}
}

func TestTexelsHoldTheirColours(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format texel.Format
		bytes  []byte
		color  texel.Color
	}{
		{format(texel.BGRA, texel.UnormInt8), []byte{255, 51, 0, 102}, rgba(0, 0.2, 1, 0.4)},
		{format(texel.ARGB, texel.UnsignedInt8), []byte{1, 2, 3, 4}, texel.Color{2, 3, 4, 1}},
		{format(texel.ABGR, texel.SignedInt8), []byte{1, 2, 3, 0xfe}, texel.Color{0xfffffffe, 3, 2, 1}},
		{format(texel.RA, texel.SnormInt16), []byte{0x01, 0x80, 0xff, 0x7f}, rgba(-1, 0, 0, 1)},
		{format(texel.R, texel.UnsignedInt32), []byte{0, 0, 0, 0x80}, texel.Color{1 << 31, 0, 0, 1}},
		{format(texel.A, texel.HalfFloat), []byte{0, 0xc0}, rgba(0, 0, 0, -2)},
		{format(texel.Intensity, texel.UnormInt8), []byte{51}, rgba(0.2, 0.2, 0.2, 0.2)},
		{format(texel.Luminance, texel.UnormInt8), []byte{51}, rgba(0.2, 0.2, 0.2, 1)},
		{format(texel.Rx, texel.UnsignedInt16), []byte{1, 2, 0, 0}, texel.Color{0x201, 0, 0, 1}},
		{format(texel.RGx, texel.UnormInt8), []byte{255, 51, 0}, rgba(1, 0.2, 0, 1)},
		{format(texel.RGBx, texel.UnormInt8), []byte{255, 51, 102, 0}, rgba(1, 0.2, 0.4, 1)},
		{format(texel.SRGBx, texel.UnormInt8), []byte{255, 0, 255, 0}, rgba(1, 0, 1, 1)},
		{format(texel.RGB, texel.UnormShort565), []byte{0xe0, 0xff}, rgba(1, 1, 0, 1)},
		{format(texel.RGBx, texel.UnormShort555), []byte{0x1f, 0x7c}, rgba(1, 0, 1, 1)},
		{format(texel.RGB, texel.UnormInt101010), []byte{0, 0, 0xf0, 0x3f}, rgba(1, 0, 0, 1)},
		{format(texel.RGBA, texel.UnormInt101010Alpha2), []byte{0xfc, 0x0f, 0, 0}, rgba(0, 0, 1, 0)},
		{format(texel.SRGBA, texel.UnormInt8), []byte{255, 0, 0, 51}, rgba(1, 0, 0, 0.2)},
		{format(texel.Depth, texel.Float), []byte{0, 0, 0, 0x3f}, rgba(0.5, 0, 0, 1)},
	} {
		require.Len(t, c.bytes, c.format.Size(), "%v", c.format)
		assert.Equal(t, c.color, c.format.Decode(c.bytes), "%v", c.format)
		got := make([]byte, len(c.bytes))
		c.format.Encode(got, c.color)
		assert.Equal(t, c.bytes, got, "%v", c.format)
	}
}

func TestEncodingRoundsAndSaturates(t *testing.T) {
	t.Parallel()
	nan := float32(math.NaN())
	for _, c := range []struct {
		format texel.Format
		color  texel.Color
		want   []byte
	}{
		{format(texel.RGBA, texel.UnormInt8), rgba(-1, 2, 0.5, nan), []byte{0, 255, 128, 0}},
		{format(texel.RGBA, texel.SnormInt8), rgba(-2, 2, -0.5, nan), []byte{0x80, 127, 0xc0, 0}},
		{format(texel.RGBA, texel.SignedInt8), texel.Color{300, 0xffffff00, 5, 0}, []byte{127, 0x80, 5, 0}},
		{format(texel.RGBA, texel.UnsignedInt8), texel.Color{300, 1 << 31, 5, 0}, []byte{255, 255, 5, 0}},
		{format(texel.SRGBA, texel.UnormInt8), rgba(0.5, 0.001, -1, 0.5), []byte{188, 3, 0, 128}},
	} {
		got := make([]byte, 4)
		c.format.Encode(got, c.color)
		assert.Equal(t, c.want, got, "%v", c.format)
	}
}

func TestDecodedColoursSurviveEncoding(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.ByteMax(0xfb), 16, 16).Draw(t, "bytes") // no signalling half NaN
		for order := range texel.ABGR + 2 {
			for typ := range texel.UnormInt101010Alpha2 + 2 {
				if f := format(order, typ); f.Size() > 0 {
					color, again := f.Decode(data), make([]byte, f.Size())
					f.Encode(again, color)
					require.Equal(t, color, f.Decode(again), "%v", f)
				}
			}
		}
	})
}

func TestLayout(t *testing.T) {
	t.Parallel()
	im := texel.Image{Format: format(texel.RG, texel.UnormInt8), Shape: texel.Shape2DArray, Width: 3, Height: 2, Layers: 4, RowPitch: 8, SlicePitch: 24}
	require.NoError(t, im.Validate())
	assert.Equal(t, 96, im.Size())
	offset, inside := im.Offset([3]int32{2, 1, 3})
	assert.True(t, inside)
	assert.Equal(t, 2*2+8+3*24, offset)
	_, inside = im.Offset([3]int32{2, 1, 4})
	assert.False(t, inside, "only a sampler clamps a layer")
	_, inside = im.Offset([3]int32{3, 0, 0})
	assert.False(t, inside, "the pitch's padding is outside")

	for want, damage := range map[string]func(*texel.Image){
		"cannot have channel type": func(im *texel.Image) { im.Format.Type = texel.UnormShort565 },
		"extent 0":                 func(im *texel.Image) { im.Layers = 0 },
		"row pitch 4":              func(im *texel.Image) { im.RowPitch = 4 },
		"slice pitch 8":            func(im *texel.Image) { im.SlicePitch = 8 },
		"larger than":              func(im *texel.Image) { im.SlicePitch = 1 << 62 },
	} {
		damaged := im
		damage(&damaged)
		assert.ErrorContains(t, damaged.Validate(), want)
	}
}

func TestSampling(t *testing.T) {
	t.Parallel()
	im := &texel.Image{Format: format(texel.R, texel.Float), Shape: texel.Shape2D, Width: 4, Height: 2}
	data, err := binary.Append(nil, binary.LittleEndian, []float32{1, 2, 3, 4, 10, 20, 30, 40})
	require.NoError(t, err)
	for _, c := range []struct {
		addressing texel.Addressing
		filter     texel.Filter
		normalized bool
		x, y, want float32
		fetches    int
	}{
		{texel.AddressNone, texel.Nearest, false, 2.9, 1, 30, 1},
		{texel.AddressNone, texel.Linear, false, 3.5, 1.5, 40, 1},
		{texel.AddressNone, texel.Linear, false, 1, 1, 8.25, 4},
		{texel.AddressClampToEdge, texel.Nearest, true, 1e30, -3, 4, 1},
		{texel.AddressClamp, texel.Nearest, false, -0.1, 0, 0, 0},
		{texel.AddressClamp, texel.Linear, false, 4, 0.5, 2, 1},
		{texel.AddressRepeat, texel.Nearest, true, -0.1, 1.1, 4, 1},
		{texel.AddressRepeat, texel.Linear, true, 0, 0.25, 2.5, 2},
		{texel.AddressMirroredRepeat, texel.Nearest, true, 1.3, -0.1, 3, 1},
		{texel.AddressMirroredRepeat, texel.Linear, true, 1, 0.25, 4, 2},
	} {
		fetches := 0
		sampler := texel.Sampler{Addressing: c.addressing, Filter: c.filter, Normalized: c.normalized}
		got, inside := sampler.Sample(im, [3]float32{c.x, c.y}, func(offset, size int) []byte {
			fetches++
			return data[offset:][:size]
		})
		assert.True(t, inside, "%v", c)
		assert.Equal(t, rgba(c.want, 0, 0, 1), got, "%v", c)
		assert.Equal(t, c.fetches, fetches, "%v", c)
	}
	_, inside := texel.Sampler{}.SampleInt(im, [3]int32{4, 0}, func(offset, size int) []byte { return data[offset:][:size] })
	assert.False(t, inside)
}

func TestALayerIsRoundedAndNeverNormalized(t *testing.T) {
	t.Parallel()
	im := &texel.Image{Format: format(texel.R, texel.UnsignedInt8), Shape: texel.Shape1DArray, Width: 1, Layers: 4}
	sampler := texel.Sampler{Addressing: texel.AddressRepeat, Normalized: true}
	for layer, want := range map[float32]uint32{-1: 0, 0.5: 0, 0.6: 1, 2.5: 2, 9: 3} {
		got, _ := sampler.Sample(im, [3]float32{0, layer}, func(offset, _ int) []byte { return []byte{byte(offset)} })
		assert.Equal(t, want, got[0], layer)
	}
}
