package lower

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/texel"
)

// image translates image instructions. An image is represented by the number of its argument or
// the low half of its bindless handle, a sampler by [ir.PackSampler] of its settings, and a sampled
// image by both.
func (l *lowerer) image(v *spirv.Value) (value, bool) {
	switch v.Op {
	case spirv.OpConstantSampler:
		return one(l.Const(64, ir.PackSampler(texel.Sampler{
			Addressing: texel.Addressing(v.Literals[0]), Normalized: v.Literals[1] != 0, Filter: texel.Filter(v.Literals[2]),
		}))), true
	case spirv.OpSampledImage:
		return one(l.Concat(l.Extract(l.scalar(v.Args[0]), 0, 32), l.Extract(l.scalar(v.Args[1]), 0, 32))), true
	case spirv.OpConvertHandleToImageINTEL:
		return one(l.Concat(l.bindlessImage(v), l.Const(32, 0))), true
	case spirv.OpConvertHandleToSampledImageINTEL:
		return one(l.Concat(l.bindlessImage(v), l.Const(32, ir.OwnSampler))), true
	case spirv.OpImage:
		return l.value(v.Args[0]), true
	case spirv.OpImageRead, spirv.OpImageFetch:
		return l.color(v, l.imageCall(v, ir.ImageRead, l.parts(v.Args[1]))), true
	case spirv.OpImageSampleExplicitLod:
		if v.Args[1].Type.Scalar().Kind != spirv.KindFloat {
			return l.color(v, l.imageCall(v, ir.ImageSampleInt, l.parts(v.Args[1]))), true
		}
		return l.color(v, l.imageCall(v, ir.ImageSampleFloat, l.parts(v.Args[1]), l.levelOfDetail(v)...)), true
	case spirv.OpImageWrite:
		color := []*ir.Value{l.Const(32, 0), l.Const(32, 0), l.Const(32, 0), l.Const(32, 0)}
		for i, part := range l.parts(v.Args[2]) {
			if channelsOf(v) == texel.UnsignedChannels {
				part = l.Resize(part, 32, false)
			}
			color[i] = l.channel(part, v.Args[2].Type, 32)
		}
		l.imageCall(v, ir.ImageWrite, l.parts(v.Args[1]), color...)
		return value{}, true
	case spirv.OpSubgroupImageBlockReadINTEL:
		return l.build(v.Type, func(row int, bits uint8) *ir.Value {
			return l.imageCall(v, ir.ImageReadWord, l.blockCoordinates(v, row, bits))[0]
		}), true
	case spirv.OpSubgroupImageBlockWriteINTEL:
		for row, word := range l.parts(v.Args[2]) {
			l.imageCall(v, ir.ImageWriteWord, l.blockCoordinates(v, row, word.Bits), word)
		}
		return value{}, true
	case spirv.OpImageQuerySize, spirv.OpImageQuerySizeLod, spirv.OpImageQueryOrder, spirv.OpImageQueryFormat:
		answers, first := l.imageCall(v, ir.ImageQuery, nil), map[spirv.Op]int{spirv.OpImageQueryOrder: 3, spirv.OpImageQueryFormat: 4}[v.Op]
		return l.build(v.Type, func(i int, bits uint8) *ir.Value { return l.Resize(answers[first+i], bits, false) }), true
	case spirv.OpImageQueryLevels, spirv.OpImageQuerySamples:
		return one(l.Const(uint8(v.Type.Bits), 1)), true
	}
	return value{}, false
}

// bindlessImage returns the low half of the handle that v converts, or 0 if that lacks the form of one.
func (l *lowerer) bindlessImage(v *spirv.Value) *ir.Value {
	if t := v.Args[0].Type; t.Kind != spirv.KindInt || t.Bits != 64 {
		l.unsupported("%s is supported only for a handle of 64 bits", v.Op)
	}
	handle := l.scalar(v.Args[0])
	base := l.With(alu.And, handle, ^uint64(1<<launch.ImageNumberBits-1))
	return l.Select(l.With(alu.Equal, base, launch.ImageHandleBase), l.Extract(handle, 0, 32), l.Const(32, 0))
}

// The flags of an instruction's image operands.
const (
	withLevel     = 0x2
	withGradients = 0x4
	signExtend    = 0x1000
	zeroExtend    = 0x2000
)

func imageOperands(v *spirv.Value) uint32 {
	if len(v.Literals) == 0 {
		return 0
	}
	return v.Literals[0]
}

