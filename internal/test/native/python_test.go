//go:build native

package native_test

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
)

// python is Debian's, which has pytest, pytest-xdist and PyOpenCL.
const python = "/usr/bin/python3"

// inCopyOf has a command run in a copy of a folder, outside the checkout.
func inCopyOf(t *testing.T, folder string, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	cmd.Dir = t.TempDir()
	require.NoError(t, os.CopyFS(cmd.Dir, os.DirFS(folder)))
	return cmd
}

func pytest(t *testing.T, flags []string, args ...string) *exec.Cmd {
	t.Helper()
	return inCopyOf(t, "testdata/python", urmockRun(t, append(append(flags, python, "-m", "pytest", "-rA"), args...)...))
}

// failures returns the text of each test's failure or error in a JUnit file, by the test's name.
func failures(t *testing.T, name string) map[string]string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	var report struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
			Error   string `xml:"error"`
		} `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal(text, &report))
	all := map[string]string{}
	for _, c := range report.Cases {
		all[c.Name] += c.Failure + c.Error
	}
	return all
}

func TestFindingsFailTheirPytestTests(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/python/test_findings.py")
	require.NoError(t, err)
	for name, args := range map[string][]string{"alone": nil, "xdist": {"-n", "2"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := pytest(t, []string{"--junit=urmock.xml"}, append(args, "test_findings.py", "--junitxml=pytest.xml")...)
			// With an empty cache, PyOpenCL's generated code has a name that stacks must leave out too.
			cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+t.TempDir())
			r := execute(t, cmd)
			require.Equal(t, 1, r.status, "%s%s", r.stdout, r.stderr)
			assert.NotContains(t, r.stdout, "<pyopencl")

			for _, test := range regexp.MustCompile(`def (test_(\w+))`).FindAllStringSubmatch(string(source), -1) {
				var want, got []string
				for _, outcome := range []string{"passed", "failed", "error"} {
					if strings.Contains(test[2], outcome+"_") {
						want = append(want, outcome)
					}
					if regexp.MustCompile(`(?m)^` + strings.ToUpper(outcome) + ` \S+::` + test[1] + `\b`).MatchString(r.stdout) {
						got = append(got, outcome)
					}
				}
				assert.Equal(t, want, got, test[1])
			}

			at := func(file, text string) string { return `\s+\S*/` + lineOf(t, "python/"+file, text) }
			reports := failures(t, filepath.Join(cmd.Dir, "pytest.xml"))
			assert.Regexp(t, `was called at`+at("opencl.py", "# releases")+` \(release\)`+at("test_findings.py", "# again")+
				` \(release_twice\)\s+\S+ \(test_failed_double_free\)\n    mem#`, reports["test_failed_double_free"])
			assert.Regexp(t, `was enqueued at`+at("test_findings.py", "# launches"), reports["test_failed_overrun_that_nothing_waits_for"])
			assert.Regexp(t, `(?s)its own reason.*urmock: double-free`, reports["test_failed_assertion_keeps_its_finding"])
			assert.Regexp(t, `UrmockWarning: urmock: double-free`, r.stdout)
			assert.Regexp(t, `UrmockWarning: .*urQueueFinish`, r.stdout)

			// Only the leak that outlives the interpreter is left for the exit.
			for mark, report := range failures(t, filepath.Join(cmd.Dir, "urmock.xml")) {
				leaks := strings.HasSuffix(mark, "leaks_at_exit") || strings.HasSuffix(mark, "for_a_leak")
				assert.Equal(t, leaks, strings.Contains(report, "urmock: leak"), "%s\n%s", mark, report)
			}
		})
	}
}

func TestTheFirstPytestTestToUseTheDeviceHasItsFindings(t *testing.T) {
	t.Parallel()
	calls := filepath.Join(t.TempDir(), "calls.jsonl")
	r := execute(t, pytest(t, []string{"--trace", calls}, "-k", "failed_double_free"))
	assert.Contains(t, r.stdout, "FAILED test_findings.py::test_failed_double_free")
	assert.Contains(t, r.stderr, "in test_findings.py::test_failed_double_free\n")
	marks := succeed(t, command(t, filepath.Join(bin, "urmock"), "trace", "print", "--kind=mark", calls)).stdout
	assert.Equal(t, "mark: \"test_findings.py::test_failed_double_free\"\nmark: \"\"\n", marks)
}

