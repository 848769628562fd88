package sim

import (
	"cmp"

	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
)

// imageSurface returns the box of bytes for a region of texels. A 1D array has its
// layers in the second coordinate, and ignores the third.
func (b *mem) imageSurface(origin ur.RectOffset, region ur.RectRegion) (surface, extent, error) {
	if b.image.Shape == texel.Shape1DArray {
		origin.Z, region.Depth = 0, 1
	}
	start, count := [3]int{origin.X, origin.Y, origin.Z}, [3]int{region.Width, region.Height, region.Depth}
	for axis, size := range b.image.Extent() {
		if start[axis] < 0 || count[axis] < 1 || count[axis] > size-start[axis] {
			return surface{}, extent{}, ur.ErrInvalidSize.Because("%v texels at %v do not fit in %v, which has %v", count, start, b, b.image.Extent())
		}
	}
	origin.X *= b.image.Format.Size()
	region.Width *= b.image.Format.Size()
	s, err := b.surface(origin, imageLayout(b.image), extentOf(region))
	return s, extentOf(region), err
}

// imageExchange moves a region of texels to or from the host.
func (m *Machine) imageExchange(fn ur.Function, c *context, d direction, h ur.Mem, origin ur.RectOffset, region ur.RectRegion, ptr ur.Ptr, inHost box) (*transfer, error) {
	b, err := m.image(fn, c, h)
	if err != nil {
		return nil, err
	}
	device, e, err := b.imageSurface(origin, region)
	if err != nil {
		return nil, err
	}
	if b.image.Shape == texel.Shape1DArray {
		inHost = box{rowPitch: cmp.Or(inHost.slicePitch, inHost.rowPitch)}
	}
	l := e.layout(inHost.rowPitch, inHost.slicePitch)
	if l.rowPitch < e.width || e.depth > 1 && l.slicePitch < mulAdd(l.rowPitch, e.height, 0) {
		return nil, l.misfit(e)
	}
	host, err := m.pointerSurface(fn, c, ptr, ur.RectOffset{}, l, e)
	if err != nil {
		return nil, err
	}
	return d.copy(device, host, e), nil
}

// EnqueueMemImageRead implements [ur.API].
func (m *Machine) EnqueueMemImageRead(q ur.Queue, image ur.Mem, blocking bool, origin ur.RectOffset, region ur.RectRegion,
	rowPitch, slicePitch int, dst ur.Ptr, waitList []ur.Event, event *ur.Event,
) error {
	r := request{fn: ur.FunctionEnqueueMemImageRead, kind: ur.CommandMemImageRead, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.imageExchange(r.fn, c, toHost, image, origin, region, dst, box{rowPitch: rowPitch, slicePitch: slicePitch})
	})
}

// EnqueueMemImageWrite implements [ur.API].
func (m *Machine) EnqueueMemImageWrite(q ur.Queue, image ur.Mem, blocking bool, origin ur.RectOffset, region ur.RectRegion,
	rowPitch, slicePitch int, src ur.Ptr, waitList []ur.Event, event *ur.Event,
) error {
	r := request{fn: ur.FunctionEnqueueMemImageWrite, kind: ur.CommandMemImageWrite, waitList: waitList, event: event, blocking: blocking}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		return m.imageExchange(r.fn, c, toDevice, image, origin, region, src, box{rowPitch: rowPitch, slicePitch: slicePitch})
	})
}

// EnqueueMemImageCopy implements [ur.API]. The images must have one format.
func (m *Machine) EnqueueMemImageCopy(q ur.Queue, src, dst ur.Mem, srcOrigin, dstOrigin ur.RectOffset, region ur.RectRegion, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemImageCopy, kind: ur.CommandMemImageCopy, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(*context) (*transfer, error) {
		source, err := m.image(r.fn, nil, src)
		if err != nil {
			return nil, err
		}
		target, err := m.image(r.fn, nil, dst)
		if err != nil {
			return nil, err
		}
		if source.image.Format != target.image.Format {
			return nil, ur.ErrInvalidImageFormatDescriptor.Because("%v and %v differ in format", source, target)
		}
		from, read, readErr := source.imageSurface(srcOrigin, region)
		to, written, writeErr := target.imageSurface(dstOrigin, region)
		if err := cmp.Or(readErr, writeErr); err != nil {
			return nil, err
		}
		if read != written {
			return nil, ur.ErrInvalidSize.Because("the region has another shape in %v than in %v", source, target)
		}
		return disjointCopy(to, from, read)
	})
}

// EnqueueMemImageFillExt implements [ur.ExtensionAPI]. Each part of the colour is a
// float32, an int32 or a uint32, as the image's channels read.
func (m *Machine) EnqueueMemImageFillExt(q ur.Queue, image ur.Mem, color [4]uint32, origin ur.RectOffset, region ur.RectRegion, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemImageFillExt, kind: ur.CommandMemImageWrite, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		b, err := m.image(r.fn, c, image)
		if err != nil {
			return nil, err
		}
		dst, e, err := b.imageSurface(origin, region)
		if err != nil {
			return nil, err
		}
		pattern := make([]byte, b.image.Format.Size())
		b.image.Format.Encode(pattern, color)
		return newFill(dst, pattern, e), nil
	})
}

// imageAndBuffer returns a region of an image, and the bytes at an offset of a buffer that hold it packed.
func (m *Machine) imageAndBuffer(fn ur.Function, image, buffer ur.Mem, origin ur.RectOffset, region ur.RectRegion, offset int) (texels, packed surface, e extent, err error) {
	b, err := m.image(fn, nil, image)
	if err == nil {
		texels, e, err = b.imageSurface(origin, region)
	}
	if err == nil {
		packed, err = m.bufferSurface(fn, nil, buffer, at(offset), e)
	}
	return texels, packed, e, err
}

// EnqueueMemImageCopyToBufferExt implements [ur.ExtensionAPI].
func (m *Machine) EnqueueMemImageCopyToBufferExt(q ur.Queue, image, buffer ur.Mem, origin ur.RectOffset, region ur.RectRegion, offset int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemImageCopyToBufferExt, kind: ur.CommandMemBufferCopyRect, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(*context) (*transfer, error) {
		texels, packed, e, err := m.imageAndBuffer(r.fn, image, buffer, origin, region, offset)
		if err != nil {
			return nil, err
		}
		return disjointCopy(packed, texels, e)
	})
}

// EnqueueMemImageCopyFromBufferExt implements [ur.ExtensionAPI].
func (m *Machine) EnqueueMemImageCopyFromBufferExt(q ur.Queue, image, buffer ur.Mem, origin ur.RectOffset, region ur.RectRegion, offset int, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueMemImageCopyFromBufferExt, kind: ur.CommandMemBufferCopyRect, waitList: waitList, event: event}
	return m.enqueueWork(q, r, func(*context) (*transfer, error) {
		texels, packed, e, err := m.imageAndBuffer(r.fn, image, buffer, origin, region, offset)
		if err != nil {
			return nil, err
		}
		return disjointCopy(texels, packed, e)
	})
}
