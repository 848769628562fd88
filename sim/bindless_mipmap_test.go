package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/spirvtest"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// A pyramid is a plane with three levels, of 16 by 4, 8 by 2 and 4 by 1 texels.
var pyramid = ur.ImageDesc{Type: plane.Type, Width: plane.Width, Height: plane.Height, NumMipLevel: 3}

func levelOfPyramid(n int) *ur.ImageDesc {
	return &ur.ImageDesc{Type: plane.Type, Width: plane.Width >> n, Height: plane.Height >> n}
}

func (r *rig) freeMipmap(memory ur.ImageMemNativeHandle) error {
	return r.BindlessImagesMipmapFreeExp(r.context, r.device, memory)
}

func (r *rig) level(mipmap ur.ImageMemNativeHandle, n int) (ur.ImageMemNativeHandle, error) {
	return r.BindlessImagesMipmapGetLevelExp(r.context, r.device, mipmap, uint32(n))
}

// fillLevel gives the texels of level n the numbers from 100 n on.
func (r *rig) fillLevel(mipmap ur.ImageMemNativeHandle, n int) {
	desc, texels := levelOfPyramid(n), many(planeTexels, func(i int) float32 { return float32(100*n + i) })
	whole := &ur.ImageCopyRegion{CopyExtent: ur.RectRegion{Width: desc.Width, Height: desc.Height}}
	r.ok(r.BindlessImagesImageCopyExp(r.queue, ur.PtrTo(texels), asPointer(got(r.level(mipmap, n))), desc, desc, &oneFloat, &oneFloat, whole, 0, nil, nil))
	r.ok(r.QueueFinish(r.queue))
}

// sampleAll has each work-item sample the texel (5, 2) of the first level, and returns what they all get.
func (p *picture) sampleAll(mipmap ur.ImageMemNativeHandle, mip ur.SamplerMipProperties, step spirvtest.ImageStep, detail float32) []float32 {
	p.use(p.sampledHandle(mipmap, pyramid, ur.SamplerDesc{NormalizedCoords: true, Next: []ur.Extension{&mip}}))
	for i := range planeTexels {
		p.points[i], p.values[i] = [2]float32{5.5 / planeWidth, 2.5 / 4}, detail
	}
	p.run(step)
	return slices.Compact(slices.Clone(p.values))
}

func TestKernelsSampleMipmaps(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	mipmap := own(p.rig, p.freeMipmap, p.imageMemory(pyramid))
	for n := range 3 {
		p.fillLevel(mipmap, n)
	}
	const first, second, third = 37, 110, 201
	nearest := ur.SamplerMipProperties{MaxMipmapLevelClamp: 3}
	for name, c := range map[string]struct {
		mip          ur.SamplerMipProperties
		step         spirvtest.ImageStep
		detail, want float32
	}{
		"halfway is the larger level": {nearest, spirvtest.SampleLevel, 0.5, first},
		"the nearest level":           {nearest, spirvtest.SampleLevel, 0.6, second},
		"past the last level":         {nearest, spirvtest.SampleLevel, 9, third},
		"the least level":             {ur.SamplerMipProperties{MinMipmapLevelClamp: 1, MaxMipmapLevelClamp: 2}, spirvtest.SampleLevel, 0, second},
		"the greatest level":          {ur.SamplerMipProperties{MaxMipmapLevelClamp: 1}, spirvtest.SampleLevel, 2, second},
		"between two levels": {
			ur.SamplerMipProperties{MaxMipmapLevelClamp: 2, MipFilterMode: ur.SamplerFilterModeLinear}, spirvtest.SampleLevel, 1.25, 0.75*second + 0.25*third,
		},
		"no gradient":            {nearest, spirvtest.SampleGradients, 0, first},
		"a gradient of 4 texels": {nearest, spirvtest.SampleGradients, 0.25, third},
		"two samples along it":   {ur.SamplerMipProperties{MaxMipmapLevelClamp: 2, MaxAnisotropy: 2}, spirvtest.SampleGradients, 0.25, second + 0.5},
	} {
		assert.Equal(t, []float32{c.want}, p.sampleAll(mipmap, c.mip, c.step, c.detail), name)
	}
}

