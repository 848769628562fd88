//go:build native

package clc_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/compute/spirv"
)

func newCompiler(t *testing.T) *clc.Compiler {
	compiler, err := clc.Find()
	require.NoError(t, err)
	compiler.CacheDir = t.TempDir()
	return compiler
}

func kernelName(t *testing.T, compiler *clc.Compiler, source clc.Source) string {
	data, err := compiler.Compile(t.Context(), source)
	require.NoError(t, err)
	module, err := spirv.Parse(data)
	require.NoError(t, err)
	return module.Kernels[0].Name
}

func TestCacheNoticesEveryInput(t *testing.T) {
	t.Parallel()
	compiler, beside, elsewhere := newCompiler(t), t.TempDir(), t.TempDir()
	source := clc.Source{Path: filepath.Join(beside, "k.cl"), Text: []byte("kernel void NAME() {}")}
	for _, name := range []string{"a", "b"} {
		source.Options = []string{"-DNAME=" + name}
		assert.Equal(t, name, kernelName(t, compiler, source))
	}

	source.Text, source.Options = []byte("\ufeff#include \"name.h\"\r\nkernel void NAME() {}"), []string{"-I", elsewhere}
	for _, header := range [][2]string{{elsewhere, "first"}, {elsewhere, "edited"}, {beside, "shadowing"}} {
		require.NoError(t, os.WriteFile(filepath.Join(header[0], "name.h"), []byte("#define NAME "+header[1]), 0o644))
		assert.Equal(t, header[1], kernelName(t, compiler, source))
	}
}

func TestCacheIsUsedUnlessDamaged(t *testing.T) {
	t.Parallel()
	compiler, source := newCompiler(t), clc.Source{Path: "k.cl", Text: []byte("kernel void k() {}")}
	kernelName(t, compiler, source)
	entries, err := filepath.Glob(filepath.Join(compiler.CacheDir, "*"))
	require.NoError(t, err)
	require.Len(t, entries, 1)

	marked := time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes(entries[0], marked, marked))
	kernelName(t, compiler, source)
	info, err := os.Stat(entries[0])
	require.NoError(t, err)
	assert.True(t, marked.Equal(info.ModTime()), "the entry was written again")

	require.NoError(t, os.Truncate(entries[0], info.Size()-4))
	assert.Equal(t, "k", kernelName(t, compiler, source))
}

func TestLanguageVersion(t *testing.T) {
	t.Parallel()
	compiler := newCompiler(t)
	source := clc.Source{Path: "dir/my k.cl", Text: []byte("\nkernel void k(global int *p) { *p = work_group_reduce_add(1); }")}
	assert.Equal(t, "k", kernelName(t, compiler, source))

	source.Options = []string{"-cl-std=CL1.2"}
	_, err := compiler.Compile(t.Context(), source)
	var refusal *clc.BuildError
	require.ErrorAs(t, err, &refusal)
	assert.Contains(t, refusal.Log, "dir/my k.cl:2:")
}

func TestOptimisedCodeKeepsItsDebugInformation(t *testing.T) {
	t.Parallel()
	source := clc.Source{Path: "k.cl", Options: []string{"-O2", "-g"}, Text: []byte(`
		kernel void k(global int *p) {
			int triple = 3 * p[0], odd = p[1] | 1;
			p[2] = p[0] + p[1];
		}`)}
	assert.Equal(t, "k", kernelName(t, newCompiler(t), source))
}
