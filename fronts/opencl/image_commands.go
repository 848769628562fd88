package opencl

import (
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

func (d *Driver) enqueueReadImage(q ur.Queue, p imageObject, blocking bool, origin, region *triple, rowPitch, slicePitch int, dst uintptr, o order) error {
	if err := p.checkHost(p.contains(origin, region) && (slicePitch == 0 || p.image.layered()), dst, hostCannotRead); err != nil {
		return err
	}
	return d.mock.EnqueueMemImageRead(q, p.handle, blocking, origin.origin(), p.extent(region), rowPitch, slicePitch, cabi.Pointer(dst), o.after, o.event)
}

func (d *Driver) enqueueWriteImage(q ur.Queue, p imageObject, blocking bool, origin, region *triple, rowPitch, slicePitch int, src uintptr, o order) error {
	if err := p.checkHost(p.contains(origin, region) && (slicePitch == 0 || p.image.layered()), src, hostCannotWrite); err != nil {
		return err
	}
	return d.mock.EnqueueMemImageWrite(q, p.handle, blocking, origin.origin(), p.extent(region), rowPitch, slicePitch, cabi.Pointer(src), o.after, o.event)
}

func (d *Driver) enqueueFillImage(q ur.Queue, p imageObject, color *[4]uint32, origin, region *triple, o order) error {
	if color == nil || !p.contains(origin, region) {
		return cl.InvalidValue
	}
	return d.mock.EnqueueMemImageFillExt(q, p.handle, *color, origin.origin(), p.extent(region), o.after, o.event)
}

func (d *Driver) enqueueCopyImage(q ur.Queue, src, dst imageObject, srcOrigin, dstOrigin, region *triple, o order) error {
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

func (d *Driver) enqueueCopyImageToBuffer(q ur.Queue, src imageObject, dst buffer, origin, region *triple, offset int, o order) error {
	if err := src.checkExchange(dst, origin, region, offset); err != nil {
		return err
	}
	return d.mock.EnqueueMemImageCopyToBufferExt(q, src.handle, dst.handle, origin.origin(), src.extent(region), offset, o.after, o.event)
}

func (d *Driver) enqueueCopyBufferToImage(q ur.Queue, src buffer, dst imageObject, offset int, origin, region *triple, o order) error {
	if err := dst.checkExchange(src, origin, region, offset); err != nil {
		return err
	}
	return d.mock.EnqueueMemImageCopyFromBufferExt(q, dst.handle, src.handle, origin.origin(), dst.extent(region), offset, o.after, o.event)
}

// checkExchange checks a copy between a region of the image and the bytes at an offset of a buffer.
func (p imageObject) checkExchange(b buffer, origin, region *triple, offset int) error {
	if p.parent == b.handle {
		return cl.InvalidMemObject
	}
	if !p.contains(origin, region) {
		return cl.InvalidValue
	}
	if size := p.extent(region); !b.holds(offset, p.image.texel*size.Width*size.Height*size.Depth) {
		return cl.InvalidValue
	}
	return nil
}
