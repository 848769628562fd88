package sim

import (
	"errors"

	"github.com/urmock/urmock/ur"
)

// The functions here and in usm_commands.go come in pairs: a helper checks the parameters and
// builds the work, and the entry point enqueues it.

// box says where a box lies in a buffer or past a pointer. A pitch of zero means packed.
type box struct {
	origin               ur.RectOffset
	rowPitch, slicePitch int
}

func at(offset int) box { return box{origin: ur.RectOffset{X: offset}} }

// enqueueWork looks up a queue, and adds the work that build makes for its context.
func (m *Machine) enqueueWork(h ur.Queue, r request, build func(*context) (*transfer, error)) error {
	q, err := m.queue(r.fn, h)
	if err != nil {
		return err
	}
	t, err := build(q.context)
	if errors.Is(err, errFreedUnderGraph) {
		return m.enqueue(q, r, nil)
	}
	if err != nil {
		return err
	}
	return m.enqueue(q, r, t)
}

func (m *Machine) bufferSurface(fn ur.Function, c *context, h ur.Mem, where box, e extent) (surface, error) {
	b, err := m.buffer(fn, c, h)
	if err != nil {
		return surface{}, err
	}
	return b.surface(where.origin, e.layout(where.rowPitch, where.slicePitch), e)
}

// direction says which way bytes move between the host and the device.
type direction bool

const (
	toHost   direction = false
	toDevice direction = true
)

func (d direction) copy(device, host surface, e extent) *transfer {
	if d == toDevice {
		return newCopy(device, host, e)
	}
	return newCopy(host, device, e)
}

// bufferExchange moves a slice's bytes to or from a buffer.
func (m *Machine) bufferExchange(fn ur.Function, c *context, d direction, h ur.Mem, offset int, data []byte) (*transfer, error) {
	e := line(uint64(len(data)))
	device, err := m.bufferSurface(fn, c, h, at(offset), e)
	if err != nil {
		return nil, err
	}
	host, err := m.resolveBytes(fn, c, data)
	if err != nil {
		return nil, err
	}
	return d.copy(device, surface{view: host}, e), nil
}

// bufferExchangeRect moves a box of bytes to or from a buffer.
func (m *Machine) bufferExchangeRect(fn ur.Function, c *context, d direction, h ur.Mem, inBuffer box, ptr ur.Ptr, inHost box, e extent) (*transfer, error) {
	device, err := m.bufferSurface(fn, c, h, inBuffer, e)
	if err != nil {
		return nil, err
	}
	host, err := m.pointerSurface(fn, c, ptr, inHost.origin, e.layout(inHost.rowPitch, inHost.slicePitch), e)
	if err != nil {
		return nil, err
	}
	return d.copy(device, host, e), nil
}

// bufferCopy copies between buffers, which may be of any contexts.
func (m *Machine) bufferCopy(fn ur.Function, dstHandle ur.Mem, inDst box, srcHandle ur.Mem, inSrc box, e extent) (*transfer, error) {
	src, err := m.bufferSurface(fn, nil, srcHandle, inSrc, e)
	if err != nil {
		return nil, err
	}
	dst, err := m.bufferSurface(fn, nil, dstHandle, inDst, e)
	if err != nil {
		return nil, err
	}
	return disjointCopy(dst, src, e)
}

func (m *Machine) bufferFill(fn ur.Function, c *context, h ur.Mem, pattern []byte, offset, size int) (*transfer, error) {
	if len(pattern) == 0 || size%len(pattern) != 0 {
		return nil, ur.ErrInvalidSize.Because("%d bytes are no multiple of the pattern's %d", size, len(pattern))
	}
	e := line(uint64(size))
	dst, err := m.bufferSurface(fn, c, h, at(offset), e)
	if err != nil {
		return nil, err
	}
	return newFill(dst, pattern, e), nil
}

// EnqueueMemBufferRead implements [ur.API].
func (m *Machine) EnqueueMemBufferRead(q ur.Queue, buffer ur.Mem, blocking bool, offset int, dst []byte, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemBufferRead, kind: ur.CommandMemBufferRead, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.bufferExchange(r.fn, c, toHost, buffer, offset, dst)
	})
}

// EnqueueMemBufferWrite implements [ur.API].
func (m *Machine) EnqueueMemBufferWrite(q ur.Queue, buffer ur.Mem, blocking bool, offset int, src []byte, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemBufferWrite, kind: ur.CommandMemBufferWrite, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.bufferExchange(r.fn, c, toDevice, buffer, offset, src)
	})
}

// EnqueueMemBufferReadRect implements [ur.API].
func (m *Machine) EnqueueMemBufferReadRect(q ur.Queue, buffer ur.Mem, blocking bool, bufferOrigin, hostOrigin ur.RectOffset, region ur.RectRegion,
	bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch int, dst ur.Ptr, waitList []ur.Event, event *ur.Event,
) error {
	r := request{fn: ur.FunctionEnqueueMemBufferReadRect, kind: ur.CommandMemBufferReadRect, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.bufferExchangeRect(r.fn, c, toHost,
			buffer, box{bufferOrigin, bufferRowPitch, bufferSlicePitch}, dst, box{hostOrigin, hostRowPitch, hostSlicePitch}, extentOf(region))
	})
}

// EnqueueMemBufferWriteRect implements [ur.API].
func (m *Machine) EnqueueMemBufferWriteRect(q ur.Queue, buffer ur.Mem, blocking bool, bufferOrigin, hostOrigin ur.RectOffset, region ur.RectRegion,
	bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch int, src ur.Ptr, waitList []ur.Event, event *ur.Event,
) error {
	r := request{fn: ur.FunctionEnqueueMemBufferWriteRect, kind: ur.CommandMemBufferWriteRect, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.bufferExchangeRect(r.fn, c, toDevice,
			buffer, box{bufferOrigin, bufferRowPitch, bufferSlicePitch}, src, box{hostOrigin, hostRowPitch, hostSlicePitch}, extentOf(region))
	})
}

// EnqueueMemBufferCopy implements [ur.API].
func (m *Machine) EnqueueMemBufferCopy(q ur.Queue, src, dst ur.Mem, srcOffset, dstOffset, size int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemBufferCopy, kind: ur.CommandMemBufferCopy, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(*context) (*transfer, error) {
		return m.bufferCopy(r.fn, dst, at(dstOffset), src, at(srcOffset), line(uint64(size)))
	})
}

// EnqueueMemBufferCopyRect implements [ur.API].
func (m *Machine) EnqueueMemBufferCopyRect(q ur.Queue, src, dst ur.Mem, srcOrigin, dstOrigin ur.RectOffset, region ur.RectRegion,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch int, waitList []ur.Event, event *ur.Event,
) error {
	r := request{fn: ur.FunctionEnqueueMemBufferCopyRect, kind: ur.CommandMemBufferCopyRect, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(*context) (*transfer, error) {
		return m.bufferCopy(r.fn, dst, box{dstOrigin, dstRowPitch, dstSlicePitch}, src, box{srcOrigin, srcRowPitch, srcSlicePitch}, extentOf(region))
	})
}

// EnqueueMemBufferFill implements [ur.API].
func (m *Machine) EnqueueMemBufferFill(q ur.Queue, buffer ur.Mem, pattern []byte, offset, size int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemBufferFill, kind: ur.CommandMemBufferFill, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.bufferFill(r.fn, c, buffer, pattern, offset, size)
	})
}