// levelOfDetail returns the level of a sample, or else the three components of each of its gradients.
func (l *lowerer) levelOfDetail(v *spirv.Value) (args []*ir.Value) {
	switch operands, given := imageOperands(v)&^(signExtend|zeroExtend), v.Args[2:]; {
	case operands == withLevel && len(given) == 1:
		return []*ir.Value{l.channel(l.scalar(given[0]), given[0].Type, 32)}
	case operands != withGradients || len(given) != 2:
		l.unsupported("%s is supported only with a level or with gradients", v.Op)
	}
	dims := imageShape(v).Dims()
	for _, gradient := range v.Args[2:] {
		args = append(args, l.axes(l.parts(gradient), gradient.Type, dims)...)
	}
	return args
}

// axes returns three values of 32 bits: the first n of some components, and zeros. It ignores those
// beyond an image's dimensions because they are often undefined.
func (l *lowerer) axes(components []*ir.Value, t *spirv.Type, n int) []*ir.Value {
	all := slices.Repeat([]*ir.Value{l.Const(32, 0)}, 3)
	for i, x := range components[:min(n, len(components))] {
		all[i] = l.channel(x, t, 32)
	}
	return all
}

// blockCoordinates returns where a work-item's word lies in one row of its sub-group's block.
func (l *lowerer) blockCoordinates(v *spirv.Value, row int, bits uint8) []*ir.Value {
	if bits != 32 {
		l.unsupported("%s is supported only for words of 32 bits", v.Op)
	}
	corner := l.parts(v.Args[1])
	if len(corner) != 2 {
		l.unsupported("%s is supported only for 2D images", v.Op)
	}
	along := l.Resize(l.With(alu.Mul, l.member(), 4), corner[0].Bits, false)
	return []*ir.Value{l.Binary(alu.Add, corner[0], along), l.With(alu.Add, corner[1], uint64(row))}
}

// imageCall emits an operation on v's image, and returns its results of 32 bits each.
func (l *lowerer) imageCall(v *spirv.Value, op ir.ImageOp, coordinates []*ir.Value, rest ...*ir.Value) []*ir.Value {
	if imageType(v).Multisampled {
		l.unsupported("multisampled images are not supported")
	}
	call := ir.Image{Op: op, Channels: channelsOf(v), Shape: imageShape(v), HasGradients: op == ir.ImageSampleFloat && imageOperands(v)&withGradients != 0}
	handle, coordinateType := l.scalar(v.Args[0]), v.Type
	if len(coordinates) > 0 {
		coordinateType = v.Args[1].Type
	}
	source := []*ir.Value{l.Extract(handle, 0, 32), l.Extract(handle, 32, 32)}
	if op == ir.ImageWrite && v.Args[2].Type.Scalar().Bits <= 32 {
		call.Components, call.ComponentSize = v.Args[2].Type.Components(), v.Args[2].Type.Scalar().Bits/8
	}
	return l.Call(call, op.Results(), 32, slices.Concat(source, l.axes(coordinates, coordinateType, call.Shape.Coordinates()), rest)...)
}

// imageType describes the image that an instruction works on.
func imageType(v *spirv.Value) spirv.Image {
	t := v.Args[0].Type
	if t.Kind == spirv.KindSampledImage {
		t = t.Elem
	}
	return t.Image
}

func imageShape(v *spirv.Value) texel.Shape {
	switch t := imageType(v); {
	case t.Dim == spirv.Dim3D:
		return texel.Shape3D
	case t.Dim == spirv.Dim2D && t.Arrayed:
		return texel.Shape2DArray
	case t.Dim == spirv.Dim2D:
		return texel.Shape2D
	case t.Arrayed:
		return texel.Shape1DArray
	}
	return texel.Shape1D
}

// channelsOf returns what an instruction takes an image's channels for.
func channelsOf(v *spirv.Value) texel.Channels {
	color := v.Type
	switch v.Op {
	case spirv.OpImageRead, spirv.OpImageFetch, spirv.OpImageSampleExplicitLod:
	case spirv.OpImageWrite:
		color = v.Args[2].Type
	default:
		return texel.RawChannels
	}
	// Integer types have no sign, but from SPIR-V 1.4 on the image operands may give one.
	switch operands := imageOperands(v); {
	case color.Scalar().Kind == spirv.KindFloat:
		return texel.FloatChannels
	case operands&signExtend != 0:
		return texel.SignedChannels
	case operands&zeroExtend != 0:
		return texel.UnsignedChannels
	}
	return texel.IntegerChannels
}

// channel converts a component of a value of some type to another width.
func (l *lowerer) channel(x *ir.Value, t *spirv.Type, bits uint8) *ir.Value {
	if t.Scalar().Kind != spirv.KindFloat || x.Bits == bits {
		return l.Resize(x, bits, true)
	}
	return l.convert(clstd.Conversion{Op: spirv.OpFConvert, From: int(x.Bits), To: int(bits)}, x)
}

func (l *lowerer) color(v *spirv.Value, channels []*ir.Value) value {
	return l.build(v.Type, func(i int, bits uint8) *ir.Value { return l.channel(channels[i], v.Type, bits) })
}
