package profile

import (
	"strings"
	"sync"
	"time"

	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Default returns the machine that a mock has unless it is given another: one
// discrete Level Zero GPU that the SYCL runtime accepts.
func Default() *Profile { return discrete() }

// Integrated returns a machine whose GPU shares the host's memory and, like many of
// its kind, has no double precision.
func Integrated() *Profile { return integrated() }

// Multi returns a machine with two Level Zero GPUs that are peers, and an OpenCL CPU.
func Multi() *Profile { return multi() }

// Small returns a machine for programs that size their work to the device, and would take long on
// a large one. It has every feature, but 2 compute units, 256 MiB of memory and 256 work-items a group.
func Small() *Profile { return small() }

// Tiny returns a machine whose GPU has limits that a small test can reach: 1 MiB of
// memory, 256 KiB an allocation, 1 KiB of local memory and 16 work-items a group.
func Tiny() *Profile { return tiny() }

// H100 returns a machine with the limits of an NVIDIA H100 80GB under OpenCL.
func H100() *Profile { return h100() }

// Names returns the names of the built-in profiles.
func Names() []string {
	return []string{"default", "integrated", "multi", "small", "tiny", "arc-a770", "max-1100", "uhd-770", "h100"}
}

// Named returns the built-in profile of that name.
func Named(name string) (*Profile, error) {
	for i, build := range []func() *Profile{Default, Integrated, Multi, Small, Tiny, ArcA770, Max1100, UHD770, H100} {
		if strings.EqualFold(name, Names()[i]) {
			return build(), nil
		}
	}
	return nil, suggest.Unknown("profile", name, Names())
}

var discrete = sync.OnceValue(func() *Profile { return Single(ponteVecchio()) })

var integrated = sync.OnceValue(func() *Profile {
	return Single(
		Set(info.DeviceName, "urmock integrated GPU"),
		Set(info.DeviceHostUnifiedMemory, true),
		Set(info.DeviceMaxComputeUnits, 24),
		Set(info.DeviceMaxClockFrequency, 1200),
		Set(info.DeviceMaxWorkGroupSize, 512),
		Set(info.DeviceGlobalMemSize, 8*giB),
		Set(info.DeviceMaxMemAllocSize, 4*giB),
		Set(info.DeviceDoubleFPConfig, 0),
		Tiles(1), Peers(PeerNone), Bandwidth(40e9), Latency(3*time.Microsecond),
	)
})

var multi = sync.OnceValue(func() *Profile {
	return New(
		NewPlatform(ur.BackendLevelZero, GPU(Set(info.DeviceName, "urmock GPU 0"), ponteVecchio()), GPU(Set(info.DeviceName, "urmock GPU 1"), ponteVecchio())),
		NewPlatform(ur.BackendOpenCL, CPU()),
	)
})

var small = sync.OnceValue(func() *Profile {
	return Single(
		Set(info.DeviceName, "urmock small GPU"),
		ponteVecchio(),
		Set(info.DeviceMaxComputeUnits, 2),
		Set(info.DeviceMaxWorkGroupSize, 256),
		Set(info.DeviceGlobalMemSize, 256*miB),
		Set(info.DeviceMaxMemAllocSize, 128*miB),
		Set(info.DeviceGlobalMemCacheSize, 256*kiB),
		Tiles(1),
	)
})

var tiny = sync.OnceValue(func() *Profile {
	return Single(
		Set(info.DeviceName, "urmock tiny GPU"),
		Set(info.DeviceMaxComputeUnits, 2),
		Set(info.DeviceMaxWorkGroupSize, 16),
		Set(info.DeviceMaxWorkGroups3D, [3]int{1024, 1024, 1024}),
		Set(info.DeviceSubGroupSizesIntel, []uint32{4}),
		Set(info.DeviceGlobalMemSize, miB),
		Set(info.DeviceMaxMemAllocSize, 256*kiB),
		Set(info.DeviceMaxConstantBufferSize, 64*kiB),
		Set(info.DeviceLocalMemSize, kiB),
		Set(info.DeviceMaxParameterSize, kiB),
		Set(info.DeviceHalfFPConfig, 0),
		Set(info.DeviceDoubleFPConfig, 0),
		Set(info.DeviceAtomic64, false),
		imageLimits(64, 16, 4),
		Tiles(1), Peers(PeerNone), Bandwidth(1e9),
	)
})

var h100 = sync.OnceValue(func() *Profile {
	return New(NewPlatform(ur.BackendOpenCL, GPU(
		Set(info.DeviceName, "NVIDIA H100 80GB HBM3"),
		Set(info.DeviceVendor, "NVIDIA Corporation"),
		Set(info.DeviceVendorID, 0x10de),
		Set(info.DeviceVersion, "OpenCL 3.0 CUDA"),
		Set(info.DeviceDriverVersion, "580.178.04"),
		Set(info.DeviceMaxComputeUnits, 132),
		Set(info.DeviceMaxClockFrequency, 1980),
		Set(info.DeviceMaxWorkItemSizes, []int{1024, 1024, 64}),
		Set(info.DeviceSubGroupSizesIntel, []uint32{32}),
		Set(info.DeviceSupportedPartitions, nil),
		Set(info.DeviceGlobalMemSize, 85_017_493_504),
		Set(info.DeviceMaxMemAllocSize, 21_254_373_376),
		Set(info.DeviceGlobalMemCacheSize, 4_325_376),
		Set(info.DeviceGlobalMemCachelineSize, 128),
		Set(info.DeviceMemBaseAddrAlign, 4096),
		Set(info.DeviceErrorCorrectionSupport, true),
		Set(info.DeviceLocalMemSize, 48*kiB),
		Set(info.DeviceMaxConstantBufferSize, 64*kiB),
		Set(info.DeviceMaxConstantArgs, 9),
		Set(info.DeviceMaxParameterSize, 32764),
		Set(info.DevicePrintfBufferSize, miB),
		Set(info.DeviceHalfFPConfig, 0),
		imageLimits(32768, 16384, 2048),
		Set(info.DeviceBindlessImagesSupportExp, false),
		Tiles(1), Bandwidth(50e9),
	)).With(
		Set(info.PlatformName, "NVIDIA CUDA"),
		Set(info.PlatformVendorName, "NVIDIA Corporation"),
		Set(info.PlatformVersion, "OpenCL 3.0 CUDA 13.0.100"),
	))
})

func imageLimits(side2D, side3D, layers int) Setting[ur.Device] {
	return together(
		Set(info.DeviceImage2DMaxWidth, side2D), Set(info.DeviceImage2DMaxHeight, side2D),
		Set(info.DeviceImage3DMaxWidth, side3D), Set(info.DeviceImage3DMaxHeight, side3D), Set(info.DeviceImage3DMaxDepth, side3D),
		Set(info.DeviceImageMaxArraySize, layers),
	)
}
