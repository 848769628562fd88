//go:build native

package native_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
	compiler "github.com/urmock/urmock/internal/test/dpcpp"
)

const (
	zeClient  = "level_zero/client.c"
	zeKernels = "testdata/level_zero/kernels.spv"
)

// buildC returns the binary of a C source in testdata.
func buildC(t testing.TB, source string, flags ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "program")
	succeed(t, command(t, "cc", append([]string{"-g", "-Wall", "-Werror", filepath.Join("testdata", source), "-o", binary}, flags...)...))
	return binary
}

func runWith(t *testing.T, env []string, args ...string) result {
	t.Helper()
	cmd := urmockRun(t, args...)
	cmd.Env = append(cmd.Env, env...)
	return execute(t, cmd)
}

// withRecentLoader returns the setting that makes a program use conda-forge's Level Zero loader,
// and not the system's.
func withRecentLoader(t testing.TB) string {
	t.Helper()
	return "LD_LIBRARY_PATH=" + filepath.Join(dpcpp, "lib") + ":" + compiler.LevelZeroLoader(t)
}

var loaderModes = []string{"", "ZE_ENABLE_LOADER_INTERCEPT=1", "ZE_ENABLE_TRACING_LAYER=1"}

func TestLevelZeroAsClientsUseItNow(t *testing.T) {
	t.Parallel()
	client := buildC(t, "level_zero/current.c", filepath.Join(compiler.LevelZeroLoader(t), "libze_loader.so.1"), "-Wl,--allow-shlib-undefined")
	for _, mode := range loaderModes {
		assert.Equal(t, result{stdout: "ok current\n"}, runWith(t, []string{withRecentLoader(t), mode}, "--leaks=all", client, zeKernels), mode)
	}
	failed := runWith(t, []string{withRecentLoader(t)}, client, zeKernels, "fail")
	assert.Contains(t, failed.stderr, "zeMemAllocDevice returned ZE_RESULT_ERROR_UNSUPPORTED_FEATURE: pNext leads to a struct of type 0x18")
	assert.Contains(t, failed.stderr, "zeContextSystemBarrier returned ZE_RESULT_ERROR_UNSUPPORTED_FEATURE")
}

func TestTheLevelZeroAdaptersAreToldOfALoaderThatIsTooOld(t *testing.T) {
	t.Parallel()
	r := runWith(t, nil, "--via", "level-zero", compile(t, "correct/usm_vector_add.cpp", withLines))
	assert.NotZero(t, r.status)
	assert.Contains(t, r.stderr, "need a newer libze_loader.so.1")
}

func TestTheRuntimesChoresThroughLevelZeroAreNotTheProgramsFault(t *testing.T) {
	t.Parallel()
	chores := compile(t, "runtime_chores.cpp", withLines)
	for _, a := range adapters {
		if a.via != "level-zero" {
			continue
		}
		for _, machine := range []string{"multi", "integrated"} {
			r := a.run(t, "--profile", machine, "--leaks=all", chores, "readers", "readers-in-two-contexts", "readers-on-two-devices", "image-readers")
			assert.Equal(t, result{stdout: "ok\n"}, r, "%s on %s", a.name, machine)
		}
		assert.Equal(t, result{stdout: "ok\n"}, a.run(t, "--leaks=all", chores, "rejected-launches"), a.name)
		assert.Contains(t, a.run(t, chores, "writing-reader").kinds(), "data-race", a.name)
	}
}

func TestLevelZero(t *testing.T) {
	t.Parallel()
	client := buildC(t, zeClient, "-lze_loader")
	t.Run("the system's loader", func(t *testing.T) { testLevelZero(t, client, "") })
	t.Run("a recent loader", func(t *testing.T) { testLevelZero(t, client, withRecentLoader(t)) })
}

