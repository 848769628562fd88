//go:build native

package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCMakeRecipeCoversEveryFormOfAddTest(t *testing.T) {
	t.Parallel()
	recipe, err := filepath.Abs("../../../examples/cmake/urmock.cmake")
	require.NoError(t, err)
	source, build := t.TempDir(), t.TempDir()
	// The program succeeds by itself, and has a race if it is told to leave out a wait.
	require.NoError(t, os.WriteFile(filepath.Join(source, "CMakeLists.txt"), fmt.Appendf(nil, `
cmake_minimum_required(VERSION 3.22)
project(forms NONE)
include(%q)
enable_testing()
add_test(NAME early COMMAND t wait)
add_executable(t IMPORTED)
set_property(TARGET t PROPERTY IMPORTED_LOCATION %[2]q)
add_test(NAME target COMMAND t wait)
add_test(NAME file COMMAND $<TARGET_FILE:t> wait)
add_test(NAME script COMMAND sh -c "true; $<TARGET_FILE:t> wait" WORKING_DIRECTORY /)
add_test(short %[2]q wait)
add_test(NAME correct COMMAND $<TARGET_FILE:t>)
add_test(NAME arguments COMMAND sh -c "test $# = 3" sh "" "a;b c" "]==]")
`, recipe, compile(t, "pipeline.cpp", withLines)), 0o600))
	succeed(t, command(t, "cmake", "-S", source, "-B", build))
	r := execute(t, command(t, "ctest", "--test-dir", build, "--output-on-failure"))
	for _, name := range []string{"early", "target", "file", "script", "short"} {
		assert.Regexp(t, `: `+name+` \.+\*\*\*Failed[^#]*urmock: data-race`, r.stdout)
	}
	assert.Regexp(t, `(?s)correct \.+ +Passed.*arguments \.+ +Passed`, r.stdout)
}
