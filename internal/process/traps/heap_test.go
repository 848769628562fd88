//go:build linux

package traps

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersThatLookLikeSizesAreNoFreedBlock(t *testing.T) {
	// A chunk of 32 bytes follows a free one of 48, and the third is in use.
	const first, second, third, list = 0x1000, 0x1030, 0x1050, 0x9000
	words := map[uint64]uint64{first + 8: 48 | previousInUse, second: 48, second + 8: 32, third + 8: 32 | previousInUse}
	isFreed := new(Traps).Allocation(second+chunkHeader, func(address uint64) (uint64, bool) {
		assert.Zero(t, address%8, "a peek is aligned")
		return words[address], true
	})
	require.NotNil(t, isFreed)
	assert.False(t, isFreed())

	words[first+8], words[third], words[third+8], words[first+16] = 80|previousInUse, 80, 32, 7
	assert.False(t, isFreed(), "the sizes agree, but the chunk is in no list")

	words[first+16], words[list+24] = list, first
	assert.True(t, isFreed())
}