func testLevelZero(t *testing.T, client, loader string) {
	t.Helper()
	runWith := func(t *testing.T, env []string, args ...string) result {
		t.Helper()
		return runWith(t, append(env, loader), args...)
	}

	t.Run("correct programs", func(t *testing.T) {
		for _, mode := range loaderModes {
			for _, schedule := range []string{"late", "eager", "random:1"} {
				r := runWith(t, []string{mode}, "--leaks=all", "--schedule", schedule, client, "compute", zeKernels)
				assert.Equal(t, result{stdout: "ok compute\n"}, r, mode, schedule)
			}
		}
		assert.Equal(t, result{stdout: "ok images\n"}, runWith(t, nil, "--leaks=all", client, "images", zeKernels))
		assert.Equal(t, result{stdout: "ok errors\n"}, runWith(t, nil, "--leaks=all", client, "errors"))
	})
	t.Run("the loader's tracers", func(t *testing.T) {
		r := runWith(t, []string{"ZE_ENABLE_TRACING_LAYER=1"}, "--leaks=all", client, "trace")
		assert.Equal(t, result{stdout: "tracer: waiting, while the fence says 1\ntracer: the wait gave 0\nok trace\n"}, r)
	})
	t.Run("defects", func(t *testing.T) {
		for job, c := range map[string]struct{ kind, line string }{
			"leak": {"leak", "&forgotten)"},
			"race": {"data-race", "zeCommandListAppendMemoryCopy(list, &copy"},
		} {
			r := runWith(t, nil, client, job)
			assert.Equal(t, launcher.StatusFindings, r.status)
			assert.Equal(t, []string{c.kind}, slices.Compact(r.kinds()), r.stderr)
			assert.Contains(t, r.stderr, lineOf(t, zeClient, c.line))
		}
	})
	t.Run("faults", func(t *testing.T) {
		r := runWith(t, nil, "--fail", "urUSMDeviceAlloc:1:OUT_OF_DEVICE_MEMORY", client, "leak")
		assert.Contains(t, r.stdout, "gave 0x70000003")
	})
	t.Run("hidden devices", func(t *testing.T) {
		const first, second = "urmock GPU 0: bus 1, 2 tiles\n", "urmock GPU 1: bus 2, 2 tiles\n"
		for mask, want := range map[string]string{"": first + second, "1,0": first + second, "1": second, "0.1": "urmock GPU 0: bus 1, 0 tiles\n"} {
			assert.Equal(t, result{stdout: want + "ok devices\n"}, runWith(t, []string{"ZE_AFFINITY_MASK=" + mask}, "--profile=multi", client, "devices"), mask)
		}
		assert.Equal(t, result{stdout: second + "ok devices\n"}, runWith(t, nil, "--profile=multi", "--force-gpu=1", client, "devices"))
		assert.Contains(t, runWith(t, []string{"ZE_AFFINITY_MASK=first"}, client, "devices").stderr, "ZE_AFFINITY_MASK")
	})
}

func TestManyThreadsOnLevelZeroAndHSA(t *testing.T) {
	t.Parallel()
	ring := buildC(t, "level_zero/threads.c", "-lze_loader", "-lpthread")
	for _, schedule := range []string{"late", "eager", "random:1"} {
		assert.Equal(t, result{stdout: "ok threads\n"}, runWith(t, nil, "--leaks=all", "--schedule", schedule, ring, zeKernels), schedule)
	}
	assert.Zero(t, runWith(t, nil, buildC(t, "hsa/threads.c", "-lhsa-runtime64", "-lpthread"), "100"))
}

// BenchmarkLevelZeroRounds times whole processes.
func BenchmarkLevelZeroRounds(b *testing.B) {
	binary := buildC(b, "level_zero/rounds.c", "-lze_loader")
	for _, job := range rounds {
		b.Run(strings.Join(job, "/"), func(b *testing.B) {
			measure(b, func() *exec.Cmd { return urmockRun(b, binary, job[0], job[1], zeKernels) })
		})
	}
}

func TestSYCLInteropWithLevelZero(t *testing.T) {
	t.Parallel()
	program := compile(t, "level_zero/interop.cpp", "-O0 -Wno-missing-field-initializers -lze_loader")
	for _, schedule := range []string{"late", "eager", "random:1"} {
		assert.Equal(t, result{stdout: "ok interop\n"}, runWith(t, nil, "--leaks=all", "--schedule", schedule, program, zeKernels), schedule)
	}
}

func TestHSA(t *testing.T) {
	t.Parallel()
	agents := buildC(t, "hsa/agents.c", "-lhsa-runtime64")
	const first, second = "GPU on bus 1\n", "GPU on bus 2\n"
	assert.Equal(t, result{stdout: "CPU\n" + first + second}, runWith(t, nil, "--profile=multi", agents))
	assert.Equal(t, result{stdout: "CPU\n" + second}, runWith(t, nil, "--profile=multi", "--force-gpu=1", agents))
	for list, want := range map[string]string{"": "", "1,0": second + first} {
		assert.Equal(t, result{stdout: "CPU\n" + want}, runWith(t, []string{"ROCR_VISIBLE_DEVICES=" + list}, "--profile=multi", agents), list)
	}

	driver := buildC(t, "hsa/kernel_driver.c", "-shared", "-fPIC")
	r := runWith(t, nil, "--profile=h100", "env", "LD_PRELOAD="+driver, "rocminfo")
	assert.Equal(t, result{stdout: r.stdout}, r)
	assert.Regexp(t, `(?s)Name:\s+NVIDIA H100.*Compute Unit:\s+132.*Segment:\s+GROUP.*spirv64.*\*\*\* Done`, r.stdout)
}

func TestTheStandInHasEachFunctionOfTheHSARuntime(t *testing.T) {
	t.Parallel()
	functions := func(library string) []string {
		symbols := succeed(t, command(t, "nm", "--dynamic", "--defined-only", library)).stdout
		return regexp.MustCompile(`\bhsa_\w+@@\w+`).FindAllString(symbols, -1)
	}
	installed := functions(strings.TrimSpace(succeed(t, command(t, "cc", "-print-file-name=libhsa-runtime64.so")).stdout))
	require.NotEmpty(t, installed)
	assert.Subset(t, functions(filepath.Join(bin, "liburmock.so")), installed)
}
