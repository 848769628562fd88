package spirv_test

import (
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
)

func TestEveryPassLeavesEveryTestModuleWellFormed(t *testing.T) {
	t.Parallel()
	project, verified := os.DirFS("../../.."), 0
	require.NoError(t, fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".spv" {
			return err
		}
		t.Run(name, func(t *testing.T) {
			binary, err := fs.ReadFile(project, name)
			require.NoError(t, err)
			module, err := spirv.Parse(binary)
			require.NoError(t, err)
			verified += spirvtest.VerifyModule(t, module)
		})
		return nil
	}))
	t.Logf("%d kernels", verified)
	assert.Greater(t, verified, 250)
}
