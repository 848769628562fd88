//go:build native && linux

package libbuild_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/libbuild"
)

// A toolchain that the go command has downloaded lies in the module cache.
func TestBuildingWithAToolchainInTheModuleCache(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	source, cache := t.TempDir(), t.TempDir()
	toolchain, folder := filepath.Join(cache, "toolchain"), filepath.Join(source, "cmd", "liburmock")
	require.NoError(t, os.Symlink(strings.TrimSpace(string(root)), toolchain))
	for _, part := range []string{"_runtime", "_scout"} {
		require.NoError(t, os.CopyFS(filepath.Join(folder, part), os.DirFS("../../../cmd/liburmock/"+part)))
	}
	for name, text := range map[string]string{
		filepath.Join(source, "go.mod"):  "module small\ngo 1.26\n",
		filepath.Join(folder, "hsa.map"): "V1 { global: *; };\n",
		filepath.Join(folder, "main.go"): "package main\nimport \"C\"\nfunc main() {}\n",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	library := libbuild.Library{Source: source, Output: filepath.Join(source, "small.so"), Env: []string{"GOROOT=" + toolchain, "GOMODCACHE=" + cache}}
	require.NoError(t, library.Build(t.Context()))
	built, err := os.ReadFile(library.Output)
	require.NoError(t, err)
	require.True(t, bytes.Contains(built, []byte("runtime.netpollWoken")), "the library has Go's own poller")
}
