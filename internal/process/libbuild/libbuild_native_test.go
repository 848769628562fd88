//go:build native && linux

package libbuild_test

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/libbuild"
)

// smallModule returns a module whose library has one function, which reads Go's data through pointers.
func smallModule(t *testing.T) string {
	t.Helper()
	source := t.TempDir()
	folder := filepath.Join(source, "cmd", "liburmock")
	for _, part := range []string{"_runtime", "_scout"} {
		require.NoError(t, os.CopyFS(filepath.Join(folder, part), os.DirFS("../../../cmd/liburmock/"+part)))
	}
	relocate, err := os.ReadFile("../../../cmd/liburmock/guest_relocate.c")
	require.NoError(t, err)
	for name, text := range map[string]string{
		filepath.Join(source, "go.mod"):           "module small\ngo 1.26\n",
		filepath.Join(folder, "hsa.map"):          "V1 { global: *; };\n",
		filepath.Join(folder, "guest_relocate.c"): string(relocate),
		filepath.Join(folder, "main.go"): `package main
import "C"
var values = []any{"seven", 7}
//export answer
func answer() C.int { return C.int(len(values[0].(string)) * values[1].(int)) }
func main() {}
`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return source
}

// A toolchain that the go command has downloaded lies in the module cache.
func TestBuildingWithAToolchainInTheModuleCache(t *testing.T) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	source, cache := smallModule(t), t.TempDir()
	toolchain := filepath.Join(cache, "toolchain")
	require.NoError(t, os.Symlink(strings.TrimSpace(string(root)), toolchain))
	library := libbuild.Library{Source: source, Output: filepath.Join(source, "small.so"), Env: []string{"GOROOT=" + toolchain, "GOMODCACHE=" + cache}}
	require.NoError(t, library.Build(t.Context()))
	built, err := os.ReadFile(library.Output)
	require.NoError(t, err)
	require.True(t, bytes.Contains(built, []byte("runtime.netpollWoken")), "the library has Go's own poller")
}

func TestTheLibraryWorksAtItsOwnAddressAndAtAnother(t *testing.T) {
	source := smallModule(t)
	library, loader := libbuild.Library{Source: source, Output: filepath.Join(source, "small.so")}, filepath.Join(source, "load")
	require.NoError(t, library.Build(t.Context()))
	run := func(name string, args ...string) string {
		output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run("cc", "testdata/load.c", "-o", loader, "-ldl")
	built, err := elf.Open(library.Output)
	require.NoError(t, err)
	address := built.Progs[slices.IndexFunc(built.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })].Vaddr
	require.NoError(t, built.Close())
	if address == 0 {
		t.Skip("this linker cannot place a library")
	}
	stripped := filepath.Join(source, "stripped.so")
	run("strip", "-o", stripped, library.Output)
	for _, file := range []string{library.Output, stripped} {
		assert.Equal(t, "35 in place\n", run(loader, file))
		assert.Equal(t, "35 moved\n", run(loader, file, strconv.FormatUint(address, 10)))
	}
}
