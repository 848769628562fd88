package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/spirvtest"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// A plane has enough texels that a launch with a work-item for each takes the fast paths.
const planeWidth, planeTexels = 16, 64

var (
	oneFloat = ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeFloat}
	plane    = ur.ImageDesc{Type: ur.MemTypeImage2D, Width: planeWidth, Height: planeTexels / planeWidth}
	ramp     = many(planeTexels, func(i int) float32 { return float32(i) })
)

func asPointer(memory ur.ImageMemNativeHandle) ur.Ptr { return ur.PtrAt(uint64(memory)) }

func (r *rig) imageMemory(desc ur.ImageDesc) ur.ImageMemNativeHandle {
	return got(r.BindlessImagesImageAllocateExp(r.context, r.device, &oneFloat, &desc))
}

func (r *rig) freeImageMemory(memory ur.ImageMemNativeHandle) error {
	return r.BindlessImagesImageFreeExp(r.context, r.device, memory)
}

func (r *rig) destroyUnsampled(h ur.ImageNativeHandle) error {
	return r.BindlessImagesUnsampledImageHandleDestroyExp(r.context, r.device, h)
}

func (r *rig) destroySampled(h ur.ImageNativeHandle) error {
	return r.BindlessImagesSampledImageHandleDestroyExp(r.context, r.device, h)
}

func (r *rig) sampledHandle(memory ur.ImageMemNativeHandle, desc ur.ImageDesc, sampler ur.SamplerDesc) ur.ImageNativeHandle {
	return own(r, r.destroySampled, got(r.BindlessImagesSampledImageCreateExp(r.context, r.device, memory, &oneFloat, &desc, &sampler)))
}

func (r *rig) copyPlane(q ur.Queue, dst, src ur.Ptr, dstPitch int) error {
	pitched, whole := plane, &ur.ImageCopyRegion{CopyExtent: ur.RectRegion{Width: plane.Width, Height: plane.Height}}
	pitched.RowPitch = dstPitch
	return r.BindlessImagesImageCopyExp(q, src, dst, &plane, &pitched, &oneFloat, &oneFloat, whole, ur.ImageCopyFlagHostToDevice, nil, nil)
}

// picture is a plane that holds the ramp, and a launch that has a work-item for each of its texels.
type picture struct {
	*rig
	memory  ur.ImageMemNativeHandle
	handle  ur.ImageNativeHandle
	handles []ur.ImageNativeHandle
	indexes [][2]int32
	points  [][2]float32 // in the same memory as the indexes
	values  []float32
	args    []any
}

func newPicture(t *testing.T, options ...urmock.Option) *picture {
	p := &picture{rig: newRig(t, options...)}
	p.memory = p.imageMemory(plane)
	p.handle = got(p.BindlessImagesUnsampledImageCreateExp(p.context, p.device, p.memory, &oneFloat, &plane))
	t.Cleanup(func() {
		if p.handle != 0 {
			p.ok(p.destroyUnsampled(p.handle))
		}
		if p.memory != 0 {
			p.ok(p.freeImageMemory(p.memory))
		}
	})
	handles, coordinates, values := p.sharedMemory(8*planeTexels), p.sharedMemory(8*planeTexels), p.sharedMemory(4*planeTexels)
	p.handles, p.values = ur.Slice[ur.ImageNativeHandle](handles, planeTexels), ur.Slice[float32](values, planeTexels)
	p.indexes, p.points = ur.Slice[[2]int32](coordinates, planeTexels), ur.Slice[[2]float32](coordinates, planeTexels)
	p.args = []any{handles, coordinates, values}
	for i := range planeTexels {
		p.handles[i], p.indexes[i], p.values[i] = p.handle, [2]int32{int32(i % planeWidth), int32(i / planeWidth)}, -float32(i)
	}
	p.ok(p.copyPlane(p.queue, asPointer(p.memory), ur.PtrTo(ramp), 0))
	p.ok(p.QueueFinish(p.queue))
	return p
}

func (p *picture) use(h ur.ImageNativeHandle) {
	copy(p.handles, slices.Repeat([]ur.ImageNativeHandle{h}, planeTexels))
}

func (p *picture) start(steps ...spirvtest.ImageStep) ur.Event {
	program := p.programOf(spirvtest.Bindless(steps...))
	p.ok(p.ProgramBuild(p.context, program, ""))
	return p.launch(p.queue, p.kernelIn(program, "images", p.args...), planeTexels)
}

