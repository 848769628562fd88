package ze

// DeviceImageProperties is ze_device_image_properties_t.
type DeviceImageProperties struct {
	MaxImageDims1D, MaxImageDims2D, MaxImageDims3D uint32
	MaxImageBufferSize                             uint64
	MaxImageArraySlices, MaxSamplers               uint32
	MaxReadImageArgs, MaxWriteImageArgs            uint32
}

// ImageFlags is ze_image_flags_t.
type ImageFlags uint32

// ImageFlagKernelWrite lets kernels write to an image. The other flag is a hint.
const ImageFlagKernelWrite ImageFlags = 1

// ImageType is ze_image_type_t.
type ImageType uint32

// The shapes of image.
const (
	ImageType1D ImageType = iota
	ImageType1DArray
	ImageType2D
	ImageType2DArray
	ImageType3D
	ImageTypeBuffer
)

// ImageFormatLayout is ze_image_format_layout_t.
type ImageFormatLayout uint32

// The layouts that are covered, named for the bits of each channel.
const (
	ImageFormatLayout8 ImageFormatLayout = iota
	ImageFormatLayout16
	ImageFormatLayout32
	ImageFormatLayout8_8
	ImageFormatLayout8_8_8_8
	ImageFormatLayout16_16
	ImageFormatLayout16_16_16_16
	ImageFormatLayout32_32
	ImageFormatLayout32_32_32_32
)

// ImageFormatType is ze_image_format_type_t.
type ImageFormatType uint32

// What a channel holds.
const (
	ImageFormatTypeUint ImageFormatType = iota
	ImageFormatTypeSint
	ImageFormatTypeUnorm
	ImageFormatTypeSnorm
	ImageFormatTypeFloat
)

// ImageFormatSwizzle is ze_image_format_swizzle_t.
type ImageFormatSwizzle uint32

// What a component of a texel is. X is anything.
const (
	ImageFormatSwizzleR ImageFormatSwizzle = iota
	ImageFormatSwizzleG
	ImageFormatSwizzleB
	ImageFormatSwizzleA
	ImageFormatSwizzle0
	ImageFormatSwizzle1
	ImageFormatSwizzleX
)

// ImageFormat is ze_image_format_t.
type ImageFormat struct {
	Layout     ImageFormatLayout
	Type       ImageFormatType
	X, Y, Z, W ImageFormatSwizzle
}

// ImageDesc is ze_image_desc_t. The extents that its type lacks are ignored.
type ImageDesc struct {
	Flags                                 ImageFlags
	Type                                  ImageType
	Format                                ImageFormat
	Width                                 uint64
	Height, Depth, ArrayLevels, MipLevels uint32
}

// ImageSamplerFilterFlags is ze_image_sampler_filter_flags_t.
type ImageSamplerFilterFlags uint32

// The ways in which an image can be sampled.
const (
	ImageSamplerFilterFlagPoint ImageSamplerFilterFlags = 1 << iota
	ImageSamplerFilterFlagLinear
)

// ImageProperties is ze_image_properties_t.
type ImageProperties struct{ SamplerFilterFlags ImageSamplerFilterFlags }

// ImageRegion is ze_image_region_t, in texels.
type ImageRegion struct{ OriginX, OriginY, OriginZ, Width, Height, Depth uint32 }

// SamplerAddressMode is ze_sampler_address_mode_t.
type SamplerAddressMode uint32

// What a sampler makes of coordinates outside the image.
const (
	SamplerAddressModeNone SamplerAddressMode = iota
	SamplerAddressModeRepeat
	SamplerAddressModeClamp
	SamplerAddressModeClampToBorder
	SamplerAddressModeMirror
)

// SamplerFilterMode is ze_sampler_filter_mode_t.
type SamplerFilterMode uint32

// The filters of a sampler.
const (
	SamplerFilterModeNearest SamplerFilterMode = iota
	SamplerFilterModeLinear
)

// SamplerDesc is ze_sampler_desc_t.
type SamplerDesc struct {
	AddressMode  SamplerAddressMode
	FilterMode   SamplerFilterMode
	IsNormalized bool
}
