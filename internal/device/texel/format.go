package texel

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/x448/float16"
)

// Order says which channels a texel has. Adding 0x10B0 gives OpenCL's number.
type Order uint8

// The channel orders. An x is a channel that is ignored, and makes the border transparent.
const (
	R Order = iota
	A
	RG
	RA
	RGB
	RGBA
	BGRA
	ARGB
	Intensity
	Luminance
	Rx
	RGx
	RGBx
	Depth
	DepthStencil
	SRGB
	SRGBx
	SRGBA
	SBGRA
	ABGR
)

// Type says how channels are stored. Adding 0x10D0 gives OpenCL's number.
type Type uint8

// The channel types.
const (
	SnormInt8 Type = iota
	SnormInt16
	UnormInt8
	UnormInt16
	UnormShort565
	UnormShort555
	UnormInt101010
	SignedInt8
	SignedInt16
	SignedInt32
	UnsignedInt8
	UnsignedInt16
	UnsignedInt32
	HalfFloat
	Float
	UnormInt24
	UnormInt101010Alpha2
)

// IsSigned reports whether kernels see the channels as int.
func (t Type) IsSigned() bool { return t >= SignedInt8 && t <= SignedInt32 }

// IsUnsigned reports whether kernels see the channels as uint.
func (t Type) IsUnsigned() bool { return t >= UnsignedInt8 && t <= UnsignedInt32 }

// IsFloat reports whether kernels see the channels as float.
func (t Type) IsFloat() bool { return !t.IsSigned() && !t.IsUnsigned() }

// isVerbatim reports whether kernels see a channel's bits as they are stored.
func (t Type) isVerbatim() bool { return t == Float || t.IsUnsigned() }

// isUnorm reports whether a channel holds a fraction from 0 to 1.
func (t Type) isUnorm() bool { return t >= UnormInt8 && t <= UnormInt101010 || t >= UnormInt24 }

// Color holds the bits of red, green, blue and alpha, each a float32, an int32 or
// a uint32 as the channel type says. A depth is in the place of red.
type Color [4]uint32

const (
	red = iota
	green
	blue
	alpha
)

// Format is the encoding of one texel.
type Format struct {
	Order Order
	Type  Type
}

// field is the place of one stored channel: its bits, counted from the texel's first.
type field struct{ shift, bits int }

// channels lists, for each order, the colour components in the order of storage.
var channels = [...][]uint8{
	R: {red}, Rx: {red}, A: {alpha}, Intensity: {red}, Luminance: {red}, Depth: {red}, DepthStencil: {red},
	RG: {red, green}, RGx: {red, green}, RA: {red, alpha},
	RGB: {red, green, blue}, RGBx: {red, green, blue}, SRGB: {red, green, blue}, SRGBx: {red, green, blue},
	RGBA: {red, green, blue, alpha}, SRGBA: {red, green, blue, alpha},
	BGRA: {blue, green, red, alpha}, SBGRA: {blue, green, red, alpha},
	ARGB: {alpha, red, green, blue}, ABGR: {alpha, blue, green, red},
}

// storage gives the size of a channel or, for a packed type, of all its fields.
var storage = [...]struct {
	size   int
	packed []field
}{
	SnormInt8: {size: 1}, UnormInt8: {size: 1}, SignedInt8: {size: 1}, UnsignedInt8: {size: 1},
	SnormInt16: {size: 2}, UnormInt16: {size: 2}, SignedInt16: {size: 2}, UnsignedInt16: {size: 2}, HalfFloat: {size: 2},
	SignedInt32: {size: 4}, UnsignedInt32: {size: 4}, Float: {size: 4},
	UnormShort565:        {2, []field{{11, 5}, {5, 6}, {0, 5}}},
	UnormShort555:        {2, []field{{10, 5}, {5, 5}, {0, 5}}},
	UnormInt101010:       {4, []field{{20, 10}, {10, 10}, {0, 10}}},
	UnormInt101010Alpha2: {4, []field{{22, 10}, {12, 10}, {2, 10}, {0, 2}}},
	UnormInt24:           {4, []field{{8, 24}}},
}

// Size returns the bytes in one texel, or 0 if the order and type do not go together.
func (f Format) Size() int {
	if int(f.Order) >= len(channels) || int(f.Type) >= len(storage) || !f.compatible() {
		return 0
	}
	stored := storage[f.Type]
	switch {
	case stored.packed != nil:
		return stored.size
	case f.Order == DepthStencil:
		return 8
	case f.Order == Rx || f.Order == RGx || f.Order == RGBx || f.Order == SRGBx:
		return stored.size * (len(channels[f.Order]) + 1)
	}
	return stored.size * len(channels[f.Order])
}

func (f Format) compatible() bool {
	switch {
	case f.Order == DepthStencil:
		return f.Type == UnormInt24 || f.Type == Float
	case f.Order == Depth:
		return f.Type == UnormInt16 || f.Type == UnormInt24 || f.Type == Float
	case f.gamma():
		return f.Type == UnormInt8
	case f.Type == UnormInt24:
		return false
	case f.Type == UnormInt101010Alpha2:
		return f.Order == RGBA
	case storage[f.Type].packed != nil:
		return f.Order == RGB || f.Order == RGBx
	case f.Order == Intensity || f.Order == Luminance:
		return f.Type.IsFloat()
	}
	return true
}

