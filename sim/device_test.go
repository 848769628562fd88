package sim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestEnumeratesTheProfile(t *testing.T) {
	s := newStage(t, profile.Multi().ForceGPU(1))
	openCL := got(s.PlatformGet(got(s.AdapterGet())[1]))[0]
	assert.Empty(t, got(s.DeviceGet(openCL, ur.DeviceTypeGPU)))
	cpus := got(s.DeviceGet(openCL, ur.DeviceTypeDefault))
	require.Len(t, cpus, 1)
	assert.Equal(t, openCL, answerOf(s, cpus[0], info.DevicePlatform))

	require.Len(t, s.devices, 1)
	index, _ := got(s.machine.Describe(s.device)).GPUIndex()
	assert.Equal(t, 1, index)

	_, err := s.ContextCreate([]ur.Device{s.device, cpus[0]}, nil)
	assert.ErrorIs(t, err, ur.ErrInvalidDevice, "a context has one platform")
}

func TestMachineWithNoDevices(t *testing.T) {
	api := ur.Validated(sim.New(sim.Config{Profile: profile.Default().ForceGPU(1)}))
	adapter := got(api.AdapterGet())[0]
	platforms := got(api.PlatformGet(adapter))
	require.Len(t, platforms, 1)
	assert.Empty(t, got(api.DeviceGet(platforms[0], ur.DeviceTypeAll)))
}

func TestOnlyAdaptersAndSubDevicesCountReferences(t *testing.T) {
	s := newStage(t, nil)
	s.ok(s.AdapterRetain(s.adapter))
	assert.EqualValues(t, 2, answerOf(s, s.adapter, info.AdapterReferenceCount))
	s.ok(s.DeviceRelease(s.device))
	s.ok(s.DeviceRelease(s.device))
	assert.EqualValues(t, 1, answerOf(s, s.device, info.DeviceReferenceCount))

	sub := got(s.DevicePartition(s.device, scheme(ur.DevicePartitionEqually, 16)))[0]
	native := got(s.DeviceGetNativeHandle(sub))
	assert.Equal(t, sub, got(s.DeviceCreateWithNativeHandle(native, s.adapter, nil)))
	s.ok(s.DeviceRelease(sub))
	s.ok(s.DeviceRelease(sub))
	assert.Error(t, s.DeviceRelease(sub))
	s.found(finding.DoubleFree, "device#2")

	native = got(s.PlatformGetNativeHandle(s.platform))
	assert.Equal(t, s.platform, got(s.PlatformCreateWithNativeHandle(native, s.adapter, nil)))
}

func scheme(way ur.DevicePartition, values ...uint32) *ur.DevicePartitionProperties {
	properties := new(ur.DevicePartitionProperties)
	for _, v := range values {
		value := ur.DevicePartitionValue{Equally: v, Count: v, AffinityDomain: ur.DeviceAffinityDomainFlags(v)}
		properties.Properties = append(properties.Properties, ur.DevicePartitionProperty{Type: way, Value: value})
	}
	return properties
}

