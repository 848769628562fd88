package sim

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// UR numbers channel types as package texel does, but not orders or shapes.
var (
	channelOrders = [...]texel.Order{
		ur.ImageChannelOrderA: texel.A, ur.ImageChannelOrderR: texel.R,
		ur.ImageChannelOrderRG: texel.RG, ur.ImageChannelOrderRA: texel.RA,
		ur.ImageChannelOrderRGB: texel.RGB, ur.ImageChannelOrderRGBA: texel.RGBA,
		ur.ImageChannelOrderBGRA: texel.BGRA, ur.ImageChannelOrderARGB: texel.ARGB, ur.ImageChannelOrderABGR: texel.ABGR,
		ur.ImageChannelOrderIntensity: texel.Intensity, ur.ImageChannelOrderLuminance: texel.Luminance,
		ur.ImageChannelOrderRX: texel.Rx, ur.ImageChannelOrderRGX: texel.RGx, ur.ImageChannelOrderRGBX: texel.RGBx,
		ur.ImageChannelOrderSRGBA: texel.SRGBA,
	}
	imageShapes = [...]texel.Shape{
		ur.MemTypeImage1D: texel.Shape1D, ur.MemTypeImage1DArray: texel.Shape1DArray,
		ur.MemTypeImage2D: texel.Shape2D, ur.MemTypeImage2DArray: texel.Shape2DArray,
		ur.MemTypeImage3D: texel.Shape3D,
	}
)

// image looks up an image that is used in c. A nil c stands for any context.
func (m *Machine) image(fn ur.Function, c *context, h ur.Mem) (*mem, error) {
	b, err := m.mem(fn, h)
	switch {
	case err != nil:
		return nil, err
	case b.image == nil && b.isDummy():
		b = b.asImage()
	case b.image == nil:
		return nil, ur.ErrInvalidMemObject.Because("%v is a buffer, not an image", b)
	}
	if c != nil {
		err = m.admit(fn, c, b.Object, b.context)
	}
	return b, err
}

// asImage returns a dummy's bytes as a 2D image of four 8-bit channels.
func (b *mem) asImage() *mem {
	const maxWidth = 8192
	format := texel.Format{Order: texel.RGBA, Type: texel.UnormInt8}
	texels := max(int(b.view.Size)/format.Size(), 1)
	width := min(texels, maxWidth)
	described := &texel.Image{Format: format, Shape: texel.Shape2D, Width: width, Height: texels / width}
	return &mem{object: object{Object: b.Object}, context: b.context, view: b.view, image: described}
}

func describeFormat(format *ur.ImageFormat) (texel.Format, error) {
	if int(format.ChannelOrder) >= len(channelOrders) || format.ChannelType > ur.ImageChannelTypeFloat {
		return texel.Format{}, ur.ErrInvalidImageFormatDescriptor.Because("%v or %v is not modelled", format.ChannelOrder, format.ChannelType)
	}
	f := texel.Format{Order: channelOrders[format.ChannelOrder], Type: texel.Type(format.ChannelType)}
	if f.Size() == 0 {
		return f, ur.ErrUnsupportedImageFormat.Because("%v does not go with %v", format.ChannelOrder, format.ChannelType)
	}
	return f, nil
}

func describeImage(format *ur.ImageFormat, desc *ur.ImageDesc) (*texel.Image, error) {
	if format == nil || desc == nil {
		return nil, ur.ErrInvalidNullPointer
	}
	if int(desc.Type) >= len(imageShapes) {
		return nil, ur.ErrInvalidImageFormatDescriptor.Because("%v is not modelled", desc.Type)
	}
	f, err := describeFormat(format)
	if err != nil {
		return nil, err
	}
	im := &texel.Image{Format: f, Shape: imageShapes[desc.Type], Width: desc.Width, Height: desc.Height, Depth: desc.Depth, Layers: desc.ArraySize}
	if im.Validate() != nil {
		return nil, ur.ErrInvalidImageSize.Because("%v", im.Validate())
	}
	im.RowPitch, im.SlicePitch = desc.RowPitch, desc.SlicePitch
	if im.Validate() != nil {
		return nil, ur.ErrInvalidImageFormatDescriptor.Because("%v", im.Validate())
	}
	return im, nil
}

