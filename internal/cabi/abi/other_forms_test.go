package abi

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// through returns the call that arrives in Go when one is made through a revision's C functions.
func through(t *testing.T, name string, p ur.Params) (arrived ur.Params, err error) {
	t.Helper()
	l := newLoop(ur.Handler(func(p ur.Params) error {
		arrived = callbacks.Clone(p)
		return nil
	}))
	l.revision, l.Parent = revision(t, name), func(h handles.Handle) handles.Handle { return h + 1 }
	err = Call(l, callbacks.Clone(p))
	return arrived, err
}

func TestCallsCrossInOtherForms(t *testing.T) {
	t.Parallel()
	chain := &ur.KernelLaunchExtProperties{Flags: ur.KernelLaunchFlagCooperative, Next: []ur.Extension{
		&ur.KernelLaunchClusterProperty{ClusterDim: [3]uint32{2, 3, 4}}, &ur.KernelLaunchWorkgroupProperty{WorkgroupMemSize: 5},
	}}
	launch := func(properties []ur.KernelLaunchProperty) ur.Params {
		return &ur.EnqueueKernelLaunchParams{Queue: 1, Kernel: 2, GlobalWorkSize: []int{3}, Properties: properties, WaitList: []ur.Event{4}}
	}
	for revisions, calls := range map[string][]ur.Params{
		"2025.1.0 2025.2.0 c4774b682": {launch(nil), launch(successor.ListOf(chain))},
		"2025.1.0 2025.2.0": {
			&ur.PlatformGetParams{Adapter: 7},
			&ur.VirtualMemGranularityGetInfoParams{Context: 1, Device: 2, AllocationSize: 1},
			&ur.DeviceGetInfoParams{Device: 1, PropName: ur.DeviceInfoVendorID},
		},
		"2025.1.0": {
			&ur.EnqueueCommandBufferExpParams{Queue: 1, CommandBuffer: 2, WaitList: []ur.Event{3}},
			&ur.CommandBufferUpdateKernelLaunchExpParams{CommandBuffer: 8, UpdateKernelLaunch: []ur.CommandBufferUpdateKernelLaunchDesc{
				{Command: 7, NewKernel: 2, NewWorkDim: 1, NewLocalWorkSize: []int{16}},
			}},
		},
		"2025.2.0":            {&ur.KernelSuggestMaxCooperativeGroupCountParams{Kernel: 1, Device: 2, LocalWorkSize: []int{3}, DynamicSharedMemorySize: 4}},
		"1b7bd09b4 c4774b682": {&ur.EnqueueKernelLaunchWithArgsExpParams{Queue: 1, Kernel: 2, GlobalWorkSize: []int{3}, Properties: chain}},
		"9e386da66":           {&ur.DeviceGetInfoParams{Device: 1, PropName: ur.DeviceInfoMaxLanesPerHWThread}},
		"d97dd7f91 e1394a790": {&ur.EventCreateExpParams{Context: 1, Device: 2, EventDesc: &ur.EventDesc{Flags: ur.EventFlagEnableProfiling}}},
		"2025.3.2 fe1c3d5ba": {
			&ur.ProgramBuildExpParams{Program: 1, Devices: []ur.Device{2}, Options: "-O0"},
			&ur.ProgramCompileExpParams{Program: 1, Devices: []ur.Device{2}},
			&ur.ProgramLinkExpParams{Context: 1, Devices: []ur.Device{2}, Programs: []ur.Program{3}},
		},
		"fe1c3d5ba": {&ur.ProgramBuildWithFlagsExpParams{Program: 1, Devices: []ur.Device{2}, Flags: ur.ProgramFlagAllowUnresolvedSymbols}},
	} {
		for name := range strings.FieldsSeq(revisions) {
			for _, want := range calls {
				got, err := through(t, name, want)
				require.NoError(t, err, "%v in %s", want.Function(), name)
				assert.Equal(t, want, got, name)
			}
		}
	}
}

func TestWhatARevisionCannotSayIsUnsupported(t *testing.T) {
	t.Parallel()
	for _, p := range []ur.Params{
		&ur.DeviceWaitExpParams{Device: 1},
		&ur.ProgramBuildWithFlagsExpParams{Program: 1, Flags: ur.ProgramFlagAllowUnresolvedSymbols},
		&ur.CommandBufferUpdateKernelLaunchExpParams{UpdateKernelLaunch: make([]ur.CommandBufferUpdateKernelLaunchDesc, 2)},
	} {
		arrived, err := through(t, "2025.1.0", p)
		require.ErrorIs(t, err, ur.ErrUnsupportedFeature, p.Function())
		assert.Nil(t, arrived)
	}
}

func TestOnlyNewRevisionsReadTheEventOfABarrier(t *testing.T) {
	t.Parallel()
	o := &handles.Object{}
	handles.NewTable().Add(o, handles.Event, nil, nil, handles.Site{})
	event := ur.Event(o.Handle())
	for name, want := range map[string]ur.Event{"2025.3.2": 0, "d97dd7f91": event} {
		got, err := through(t, name, &ur.EnqueueEventsWaitWithBarrierExtParams{Queue: 1, Event: new(event)})
		require.NoError(t, err)
		assert.Equal(t, want, *got.(*ur.EnqueueEventsWaitWithBarrierExtParams).Event, name)
	}
}

