package opencl

import (
	"errors"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// imageFormat is cl_image_format.
type imageFormat struct{ order, channelType uint32 }

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                                               uint32
	width, height, depth, layers, rowPitch, slicePitch int
	mipLevels, samples                                 uint32
	buffer                                             uintptr
}

// channelOrders has OpenCL's number for each of UR's. The channel types are in the
// same order in both.
var channelOrders = [...]uint32{
	ur.ImageChannelOrderA: cl.A, ur.ImageChannelOrderR: cl.R, ur.ImageChannelOrderRG: cl.RG, ur.ImageChannelOrderRA: cl.RA,
	ur.ImageChannelOrderRGB: cl.RGB, ur.ImageChannelOrderRGBA: cl.RGBA, ur.ImageChannelOrderBGRA: cl.BGRA,
	ur.ImageChannelOrderARGB: cl.ARGB, ur.ImageChannelOrderABGR: cl.ABGR, ur.ImageChannelOrderSRGBA: cl.SRGBA,
	ur.ImageChannelOrderIntensity: cl.Intensity, ur.ImageChannelOrderLuminance: cl.Luminance,
	ur.ImageChannelOrderRX: cl.Rx, ur.ImageChannelOrderRGX: cl.RGx, ur.ImageChannelOrderRGBX: cl.RGBx,
}

func formatOf(f ur.ImageFormat) imageFormat {
	return imageFormat{channelOrders[f.ChannelOrder], cl.SnormInt8 + uint32(f.ChannelType)}
}

func (f *imageFormat) forUR() (*ur.ImageFormat, error) {
	if f == nil || f.order < cl.R || f.order > cl.ABGR || f.channelType < cl.SnormInt8 || f.channelType > cl.UnormInt1010102 {
		return nil, cl.InvalidImageFormatDescriptor
	}
	order := slices.Index(channelOrders[:], f.order)
	if order < 0 || f.channelType > cl.Float {
		return nil, cl.ImageFormatNotSupported
	}
	return &ur.ImageFormat{ChannelOrder: ur.ImageChannelOrder(order), ChannelType: ur.ImageChannelType(f.channelType - cl.SnormInt8)}, nil
}

// forUR leaves out the fields that the type of image ignores.
func (desc *imageDesc) forUR() (*ur.ImageDesc, bool) {
	made := &ur.ImageDesc{Width: desc.width, Height: 1, Depth: 1, ArraySize: 1, RowPitch: desc.rowPitch}
	switch desc.kind {
	case cl.MemObjectImage1D, cl.MemObjectImage1DBuffer:
		made.Type = ur.MemTypeImage1D
	case cl.MemObjectImage1DArray:
		made.Type, made.ArraySize, made.SlicePitch = ur.MemTypeImage1DArray, desc.layers, desc.slicePitch
	case cl.MemObjectImage2D:
		made.Type, made.Height = ur.MemTypeImage2D, desc.height
	case cl.MemObjectImage2DArray:
		made.Type, made.Height, made.ArraySize, made.SlicePitch = ur.MemTypeImage2DArray, desc.height, desc.layers, desc.slicePitch
	case cl.MemObjectImage3D:
		made.Type, made.Height, made.Depth, made.SlicePitch = ur.MemTypeImage3D, desc.height, desc.depth, desc.slicePitch
	default:
		return nil, false
	}
	return made, desc.mipLevels == 0 && desc.samples == 0 && (desc.buffer != 0) == (desc.kind == cl.MemObjectImage1DBuffer)
}

// image is the shape of an image. What its type lacks is zero, and so is all of it
// for a buffer.
type image struct {
	format                                             imageFormat
	texel                                              int
	width, height, depth, layers, rowPitch, slicePitch int
}

