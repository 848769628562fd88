package sim_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

var byteTexels = ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeUnsignedInt8}

func (s *stage) newImage(format ur.ImageFormat, desc ur.ImageDesc, host []byte) ur.Mem {
	s.t.Helper()
	var flags ur.MemFlags
	if host != nil {
		flags = ur.MemFlagAllocCopyHostPointer
	}
	return got(s.MemImageCreate(s.context, flags, &format, &desc, ur.PtrTo(host)))
}

func (s *stage) readImage(image ur.Mem, origin ur.RectOffset, region ur.RectRegion, rowPitch, slicePitch, size int) string {
	s.t.Helper()
	data := bytes.Repeat([]byte("."), size)
	s.ok(s.EnqueueMemImageRead(s.queue, image, true, origin, region, rowPitch, slicePitch, ur.PtrTo(data), nil, nil))
	return string(data)
}

func TestImageRegionsMatchAPlainArray(t *testing.T) {
	s := newStage(t, nil)
	format := ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderRG, ChannelType: ur.ImageChannelTypeUnormInt8}
	rapid.Check(t, func(r *rapid.T) {
		shape := rapid.SampledFrom([]struct {
			kind ur.MemType
			axes int
		}{{ur.MemTypeImage1D, 1}, {ur.MemTypeImage1DArray, 2}, {ur.MemTypeImage2D, 2}, {ur.MemTypeImage2DArray, 3}, {ur.MemTypeImage3D, 3}}).Draw(r, "shape")
		size, start, count := [3]int{1, 1, 1}, [3]int{}, [3]int{1, 1, 1}
		for axis := range shape.axes {
			size[axis] = rapid.IntRange(1, 4).Draw(r, "size")
			start[axis] = rapid.IntRange(0, size[axis]-1).Draw(r, "start")
			count[axis] = rapid.IntRange(1, size[axis]-start[axis]).Draw(r, "count")
		}
		texels := make([]uint16, size[0]*size[1]*size[2])
		var want []uint16
		for i := range texels {
			texels[i] = uint16(1000 + i)
			x, y, z := i%size[0]-start[0], i/size[0]%size[1]-start[1], i/size[0]/size[1]-start[2]
			if min(x, y, z) >= 0 && x < count[0] && y < count[1] && z < count[2] {
				want = append(want, texels[i])
			}
		}
		desc := ur.ImageDesc{Type: shape.kind, Width: size[0], Height: size[1], Depth: size[2], ArraySize: size[shape.axes-1]}
		src, dst := s.newImage(format, desc, ur.Bytes(texels)), s.newImage(format, desc, nil)
		region := ur.RectRegion{Width: count[0], Height: count[1], Depth: count[2]}
		require.NoError(r, s.EnqueueMemImageCopy(s.queue, src, dst, ur.RectOffset{X: start[0], Y: start[1], Z: start[2]}, ur.RectOffset{}, region, nil, nil))
		require.Equal(r, string(ur.Bytes(want)), s.readImage(dst, ur.RectOffset{}, region, 0, 0, 2*len(want)))
	})
}

func TestOneDimensionalArrayHasItsLayersSecond(t *testing.T) {
	s := newStage(t, nil)
	image := s.newImage(byteTexels, ur.ImageDesc{Type: ur.MemTypeImage1DArray, Width: 3, ArraySize: 3, SlicePitch: 4}, []byte("abc-def-ghi"))
	origin, region := ur.RectOffset{X: 1, Y: 1, Z: 9}, ur.RectRegion{Width: 2, Height: 2, Depth: 9}
	assert.Equal(t, "ef...hi", s.readImage(image, origin, region, 3, 5, 7), "the slice pitch parts the layers")
	assert.Equal(t, 3, answerOf(s, image, info.ImageArraySize))
	assert.Equal(t, 3, answerOf(s, image, info.ImageSlicePitch))
	assert.Zero(t, answerOf(s, image, info.ImageHeight))

	region.Height = 3
	assert.ErrorIs(t, s.EnqueueMemImageRead(s.queue, image, true, origin, region, 0, 0, ur.PtrTo(make([]byte, 99)), nil, nil), ur.ErrInvalidSize)
}

func TestImageInHostMemoryKeepsItsPitch(t *testing.T) {
	s := newStage(t, nil)
	host := []byte("ab--cd")
	desc := &ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 2, Height: 2, RowPitch: 4}
	image := got(s.MemImageCreate(s.context, ur.MemFlagUseHostPointer, &byteTexels, desc, ur.PtrTo(host)))
	column := ur.RectRegion{Width: 1, Height: 2, Depth: 1}
	s.ok(s.machine.EnqueueMemImageFillExt(s.queue, image, [4]uint32{'z'}, ur.RectOffset{}, column, nil, nil))
	s.ok(s.EnqueueMemImageWrite(s.queue, image, true, ur.RectOffset{X: 1}, column, 0, 0, ur.PtrTo([]byte("XY")), nil, nil))
	assert.Equal(t, "zX--zY", string(host))
	assert.Equal(t, 4, answerOf(s, image, info.ImageRowPitch))

	alias := got(s.MemImageCreateWithNativeHandle(got(s.MemGetNativeHandle(image, 0)), s.context, &byteTexels, desc, nil))
	assert.Equal(t, byteTexels, answerOf(s, alias, info.ImageFormat))
	assert.Equal(t, "zz", s.readImage(alias, ur.RectOffset{}, column, 0, 0, 2))
}