func TestDroppedQueriesFollowThoseThatReplacedThem(t *testing.T) {
	t.Parallel()
	g := urmock.NewFixture(t)
	m := g.Mock
	urmock.Answer(m, info.DeviceKernelLaunchCapabilities, ur.KernelLaunchPropertiesFlagCooperative)
	urmock.Answer(m, info.DeviceUSMP2PSupportExp, false)
	urmock.Answer(m, info.DeviceAtomicFenceScopeCapabilities, ur.MemoryScopeCapabilityFlagWorkGroup)
	l := newLoop(m)
	l.revision = revision(t, "2025.1.0")
	old := l.client()

	for query, want := range map[ur.DeviceInfo]byte{cooperativeKernelLaunch: 1, launchProperties: 1, clusterLaunch: 0} {
		answer := []byte{7}
		_, err := old.DeviceGetInfo(g.Device, query, answer)
		require.NoError(t, err)
		assert.Equal(t, want, answer[0], query)
	}
	extensions, err := info.Get(old, g.Device, info.DeviceExtensions)
	require.NoError(t, err)
	assert.Subset(t, strings.Fields(extensions), []string{"cl_khr_fp64", "ur_exp_command_buffer", "ur_exp_cooperative_kernels"})
	assert.NotContains(t, extensions, "ur_exp_usm_p2p")

	scopes := make([]ur.MemoryScopeCapabilityFlags, 1)
	_, err = old.ContextGetInfo(g.Context, 8, ur.Bytes(scopes))
	require.NoError(t, err)
	assert.Equal(t, ur.MemoryScopeCapabilityFlagWorkGroup, scopes[0])
}

func TestOldFormsOfBindlessImages(t *testing.T) {
	t.Parallel()
	g := urmock.NewFixture(t)
	l, x := newLoop(g.Mock), &cabi.Codec{}
	l.revision = revision(t, "2025.1.0")
	l.Revisions = func() Revisions { return Revisions{l.revision} }

	modes := &ur.SamplerAddrModes{AddrModes: [3]ur.SamplerAddressingMode{ur.SamplerAddressingModeRepeat, ur.SamplerAddressingModeClamp}}
	levels := &ur.SamplerMipProperties{MaxMipmapLevelClamp: 3}
	want := &ur.SamplerDesc{NormalizedCoords: true, AddressingMode: modes.AddrModes[0], FilterMode: ur.SamplerFilterModeLinear, Next: []ur.Extension{modes, levels}}
	sampler, err := g.SamplerCreate(g.Context, want)
	require.NoError(t, err)
	g.On.BindlessImagesSampledImageCreateExp.Replace(func(p *ur.BindlessImagesSampledImageCreateExpParams) error {
		assert.Equal(t, want, p.SamplerDesc)
		p.Image = 9
		return nil
	})
	image := make([]ur.ImageNativeHandle, 1)
	frame := []word{0, 0, 0, 0, 0, l.Handles.Address(handles.Handle(sampler)), word(cabi.Lend(x, image))}
	require.Equal(t, ur.Success, l.Serve(formSampledImageCreateWithSampler, unsafe.Pointer(&frame[0])))
	assert.EqualValues(t, 9, image[0])
	require.NoError(t, g.SamplerRelease(sampler))

	var pitches []int
	g.On.BindlessImagesImageCopyExp.Replace(func(p *ur.BindlessImagesImageCopyExpParams) error {
		pitches = append(pitches, p.SrcImageDesc.RowPitch, p.DstImageDesc.RowPitch)
		return nil
	})
	desc, format, at := &ur.ImageDesc{RowPitch: 64}, &ur.ImageFormat{}, ur.PtrAt(8)
	for _, way := range []ur.ImageCopyFlags{ur.ImageCopyFlagHostToDevice, ur.ImageCopyFlagDeviceToHost} {
		require.NoError(t, l.client().BindlessImagesImageCopyExp(g.Queue, at, at, desc, desc, format, format, &ur.ImageCopyRegion{}, way, nil, nil))
	}
	assert.Equal(t, []int{0, 64, 64, 0}, pitches)
}

// The round trips above cannot show a mistake that both directions share, so these frames are by hand.
func TestFramesOfOtherForms(t *testing.T) {
	t.Parallel()
	var got ur.Params
	l, x := newLoop(ur.Handler(func(p ur.Params) error {
		got = callbacks.Clone(p)
		return nil
	})), &cabi.Codec{}
	one, size := l.Handles.Address(1), word(cabi.Lend(x, []int{64}))
	for _, c := range []struct {
		form  Form
		frame []word
		want  ur.Params
	}{
		{formUSMPoolSetThreshold, []word{one, one, one, 4096}, &ur.USMPoolSetInfoExpParams{
			Pool: 1, PropName: ur.USMPoolInfoReleaseThresholdExp, PropValue: ur.BytesOf(4096),
		}},
		{formLaunchCooperative, []word{one, one, 1, 0, size, 0, 0, 0, 0}, &ur.EnqueueKernelLaunchParams{
			Queue: 1, Kernel: 1, GlobalWorkSize: []int{64},
			Properties: []ur.KernelLaunchProperty{{ID: ur.KernelLaunchPropertyIDCooperative, Value: ur.KernelLaunchPropertyValue{Cooperative: 1}}},
		}},
		{formDeviceGetInfoWithEarlyXeQueries, []word{one, 133, 0, 0, size}, &ur.DeviceGetInfoParams{Device: 1, PropName: ur.DeviceInfoXeStackCount}},
	} {
		require.Equal(t, ur.Success, l.Invoke(c.form, c.frame), c.form)
		assert.Equal(t, c.want, got)
	}
	assert.Equal(t, ur.Success, l.Invoke(formReleaseCommand, []word{one}))
	assert.Equal(t, ur.ErrUnsupportedFeature, l.Invoke(formTensorMapEncodeTiled, []word{one}))
	runtime.KeepAlive(x)
}
