package memory_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/memory"
)

func TestDeviceBlocksOfAnySizeAreFoundAmongForgottenOnes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var space memory.Space
		var live, forgotten []*memory.Block
		for _, size := range rapid.SliceOf(rapid.Uint64Range(1, memory.MaxSize)).Draw(t, "sizes") {
			b, err := space.Device(size, nil)
			require.NoError(t, err)
			if rapid.Bool().Draw(t, "stays") {
				live = append(live, b)
			} else {
				forgotten = append(forgotten, b)
				space.Free(b)
			}
		}
		for range 2000 { // More than are remembered.
			b, _ := space.Device(1, nil)
			space.Free(b)
		}
		within := func(b *memory.Block) *memory.Block {
			return space.Find(b.Address() + rapid.Uint64Range(0, b.Size()-1).Draw(t, "offset"))
		}
		for _, b := range live {
			require.Same(t, b, within(b))
		}
		for _, b := range forgotten {
			placeholder := within(b)
			require.True(t, placeholder.Freed())
			require.Zero(t, placeholder.Size())
		}
	})
}
