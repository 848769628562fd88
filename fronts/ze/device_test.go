package ze_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestEveryBuiltInProfileAnswers(t *testing.T) {
	t.Parallel()
	for _, name := range profile.Names() {
		machine := must(profile.Named(name))
		r, gpu := newRig(t, urmock.WithProfile(machine)), machine.Devices()[0]
		d := r.device
		assert.Len(t, must(r.DriverGet()), 1, name)
		assert.NotZero(t, must(r.DriverGetProperties(r.driver)).DriverVersion, name)
		p := must(r.DeviceGetProperties(d))
		assert.Equal(t, gpu.String(), p.Name)
		assert.Equal(t, profile.Get(gpu, info.DeviceMaxComputeUnits), p.NumSlices*p.NumSubslicesPerSlice*p.NumEUsPerSubslice, name)
		assert.Equal(t, profile.Get(gpu, info.DeviceHostUnifiedMemory), p.Flags&ze.DevicePropertyFlagIntegrated != 0, name)
		assert.EqualValues(t, profile.Get(gpu, info.DeviceMaxWorkGroupSize), must(r.DeviceGetComputeProperties(d)).MaxTotalGroupSize, name)
		assert.Equal(t, profile.Get(gpu, info.DeviceDoubleFPConfig) != 0, must(r.DeviceGetModuleProperties(d)).Flags&ze.DeviceModuleFlagFP64 != 0, name)
		assert.Equal(t, profile.Get(gpu, info.DeviceGlobalMemSize), must(r.DeviceGetMemoryProperties(d))[0].TotalSize, name)
	}
}

func TestAMachineWithoutAGPUHasNoDriver(t *testing.T) {
	t.Parallel()
	z := ze.New(urmock.New(t, urmock.WithProfile(profile.Multi().ForceGPU(9))))
	assert.Equal(t, ze.ErrUninitialized, z.Init(0))
}

func TestTilesAndPeers(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Multi()))
	tiles := must(r.DeviceGetSubDevices(r.device))
	require.Len(t, tiles, 2)
	assert.Equal(t, tiles, must(r.DeviceGetSubDevices(r.device)))
	assert.Empty(t, must(r.DeviceGetSubDevices(tiles[0])))
	p := must(r.DeviceGetProperties(tiles[1]))
	assert.Equal(t, []any{ze.DevicePropertyFlagSubdevice, uint32(1)}, []any{p.Flags & ze.DevicePropertyFlagSubdevice, p.SubdeviceID})
	assert.True(t, must(r.DeviceCanAccessPeer(r.device, must(r.DeviceGet(r.driver))[1])))

	r.device = tiles[1]
	ptr := r.shared(1)
	r.add(r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), r.kernel(), ptr, 2, 0)
	assert.EqualValues(t, 3, first(ptr))
}

func TestSysmanReadsTheProfile(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Single(
		profile.Temperature(93.5), profile.MemoryHealth(profile.HealthReplace),
		profile.Set(info.DevicePCIAddress, "0001:a3:1f.2"), profile.Set(info.DeviceGlobalMemSize, 1<<20),
	)))
	r.shared(make([]int32, 1024)...)
	assert.Equal(t, ze.PCIAddress{Domain: 1, Bus: 0xa3, Device: 0x1f, Function: 2}, must(r.SysmanDevicePciGetProperties(r.device)).Address)
	assert.Equal(t, ze.MemState{Health: ze.MemHealthReplace, Free: 1<<20 - 4096, Size: 1 << 20},
		must(r.SysmanMemoryGetState(must(r.SysmanDeviceEnumMemoryModules(r.device))[0])))
	assert.Equal(t, 93.5, must(r.SysmanTemperatureGetState(must(r.SysmanDeviceEnumTemperatureSensors(r.device))[0])))
	assert.EqualValues(t, 2, must(r.SysmanDeviceGetProperties(r.device)).NumSubdevices)
}

func TestMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Tiny()))
	alloc := func(size, alignment int) (ur.Ptr, error) {
		return r.MemAllocDevice(r.context, &ze.DeviceMemAllocDesc{}, size, alignment, r.device)
	}
	assert.Equal(t, ze.ErrUnsupportedSize, errOf(alloc(0, 0)))
	assert.Equal(t, ze.ErrUnsupportedSize, errOf(alloc(1<<30, 0)))
	assert.Equal(t, ze.ErrUnsupportedAlignment, errOf(alloc(8, 3)))
	r.ur.On.USMDeviceAlloc.FailNth(1, ur.ErrOutOfDeviceMemory)
	assert.Equal(t, ze.ErrOutOfDeviceMemory, errOf(alloc(8, 0)))

	ptr := must(alloc(100, 64))
	p, device, err := r.MemGetAllocProperties(r.context, ptr.Add(99))
	assert.Equal(t, []any{ze.MemoryTypeDevice, r.device, nil}, []any{p.Type, device, err})
	base, size, err := r.MemGetAddressRange(r.context, ptr.Add(99))
	assert.Equal(t, []any{ptr, 100, nil}, []any{base, size, err})
	r.ok(r.MemFree(r.context, ptr))
	p, _, err = r.MemGetAllocProperties(r.context, ptr)
	assert.Equal(t, []any{ze.MemoryTypeUnknown, nil}, []any{p.Type, err})
}

func TestAFailedBuildGivesItsLog(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ur.Sim.CheckBuilds(func(b sim.Build) error { return errors.New("no " + b.Options) })
	module, log, err := r.ModuleCreate(r.context, r.device, &ze.ModuleDesc{Input: []byte("x"), BuildFlags: "-O9"}, true)
	assert.Equal(t, ze.ErrModuleBuildFailure, err)
	assert.Zero(t, module)
	assert.Equal(t, "no -O9", must(r.ModuleBuildLogGetString(log)))
	r.ok(r.ModuleBuildLogDestroy(log))
}

func TestGroupSizes(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Tiny()))
	k := r.kernel()
	for _, size := range [][3]uint32{{0, 1, 1}, {17, 1, 1}, {4, 4, 2}} {
		assert.Equal(t, ze.ErrInvalidGroupSizeDimension, r.KernelSetGroupSize(k, size[0], size[1], size[2]), size)
	}
	x, y, z, err := r.KernelSuggestGroupSize(k, 24, 1, 1)
	r.ok(err, r.KernelSetGroupSize(k, x, y, z))
	assert.Zero(t, 24%x)
}

func TestAFailedAfterHookLeavesNoObject(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.On.FenceCreate.After(func(*ze.FenceCreateParams) error { return ze.ErrOutOfHostMemory })
	fence, err := r.FenceCreate(r.queue, &ze.FenceDesc{})
	assert.Equal(t, ze.ErrOutOfHostMemory, err)
	assert.Zero(t, fence)
}

func TestAlignmentsUpToTheLimitAreKept(t *testing.T) {
	t.Parallel()
	const hugePage = 2 << 20
	r := newRig(t)
	for _, alloc := range []func(int) (ur.Ptr, error){
		func(align int) (ur.Ptr, error) { return r.MemAllocHost(r.context, &ze.HostMemAllocDesc{}, 8, align) },
		func(align int) (ur.Ptr, error) {
			return r.MemAllocDevice(r.context, &ze.DeviceMemAllocDesc{}, 8, align, r.device)
		},
	} {
		for range 2 {
			ptr := must(alloc(hugePage))
			assert.Zero(t, ptr.Addr()%hugePage)
			r.ok(r.MemFree(r.context, ptr))
		}
		assert.Equal(t, ze.ErrUnsupportedAlignment, errOf(alloc(2*hugePage)))
	}
}

func TestDevicesWithoutPeersReachOnlyTheirOwnTiles(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Multi()))
	urmock.Answer(r.ur, info.DeviceUSMP2PSupportExp, false)
	gpus, tiles := must(r.DeviceGet(r.driver)), must(r.DeviceGetSubDevices(r.device))
	assert.False(t, must(r.DeviceCanAccessPeer(gpus[0], gpus[1])))
	assert.True(t, must(r.DeviceCanAccessPeer(tiles[0], tiles[1])))
	assert.True(t, must(r.DeviceCanAccessPeer(tiles[1], gpus[0])))
}

func TestSharedMemoryHasOnlyTheDeviceThatItWasGiven(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, given := range []ze.Device{0, r.device} {
		ptr := must(r.MemAllocShared(r.context, &ze.DeviceMemAllocDesc{}, &ze.HostMemAllocDesc{}, 8, 0, given))
		_, device, err := r.MemGetAllocProperties(r.context, ptr)
		r.ok(err, r.MemFree(r.context, ptr))
		assert.Equal(t, given, device)
	}
}
