package sim

import (
	"github.com/urmock/urmock/ur"
)

// usmSurface returns the rows at a pointer. A pitch of zero means packed.
//
// The last row needs no padding. UR's header asks for it, but only the loader's validation
// layer checks that: drivers take such a copy, and SYCL allows it.
func (m *Machine) usmSurface(fn ur.Function, c *context, ptr ur.Ptr, pitch int, e extent) (surface, error) {
	return m.pointerSurface(fn, c, ptr, ur.RectOffset{}, e.layout(pitch, 0), e)
}

func (m *Machine) usmCopy(fn ur.Function, c *context, dstPtr ur.Ptr, dstPitch int, srcPtr ur.Ptr, srcPitch int, e extent) (*transfer, error) {
	dst, err := m.usmSurface(fn, c, dstPtr, dstPitch, e)
	if err != nil {
		return nil, err
	}
	src, err := m.usmSurface(fn, c, srcPtr, srcPitch, e)
	if err != nil {
		return nil, err
	}
	return disjointCopy(dst, src, e)
}

func (m *Machine) usmFill(fn ur.Function, c *context, ptr ur.Ptr, pitch int, pattern []byte, e extent) (*transfer, error) {
	dst, err := m.usmSurface(fn, c, ptr, pitch, e)
	if err != nil {
		return nil, err
	}
	return newFill(dst, pattern, e), nil
}

// EnqueueUSMMemcpy implements [ur.API].
func (m *Machine) EnqueueUSMMemcpy(q ur.Queue, blocking bool, dst, src ur.Ptr, size int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMMemcpy, kind: ur.CommandUSMMemcpy, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.usmCopy(r.fn, c, dst, 0, src, 0, line(uint64(size)))
	})
}

// EnqueueUSMMemcpy2D implements [ur.API].
func (m *Machine) EnqueueUSMMemcpy2D(q ur.Queue, blocking bool, dst ur.Ptr, dstPitch int, src ur.Ptr, srcPitch, width, height int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMMemcpy2D, kind: ur.CommandUSMMemcpy2D, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.usmCopy(r.fn, c, dst, dstPitch, src, srcPitch, extent{uint64(width), uint64(height), 1})
	})
}

// EnqueueUSMMemcpy3DExt implements [ur.ExtensionAPI].
func (m *Machine) EnqueueUSMMemcpy3DExt(q ur.Queue, dstPtr ur.Ptr, dstRowPitch, dstSlicePitch int, srcPtr ur.Ptr, srcRowPitch, srcSlicePitch int,
	region ur.RectRegion, waitList []ur.Event, event *ur.Event,
) error {
	r := request{fn: ur.FunctionEnqueueUSMMemcpy3DExt, kind: ur.CommandUSMMemcpy2D, waitList: waitList, event: event}
	e := extentOf(region)
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		dst, err := m.pointerSurface(r.fn, c, dstPtr, ur.RectOffset{}, e.layout(dstRowPitch, dstSlicePitch), e)
		if err != nil {
			return nil, err
		}
		src, err := m.pointerSurface(r.fn, c, srcPtr, ur.RectOffset{}, e.layout(srcRowPitch, srcSlicePitch), e)
		if err != nil {
			return nil, err
		}
		return disjointCopy(dst, src, e)
	})
}

// EnqueueUSMFillBytesExt implements [ur.ExtensionAPI].
func (m *Machine) EnqueueUSMFillBytesExt(q ur.Queue, ptr ur.Ptr, pattern []byte, size int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMFillBytesExt, kind: ur.CommandUSMFill, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.usmFill(r.fn, c, ptr, 0, pattern, line(uint64(size)))
	})
}

// EnqueueUSMFill implements [ur.API].
func (m *Machine) EnqueueUSMFill(q ur.Queue, ptr ur.Ptr, pattern []byte, size int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMFill, kind: ur.CommandUSMFill, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.usmFill(r.fn, c, ptr, 0, pattern, line(uint64(size)))
	})
}

// EnqueueUSMFill2D implements [ur.API].
func (m *Machine) EnqueueUSMFill2D(q ur.Queue, ptr ur.Ptr, pitch int, pattern []byte, width, height int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMFill2D, kind: ur.CommandUSMFill2D, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.usmFill(r.fn, c, ptr, pitch, pattern, extent{uint64(width), uint64(height), 1})
	})
}

// enqueueHint adds a command that names some bytes, and changes nothing.
func (m *Machine) enqueueHint(h ur.Queue, r request, ptr ur.Ptr, size int) error {
	q, err := m.queue(r.fn, h)
	if err != nil {
		return err
	}
	if _, err := m.resolve(r.fn, q.context, ptr, uint64(size)); err != nil {
		return err
	}
	return m.enqueue(q, r, nil)
}

// EnqueueUSMPrefetch implements [ur.API].
func (m *Machine) EnqueueUSMPrefetch(q ur.Queue, ptr ur.Ptr, size int, _ ur.USMMigrationFlags, waitList []ur.Event, event *ur.Event) error {
	return m.enqueueHint(q, request{fn: ur.FunctionEnqueueUSMPrefetch, kind: ur.CommandUSMPrefetch, waitList: waitList, event: event}, ptr, size)
}

// EnqueueUSMAdvise implements [ur.API].
func (m *Machine) EnqueueUSMAdvise(q ur.Queue, ptr ur.Ptr, size int, _ ur.USMAdviceFlags, event *ur.Event) error {
	return m.enqueueHint(q, request{fn: ur.FunctionEnqueueUSMAdvise, kind: ur.CommandUSMAdvise, event: event}, ptr, size)
}
