package opencl

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// triple is an origin or a region.
type triple [3]int

func (t *triple) origin() ur.RectOffset { return ur.RectOffset{X: t[0], Y: t[1], Z: t[2]} }
func (t *triple) region() ur.RectRegion { return ur.RectRegion{Width: t[0], Height: t[1], Depth: t[2]} }

// checkHost returns the error, if any, for a transfer between the object and the host.
func (m *memory) checkHost(wellFormed bool, host uintptr, forbidding uint64) error {
	if m.flags&forbidding != 0 {
		return cl.InvalidOperation
	}
	return when[error](!wellFormed || host == 0, cl.InvalidValue)
}

func (d *Driver) enqueueReadBuffer(q ur.Queue, b buffer, blocking bool, offset, size int, dst uintptr, o order) error {
	if err := b.checkHost(b.holds(offset, size), dst, hostCannotRead); err != nil {
		return err
	}
	if size == 0 {
		return d.enqueueNothing(q, blocking, o)
	}
	return d.mock.EnqueueMemBufferRead(q, b.handle, blocking, offset, cabi.Slice[byte](dst, size), o.after, o.event)
}

func (d *Driver) enqueueWriteBuffer(q ur.Queue, b buffer, blocking bool, offset, size int, src uintptr, o order) error {
	if err := b.checkHost(b.holds(offset, size), src, hostCannotWrite); err != nil {
		return err
	}
	if size == 0 {
		return d.enqueueNothing(q, blocking, o)
	}
	return d.mock.EnqueueMemBufferWrite(q, b.handle, blocking, offset, cabi.Slice[byte](src, size), o.after, o.event)
}

func (d *Driver) enqueueReadBufferRect(q ur.Queue, b buffer, blocking bool, origin, hostOrigin, region *triple,
	rowPitch, slicePitch, hostRowPitch, hostSlicePitch int, dst uintptr, o order,
) error {
	if err := b.checkHost(origin != nil && hostOrigin != nil && region != nil, dst, hostCannotRead); err != nil {
		return err
	}
	return d.mock.EnqueueMemBufferReadRect(q, b.handle, blocking, origin.origin(), hostOrigin.origin(), region.region(),
		rowPitch, slicePitch, hostRowPitch, hostSlicePitch, cabi.Pointer(dst), o.after, o.event)
}

func (d *Driver) enqueueWriteBufferRect(q ur.Queue, b buffer, blocking bool, origin, hostOrigin, region *triple,
	rowPitch, slicePitch, hostRowPitch, hostSlicePitch int, src uintptr, o order,
) error {
	if err := b.checkHost(origin != nil && hostOrigin != nil && region != nil, src, hostCannotWrite); err != nil {
		return err
	}
	return d.mock.EnqueueMemBufferWriteRect(q, b.handle, blocking, origin.origin(), hostOrigin.origin(), region.region(),
		rowPitch, slicePitch, hostRowPitch, hostSlicePitch, cabi.Pointer(src), o.after, o.event)
}

// pattern is what a fill repeats, from a pointer and a size.
type pattern []byte

func (p *pattern) read(_ *call, start, size uintptr) error {
	if start == 0 || size == 0 || size > largestType || size&(size-1) != 0 {
		return cl.InvalidValue
	}
	*p = slices.Clone(cabi.Slice[byte](start, int(size)))
	return nil
}

func (p pattern) divides(start, size int) bool { return (start|size)%len(p) == 0 }

func (d *Driver) enqueueFillBuffer(q ur.Queue, b buffer, p pattern, offset, size int, o order) error {
	if !b.holds(offset, size) || !p.divides(offset, size) {
		return cl.InvalidValue
	}
	if size == 0 {
		return d.enqueueNothing(q, false, o)
	}
	return d.mock.EnqueueMemBufferFill(q, b.handle, p, offset, size, o.after, o.event)
}

// The device refuses overlapping copies but allows one onto the same bytes, which OpenCL does not.
func (d *Driver) enqueueCopyBuffer(q ur.Queue, src, dst buffer, srcOffset, dstOffset, size int, o order) error {
	switch {
	case !src.holds(srcOffset, size) || !dst.holds(dstOffset, size):
		return cl.InvalidValue
	case size == 0:
		return d.enqueueNothing(q, false, o)
	case src.root() == dst.root() && src.offset+srcOffset == dst.offset+dstOffset:
		return cl.MemCopyOverlap
	}
	return d.mock.EnqueueMemBufferCopy(q, src.handle, dst.handle, srcOffset, dstOffset, size, o.after, o.event)
}

// root returns the buffer whose bytes these are.
func (b buffer) root() ur.Mem { return cmp.Or(b.parent, b.handle) }

func (d *Driver) enqueueCopyBufferRect(q ur.Queue, src, dst buffer, srcOrigin, dstOrigin, region *triple,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch int, o order,
) error {
	if srcOrigin == nil || dstOrigin == nil || region == nil {
		return cl.InvalidValue
	}
	from, fromFits := src.box(*srcOrigin, *region, srcRowPitch, srcSlicePitch)
	to, toFits := dst.box(*dstOrigin, *region, dstRowPitch, dstSlicePitch)
	switch {
	case !fromFits || !toFits, src.handle == dst.handle && (from.rowPitch != to.rowPitch || from.slicePitch != to.slicePitch):
		return cl.InvalidValue
	case src.root() == dst.root() && from.start == to.start:
		return cl.MemCopyOverlap
	}
	return d.mock.EnqueueMemBufferCopyRect(q, src.handle, dst.handle, srcOrigin.origin(), dstOrigin.origin(), region.region(),
		srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch, o.after, o.event)
}

// box is rows of bytes in a root buffer. The rows ascend and do not overlap.
type box struct{ start, rowPitch, slicePitch int }

// box reports false unless the box is well formed and lies in the buffer.
func (b buffer) box(origin, region triple, rowPitch, slicePitch int) (box, bool) {
	rowPitch = cmp.Or(rowPitch, region[0])
	slicePitch = cmp.Or(slicePitch, rowPitch*region[1])
	// The end is computed in floats, which are exact for any buffer and cannot overflow.
	end := 1.0
	for axis, pitch := range (triple{1, rowPitch, slicePitch}) {
		end += (float64(origin[axis]) + float64(region[axis]-1)) * float64(pitch)
	}
	fits := slices.Min(origin[:]) >= 0 && slices.Min(region[:]) > 0 &&
		rowPitch >= region[0] && slicePitch/rowPitch >= region[1] && slicePitch%rowPitch == 0 && end <= float64(b.size)
	return box{b.offset + origin[0] + origin[1]*rowPitch + origin[2]*slicePitch, rowPitch, slicePitch}, fits
}
