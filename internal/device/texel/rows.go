package texel

import "math"

// This file and rows_format.go do for many work-items at once what the rest of the package does
// for one, with the same results. A row has one value for each work-item, in the low bits of a
// uint64 as in the executor's registers. All rows of a call have the same length.

type (
	// Coords holds a row for each coordinate, of the bits of an int32 or a float32.
	Coords [3][]uint64
	// Colors holds a row for each component of a [Color]. A read leaves out those that are nil.
	Colors [4][]uint64
)

// Skipped and anything greater stands for the offset of a texel that is not accessed. The sum of
// one for each axis does not overflow.
const Skipped = 1 << 61

// RowFetch reads one word of each texel into dst: the size bytes that lie at bytes after its
// offset. The flag skips says whether any offset is [Skipped]. It returns false to give up.
type RowFetch func(offsets []uint64, skips bool, at, size int, dst []uint64) bool

// Rows is the working space for rows of texels. The zero value is ready to use.
//
// A read returns false, with its colours unfinished, if its fetch gives up or a coordinate is
// outside the image in the sense of [Image.Offset] and [Sampler.Sample]. It also leaves the blending
// of integers to the latter.
type Rows struct {
	offsets []uint64
	words   [maxWords][]uint64

	// These are for a linear filter.
	taps    [3][2]tapRow
	weights []float32
	corner  []uint64
	sums    [4][]float32
}

// tapRow is a row of [tap], with each index turned into its part of an offset.
type tapRow struct {
	offsets []uint64
	weights []float32
}

// resize gives a row a length, with any contents, and returns it.
func resize[T any](row *[]T, n int) []T {
	if cap(*row) < n {
		*row = make([]T, n)
	}
	*row = (*row)[:n]
	return *row
}

func (r *Rows) clearOffsets(n int) []uint64 {
	clear(resize(&r.offsets, n))
	return r.offsets
}

// Offsets is [Image.Offset] for rows. The result is valid until r is next used.
func (r *Rows) Offsets(im *Image, coords *Coords) (offsets []uint64, inside bool) {
	offsets = r.clearOffsets(len(coords[0]))
	extent, strides := im.Extent(), im.Strides()
	for axis, row := range coords[:im.Shape.Coordinates()] {
		n, stride := uint32(extent[axis]), uint64(strides[axis])
		for i, c := range row[:len(offsets)] {
			if uint32(c) >= n {
				return nil, false
			}
			offsets[i] += uint64(uint32(c)) * stride
		}
	}
	return offsets, true
}

// Read reads rows of texels without a sampler.
func (r *Rows) Read(im *Image, coords *Coords, colors *Colors, fetch RowFetch) bool {
	_, inside := r.Offsets(im, coords)
	return inside && r.readNearest(im.Format, false, colors, fetch)
}

// SampleInt is [Sampler.SampleInt] for rows.
func (r *Rows) SampleInt(s Sampler, im *Image, coords *Coords, colors *Colors, fetch RowFetch) bool {
	offsets, union := r.clearOffsets(len(coords[0])), uint64(0)
	for index, row := range coords[:im.Shape.Coordinates()] {
		a := s.axis(im, index)
		n, stride := uint32(a.n), a.stride
		for i, c := range row[:len(offsets)] {
			if uint32(c) < n {
				offsets[i] += uint64(uint32(c)) * stride
				continue
			}
			if !a.addressing.coversAll() {
				return false
			}
			offsets[i] += a.offsetOf(int(int32(c)))
			union |= offsets[i]
		}
	}
	return r.readNearest(im.Format, union >= Skipped, colors, fetch)
}

// Sample is [Sampler.Sample] for rows.
func (r *Rows) Sample(s Sampler, im *Image, coords *Coords, colors *Colors, fetch RowFetch) bool {
	if s.Filter != Nearest {
		return im.Format.Type.IsFloat() && r.findTaps(s, im, coords) && r.blend(im, colors, fetch)
	}
	offsets, union := r.clearOffsets(len(coords[0])), uint64(0)
	for index, row := range coords[:im.Shape.Dims()] {
		s := s.Along(index)
		a := s.axis(im, index)
		end, stride := min(float32(a.n), 1<<24), a.stride // Beyond that, float32(a.n) may be more than a.n.
		for i, bits := range row[:len(offsets)] {
			c := math.Float32frombits(uint32(bits))
			if s.Normalized {
				c = s.unnormalize(c, a.n)
			}
			if c >= 0 && c < end {
				offsets[i] += uint64(int32(c)) * stride
				continue
			}
			if !s.covers(c, a.n) {
				return false
			}
			offsets[i] += a.offsetOf(s.taps(c)[0].index)
			union |= offsets[i]
		}
	}
	return s.addLayers(offsets, im, coords) && r.readNearest(im.Format, union >= Skipped, colors, fetch)
}

