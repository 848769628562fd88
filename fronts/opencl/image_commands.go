package opencl

import (
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

func (d *Driver) enqueueReadImage(q ur.Queue, p picture, blocking bool, origin, region *triple, rowPitch, slicePitch int, dst uintptr, o order) error {
	if err := p.checkHost(p.contains(origin, region) && (slicePitch == 0 || p.image.layered()), dst, hostCannotRead); err != nil {
		return err
	}
	return d.mock.EnqueueMemImageRead(q, p.handle, blocking, origin.origin(), p.extent(region), rowPitch, slicePitch, cabi.Pointer(dst), o.after, o.event)
}

func (d *Driver) enqueueWriteImage(q ur.Queue, p picture, blocking bool, origin, region *triple, rowPitch, slicePitch int, src uintptr, o order) error {
	if err := p.checkHost(p.contains(origin, region) && (slicePitch == 0 || p.image.layered()), src, hostCannotWrite); err != nil {
		return err
	}
	return d.mock.EnqueueMemImageWrite(q, p.handle, blocking, origin.origin(), p.extent(region), rowPitch, slicePitch, cabi.Pointer(src), o.after, o.event)
}

func (d *Driver) enqueueFillImage(q ur.Queue, p picture, color *[4]uint32, origin, region *triple, o order) error {
	if color == nil || !p.contains(origin, region) {
		return cl.InvalidValue
	}
	return d.extras.FillImage(q, p.handle, *color, origin.origin(), p.extent(region), o.after, o.event)
}

func (d *Driver) enqueueCopyImage(q ur.Queue, src, dst picture, srcOrigin, dstOrigin, region *triple, o order) error {
	switch {
	case src.image.format != dst.image.format:
		return cl.ImageFormatMismatch
	case !src.contains(srcOrigin, region) || !dst.contains(dstOrigin, region):
		return cl.InvalidValue
	case src.handle == dst.handle && *srcOrigin == *dstOrigin:
		return cl.MemCopyOverlap
	}
	return d.mock.EnqueueMemImageCopy(q, src.handle, dst.handle, srcOrigin.origin(), dstOrigin.origin(), src.extent(region), o.after, o.event)
}

// side is one end of a copy between rectangles of buffers.
type side struct {
	handle               ur.Mem
	start                int
	rowPitch, slicePitch int
}

func (d *Driver) enqueueCopyImageToBuffer(q ur.Queue, src picture, dst buffer, origin, region *triple, offset int, o order) error {
	return d.exchange(src, dst, origin, region, offset, func(texels, bytes side, size ur.RectRegion) error {
		return d.copyRect(q, texels, bytes, size, o)
	})
}

func (d *Driver) enqueueCopyBufferToImage(q ur.Queue, src buffer, dst picture, offset int, origin, region *triple, o order) error {
	return d.exchange(dst, src, origin, region, offset, func(texels, bytes side, size ur.RectRegion) error {
		return d.copyRect(q, bytes, texels, size, o)
	})
}

// exchange has a region of an image copied to or from a buffer. UR cannot do that,
// so the texels are taken for the bytes of a second buffer.
func (d *Driver) exchange(p picture, b buffer, origin, region *triple, offset int, enqueue func(texels, bytes side, size ur.RectRegion) error) error {
	if p.parent == b.handle {
		return cl.InvalidMemObject
	}
	if !p.contains(origin, region) {
		return cl.InvalidValue
	}
	size, pitches := p.extent(region), p.image.pitches()
	size.Width *= p.image.texel
	if !b.holds(offset, size.Width*size.Height*size.Depth) {
		return cl.InvalidValue
	}
	over, err := d.mock.Sim.BufferOver(p.handle)
	if err != nil {
		return err
	}
	defer discard(d, over)
	start := origin[0]*pitches[0] + origin[1]*pitches[1] + origin[2]*pitches[2]
	return enqueue(side{over, start, pitches[1], pitches[2]}, side{handle: b.handle, start: offset}, size)
}

func (d *Driver) copyRect(q ur.Queue, src, dst side, size ur.RectRegion, o order) error {
	return d.mock.EnqueueMemBufferCopyRect(q, src.handle, dst.handle, ur.RectOffset{X: src.start}, ur.RectOffset{X: dst.start}, size,
		src.rowPitch, src.slicePitch, dst.rowPitch, dst.slicePitch, o.after, o.event)
}
