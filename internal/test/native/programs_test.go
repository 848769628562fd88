//go:build native

package native_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/profile"
)

func sources(t testing.TB, folder string) (paths []string) {
	entries, err := os.ReadDir(filepath.Join("testdata", folder))
	require.NoError(t, err)
	require.NotEmpty(t, entries)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths
}

// builds returns the ways to build each program. Compiling takes nearly all of the time, so
// with -short there is one. That is how the older releases of DPC++ are tested.
func builds() []string {
	if testing.Short() {
		return []string{withLines}
	}
	return []string{optimized, withLines, unoptimized}
}

// eachRun runs a program under each schedule, built in each way.
func eachRun(t *testing.T, source string, check func(t *testing.T, flags string, r result)) {
	for _, flags := range builds() {
		for _, schedule := range []string{"late", "eager", "random:1", "random:2"} {
			t.Run(flags+" "+schedule, func(t *testing.T) {
				check(t, flags, execute(t, urmockRun(t, "--leaks=all", "--schedule", schedule, compile(t, source, flags))))
			})
		}
	}
}

func ok(binary string) result { return result{stdout: "ok " + filepath.Base(binary) + "\n"} }

func TestCorrectProgramsPass(t *testing.T) {
	t.Parallel()
	for _, source := range append(sources(t, "correct"), sources(t, "applications")...) {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			binary := compile(t, source, builds()[0])
			// The real device of an older release cannot run every program.
			var onCPU result
			if !testing.Short() {
				onCPU = succeed(t, command(t, binary))
			}
			eachRun(t, source, func(t *testing.T, _ string, r result) {
				assert.Equal(t, result{stdout: r.stdout}, r)
				assert.Contains(t, r.stdout, ok(binary).stdout)
				if !testing.Short() {
					// On the real device, work-items print in whichever order they ran.
					assert.ElementsMatch(t, strings.Split(onCPU.stdout, "\n"), strings.Split(r.stdout, "\n"))
				}
			})
			t.Run("passes", func(t *testing.T) {
				verifyKernels(t, binary)
				if !testing.Short() {
					verifyKernels(t, compile(t, source, unoptimized))
				}
			})
		})
	}
}

func TestDefectsAreFound(t *testing.T) {
	t.Parallel()
	for _, source := range sources(t, "defects") {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("testdata", source))
			require.NoError(t, err)
			first, _, _ := strings.Cut(string(text), "\n")
			eachRun(t, source, func(t *testing.T, flags string, r result) {
				assert.Equal(t, launcher.StatusFindings, r.status)
				assert.Equal(t, []string{strings.TrimPrefix(first, "// defect: ")}, slices.Compact(r.kinds()), r.stderr)
				place := filepath.Base(source) + `:\d+`
				if flags == optimized {
					place = `\+0x\w+`
				}
				assert.Regexp(t, `enqueued at\n\s+\S*`+place+` \(main\)`, r.stderr)
			})
		})
	}
}

func TestEveryVendorIsAccepted(t *testing.T) {
	t.Parallel()
	binary, profiles := compile(t, "applications/several_devices.cpp", optimized), []string{"default", "integrated", "multi", "h100"}
	for _, platform := range []string{"backend: cuda", "backend: hip", "backend: opencl\n    name: AMD Accelerated Parallel Processing"} {
		file := filepath.Join(t.TempDir(), "machine.yaml")
		require.NoError(t, os.WriteFile(file, []byte("version: 1\nplatforms:\n  - "+platform+"\n    devices:\n      - vendor_id: 0x1002\n"), 0o666))
		profiles = append(profiles, file)
	}
	for _, name := range profiles {
		assert.Equal(t, ok(binary), execute(t, urmockRun(t, "--profile", name, binary)), name)
	}
}

func TestOnlyTheSimulatedMachineIsListed(t *testing.T) {
	t.Parallel()
	lister := filepath.Join(dpcpp, "bin", "sycl-ls")
	for _, name := range profile.Names() {
		machine, err := profile.Named(name)
		require.NoError(t, err)
		r := succeed(t, urmockRun(t, "--profile", name, "sh", "-c", `"$0" --verbose`, lister))
		assert.Equal(t, len(machine.Devices()), strings.Count(r.stdout, "Aspects"), r.stdout)
		for _, device := range machine.Devices() {
			assert.Contains(t, r.stdout, "Name              : "+device.String())
		}
		assert.Empty(t, r.kinds())
	}
}

func readReport(t *testing.T, name string) (v launcher.Verdict) {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &v))
	return v
}

func TestInstrumentedBuildDeliversAnnotations(t *testing.T) {
	t.Parallel()
	binary := compile(t, "correct/atomic_histogram.cpp", "-O2 -fsycl-instrument-device-code")
	report := filepath.Join(t.TempDir(), "report.json")
	cmd := urmockRun(t, "--report", report, binary)
	cmd.Env = append(cmd.Env, "INTEL_ENABLE_OFFLOAD_ANNOTATIONS=1")
	require.Equal(t, ok(binary), execute(t, cmd))

	counts := readReport(t, report).Processes[0].Annotations
	assert.Len(t, counts, 6)
	assert.Equal(t, counts[string(itt.Start)], counts[string(itt.Finish)])
}

func TestProgramWithoutSPIRVIsToldHowToRebuild(t *testing.T) {
	t.Parallel()
	r := execute(t, urmockRun(t, compile(t, "correct/usm_vector_add.cpp", "-O2 -fsycl-targets=spir64_x86_64")))
	assert.NotZero(t, r.status)
	assert.Contains(t, r.stderr, "rebuild it with spir64 among its -fsycl-targets")

	both := compile(t, "correct/usm_vector_add.cpp", "-O2 -fsycl-targets=spir64_x86_64,spir64")
	assert.Equal(t, ok(both), execute(t, urmockRun(t, both)))
}