func (p *picture) run(steps ...spirvtest.ImageStep) { p.ok(p.wait(p.start(steps...))) }

func TestKernelsFetchAndWriteThroughHandles(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	p.run(spirvtest.Fetch, spirvtest.Write)
	assert.Equal(t, ramp, p.values)

	slices.Reverse(p.values)
	want, texels := slices.Clone(p.values), make([]float32, planeTexels)
	p.run(spirvtest.Write)
	p.ok(p.copyPlane(p.queue, ur.PtrTo(texels), asPointer(p.memory), 0))
	p.ok(p.QueueFinish(p.queue))
	assert.Equal(t, want, texels)

	p.use(p.sampledHandle(p.memory, plane, ur.SamplerDesc{NormalizedCoords: true, FilterMode: ur.SamplerFilterModeLinear}))
	clear(p.values)
	p.run(spirvtest.FetchSampled)
	assert.Equal(t, want, p.values, "a fetch does not use the sampler")
}

func TestEachWorkItemSamplesItsOwnHandle(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	texels, pitch, err := p.USMPitchedAllocExp(p.context, p.device, nil, 0, 4*planeWidth+4, plane.Height, 4)
	p.ok(err)
	own(p.rig, p.free, texels)
	require.Equal(t, 128, pitch)
	p.ok(p.copyPlane(p.queue, texels, ur.PtrTo(ramp), pitch))
	pitched := plane
	pitched.RowPitch = pitch
	modes := &ur.SamplerAddrModes{AddrModes: [3]ur.SamplerAddressingMode{ur.SamplerAddressingModeRepeat, ur.SamplerAddressingModeClampToEdge}}
	tiled := p.sampledHandle(p.memory, plane, ur.SamplerDesc{NormalizedCoords: true, Next: []ur.Extension{modes}})
	smooth := p.sampledHandle(ur.ImageMemNativeHandle(texels.Addr()), pitched, ur.SamplerDesc{
		AddressingMode: ur.SamplerAddressingModeRepeat, FilterMode: ur.SamplerFilterModeLinear,
	})
	for _, runs := range []int{1, planeTexels / 2} {
		var want []float32
		for i := range planeTexels {
			p.handles[i], p.points[i], want = tiled, [2]float32{1.25, 1.25}, append(want, 3*planeWidth+4)
			if i/runs%2 == 0 {
				p.handles[i], p.points[i], want[i] = smooth, [2]float32{0.25, 1}, planeWidth/2
			}
		}
		p.run(spirvtest.Sample)
		assert.Equal(t, want, p.values)
	}
}

