package memory_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/memory"
)

func hostBlock(t *testing.T, space *memory.Space, size uint64) *memory.Block {
	block, err := space.Host(size, 0, memory.Label("block"))
	require.NoError(t, err)
	return block
}

func TestHowMuchFreedMemoryIsRemembered(t *testing.T) {
	t.Parallel()
	const overhead = 256
	for _, test := range []struct {
		size uint64
		kept int
	}{{1, 1024}, {8<<20 - overhead, 4}, {8<<20 - overhead + 1, 3}, {33 << 20, 1}} {
		var space memory.Space
		first := hostBlock(t, &space, test.size)
		space.Free(first)
		for range test.kept {
			require.Same(t, first, space.Find(first.Address()))
			space.Free(hostBlock(t, &space, test.size))
		}
		assert.Nil(t, space.Find(first.Address()))
	}
}

func TestHowManyBytesAreWatched(t *testing.T) {
	t.Parallel()
	var seen []int
	space := memory.Space{OnStray: func(s memory.Stray) { seen = append(seen, s.Offset) }}
	const size = 64<<20 + 1
	block := hostBlock(t, &space, size)
	data := block.Bytes()
	*(*byte)(unsafe.Add(unsafe.Pointer(&data[0]), size+64)) = 1
	space.Free(block)
	data[size-1] = 1
	space.Audit()
	assert.Empty(t, seen)

	data[size-2] = 1
	space.Audit()
	space.Audit()
	assert.Equal(t, []int{size - 2}, seen)
}