func (d *Driver) describeImage(h ur.Mem) image {
	return image{
		formatOf(ask(d, h, info.ImageFormat)), ask(d, h, info.ImageElementSize),
		ask(d, h, info.ImageWidth), ask(d, h, info.ImageHeight), ask(d, h, info.ImageDepth), ask(d, h, info.ImageArraySize),
		ask(d, h, info.ImageRowPitch), ask(d, h, info.ImageSlicePitch),
	}
}

func (im *image) kind() uint32 {
	switch {
	case im.depth > 0:
		return cl.MemObjectImage3D
	case im.layers > 0 && im.height > 0:
		return cl.MemObjectImage2DArray
	case im.layers > 0:
		return cl.MemObjectImage1DArray
	case im.height > 0:
		return cl.MemObjectImage2D
	}
	return cl.MemObjectImage1D
}

// layered reports whether the image has slices.
func (im *image) layered() bool { return im.depth+im.layers > 0 }

// size returns the extent along each coordinate. A 1D array has its layers in the second.
func (im *image) size() triple {
	if im.height == 0 {
		return triple{im.width, max(im.layers, 1), 1}
	}
	return triple{im.width, im.height, max(im.depth, im.layers, 1)}
}

// imageObject is a parameter that takes only an image.
type imageObject struct{ buffer }

func (p *imageObject) read(c *call, word uintptr) error { return p.readIf(c, word, false) }

// extent returns a region as UR takes it. A 1D array ignores the third coordinate.
func (p imageObject) extent(region *triple) ur.RectRegion {
	r := region.region()
	if p.kind == cl.MemObjectImage1DArray {
		r.Depth = 1
	}
	return r
}

func (p imageObject) contains(origin, region *triple) bool {
	if origin == nil || region == nil {
		return false
	}
	for axis, size := range p.image.size() {
		ignored := axis == 2 && p.kind == cl.MemObjectImage1DArray
		if !ignored && (origin[axis] < 0 || region[axis] < 1 || region[axis] > size-origin[axis]) {
			return false
		}
	}
	return true
}

func (d *Driver) hasImages(c ur.Context) bool {
	return d.anyDevice(c, func(h ur.Device) bool { return ask(d, h, info.DeviceImageSupport) })
}

func (d *Driver) createImage(c ur.Context, flags uint64, givenFormat *imageFormat, givenDesc *imageDesc, host uintptr) (ur.Mem, error) {
	d.reportUnmodelledImage(c, givenFormat, givenDesc)
	format, err := givenFormat.forUR()
	switch {
	case !d.hasImages(c):
		return 0, cl.InvalidOperation
	case err != nil:
		return 0, err
	case givenDesc == nil:
		return 0, cl.InvalidImageDescriptor
	}
	desc, ok := givenDesc.forUR()
	if !ok || host == 0 && givenDesc.buffer == 0 && desc.RowPitch|desc.SlicePitch != 0 {
		return 0, cl.InvalidImageDescriptor
	}
	m, err := newMemory(givenDesc.kind, flags, host)
	if err != nil {
		return 0, err
	}
	var h ur.Mem
	if givenDesc.buffer == 0 {
		h, err = d.mock.MemImageCreate(c, m.urFlags(), format, desc, cabi.Pointer(host))
	} else {
		m, h, err = d.imageOver(c, givenDesc.buffer, flags, format, desc)
	}
	if errors.Is(err, ur.ErrInvalidImageFormatDescriptor) {
		// The format has been checked, so UR means the pitches.
		return 0, cl.InvalidImageDescriptor
	} else if err != nil {
		return 0, err
	}
	if err := d.recordImage(m, h); err != nil {
		discard(d, h)
		return 0, err
	}
	return h, nil
}

// recordImage completes m from the image that was just made of it, and records it.
func (d *Driver) recordImage(m *memory, h ur.Mem) (err error) {
	defer catchFailedQuery(&err)
	m.image = new(d.describeImage(h))
	_, err = d.recordMemory(m, ask(d, h, info.MemSize), h, nil)
	return err
}

