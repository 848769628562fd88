//go:build native

package native_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/profile"
)

// eachKindOfDevice runs a subtest for each device of each built-in profile, with the
// arguments that make it the only one.
func eachKindOfDevice(t *testing.T, test func(t *testing.T, only []string)) {
	for _, name := range profile.Names() {
		machine, err := profile.Named(name)
		require.NoError(t, err)
		for i, platform := range machine.Platforms() {
			for j, device := range platform.Devices() {
				t.Run(fmt.Sprintf("%s/%d.%d", name, i, j), func(t *testing.T) {
					var text bytes.Buffer
					require.NoError(t, profile.New(profile.NewPlatform(platform.Backend(), device)).Write(&text))
					path := filepath.Join(t.TempDir(), "device.yaml")
					require.NoError(t, os.WriteFile(path, text.Bytes(), 0o600))
					test(t, []string{"--profile", path})
				})
			}
		}
	}
}

// byVerb groups lines such as "uses fp64" by their first word.
func byVerb(output string) map[string][]string {
	groups := map[string][]string{}
	for line := range strings.Lines(output) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		groups[verb] = append(groups[verb], rest)
	}
	return groups
}

// macroKernel returns a kernel that prints each macro of an extension or a feature that
// is defined. It tries those that clang knows, and those in the source.
func macroKernel(t *testing.T, source string) string {
	tools, err := clc.Find()
	require.NoError(t, err)
	known := succeed(t, command(t, tools.Clang, "-target", "spir64", "-x", "cl", "-cl-std=CL3.0", "-E", "-dM", os.DevNull)).stdout
	names := regexp.MustCompile(`\b(cl_[a-z]+|__opencl_c)_\w+`).FindAllString(known+source+" cl_khr_il_program", -1)
	slices.Sort(names)
	var text strings.Builder
	for _, name := range slices.Compact(names) {
		// That one is clang's note to its own header.
		if name != "__opencl_c_named_address_space_builtins" {
			fmt.Fprintf(&text, "#ifdef %[1]s\nprintf(\"defines %[1]s\\n\");\n#endif\n", name)
		}
	}
	return "\nkernel void macros(void) {\n" + text.String() + "}\n"
}

func TestEveryExtensionAndMacroWorks(t *testing.T) {
	t.Parallel()
	kernel, err := os.ReadFile("testdata/opencl/claims.cl")
	require.NoError(t, err)
	binary, source := compileOpenCL(t, "claims"), filepath.Join(t.TempDir(), "claims.cl")
	require.NoError(t, os.WriteFile(source, append(kernel, macroKernel(t, string(kernel))...), 0o600))
	eachKindOfDevice(t, func(t *testing.T, only []string) {
		said := byVerb(succeed(t, urmockRun(t, append(only, binary, "CL3.0", source)...)).stdout)
		assert.Empty(t, said["fails"])
		assert.ElementsMatch(t, said["lists"], said["uses"], "claims.cl must use all that a device lists")
		assert.ElementsMatch(t, said["lists"], append(said["defines"], said["host"]...))

		said = byVerb(succeed(t, urmockRun(t, append(only, binary, "CL1.2", source)...)).stdout)
		assert.Empty(t, said["fails"])
		laterFeature := func(name string) bool { return strings.HasPrefix(name, "__") && name != "__opencl_c_int64" }
		assert.ElementsMatch(t, slices.DeleteFunc(said["lists"], laterFeature), append(said["defines"], said["host"]...))
	})
}

func TestEveryAspectWorks(t *testing.T) {
	t.Parallel()
	binary := compile(t, "aspects.cpp", optimized)
	eachKindOfDevice(t, func(t *testing.T, only []string) {
		said := byVerb(succeed(t, urmockRun(t, append(only, "--leaks=all", binary)...)).stdout)
		assert.Empty(t, said["fails"])
		// The runtime gives this by back end, and asks no device. TestVirtualFunctionsAndRecursion uses it.
		said["has"] = slices.DeleteFunc(said["has"], func(name string) bool { return name == "ext_oneapi_virtual_functions" })
		assert.NotEmpty(t, said["has"])
		assert.ElementsMatch(t, said["has"], said["uses"], "aspects.cpp must use all that a device has")
	})
}

func TestUsingAClaimThatIsNotModelledIsAFinding(t *testing.T) {
	t.Parallel()
	binary, claiming := compileOpenCL(t, "unmodelled"), filepath.Join(t.TempDir(), "more.yaml")
	require.NoError(t, os.WriteFile(claiming, []byte(`version: 1
platforms:
  - backend: opencl
    devices:
      - type: gpu
        pipes: true
        fine_grain_svm: true
        execution_capabilities: [kernel, native_kernel]
        extensions: >
          cl_khr_terminate_context cl_khr_priority_hints cl_khr_depth_images
          cl_intel_subgroups cl_intel_subgroups_short cl_khr_subgroup_rotate
`), 0o600))
	refused := result{stdout: "refused\n"}
	for _, use := range []string{"function", "pipe", "native kernel", "fine grain", "property", "image", "vendor's built-in", "built-in"} {
		assert.Equal(t, refused, execute(t, urmockRun(t, binary, use)), "%s, which is not claimed", use)
		r := execute(t, urmockRun(t, "--profile", claiming, binary, use))
		assert.Equal(t, []string{"unsupported"}, r.kinds(), use)
		assert.Equal(t, refused.stdout, r.stdout, use)
	}
	assert.Equal(t, refused, execute(t, urmockRun(t, "--profile", claiming, binary, "typo")))
}
