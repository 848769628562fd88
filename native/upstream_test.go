//go:build native

package native_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/test/dpcpp"
)

func TestUpstreamsHelpersWorkOnBothBackEnds(t *testing.T) {
	t.Parallel()
	folder, err := dpcpp.Folder()
	require.NoError(t, err)
	library, err := launcher.FindLibrary(t.Context(), os.Stderr)
	require.NoError(t, err)
	binary := filepath.Join(t.TempDir(), "helpers")
	// The loader comes first, so its urLoaderConfigSetMockingEnabled is the one that a plain call would find.
	output, err := exec.CommandContext(t.Context(), "c++", "-std=c++17", "-Wall", "-Wextra", "-Werror", programs+"/upstream/helpers.cpp", "-o", binary,
		"-I../include", "-isystem", filepath.Join(folder, "include"), "-L", filepath.Join(folder, "lib"), "-lur_loader",
		library, "-Wl,-rpath,"+filepath.Dir(library)).CombinedOutput()
	require.NoError(t, err, "%s", output)

	for _, mode := range []string{"mocking", "simulating"} {
		output, err := exec.CommandContext(t.Context(), binary, mode).CombinedOutput()
		assert.NoError(t, err, mode)
		assert.Equal(t, "done\n", string(output), mode)
	}
}

func TestTheEnvironmentChoosesTheBackEndOfAProgramWithNoTest(t *testing.T) {
	t.Parallel()
	library, err := launcher.FindLibrary(t.Context(), os.Stderr)
	require.NoError(t, err)
	for backend, want := range map[string]string{"Dummy": "usm 1,", "sim": "usm 7,", "other": `want sim or dummy, not "other"`} {
		cmd := exec.CommandContext(t.Context(), dpcpp.Compile(t, programs+"/scripted.cpp", "-O1"), "work")
		cmd.Env = append(runtimes.Environment(os.Environ(), library), "URMOCK_BACKEND="+backend)
		output, _ := cmd.CombinedOutput() // The output tells the outcomes apart.
		assert.Contains(t, string(output), want)
	}
}