func TestImageLimits(t *testing.T) {
	s := newStage(t, profile.Tiny())
	create := func(format ur.ImageFormat, desc ur.ImageDesc) error {
		return errorOf(s.MemImageCreate(s.context, 0, &format, &desc, ur.Ptr{}))
	}
	assert.NoError(t, create(byteTexels, ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 64, Height: 64}))
	for _, desc := range []ur.ImageDesc{
		{Type: ur.MemTypeImage2D, Width: 64, Height: 65},
		{Type: ur.MemTypeImage2D, Width: -1, Height: 1},
		{Type: ur.MemTypeImage3D, Width: 17, Height: 1, Depth: 1},
		{Type: ur.MemTypeImage1DArray, Width: 1, ArraySize: 5},
		{Type: ur.MemTypeImage2DArray, Width: 1, Height: 1},
	} {
		assert.ErrorIs(t, create(byteTexels, desc), ur.ErrInvalidImageSize, "%+v", desc)
	}
	packedGray := ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeUnormShort565}
	assert.ErrorIs(t, create(packedGray, ur.ImageDesc{Type: ur.MemTypeImage1D, Width: 1}), ur.ErrUnsupportedImageFormat)

	buffer := got(s.MemBufferCreate(s.context, 0, 4, nil))
	assert.ErrorIs(t, errorOf(info.Get(s, buffer, info.ImageWidth)), ur.ErrInvalidMemObject)
}

func TestKernelSamplesAnImage(t *testing.T) {
	s := newStage(t, nil)
	format := ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeFloat}
	desc := ur.ImageDesc{Type: ur.MemTypeImage1D, Width: 3}
	src, dst := s.newImage(format, desc, ur.Bytes([]float32{0, 10, 30})), s.newImage(format, desc, nil)
	sampler := got(s.SamplerCreate(s.context, &ur.SamplerDesc{AddressingMode: ur.SamplerAddressingModeClampToEdge, FilterMode: ur.SamplerFilterModeLinear}))
	sampler = got(s.SamplerCreateWithNativeHandle(got(s.SamplerGetNativeHandle(sampler)), s.context, nil))
	assert.Equal(t, ur.SamplerFilterModeLinear, answerOf(s, sampler, info.SamplerFilterMode))

	k := s.newKernel(kernel.New("blend", func(it *kernel.Item, args struct {
		Src, Dst kernel.Image[float32]
		Sampler  kernel.Sampler
	},
	) {
		x := it.GlobalID(0)
		args.Dst.Store(x, 0, 0, args.Src.Sample(args.Sampler, float32(x+1), 0, 0))
	}))
	s.ok(s.KernelSetArgMemObj(k, 0, nil, src))
	s.ok(s.KernelSetArgMemObj(k, 1, nil, dst))
	s.ok(s.KernelSetArgSampler(k, 2, nil, sampler))
	s.launch(s.queue, k, 4)
	assert.Equal(t, string(ur.Bytes([]float32{5, 20, 30})), s.readImage(dst, ur.RectOffset{}, ur.RectRegion{Width: 3, Height: 1, Depth: 1}, 0, 0, 12))
	s.found(finding.OutOfBounds, "[3 0 0] lies outside mem#2")
}

func TestKernelLoadsATexel(t *testing.T) {
	s := newStage(t, nil)
	var color [4]uint32
	k := s.newKernel(kernel.New("load", func(_ *kernel.Item, args struct{ Src kernel.Image[uint32] }) { color = args.Src.Load(1, 1, 0) }))
	run := func(format ur.ImageFormat, texels []byte) error {
		s.ok(s.KernelSetArgMemObj(k, 0, nil, s.newImage(format, ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 2, Height: 2}, texels)))
		s.launch(s.queue, k, 1)
		return s.QueueFinish(s.queue)
	}
	s.ok(run(byteTexels, []byte{1, 2, 3, 4}))
	assert.Equal(t, [4]uint32{4, 0, 0, 1}, color)
	s.ok(run(byteTexels, nil))
	s.found(finding.Uninitialized, "mem#2")
	assert.Error(t, run(ur.ImageFormat{ChannelType: ur.ImageChannelTypeFloat}, nil))
	s.found(finding.Panic, "do not read as uint32")
}
