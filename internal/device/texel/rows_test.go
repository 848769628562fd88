package texel_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/texel"
)

const rowLength = 5

func randomFormat(random *rand.Rand) texel.Format {
	for {
		if f := format(texel.Order(random.IntN(20)), texel.Type(random.IntN(17))); f.Size() > 0 {
			return f
		}
	}
}

// randomFloat favours the edges and centres of texels, and the numbers that are out of range.
func randomFloat(random *rand.Rand) uint32 {
	switch random.IntN(16) {
	case 0:
		return random.Uint32()
	case 1:
		return math.Float32bits([]float32{float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()), 1 << 31, -1 << 31, -1e-30}[random.IntN(6)])
	case 2, 3, 4:
		return math.Float32bits(float32(random.IntN(40)-12) / 4)
	}
	return math.Float32bits(random.Float32())
}

func newColors() (colors texel.Colors) {
	for i := range colors {
		colors[i] = make([]uint64, rowLength)
	}
	return colors
}

// fetchLog serves texels from memory, and notes which bytes each work-item has read.
type fetchLog struct {
	memory []byte
	read   [rowLength][]int
}

func (l *fetchLog) bytes(item, offset, size int) []byte {
	for i := range size {
		l.read[item] = append(l.read[item], offset+i)
	}
	return l.memory[offset : offset+size]
}

func (l *fetchLog) row(offsets []uint64, skips bool, at, size int, dst []uint64) bool {
	for item, offset := range offsets {
		dst[item] = math.MaxUint64
		if offset < texel.Skipped || !skips {
			dst[item] = binary.LittleEndian.Uint64(slices.Concat(l.bytes(item, int(offset)+at, size), make([]byte, 8)))
		}
	}
	return true
}

func TestRowsAreSampledAsSingleTexelsAre(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var rows texel.Rows
	for range 10_000 {
		im := &texel.Image{Format: randomFormat(random), Shape: sampledShapes[random.IntN(5)], Width: 5, Height: 1 + random.IntN(4), Depth: 3, Layers: 2}
		im.RowPitch = im.Format.Size() * (5 + random.IntN(2))
		s := texel.Sampler{Addressing: texel.Addressing(random.IntN(5)), Filter: texel.Filter(random.IntN(2)), Normalized: random.IntN(2) == 0}
		s.Later = texel.LaterAxes{IsSet: random.IntN(2) == 0, Y: texel.Addressing(random.IntN(6)), Z: texel.Addressing(random.IntN(6))}
		s.LayerMustExist = random.IntN(4) == 0
		memory, byIndex := make([]byte, im.Size()), random.IntN(3) == 0
		for i := range memory {
			memory[i] = byte(random.IntN(256)) &^ 4 // No exponent is all ones.
		}
		var coords texel.Coords
		want, inside, single := newColors(), true, fetchLog{memory: memory}
		for item := range rowLength {
			var index [3]int32
			var point [3]float32
			for axis := range im.Shape.Coordinates() {
				bits := randomFloat(random)
				if byIndex {
					bits = uint32(int32(math.Float32frombits(bits)))
				}
				index[axis], point[axis], coords[axis] = int32(bits), math.Float32frombits(bits), append(coords[axis], uint64(bits))
			}
			fetch := func(offset, size int) []byte { return single.bytes(item, offset, size) }
			var color texel.Color
			var ok bool
			if byIndex {
				color, ok = s.SampleInt(im, index, fetch)
			} else {
				color, ok = s.Sample(im, point, fetch)
			}
			inside = inside && ok
			for component, bits := range color {
				want[component][item] = uint64(bits)
			}
		}
		got, inRows, sample := newColors(), fetchLog{memory: memory}, rows.Sample
		if byIndex {
			sample = rows.SampleInt
		}
		done := sample(s, im, &coords, &got, inRows.row)
		require.Equal(t, inside && (byIndex || s.Filter == texel.Nearest || im.Format.Type.IsFloat()), done)
		if done {
			require.Equal(t, want, got, "%+v of %+v at %x", s, im, coords)
			require.Equal(t, single.read, inRows.read)
		}
	}
}

func TestRowsAreEncodedAsSingleTexelsAre(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	var rows texel.Rows
	for range 5000 {
		f, colors := randomFormat(random), newColors()
		var want, got []byte
		for item := range rowLength {
			var color texel.Color
			for component := range color {
				color[component] = randomFloat(random)
				colors[component][item] = uint64(color[component])
			}
			encoded := make([]byte, f.Size())
			f.Encode(encoded, color)
			want = append(want, encoded...)
		}
		words := rows.Encode(f, &colors)
		_, size := f.Words()
		for item := range rowLength {
			for _, row := range words {
				got = append(got, binary.LittleEndian.AppendUint64(nil, row[item])[:size]...)
			}
		}
		require.Equal(t, want, got, "%+v", f)
	}
}
