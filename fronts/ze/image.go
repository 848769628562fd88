package ze

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (b *backend) DeviceGetImageProperties(d Device) (DeviceImageProperties, error) {
	q := b.inquiry()
	if !front.Ask(q, d, info.DeviceImageSupport) {
		return DeviceImageProperties{}, q.Err
	}
	width := front.Ask(q, d, info.DeviceImage2DMaxWidth)
	return DeviceImageProperties{
		MaxImageDims1D: clamp(width),
		MaxImageDims2D: clamp(min(width, front.Ask(q, d, info.DeviceImage2DMaxHeight))),
		MaxImageDims3D: clamp(min(front.Ask(q, d, info.DeviceImage3DMaxWidth), front.Ask(q, d, info.DeviceImage3DMaxHeight),
			front.Ask(q, d, info.DeviceImage3DMaxDepth))),
		// UR has no image of type buffer, so one is a 1D image.
		MaxImageBufferSize:  uint64(width),
		MaxImageArraySlices: clamp(front.Ask(q, d, info.DeviceImageMaxArraySize)),
		MaxSamplers:         front.Ask(q, d, info.DeviceMaxSamplers),
		MaxReadImageArgs:    front.Ask(q, d, info.DeviceMaxReadImageArgs),
		MaxWriteImageArgs:   front.Ask(q, d, info.DeviceMaxWriteImageArgs),
	}, q.Err
}

// layouts has the channels of each layout, and the bits of one.
var layouts = [...]struct{ channels, bits int }{
	ImageFormatLayout8: {1, 8}, ImageFormatLayout8_8: {2, 8}, ImageFormatLayout8_8_8_8: {4, 8},
	ImageFormatLayout16: {1, 16}, ImageFormatLayout16_16: {2, 16}, ImageFormatLayout16_16_16_16: {4, 16},
	ImageFormatLayout32: {1, 32}, ImageFormatLayout32_32: {2, 32}, ImageFormatLayout32_32_32_32: {4, 32},
}

var channelTypes = [...]map[int]ur.ImageChannelType{
	ImageFormatTypeUint:  {8: ur.ImageChannelTypeUnsignedInt8, 16: ur.ImageChannelTypeUnsignedInt16, 32: ur.ImageChannelTypeUnsignedInt32},
	ImageFormatTypeSint:  {8: ur.ImageChannelTypeSignedInt8, 16: ur.ImageChannelTypeSignedInt16, 32: ur.ImageChannelTypeSignedInt32},
	ImageFormatTypeUnorm: {8: ur.ImageChannelTypeUnormInt8, 16: ur.ImageChannelTypeUnormInt16},
	ImageFormatTypeSnorm: {8: ur.ImageChannelTypeSnormInt8, 16: ur.ImageChannelTypeSnormInt16},
	ImageFormatTypeFloat: {16: ur.ImageChannelTypeHalfFloat, 32: ur.ImageChannelTypeFloat},
}

// swizzleNames has a letter for each swizzle.
const swizzleNames = "RGBA01X"

// orders has, for each order, the swizzles that its components may have. A component
// that the layout lacks reads as it does in OpenCL.
var orders = [...]struct {
	order    ur.ImageChannelOrder
	channels int
	swizzles [4]string
}{
	{ur.ImageChannelOrderR, 1, [...]string{"R", "G0X", "B0X", "A1X"}},
	{ur.ImageChannelOrderRG, 2, [...]string{"R", "G", "B0X", "A1X"}},
	{ur.ImageChannelOrderRGBA, 4, [...]string{"R", "G", "B", "AX"}},
	{ur.ImageChannelOrderBGRA, 4, [...]string{"B", "G", "R", "AX"}},
}

func (f ImageFormat) forUR() (*ur.ImageFormat, error) {
	const lastLayout = 42
	if f.Layout > lastLayout || f.Type > ImageFormatTypeFloat || max(f.X, f.Y, f.Z, f.W) > ImageFormatSwizzleX {
		return nil, ErrInvalidEnumeration
	}
	if int(f.Layout) >= len(layouts) {
		return nil, ErrUnsupportedImageFormat
	}
	layout := layouts[f.Layout]
	channelType, exists := channelTypes[f.Type][layout.bits]
	for _, o := range orders {
		matches := exists && o.channels == layout.channels
		for i, swizzle := range [...]ImageFormatSwizzle{f.X, f.Y, f.Z, f.W} {
			matches = matches && strings.IndexByte(o.swizzles[i], swizzleNames[swizzle]) >= 0
		}
		if matches {
			return &ur.ImageFormat{ChannelOrder: o.order, ChannelType: channelType}, nil
		}
	}
	return nil, ErrUnsupportedImageFormat
}