func TestDevicePartition(t *testing.T) {
	const next = uint32(ur.DeviceAffinityDomainFlagNextPartitionable)
	s := newStage(t, nil)
	units := func(d ur.Device, properties *ur.DevicePartitionProperties) (counts []uint32) {
		for _, sub := range got(s.DevicePartition(d, properties)) {
			assert.Equal(t, d, answerOf(s, sub, info.DeviceParentDevice))
			counts = append(counts, answerOf(s, sub, info.DeviceMaxComputeUnits))
		}
		return counts
	}
	assert.Equal(t, []uint32{10, 10, 10}, units(s.device, scheme(ur.DevicePartitionEqually, 10)))
	assert.Equal(t, []uint32{3, 1}, units(s.device, scheme(ur.DevicePartitionByCounts, 3, 1)))
	tiles := got(s.DevicePartition(s.device, scheme(ur.DevicePartitionByAffinityDomain, next)))
	assert.Equal(t, []uint32{8, 8}, units(tiles[1], scheme(ur.DevicePartitionEqually, 8)))
	assert.Equal(t, ur.DeviceAffinityDomainFlagNUMA, answerOf(s, tiles[0], info.DevicePartitionType)[0].Value.AffinityDomain)

	// Each tile can fill its half of the memory, and that leaves none.
	for _, tile := range tiles {
		got(s.USMDeviceAlloc(s.context, tile, nil, 0, 8<<30))
	}
	assert.Zero(t, answerOf(s, s.device, info.DeviceGlobalMemFree))

	assert.ErrorIs(t, errorOf(s.DevicePartition(s.device, scheme(ur.DevicePartitionByCounts, 30, 3))), ur.ErrInvalidDevicePartitionCount)
	assert.ErrorIs(t, errorOf(s.DevicePartition(s.device, scheme(ur.DevicePartitionEqually, 0))), ur.ErrInvalidDevicePartitionCount)
	assert.ErrorIs(t, errorOf(s.DevicePartition(tiles[0], scheme(ur.DevicePartitionByAffinityDomain, next))), ur.ErrDevicePartitionFailed)
}

func TestSelectBinarySaysHowToRebuild(t *testing.T) {
	s := newStage(t, nil)
	var logged []string
	s.ok(s.AdapterSetLoggerCallback(s.adapter, func(_ ur.LoggerLevel, text string) { logged = append(logged, text) }, ur.LoggerLevelWarn))
	binaries := []ur.DeviceBinary{{DeviceTargetSpec: "nvptx64"}, {DeviceTargetSpec: "spir64_gen"}, {DeviceTargetSpec: "spir64"}}
	assert.EqualValues(t, 2, got(s.DeviceSelectBinary(s.device, binaries)))

	_, err := s.DeviceSelectBinary(s.device, binaries[:2])
	assert.ErrorIs(t, err, ur.ErrInvalidBinary)
	message, code, err := s.AdapterGetLastError(s.adapter)
	s.ok(err)
	assert.Contains(t, message, "-fsycl-targets")
	assert.EqualValues(t, ur.ErrInvalidBinary, code)

	s.ok(s.AdapterSetLoggerCallbackLevel(s.adapter, ur.LoggerLevelQuiet))
	assert.Error(t, errorOf(s.DeviceSelectBinary(s.device, binaries[:1])))
	assert.Equal(t, []string{message}, logged)
}

func TestTimestampsRiseAndAgreeWithProfiling(t *testing.T) {
	s := newStage(t, profile.Single(profile.Bandwidth(1e9), profile.Latency(time.Microsecond)))
	now := func() uint64 {
		device, host, err := s.DeviceGetGlobalTimestamps(s.device)
		s.ok(err)
		assert.Equal(t, device, host)
		return device
	}
	first, second := now(), now()
	assert.Positive(t, first)
	assert.Greater(t, second, first)

	var event ur.Event
	ptr := got(s.USMDeviceAlloc(s.context, s.device, nil, 0, 1000))
	s.ok(s.EnqueueUSMMemcpy(s.newQueue(s.device, ur.QueueFlagProfilingEnable), true, ptr, ur.PtrTo(make([]byte, 1000)), 1000, nil, &event))
	start, end := answerOf(s, event, info.ProfilingCommandStart), answerOf(s, event, info.ProfilingCommandEnd)
	assert.GreaterOrEqual(t, start, second)
	assert.EqualValues(t, 2000, end-start)
	assert.GreaterOrEqual(t, now(), end)
}

func TestEnforcedAnswerIsTheLimit(t *testing.T) {
	s := newStage(t, profile.Multi())
	alloc := func(d ur.Device) error { return errorOf(s.USMDeviceAlloc(s.context, d, nil, 0, 2048)) }
	query := info.DeviceMaxMemAllocSize.Query()
	undoAll := friend.Of(s.machine).Enforce(query, info.Encode(uint64(1024)))
	query.Object = handles.Handle(s.devices[1])
	undoOne := friend.Of(s.machine).Enforce(query, info.Encode(uint64(4096)))

	assert.ErrorIs(t, alloc(s.devices[0]), ur.ErrInvalidUSMSize)
	assert.NoError(t, alloc(s.devices[1]))
	assert.EqualValues(t, 4096, answerOf(s, s.devices[1], info.DeviceMaxMemAllocSize))
	undoOne()
	assert.ErrorIs(t, alloc(s.devices[1]), ur.ErrInvalidUSMSize)
	undoAll()
	assert.NoError(t, alloc(s.devices[0]))
	assert.EqualValues(t, 16<<30, answerOf(s, s.devices[1], info.DeviceMaxMemAllocSize))
}

