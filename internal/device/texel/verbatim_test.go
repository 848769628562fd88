package texel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/device/texel"
)

func TestIntegersThatFillATexelAreWrittenAsTheyAre(t *testing.T) {
	t.Parallel()
	format := func(order texel.Order, t texel.Type) texel.Format { return texel.Format{Order: order, Type: t} }
	halves, floats, swapped := format(texel.RG, texel.HalfFloat), format(texel.RG, texel.Float), format(texel.BGRA, texel.UnsignedInt8)
	assert.Equal(t, format(texel.R, texel.UnsignedInt32), halves.Verbatim(texel.UnsignedChannels, 1, 4))
	assert.Equal(t, format(texel.RG, texel.UnsignedInt32), floats.Verbatim(texel.UnsignedChannels, 2, 4))
	assert.Equal(t, format(texel.RG, texel.SignedInt16), format(texel.RG, texel.SnormInt16).Verbatim(texel.SignedChannels, 2, 2))

	assert.Equal(t, swapped, swapped.Verbatim(texel.UnsignedChannels, 4, 1), "these are its own channels")
	assert.Equal(t, floats, floats.Verbatim(texel.UnsignedChannels, 1, 4), "these fill half a texel")
	assert.Equal(t, floats, floats.Verbatim(texel.SignedChannels, 2, 4), "no struct becomes signed integers")
	assert.Equal(t, halves, halves.Verbatim(texel.FloatChannels, 1, 4))
}
