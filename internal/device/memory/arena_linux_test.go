package memory_test

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/memory"
)

func TestAnArenaTakesInAWriteOfEightTimesTheSize(t *testing.T) {
	t.Parallel()
	for _, size := range []int{16, 4000, 1<<20 - 256, 1 << 20, 3 << 20} {
		var strays []memory.Stray
		space := memory.Space{Arena: new(memory.Arena), OnStray: func(s memory.Stray) { strays = append(strays, s) }}
		block, err := space.Host(uint64(size), 0, memory.Label("block"))
		require.NoError(t, err)
		clear(unsafe.Slice(&block.Bytes()[0], 8*size))
		space.Free(block)
		assert.Equal(t, []memory.Stray{{Block: block, Offset: size}}, strays)
	}
}

func TestAnArenaReusesOnlyWhatIsForgotten(t *testing.T) {
	t.Parallel()
	space := memory.Space{Arena: new(memory.Arena), OnStray: func(s memory.Stray) { t.Errorf("stray at %d", s.Offset) }}
	random, addresses := rand.New(rand.NewPCG(1, 2)), map[uint64]bool{}
	var live [50]*memory.Block
	const rounds = 5000
	for range rounds {
		i := random.IntN(len(live))
		if old := live[i]; old != nil {
			require.Equal(t, int(old.Size()), bytes.Count(old.Bytes(), []byte{byte(i)}))
			space.Free(old)
		}
		size, align := random.Uint64N(1<<random.IntN(15)), uint64(1)<<random.IntN(13)
		if random.IntN(200) == 0 {
			size += 2 << 20
		}
		block, err := space.Host(size, align, memory.Label("block"))
		require.NoError(t, err)
		require.Zero(t, block.Address()%align)
		require.Same(t, block, space.Find(block.Address()))
		require.NoError(t, block.View().Fill([]byte{byte(i)}))
		live[i], addresses[block.Address()] = block, true
	}
	space.Audit()
	assert.Less(t, len(addresses), rounds*3/4)
}