func (d *Driver) imageOver(c ur.Context, address uintptr, flags uint64, format *ur.ImageFormat, desc *ur.ImageDesc) (*memory, ur.Mem, error) {
	found, err := d.lookup(&entry{name: "clCreateImage"}, address, handles.Mem)
	under := ur.Mem(found)
	if err != nil || d.memoryOf(under).kind != cl.MemObjectBuffer || !d.shareContext(found, handles.Handle(c)) {
		return nil, 0, cl.InvalidImageDescriptor
	}
	if !d.anyDevice(c, func(h ur.Device) bool { return desc.Width <= ask(d, h, info.DeviceImageMaxBufferSize) }) {
		return nil, 0, cl.InvalidImageSize
	}
	m, err := d.memoryOf(under).derive(under, cl.MemObjectImage1DBuffer, flags, 0)
	if err != nil {
		return nil, 0, err
	}
	h, err := d.mock.MemImageCreateFromBufferExt(under, format, desc)
	return m, h, err
}

func (d *Driver) createImageWithProperties(c ur.Context, given properties, flags uint64, format *imageFormat, desc *imageDesc, host uintptr) (ur.Mem, error) {
	if _, ok := given.values(); !ok {
		return 0, cl.InvalidProperty
	}
	h, err := d.createImage(c, flags, format, desc, host)
	return withProperties(d, h, given, err)
}

func (d *Driver) createImage2D(c ur.Context, flags uint64, format *imageFormat, width, height, rowPitch int, host uintptr) (ur.Mem, error) {
	return withoutDesc(d.createImage(c, flags, format, &imageDesc{kind: cl.MemObjectImage2D, width: width, height: height, rowPitch: rowPitch}, host))
}

func (d *Driver) createImage3D(c ur.Context, flags uint64, format *imageFormat, width, height, depth, rowPitch, slicePitch int, host uintptr) (ur.Mem, error) {
	if depth <= 1 {
		return 0, cl.InvalidImageSize
	}
	desc := &imageDesc{kind: cl.MemObjectImage3D, width: width, height: height, depth: depth, rowPitch: rowPitch, slicePitch: slicePitch}
	return withoutDesc(d.createImage(c, flags, format, desc, host))
}

// withoutDesc ends a call of OpenCL 1.1, which has no descriptor to blame.
func withoutDesc(h ur.Mem, err error) (ur.Mem, error) {
	if errors.Is(err, cl.InvalidImageDescriptor) {
		err = cl.InvalidImageSize
	}
	return h, err
}

func (d *Driver) getSupportedImageFormats(c ur.Context, flags uint64, kind, capacity uint32, formats uintptr, total *uint32) error {
	if !validFlags(flags&^cl.MemKernelReadAndWrite) || kind < cl.MemObjectImage2D || kind > cl.MemObjectImage1DBuffer || capacity == 0 && formats != 0 {
		return cl.InvalidValue
	}
	supported, err := d.mock.ContextGetImageFormatsExt(c)
	for i := range min(len(supported), when(formats != 0, int(capacity))) {
		cabi.Slice[imageFormat](formats, i+1)[i] = formatOf(supported[i])
	}
	store(total, uint32(len(supported)))
	return err
}

func (d *Driver) getImageInfo(p imageObject, name uint32) (answer, error) {
	switch name {
	case cl.ImageFormat:
		return value(p.image.format)
	case cl.ImageElementSize:
		return value(p.image.texel)
	case cl.ImageRowPitch:
		return value(p.image.rowPitch)
	case cl.ImageSlicePitch:
		return value(p.image.slicePitch)
	case cl.ImageWidth:
		return value(p.image.width)
	case cl.ImageHeight:
		return value(p.image.height)
	case cl.ImageDepth:
		return value(p.image.depth)
	case cl.ImageArraySize:
		return value(p.image.layers)
	case cl.ImageBuffer:
		return object(d, p.parent)
	case cl.ImageNumMipLevels, cl.ImageNumSamples:
		return value(uint32(0))
	}
	return nil, cl.InvalidValue
}