func TestALevelThatWasNeverFilledIsUninitialised(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	mipmap := own(p.rig, p.freeMipmap, p.imageMemory(pyramid))
	p.fillLevel(mipmap, 0)
	smooth := ur.SamplerMipProperties{MaxMipmapLevelClamp: 2, MipFilterMode: ur.SamplerFilterModeLinear}
	p.sampleAll(mipmap, smooth, spirvtest.SampleLevel, 0)
	require.Empty(t, p.Findings())
	levels := p.deviceMemory(4 * planeTexels)
	p.ok(p.EnqueueUSMFill(p.queue, levels, ur.Bytes([]float32{0.25}), 4*planeTexels, nil, nil))
	p.args[2] = levels
	p.run(spirvtest.SampleLevel, spirvtest.SampleLevel) // What the first reads is the level of the second.
	require.Len(t, p.Claim(finding.Uninitialized), 1)
}

func TestMisuseOfMipmaps(t *testing.T) {
	t.Parallel()
	p := newPicture(t)
	mipmap := p.imageMemory(pyramid)
	top := got(p.level(mipmap, 0))
	assert.Equal(t, top, got(p.level(mipmap, 0)))
	_, err := p.level(mipmap, 3)
	p.refused(err, ur.ErrInvalidValue, "image-mem#2 has no level 3, as its last is 2")
	_, err = p.BindlessImagesUnsampledImageCreateExp(p.context, p.device, mipmap, &oneFloat, &pyramid)
	p.refused(err, ur.ErrUnsupportedFeature, "a mipmap can have only a sampled handle")
	_, err = p.BindlessImagesSampledImageCreateExp(p.context, p.device, mipmap, &oneFloat, &plane, &ur.SamplerDesc{})
	p.refused(err, ur.ErrInvalidImageFormatDescriptor, "texels of 4 bytes in 3 levels")
	p.refused(p.copyPlane(p.queue, asPointer(mipmap), ur.PtrTo(ramp), 0), ur.ErrInvalidValue, "a copy takes one of its levels")

	require.Error(t, p.freeImageMemory(top))
	p.claimOne(finding.WrongHandle, "urBindlessImagesImageFreeExp: image-mem#3 is a level of image-mem#2, which can be freed only as a whole")
	require.Error(t, p.freeImageMemory(mipmap))
	p.claimOne(finding.WrongHandle, "urBindlessImagesImageFreeExp: image-mem#2 is a mipmap")
	require.Error(t, p.freeMipmap(p.memory))
	p.claimOne(finding.WrongHandle, "urBindlessImagesMipmapFreeExp: image-mem#1 is no mipmap")

	p.use(p.sampledHandle(top, plane, ur.SamplerDesc{}))
	p.ok(p.copyPlane(p.queue, asPointer(top), ur.PtrTo(ramp), 0))
	p.ok(p.freeMipmap(mipmap))
	require.Len(t, p.Claim(finding.UseAfterFree), 1, "the host has not waited for the copy")
	p.run(spirvtest.FetchSampled)
	p.claimOne(finding.UseAfterFree, "kernel images: uses image#2, whose memory image-mem#2 was already freed")
	require.Error(t, p.copyPlane(p.queue, asPointer(top), ur.PtrTo(ramp), 0))
	p.claimOne(finding.UseAfterFree, "urBindlessImagesImageCopyExp: image-mem#3 was already released")
}

func TestAHandleToALevelNeedsItsOwnClaim(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Single(profile.Set(info.DeviceMipmapLevelReferenceSupportExp, false))))
	level := got(r.level(own(r, r.freeMipmap, r.imageMemory(pyramid)), 1))
	_, err := r.BindlessImagesUnsampledImageCreateExp(r.context, r.device, level, &oneFloat, levelOfPyramid(1))
	r.refused(err, ur.ErrUnsupportedFeature, "MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP")
}

func TestAMipmapLeaksWithoutItsLevels(t *testing.T) {
	t.Parallel()
	r := rigOn(t, urmock.Open())
	got(r.level(r.imageMemory(pyramid), 1))
	err := r.Close()
	require.ErrorContains(t, err, "image-mem#1 was never freed")
	assert.NotContains(t, err.Error(), "image-mem#3")
}
