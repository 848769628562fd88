package profile

import (
	"sync"
	"time"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// The figures in this file are those of real GPUs. docs/profiles.md gives their sources.

// ArcA770 returns a machine with the limits of an Intel Arc A770 of 16 GB. It has no double
// precision and no atomics on host USM, and an allocation must be under 4 GiB.
func ArcA770() *Profile { return arcA770() }

// Max1100 returns a machine with the limits of an Intel Data Center GPU Max 1100. It has no
// images, no sub-groups of 8 and no atomics on host USM.
func Max1100() *Profile { return max1100() }

// UHD770 returns a machine with the limits of the integrated Intel UHD Graphics 770. It has no
// double precision and 512 work-items a group, and an allocation must be under 4 GiB.
func UHD770() *Profile { return uhd770() }

const (
	usmPlain  = ur.DeviceUSMAccessCapabilityFlagAccess
	usmAtomic = usmPlain | ur.DeviceUSMAccessCapabilityFlagAtomicAccess

	// A GPU that addresses a buffer with 32 bits also needs room for the driver's padding.
	statefulAllocation = 4*giB - 8*kiB
)

var arcA770 = sync.OnceValue(func() *Profile {
	return intel(
		Set(info.DeviceName, "Intel(R) Arc(TM) A770 Graphics"),
		Set(info.DeviceDeviceID, 0x56a0),
		Set(info.DeviceIPVersion, ipVersion(12, 55, 8)),
		executionUnits(32, 16),
		Set(info.DeviceMaxClockFrequency, 2400),
		Set(info.DeviceGlobalMemSize, 16_225_243_136),
		Set(info.DeviceGlobalMemCacheSize, 16*miB),
		largestAllocation(statefulAllocation),
		Set(info.DeviceUSMHostSupport, usmPlain),
		Set(info.DeviceDoubleFPConfig, 0),
		Set(info.DeviceImage3DMaxWidth, 16384),
		Set(info.DeviceImage3DMaxHeight, 16384),
		Set(info.DeviceBindlessImagesSharedUSMSupportExp, false),
		Set(info.DeviceBindlessUniqueAddressingPerDimSupportExp, false),
		Set(info.DeviceBindlessSample1DUSMSupportExp, false),
		Set(info.DeviceBindlessSample2DUSMSupportExp, false),
		Set(info.DeviceMipmapSupportExp, false),
		Set(info.DeviceImageMaxBufferSize, statefulAllocation/16),
	)
})

var max1100 = sync.OnceValue(func() *Profile {
	const memory = 49136 * miB
	return intel(
		Set(info.DeviceName, "Intel(R) Data Center GPU Max 1100"),
		Set(info.DeviceDeviceID, 0x0bda),
		ponteVecchio(),
		executionUnits(56, 8),
		Set(info.DeviceSubGroupSizesIntel, []uint32{16, 32}),
		Set(info.DeviceGlobalMemSize, memory),
		Set(info.DeviceGlobalMemCacheSize, 192*miB),
		largestAllocation(memory),
		Set(info.DeviceLocalMemSize, 128*kiB),
		Set(info.DeviceMemoryClockRate, 3200),
		Set(info.DeviceMemoryBusWidth, 64),
		Set(info.DeviceUSMHostSupport, usmPlain),
		Set(info.DeviceImageSupport, false),
	)
})

var uhd770 = sync.OnceValue(func() *Profile {
	return intel(
		Set(info.DeviceName, "Intel(R) UHD Graphics 770"),
		Set(info.DeviceDeviceID, 0xa780),
		Set(info.DeviceIPVersion, ipVersion(12, 2, 0)),
		executionUnits(2, 16),
		Set(info.DeviceGPUHWThreadsPerEU, 7),
		Set(info.DeviceMaxWorkGroupSize, 512),
		Set(info.DeviceHostUnifiedMemory, true),
		Set(info.DeviceGlobalMemSize, 53_651_849_216),
		largestAllocation(statefulAllocation),
		Set(info.DeviceUSMHostSupport, usmAtomic),
		Set(info.DeviceUSMCrossSharedSupport, 0),
		Set(info.DeviceDoubleFPConfig, 0),
		Set(info.DeviceImageMaxBufferSize, statefulAllocation/16),
		Set(info.DeviceBindlessImagesSupportExp, false),
		Peers(PeerNone), Bandwidth(40e9), Latency(3*time.Microsecond),
	)
})

// intel returns a machine with one GPU, which has what Intel's driver gives them all.
func intel(settings ...Setting[ur.Device]) *Profile {
	gpu := GPU(
		Set(info.DeviceVendor, "Intel(R) Corporation"),
		Set(info.DeviceMaxParameterSize, 2*kiB),
		Set(info.DeviceUSMDeviceSupport, usmAtomic),
		Set(info.DeviceUSMSingleSharedSupport, usmAtomic),
		Set(info.DeviceSupportedPartitions, nil),
		Set(info.DeviceEnqueueNativeCommandSupportExp, false),
		Tiles(1),
	)
	return New(NewPlatform(ur.BackendLevelZero, gpu.With(settings...)).With(
		Set(info.PlatformName, "Intel(R) oneAPI Unified Runtime over Level-Zero"),
		Set(info.PlatformVendorName, "Intel(R) Corporation"),
	))
}

// ipVersion packs the version from which the SYCL runtime tells the architecture.
func ipVersion(architecture, release, revision uint32) uint32 {
	return architecture<<22 | release<<14 | revision
}

// ponteVecchio gives a GPU that architecture. The made-up GPUs borrow it too, because the SYCL
// runtime grants cooperative matrices by architecture alone, and none has more kinds of them.
func ponteVecchio() Setting[ur.Device] { return Set(info.DeviceIPVersion, ipVersion(12, 60, 7)) }

// executionUnits sets the compute units, which on Intel's GPUs are the execution units.
func executionUnits(subslices, each uint32) Setting[ur.Device] {
	return together(
		Set(info.DeviceMaxComputeUnits, subslices*each),
		Set(info.DeviceGPUSubslicesPerSlice, subslices),
		Set(info.DeviceGPUEUCountPerSubslice, each),
	)
}

// largestAllocation also sets the size of a constant buffer, as Intel's driver does.
func largestAllocation(size uint64) Setting[ur.Device] {
	return together(Set(info.DeviceMaxMemAllocSize, size), Set(info.DeviceMaxConstantBufferSize, size))
}
