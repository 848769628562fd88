package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

func TestModulesShareOneLimit(t *testing.T) {
	t.Parallel()
	var b budget
	quarter := make([]byte, spirv.MaxModuleSize/4)
	for range 4 {
		require.NoError(t, b.chargeCode(quarter))
	}
	assert.EqualError(t, b.chargeCode(quarter[:1]), "the modules together are over the limit of 268435456 bytes")
}
