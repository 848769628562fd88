package runtimes

import (
	"path"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
)

// IsSystem reports whether a frame is in the C or C++ library, or in no module.
func IsSystem(f finding.Frame) bool {
	return f.Module == "" || IsLibc(f) || isIn(f, "ld-linux", "libpthread.", "libstdc++.", "libc++.", "libgcc_s.")
}

// IsLibc reports whether a frame is in the C library.
func IsLibc(f finding.Frame) bool { return isIn(f, "libc.", "ld-musl") }

// IsRuntime reports whether a frame is in a library that stands between a program and its driver.
func IsRuntime(f finding.Frame) bool {
	return IsSYCL(f) || isIn(f, "libur_loader.", "libur_adapter_", "libumf.", "libOpenCL.", "libze_loader.", "libze_tracing_layer.", "libze_validation_layer.")
}

// IsSYCL reports whether a frame is in the SYCL runtime's library.
func IsSYCL(f finding.Frame) bool { return isIn(f, "libsycl.", "libsycl-preview.") }

func isIn(f finding.Frame, libraries ...string) bool {
	return slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(path.Base(f.Module), prefix) })
}

// OwnFrames returns a stack, whose source lines have been looked up, without the code that
// SYCL, the C++ library or Go compiled into the program. If that is all, it stays.
func OwnFrames(stack []finding.Frame) []finding.Frame {
	// The frames from cgo's generated stub inwards are cgo's own.
	stub := slices.IndexFunc(stack, func(f finding.Frame) bool { return path.Base(f.File) == "_cgo_gotypes.go" })
	stack = stack[stub+1:]
	own := slices.DeleteFunc(slices.Clone(stack), isInGoRuntime)
	if len(own) == 0 {
		own = stack
	}
	return cxxname.OwnFrames(own)
}

// isInGoRuntime reports whether a frame of a Go program is in package runtime or testing. A Go
// function's name starts with its import path, which no other package can share.
func isInGoRuntime(f finding.Frame) bool {
	return strings.HasPrefix(f.Function, "runtime.") || strings.HasPrefix(f.Function, "testing.")
}
