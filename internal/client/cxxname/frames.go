package cxxname

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// OwnFrames returns a stack without the code that SYCL or the C++ library has compiled into the
// program, unless that is all of it. The functions that remain have their short names.
func OwnFrames(stack []finding.Frame) []finding.Frame {
	own := slices.DeleteFunc(slices.Clone(stack), IsLibrary)
	if len(own) == 0 {
		own = slices.Clone(stack)
	}
	for i := range own {
		if own[i].FullFunction == "" {
			rename(&own[i], Shorten(own[i].Function))
		}
	}
	return own
}

// KernelFrames is [OwnFrames] for a stack inside the kernel with that symbol.
func KernelFrames(stack []finding.Frame, symbol string) []finding.Frame {
	// Without debug information, the outermost frame is named by the kernel's symbol.
	last := len(stack) - 1
	if last < 0 || stack[last].File != "" || stack[last].Function != spirv.Demangle(symbol) {
		return OwnFrames(stack)
	}
	stack = slices.Clone(stack)
	stack[last].Function = FullKernel(symbol)
	rename(&stack[last], Kernel(symbol))
	// An unnamed kernel has the name of its lambda, which is the next frame inwards.
	return slices.CompactFunc(OwnFrames(stack), func(a, b finding.Frame) bool { return a.String() == b.String() })
}

// rename keeps the function's former name, which suppressions may hold.
func rename(f *finding.Frame, name string) {
	if name != f.Function {
		f.FullFunction = f.Function
	}
	f.Function = name
}

// IsLibrary reports whether a frame is code that SYCL or the C++ library has compiled into the program.
func IsLibrary(f finding.Frame) bool { return IsSYCLHeader(f) || isStandardLibrary(f) }

// IsSYCLHeader reports whether a frame is code that SYCL's headers have put into the program.
// Programs may not add to SYCL's namespace, so that tells even if the file is unknown.
func IsSYCLHeader(f finding.Frame) bool {
	return strings.Contains(f.File, "/include/sycl/") || strings.HasPrefix(f.Function, "sycl::")
}

// isStandardLibrary goes by the file where it can, as a program may specialize templates of
// namespace std. Otherwise it goes by the names that C and C++ reserve for their implementation.
func isStandardLibrary(f finding.Frame) bool {
	if f.File != "" {
		return strings.Contains(f.File, "/include/c++/")
	}
	return strings.HasPrefix(f.Function, "std::") || strings.HasPrefix(f.Function, "__")
}

// IsDestructor reports whether a demangled name is that of a destructor, or of a lambda in one.
func IsDestructor(name string) bool { return strings.Contains(name, "~") }
