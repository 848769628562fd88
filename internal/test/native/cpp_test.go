//go:build native

package native_test

import (
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/include"
)

// linkWithLibrary builds a C++ program that uses UR and urmock's headers.
func linkWithLibrary(t testing.TB, source string, flags ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "program")
	succeed(t, command(t, "c++", slices.Concat(
		[]string{"-std=c++17", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", source, "-o", binary},
		[]string{"-I../../../include", "-idirafter", filepath.Join(dpcpp, "include"), "-L", bin, "-lurmock", filepath.Join(dpcpp, "lib", "libur_loader.so")},
		flags)...))
	return binary
}

// alone returns a command that has no variable but the path to its libraries.
func alone(t testing.TB, binary string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = []string{"LD_LIBRARY_PATH=" + bin + ":" + filepath.Join(dpcpp, "lib")}
	return cmd
}

// launched is alone under "urmock run".
func launched(t testing.TB, args ...string) *exec.Cmd {
	return alone(t, filepath.Join(bin, "urmock"), append([]string{"run", "--timeout=2m"}, args...)...)
}

// googleTestFailures runs a GoogleTest program, and returns the failures in its XML, by test.
func googleTestFailures(t *testing.T, cmd *exec.Cmd) (map[string]string, result) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "tests.xml")
	cmd.Args = append(cmd.Args, "--gtest_output=xml:"+file)
	r := execute(t, cmd)
	text, err := os.ReadFile(file)
	require.NoError(t, err, "%s%s", r.stdout, r.stderr)
	var report struct {
		Cases []struct {
			Suite    string   `xml:"classname,attr"`
			Name     string   `xml:"name,attr"`
			Failures []string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	require.NoError(t, xml.Unmarshal(text, &report))
	failed := map[string]string{}
	for _, c := range report.Cases {
		if len(c.Failures) > 0 {
			failed[c.Suite+"."+c.Name] = strings.Join(c.Failures, "\n")
		}
	}
	return failed, r
}

// checkPlanted checks that the suite Planted fails, with the given texts, and that nothing else does.
func checkPlanted(t *testing.T, binary string, want map[string][]string) {
	t.Helper()
	for name, cmd := range map[string]*exec.Cmd{
		"alone":    alone(t, binary),
		"launched": launched(t, binary),
		"again":    alone(t, binary, "--gtest_repeat=3", "--gtest_shuffle", "--gtest_random_seed=7"),
	} {
		failed, r := googleTestFailures(t, cmd)
		assert.Equal(t, 1, r.status, name)
		assert.Len(t, failed, len(want), "%s: %v", name, failed)
		for test, texts := range want {
			for _, text := range texts {
				assert.Contains(t, failed["Planted."+test], text, name)
			}
		}
	}
	// What the other tests claim fails neither them nor the run.
	correct := []string{"--gtest_filter=-Planted.*", "--gtest_repeat=2", "--gtest_shuffle", "--gtest_random_seed=3"}
	succeed(t, alone(t, binary, correct...))
	succeed(t, launched(t, append([]string{binary}, correct...)...))
}

func TestGoogleTest(t *testing.T) {
	t.Parallel()
	const source = "unit/mock_test.cpp"
	binary := linkWithLibrary(t, "testdata/"+source, "-lgtest_main", "-lgtest", "-lOpenCL")
	only := func(test string) []string {
		return []string{binary, "--gtest_also_run_disabled_tests", "--gtest_filter=" + test}
	}

	t.Run("a finding fails the test that caused it", func(t *testing.T) {
		checkPlanted(t, binary, map[string][]string{
			"DoubleFreeWithoutAMock":    {"urmock: double-free", lineOf(t, source, "// the second free")},
			"Leak":                      {"urmock: leak: usm#", lineOf(t, source, "// the leak")},
			"LeakedQueue":               {"urmock: leak: queue#"},
			"RaceThatIsLeftPending":     {"urmock: data-race", lineOf(t, source, "// the first write")},
			"ExpectedFindingNeverComes": {"no finding of the kind data-race", lineOf(t, source, "// the expectation")},
			"HookThrows":                {"a hook on urQueueFlush threw", lineOf(t, source, "// the hooked call")},
			"AssertionEndsTheTest":      {"the test ends here"},
			"MisspeltName":              {`did you mean "urQueueFinish"?`},
		})
	})
	t.Run("a test that ends at a failed assertion has no leak", func(t *testing.T) {
		assert.NotContains(t, fmt.Sprint(execute(t, launched(t, only("Planted.AssertionEndsTheTest")...))), "urmock: leak")
	})
	t.Run("the launcher's report leaves out GoogleTest's frames", func(t *testing.T) {
		r := execute(t, launched(t, only("Planted.Leak")...))
		assert.Contains(t, r.stderr, "(Planted_Leak_Test::TestBody)\nurmock run: 1 finding")
	})
	t.Run("a finding outlives a crash", func(t *testing.T) {
		args := only("*Alone.Aborts")
		assert.Equal(t, []string{"double-free"}, execute(t, alone(t, binary, args[1:]...)).kinds())
		assert.Equal(t, []string{"double-free"}, execute(t, launched(t, args...)).kinds())
	})
	t.Run("a finding outside the tests fails the program", func(t *testing.T) {
		r := execute(t, alone(t, binary, only("*Alone.LeavesALeakForExit")[1:]...))
		assert.Equal(t, 1, r.status)
		assert.Regexp(t, `urmock: leak: .*\n +in DISABLED_Alone.LeavesALeakForExit\n`, r.stderr)
	})
	t.Run("a fault that never fires is a warning", func(t *testing.T) {
		r := succeed(t, alone(t, binary, only("*Alone.HasAFaultThatNeverFires")[1:]...))
		assert.Contains(t, r.stderr, "failed no call to urQueueFinish")
		assert.Contains(t, r.stderr, lineOf(t, source, "// the idle fault"))
	})
	t.Run("the launcher's levels and suppressions apply", func(t *testing.T) {
		rules := filepath.Join(t.TempDir(), "rules")
		require.NoError(t, os.WriteFile(rules, []byte("leak function:Planted_Leak_Test\n"), 0o600))
		r := succeed(t, launched(t, append([]string{"--suppressions", rules, "--level", "double-free=warn"}, only("Planted.Leak:Planted.Double*")...)...))
		assert.NotContains(t, r.stderr, "urmock: leak")
		assert.Contains(t, r.stderr, "(warning)")
	})
}

func TestGoogleTestWithSYCL(t *testing.T) {
	t.Parallel()
	const source = "unit/sycl_test.cpp"
	// The object is cached by its flags, which must therefore change with the headers.
	headers := sha256.New()
	for _, name := range []string{"urmock.h", "urmock.hpp", "gtest.hpp"} {
		text, err := fs.ReadFile(include.Files, "urmock/"+name)
		require.NoError(t, err)
		headers.Write(text)
	}
	object := compile(t, source, fmt.Sprintf("%s -c -Wall -Werror -I../../../include -DHEADERS=%x", unoptimized, headers.Sum(nil)))
	named, binary := filepath.Join(t.TempDir(), "test.o"), filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.Symlink(object, named))
	succeed(t, command(t, filepath.Join(dpcpp, "bin", "icpx"), "-fsycl", "-g", named, "-o", binary, "-L", bin, "-lurmock", "-lgtest_main", "-lgtest"))

	checkPlanted(t, binary, map[string][]string{
		"Overrun": {"urmock: out-of-bounds", lineOf(t, source, "// the kernel")},
		"Leak":    {"urmock: leak", lineOf(t, source, "// the leak")},
	})
}