// forUR leaves out the extents that the type of image ignores.
func (desc *ImageDesc) forUR() (*ur.ImageFormat, *ur.ImageDesc, error) {
	const allFlags = 0x3
	made := &ur.ImageDesc{Type: ur.MemTypeImage1D, Width: int(min(desc.Width, math.MaxInt)), Height: 1, Depth: 1, ArraySize: 1}
	switch desc.Type {
	case ImageType1DArray:
		made.Type, made.ArraySize = ur.MemTypeImage1DArray, int(desc.ArrayLevels)
	case ImageType2D:
		made.Type, made.Height = ur.MemTypeImage2D, int(desc.Height)
	case ImageType2DArray:
		made.Type, made.Height, made.ArraySize = ur.MemTypeImage2DArray, int(desc.Height), int(desc.ArrayLevels)
	case ImageType3D:
		made.Type, made.Height, made.Depth = ur.MemTypeImage3D, int(desc.Height), int(desc.Depth)
	}
	switch {
	case desc.Flags > allFlags || desc.Type > ImageTypeBuffer:
		return nil, nil, ErrInvalidEnumeration
	case desc.MipLevels != 0:
		return nil, nil, ErrInvalidArgument
	}
	format, err := desc.Format.forUR()
	if err == nil && desc.Type == ImageTypeBuffer {
		// Its width is in bytes.
		layout := layouts[desc.Format.Layout]
		made.Width /= layout.channels * layout.bits / 8
	}
	return format, made, err
}

func (b *backend) ImageGetProperties(d Device, desc *ImageDesc) (p ImageProperties, err error) {
	q := b.inquiry()
	hasImages := front.Ask(q, d, info.DeviceImageSupport)
	switch _, _, err := desc.forUR(); {
	case q.Err != nil || !hasImages || errors.Is(err, ErrUnsupportedImageFormat):
		return p, q.Err
	case err != nil:
		return p, err
	}
	return ImageProperties{ImageSamplerFilterFlagPoint | flagIf(desc.Format.Type > ImageFormatTypeSint, ImageSamplerFilterFlagLinear)}, nil
}

func (b *backend) ImageCreate(c Context, d Device, desc *ImageDesc) (Image, error) {
	format, shape, err := desc.forUR()
	err = cmp.Or(valid(b, c), valid(b, d), err)
	if err != nil {
		return 0, err
	}
	access := ur.MemFlagReadOnly
	if desc.Flags&ImageFlagKernelWrite != 0 {
		access = ur.MemFlagReadWrite
	}
	return b.ur.MemImageCreate(c, access, format, shape, ur.Ptr{})
}

func (b *backend) ImageDestroy(image Image) error {
	b.retire("zeImageDestroy", handles.Handle(image))
	return b.ur.MemRelease(image)
}

func (b *backend) ContextMakeImageResident(c Context, d Device, image Image) error {
	return cmp.Or(valid(b, c), valid(b, d), valid(b, image))
}

func (b *backend) ContextEvictImage(c Context, d Device, image Image) error {
	return b.ContextMakeImageResident(c, d, image)
}

// texels returns a region of an image, or all of it, as UR takes it. Level Zero ignores
// the extents that an image lacks, so they may be zero.
func (b *backend) texels(image Image, r *ImageRegion) (ur.RectOffset, ur.RectRegion, error) {
	q := &front.Inquiry{API: b.ur, Err: valid(b, image)}
	height, layers := front.Ask(q, image, info.ImageHeight), front.Ask(q, image, info.ImageArraySize)
	if r != nil {
		return ur.RectOffset{X: int(r.OriginX), Y: int(r.OriginY), Z: int(r.OriginZ)},
			ur.RectRegion{Width: int(r.Width), Height: int(max(r.Height, 1)), Depth: int(max(r.Depth, 1))}, q.Err
	}
	if height == 0 {
		// A 1D array has its layers in the second coordinate.
		height, layers = layers, 0
	}
	whole := ur.RectRegion{Width: front.Ask(q, image, info.ImageWidth), Height: max(height, 1), Depth: max(front.Ask(q, image, info.ImageDepth), layers, 1)}
	return ur.RectOffset{}, whole, q.Err
}

