package runtimes

import (
	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// The SYCL runtime allocates USM for itself: behind a device_global and, under a Level Zero
// adapter, behind each buffer. The program can neither free that nor order the runtime's copies
// to it. The sign of it is that one call of the program's both allocated and led to a command,
// which a call of sycl::malloc never does.

// OwnsUSM is as in [client.Caller].
func (r *SYCL) OwnsUSM(o *handles.Object) bool {
	if o.Handle().Kind() != handles.USM {
		return false
	}
	made, _ := o.Sites()
	stack, isNative := friend.Of(r.mock.Handles).ForeignStack(made).(Stack)
	if !isNative || !stack.HasSYCL() {
		return false
	}
	_, submits := r.submitters.Load(stack.Caller())
	return submits
}

func (r *SYCL) noteSubmitter() {
	if stack := r.process.Stack(); stack.HasSYCL() {
		r.submitters.LoadOrStore(stack.Caller(), struct{}{})
	}
}

// watchCopies notes the calls that copy.
func (r *SYCL) watchCopies() {
	copies := r.mock.On.Any(ur.FunctionEnqueueUSMMemcpy, ur.FunctionEnqueueUSMMemcpy2D, ur.FunctionEnqueueUSMMemcpy3DExt)
	copies.Before(func(ur.Params) error {
		r.noteSubmitter()
		return nil
	})
}

// watchLaunches notes the calls that launch a kernel, or that get as far as setting its arguments
// before the launch is rejected. A buffer that has no data yet is allocated for its first kernel.
func (r *SYCL) watchLaunches(z *ze.Mock) {
	z.On.KernelSetArgumentValue.Before(func(*ze.KernelSetArgumentValueParams) error {
		r.noteSubmitter()
		return nil
	})
	z.On.CommandListAppendLaunchKernelWithArguments.Before(func(*ze.CommandListAppendLaunchKernelWithArgumentsParams) error {
		r.noteSubmitter()
		return nil
	})
}

// watchFrees holds the program to SYCL's rule that sycl::free waits for nothing. Which free the
// runtime's adapter then calls, and what the runtime does with its own memory, is not the
// program's business.
func (r *SYCL) watchFrees() {
	skipForRuntime(r, &r.mock.On.USMEndUseExt)
	r.mock.On.USMFree.Replace(func(call *ur.USMFreeParams) error {
		if !r.IsCalling() {
			return callbacks.ErrPass
		}
		if o := r.mock.Handles.Peek(r.mock.Sim.Allocation(call.Mem), handles.USM); o != nil && !r.OwnsUSM(o) {
			_ = r.mock.Sim.USMEndUseExt(call.Mem) // It cannot fail.
		}
		return callbacks.ErrPass
	})
}