func TestTheCppExamples(t *testing.T) {
	t.Parallel()
	const folder = "../../../examples/cpp/"
	assert.Contains(t, succeed(t, alone(t, linkWithLibrary(t, folder+"pool_test.cpp", "-lgtest_main", "-lgtest"))).stdout, "[  PASSED  ] 4 tests.")

	catch2 := linkWithLibrary(t, folder+"pool_catch2_test.cpp", "-lCatch2WithMain")
	assert.Contains(t, succeed(t, alone(t, catch2)).stdout, "All tests passed")
	planted := execute(t, alone(t, catch2, "[planted]"))
	assert.Equal(t, 1, planted.status)
	assert.Regexp(t, `(?s)A block is never given back.*FAILED:.*urmock: leak`, planted.stdout)
}

// BenchmarkCpp reports the times that testdata/unit/bench.cpp takes of the C++ API.
func BenchmarkCpp(b *testing.B) {
	binary := linkWithLibrary(b, "testdata/unit/bench.cpp", "-O2")
	var printed string
	for b.Loop() {
		printed = succeed(b, alone(b, binary)).stdout
	}
	for line := range strings.Lines(printed) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		nanoseconds, err := strconv.ParseFloat(number, 64)
		require.NoError(b, err)
		b.ReportMetric(nanoseconds, "ns/"+name)
	}
}
