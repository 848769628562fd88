package spirv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func TestAKernelThatIsBuiltAgainRunsOnlyTheInitializersThatHadNotRun(t *testing.T) {
	t.Parallel()
	b := withInitializer()

	module, err := spirv.Input{Binary: b.assemble()}.Load()
	require.NoError(t, err)
	var space memory.Space
	program, err := exec.Build(&space, client.KernelRules, nil, module)
	require.NoError(t, err)
	for round := range 2 {
		recipe, ok := exec.RecipeOf(program.Kernels()[0])
		require.True(t, ok)
		program, err = recipe.Build(&space, client.KernelRules)
		require.NoError(t, err)
		result, size := make([]byte, 4), [3]uint64{1, 1, 1}
		program.Kernels()[0].Run(&launch.Launch{
			Dims: 1, GlobalSize: size, LocalSize: size, SubGroupSize: 8, Space: &space,
			Args: []launch.Arg{{Kind: launch.Pointer, View: memory.Wrap(result, memory.Label("data")).View()}},
		}, new(launch.Outcome))
		assert.Equal(t, []byte{2, 0, 0, 0}, result, "round %d", round)
	}
}
