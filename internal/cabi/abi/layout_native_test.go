//go:build native

package abi

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/cabi"
)

const preamble = `
#include <cstddef>
#include <string_view>
#include <ur_api.h>
template <class... P> constexpr bool has_sizes(ur_result_t (*)(P...), std::string_view sizes) {
	constexpr char own[] = {(sizeof(P) > 8 ? 'r' : '0' + sizeof(P))...};
	return sizes == std::string_view(own, sizeof own);
}
`

// otherLayouts has the structs that are laid out otherwise in the revisions that have a form.
var otherLayouts = map[string]struct {
	form Form
	size uintptr
}{
	"ur_exp_command_buffer_update_kernel_launch_desc_t": {formUpdateOneLaunch, unsafe.Sizeof(cLaunchUpdateWithoutCommand{})},
	"ur_exp_event_desc_t":                               {formEventCreateWithDeviceInDesc, unsafe.Sizeof(cEventDescWithDevice{})},
}

// revisionIn returns the revision of the loader under a folder, and its header.
func revisionIn(t *testing.T, root string) (r *Revision, header string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "include", "ur_api.h"))
	require.NoError(t, err)
	loader, err := os.ReadFile(filepath.Join(root, "lib", "libur_loader.so"))
	require.NoError(t, err)
	possible, err := Revisions(revisions).Exporting(func(name string) bool { return strings.Contains(string(text), name+"(") })
	require.NoError(t, err)
	return possible.Holding(loader)[0], string(text)
}

// The compiler is given one assertion for each size, alignment and offset that Go uses.
func TestLayoutsAreThoseOfTheCCompiler(t *testing.T) {
	t.Parallel()
	root := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, root, "URMOCK_DPCPP must name the folder of DPC++")
	r, header := revisionIn(t, root)
	forms := slices.Sorted(maps.Values(maps.Collect(r.Forms())))
	source := []string{preamble}
	claim := func(format string, args ...any) {
		source = append(source, fmt.Sprintf("static_assert("+format+");", args...))
	}
	for name, layout := range layouts {
		if other := otherLayouts[name]; other.form != 0 && slices.Contains(forms, other.form) {
			claim("sizeof(%s) == %d", name, other.size)
			continue
		}
		if !strings.Contains(header, "} "+name+";") {
			continue
		}
		claim("sizeof(%[1]s) == %d && alignof(%[1]s) == %[3]d", name, layout.Size(), layout.Align())
		if layout.Kind() != reflect.Struct {
			continue
		}
		for field := range layout.Fields() {
			member := strings.TrimSuffix(field.Name, "_")
			switch {
			case strings.HasPrefix(name, "ur_rect_"):
				member = strings.ToLower(member)
			case layout == reflect.TypeFor[cabi.Link]():
				member = []string{"stype", "pNext"}[field.Index[0]]
			}
			claim("offsetof(%[1]s, %[2]s) == %[3]d && sizeof(%[1]s::%[2]s) == %[4]d", name, member, field.Offset, field.Type.Size())
		}
	}
	for _, form := range forms {
		claim("has_sizes(%v, %q)", form, signatures[form].sizes)
	}
	compiler := exec.Command("c++", "-std=c++17", "-fsyntax-only", "-I", filepath.Join(root, "include"), "-x", "c++", "-")
	compiler.Stdin = strings.NewReader(strings.Join(source, "\n"))
	output, err := compiler.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
