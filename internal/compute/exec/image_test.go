package exec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

// imageCase is a launch of a kernel in image_rows.cl.
type imageCase struct {
	kernel  string
	image   texel.Image
	sampler texel.Sampler
	// The texels and coordinates may stop short, which leaves the rest uninitialised.
	texels, on     []byte
	coords, colors [][4]uint32
}

const imageItems = 320

func drawImageCase(t *rapid.T) (c imageCase) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	rarely := func() bool { return random.IntN(8) == 0 }
	op := []string{"read", "index", "point", "point", "write", "write", "update", "uniform"}[random.IntN(8)]
	c.image = texel.Image{Shape: texel.Shape2D, Width: imageItems + random.IntN(3), Height: 1 + random.IntN(5), Layers: 2}
	if op != "update" && op != "uniform" {
		c.image.Shape = []texel.Shape{texel.Shape1D, texel.Shape2D, texel.Shape2DArray}[random.IntN(3)]
	}
	for c.image.Format.Size() == 0 || c.image.Format == (texel.Format{}) {
		c.image.Format = texel.Format{Order: texel.Order(random.IntN(20)), Type: texel.Type(random.IntN(17))}
	}
	c.kernel = fmt.Sprintf("%s_%s_%d", op, map[bool]string{true: "f", false: "ui"}[c.image.Format.Type.IsFloat() != rarely()], c.image.Shape)
	c.sampler.Addressing = texel.Addressing(random.IntN(3))
	if op == "point" {
		c.sampler = texel.Sampler{Addressing: texel.Addressing(random.IntN(5)), Filter: texel.Filter(random.IntN(2)), Normalized: random.IntN(3) > 0}
	}
	// No byte is high enough to make a NaN, whose payload may differ between two compilations of a sum.
	for range c.image.Size() {
		c.texels = append(c.texels, byte(random.IntN(256))&^4)
	}
	strays, collides, share := random.IntN(3) == 0, rarely(), []int{100, 100, 70, 10}[random.IntN(4)]
	for i := range imageItems {
		var coord [4]uint32
		for axis, n := range c.image.Extent() {
			at := random.IntN(n)
			switch {
			case strays && rarely():
				at = random.IntN(3*n) - n
			case axis == 0 && !collides:
				at = i
			}
			coord[axis] = uint32(at)
			if op == "point" {
				point := float32(at) + float32(random.IntN(4))/4
				if c.sampler.Normalized && axis < c.image.Shape.Dims() {
					point /= float32(n)
				}
				coord[axis] = math.Float32bits(point)
			}
		}
		if collides {
			coord[3] = 1
		}
		c.coords = append(c.coords, coord)
		c.colors = append(c.colors, [4]uint32{math.Float32bits(random.Float32()), random.Uint32(), random.Uint32N(2), 0})
		c.on = append(c.on, byte(share/(1+random.IntN(100))))
	}
	switch random.IntN(16) {
	case 0:
		c.texels = c.texels[:random.IntN(len(c.texels))]
	case 1:
		c.coords = c.coords[:imageItems-3]
	case 2:
		c.colors = c.colors[:imageItems-3]
	}
	return c
}

// imageResult is all that a launch leaves behind.
type imageResult struct {
	launch.Outcome
	texels, colors []byte
	unwritten      [2]uint64 // the first uninitialised byte of each
}

func (c *imageCase) run(d device) (r imageResult) {
	texels, colors := d.buffer(uint64(c.image.Size()), c.texels), d.buffer(16*imageItems, encode(d.t, c.colors))
	r.Outcome = d.run(c.kernel, d.linear(imageItems, 32,
		launch.Arg{Kind: launch.Image, View: texels, Image: &c.image}, launch.Arg{Kind: launch.Sampler, Sampler: c.sampler},
		pointer(d.buffer(16*imageItems, encode(d.t, c.coords))), pointer(colors), pointer(d.buffer(imageItems, c.on))))
	r.texels, r.colors = decode[byte](d.t, texels), decode[byte](d.t, colors)
	for i, view := range []memory.View{texels, colors} {
		r.unwritten[i], _ = view.Uninitialized()
	}
	for i := range r.Footprint {
		r.Footprint[i].Block = nil
	}
	return r
}

func TestImagesByRowAreAsByLane(t *testing.T) {
	module := fixture(t, "image_rows")
	for _, unoptimized := range []bool{false, true} {
		byRow, byLane := build(t, module), build(t, module)
		byRow.Debug.Unoptimized, byLane.Debug.Unoptimized, byLane.Debug.ImagesByLane = unoptimized, unoptimized, true
		rapid.Check(t, func(t *rapid.T) {
			c := drawImageCase(t)
			require.Equal(t, c.run(byLane), c.run(byRow), "%s of %+v with %+v", c.kernel, c.image, c.sampler)
		})
	}
}
