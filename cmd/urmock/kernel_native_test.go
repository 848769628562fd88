//go:build native

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScriptsThatCompileOpenCLC(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/opencl")
}

// Each .want file is the output of Oclgrind 21.10.
func TestKernelPrintsWhatOclgrindDoes(t *testing.T) {
	t.Parallel()
	launches, err := filepath.Glob("../../internal/test/bench/kernels/testdata/*.sim")
	require.NoError(t, err)
	require.NotEmpty(t, launches)
	shared, err := filepath.Glob("testdata/workloads/bench/*.sim")
	require.NoError(t, err)
	launches = append(launches, shared...)
	for _, path := range launches {
		want, err := os.ReadFile(strings.TrimSuffix(path, ".sim") + ".want")
		require.NoError(t, err)
		for _, level := range []string{"-O0", "-O2"} {
			command := exec.CommandContext(t.Context(), "urmock", "kernel", "--build-options", level, path)
			command.Env = append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir())
			got, err := command.CombinedOutput()
			assert.NoError(t, err, "%s %s", path, level)
			assert.Equal(t, string(want), string(got), "%s %s", path, level)
		}
	}
}
