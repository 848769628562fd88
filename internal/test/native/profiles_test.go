//go:build native

package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASYCLProgramFailsWhereTheGPUWouldMakeIt(t *testing.T) {
	t.Parallel()
	binary := compile(t, "profiles/limits.cpp", optimized)
	for name, c := range map[string]struct {
		refuses, architecture string
		hostAtomics           bool
	}{
		"arc-a770": {"group-2048 local-128K local-256K fp64 device-4G shared-4G", "intel_gpu_acm_g10", false},
		"max-1100": {"group-2048 local-256K sub-group-8", "intel_gpu_pvc", false},
		"uhd-770":  {"group-1024 group-2048 local-128K local-256K fp64 device-4G shared-4G", "intel_gpu_adl_s", true},
		"small":    {"group-512 group-1024 group-2048 local-128K local-256K device-4G shared-4G", "intel_gpu_pvc", true},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, strings.Fields(c.refuses), byVerb(succeed(t, urmockRun(t, "--profile", name, binary)).stdout)["refuses"])
			atomics := execute(t, urmockRun(t, "--profile", name, binary, "atomics"))
			assert.Equal(t, c.hostAtomics, !slices.Contains(atomics.kinds(), "invalid-access"), atomics.stderr)
			listed := succeed(t, urmockRun(t, "--profile", name, filepath.Join(dpcpp, "bin", "sycl-ls"), "--verbose"))
			assert.Contains(t, listed.stdout, "Architecture: "+c.architecture)
		})
	}
}

func TestTheLineThatNeedsDoubleIsNamedWhenSYCLRefusesAKernel(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/profiles/precision.cpp")
	require.NoError(t, err)
	line := func(comment string) string {
		before, _, found := strings.Cut(string(text), "// "+comment+"\n")
		require.True(t, found, comment)
		return fmt.Sprintf(`\n +\S*precision.cpp:%d `, 1+strings.Count(before, "\n"))
	}
	const needs = ` needs double precision \(fp64\), which Intel\(R\) Arc\(TM\) A770 Graphics lacks`
	for _, flags := range []string{withLines, unoptimized} {
		binary := compile(t, "profiles/precision.cpp", flags)
		run := func(what string) result { return execute(t, urmockRun(t, "--profile=arc-a770", binary, what)) }

		uncaught := run("first")
		assert.Contains(t, uncaught.stderr, "Required aspect fp64 is not supported")
		assert.Regexp(t, `built no kernel.*`+line("submits first")+`.*\n.*kernel \S*Shrink`+needs+line("tenth"), uncaught.stderr)
		assert.Equal(t, 1, strings.Count(uncaught.stderr, "Shrink needs"), uncaught.stderr)

		caught := run("caught")
		assert.Regexp(t, `built no kernel.*`+line("submits second")+`.*\n.*kernel \S*Wave`+needs+line("wave"), caught.stderr)
		assert.Equal(t, 1, strings.Count(caught.stderr, "built no kernel"), caught.stderr)

		// This fails for a reason of its own, and never submits a kernel that the device cannot run.
		assert.Equal(t, result{status: 3}, run("guarded"))
	}
	bare := execute(t, urmockRun(t, "--profile=arc-a770", compile(t, "profiles/precision.cpp", optimized), "first"))
	assert.Regexp(t, `kernel \S*Shrink`+needs, bare.stderr)
}

func TestOpenCLFailsToBuildWhatNeedsDouble(t *testing.T) {
	t.Parallel()
	const script = `
import sys, pyopencl as cl
code = open(sys.argv[1], "rb").read()
cl.Program(cl.create_some_context(interactive=False), code if sys.argv[1].endswith("spv") else code.decode()).build()`
	for file, line := range map[string]string{"features.spv": `kernel doubles needs double precision.*\n.*features.cl:6`, "features.cl": `:5:.*double`} {
		path := filepath.Join("..", "..", "..", "sim", "testdata", file)
		r := execute(t, urmockRun(t, "--profile=uhd-770", "/usr/bin/python3", "-c", script, path))
		assert.Contains(t, r.stderr, "BUILD_PROGRAM_FAILURE")
		assert.Regexp(t, `urmock run: .*(?s:.*)`+line, r.stderr)
		succeed(t, urmockRun(t, "--profile=max-1100", "/usr/bin/python3", "-c", script, path))
	}
}
