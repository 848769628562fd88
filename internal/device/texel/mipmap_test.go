package texel_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/texel"
)

func TestLevelsFollowEachOther(t *testing.T) {
	t.Parallel()
	im, fetch := numbered(texel.Shape3D)
	im.Levels = im.MostLevels()
	require.NoError(t, im.Validate())
	assert.Equal(t, 4*(5*4*3+2*2*1+1), im.Span())

	s := texel.Sampler{Mip: texel.MipSampler{MaxLevel: 9}}
	for level, want := range []float32{60, 64, 65, 65} {
		color, inside := s.SampleLevel(im, [3]float32{4.5, 3.5, 2.5}, float32(level), fetch)
		assert.True(t, inside)
		assert.Equal(t, math.Float32bits(want), color[0], "the last texel of level %d", level)
	}
	im.Levels++
	assert.ErrorContains(t, im.Validate(), "cannot have 4 levels")
}

func TestAnyLevelOrGradientStaysInTheMipmap(t *testing.T) {
	t.Parallel()
	im, fetch := numbered(texel.Shape2D)
	im.Levels = 3
	odd := []float32{0, -1, 1e-40, 1e38, float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN())}
	s := texel.Sampler{Addressing: texel.AddressRepeat, Normalized: true, Mip: texel.MipSampler{Filter: texel.Linear, MaxLevel: 1e30, Anisotropy: math.MaxInt}}
	for _, x := range odd {
		for _, y := range odd {
			fetches := 0
			checked := func(offset, size int) []byte {
				fetches++
				require.LessOrEqual(t, offset+size, im.Span())
				return fetch(offset, size)
			}
			s.SampleLevel(im, [3]float32{y, y}, x, checked)
			s.SampleGradients(im, [3]float32{}, [3]float32{x, 1}, [3]float32{0, y}, checked)
			assert.LessOrEqual(t, fetches, 2+2*16)
		}
	}
}

func TestIntegersAreBlendedAndRoundedDown(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		of          texel.Type
		left, right int64
		at          float32
		want        int64
	}{
		{texel.SignedInt32, 10, 20, 0.75, 12},
		{texel.SignedInt32, -10, -20, 0.75, -13},
		{texel.UnsignedInt32, 0, math.MaxUint32, 1, math.MaxUint32 / 2},
		{texel.UnsignedInt32, math.MaxUint32, math.MaxUint32, 0.5001, math.MaxUint32},
	} {
		im := &texel.Image{Format: format(texel.R, c.of), Width: 2}
		color, _ := texel.Sampler{Filter: texel.Linear}.Sample(im, [3]float32{c.at}, func(offset, size int) []byte {
			return binary.LittleEndian.AppendUint32(nil, uint32([]int64{c.left, c.right}[offset/size]))
		})
		assert.Equal(t, uint32(c.want), color[0], "%+v", c)
	}
}
