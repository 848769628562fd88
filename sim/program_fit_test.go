package sim_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

//go:generate go run ../internal/compute/clc/spv testdata/features.cl testdata/needs_double.cl testdata/imports_double.cl

func TestABuildFailsForWhatTheDeviceLacks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lack profile.Setting[ur.Device]
		log  string
	}{
		"fp64": {
			profile.Set(info.DeviceDoubleFPConfig, 0),
			`^kernel doubles needs double precision \(fp64\), which urmock GPU lacks\n +\S*features.cl:6 \(tenth\)\n +\S*features.cl:10 \(doubles\)$`,
		},
		"fp16":      {profile.Set(info.DeviceHalfFPConfig, 0), `^kernel halves needs half precision .*\n +\S*features.cl:14 \(halves\)$`},
		"atomics":   {profile.Set(info.DeviceAtomic64, false), `^kernel wide needs 64-bit atomics.*\n +\S*features.cl:18 \(wide\)$`},
		"arguments": {profile.Set(info.DeviceMaxParameterSize, 2047), `^the arguments of kernel large take 2048 bytes, and urmock GPU allows 2047 .*$`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, urmock.WithProfile(profile.Single(c.lack)))
			p := r.programOf(got(os.ReadFile("testdata/features.spv")))
			require.ErrorIs(t, r.ProgramBuild(r.context, p, ""), ur.ErrProgramBuildFailure)
			assert.Regexp(t, c.log, r.logOf(p))
		})
	}

	r := newRig(t, urmock.WithProfile(profile.Max1100()))
	r.ok(r.ProgramBuild(r.context, r.programOf(got(os.ReadFile("testdata/features.spv"))), ""))
}

func (r *rig) logOf(p ur.Program) string {
	log := make([]byte, 4096)
	size := got(r.ProgramGetBuildInfo(p, r.device, ur.ProgramBuildInfoLog, log))
	return strings.TrimRight(string(log[:size]), "\x00")
}

func TestALibraryMayUseDoubleUntilAKernelCallsIt(t *testing.T) {
	t.Parallel()
	const reason = "kernel shrink needs double precision"
	r := newRig(t, urmock.WithProfile(profile.ArcA770()))
	library, caller := own(r, r.ProgramRelease, r.unlinked("testdata/needs_double.spv")), own(r, r.ProgramRelease, r.unlinked("testdata/imports_double.spv"))
	r.refused(r.ProgramDynamicLinkExp(r.context, []ur.Program{caller, library}), ur.ErrProgramLinkFailure, reason)

	r.ok(r.ProgramCompile(r.context, library, ""))
	r.ok(r.ProgramCompile(r.context, caller, ""))
	linked, err := r.ProgramLink(r.context, []ur.Program{caller, library}, "")
	r.refused(err, ur.ErrProgramLinkFailure, reason)
	r.ok(r.ProgramRelease(linked))
}

func TestImagesOnIntelsGPUs(t *testing.T) {
	t.Parallel()
	format := &ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderRGBA, ChannelType: ur.ImageChannelTypeFloat}
	for _, c := range []struct {
		machine *profile.Profile
		width   int
		want    error
	}{
		{profile.ArcA770(), 16384, nil},
		{profile.ArcA770(), 16385, ur.ErrInvalidImageSize},
		{profile.UHD770(), 2048, nil},
		{profile.UHD770(), 2049, ur.ErrInvalidImageSize},
		{profile.Max1100(), 1, ur.ErrUnsupportedFeature},
	} {
		r := newRig(t, urmock.WithProfile(c.machine))
		image, err := r.MemImageCreate(r.context, ur.MemFlagReadWrite, format, &ur.ImageDesc{Type: ur.MemTypeImage3D, Width: c.width, Height: 1, Depth: 2}, ur.Ptr{})
		require.ErrorIs(t, err, c.want, "%v, %d", c.machine.Devices()[0], c.width)
		if err == nil {
			r.ok(r.MemRelease(image))
		}
	}
}