func TestClaimedAndSuppressedFindingsPassThePytestRun(t *testing.T) {
	t.Parallel()
	r := succeed(t, pytest(t, nil, "-k", "by_claiming or with_faults or with_a_cache or with_garbage or with_warnings"))
	assert.Empty(t, r.stderr)
	succeed(t, pytest(t, []string{"--level=double-free=warn"}, "-k", "failed_double_free"))
	r = execute(t, pytest(t, nil, "-k", "with_warnings", "-W", "error::pytest_urmock.UrmockWarning"))
	assert.Contains(t, r.stdout, "FAILED test_findings.py::test_passed_with_warnings")

	rules := filepath.Join(t.TempDir(), "known.supp")
	execute(t, pytest(t, []string{"--gen-suppressions", rules}, "-k", "failed_double_free"))
	assert.Contains(t, succeed(t, pytest(t, []string{"--suppressions", rules}, "-k", "failed_double_free")).stderr, "1 suppressed finding")
}

func TestAPytestTestMayFork(t *testing.T) {
	t.Parallel()
	r := execute(t, pytest(t, nil, "test_children.py"))
	assert.Equal(t, launcher.StatusFindings, r.status, r.stdout)
	assert.Equal(t, []string{"double-free"}, r.kinds())
	assert.Contains(t, r.stderr, "in test_children.py::test_forks\n")
}

func TestThePluginLeavesOtherPythonAlone(t *testing.T) {
	t.Parallel()
	cmd := urmockRun(t, "--allow-unused", python, "-c", "import sys; print(sys.path[2], [m for m in sys.modules if 'urmock' in m])")
	cmd.Env = append(cmd.Env, "PYTHONPATH=/own")
	assert.Equal(t, "/own []\n", succeed(t, cmd).stdout)

	// Without its folder on the path, pytest runs as before, and the command still has the findings.
	r := execute(t, pytest(t, []string{"env", "PYTHONPATH="}, "test_children.py"))
	assert.Equal(t, launcher.StatusFindings, r.status, r.stdout)
}

func TestAPythonScriptsFindingsHaveItsLines(t *testing.T) {
	t.Parallel()
	r := execute(t, inCopyOf(t, "testdata/python", urmockRun(t, python, "script.py")))
	assert.Equal(t, []string{"double-free"}, r.kinds(), r.stderr)
	assert.Regexp(t, `was called at\s+\S*/`+lineOf(t, "python/opencl.py", "# releases")+` \(release\)\s+\S*/`+lineOf(t, "python/script.py", "# again"), r.stderr)
}

func TestReadingPythonsLinesCannotDeadlock(t *testing.T) {
	t.Parallel()
	succeed(t, inCopyOf(t, "testdata/python", urmockRun(t, "sh", "-c", "cc -shared -fPIC locked.c -o locked.so -lOpenCL && "+python+" locked.py")))
}

// BenchmarkPytest times a thousand tests that each make and release a buffer, with and without the plugin.
func BenchmarkPytest(b *testing.B) {
	folder := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(folder, "test_many.py"), []byte(`
import pyopencl as cl, pytest
context = cl.create_some_context(interactive=False)
@pytest.mark.parametrize("size", range(1, 1001))
def test_buffer(size):
    cl.Buffer(context, cl.mem_flags.READ_WRITE, size)
`), 0o600))
	for name, plugin := range map[string]string{"with": "no:none", "without": "no:urmock"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				succeed(b, urmockRun(b, python, "-m", "pytest", "-q", "-p", plugin, folder))
			}
		})
	}
}

func TestSysExitHasLeaksJudged(t *testing.T) {
	t.Parallel()
	cmd := inCopyOf(t, "testdata/python", urmockRun(t, python, "-c", "import opencl, sys; opencl.buffer(opencl.context()); sys.exit(3)"))
	r := execute(t, cmd)
	assert.Equal(t, 3, r.status)
	assert.Equal(t, []string{"leak"}, r.kinds())
}

func TestThePythonExample(t *testing.T) {
	t.Parallel()
	r := succeed(t, inCopyOf(t, "../../../examples/python", urmockRun(t, python, "-m", "pytest")))
	assert.Contains(t, r.stdout, "3 passed")
}
