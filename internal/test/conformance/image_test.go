//go:build native

package conformance

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/texel"
)

// shapes gives each shape's extents, its type in OpenCL C, and the part of a vector that is its coordinate.
var shapes = []struct {
	image            texel.Image
	name, coordinate string
}{
	{texel.Image{Shape: texel.Shape1D, Width: 8}, "image1d_t", "x"},
	{texel.Image{Shape: texel.Shape1DArray, Width: 8, Layers: 3}, "image1d_array_t", "xy"},
	{texel.Image{Shape: texel.Shape2D, Width: 4, Height: 3}, "image2d_t", "xy"},
	{texel.Image{Shape: texel.Shape2DArray, Width: 4, Height: 3, Layers: 2}, "image2d_array_t", "xyzw"},
	{texel.Image{Shape: texel.Shape3D, Width: 4, Height: 3, Depth: 2}, "image3d_t", "xyzw"},
}

// access returns the suffix of read_image and the type that it gives.
func access(typ texel.Type) (suffix, color string) {
	switch {
	case typ.IsSigned():
		return "i", "int4"
	case typ.IsUnsigned():
		return "ui", "uint4"
	}
	return "f", "float4"
}

func imageSource(name, coordinate string) string {
	source := "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n#define i get_global_id(0)\n"
	for _, typ := range []texel.Type{texel.Float, texel.SignedInt8, texel.UnsignedInt8} {
		suffix, color := access(typ)
		source += strings.NewReplacer("$", suffix, "COLOR", color, "IMAGE", name, "AT", "at[i]."+coordinate).Replace(`
kernel void sample$(read_only IMAGE im, sampler_t s, global float4 *at, global COLOR *out) { out[i] = read_image$(im, s, AT); }
kernel void read$(read_only IMAGE im, global int4 *at, global COLOR *out) { out[i] = read_image$(im, AT); }
kernel void write$(global int4 *at, global COLOR *in, write_only IMAGE im) { write_image$(im, AT, in[i]); }`)
	}
	return source + fmt.Sprintf(`
kernel void literal(read_only %s im, global int4 *at, global float4 *out) {
  const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  out[i] = read_imagef(im, edge, (2 * at[i] - 1).%s) +
    (float4)(get_image_width(im), get_image_channel_order(im), get_image_channel_data_type(im), 0);
}`, name, coordinate)
}

func pack[T any](t *testing.T, values []T) argument {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	require.NoError(t, err)
	return argument{data: data}
}

// imageCalls reads, writes and samples an image in every way, with a description of each.
func imageCalls(t *testing.T, im texel.Image) (calls []call, about []string) {
	random, extent := rand.New(rand.NewPCG(1, 2)), im.Extent()
	count := extent[0] * extent[1] * extent[2]
	places, colors, texels := make([][4]int32, count), make([]texel.Color, count), make([]byte, im.Size())
	for i := range count {
		places[i] = [4]int32{int32(i % extent[0]), int32(i / extent[0] % extent[1]), int32(i / extent[0] / extent[1])}
		for j := range colors[i] {
			colors[i][j] = uint32(random.Int32()<<1) >> random.IntN(32)
			if im.Format.Type.IsFloat() {
				colors[i][j] = math.Float32bits(2.5*random.Float32() - 1.25)
			}
		}
		im.Format.Encode(texels[i*im.Format.Size():], colors[i])
	}
	suffix, _ := access(im.Format.Type)
	image := argument{data: texels, image: &im}
	add := func(what any, kernel string, items int, args ...argument) {
		calls, about = append(calls, call{kernel, items, args}), append(about, fmt.Sprintf("%s %+v of %+v", kernel, what, im.Format))
	}
	add("", "read"+suffix, count, image, pack(t, places), argument{data: make([]byte, 16*count)})
	add("", "write"+suffix, count, pack(t, places), pack(t, colors), argument{data: make([]byte, im.Size()), image: &im})
	if suffix == "f" {
		add("", "literal", count, image, pack(t, places), argument{data: make([]byte, 16*count)})
	}
	for _, s := range samplers(im.Format.Type) {
		at := make([][4]float32, 64)
		for i := range at {
			for axis, n := range extent {
				if !s.Normalized {
					at[i][axis] = (3*random.Float32() - 1) * float32(n)
				} else if axis < im.Shape.Dims() { // PoCL 3.1 is wrong about other layers than the first
					at[i][axis] = 3*random.Float32() - 1
				}
			}
		}
		add(s, "sample"+suffix, len(at), image, argument{sampler: &s}, pack(t, at), argument{data: make([]byte, 16*len(at))})
	}
	return calls, about
}

// samplers returns those that OpenCL defines everywhere for the type.
func samplers(typ texel.Type) (all []texel.Sampler) {
	for addressing := texel.AddressClampToEdge; addressing <= texel.AddressMirroredRepeat; addressing++ {
		for _, normalized := range []bool{true, false} {
			for _, filter := range []texel.Filter{texel.Nearest, texel.Linear} {
				if (normalized || addressing < texel.AddressRepeat) && (filter == texel.Nearest || typ.IsFloat()) {
					all = append(all, texel.Sampler{Addressing: addressing, Filter: filter, Normalized: normalized})
				}
			}
		}
	}
	return all
}

func TestImages(t *testing.T) {
	t.Parallel()
	formats := []texel.Format{{Order: texel.BGRA, Type: texel.UnormInt8}, {Order: texel.ARGB, Type: texel.SignedInt8}, {Order: texel.A, Type: texel.Float}}
	for typ := range texel.Float + 1 {
		if f := (texel.Format{Order: texel.RGBA, Type: typ}); f.Size() > 0 {
			formats = append(formats, f)
		}
	}
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			t.Parallel()
			var (
				calls []call
				about []string
			)
			for _, shape.image.Format = range formats {
				more, described := imageCalls(t, shape.image)
				calls, about = append(calls, more...), append(about, described...)
			}
			source := imageSource(shape.name, shape.coordinate)
			want, got := onPoCL(t, source, calls...), onUrmock(t, compile(t, source, "-O2"), calls...)
			for i, c := range calls {
				if c.kernel == "readf" || c.kernel == "samplef" || c.kernel == "literal" {
					assert.InDeltaSlice(t, floats(t, want.output(i)), floats(t, got.output(i)), 1e-5, about[i])
				} else {
					assert.Equal(t, want.output(i), got.output(i), about[i])
				}
			}
		})
	}
}

func floats(t *testing.T, data []byte) []float32 {
	values := make([]float32, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, values)
	require.NoError(t, err)
	return values
}
