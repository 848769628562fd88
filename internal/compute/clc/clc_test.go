package clc_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/clc"
)

func TestFindPrefersToolsOfOneVersion(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the tools would need the suffix .exe")
	}
	for _, c := range []struct{ installed, want []string }{
		{[]string{"clang", "llvm-spirv", "clang-18", "llvm-spirv-18"}, []string{"clang", "llvm-spirv"}},
		{[]string{"clang", "clang-19", "clang-17", "llvm-spirv-17", "clang-15", "llvm-spirv-15"}, []string{"clang-17", "llvm-spirv-17"}},
		{[]string{"clang", "llvm-spirv-15"}, []string{"clang", "llvm-spirv-15"}},
		{[]string{"clang"}, nil},
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		for _, name := range c.installed {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
		}
		compiler, err := clc.Find()
		if c.want == nil {
			assert.ErrorIs(t, err, clc.ErrNoTools)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, c.want, []string{filepath.Base(compiler.Clang), filepath.Base(compiler.Translator)})
	}
}
