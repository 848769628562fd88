//go:build native

package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installedPrefix returns a folder that the command has written its files to, and that has since been moved.
func installedPrefix(t *testing.T) string {
	t.Helper()
	written, moved := filepath.Join(t.TempDir(), "first"), filepath.Join(t.TempDir(), "my tools")
	succeed(t, command(t, filepath.Join(bin, "urmock"), "files", "--write", written))
	require.NoError(t, os.Rename(written, moved))
	return moved
}

// ctest configures and builds a project that uses the CMake package, and runs its tests.
func ctest(t *testing.T, source, build string, options ...string) result {
	t.Helper()
	succeed(t, command(t, "cmake", append([]string{"-Werror=dev", "-S", source, "-B", build, "-DCMAKE_PREFIX_PATH=" + installedPrefix(t)}, options...)...))
	succeed(t, command(t, "cmake", "--build", build))
	return execute(t, command(t, "ctest", "--test-dir", build, "--output-on-failure"))
}

func TestTheCMakePackageCoversEveryFormOfTest(t *testing.T) {
	t.Parallel()
	for name, forms := range map[string]string{
		"add_test":        "urmock_wrap_all_tests()\nadd_test(short PROGRAM wait)",
		"urmock_add_test": "urmock_add_test(NAME short COMMAND PROGRAM wait)",
	} {
		// The program succeeds by itself, and has a race if it is told to leave out a wait.
		project := strings.NewReplacer("ADD", name, "PROGRAM", fmt.Sprintf("%q", compile(t, "pipeline.cpp", withLines))).Replace(`
cmake_minimum_required(VERSION 3.22)
project(forms NONE)
find_package(urmock REQUIRED)
find_package(urmock REQUIRED)
enable_testing()
` + forms + `
ADD(NAME early COMMAND t wait)
add_executable(t IMPORTED)
set_property(TARGET t PROPERTY IMPORTED_LOCATION PROGRAM)
ADD(NAME target COMMAND t wait)
ADD(NAME file COMMAND $<TARGET_FILE:t> wait)
ADD(NAME script COMMAND sh -c "true; $<TARGET_FILE:t> wait" WORKING_DIRECTORY /)
ADD(NAME correct COMMAND $<TARGET_FILE:t>)
ADD(NAME arguments COMMAND sh -c "test $# = 3 && $<TARGET_FILE:t>" sh "" "a;b c" "]==]")
urmock_add_test(NAME flags COMMAND t wait FLAGS --level all=warn)
`)
		source := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(source, "CMakeLists.txt"), []byte(project), 0o600))
		r := ctest(t, source, t.TempDir())
		for _, test := range []string{"early", "target", "file", "script", "short"} {
			assert.Regexp(t, `: `+test+` \.+\*\*\*Failed[^#]*urmock: data-race`, r.stdout, name)
		}
		assert.Regexp(t, `(?s)correct \.+ +Passed.*arguments \.+ +Passed.*flags \.+ +Passed`, r.stdout, name)
	}
}

func TestTheCMakeExample(t *testing.T) {
	t.Parallel()
	source, build := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(source, os.DirFS("../../../examples/cmake")))
	r := ctest(t, source, build, "-DCMAKE_CXX_COMPILER=icpx", "-DCMAKE_BUILD_TYPE=Debug", "-DPLANT_BUGS=ON")
	assert.Regexp(t, `(?s)Vectors.Scale \.+ +Passed.*Text.NeedsNoDevice \.+ +Passed`, r.stdout)
	assert.Regexp(t, `(?s)tests FAILED:\s+\d - Planted.Overrun \(Failed\)\s+\d - Planted.Leak \(Failed\)\s*$`, r.stdout)
	reports, err := filepath.Glob(filepath.Join(build, "urmock", "*.json"))
	require.NoError(t, err)
	assert.Len(t, reports, 4, "one for each test that uses the device")

	// This command's library is another copy than the one that the program is linked with.
	report := filepath.Join(build, "all.xml")
	require.Equal(t, 1, execute(t, urmockRun(t, "--junit", report, filepath.Join(build, "vectors_test"))).status)
	byMark := failures(t, report)
	assert.Contains(t, byMark["Planted.Overrun"], "urmock: out-of-bounds")
	assert.Contains(t, byMark["Planted.Leak"], "urmock: leak")
	assert.Empty(t, byMark["Vectors.Scale"])
}

func TestThePkgConfigFile(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "result.c"), []byte(`#include <stdio.h>
#include <urmock/urmock.h>
int main(void) { puts(urmock_result_name(urmock_result("DEVICE_LOST"))); }
`), 0o600))
	// pkg-config escapes the space in the folder's name, as for a makefile.
	cmd := command(t, "sh", "-c", `eval "cc -Wall -Werror result.c $(pkg-config --cflags --libs urmock)" && ./a.out`)
	cmd.Dir, cmd.Env = folder, append(cmd.Env, "PKG_CONFIG_PATH="+filepath.Join(installedPrefix(t), "lib", "pkgconfig"))
	assert.Equal(t, "UR_RESULT_ERROR_DEVICE_LOST\n", succeed(t, cmd).stdout)
}
