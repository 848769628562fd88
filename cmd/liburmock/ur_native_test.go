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

	"github.com/urmock/urmock/internal/cabi/abi"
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

// load runs a program from [loaderWith] as a loader with the tables of a revision.
func load(t *testing.T, client, library string, r *abi.Revision, env ...string) (stdout, stderr string) {
	t.Helper()
	for slot, form := range r.Forms() {
		env = append(env, fmt.Sprintf("%v=%d", form, slot))
	}
	// A loader asks for the adapter's own table first, wherever that lies.
	rank := strings.NewReplacer("Adapter", "", "Global", "")
	byRank := func(a, b *abi.Table) int { return strings.Compare(rank.Replace(a.Name), rank.Replace(b.Name)) }
	args := []string{library, fmt.Sprint(r.Version)}
	for _, table := range slices.SortedFunc(slices.Values(r.Tables), byRank) {
		start, _ := r.Place(table.Name)
		args = append(args, table.Name, strconv.Itoa(start))
	}
	return execute(t, env, client, args...)
}

func namesIn(r *abi.Revision) (names []string) {
	for _, form := range r.Forms() {
		names = append(names, form.String())
	}
	return names
}

func testUnderOtherLoaders(t *testing.T, library string) {
	t.Helper()
	revisions, err := abi.Known("")
	require.NoError(t, err)
	static := loaderWith(t, nil)
	for _, r := range revisions {
		for _, client := range []string{static, loaderWith(t, namesIn(r))} {
			stdout, stderr := load(t, client, library, r)
			assert.Equal(t, strings.Repeat("0 ", 9), stdout, r.Name)
			assert.Empty(t, stderr, r.Name)
		}
	}

	refuses := func(reason, client string, r *abi.Revision, env ...string) {
		t.Helper()
		stdout, stderr := load(t, client, library, r, env...)
		assert.Equal(t, fmt.Sprint(uint32(ur.ErrUnsupportedVersion), " "), stdout, reason)
		assert.Contains(t, stderr, reason)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
	newest := revisions[len(revisions)-1]
	grown := &abi.Revision{Version: newest.Version, Tables: slices.Clone(newest.Tables)}
	grown.Tables[1] = &abi.Table{Name: grown.Tables[1].Name, Slots: append(slices.Clone(grown.Tables[1].Slots), 0)}
	refuses("no known revision has its table", static, grown)
	refuses("it asks for version 0.13", static, &abi.Revision{Version: 13, Tables: newest.Tables})
	refuses("it did not ask for all tables", static, &abi.Revision{Version: 12, Tables: newest.Tables[:len(newest.Tables)-1]})
	refuses("it lacks urAdapterGet,", loaderWith(t, namesIn(newest)[1:]), newest)
	refuses("URMOCK_UR_REVISION: unknown revision", static, newest, "URMOCK_UR_REVISION=2026")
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
