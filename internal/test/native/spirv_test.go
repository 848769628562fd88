//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
)

// verifyKernels checks the IR after each pass, for the SPIR-V that a program hands to the device.
func verifyKernels(t *testing.T, binary string) {
	cmd := urmockRun(t, binary)
	cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Env, "SYCL_DUMP_IMAGES=1")
	succeed(t, cmd)
	images, err := filepath.Glob(filepath.Join(cmd.Dir, "*.spv"))
	require.NoError(t, err)
	if len(images) == 0 {
		t.Skip("the program builds no kernel")
	}
	verified := 0
	for _, image := range images {
		data, err := os.ReadFile(image)
		require.NoError(t, err)
		module, err := spirv.Parse(data)
		require.NoError(t, err)
		verified += spirvtest.VerifyModule(t, module)
	}
	t.Logf("%d kernels verified", verified)
}

func TestAnExplicitSIMDKernelIsUnsupported(t *testing.T) {
	t.Parallel()
	claiming := filepath.Join(t.TempDir(), "machine.yaml")
	require.NoError(t, os.WriteFile(claiming, []byte("version: 1\nplatforms:\n  - devices:\n      - esimd_support: true\n"), 0o666))
	r := execute(t, urmockRun(t, "--profile", claiming, compile(t, "explicit_simd.cpp", optimized)))
	assert.Regexp(t, `urmock: unsupported: kernel .*ESIMD`, r.stderr)
}