func (b *backend) CommandListAppendImageCopy(h CommandList, dst, src Image, signal Event, waits []Event) error {
	return b.CommandListAppendImageCopyRegion(h, dst, src, nil, nil, signal, waits)
}

func (b *backend) CommandListAppendImageCopyRegion(h CommandList, dst, src Image, dstRegion, srcRegion *ImageRegion, signal Event, waits []Event) error {
	to, written, dstErr := b.texels(dst, dstRegion)
	from, read, srcErr := b.texels(src, srcRegion)
	if dstErr != nil || srcErr != nil || written != read {
		return cmp.Or[error](dstErr, srcErr, ErrInvalidArgument)
	}
	c := command{waits: waits, event: signal, works: true, needs: []handles.Handle{handles.Handle(dst), handles.Handle(src)}}
	c.enqueue = func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		return b.ur.EnqueueMemImageCopy(queue, src, dst, from, to, read, waits, done)
	}
	return b.append(h, c)
}

// exchange is the entry point that reads an image, or the one that writes it.
type exchange func(q ur.Queue, image ur.Mem, blocking bool, origin ur.RectOffset, region ur.RectRegion, rowPitch, slicePitch int,
	ptr ur.Ptr, waits []ur.Event, done *ur.Event) error

func (b *backend) appendExchange(h CommandList, c command, move exchange, image Image, region *ImageRegion, memory box) error {
	origin, size, err := b.texels(image, region)
	if err != nil {
		return err
	}
	c.needs = []handles.Handle{handles.Handle(image)}
	c.enqueue = func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		return move(queue, image, false, origin, size, memory.rowPitch, memory.slicePitch, memory.start, waits, done)
	}
	return b.appendOnMemory(h, c, size.Width, memory.start)
}

func (b *backend) CommandListAppendImageCopyToMemory(h CommandList, dst ur.Ptr, src Image, region *ImageRegion, signal Event, waits []Event) error {
	return b.CommandListAppendImageCopyToMemoryExt(h, dst, src, region, 0, 0, signal, waits)
}

func (b *backend) CommandListAppendImageCopyToMemoryExt(h CommandList, dst ur.Ptr, src Image, region *ImageRegion, rowPitch, slicePitch uint32, signal Event, waits []Event) error {
	return b.appendExchange(h, command{waits: waits, event: signal}, b.ur.EnqueueMemImageRead, src, region, box{dst, int(rowPitch), int(slicePitch)})
}

func (b *backend) CommandListAppendImageCopyFromMemory(h CommandList, dst Image, src ur.Ptr, region *ImageRegion, signal Event, waits []Event) error {
	return b.CommandListAppendImageCopyFromMemoryExt(h, dst, src, region, 0, 0, signal, waits)
}

func (b *backend) CommandListAppendImageCopyFromMemoryExt(h CommandList, dst Image, src ur.Ptr, region *ImageRegion, rowPitch, slicePitch uint32, signal Event, waits []Event) error {
	return b.appendExchange(h, command{waits: waits, event: signal}, b.ur.EnqueueMemImageWrite, dst, region, box{src, int(rowPitch), int(slicePitch)})
}

var addressModes = [...]ur.SamplerAddressingMode{
	SamplerAddressModeNone:          ur.SamplerAddressingModeNone,
	SamplerAddressModeRepeat:        ur.SamplerAddressingModeRepeat,
	SamplerAddressModeClamp:         ur.SamplerAddressingModeClampToEdge,
	SamplerAddressModeClampToBorder: ur.SamplerAddressingModeClamp,
	SamplerAddressModeMirror:        ur.SamplerAddressingModeMirroredRepeat,
}

func (b *backend) SamplerCreate(c Context, d Device, desc *SamplerDesc) (Sampler, error) {
	switch err := valid(b, d); {
	case err != nil:
		return 0, err
	case desc.AddressMode > SamplerAddressModeMirror || desc.FilterMode > SamplerFilterModeLinear:
		return 0, ErrInvalidEnumeration
	}
	return b.ur.SamplerCreate(c, &ur.SamplerDesc{
		NormalizedCoords: desc.IsNormalized, AddressingMode: addressModes[desc.AddressMode], FilterMode: ur.SamplerFilterMode(desc.FilterMode),
	})
}

func (b *backend) SamplerDestroy(sampler Sampler) error { return b.ur.SamplerRelease(sampler) }