func (f Format) gamma() bool { return f.Order >= SRGB && f.Order <= SBGRA }

// locate returns the bytes that hold the i-th stored channel and its place in them.
func (f Format) locate(texel []byte, i int) ([]byte, field) {
	stored := &storage[f.Type]
	if stored.packed != nil {
		return texel[:stored.size], stored.packed[i]
	}
	return texel[i*stored.size:][:stored.size], field{bits: 8 * stored.size}
}

func (f Format) opaque() uint32 {
	if f.Type.IsFloat() {
		return math.Float32bits(1)
	}
	return 1
}

// missing returns the values of the components that a format does not store.
func (f Format) missing() Color { return Color{alpha: f.opaque()} }

// channelOf returns which stored channel gives a component, or -1 if none does.
func (f Format) channelOf(component int) int {
	if f.Order == Intensity || f.Order == Luminance && component != alpha {
		return 0
	}
	return slices.Index(channels[f.Order], uint8(component))
}

// Decode returns the colour in a texel of a valid format. Missing components are
// 0, and a missing alpha is 1.
func (f Format) Decode(texel []byte) Color {
	color := f.missing()
	for component := range color {
		if i := f.channelOf(component); i >= 0 {
			word, at := f.locate(texel, i)
			color[component] = f.decode(component, load(word)>>at.shift&at.mask(), at)
		}
	}
	return color
}

// Encode fills a texel of a valid format with the nearest colour that it can hold.
func (f Format) Encode(texel []byte, color Color) {
	clear(texel[:f.Size()])
	for i, component := range channels[f.Order] {
		word, at := f.locate(texel, i)
		var encoded [4]byte
		binary.LittleEndian.PutUint32(encoded[:], load(word)|f.encode(int(component), color[component], at)<<at.shift)
		copy(word, encoded[:])
	}
}

func (f Format) hasGamma(component int) bool { return f.gamma() && component != alpha }

// decode returns the value of a component, given the bits of its field.
func (f Format) decode(component int, raw uint32, at field) uint32 {
	value := f.Type.decode(raw, at)
	if f.hasGamma(component) {
		return math.Float32bits(toLinear(math.Float32frombits(value)))
	}
	return value
}

// encode returns the bits of a component's field.
func (f Format) encode(component int, value uint32, at field) uint32 {
	if f.hasGamma(component) {
		value = math.Float32bits(fromLinear(math.Float32frombits(value)))
	}
	return f.Type.encode(value, at) & at.mask()
}

func load(word []byte) (value uint32) {
	for i, b := range word {
		value |= uint32(b) << (8 * i % 32)
	}
	return value
}

func (f field) mask() uint32 { return 1<<f.bits - 1 }

func (f field) signExtend(raw uint32) int32 { return int32(raw) << (32 - f.bits) >> (32 - f.bits) }

func (t Type) decode(raw uint32, at field) uint32 {
	switch {
	case t.isVerbatim():
		return raw
	case t.IsSigned():
		return uint32(at.signExtend(raw))
	case t == HalfFloat:
		return math.Float32bits(float16.Frombits(uint16(raw)).Float32())
	case t == SnormInt8 || t == SnormInt16:
		return math.Float32bits(max(-1, float32(at.signExtend(raw))/float32(at.mask()>>1)))
	}
	return normalize(raw, at.mask())
}

func (t Type) encode(value uint32, at field) uint32 {
	signedMax := int32(at.mask() >> 1)
	switch {
	case t == Float:
		return value
	case t.IsUnsigned():
		return min(value, at.mask())
	case t.IsSigned():
		return uint32(min(max(int32(value), -signedMax-1), signedMax))
	case t == HalfFloat:
		return uint32(float16.Fromfloat32(math.Float32frombits(value)).Bits())
	case t == SnormInt8 || t == SnormInt16:
		return quantize(value, float32(-signedMax-1), float32(signedMax))
	}
	return quantize(value, 0, float32(at.mask()))
}

// normalize returns the bits of the float that is 1 when raw is highest.
func normalize(raw, highest uint32) uint32 { return math.Float32bits(float32(raw) / float32(highest)) }

// quantize scales a float so that 1 becomes highest, then rounds and saturates it. A NaN becomes 0.
func quantize(value uint32, lowest, highest float32) uint32 {
	switch scaled := float32(math.Float32frombits(value) * highest); {
	case scaled >= highest:
		return uint32(int32(highest))
	case scaled > lowest:
		return uint32(int32(math.RoundToEven(float64(scaled))))
	case scaled <= lowest:
		return uint32(int32(lowest))
	}
	return 0
}

func toLinear(c float32) float32 {
	if c <= 0.04045 {
		return c / 12.92
	}
	return float32(math.Pow((float64(c)+0.055)/1.055, 2.4))
}

func fromLinear(c float32) float32 {
	if c < 0.0031308 {
		return 12.92 * c
	}
	return float32(1.055*math.Pow(float64(c), 1/2.4) - 0.055)
}

// border returns the colour that [AddressClamp] gives outside the image.
func (f Format) border() Color {
	switch f.Order {
	case R, RG, RGB, SRGB, Luminance:
		return f.missing()
	}
	return Color{}
}
