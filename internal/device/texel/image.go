// Package texel implements images: where a texel lies, how its bytes encode a colour, and how
// a sampler turns a coordinate into a colour.
//
// It holds no pixels. Sampling asks for each texel's bytes through a [Fetch], so the caller
// can check every access. Enumerations are numbered as in SPIR-V.
package texel

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// Shape says which extents an image has.
type Shape uint8

// The shapes of image. An image made from a buffer is a [Shape1D].
const (
	Shape1D Shape = iota
	Shape1DArray
	Shape2D
	Shape2DArray
	Shape3D
)

func (s Shape) String() string {
	return [...]string{"1D image", "1D array", "2D image", "2D array", "3D image"}[s]
}

// Dims returns the number of spatial dimensions, which leaves out the layer.
func (s Shape) Dims() int {
	switch s {
	case Shape1D, Shape1DArray:
		return 1
	case Shape2D, Shape2DArray:
		return 2
	}
	return 3
}

// Arrayed reports whether a layer follows the spatial coordinates.
func (s Shape) Arrayed() bool { return s == Shape1DArray || s == Shape2DArray }

// Coordinates returns how many coordinates name a texel, with the layer.
func (s Shape) Coordinates() int {
	if s.Arrayed() {
		return s.Dims() + 1
	}
	return s.Dims()
}

// Image describes the texels in a block of memory. Extents that the shape does
// not have are ignored.
type Image struct {
	Format Format
	Shape  Shape

	Width, Height, Depth, Layers int
	// RowPitch is the distance in bytes between rows, and SlicePitch between
	// slices or layers. Zero means packed.
	RowPitch, SlicePitch int
	// Levels is 0 unless the image is a mipmap. The other fields then describe the first level.
	Levels int `json:",omitzero"`
}

// Extent returns the size along each coordinate that a kernel gives: the spatial
// ones, then the layer, then 1 for those that are left.
func (im *Image) Extent() [3]int {
	switch im.Shape {
	case Shape1D:
		return [3]int{im.Width, 1, 1}
	case Shape1DArray:
		return [3]int{im.Width, im.Layers, 1}
	case Shape2D:
		return [3]int{im.Width, im.Height, 1}
	case Shape2DArray:
		return [3]int{im.Width, im.Height, im.Layers}
	}
	return [3]int{im.Width, im.Height, im.Depth}
}

// Strides returns the bytes between neighbours along each axis of [Image.Extent].
func (im *Image) Strides() [3]int {
	texel, extent := im.Format.Size(), im.Extent()
	row := max(im.RowPitch, texel*im.Width)
	if im.Shape == Shape1DArray {
		row = max(row, im.SlicePitch)
	}
	slice := row * extent[1]
	if im.Shape == Shape2DArray || im.Shape == Shape3D {
		slice = max(slice, im.SlicePitch)
	}
	return [3]int{texel, row, slice}
}

// Size returns the bytes that a valid image's first level takes, with the padding of its pitches.
func (im *Image) Size() int { return im.Strides()[2] * im.Extent()[2] }

// Span returns the bytes from a valid image's first texel to the end of its last, in all levels.
func (im *Image) Span() int {
	last, start := im.Level(max(im.Levels-1, 0))
	extent, strides := last.Extent(), last.Strides()
	return start + extent[0]*strides[0] + (extent[1]-1)*strides[1] + (extent[2]-1)*strides[2]
}

// Validate reports why the description is not that of an image, if it is not.
func (im *Image) Validate() error {
	if im.Format.Size() == 0 {
		return fmt.Errorf("channel order %d cannot have channel type %d", im.Format.Order, im.Format.Type)
	}
	if im.Shape > Shape3D {
		return fmt.Errorf("unknown image shape %d", im.Shape)
	}
	extent, strides := im.Extent(), im.Strides()
	for axis, n := range extent {
		if n < 1 || n > math.MaxInt32 {
			return fmt.Errorf("image extent %d is out of range", n)
		}
		if high, low := bits.Mul64(uint64(n), uint64(strides[axis])); high != 0 || low > math.MaxInt {
			return errors.New("image is larger than the address space")
		}
	}
	if im.RowPitch != 0 && (im.RowPitch < strides[0]*im.Width || im.RowPitch%strides[0] != 0) {
		return fmt.Errorf("row pitch %d does not hold a row of %d texels of %d bytes", im.RowPitch, im.Width, strides[0])
	}
	layered := im.Shape.Arrayed() || im.Shape == Shape3D
	if layered && im.SlicePitch != 0 && im.SlicePitch != strides[im.lastAxis()] {
		return fmt.Errorf("slice pitch %d does not hold a slice", im.SlicePitch)
	}
	return im.validateLevels()
}

func (im *Image) lastAxis() int { return im.Shape.Coordinates() - 1 }

// Offset returns where the texel at coord starts, for a write or for a read
// without a sampler, and false if it is outside the image. Only a sampler clamps a
// layer into the array. Coordinates that the shape lacks are ignored.
func (im *Image) Offset(coord [3]int32) (offset int, inside bool) {
	extent, strides := im.Extent(), im.Strides()
	for axis, c := range coord[:im.Shape.Coordinates()] {
		if c < 0 || int(c) >= extent[axis] {
			return 0, false
		}
		offset += int(c) * strides[axis]
	}
	return offset, true
}

func clamp(index, n int) int { return min(max(index, 0), n-1) }
