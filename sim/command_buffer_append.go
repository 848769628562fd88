package sim

import (
	"slices"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// links is the part that all Append entry points share.
type links struct {
	syncPoints []ur.CommandBufferSyncPoint
	waitList   []ur.Event
	syncPoint  *ur.CommandBufferSyncPoint
	event      *ur.Event
	command    *ur.CommandBufferCommand
}

func newNode(fn ur.Function, kind ur.Command) *node {
	return &node{recorded: recorded{fn: fn, kind: kind}}
}

// record adds n to a buffer, once build has given it its work.
func (m *Machine) record(h ur.CommandBuffer, n *node, l links, build func(*commandBuffer) error) error {
	b, err := m.commandBuffer(n.fn, h)
	switch {
	case err != nil:
		return err
	case (len(l.waitList) > 0 || l.event != nil) && !ask(b.device, info.DeviceCommandBufferEventSupportExp):
		return ur.ErrUnsupportedFeature.Because("on %v the commands of a command buffer take sync points, not events", b.device)
	}
	n.waits, err = m.events(n.fn, l.waitList)
	if err != nil {
		return err
	}
	if err := build(b); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.finalized {
		return ur.ErrInvalidOperation.Because("%v is already finalized", b)
	}
	n.after, err = b.dependencies(l.syncPoints)
	if err != nil {
		return err
	}
	if !holdAll(n.objects()) {
		return ur.ErrInvalidMemObject
	}
	if l.event != nil {
		n.signal = b.newSignal(m, n.kind)
		n.signal.Hold()
		*l.event = n.signal.handle()
	}
	if l.syncPoint != nil {
		*l.syncPoint = ur.CommandBufferSyncPoint(len(b.nodes))
	}
	if l.command != nil {
		*l.command = addBorrowed[ur.CommandBufferCommand](m, n, b.Object)
		b.named = append(b.named, n.Object)
	}
	n.buffer, b.nodes = b, append(b.nodes, n)
	return nil
}

// dependencies returns the nodes that the next one waits for. A sync point is a node's index.
func (b *commandBuffer) dependencies(syncPoints []ur.CommandBufferSyncPoint) (after []int, err error) {
	if b.desc.IsInOrder {
		if len(b.nodes) > 0 {
			after = append(after, len(b.nodes)-1)
		}
		return after, nil
	}
	for _, point := range syncPoints {
		if int(point) >= len(b.nodes) {
			return nil, ur.ErrInvalidCommandBufferSyncPointExp.Because("%v has no sync point %d", b, point)
		}
		after = append(after, int(point))
	}
	return after, nil
}

func (m *Machine) recordTransfer(h ur.CommandBuffer, fn ur.Function, kind ur.Command, l links, build func(ur.Function, *context) (*transfer, error)) error {
	n := newNode(fn, kind)
	return m.record(h, n, l, func(b *commandBuffer) (err error) {
		n.work, err = build(fn, b.context)
		return err
	})
}

// recordHint adds a node that names some bytes, and changes nothing.
func (m *Machine) recordHint(h ur.CommandBuffer, fn ur.Function, kind ur.Command, l links, ptr ur.Ptr, size int) error {
	return m.record(h, newNode(fn, kind), l, func(b *commandBuffer) error {
		_, err := m.resolve(fn, b.context, ptr, uint64(size))
		return err
	})
}

// CommandBufferAppendKernelLaunchExp implements [ur.API]. It records the kernel's
// present arguments.
func (m *Machine) CommandBufferAppendKernelLaunchExp(h ur.CommandBuffer, kernel ur.Kernel, offset, global, local []int, alternatives []ur.Kernel,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	const fn = ur.FunctionCommandBufferAppendKernelLaunchExp
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordLaunch(h, fn, l, kernel, alternatives, func(k *kernelObject, d *device) (*kernelLaunch, error) {
		return m.launchOf(fn, k, d, offset, global, local, nil, nil)
	})
}

func (m *Machine) recordLaunch(h ur.CommandBuffer, fn ur.Function, l links, kernel ur.Kernel, alternatives []ur.Kernel, build func(*kernelObject, *device) (*kernelLaunch, error)) error {
	n := newNode(fn, ur.CommandKernelLaunch)
	return m.record(h, n, l, func(b *commandBuffer) (err error) {
		switch {
		case l.command != nil && !b.desc.IsUpdatable:
			return ur.ErrInvalidOperation.Because("only an updatable command buffer gives handles to its commands, and %v is not", b)
		case slices.Contains(alternatives, kernel):
			return ur.ErrInvalidValue.Because("%v is among its own alternatives", kernel)
		}
		for _, candidate := range slices.Concat([]ur.Kernel{kernel}, alternatives) {
			k, err := m.kernel(n.fn, candidate)
			if err != nil {
				return err
			}
			if err := m.admit(n.fn, b.context, k.Object, k.context); err != nil {
				return err
			}
			n.kernels = append(n.kernels, k)
		}
		n.kernel = n.kernels[0]
		n.work, err = build(n.kernel, b.device)
		return err
	})
}

// CommandBufferAppendUSMMemcpyExp implements [ur.API].
func (m *Machine) CommandBufferAppendUSMMemcpyExp(h ur.CommandBuffer, dst, src ur.Ptr, size int,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendUSMMemcpyExp, ur.CommandUSMMemcpy, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.usmCopy(fn, c, dst, 0, src, 0, line(uint64(size)))
	})
}