// checkImage returns the reason, if any, why the device cannot have an image.
func (d *device) checkImage(im *texel.Image) error {
	most := [3]int{ask(d, info.DeviceImage2DMaxWidth), ask(d, info.DeviceImage2DMaxHeight), 1}
	if im.Shape == texel.Shape3D {
		most = [3]int{ask(d, info.DeviceImage3DMaxWidth), ask(d, info.DeviceImage3DMaxHeight), ask(d, info.DeviceImage3DMaxDepth)}
	}
	if im.Shape.Arrayed() {
		most[im.Shape.Dims()] = ask(d, info.DeviceImageMaxArraySize)
	}
	switch size := im.Extent(); {
	case !ask(d, info.DeviceImageSupport):
		return ur.ErrUnsupportedFeature.Because("%v has no images", d)
	case im.Format.Order == texel.SRGBA && !ask(d, info.DeviceImageSRGB):
		return ur.ErrUnsupportedImageFormat.Because("%v has no sRGB images", d)
	case size[0] > most[0] || size[1] > most[1] || size[2] > most[2] || imageExtent(im).bytes() > d.limits().maxAllocation:
		return ur.ErrInvalidImageSize.Because("the image has %v texels, and %v allows %v, in at most %d bytes", size, d, most, d.limits().maxAllocation)
	}
	return nil
}

// checkImage passes an image that any of the context's devices can have.
func (c *context) checkImage(im *texel.Image) (err error) {
	for _, d := range c.devices {
		err = d.checkImage(im)
		if err == nil {
			break
		}
	}
	return err
}

// imageExtent returns the box of all of an image's texels. The layers of a 1D array
// are its rows.
func imageExtent(im *texel.Image) extent {
	size := im.Extent()
	return extent{uint64(size[0] * im.Format.Size()), uint64(size[1]), uint64(size[2])}
}

func imageLayout(im *texel.Image) layout {
	strides := im.Strides()
	return layout{uint64(strides[1]), uint64(strides[2])}
}

// MemImageCreate implements [ur.API].
func (m *Machine) MemImageCreate(contextHandle ur.Context, flags ur.MemFlags, format *ur.ImageFormat, desc *ur.ImageDesc, ptr ur.Ptr) (ur.Mem, error) {
	const fn = ur.FunctionMemImageCreate
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	im, err := describeImage(format, desc)
	if err == nil {
		err = c.checkImage(im)
	}
	switch {
	case err != nil:
		return 0, err
	case bits.OnesCount32(uint32(flags&accessFlags)) > 1:
		return 0, ur.ErrInvalidValue.Because("%v asks for more than one kind of access", flags)
	}
	e := imageExtent(im)
	var host surface
	if !ptr.IsNil() {
		host, err = m.pointerSurface(fn, c, ptr, ur.RectOffset{}, imageLayout(im), e)
		if err != nil {
			return 0, errors.Join(ur.ErrInvalidHostPtr, err)
		}
		if host.view.Block.Kind() != memory.Host {
			return 0, notHostMemory(host.view)
		}
	}
	copies := flags&ur.MemFlagUseHostPointer == 0
	if copies {
		im.RowPitch, im.SlicePitch = 0, 0
	}
	b := &mem{context: c, flags: flags, image: im}
	if err := m.allocateBacking(b, imageLayout(im).span(e), host.view); err != nil {
		return 0, err
	}
	if copies && !ptr.IsNil() {
		if err := newCopy(surface{view: b.view, layout: imageLayout(im)}, host, e).move(); err != nil {
			b.free(b)
			return 0, ur.ErrInvalidHostPtr.Because("%v", err)
		}
	}
	return add[ur.Mem](m, b, c.Object), nil
}

