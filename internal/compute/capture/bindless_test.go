package capture_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/compute/spirvtest"
	"github.com/urmock/urmock/ur"
)

// sampleBindless captures a launch whose work-items sample a live image, a destroyed one and none.
func sampleBindless(t *testing.T) *rig {
	r := newRig(t, "images")
	format := &ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeFloat}
	desc := &ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 2, Height: 1}
	values, texels := r.fresh(12), got(r.BindlessImagesImageAllocateExp(r.Context, r.Device, format, desc))
	region := &ur.ImageCopyRegion{CopyExtent: ur.RectRegion{Width: 2}}
	r.ok(r.BindlessImagesImageCopyExp(r.Queue, ur.PtrTo([]float32{2, 4}), ur.PtrAt(uint64(texels)), desc, desc, format, format, region, 0, nil, nil))
	handles := make([]ur.ImageNativeHandle, 3)
	for i := range 2 {
		handles[i] = got(r.BindlessImagesSampledImageCreateExp(r.Context, r.Device, texels, format, desc, &ur.SamplerDesc{FilterMode: ur.SamplerFilterModeLinear}))
	}
	r.ok(r.BindlessImagesSampledImageHandleDestroyExp(r.Context, r.Device, handles[1]))
	r.program = got(r.ProgramCreateWithIL(r.Context, spirvtest.Bindless(spirvtest.Sample), nil))
	r.ok(r.ProgramBuild(r.Context, r.program, ""))
	r.run("images", 3, r.put(r.fresh(24), ur.Bytes(handles)), r.put(r.fresh(24), ur.Bytes([]float32{1, 0.5, 0, 0, 0, 0})), values)
	return r
}

func TestAReplayHasTheLaunchsBindlessImages(t *testing.T) {
	t.Parallel()
	r := sampleBindless(t)
	p := r.replay()
	assert.Equal(t, ur.Bytes([]float32{3, 0, 0}), p.bytes("usm#1"))
	assert.Len(t, p.Findings, 2)
	assert.Equal(t, reports(r.findings), reports(p.Findings))
	assert.Less(t, strings.LastIndex(r.file.String(), `{"image"`), strings.Index(r.file.String(), `{"launch"`), "a hang would lose what comes later")
}

func TestABadImageIsRefused(t *testing.T) {
	t.Parallel()
	file := sampleBindless(t).file.String()
	for _, c := range [][3]string{
		{`"Width":2`, `"Width":3`, "the image's 12 bytes do not fit in its view, which has 8"},
		{`"Filter":1`, `"Filter":2`, "the sampler has an unknown mode"},
		{`"fault":{"kind":"use-after-free"`, `"fault":{"kind":"stale"`, "stale"},
	} {
		_, err := capture.Read("c.sim", strings.NewReader(strings.Replace(file, c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}