// addLayers adds the offsets of the layers that floating-point coordinates name, if there are any.
func (s Sampler) addLayers(offsets []uint64, im *Image, coords *Coords) (inside bool) {
	if !im.Shape.Arrayed() {
		return true
	}
	a := s.axis(im, im.lastAxis())
	for i, bits := range coords[im.lastAxis()] {
		layer := layerOf(math.Float32frombits(uint32(bits)))
		if !a.covers(layer) {
			return false
		}
		offsets[i] += a.offsetOf(layer)
	}
	return true
}

// readNearest reads the texels at r.offsets.
func (r *Rows) readNearest(f Format, skips bool, colors *Colors, fetch RowFetch) bool {
	if !r.fetchWords(f, skips, fetch) {
		return false
	}
	for component, row := range colors {
		if row != nil {
			r.decode(f, component, skips, row)
		}
	}
	return true
}

// findTaps fills in the taps of a linear filter. The layer is counted into those of the first axis.
func (r *Rows) findTaps(s Sampler, im *Image, coords *Coords) (inside bool) {
	n, centre := len(coords[0]), s.centre()
	for index, row := range coords[:im.Shape.Dims()] {
		s := s.Along(index)
		a, low, high := s.axis(im, index), &r.taps[index][0], &r.taps[index][1]
		lowOffsets, lowWeights := resize(&low.offsets, n), resize(&low.weights, n)
		highOffsets, highWeights := resize(&high.offsets, n), resize(&high.weights, n)
		for i, bits := range row[:n] {
			c := math.Float32frombits(uint32(bits))
			if s.Normalized {
				c = s.unnormalize(c, a.n)
			}
			if !s.covers(c, a.n) {
				return false
			}
			first, fraction := split(c - centre)
			lowWeights[i], highWeights[i] = 1-fraction, fraction
			if uint(first) < uint(a.n-1) {
				lowOffsets[i], highOffsets[i] = uint64(first)*a.stride, uint64(first+1)*a.stride
			} else {
				lowOffsets[i], highOffsets[i] = a.offsetOf(first), a.offsetOf(first+1)
			}
		}
	}
	return s.addLayers(r.taps[0][0].offsets, im, coords) && s.addLayers(r.taps[0][1].offsets, im, coords)
}

// blend is [Sampler.blend] for the rows of taps.
func (r *Rows) blend(im *Image, colors *Colors, fetch RowFetch) bool {
	n := len(r.taps[0][0].offsets)
	for component := range colors {
		clear(resize(&r.sums[component], n))
	}
	for corner := range 1 << im.Shape.Dims() {
		counts, skips := r.findCorner(corner, im.Shape.Dims())
		if !counts {
			continue
		}
		if !r.fetchWords(im.Format, skips, fetch) {
			return false
		}
		for component, row := range colors {
			if row != nil {
				r.decode(im.Format, component, skips, resize(&r.corner, n))
				accumulate(r.sums[component], r.weights, r.corner)
			}
		}
	}
	for component, row := range colors {
		for i, sum := range r.sums[component][:len(row)] {
			row[i] = uint64(math.Float32bits(sum))
		}
	}
	return true
}

// findCorner sets the offsets and weights of one corner of the filter. It reports whether any
// weight is not zero, and whether any texel is skipped.
func (r *Rows) findCorner(corner, dims int) (counts, skips bool) {
	x := &r.taps[0][corner&1]
	r.offsets, r.weights = append(r.offsets[:0], x.offsets...), append(r.weights[:0], x.weights...)
	offsets, weights := r.offsets, r.weights[:len(r.offsets)]
	for axis := 1; axis < dims; axis++ {
		tap := &r.taps[axis][corner>>axis&1]
		tapOffsets, tapWeights := tap.offsets[:len(offsets)], tap.weights[:len(offsets)]
		for i := range offsets {
			offsets[i] += tapOffsets[i]
			weights[i] *= tapWeights[i]
		}
	}
	var union uint64
	for i, weight := range weights {
		if weight == 0 {
			offsets[i] = Skipped
		} else {
			counts = true
		}
		union |= offsets[i]
	}
	return counts, union >= Skipped
}

// accumulate adds one corner's share. Where the weight is zero the value is that of the border,
// which is finite, so the sum stays as it is.
func accumulate(sums, weights []float32, values []uint64) {
	weights, values = weights[:len(sums)], values[:len(sums)]
	for i := range sums {
		sums[i] = addShare(sums[i], weights[i], uint32(values[i]))
	}
}
