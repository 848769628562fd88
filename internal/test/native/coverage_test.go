//go:build native

package native_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/urmock"
)

// covered runs a command under "urmock run --coverage", and returns the one source that it covers.
func covered(t *testing.T, args ...string) (result, *coverage.File) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "kernels.info")
	r := execute(t, urmockRun(t, append([]string{"--coverage", name, "--"}, args...)...))
	profile, err := coverage.ReadFile(name)
	require.NoError(t, err, r.stderr)
	require.Len(t, profile.Files, 1, "headers are left out")
	succeed(t, command(t, "genhtml", "--branch-coverage", "-o", t.TempDir(), name))
	return r, slices.Collect(maps.Values(profile.Files))[0]
}

func TestCoverageOfSYCLIsExact(t *testing.T) {
	t.Parallel()
	// Each kernel has a module of its own, so the runtime never hands over the one that is not launched.
	binary := compile(t, "covered.cpp", unoptimized+" -fsycl-device-code-split=per_kernel")
	for name, c := range map[string]struct {
		command []string
		runs    uint64
	}{
		"one process":    {[]string{binary}, 1},
		"two processes":  {[]string{"sh", "-c", `"$0" & "$0"; wait`, binary}, 2},
		"one that dies ": {[]string{binary, "crash"}, 1},
	} {
		r, file := covered(t, c.command...)
		assert.Contains(t, r.stderr, "never launched: main::Never\n", name)
		for text, hits := range map[string]uint64{"x + x": 128, "// negative": 14, "// positive": 114, "// one line": 192, "int sum": 64, "// never": 0} {
			_, number, _ := strings.Cut(lineOf(t, "covered.cpp", text), ":")
			line, err := strconv.Atoi(number)
			require.NoError(t, err)
			require.Contains(t, file.Lines, line, "%s: %s", name, text)
			assert.Equal(t, c.runs*hits, file.Lines[line].Hits, "%s: %s", name, text)
		}
	}
}

func TestCoverageSaysWhenKernelsHaveNoLines(t *testing.T) {
	t.Parallel()
	r := execute(t, urmockRun(t, "--coverage-min=1", compile(t, "covered.cpp", optimized)))
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.stderr, "no line information, so compile with -O0 -g: main::Never, ")
}

func TestCoverageKeepsOpenCLSourcesThatAreStrings(t *testing.T) {
	t.Parallel()
	_, file := covered(t, compileOpenCL(t, "small"))
	assert.Contains(t, file.Text, "kernel void square")
	assert.EqualValues(t, 1024, file.Lines[1].Hits)
}

func TestARecorderCountsANativeProgram(t *testing.T) {
	t.Setenv("URMOCK_LIBRARY", filepath.Join(bin, "liburmock.so"))
	var recorder coverage.Recorder
	cmd := native.Command(urmock.New(t, urmock.WithCoverage(&recorder)), compileOpenCL(t, "small"))
	cmd.Stderr = os.Stderr
	require.NoError(t, cmd.Run())
	assert.Equal(t, coverage.Traffic{Read: 8192, Written: 4096}, recorder.Profile().Kernels["square"].Total.Global)
}
