//go:build native

package native_test

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
)

// adapter is a way through one of the runtime's own adapters.
type adapter struct {
	name, via string
	// env is added to the program's environment.
	env []string
}

var adapters = []adapter{
	{name: "opencl", via: "opencl"},
	{name: "level-zero", via: "level-zero"},
	{name: "level-zero-v2", via: "level-zero", env: []string{"UR_LOADER_USE_LEVEL_ZERO_V2=1"}},
}

func (a adapter) run(t *testing.T, args ...string) result {
	t.Helper()
	cmd := urmockRun(t, append([]string{"--via", a.via}, args...)...)
	cmd.Env = append(append(cmd.Env, withRecentLoader(t)), a.env...)
	return execute(t, cmd)
}

// eachAdapter runs a check for each adapter and each source in some folders.
func eachAdapter(t *testing.T, check func(t *testing.T, a adapter, source string), folders ...string) {
	t.Helper()
	for _, folder := range folders {
		for _, source := range sources(t, folder) {
			t.Run(source, func(t *testing.T) {
				t.Parallel()
				for _, a := range adapters {
					t.Run(a.name, func(t *testing.T) { check(t, a, source) })
				}
			})
		}
	}
}

func TestCorrectProgramsPassThroughAdapters(t *testing.T) {
	t.Parallel()
	eachAdapter(t, func(t *testing.T, a adapter, source string) {
		if a.via == "opencl" && source == "applications/heat_graph.cpp" && !openCLAdapterCopiesInGraphs(t) {
			t.Skip("the OpenCL adapter of this release refuses a graph that copies USM")
		}
		binary := compile(t, source, withLines)
		r := a.run(t, "--leaks=all", binary)
		assert.Equal(t, result{stdout: r.stdout}, r)
		assert.Contains(t, r.stdout, ok(binary).stdout)
	}, "correct", "applications")
}

func openCLAdapterCopiesInGraphs(t *testing.T) bool {
	t.Helper()
	image, err := os.ReadFile(filepath.Join(dpcpp, "lib", "libur_adapter_opencl.so.0"))
	require.NoError(t, err)
	return bytes.Contains(image, []byte("clCommandSVMMemcpyKHR"))
}

func TestDefectsAreFoundThroughAdapters(t *testing.T) {
	t.Parallel()
	eachAdapter(t, func(t *testing.T, a adapter, source string) {
		text, err := os.ReadFile(filepath.Join("testdata", source))
		require.NoError(t, err)
		first, _, _ := strings.Cut(string(text), "\n")
		for _, flags := range slices.DeleteFunc(builds(), func(flags string) bool { return flags == optimized }) {
			r := a.run(t, "--leaks=all", compile(t, source, flags))
			assert.Equal(t, launcher.StatusFindings, r.status, flags)
			assert.Equal(t, []string{strings.TrimPrefix(first, "// defect: ")}, slices.Compact(r.kinds()), r.stderr)
			assert.Regexp(t, `enqueued at\n\s+\S*`+filepath.Base(source)+`:\d+ \(main\)`, r.stderr)
		}
	}, "defects")
}

func TestAdaptersTakeAnyMachineAndItsSelector(t *testing.T) {
	t.Parallel()
	binary := compile(t, "applications/several_devices.cpp", withLines)
	for _, a := range adapters {
		for _, machine := range []string{"integrated", "multi", "h100"} {
			assert.Equal(t, ok(binary), a.run(t, "--profile", machine, binary), "%s on %s", a.name, machine)
		}
		a.env = append(slices.Clone(a.env), "ONEAPI_DEVICE_SELECTOR=level_zero:1")
		listing := a.run(t, "--profile", "multi", filepath.Join(dpcpp, "bin", "sycl-ls"))
		assert.Equal(t, 1, strings.Count(listing.stdout, "["+strings.ReplaceAll(a.via, "-", "_")+":gpu]"), listing)
		a.env = append(a.env, "ONEAPI_DEVICE_SELECTOR=!opencl:*")
		listing = a.run(t, "--profile", "multi", filepath.Join(dpcpp, "bin", "sycl-ls"))
		assert.Equal(t, 2, strings.Count(listing.stdout, "urmock GPU"), listing)
		assert.NotContains(t, listing.stdout, "urmock CPU")
	}
}