func TestMisuseOfBindlessImagesInKernels(t *testing.T) {
	t.Parallel()
	fetch := func(p *picture) { p.run(spirvtest.Fetch) }
	for message, c := range map[string]struct {
		kind        finding.Kind
		before, run func(*picture)
	}{
		"what is used as an image is not one": {finding.WrongHandle, func(p *picture) { p.handles[5] = 1 }, fetch},
		"as an image is not one":              {finding.WrongHandle, func(p *picture) { p.use(p.handle + 1) }, fetch},
		"an image is not one":                 {finding.WrongHandle, func(p *picture) { p.use(ur.ImageNativeHandle(p.memory)) }, fetch},
		"uses image#1, which was already destroyed": {finding.UseAfterFree, func(p *picture) {
			p.ok(p.destroyUnsampled(p.handle))
			p.handle = 0
		}, fetch},
		"uses image#1, whose memory image-mem#1 was already freed": {finding.UseAfterFree, func(p *picture) {
			p.ok(p.freeImageMemory(p.memory))
			p.memory = 0
		}, fetch},
		"uses image#2, which belongs to context#2, in context#1": {finding.WrongContext, func(p *picture) {
			other := p.elsewhere()
			p.use(other.sampledHandle(own(other, other.freeImageMemory, other.imageMemory(plane)), plane, ur.SamplerDesc{}))
		}, fetch},
		"the coordinates [16 0 0] are outside image image-mem#1": {finding.OutOfBounds, func(p *picture) { p.indexes[9][0] = planeWidth }, fetch},
		"the coordinates [-1 0 0] are outside": {finding.OutOfBounds, func(p *picture) {
			p.use(p.sampledHandle(p.memory, plane, ur.SamplerDesc{AddressingMode: ur.SamplerAddressingModeRepeat}))
			p.points[0][0] = -1
		}, func(p *picture) { p.run(spirvtest.Sample) }},
		"image-mem#1": {finding.DataRace, func(p *picture) { p.indexes[9] = p.indexes[40] }, func(p *picture) { p.run(spirvtest.Write) }},
		"image-mem#1, which": {finding.DataRace, func(p *picture) {
			other := p.newQueue(0)
			p.ok(p.copyPlane(other, asPointer(p.memory), ur.PtrTo(ramp), 0))
			p.start(spirvtest.Fetch)
			p.ok(p.QueueFinish(other))
		}, func(p *picture) { p.ok(p.QueueFinish(p.queue)) }},
		"is used as an image":              {finding.Uninitialized, func(p *picture) { p.args[0] = p.deviceMemory(8 * planeTexels) }, fetch},
		"the kernel has written the texel": {finding.InvalidAccess, func(*picture) {}, func(p *picture) { p.run(spirvtest.Write, spirvtest.Fetch) }},
		"the handle is unsampled":          {finding.InvalidAccess, func(*picture) {}, func(p *picture) { p.run(spirvtest.FetchSampled) }},
		"the handle is sampled": {finding.InvalidAccess, func(p *picture) {
			p.use(p.sampledHandle(p.memory, plane, ur.SamplerDesc{}))
		}, func(p *picture) { p.run(spirvtest.Write) }},
		"it is a 3D image, and the kernel takes it for a 2D image": {finding.InvalidAccess, func(p *picture) {
			deep := ur.ImageDesc{Type: ur.MemTypeImage3D, Width: plane.Width, Height: plane.Height, Depth: 2}
			p.use(p.sampledHandle(own(p.rig, p.freeImageMemory, p.imageMemory(deep)), deep, ur.SamplerDesc{}))
		}, fetch},
		"it is no mipmap": {finding.InvalidAccess, func(p *picture) {
			p.use(p.sampledHandle(p.memory, plane, ur.SamplerDesc{}))
			clear(p.values)
			p.values[9] = 1
		}, func(p *picture) { p.run(spirvtest.SampleLevel) }},
		"the host frees image#1, which": {finding.UseAfterFree, func(p *picture) { p.start(spirvtest.Fetch) }, func(p *picture) {
			p.ok(p.destroyUnsampled(p.handle))
			p.handle = 0
		}},
		"the host frees image-mem#1, which": {finding.UseAfterFree, func(p *picture) { p.start(spirvtest.Fetch) }, func(p *picture) {
			p.ok(p.freeImageMemory(p.memory))
			p.memory = 0
		}},
	} {
		t.Run(message, func(t *testing.T) {
			p := newPicture(t)
			c.before(p)
			c.run(p)
			found := p.Claim(c.kind)
			require.Len(t, found, 1, "%v", p.Findings())
			assert.Contains(t, found[0].Message, message)
		})
	}
}

func TestAHandleThatAPendingKernelDoesNotUseMayGo(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	spare := got(p.BindlessImagesUnsampledImageCreateExp(p.context, p.device, p.memory, &oneFloat, &plane))
	running := p.start(spirvtest.Fetch)
	p.ok(p.destroyUnsampled(spare))
	p.ok(p.wait(running))
	assert.Empty(t, p.Findings())
}

func TestMisuseOfBindlessImagesInCalls(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	assert.Equal(t, ur.ErrInvalidValue, p.destroySampled(p.handle))
	p.claimOne(finding.WrongHandle, "urBindlessImagesSampledImageHandleDestroyExp: image#1 is unsampled")
	require.Error(t, p.destroyUnsampled(7))
	p.claimOne(finding.WrongHandle, "urBindlessImagesUnsampledImageHandleDestroyExp: 0x7, given as the image, was never handed out")

	gone := p.imageMemory(plane)
	p.ok(p.freeImageMemory(gone))
	require.Error(t, p.freeImageMemory(gone))
	p.claimOne(finding.DoubleFree, "urBindlessImagesImageFreeExp: image-mem#2 was already released")
	require.Error(t, p.copyPlane(p.queue, asPointer(gone), ur.PtrTo(ramp), 0))
	p.claimOne(finding.UseAfterFree, "urBindlessImagesImageCopyExp: image-mem#2 was already released")
	require.Error(t, p.copyPlane(p.queue, asPointer(p.memory), ur.PtrTo(ramp[:planeTexels-1]), 0))
	assert.Len(t, p.Claim(finding.OutOfBounds), 1)

	create := func(memory ur.ImageMemNativeHandle, width, pitch int) error {
		desc := ur.ImageDesc{Type: plane.Type, Width: width, Height: plane.Height, RowPitch: pitch}
		_, err := p.BindlessImagesSampledImageCreateExp(p.context, p.device, memory, &oneFloat, &desc, &ur.SamplerDesc{})
		return err
	}
	usm := ur.ImageMemNativeHandle(p.deviceMemory(256).Addr())
	p.refused(create(p.memory, 8, 0), ur.ErrInvalidImageFormatDescriptor, "but image-mem#1 holds a 2D image of [16 4] texels of 4 bytes")
	p.refused(create(usm, 8, 48), ur.ErrInvalidImageSize, "the row pitch 48 is no multiple of 64")
	p.refused(create(usm, 8, 128), ur.ErrInvalidSize, "416 bytes at offset 0 do not fit")
}

