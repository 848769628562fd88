package runtimes

// The habits of the OpenCL adapter of DPC++, which the OpenCL front asks about.

// NeedsHostExtensions is as in [opencl.Caller]. The adapter learns what a device can do from
// Intel's extensions, which the profile of another vendor's device does not list.
func (r *SYCL) NeedsHostExtensions() bool { return r.IsCalling() }

// StagesCopies is as in [opencl.Caller]. The adapter makes the second half of such a copy on a
// queue of its own, which nothing orders before the program's next command.
func (r *SYCL) StagesCopies() bool { return r.IsCalling() }