// CommandBufferAppendUSMFillExp implements [ur.API].
func (m *Machine) CommandBufferAppendUSMFillExp(h ur.CommandBuffer, ptr ur.Ptr, pattern []byte, size int,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendUSMFillExp, ur.CommandUSMFill, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.usmFill(fn, c, ptr, 0, pattern, line(uint64(size)))
	})
}

// CommandBufferAppendMemBufferCopyExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferCopyExp(h ur.CommandBuffer, src, dst ur.Mem, srcOffset, dstOffset, size int,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferCopyExp, ur.CommandMemBufferCopy, l, func(fn ur.Function, _ *context) (*transfer, error) {
		return m.bufferCopy(fn, dst, at(dstOffset), src, at(srcOffset), line(uint64(size)))
	})
}

// CommandBufferAppendMemBufferWriteExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferWriteExp(h ur.CommandBuffer, buffer ur.Mem, offset int, src []byte,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferWriteExp, ur.CommandMemBufferWrite, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.bufferExchange(fn, c, toDevice, buffer, offset, src)
	})
}

// CommandBufferAppendMemBufferReadExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferReadExp(h ur.CommandBuffer, buffer ur.Mem, offset int, dst []byte,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferReadExp, ur.CommandMemBufferRead, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.bufferExchange(fn, c, toHost, buffer, offset, dst)
	})
}

// CommandBufferAppendMemBufferCopyRectExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferCopyRectExp(h ur.CommandBuffer, src, dst ur.Mem, srcOrigin, dstOrigin ur.RectOffset, region ur.RectRegion,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch int,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferCopyRectExp, ur.CommandMemBufferCopyRect, l, func(fn ur.Function, _ *context) (*transfer, error) {
		return m.bufferCopy(fn, dst, box{dstOrigin, dstRowPitch, dstSlicePitch}, src, box{srcOrigin, srcRowPitch, srcSlicePitch}, extentOf(region))
	})
}

// CommandBufferAppendMemBufferWriteRectExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferWriteRectExp(h ur.CommandBuffer, buffer ur.Mem, bufferOrigin, hostOrigin ur.RectOffset, region ur.RectRegion,
	bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch int, src ur.Ptr,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferWriteRectExp, ur.CommandMemBufferWriteRect, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.bufferExchangeRect(fn, c, toDevice,
			buffer, box{bufferOrigin, bufferRowPitch, bufferSlicePitch}, src, box{hostOrigin, hostRowPitch, hostSlicePitch}, extentOf(region))
	})
}

// CommandBufferAppendMemBufferReadRectExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferReadRectExp(h ur.CommandBuffer, buffer ur.Mem, bufferOrigin, hostOrigin ur.RectOffset, region ur.RectRegion,
	bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch int, dst ur.Ptr,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferReadRectExp, ur.CommandMemBufferReadRect, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.bufferExchangeRect(fn, c, toHost,
			buffer, box{bufferOrigin, bufferRowPitch, bufferSlicePitch}, dst, box{hostOrigin, hostRowPitch, hostSlicePitch}, extentOf(region))
	})
}

// CommandBufferAppendMemBufferFillExp implements [ur.API].
func (m *Machine) CommandBufferAppendMemBufferFillExp(h ur.CommandBuffer, buffer ur.Mem, pattern []byte, offset, size int,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordTransfer(h, ur.FunctionCommandBufferAppendMemBufferFillExp, ur.CommandMemBufferFill, l, func(fn ur.Function, c *context) (*transfer, error) {
		return m.bufferFill(fn, c, buffer, pattern, offset, size)
	})
}

// CommandBufferAppendUSMPrefetchExp implements [ur.API].
func (m *Machine) CommandBufferAppendUSMPrefetchExp(h ur.CommandBuffer, ptr ur.Ptr, size int, _ ur.USMMigrationFlags,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordHint(h, ur.FunctionCommandBufferAppendUSMPrefetchExp, ur.CommandUSMPrefetch, l, ptr, size)
}

// CommandBufferAppendUSMAdviseExp implements [ur.API].
func (m *Machine) CommandBufferAppendUSMAdviseExp(h ur.CommandBuffer, ptr ur.Ptr, size int, _ ur.USMAdviceFlags,
	syncPoints []ur.CommandBufferSyncPoint, waitList []ur.Event, syncPoint *ur.CommandBufferSyncPoint, event *ur.Event, command *ur.CommandBufferCommand,
) error {
	l := links{syncPoints, waitList, syncPoint, event, command}
	return m.recordHint(h, ur.FunctionCommandBufferAppendUSMAdviseExp, ur.CommandUSMAdvise, l, ptr, size)
}