// withUnknownLoader makes a command use a DPC++ whose loader no release has had: it is the
// installed one, but asks its adapters for one table under another name.
func withUnknownLoader(t *testing.T) func(*exec.Cmd) *exec.Cmd {
	t.Helper()
	const loader, getter, renamed = "libur_loader.so.0", "urGetPhysicalMemProcAddrTable", "urGetTimeMachineProcAddrTable"
	installed, folder := filepath.Join(dpcpp, "lib"), filepath.Join(t.TempDir(), "lib")
	require.NoError(t, os.Mkdir(folder, 0o777))
	entries, err := os.ReadDir(installed)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.Name() != loader {
			require.NoError(t, os.Symlink(filepath.Join(installed, entry.Name()), filepath.Join(folder, entry.Name())))
		}
	}
	image, err := os.ReadFile(filepath.Join(installed, loader))
	require.NoError(t, err)
	parsed, err := elf.NewFile(bytes.NewReader(image))
	require.NoError(t, err)
	section := parsed.Section(".rodata")
	constants := image[section.Offset:][:section.Size]
	require.True(t, bytes.Contains(constants, []byte(getter)))
	copy(constants, bytes.ReplaceAll(constants, []byte(getter), []byte(renamed)))
	require.NoError(t, os.WriteFile(filepath.Join(folder, loader), image, 0o777))
	return func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+folder)
		return cmd
	}
}

func TestAnUnknownLoaderGoesThroughAnAdapter(t *testing.T) {
	t.Parallel()
	unknown := withUnknownLoader(t)
	correct, defective := compile(t, "correct/usm_vector_add.cpp", withLines), compile(t, "defects/usm_overrun.cpp", withLines)

	t.Run("as children of a script, which runs once", func(t *testing.T) {
		report := filepath.Join(t.TempDir(), "report.json")
		r := succeed(t, unknown(urmockRun(t, "--report", report, "sh", "-c", `echo start && "$0" && "$0"`, correct)))
		assert.Equal(t, "start\n"+strings.Repeat(ok(correct).stdout, 2), r.stdout)
		assert.Regexp(t, `^urmock run: the UR loader of \S+libsycl\S+ is not known, so it runs as with --via \S+: [^\n]+\n$`, r.stderr)
		verdict := readReport(t, report)
		assert.Len(t, verdict.Processes, 2)
		assert.Len(t, verdict.Detours, 1)
	})
	t.Run("beside a known one", func(t *testing.T) {
		r := succeed(t, unknown(urmockRun(t, "sh", "-c", `"$0" && LD_LIBRARY_PATH="$1" "$0"`, correct, filepath.Join(dpcpp, "lib"))))
		assert.Equal(t, 1, strings.Count(r.stderr, "is not known"), r.stderr)
	})
	t.Run("with a selector", func(t *testing.T) {
		cmd := unknown(urmockRun(t, correct))
		cmd.Env = append(cmd.Env, "ONEAPI_DEVICE_SELECTOR=*:gpu")
		assert.Equal(t, ok(correct).stdout, succeed(t, cmd).stdout)
	})
	t.Run("with its defects found", func(t *testing.T) {
		assert.Equal(t, []string{"out-of-bounds"}, execute(t, unknown(urmockRun(t, defective))).kinds())
	})
	t.Run("unless told not to", func(t *testing.T) {
		r := execute(t, unknown(urmockRun(t, "--via", "ur", correct)))
		assert.NotZero(t, r.status)
		assert.Contains(t, r.stderr, "cannot serve the UR loader")
	})
}
