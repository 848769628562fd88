package sim

import (
	"cmp"

	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// copySide is the source or the destination of a copy of texels.
type copySide struct {
	// at is a pointer, or the number of image memory.
	at      ur.Ptr
	isImage bool
	desc    *ur.ImageDesc
	format  *ur.ImageFormat
	origin  ur.RectOffset
}

// BindlessImagesImageCopyExp implements [ur.API]. Its callers count along a row in texels, although
// the header says bytes.
func (m *Machine) BindlessImagesImageCopyExp(q ur.Queue, src, dst ur.Ptr, srcDesc, dstDesc *ur.ImageDesc, srcFormat, dstFormat *ur.ImageFormat,
	region *ur.ImageCopyRegion, _ ur.ImageCopyFlags, waitList []ur.Event, event *ur.Event,
) error {
	from := copySide{src, imageMemoryNumbering.has(src.Addr()), srcDesc, srcFormat, region.SrcOffset}
	to := copySide{dst, imageMemoryNumbering.has(dst.Addr()), dstDesc, dstFormat, region.DstOffset}
	return m.copyTexels(q, request{fn: ur.FunctionBindlessImagesImageCopyExp, waitList: waitList, event: event}, from, to, region.CopyExtent, false)
}

// BindlessImagesImageCopyWithTypesExp implements [ur.API]. Its callers count along a row in bytes.
func (m *Machine) BindlessImagesImageCopyWithTypesExp(q ur.Queue, src, dst ur.Ptr, srcDesc, dstDesc *ur.ImageDesc, srcFormat, dstFormat *ur.ImageFormat,
	region *ur.ImageCopyRegion, _ ur.ImageCopyFlags, types ur.ImageCopyInputTypes, waitList []ur.Event, event *ur.Event,
) error {
	both := types == ur.ImageCopyInputTypesImageToImage
	from := copySide{src, both || types == ur.ImageCopyInputTypesImageToMem, srcDesc, srcFormat, region.SrcOffset}
	to := copySide{dst, both || types == ur.ImageCopyInputTypesMemToImage, dstDesc, dstFormat, region.DstOffset}
	return m.copyTexels(q, request{fn: ur.FunctionBindlessImagesImageCopyWithTypesExp, waitList: waitList, event: event}, from, to, region.CopyExtent, true)
}

func (m *Machine) copyTexels(h ur.Queue, r request, from, to copySide, region ur.RectRegion, inBytes bool) error {
	r.kind = ur.CommandMemImageCopy
	// DPC++ gives zero for an extent that the image lacks.
	region.Height, region.Depth = cmp.Or(region.Height, 1), cmp.Or(region.Depth, 1)
	q, err := m.queue(r.fn, h)
	if err == nil {
		err = q.device.require(info.DeviceBindlessImagesSupportExp)
	}
	if err != nil {
		return err
	}
	return m.enqueueWork(h, r, func(*context) (*transfer, error) {
		src, read, err := m.sideSurface(r.fn, q, from, region, inBytes)
		if err != nil {
			return nil, err
		}
		dst, written, err := m.sideSurface(r.fn, q, to, region, inBytes)
		if err != nil {
			return nil, err
		}
		if read != written {
			return nil, ur.ErrInvalidImageFormatDescriptor.Because("a row of the region has %d bytes in the source, and %d in the destination", read.width, written.width)
		}
		return disjointCopy(dst, src, read)
	})
}

// sideSurface returns the box of bytes for a region of one side. The layers of any array are its slices.
func (m *Machine) sideSurface(fn ur.Function, q *queue, side copySide, region ur.RectRegion, inBytes bool) (surface, extent, error) {
	format, err := describeFormat(side.format)
	if err != nil {
		return surface{}, extent{}, err
	}
	size, origin := format.Size(), side.origin
	if inBytes {
		if origin.X%size != 0 || region.Width%size != 0 {
			return surface{}, extent{}, ur.ErrInvalidSize.Because("%d bytes at offset %d of a row are no whole texels of %d bytes", region.Width, origin.X, size)
		}
		origin.X, region.Width = origin.X/size, region.Width/size
	}
	if side.isImage {
		b, err := m.imageMemory(fn, q.context, q.device, side.at.Addr())
		if err != nil {
			return surface{}, extent{}, err
		}
		return b.regionSurface(size, origin, region)
	}
	bytesOf := func(texels int) uint64 { return mulAdd(uint64(texels), uint64(size), 0) }
	e := extent{bytesOf(region.Width), uint64(region.Height), uint64(region.Depth)}
	whole := extent{bytesOf(side.desc.Width), uint64(max(side.desc.Height, 1)), 1}
	origin.X = int(bytesOf(origin.X))
	s, err := m.pointerSurface(fn, q.context, side.at, origin, whole.layout(side.desc.RowPitch, side.desc.SlicePitch), e)
	return s, e, err
}

// regionSurface is [mem.imageSurface] for a copy that has texels of some size, and layers as slices.
func (b *imageMemory) regionSurface(texelSize int, origin ur.RectOffset, region ur.RectRegion) (surface, extent, error) {
	switch {
	case b.image.IsMipmap():
		return surface{}, extent{}, ur.ErrInvalidValue.Because("%v is a mipmap, and a copy takes one of its levels", b)
	case texelSize != b.image.Format.Size():
		return surface{}, extent{}, ur.ErrInvalidImageFormatDescriptor.Because("the copy has texels of %d bytes, but %v holds %s", texelSize, b, describeTexels(b.image))
	case b.image.Shape != texel.Shape1DArray:
		return b.imageSurface(origin, region)
	case origin.Y != 0 || region.Height != 1:
		return surface{}, extent{}, ur.ErrInvalidSize.Because("%v is a 1D array, so each layer has one row, and the third coordinate names the layer", b)
	}
	origin.Y, region.Height = origin.Z, region.Depth
	s, e, err := b.imageSurface(origin, region)
	s.slicePitch = s.rowPitch
	return s, extent{e.width, 1, e.height}, err
}
