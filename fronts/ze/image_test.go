package ze_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var oneByte = ze.ImageFormat{Y: ze.ImageFormatSwizzle0, Z: ze.ImageFormatSwizzle0, W: ze.ImageFormatSwizzle1}

// image returns one of bytes, with two in each dimension.
func (r *rig) image(shape ze.ImageType) ze.Image {
	desc := &ze.ImageDesc{Type: shape, Format: oneByte, Width: 2, Height: 2, Depth: 2, ArrayLevels: 2}
	return own(r, r.ImageDestroy, must(r.ImageCreate(r.context, r.device, desc)))
}

func TestImagesOfEachShapeAreCopied(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous})
	for shape, want := range map[ze.ImageType]string{
		ze.ImageType1D: "bb......", ze.ImageTypeBuffer: "bb......", ze.ImageType1DArray: "bbcd....", ze.ImageType2D: "bbcd....",
		ze.ImageType2DArray: "bbcdefgh", ze.ImageType3D: "bbcdefgh",
	} {
		a, b, got := r.image(shape), r.image(shape), []byte("........")
		r.ok(r.CommandListAppendImageCopyFromMemory(list, a, ur.PtrTo([]byte("abcdefgh")), nil, 0, nil),
			r.CommandListAppendImageCopy(list, b, a, 0, nil),
			r.CommandListAppendImageCopyRegion(list, b, a, &ze.ImageRegion{Width: 1}, &ze.ImageRegion{OriginX: 1, Width: 1}, 0, nil),
			r.CommandListAppendImageCopyToMemory(list, ur.PtrTo(got), b, nil, 0, nil))
		assert.Equal(t, want, string(got), shape)
	}
}

func TestAKernelTakesAnImageAndASampler(t *testing.T) {
	t.Parallel()
	var color [4]uint32
	r := newRig(t, urmock.WithKernels(kernel.New("peek", func(_ *kernel.Item, args struct {
		Image   kernel.Image[uint32]
		Sampler kernel.Sampler
	},
	) {
		color = args.Image.Sample(args.Sampler, 1, 1, 0)
	})))
	list, image, k := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), r.image(ze.ImageType2D), r.kernelNamed("peek")
	sampler := own(r, r.SamplerDestroy, must(r.SamplerCreate(r.context, r.device, &ze.SamplerDesc{})))

	r.ok(r.CommandListAppendImageCopyFromMemory(list, image, ur.PtrTo([]byte{1, 2, 3, 4}), nil, 0, nil),
		r.KernelSetArgumentValue(k, 0, 8, ze.HandleArgument(image)), r.KernelSetArgumentValue(k, 1, 8, ze.HandleArgument(sampler)),
		r.CommandListAppendLaunchKernel(list, k, &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}, 0, nil))
	assert.Equal(t, [4]uint32{4, 0, 0, 1}, color)
}

func TestImageErrors(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for want, desc := range map[ze.Result]*ze.ImageDesc{
		ze.ErrInvalidEnumeration:     {Type: ze.ImageTypeBuffer + 1, Format: oneByte, Width: 1},
		ze.ErrUnsupportedImageFormat: {Format: ze.ImageFormat{Type: ze.ImageFormatTypeFloat}, Width: 1},
		ze.ErrUnsupportedSize:        {Format: oneByte, Width: uint64(must(r.DeviceGetImageProperties(r.device)).MaxImageDims1D) + 1},
	} {
		assert.Equal(t, want, errOf(r.ImageCreate(r.context, r.device, desc)))
	}
	assert.Zero(t, must(r.ImageGetProperties(r.device, &ze.ImageDesc{})), "no order has four reds")
	assert.Equal(t, ze.ImageSamplerFilterFlagPoint, must(r.ImageGetProperties(r.device, &ze.ImageDesc{Format: oneByte})).SamplerFilterFlags)
	assert.Equal(t, ze.ErrInvalidEnumeration, errOf(r.SamplerCreate(r.context, r.device, &ze.SamplerDesc{FilterMode: 2})))

	list, image, done := r.immediate(ze.CommandQueueDesc{}), r.image(ze.ImageType2D), r.event()
	assert.Equal(t, ze.ErrInvalidArgument, r.CommandListAppendImageCopy(list, image, r.image(ze.ImageType1D), 0, nil))
	assert.Equal(t, ze.ErrInvalidSize, r.CommandListAppendImageCopyToMemory(list, r.shared(0), image, &ze.ImageRegion{Width: 3}, 0, nil))
	r.ok(r.CommandListAppendImageCopyFromMemory(list, image, r.shared(0), nil, 0, nil), r.CommandListAppendImageCopyToMemory(list, r.shared(0), image, nil, 0, nil),
		r.CommandListAppendBarrier(list, done, nil), r.EventHostSynchronize(done, ze.Forever))
	assert.NotEmpty(t, r.ur.Claim(finding.DataRace))
}

func TestABufferImageIsMeasuredInBytesAndMustOutliveItsCopy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	format := ze.ImageFormat{Layout: ze.ImageFormatLayout32, Y: ze.ImageFormatSwizzleX, Z: ze.ImageFormatSwizzleX, W: ze.ImageFormatSwizzleX}
	image := must(r.ImageCreate(r.context, r.device, &ze.ImageDesc{Type: ze.ImageTypeBuffer, Format: format, Width: 8}))
	list, done, got := r.immediate(ze.CommandQueueDesc{Flags: ze.CommandQueueFlagInOrder}), r.event(), make([]int32, 2)
	r.ok(r.CommandListAppendImageCopyFromMemory(list, image, r.shared(3, 4), nil, 0, nil),
		r.CommandListAppendImageCopyToMemory(list, ur.PtrTo(got), image, nil, done, nil),
		r.ImageDestroy(image), r.EventHostSynchronize(done, ze.Forever))
	assert.Equal(t, []int32{3, 4}, got)
	assert.Len(t, r.ur.Claim(finding.UseAfterFree), 1)
}
