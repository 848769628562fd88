package runtimes

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// WithoutCached removes from the objects that a test has left, oldest first, those that the
// SYCL runtime may yet release. It caches contexts, programs and kernels until the process
// ends, and puts off the release of buffers and of a reduction's scratch memory. Only the
// memory that a program allocates by itself is sure to be the program's to free.
func (r *SYCL) WithoutCached(left []*handles.Object) []*handles.Object {
	return slices.DeleteFunc(r.WithoutOwn(left), func(o *handles.Object) bool {
		made, _ := o.Sites()
		stack, isNative := friend.Of(r.mock.Handles).ForeignStackAt(made).(Stack)
		if !isNative || !stack.HasSYCL() {
			return false
		}
		managed := []handles.Kind{handles.USM, handles.VirtualMem, handles.PhysicalMem}
		return !slices.Contains(managed, o.Handle().Kind()) || isInCommandGroup(stack.All())
	})
}

// isInCommandGroup reports whether a call was made by code that the runtime had called, as
// SYCL's headers allocate for a reduction while its command group is being submitted.
func isInCommandGroup(stack []finding.Frame) bool {
	own := slices.IndexFunc(stack, func(f finding.Frame) bool { return !IsSystem(f) && !IsRuntime(f) })
	return own >= 0 && slices.ContainsFunc(stack[own:], IsSYCL)
}

// watchListings serves [SYCL.HasListedDevices].
func (r *SYCL) watchListings() {
	r.mock.On.DeviceGet.Before(func(*ur.DeviceGetParams) error {
		if r.IsCalling() {
			r.hasListed.Store(true)
		}
		return nil
	})
}

// HasListedDevices reports whether the runtime knows the machine's devices. It puts them in a
// default context that it keeps until the process ends.
func (r *SYCL) HasListedDevices() bool { return r.hasListed.Load() }

// TestFrames returns a stack, whose source lines have been looked up, without urmock's C++
// headers and without the test framework that called the test. If that is all, it stays.
func TestFrames(stack []finding.Frame) []finding.Frame {
	own := slices.DeleteFunc(slices.Clone(stack), func(f finding.Frame) bool {
		return inNamespace(f, "urmock::") || strings.HasSuffix(f.File, "/urmock/urmock.hpp")
	})
	if framework := slices.IndexFunc(own, func(f finding.Frame) bool { return inNamespace(f, "testing::", "Catch::") }); framework >= 0 {
		own = own[:framework]
	}
	if len(own) == 0 {
		return stack
	}
	return own
}

// inNamespace reports whether a frame's function is in one of a library's namespaces. A test
// framework is linked into the program, often without line tables, so nothing else tells.
func inNamespace(f finding.Frame, namespaces ...string) bool {
	return slices.ContainsFunc(namespaces, func(namespace string) bool { return strings.HasPrefix(f.Function, namespace) })
}
