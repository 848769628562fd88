package runtimes

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
)

// PythonModule is the module of a frame that is a line of Python. It has its file and line already.
const PythonModule = "[python]"

// WithoutInterpreter returns the part of a Python program's stack that is the program's own. It
// leaves out the interpreter, the test runner, and the bindings through which the program calls
// a driver. A stack that has no line of Python stays as it is.
func WithoutInterpreter(stack []finding.Frame) []finding.Frame {
	first := slices.IndexFunc(stack, isPython)
	if first < 0 {
		return stack
	}
	end := first
	for end < len(stack) && isPython(stack[end]) {
		end++
	}
	own := stack[:end]
	if runner := slices.IndexFunc(own, isPythonRunner); runner >= 0 {
		own = own[:runner]
	}
	own = slices.DeleteFunc(slices.Clone(own), isPythonBinding)
	if len(own) == 0 {
		return stack[first:end]
	}
	return own
}

func isPython(f finding.Frame) bool { return f.Module == PythonModule }

func isPythonRunner(f finding.Frame) bool {
	return isInPackage(f, "_pytest", "pluggy") || strings.HasSuffix(f.File, "/unittest/case.py") || f.File == "<frozen runpy>"
}

func isPythonBinding(f finding.Frame) bool {
	// PyOpenCL generates the code that sets a kernel's arguments. That has one name when it is
	// new, and another when it comes from PyOpenCL's cache.
	isGenerated := strings.HasPrefix(f.File, "<pyopencl ") || strings.HasPrefix(f.File, "<generated")
	isPlugin := strings.Contains(f.File, "/pytest_urmock/")
	return isGenerated || isPlugin || isInPackage(f, "pyopencl", "pytools", "dpctl", "cffi") || isIn(f, "_ctypes.", "_cffi_backend.", "libffi.")
}

// isInPackage reports whether a frame is in the Python or the native code of an installed package.
func isInPackage(f finding.Frame, packages ...string) bool {
	return slices.ContainsFunc(packages, func(name string) bool {
		// The folder is site-packages or, on Debian, dist-packages.
		folder := "-packages/" + name + "/"
		return strings.Contains(f.File, folder) || strings.Contains(f.Module, folder)
	})
}
