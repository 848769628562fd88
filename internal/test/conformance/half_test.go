//go:build native

package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/device/texel"
)

// PoCL has no half, so this states the results itself. Each of its calls has several
// results that are converted to another width.
func TestHalvesInImagesAndPrintf(t *testing.T) {
	t.Parallel()
	const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(read_only image2d_array_t from, write_only image2d_array_t to) {
  const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
  half4 color = read_imageh(from, (int4)(1, 0, 0, 0));
  printf("%v4hg|%g|%v4hg\n", color, color.w, read_imageh(from, linear, (float4)(1, .5f, 0, 0)));
  printf("%v2hld|%lu\n", get_image_dim(from), get_image_array_size(from));
  write_imageh(to, (int4)(0, 0, 2, 0), color.wzyx);
}`
	im := texel.Image{Format: texel.Format{Order: texel.RGBA, Type: texel.Float}, Shape: texel.Shape2DArray, Width: 2, Height: 1, Layers: 3}
	from := pack(t, []float32{4: 0.5, -2, 3.25, 100, 23: 0})
	c := call{"k", 1, []argument{{data: from.data, image: &im}, {data: make([]byte, im.Size()), image: &im}}}
	for _, level := range []string{"-O0", "-O2"} {
		got := onUrmock(t, compile(t, source, level), c)
		assert.Equal(t, "0.5,-2,3.25,100|100|0.25,-1,1.625,50\n2,1|3\n", got.printed, level)
		assert.Equal(t, []float32{16: 100, 3.25, -2, 0.5, 23: 0}, floats(t, got.output(0)), level)
	}
}
