package opencl

import (
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// The part of cl_khr_command_buffer that a runtime needs for its graphs. The extension is
// provisional, and its functions have changed their parameters from one header to the next. So
// it is offered only to a caller for which [Caller.NeedsHostExtensions] holds.

func (d *Driver) createCommandBufferKHR(queues list[ur.Queue], given properties) (ur.CommandBuffer, error) {
	values, ok := given.values(cl.CommandBufferFlagsKHR)
	switch {
	case len(queues) != 1 || !ok:
		return 0, cl.InvalidValue
	case values[cl.CommandBufferFlagsKHR]&^cl.CommandBufferSimultaneousUseKHR != 0:
		return 0, cl.InvalidProperty
	}
	q := queues[0]
	flags := ask(d, q, info.QueueFlags)
	return d.mock.CommandBufferCreateExp(d.contextOf(handles.Handle(q)), ask(d, q, info.QueueDevice), &ur.CommandBufferDesc{
		IsInOrder:       flags&ur.QueueFlagOutOfOrderExecModeEnable == 0,
		EnableProfiling: flags&ur.QueueFlagProfilingEnable != 0,
	})
}

func (d *Driver) finalizeCommandBufferKHR(h ur.CommandBuffer) error {
	return d.mock.CommandBufferFinalizeExp(h)
}

func (d *Driver) enqueueCommandBufferKHR(queues list[ur.Queue], h ur.CommandBuffer, o order) error {
	if len(queues) != 1 {
		return cl.InvalidValue
	}
	return d.mock.EnqueueCommandBufferExp(queues[0], h, o.after, o.event)
}

// recording is the parameters that start each recorded command. A buffer has one queue and no
// command has properties, so only the buffer may be given.
type recording struct{ handle ur.CommandBuffer }

func (r *recording) read(c *call, address, queue word, given cabi.Ptr[uint64]) error {
	h, err := c.handle(address, ur.CommandBuffer(0).Kind())
	r.handle = ur.CommandBuffer(h)
	switch {
	case err != nil:
		return err
	case queue != 0:
		return cl.InvalidCommandQueue
	}
	return when[error](given != 0 && *cabi.At[uint64](word(given)) != 0, cl.InvalidValue)
}

// syncPoints is the parameters that end each recorded command: what it waits for, and the place
// for its own sync point. No command can be changed later, so none has a handle.
type syncPoints struct {
	after []ur.CommandBufferSyncPoint
	own   *ur.CommandBufferSyncPoint
}

func (s *syncPoints) read(_ *call, count word, array, own cabi.Ptr[uint32], mutable word) error {
	switch {
	case (uint32(count) == 0) != (array == 0):
		return cl.InvalidSyncPointWaitListKHR
	case mutable != 0:
		return cl.InvalidValue
	}
	s.after = front.Copy(cabi.Slice[ur.CommandBufferSyncPoint](word(array), int(uint32(count))))
	s.own = cabi.At[ur.CommandBufferSyncPoint](word(own))
	return nil
}

func (d *Driver) commandNDRangeKernelKHR(r recording, h ur.Kernel, dimensions uint32, offset, global, local uintptr, s syncPoints) error {
	if dimensions < 1 || dimensions > 3 {
		return cl.InvalidWorkDimension
	}
	read := func(address uintptr) []int { return slices.Clone(cabi.Slice[int](address, int(dimensions))) }
	offsets := make([]int, dimensions)
	copy(offsets, read(offset))
	return d.mock.CommandBufferAppendKernelLaunchExp(r.handle, h, offsets, read(global), read(local), nil, s.after, nil, s.own, nil, nil)
}

func (d *Driver) commandSVMMemcpyKHR(r recording, dst, src uintptr, size int, s syncPoints) error {
	return d.mock.CommandBufferAppendUSMMemcpyExp(r.handle, cabi.Pointer(dst), cabi.Pointer(src), size, s.after, nil, s.own, nil, nil)
}

func (d *Driver) commandSVMMemFillKHR(r recording, address uintptr, p pattern, size int, s syncPoints) error {
	return d.mock.CommandBufferAppendUSMFillExp(r.handle, cabi.Pointer(address), p, size, s.after, nil, s.own, nil, nil)
}

func (d *Driver) commandFillBufferKHR(r recording, b buffer, p pattern, offset, size int, s syncPoints) error {
	return d.mock.CommandBufferAppendMemBufferFillExp(r.handle, b.handle, p, offset, size, s.after, nil, s.own, nil, nil)
}

func (d *Driver) commandCopyBufferKHR(r recording, src, dst buffer, srcOffset, dstOffset, size int, s syncPoints) error {
	return d.mock.CommandBufferAppendMemBufferCopyExp(r.handle, src.handle, dst.handle, srcOffset, dstOffset, size, s.after, nil, s.own, nil, nil)
}

func (d *Driver) commandCopyBufferRectKHR(r recording, src, dst buffer, srcOrigin, dstOrigin, region *triple,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch int, s syncPoints,
) error {
	if srcOrigin == nil || dstOrigin == nil || region == nil {
		return cl.InvalidValue
	}
	return d.mock.CommandBufferAppendMemBufferCopyRectExp(r.handle, src.handle, dst.handle, srcOrigin.origin(), dstOrigin.origin(), region.region(),
		srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch, s.after, nil, s.own, nil, nil)
}
