package texel

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// maxAnisotropy is the most samples that an anisotropic filter takes, on any GPU.
const maxAnisotropy = 16

// MipSampler says how a sampler chooses among the levels of a mipmap. The zero value keeps to the first.
type MipSampler struct {
	// Filter combines the two levels around one that is not whole.
	Filter             Filter
	MinLevel, MaxLevel float32
	// Anisotropy is the most samples to take along a footprint that is longer than it is wide.
	Anisotropy int
}

// IsMipmap reports whether the image has levels.
func (im *Image) IsMipmap() bool { return im.Levels > 0 }

// MostLevels returns how many levels it takes for the last to be one texel.
func (im *Image) MostLevels() int {
	extent := im.Extent()
	return bits.Len(uint(max(extent[0], extent[1], extent[2])))
}

func (im *Image) validateLevels() error {
	switch {
	case im.Levels == 0:
	case im.Shape.Arrayed() || im.RowPitch != 0 || im.SlicePitch != 0:
		return errors.New("a mipmap can have neither layers nor pitches")
	case im.Levels < 0 || im.Levels > im.MostLevels():
		return fmt.Errorf("the image cannot have %d levels", im.Levels)
	case im.Size() > math.MaxInt/2:
		return errors.New("mipmap is larger than the address space")
	}
	return nil
}

// Level returns a level as an image of its own, and the offset at which it starts. Each level follows
// the one before, and has half its extent, rounded down but at least 1.
func (im *Image) Level(n int) (level Image, start int) {
	level = *im
	level.Levels = 0
	for range n {
		start += level.Size()
		level.Width, level.Height, level.Depth = max(level.Width/2, 1), max(level.Height/2, 1), max(level.Depth/2, 1)
	}
	return level, start
}

// SampleLevel is [Sampler.Sample] for a mipmap at a level of detail, where 0 is the first level. Coordinates that are
// not normalized count the texels of the first level.
func (s Sampler) SampleLevel(im *Image, coord [3]float32, level float32, fetch Fetch) (color Color, inside bool) {
	sum := mixture{of: im.Format.Type}
	inside = s.addLevels(&sum, 1, im, coord, level, fetch)
	return sum.color(), inside
}

// SampleGradients is [Sampler.SampleLevel] for the footprint of a pixel, whose sides are how far the
// coordinates move to the next pixel in x and in y. It takes evenly spaced samples along the longer
// side, from the level whose texels are as large as that spacing.
func (s Sampler) SampleGradients(im *Image, coord, dx, dy [3]float32, fetch Fetch) (color Color, inside bool) {
	side, longer, shorter := dx, s.inTexels(im, dx), s.inTexels(im, dy)
	if shorter > longer {
		side, longer, shorter = dy, shorter, longer
	}
	// Samples that are less than a texel apart would add nothing.
	ratio := min(longer/max(shorter, 1), float64(s.Mip.Anisotropy), maxAnisotropy)
	if math.IsNaN(ratio) || ratio <= 1 {
		return s.SampleLevel(im, coord, float32(math.Log2(longer)), fetch)
	}
	sum, count, level := mixture{of: im.Format.Type}, float32(math.Ceil(ratio)), float32(math.Log2(longer/ratio))
	for i := range int(count) {
		at := coord
		for axis := range at {
			at[axis] += float32(side[axis] * ((float32(i)+0.5)/count - 0.5))
		}
		s.addLevels(&sum, 1/count, im, at, level, fetch)
	}
	// As with a linear filter, only the centre must be inside.
	inside = true
	for axis, n := range im.Extent() {
		along := s.Along(axis)
		inside = inside && (axis >= im.Shape.Dims() || along.covers(along.unnormalize(coord[axis], n), n))
	}
	return sum.color(), inside
}

// inTexels returns the length of a step of the coordinates, in texels of the first level.
func (s Sampler) inTexels(im *Image, step [3]float32) (length float64) {
	for axis, c := range step[:im.Shape.Dims()] {
		if s.Normalized {
			c *= float32(im.Extent()[axis])
		}
		length = math.Hypot(length, float64(c))
	}
	return length
}

// addLevels adds a sample of one or two levels to a sum.
func (s Sampler) addLevels(sum *mixture, weight float32, im *Image, coord [3]float32, level float32, fetch Fetch) (inside bool) {
	whole, fraction := split(min(max(level, s.Mip.MinLevel), s.Mip.MaxLevel))
	if s.Mip.Filter == Nearest { // A level halfway between two counts as the larger.
		fraction = float32(math.Ceil(float64(fraction) - 0.5))
	}
	inside = true
	for _, share := range [...]tap{{whole, 1 - fraction}, {whole + 1, fraction}} {
		if share.weight == 0 {
			continue
		}
		texels, start := im.Level(clamp(share.index, im.Levels))
		at := coord
		for axis, n := range im.Extent() {
			if !s.Normalized {
				at[axis] *= float32(texels.Extent()[axis]) / float32(n)
			}
		}
		color, covered := s.Sample(&texels, at, func(offset, size int) []byte { return fetch(start+offset, size) })
		sum.add(color, weight*share.weight)
		inside = inside && covered
	}
	return inside
}
