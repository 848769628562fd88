//go:build native

package opencl

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/spec"
)

// compile gives a C compiler some text after the installed headers, and returns its output.
func compile(t *testing.T, text string, flags ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "cc", append(flags, "-DCL_TARGET_OPENCL_VERSION=300", "-x", "c", "-")...)
	cmd.Stdin = strings.NewReader("#include <stddef.h>\n#include <CL/cl_icd.h>\n" + text)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestConstantsAreThoseOfTheHeaders(t *testing.T) {
	macros := map[string]string{}
	for _, found := range regexp.MustCompile(`#define CL_(\w+)`).FindAllStringSubmatch(compile(t, "", "-E", "-dM"), -1) {
		macros[strings.ToLower(strings.ReplaceAll(found[1], "_", ""))] = "CL_" + found[1]
	}
	source, err := os.ReadFile("internal/cl/cl.go")
	require.NoError(t, err)
	constants := regexp.MustCompile(`(?m)^\t(\w+) .*= (.*)$`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, constants)
	var checks strings.Builder
	for _, c := range constants {
		require.Contains(t, macros, strings.ToLower(c[1]))
		fmt.Fprintf(&checks, "_Static_assert(%s == (%s), %q);\n", macros[strings.ToLower(c[1])], c[2], c[1])
	}
	for expression, size := range map[string]uintptr{
		"sizeof(cl_name_version)":         unsafe.Sizeof(nameVersion{}),
		"sizeof(cl_image_format)":         unsafe.Sizeof(imageFormat{}),
		"sizeof(cl_buffer_region)":        unsafe.Sizeof(bufferRegion{}),
		"offsetof(cl_image_desc, buffer)": unsafe.Offsetof(imageDesc{}.buffer),
		"sizeof(cl_icd_dispatch)":         uintptr(coreSlots * wordSize),
	} {
		fmt.Fprintf(&checks, "_Static_assert(%s == %d, %[1]q);\n", expression, size)
	}
	for slot, e := range entries[:coreSlots] {
		fmt.Fprintf(&checks, "_Static_assert(offsetof(cl_icd_dispatch, %s) == %d, %[1]q);\n", e.name, slot*wordSize)
	}
	compile(t, checks.String(), "-fsyntax-only")
}

// The compiler is given a call of each entry point, with the types that the description has.
func TestEntryPointsTakeTheArgumentsOfTheHeaders(t *testing.T) {
	description, err := spec.Read("opencl")
	require.NoError(t, err)
	var checks strings.Builder
	for slot, f := range description.Functions {
		require.Equal(t, entries[slot].name, f.Name)
		// Only Windows has the types of these.
		if strings.Contains(f.Name, "D3D") || strings.Contains(f.Name, "DX9") {
			continue
		}
		var arguments []string
		for _, param := range f.Params {
			arguments = append(arguments, fmt.Sprintf("(%s)0", param.Type))
			size, _ := description.Layout(param.Type)
			// The types of other APIs' objects matter to no entry point that has a body.
			if !strings.HasPrefix(param.Type, "CLegl") && param.Type != "cl_GLsync" {
				fmt.Fprintf(&checks, "_Static_assert(sizeof(%s) == %d, %q);\n", param.Type, size, f.Name)
			}
		}
		fmt.Fprintf(&checks, "_Static_assert(sizeof ((cl_icd_dispatch *)0)->%s(%s), %[1]q);\n", f.Name, strings.Join(arguments, ", "))
	}
	compile(t, checks.String(), "-fsyntax-only", "-Werror=int-conversion", "-Werror=incompatible-pointer-types")
}