func TestImageMemoryIsCopiedOnlyOnItsOwnDevice(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Multi()))
	gpus := got(r.DeviceGet(got(info.Get(r, r.device, info.DevicePlatform)), ur.DeviceTypeGPU))
	r.context, r.device = own(r, r.ContextRelease, got(r.ContextCreate(gpus, nil))), gpus[0]
	memory := asPointer(own(r, r.freeImageMemory, r.imageMemory(plane)))
	here, there := r.newQueue(0), own(r, r.QueueRelease, got(r.QueueCreate(r.context, gpus[1], nil)))
	r.ok(r.copyPlane(here, memory, ur.PtrTo(ramp), 0))
	r.ok(r.QueueFinish(here))
	assert.Equal(t, ur.ErrInvalidDevice, r.copyPlane(there, memory, ur.PtrTo(ramp), 0))
	r.claimOne(finding.WrongContext, "urBindlessImagesImageCopyExp: image-mem#1 belongs to device#1, but is used on device#2")
}

func TestBindlessImagesLeak(t *testing.T) {
	t.Parallel()
	r := rigOn(t, urmock.Open())
	got(r.BindlessImagesUnsampledImageCreateExp(r.context, r.device, r.imageMemory(plane), &oneFloat, &plane))
	err := r.Close()
	assert.ErrorContains(t, err, "image-mem#1 was never freed")
	assert.ErrorContains(t, err, "image#1 was never destroyed")
}

func TestADeviceEnforcesWhatItClaimsOfBindlessImages(t *testing.T) {
	t.Parallel()
	line, layers := ur.ImageDesc{Type: ur.MemTypeImage1D, Width: 4}, ur.ImageDesc{Type: ur.MemTypeImage1DArray, Width: 4, ArraySize: 2}
	for _, c := range []struct {
		claim info.Key[ur.Device, bool]
		desc  ur.ImageDesc
		in    ur.ImageMemType
	}{
		{info.DeviceBindlessImagesSupportExp, plane, ur.ImageMemTypeOpaqueHandle},
		{info.DeviceImageArraySupportExp, layers, ur.ImageMemTypeOpaqueHandle},
		{info.DeviceMipmapSupportExp, pyramid, ur.ImageMemTypeOpaqueHandle},
		{info.DeviceBindlessImages1DUSMSupportExp, line, ur.ImageMemTypeUSMPointer},
		{info.DeviceBindlessImages2DUSMSupportExp, plane, ur.ImageMemTypeUSMPointer},
	} {
		for _, has := range []bool{true, false} {
			r := newRig(t, urmock.WithProfile(profile.Single(profile.Set(c.claim, has))))
			assert.Equal(t, has, got(r.BindlessImagesGetImageSampledHandleSupportExp(r.context, r.device, &c.desc, &oneFloat, c.in)))
			memory, err := r.BindlessImagesImageAllocateExp(r.context, r.device, &oneFloat, &c.desc)
			switch {
			case err != nil:
			case c.desc.NumMipLevel > 0:
				own(r, r.freeMipmap, memory)
			default:
				own(r, r.freeImageMemory, memory)
			}
			if c.in == ur.ImageMemTypeUSMPointer {
				memory = ur.ImageMemNativeHandle(r.deviceMemory(256).Addr())
			}
			if h, err := r.BindlessImagesSampledImageCreateExp(r.context, r.device, memory, &oneFloat, &c.desc, &ur.SamplerDesc{}); has {
				r.ok(r.destroySampled(got(h, err)))
			} else {
				r.refused(err, ur.ErrUnsupportedFeature, c.claim.Query().Property.String())
			}
		}
	}

	p := newPicture(t, urmock.WithProfile(profile.Single(profile.Set(info.DeviceBindlessSampledImageFetch2DSupportExp, false))))
	p.use(p.sampledHandle(p.memory, plane, ur.SamplerDesc{}))
	p.run(spirvtest.FetchSampled)
	p.claimOne(finding.InvalidAccess, "kernel images: a read of image image-mem#1 is undefined: the device lacks UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP")

	cubemap := plane
	cubemap.Type = ur.MemTypeImageCubemapExp
	assert.False(t, got(p.BindlessImagesGetImageMemoryHandleTypeSupportExp(p.context, p.device, &cubemap, &oneFloat, ur.ImageMemTypeOpaqueHandle)))
	_, err := p.BindlessImagesImageAllocateExp(p.context, p.device, &oneFloat, &cubemap)
	p.refused(err, ur.ErrUnsupportedFeature, "a cubemap is not modelled")
}

