//go:build native && linux && cgo

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	compiler "github.com/urmock/urmock/internal/dpcpp"
	"github.com/urmock/urmock/ur"
)

// The library is tested from child processes, as two Go runtimes disturb each other.
func TestURAdapter(t *testing.T) {
	dpcpp := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, dpcpp, "URMOCK_DPCPP must name the folder of DPC++")
	library := filepath.Join(t.TempDir(), "liburmock.so")
	build(t, "go", "build", "-buildmode=c-shared", "-o", library, ".")

	t.Run("under the loader", func(t *testing.T) { testUnderTheLoader(t, library, dpcpp) })
	t.Run("under other loaders", func(t *testing.T) { testUnderOtherLoaders(t, library) })
}

func testUnderTheLoader(t *testing.T, library, dpcpp string) {
	t.Helper()
	client, lib := compiler.CompileClient(t, "testdata/client.c"), filepath.Join(dpcpp, "lib")
	alone := "UR_ADAPTERS_FORCE_LOAD=" + library

	for name, c := range map[string]struct {
		env      []string
		adapters int
	}{
		"alone":                 {[]string{alone}, 1},
		"intercepted":           {[]string{alone, "UR_ENABLE_LOADER_INTERCEPT=1"}, 1},
		"beside a real adapter": {[]string{alone + "," + filepath.Join(lib, "libur_adapter_opencl.so.0")}, 2},
		"under layers":          {[]string{alone, "UR_ENABLE_LAYERS=UR_LAYER_FULL_VALIDATION,UR_LAYER_TRACING"}, 1},
	} {
		stdout, stderr := execute(t, c.env, client)
		assert.Equal(t, fmt.Sprintf("ok on %d\n", c.adapters), stdout, name)
		assert.NotContains(t, stderr, "urmock:", name)
	}

	stdout, stderr := execute(t, []string{alone, "UR_ENABLE_LOADER_INTERCEPT=1"}, client, "misuse")
	assert.Equal(t, "ok on 1\n", stdout)
	assert.Contains(t, stderr, "urmock: out-of-bounds: urQueueCreate was given device memory where it needs host memory")
	assert.Contains(t, stderr, "urmock: out-of-bounds: urEnqueueUSMMemcpy on queue#1 writes bytes 0 to 65535 of host memory, but no memory is mapped there")
	assert.Contains(t, stderr, "urmock: use-after-free: urEventRetain: event#1 was already released")
}

func testUnderOtherLoaders(t *testing.T, library string) {
	t.Helper()
	var all []string
	for _, f := range ur.Functions() {
		all = append(all, f.String())
	}
	for _, c := range []struct {
		exports         []string
		version, offset string
		refusal         string
	}{
		{all, "12", "144", ""},
		{all, "12", "145", ""},
		{all, "11", "145", "it asks for another version"},
		{all, "12", "150", "it lays its tables out otherwise"},
		{all[1:], "12", "145", "it lacks urAdapterGet."},
		{append([]string{"urEnqueueKernelLaunchWithArgsExp"}, all...), "12", "145", "it has urEnqueueKernelLaunchWithArgsExp"},
	} {
		dir := t.TempDir()
		names, loader, client := filepath.Join(dir, "names.c"), filepath.Join(dir, "loader.so"), filepath.Join(dir, "client")
		require.NoError(t, os.WriteFile(names, []byte("int "+strings.Join(c.exports, ", ")+";\n"), 0o600))
		build(t, "cc", "-shared", "-fPIC", "testdata/other_loader.c", names, "-o", loader, "-ldl")
		build(t, "cc", "testdata/other_client.c", loader, "-o", client)

		stdout, stderr := execute(t, nil, client, library, c.version, c.offset)
		if c.refusal == "" {
			assert.Equal(t, "result 0, table filled\n", stdout)
			assert.Empty(t, stderr)
			continue
		}
		assert.Equal(t, fmt.Sprintf("result %d, table empty\n", uint32(ur.ErrUnsupportedVersion)), stdout)
		assert.Equal(t, 1, strings.Count(stderr, c.refusal), stderr)
	}
}

func build(t *testing.T, tool string, args ...string) {
	t.Helper()
	output, err := exec.Command(tool, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// execute runs a program that must not crash. Its findings may set its exit status.
func execute(t *testing.T, env []string, program string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), &out, &errs
	err := cmd.Run()
	require.True(t, cmd.ProcessState != nil && cmd.ProcessState.Exited(), "%v\n%s%s", err, &out, &errs)
	return out.String(), errs.String()
}