// MemImageCreateFromBufferExt implements [ur.ExtensionAPI]. The image has the buffer's flags.
func (m *Machine) MemImageCreateFromBufferExt(buffer ur.Mem, format *ur.ImageFormat, desc *ur.ImageDesc) (ur.Mem, error) {
	under, err := m.buffer(ur.FunctionMemImageCreateFromBufferExt, nil, buffer)
	if err != nil {
		return 0, err
	}
	im, err := describeImage(format, desc)
	if err != nil {
		return 0, err
	}
	view, fits := under.view.Sub(0, imageLayout(im).span(imageExtent(im)))
	if !fits {
		return 0, ur.ErrInvalidImageSize.Because("the texels do not fit in %v", under)
	}
	return add[ur.Mem](m, &mem{context: under.context, flags: under.flags, view: view, image: im}, under.Object), nil
}

// MemImageCreateWithNativeHandle implements [ur.API]. The format and the description
// must be those of the native image.
func (m *Machine) MemImageCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, format *ur.ImageFormat, desc *ur.ImageDesc,
	properties *ur.MemNativeProperties,
) (ur.Mem, error) {
	const fn = ur.FunctionMemImageCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	claimed, err := describeImage(format, desc)
	if err != nil {
		return 0, err
	}
	origin, _, err := wrap(m, fn, h, handles.Mem, false, dummyMem)
	if err != nil {
		return 0, err
	}
	if im := origin.image; im != nil && (im.Format != claimed.Format || im.Shape != claimed.Shape || im.Extent() != claimed.Extent()) {
		return 0, ur.ErrInvalidImageFormatDescriptor.Because("the format, type or size is not that of %v", origin)
	}
	return m.wrapMem(fn, c, h, properties != nil && properties.IsNativeHandleOwned, true)
}

// MemImageGetInfo implements [ur.API]. As in OpenCL, an extent or a pitch that the
// image's shape lacks is zero.
func (m *Machine) MemImageGetInfo(h ur.Mem, name ur.ImageInfo, dst []byte) (int, error) {
	b, err := m.image(ur.FunctionMemImageGetInfo, nil, h)
	if err != nil {
		return 0, err
	}
	return imageInfo(b.image, name, dst)
}

func imageInfo(im *texel.Image, name ur.ImageInfo, dst []byte) (int, error) {
	dims, strides := im.Shape.Dims(), im.Strides()
	putIf := func(has bool, size int) (int, error) {
		if !has {
			size = 0
		}
		return info.ImageWidth.Put(dst, size)
	}
	switch name {
	case ur.ImageInfoFormat:
		order := slices.Index(channelOrders[:], im.Format.Order)
		return info.ImageFormat.Put(dst, ur.ImageFormat{ChannelOrder: ur.ImageChannelOrder(order), ChannelType: ur.ImageChannelType(im.Format.Type)})
	case ur.ImageInfoElementSize:
		return info.ImageElementSize.Put(dst, strides[0])
	case ur.ImageInfoRowPitch:
		return info.ImageRowPitch.Put(dst, max(im.RowPitch, strides[0]*im.Width))
	case ur.ImageInfoSlicePitch:
		return putIf(im.Shape.Arrayed() || dims == 3, strides[min(dims, 2)])
	case ur.ImageInfoWidth:
		return info.ImageWidth.Put(dst, im.Width)
	case ur.ImageInfoHeight:
		return putIf(dims >= 2, im.Height)
	case ur.ImageInfoDepth:
		return putIf(dims == 3, im.Depth)
	case ur.ImageInfoArraySize:
		return putIf(im.Shape.Arrayed(), im.Layers)
	case ur.ImageInfoNumMipLevels:
		return info.ImageNumMipLevels.Put(dst, uint32(im.Levels))
	case ur.ImageInfoNumSamples:
		return info.ImageNumSamples.Put(dst, 0)
	}
	return 0, ur.ErrUnsupportedEnumeration
}