func TestDummyHardwareIsValid(t *testing.T) {
	s := newStage(t, profile.Tiny())
	table := s.machine.Handles()
	adapter := handles.New[ur.Adapter](table)
	platform := handles.New[ur.Platform](table, handles.WithParent(adapter))
	device := handles.New[ur.Device](table, handles.WithParent(platform))

	assert.Equal(t, platform, answerOf(s, device, info.DevicePlatform))
	assert.Equal(t, adapter, answerOf(s, platform, info.PlatformAdapter))
	assert.Equal(t, 16, answerOf(s, device, info.DeviceMaxWorkGroupSize))
	s.ok(s.DeviceRetain(device))
	assert.EqualValues(t, 2, answerOf(s, device, info.DeviceReferenceCount))
	context := got(s.ContextCreate([]ur.Device{device}, nil))
	got(s.QueueCreate(context, device, nil))
}

func TestKernelNeedsPeerAccess(t *testing.T) {
	s := newStage(t, profile.Multi())
	near, far := s.devices[0], s.devices[1]
	ptr := s.deviceInts(far, 1)
	k := s.newAdder(ptr, 1)
	run := func() {
		s.launch(s.queue, k, 1)
		s.ok(s.QueueFinish(s.queue))
	}
	assert.EqualValues(t, 1, answerOf(s, near, info.PeerAtomicsSupport.For(far)))

	s.ok(s.UsmP2PEnablePeerAccessExp(far, near))
	run()
	s.found(finding.WrongContext, "device#1 has no peer access")

	s.ok(s.UsmP2PEnablePeerAccessExp(near, far))
	assert.ErrorIs(t, s.UsmP2PEnablePeerAccessExp(near, far), ur.ErrAdapterSpecific)
	run()
	assert.Empty(t, s.findings)

	s.ok(s.UsmP2PDisablePeerAccessExp(near, far))
	assert.ErrorIs(t, s.UsmP2PDisablePeerAccessExp(near, far), ur.ErrAdapterSpecific)
}

func TestPeerLevels(t *testing.T) {
	s := newStage(t, profile.New(profile.NewPlatform(ur.BackendLevelZero,
		profile.GPU(), profile.GPU(profile.Peers(profile.PeerAccess)), profile.GPU(profile.Peers(profile.PeerNone)))))
	assert.Zero(t, answerOf(s, s.device, info.PeerAccessSupport.For(s.devices[2])))
	assert.ErrorIs(t, s.UsmP2PEnablePeerAccessExp(s.device, s.devices[2]), ur.ErrAdapterSpecific)

	s.ok(s.UsmP2PEnablePeerAccessExp(s.device, s.devices[1]))
	k := s.newKernel(kernel.New("count", func(_ *kernel.Item, args struct{ X kernel.Global[int32] }) {
		kernel.AtomicAt(args.X, 0, kernel.Relaxed).Add(1)
	}))
	s.ok(s.KernelSetArgPointer(k, 0, nil, s.deviceInts(s.devices[1], 0)))
	s.launch(s.queue, k, 1)
	s.ok(s.QueueFinish(s.queue))
	s.found(finding.WrongContext, "has no atomics")
}

func TestNoDeviceIsComposite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	assert.Zero(t, got(info.Get(r, r.device, info.DeviceCompositeDevice)))
	_, err := info.Get(r, r.device, info.DeviceComponentDevices)
	assert.Equal(t, ur.ErrUnsupportedEnumeration, err)
}
