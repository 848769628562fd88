//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mixedMachine has Level Zero first, and two platforms that SYCL takes for OpenCL's.
const mixedMachine = `version: 1
platforms:
  - {backend: level_zero, devices: [{type: gpu, name: first}, {type: gpu, name: second}]}
  - {backend: opencl, devices: [{type: cpu, name: third}]}
  - {backend: cuda, devices: [{type: gpu, name: fourth}]}
`

func writeMixedMachine(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mixed.yaml")
	require.NoError(t, os.WriteFile(path, []byte(mixedMachine), 0o600))
	return path
}

func TestSelectorsNumberEachBackendFromZero(t *testing.T) {
	t.Parallel()
	machine, names := writeMixedMachine(t), regexp.MustCompile(`first|second|third|fourth`)
	list := func(env ...string) []string {
		r := runWith(t, env, "--profile", machine, filepath.Join(dpcpp, "bin", "sycl-ls"))
		assert.Empty(t, r.kinds(), r.stderr)
		return names.FindAllString(r.stdout, -1)
	}
	for selector, want := range map[string][]string{
		"level_zero:1": {"second"},
		"opencl:0":     {"third"},
		"opencl:1":     {"fourth"},
		"opencl:2":     nil,
		"*:0":          {"first", "third"},
		"!opencl:0":    {"first", "second", "fourth"},
	} {
		assert.Equal(t, want, list("ONEAPI_DEVICE_SELECTOR="+selector), selector)
	}
	assert.Equal(t, []string{"first", "second", "third", "fourth"}, list("UR_ENABLE_LOADER_INTERCEPT=1"),
		"a loader that takes one adapter from a library loses no device")
}

func TestNativeHandlesAreThoseOfTheObjectsBackend(t *testing.T) {
	t.Parallel()
	r := runWith(t, []string{"ONEAPI_DEVICE_SELECTOR=opencl:0"}, "--profile=multi", compile(t, "opencl/interop.cpp", withLines+" -lOpenCL"))
	assert.Equal(t, result{stdout: "SYCL first: 100 12\nOpenCL first: 20 10\n"}, r)
}
