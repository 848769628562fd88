//go:build native

package native_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/profile"
)

func compileOpenCL(t testing.TB, name string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), name)
	succeed(t, command(t, "cc", "-g", filepath.Join("testdata", "opencl", name+".c"), "-o", binary, "-lOpenCL", "-lpthread"))
	return binary
}

// onPoCL returns what a command prints with PoCL as the only driver.
func onPoCL(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := command(t, name, args...)
	cmd.Env = append(cmd.Env, "OCL_ICD_VENDORS=pocl.icd", "LD_LIBRARY_PATH=")
	return succeed(t, cmd).stdout
}

func TestClinfoMeetsNoError(t *testing.T) {
	for _, name := range profile.Names() {
		report := succeed(t, urmockRun(t, "--profile", name, "--leaks=all", "clinfo")).stdout
		assert.NotRegexp(t, `<.*error.*>`, report, name)
		assert.Contains(t, report, "Preferred work group size multiple (kernel)", name)
	}
}

func TestOpenCLProgramsPrintWhatTheyDoOnPoCL(t *testing.T) {
	for _, name := range []string{"small", "objects", "buffers", "events", "programs", "images", "svm", "threads"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			binary := compileOpenCL(t, name)
			want := onPoCL(t, binary)
			for _, schedule := range []string{"late", "eager", "random:1"} {
				assert.Equal(t, want, succeed(t, urmockRun(t, "--leaks=all", "--schedule", schedule, binary)).stdout, schedule)
			}
		})
	}
}

func TestTheSizeOfAProgramsVariables(t *testing.T) {
	t.Parallel()
	const script = `
import pyopencl as cl
context = cl.create_some_context(interactive=False)
program = cl.Program(context, "global int v[10]; constant int c = 1; kernel void k() { v[0] = c; }").build("-cl-std=CL3.0")
print(program.get_build_info(context.devices[0], cl.program_build_info.GLOBAL_VARIABLE_TOTAL_SIZE))`
	assert.Equal(t, "40\n", succeed(t, urmockRun(t, "/usr/bin/python3", "-c", script)).stdout)
}

func TestPyOpenCL(t *testing.T) {
	t.Parallel()
	r := succeed(t, urmockRun(t, "/usr/bin/python3", "testdata/opencl/arrays.py"))
	assert.Equal(t, "scaled [2991. 2994. 2997.]\nsum 1000000.0\nrow [4. 5. 6. 7.]\n", r.stdout)
}

func TestOpenCLDefectsAreFound(t *testing.T) {
	binary := compileOpenCL(t, "defects")
	for defect, want := range map[string]struct{ kind, line string }{
		"leak":          {"leak", "clCreateBuffer"},
		"leak-and-exit": {"leak", "clCreateBuffer(context, 0, 32"},
		"queue-race":    {"data-race", "clEnqueueFillBuffer(other"},
		"kernel-race":   {"data-race", "clEnqueueNDRangeKernel"},
		"double-free":   {"double-free", "return clReleaseMemObject"},
	} {
		r := execute(t, urmockRun(t, binary, defect))
		assert.Equal(t, 66, r.status, defect)
		assert.Equal(t, []string{want.kind}, r.kinds(), defect)
		assert.Contains(t, r.stderr, lineOf(t, "opencl/defects.c", want.line), defect)
	}
}

func TestAnInjectedFaultReachesOpenCL(t *testing.T) {
	r := execute(t, urmockRun(t, "--fail=urMemBufferCreate:1:OUT_OF_DEVICE_MEMORY", compileOpenCL(t, "small")))
	assert.Equal(t, 1, r.status)
	assert.Regexp(t, `^line \d+: -4\n$`, r.stdout)
}

func TestAGoTestOfOpenCL(t *testing.T) {
	t.Parallel()
	goTest := func(tests string) result {
		return execute(t, command(t, "go", "test", "-C", "testdata/opencl/gotest", "-count=1", "-run", tests, "-exec", "urmock run --timeout=1m --"))
	}
	clean := goTest("Tidy|Preempted")
	assert.Zero(t, clean.status, clean.stdout+clean.stderr)

	leaky := goTest("Forgetful")
	report := leaky.stdout + leaky.stderr
	assert.NotZero(t, leaky.status)
	assert.Equal(t, 1, strings.Count(report, "urmock: leak:"), report)
	assert.Contains(t, report, lineOf(t, "opencl/gotest/squares.go", "C.clCreateBuffer"))
}

func TestSYCLInteroperatesWithOpenCL(t *testing.T) {
	t.Parallel()
	r := succeed(t, urmockRun(t, "--profile=h100", compile(t, "opencl/interop.cpp", withLines+" -lOpenCL")))
	assert.Equal(t, "SYCL first: 100 12\nOpenCL first: 20 10\n", r.stdout)
}

// rounds has the arguments of each front's rounds.c.
var rounds = [][]string{{"launch", "10"}, {"launch", "100"}, {"launch", "10000"}, {"create", "100000"}, {"query", "100000"}}

// measure times whole processes, each with a warm cache.
func measure(b *testing.B, next func() *exec.Cmd) {
	b.Helper()
	var usage *syscall.Rusage
	run := func() {
		cmd := next()
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH=")
		succeed(b, cmd)
		usage = cmd.ProcessState.SysUsage().(*syscall.Rusage)
	}
	run()
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(usage.Utime.Nano()+usage.Stime.Nano()), "cpu-ns/op")
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
}

func onEachOpenCL(b *testing.B, program ...string) {
	b.Helper()
	for _, line := range [][]string{
		{filepath.Join(bin, "urmock"), "run"},
		{"env", "OCL_ICD_VENDORS=pocl.icd"},
		{"oclgrind", "--data-races", "--uninitialized"},
	} {
		b.Run(strings.Replace(filepath.Base(line[0]), "env", "pocl", 1), func(b *testing.B) {
			measure(b, func() *exec.Cmd { return command(b, line[0], slices.Concat(line[1:], program)...) })
		})
	}
}

func BenchmarkSmallOpenCLProgram(b *testing.B) { onEachOpenCL(b, compileOpenCL(b, "small")) }

func BenchmarkOpenCLRounds(b *testing.B) {
	binary := compileOpenCL(b, "rounds")
	for _, job := range rounds {
		b.Run(strings.Join(job, "/"), func(b *testing.B) { onEachOpenCL(b, binary, job[0], job[1]) })
	}
}
