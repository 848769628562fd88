//go:build native && linux && cgo

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/libbuild"
	compiler "github.com/urmock/urmock/internal/test/dpcpp"
	"github.com/urmock/urmock/ur"
)

// The library is tested from child processes, as two Go runtimes disturb each other.
func TestURAdapter(t *testing.T) {
	dpcpp := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, dpcpp, "URMOCK_DPCPP must name the folder of DPC++")
	library := filepath.Join(t.TempDir(), "liburmock.so")
	source, err := filepath.Abs("../..")
	require.NoError(t, err)
	require.NoError(t, libbuild.Library{Source: source, Output: library}.Build(t.Context()))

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

// place is where a loader keeps a table, in slots from the first.
type place struct {
	table string
	slot  int
}

// upstreamLayout is that of upstream's ur_ddi.h in September 2025, in the order of the loader's calls.
func upstreamLayout() []place {
	return []place{
		{"Adapter", 0},
		{"BindlessImagesExp", 144},
		{"CommandBufferExp", 167},
		{"Context", 13},
		{"Enqueue", 90},
		{"EnqueueExp", 116},
		{"Event", 20},
		{"Kernel", 45},
		{"Mem", 76},
		{"MemoryExportExp", 189},
		{"PhysicalMem", 86},
		{"Platform", 7},
		{"Program", 28},
		{"ProgramExp", 42},
		{"Queue", 62},
		{"Sampler", 70},
		{"USM", 123},
		{"USMExp", 132},
		{"UsmP2PExp", 192},
		{"VirtualMem", 195},
		{"Device", 202},
	}
}

// grown returns the layout of a revision that has one more slot after the given one.
func grown(layout []place, slot int) []place {
	for i := range layout {
		if layout[i].slot > slot {
			layout[i].slot++
		}
	}
	return layout
}

func intelLayout() []place { return grown(upstreamLayout(), 116) }

// loaderWith returns a program with a loader that exports those names or, given none, is linked statically.
func loaderWith(t *testing.T, exports []string) string {
	t.Helper()
	dir := t.TempDir()
	names, loader, client := filepath.Join(dir, "names.c"), "testdata/other_loader.c", filepath.Join(dir, "client")
	if exports != nil {
		require.NoError(t, os.WriteFile(names, []byte("int "+strings.Join(exports, ", ")+";\n"), 0o600))
		build(t, "cc", "-shared", "-fPIC", loader, names, "-o", client+".so", "-ldl")
		loader = client + ".so"
	}
	build(t, "cc", "-s", "testdata/other_client.c", loader, "-o", client, "-ldl")
	return client
}

func testUnderOtherLoaders(t *testing.T, library string) {
	t.Helper()
	var all []string
	for _, f := range ur.Functions() {
		all = append(all, f.String())
	}
	shared, static := loaderWith(t, all), loaderWith(t, nil)
	load := func(client, version string, layout []place) (stdout, stderr string) {
		args := []string{library, version}
		for _, p := range layout {
			args = append(args, p.table, strconv.Itoa(p.slot))
		}
		return execute(t, nil, client, args...)
	}
	// The loader calls urAdapterGet, and then urEnqueueUSMDeviceAllocExp with null arguments.
	results := func(first, second ur.Result) string { return fmt.Sprintf("%d %d\n", uint32(first), uint32(second)) }
	served := results(0, ur.ErrInvalidNullPointer)

	for _, c := range []struct {
		client string
		layout []place
	}{{shared, upstreamLayout()}, {shared, intelLayout()}, {static, upstreamLayout()}} {
		stdout, stderr := load(c.client, "12", c.layout)
		assert.Equal(t, served, stdout)
		assert.Empty(t, stderr)
	}
	stdout, stderr := load(static, "12", intelLayout())
	assert.Equal(t, results(0, ur.ErrUnsupportedVersion), stdout)
	assert.Contains(t, stderr, "the order of its table EnqueueExp is not known")

	refuses := func(reason, client, version string, layout []place) {
		t.Helper()
		stdout, stderr := load(client, version, layout)
		assert.Equal(t, results(ur.ErrUnsupportedVersion, ur.ErrUnsupportedVersion), stdout, reason)
		assert.Contains(t, stderr, reason)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
	refuses("it asks for version 0.11", static, "11", upstreamLayout())
	refuses("it does not ask for the table Adapter first", static, "12", upstreamLayout()[1:])
	refuses("it did not ask for all tables", static, "12", slices.Delete(upstreamLayout(), 9, 10))
	refuses("it lacks urAdapterGet.", loaderWith(t, all[1:]), "12", intelLayout())
	refuses("it has urEnqueueKernelLaunchWithArgsExp", loaderWith(t, append(all, "urEnqueueKernelLaunchWithArgsExp")), "12", intelLayout())
	for _, p := range upstreamLayout() {
		// A slot more in EnqueueExp is Intel's layout, and the size of the last table does not show.
		if p.table != "EnqueueExp" && p.table != "Device" {
			refuses("it lays its tables out otherwise", static, "12", grown(upstreamLayout(), p.slot))
			refuses("it lays its tables out otherwise", shared, "12", grown(intelLayout(), p.slot+1))
		}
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
