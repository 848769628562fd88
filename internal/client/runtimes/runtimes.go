// Package runtimes knows the libraries that stand between a native program and urmock:
// the SYCL runtime of DPC++, and the loaders of UR, OpenCL and Level Zero. It knows how to
// lead them to urmock, how to tell their code from the program's, which answers they need,
// and which leaks and crashes are their doing.
//
// Package guest uses it inside the program, and package launcher outside. The rules that
// the simulator itself needs are in package client, since this package imports the mock.
package runtimes

import (
	"os"
	"regexp"
)

// PathSyntax has the characters at which a loader splits the path of a library.
const PathSyntax = `,:;'"`

// Environment returns env with what makes each loader, and SYCL above it, see only library.
func Environment(env []string, library string) []string {
	// DPC++ comes with a configuration file whose allowlist hides every vendor but Intel.
	return append(Apply(env, []string{allowlistVariable}),
		"SYCL_CONFIG_FILE_NAME="+os.DevNull,
		// A kernel cache would carry one run's calls over into the next.
		"SYCL_CACHE_PERSISTENT=0",
		forceLoadVariable+"="+library,
		// The first is for Debian's OpenCL loader, and the second for that of Khronos.
		"OCL_ICD_VENDORS="+library, "OCL_ICD_FILENAMES="+library,
		// The profile's order stands.
		"OCL_ICD_PLATFORM_SORT=none",
		"ZE_ENABLE_ALT_DRIVERS="+library,
	)
}

// Allocators matches the imported symbols by which a program's own code allocates USM.
// SYCL's plain aligned_alloc is left out, as usm_allocator calls it.
func Allocators() *regexp.Regexp {
	return regexp.MustCompile(`^_ZN4sycl3_V1\d+(malloc|aligned_alloc_)`)
}

// Deallocators matches the imported symbols that free USM, in any API.
func Deallocators() *regexp.Regexp {
	return regexp.MustCompile(`^_ZN4sycl3_V14freeE|async_free|^(urUSMFree|zeMemFree|clSVMFree)`)
}