func TestAnyRegionOfAnyShapeIsCopied(t *testing.T) {
	t.Parallel()
	shapes := map[ur.MemType][3]int{
		ur.MemTypeImage1D: {4, 1, 1}, ur.MemTypeImage1DArray: {4, 1, 3}, ur.MemTypeImage2D: {4, 4, 1}, ur.MemTypeImage2DArray: {4, 4, 3}, ur.MemTypeImage3D: {4, 4, 3},
	}
	r := newRig(t)
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]ur.MemType{ur.MemTypeImage1D, ur.MemTypeImage1DArray, ur.MemTypeImage2D, ur.MemTypeImage2DArray, ur.MemTypeImage3D}).Draw(t, "type")
		size, inBytes := shapes[kind], rapid.Bool().Draw(t, "in bytes")
		desc := ur.ImageDesc{Type: kind, Width: size[0], Height: size[1], Depth: size[2], ArraySize: size[2]}
		var from, to, count [3]int
		for axis, n := range size {
			count[axis] = rapid.IntRange(1, n).Draw(t, "count")
			from[axis], to[axis] = rapid.IntRange(0, n-count[axis]).Draw(t, "from"), rapid.IntRange(0, n-count[axis]).Draw(t, "to")
		}
		move := func(dst, src ur.Ptr, to, from, count [3]int, types ur.ImageCopyInputTypes) {
			unit := map[bool]int{false: 1, true: 4}[inBytes]
			region := &ur.ImageCopyRegion{
				SrcOffset: ur.RectOffset{X: unit * from[0], Y: from[1], Z: from[2]}, DstOffset: ur.RectOffset{X: unit * to[0], Y: to[1], Z: to[2]},
				CopyExtent: ur.RectRegion{Width: unit * count[0], Height: count[1], Depth: count[2]},
			}
			if inBytes {
				require.NoError(t, r.BindlessImagesImageCopyWithTypesExp(r.queue, src, dst, &desc, &desc, &oneFloat, &oneFloat, region, 0, types, nil, nil))
			} else {
				require.NoError(t, r.BindlessImagesImageCopyExp(r.queue, src, dst, &desc, &desc, &oneFloat, &oneFloat, region, 0, nil, nil))
			}
		}
		first, second := r.imageMemory(desc), r.imageMemory(desc)
		result, want := make([]float32, planeTexels), make([]float32, planeTexels)
		move(asPointer(first), ur.PtrTo(ramp), [3]int{}, [3]int{}, size, ur.ImageCopyInputTypesMemToImage)
		move(asPointer(second), asPointer(first), to, from, count, ur.ImageCopyInputTypesImageToImage)
		move(ur.PtrTo(result), asPointer(second), from, to, count, ur.ImageCopyInputTypesImageToMem)
		r.ok(r.QueueFinish(r.queue))
		for n := range count[0] * count[1] * count[2] {
			i := from[0] + n%count[0] + size[0]*(from[1]+n/count[0]%count[1]+size[1]*(from[2]+n/count[0]/count[1]))
			want[i] = ramp[i]
		}
		assert.Equal(t, want, result)
		r.ok(r.freeImageMemory(first))
		r.ok(r.freeImageMemory(second))
	})
}
