//go:build native

package clc_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/clc"
)

// countCompilations has a compiler count the times that it does more than preprocess.
func countCompilations(t *testing.T, compiler *clc.Compiler) (count *int) {
	count = new(int)
	compiler.Run = func(line []string, input []byte) ([]byte, []byte, int, error) {
		if !slices.Contains(line, "-E") {
			*count++
		}
		var log bytes.Buffer
		command := exec.CommandContext(t.Context(), line[0], line[1:]...)
		command.Stdin, command.Stderr = bytes.NewReader(input), &log
		output, _ := command.Output()
		return output, log.Bytes(), command.ProcessState.ExitCode(), nil
	}
	return count
}

func TestAFailingSourceIsNotCompiledAgain(t *testing.T) {
	t.Parallel()
	compiler := newCompiler(t)
	count := countCompilations(t, compiler)
	for _, source := range []clc.Source{
		{Text: []byte("typo")},
		{Text: []byte(`#include "a.h"`), Headers: []clc.Header{{Name: "a.h", Text: "typo"}}},
	} {
		source.Path, source.Target = "k.cl", &clc.Target{Version: 300}
		_, first := compiler.Compile(t.Context(), source)
		require.ErrorContains(t, first, "typo")
		*count = 0
		_, again := compiler.Compile(t.Context(), source)
		assert.Equal(t, first, again)
		assert.Zero(t, *count)
	}
}

func TestAFailureThatMayPassIsNotKept(t *testing.T) {
	t.Parallel()
	compiler, folder := newCompiler(t), t.TempDir()
	source := clc.Source{Path: filepath.Join(folder, "k.cl"), Text: []byte("#include \"late.h\"\nkernel void k() {}")}
	_, err := compiler.Compile(t.Context(), source)
	require.ErrorContains(t, err, "late.h")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "late.h"), nil, 0o600))
	assert.Equal(t, "k", kernelName(t, compiler, source))

	source.Text = []byte("kernel void killed() {}")
	compiler.Run = func([]string, []byte) ([]byte, []byte, int, error) { return nil, nil, -1, nil }
	_, err = compiler.Compile(t.Context(), source)
	require.Error(t, err)
	compiler.Run = nil
	assert.Equal(t, "killed", kernelName(t, compiler, source))
}
