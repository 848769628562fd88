package runtimes

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
)

// The habits of the adapters of DPC++, for a program that reaches the mock through one.

// NeedsHostExtensions is as in [opencl.Caller]. The OpenCL adapter learns what a device can do
// from Intel's extensions, which the profile of another vendor's device does not list.
func (r *SYCL) NeedsHostExtensions() bool { return r.IsCalling() }

// PlansStagedCopy is as in [opencl.Caller]. The OpenCL adapter makes the second half of a copy
// between devices on a queue of its own, which nothing orders before the program's next command.
// When it asks for a device on the program's behalf, it also asks for the answer's size.
func (r *SYCL) PlansStagedCopy(asksForSize bool) bool { return !asksForSize && r.IsCalling() }

// hasOwnAdapter reports whether the runtime was left to find its own adapter. See [Via.Settings].
func (r *SYCL) hasOwnAdapter() bool { return r.process.Getenv(forceLoadVariable) == "" }

// isKeptByAdapter reports whether an object that is left at exit may be so whatever the program
// does. Adapters cache what is not memory, and lose some of it: that of OpenCL never releases a
// sampler, nor an in-order queue and its last event, which hold each other.
func (r *SYCL) isKeptByAdapter(o *handles.Object) bool {
	made, _ := o.Sites()
	stack, ok := friend.Of(r.mock.Handles).ForeignStack(made).(Stack)
	return ok && !slices.Contains(misuse.MemoryKinds(), o.Handle().Kind()) && stack.HasSYCL() && r.hasOwnAdapter()
}
