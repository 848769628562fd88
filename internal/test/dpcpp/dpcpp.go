// Package dpcpp compiles SYCL programs for the tests under the build tag native.
package dpcpp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Folder returns where DPC++ is installed.
func Folder() (string, error) {
	if folder := os.Getenv("URMOCK_DPCPP"); folder != "" {
		return folder, nil
	}
	return "", errors.New(`URMOCK_DPCPP must name the folder of DPC++; "make test-native" installs one`)
}

// Compile returns the binary of a source. The compiler is slow, so binaries stay in
// the user's cache, each in a folder named by what it was made from.
func Compile(t testing.TB, source, flags string) string {
	t.Helper()
	dpcpp, err := Folder()
	require.NoError(t, err)
	text, err := os.ReadFile(source)
	require.NoError(t, err)
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	// Debug information names the source by its full path, so checkouts cannot share a binary.
	path, err := filepath.Abs(source)
	require.NoError(t, err)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", dpcpp, flags, path, text))
	folder := filepath.Join(cache, "urmock", "sycl", fmt.Sprintf("%x", sum[:8]))
	binary := filepath.Join(folder, strings.TrimSuffix(filepath.Base(source), ".cpp"))
	if _, err := os.Stat(binary); err == nil {
		return binary
	}

	require.NoError(t, os.MkdirAll(folder, 0o777))
	partial, err := os.CreateTemp(folder, "partial")
	require.NoError(t, err)
	require.NoError(t, partial.Close())
	args := slices.Concat(strings.Fields(flags), []string{"-fsycl", source, "-o", partial.Name()})
	cmd := exec.CommandContext(t.Context(), filepath.Join(dpcpp, "bin", "icpx"), args...)
	cmd.Env = append(cmd.Environ(), "PATH="+os.Getenv("PATH")+":"+filepath.Join(dpcpp, "bin"), "LD_LIBRARY_PATH="+filepath.Join(dpcpp, "lib"))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%v\n%s", cmd, output)
	require.NoError(t, os.Rename(partial.Name(), binary))
	return binary
}

// CompileClient returns the binary of a program in C that calls DPC++'s UR loader.
func CompileClient(t testing.TB, source string) string {
	t.Helper()
	dpcpp, err := Folder()
	require.NoError(t, err)
	binary, lib := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".c")), filepath.Join(dpcpp, "lib")
	output, err := exec.CommandContext(t.Context(), "cc", "-g", "-pthread", source, "-o", binary,
		"-I", filepath.Join(dpcpp, "include"), "-L", lib, "-lur_loader", "-Wl,-rpath,"+lib).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

// Main runs tests that start programs through package native, and has the programs find
// DPC++'s runtime.
func Main(m *testing.M) {
	dpcpp, err := Folder()
	if err == nil {
		err = os.Setenv("LD_LIBRARY_PATH", filepath.Join(dpcpp, "lib"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}
