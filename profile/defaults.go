package profile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

const (
	kiB = 1 << 10
	miB = 1 << 20
	giB = 1 << 30

	maxWorkGroups = math.MaxUint32
	maxSubDevices = 1024

	// A tile has its own memory and caches, so every domain divides a device alike.
	tileDomains = ur.DeviceAffinityDomainFlagNUMA | ur.DeviceAffinityDomainFlagNextPartitionable |
		ur.DeviceAffinityDomainFlagL1Cache | ur.DeviceAffinityDomainFlagL2Cache |
		ur.DeviceAffinityDomainFlagL3Cache | ur.DeviceAffinityDomainFlagL4Cache

	// The SYCL runtime's allow list hides a GPU of any other vendor, and an OpenCL
	// device whose driver version has another form than these.
	acceptedVendorID  = 0x8086
	acceptedGPUDriver = "25.0.0"
	acceptedCPUDriver = "2025.1.0"
)

func defaultTraits(kind ur.DeviceType) Traits {
	if kind == ur.DeviceTypeCPU {
		return Traits{Bandwidth: 50e9, Latency: time.Microsecond, Tiles: 2, Temperature: 45}
	}
	return Traits{Bandwidth: 25e9, Latency: 5 * time.Microsecond, Tiles: 2, Peers: PeerAtomics, Temperature: 45}
}

func fillPlatform(s *facts) {
	backend := get(s, info.PlatformBackend)
	fallback(s, info.PlatformName, "urmock "+backendName(backend))
	fallback(s, info.PlatformVendorName, "urmock")
	fallback(s, info.PlatformProfile, "FULL_PROFILE")
	if backend == ur.BackendOpenCL {
		fallback(s, info.PlatformVersion, "OpenCL 3.0 urmock")
	}
	fallback(s, info.PlatformVersion, "1.6")
	fallback(s, info.PlatformExtensions, "cl_khr_icd cl_khr_il_program")
}

// backendName spells a back end as real platforms do in their names. Test suites look for that
// spelling to decide whether to skip themselves.
func backendName(backend ur.Backend) string {
	switch backend {
	case ur.BackendLevelZero:
		return "Level-Zero"
	case ur.BackendOpenCL:
		return "OpenCL"
	}
	return strings.ToUpper(spell(backend))
}

// fillDevice answers every query that was not set. The first answer to a query is kept, and
// each step may read the answers of the steps before it.
func fillDevice(s *facts) {
	if get(s, info.DeviceType) == ur.DeviceTypeCPU {
		fillCPU(s)
	}
	fillIdentity(s)
	fillCompute(s)
	fillPartitions(s)
	fillArithmetic(s)
	fillMemory(s)
	fillImages(s)
	fillFeatures(s)
	fillExtensions(s)
	// Any query that is still unanswered is about a capability that the device lacks.
	for _, query := range deviceQueries() {
		size, isArray := query.Query.Property.Width()
		if isArray {
			size = 0
		}
		s.fallback(number(query.Query.Property), make([]byte, size))
	}
}

func fillCPU(s *facts) {
	fallback(s, info.DeviceName, "urmock CPU")
	fallback(s, info.DeviceDriverVersion, acceptedCPUDriver)
	fallback(s, info.DeviceMaxComputeUnits, 16)
	fallback(s, info.DeviceMaxWorkGroupSize, 8192)
	fallback(s, info.DeviceSubGroupSizesIntel, []uint32{4, 8, 16, 32, 64})
	fallback(s, info.DeviceMaxClockFrequency, 3000)
	fallback(s, info.DeviceGlobalMemSize, 32*giB)
	fallback(s, info.DeviceLocalMemType, ur.DeviceLocalMemTypeGlobal)
	fallback(s, info.DeviceLocalMemSize, 256*kiB)
	fallback(s, info.DeviceHostUnifiedMemory, true)
	for _, ofGPUs := range []ur.DeviceInfo{
		ur.DeviceInfoGPUEUCount, ur.DeviceInfoGPUEUSIMDWidth, ur.DeviceInfoGPUEUSlices,
		ur.DeviceInfoGPUEUCountPerSubslice, ur.DeviceInfoGPUSubslicesPerSlice, ur.DeviceInfoGPUHWThreadsPerEU,
		ur.DeviceInfoPCIAddress, ur.DeviceInfoFanSpeed,
		ur.DeviceInfoXeStackCount, ur.DeviceInfoXeRegionsPerStack, ur.DeviceInfoXeClustersPerRegion,
		ur.DeviceInfoXeCoresPerCluster, ur.DeviceInfoEUsPerXeCore, ur.DeviceInfoMaxLanesPerHWThread,
	} {
		s.answers[uint32(ofGPUs)] = s.given[uint32(ofGPUs)]
	}
}

func fillIdentity(s *facts) {
	fallback(s, info.DeviceName, "urmock GPU")
	fallback(s, info.DeviceVendor, "urmock")
	fallback(s, info.DeviceVendorID, acceptedVendorID)
	fallback(s, info.DeviceDeviceID, 0xfffe)
	fallback(s, info.DeviceDriverVersion, acceptedGPUDriver)
	// Programs parse the version after the word "OpenCL", whatever the back end.
	fallback(s, info.DeviceVersion, "OpenCL 3.0 urmock")
	fallback(s, info.DeviceBackendRuntimeVersion, "3.0")
	fallback(s, info.DeviceProfile, "FULL_PROFILE")
	fallback(s, info.DeviceIPVersion, 1)
	fallback(s, info.DeviceILVersion, "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4")
	fallback(s, info.DeviceBuiltInKernels, "")

	// Selectors match a UUID by its first digits, so those must differ between devices.
	serial := s.position + 1
	uuid := append([]byte{byte(serial), byte(serial >> 8)}, "urmock device."...)
	fallback(s, info.DeviceUUID, uuid)
	fallback(s, info.DeviceLUID, uuid[:8])
	fallback(s, info.DeviceNodeMask, 1)
	fallback(s, info.DevicePCIAddress, fmt.Sprintf("%04x:%02x:00.0", serial>>8, serial&0xff))

	fallback(s, info.DeviceFanSpeed, 30)
	fallback(s, info.DeviceMinPowerLimit, 50_000)
	fallback(s, info.DeviceMaxPowerLimit, 200_000)
}

func fillCompute(s *facts) {
	fallback(s, info.DeviceMaxComputeUnits, 32)
	units := get(s, info.DeviceMaxComputeUnits)
	fallback(s, info.DeviceNumComputeUnits, units)
	fallback(s, info.DeviceGPUEUCount, units)
	fallback(s, info.DeviceGPUEUSlices, 1)
	fallback(s, info.DeviceGPUSubslicesPerSlice, 1)
	fallback(s, info.DeviceGPUEUCountPerSubslice, units)
	fallback(s, info.DeviceGPUEUSIMDWidth, 8)
	fallback(s, info.DeviceGPUHWThreadsPerEU, 8)
	fillTopology(s)
	fallback(s, info.DeviceMaxClockFrequency, 2000)
	fallback(s, info.DeviceMaxComputeQueueIndices, 1)
	fallback(s, info.DeviceMaxRegistersPerWorkGroup, 64*kiB)

	fallback(s, info.DeviceMaxWorkGroupSize, 1024)
	group := get(s, info.DeviceMaxWorkGroupSize)
	fallback(s, info.DeviceMaxWorkItemDimensions, 3)
	fallback(s, info.DeviceMaxWorkItemSizes, []int{group, group, group})
	fallback(s, info.DeviceMaxWorkGroups3D, [3]int{maxWorkGroups, maxWorkGroups, maxWorkGroups})
	fallback(s, info.DeviceMaxWorkGroups, math.MaxInt64) // A launch is limited by its work-items sooner.
	fallback(s, info.DeviceSubGroupSizesIntel, []uint32{8, 16, 32})
	if sizes := get(s, info.DeviceSubGroupSizesIntel); len(sizes) > 0 {
		fallback(s, info.DeviceMaxNumSubGroups, max(uint32(group)/max(slices.Min(sizes), 1), 1))
		fallback(s, info.DeviceMaxLanesPerHWThread, slices.Max(sizes))
	}
	fallback(s, info.DeviceMaxParameterSize, 4*kiB)
	fallback(s, info.DevicePrintfBufferSize, 4*miB)
	fallback(s, info.DeviceExecutionCapabilities, ur.DeviceExecCapabilityFlagKernel)
	fallback(s, info.DeviceKernelLaunchCapabilities, ur.KernelLaunchPropertiesFlagCooperative)
	fallback(s, info.DeviceProfilingTimerResolution, 1)

	fallback(s, info.DeviceQueueProperties, ur.QueueFlagOutOfOrderExecModeEnable|ur.QueueFlagProfilingEnable)
	// A device may ignore these, so every queue can be made with them.
	const hints = ur.QueueFlagDiscardEvents | ur.QueueFlagPriorityLow | ur.QueueFlagPriorityHigh |
		ur.QueueFlagSubmissionBatched | ur.QueueFlagSubmissionImmediate |
		ur.QueueFlagUseDefaultStream | ur.QueueFlagSyncWithDefaultStream | ur.QueueFlagLowPowerEventsSupportExp
	fallback(s, info.DeviceQueueOnHostProperties, get(s, info.DeviceQueueProperties)|hints)
}

// fillTopology describes the same hardware as the older queries on slices and execution units do.
// Each tile is a stack with one region.
func fillTopology(s *facts) {
	stacks := uint32(max(s.traits.Tiles, 1))
	clusters, cores := get(s, info.DeviceGPUEUSlices), get(s, info.DeviceGPUSubslicesPerSlice)
	units := get(s, info.DeviceGPUEUCountPerSubslice)
	// The first level that the stacks divide is shared out among them.
	switch {
	case clusters%stacks == 0:
		clusters /= stacks
	case cores%stacks == 0:
		cores /= stacks
	case units%stacks == 0:
		units /= stacks
	default:
		stacks = 1
	}
	fallback(s, info.DeviceXeStackCount, stacks)
	fallback(s, info.DeviceXeRegionsPerStack, 1)
	fallback(s, info.DeviceXeClustersPerRegion, clusters)
	fallback(s, info.DeviceXeCoresPerCluster, cores)
	fallback(s, info.DeviceEUsPerXeCore, units)
}

func fillPartitions(s *facts) {
	var ways []ur.DevicePartition
	units := get(s, info.DeviceMaxComputeUnits)
	if units > 1 {
		ways = append(ways, ur.DevicePartitionEqually, ur.DevicePartitionByCounts)
	}
	if s.traits.Tiles > 1 {
		ways = append(ways, ur.DevicePartitionByAffinityDomain)
		fallback(s, info.DevicePartitionAffinityDomain, tileDomains)
	}
	fallback(s, info.DeviceSupportedPartitions, ways)
	if len(get(s, info.DeviceSupportedPartitions)) > 0 {
		fallback(s, info.DevicePartitionMaxSubDevices, max(min(units, maxSubDevices), uint32(s.traits.Tiles)))
	}
}

func fillArithmetic(s *facts) {
	const ieee = ur.DeviceFPCapabilityFlagRoundToNearest | ur.DeviceFPCapabilityFlagRoundToZero |
		ur.DeviceFPCapabilityFlagRoundToInf | ur.DeviceFPCapabilityFlagInfNaN |
		ur.DeviceFPCapabilityFlagDenorm | ur.DeviceFPCapabilityFlagFMA
	fallback(s, info.DeviceSingleFPConfig, ieee|ur.DeviceFPCapabilityFlagCorrectlyRoundedDivideSqrt)
	fallback(s, info.DeviceHalfFPConfig, ieee)
	fallback(s, info.DeviceDoubleFPConfig, ieee)

	widths := func(preferred, native info.Key[ur.Device, uint32], lanes uint32, supported bool) {
		if supported {
			fallback(s, preferred, lanes)
			fallback(s, native, lanes)
		}
	}
	widths(info.DevicePreferredVectorWidthChar, info.DeviceNativeVectorWidthChar, 16, true)
	widths(info.DevicePreferredVectorWidthShort, info.DeviceNativeVectorWidthShort, 8, true)
	widths(info.DevicePreferredVectorWidthInt, info.DeviceNativeVectorWidthInt, 4, true)
	widths(info.DevicePreferredVectorWidthLong, info.DeviceNativeVectorWidthLong, 1, true)
	widths(info.DevicePreferredVectorWidthLongLong, info.DeviceNativeVectorWidthLongLong, 1, true)
	widths(info.DevicePreferredVectorWidthFloat, info.DeviceNativeVectorWidthFloat, 1, true)
	widths(info.DevicePreferredVectorWidthDouble, info.DeviceNativeVectorWidthDouble, 1, get(s, info.DeviceDoubleFPConfig) != 0)
	widths(info.DevicePreferredVectorWidthHalf, info.DeviceNativeVectorWidthHalf, 8, get(s, info.DeviceHalfFPConfig) != 0)

	const orders = ur.MemoryOrderCapabilityFlagRelaxed | ur.MemoryOrderCapabilityFlagAcquire |
		ur.MemoryOrderCapabilityFlagRelease | ur.MemoryOrderCapabilityFlagAcqRel | ur.MemoryOrderCapabilityFlagSeqCst
	const scopes = ur.MemoryScopeCapabilityFlagWorkItem | ur.MemoryScopeCapabilityFlagSubGroup |
		ur.MemoryScopeCapabilityFlagWorkGroup | ur.MemoryScopeCapabilityFlagDevice | ur.MemoryScopeCapabilityFlagSystem
	fallback(s, info.DeviceAtomicMemoryOrderCapabilities, orders)
	fallback(s, info.DeviceAtomicFenceOrderCapabilities, orders)
	fallback(s, info.DeviceAtomicMemoryScopeCapabilities, scopes)
	fallback(s, info.DeviceAtomicFenceScopeCapabilities, scopes)
	fallback(s, info.DeviceAtomic64, true)
}

func fillMemory(s *facts) {
	fallback(s, info.DeviceAddressBits, 64)
	fallback(s, info.DeviceIsIntegratedGPU, get(s, info.DeviceType) == ur.DeviceTypeGPU && get(s, info.DeviceHostUnifiedMemory))
	fallback(s, info.DeviceGlobalMemSize, 16*giB)
	size := get(s, info.DeviceGlobalMemSize)
	fallback(s, info.DeviceGlobalMemFree, size)
	fallback(s, info.DeviceMaxMemAllocSize, size)
	fallback(s, info.DeviceMaxConstantBufferSize, min(size, 4*miB))
	fallback(s, info.DeviceMaxConstantArgs, 8)
	fallback(s, info.DeviceMemBaseAddrAlign, 1024)
	fallback(s, info.DeviceGlobalMemCacheType, ur.DeviceMemCacheTypeReadWriteCache)
	fallback(s, info.DeviceGlobalMemCachelineSize, 64)
	fallback(s, info.DeviceGlobalMemCacheSize, min(size, 4*miB))
	fallback(s, info.DeviceLocalMemType, ur.DeviceLocalMemTypeLocal)
	fallback(s, info.DeviceLocalMemSize, 64*kiB)
	fallback(s, info.DeviceMemoryClockRate, 2000)
	fallback(s, info.DeviceMemoryBusWidth, 256)
	fallback(s, info.DeviceMaxMemoryBandwidth, s.traits.Bandwidth)

	const full = ur.DeviceUSMAccessCapabilityFlagAccess | ur.DeviceUSMAccessCapabilityFlagAtomicAccess |
		ur.DeviceUSMAccessCapabilityFlagConcurrentAccess | ur.DeviceUSMAccessCapabilityFlagAtomicConcurrentAccess
	fallback(s, info.DeviceUSMHostSupport, full)
	fallback(s, info.DeviceUSMDeviceSupport, full)
	fallback(s, info.DeviceUSMSingleSharedSupport, full)
	fallback(s, info.DeviceUSMCrossSharedSupport, get(s, info.DeviceUSMSingleSharedSupport))
}

func fillImages(s *facts) {
	fallback(s, info.DeviceImageSupport, true)
	if !get(s, info.DeviceImageSupport) {
		return
	}
	fallback(s, info.DeviceImageSRGB, true)
	fallback(s, info.DeviceMaxSamplers, 16)
	fallback(s, info.DeviceMaxReadImageArgs, 128)
	fallback(s, info.DeviceMaxWriteImageArgs, 128)
	fallback(s, info.DeviceMaxReadWriteImageArgs, 128)
	fallback(s, info.DeviceImage2DMaxWidth, 16384)
	fallback(s, info.DeviceImage2DMaxHeight, 16384)
	fallback(s, info.DeviceImage3DMaxWidth, 2048)
	fallback(s, info.DeviceImage3DMaxHeight, 2048)
	fallback(s, info.DeviceImage3DMaxDepth, 2048)
	fallback(s, info.DeviceImageMaxBufferSize, 128*miB)
	fallback(s, info.DeviceImageMaxArraySize, 2048)
	fillBindlessImages(s)
}

func fillBindlessImages(s *facts) {
	fallback(s, info.DeviceBindlessImagesSupportExp, get(s, info.DeviceType) == ur.DeviceTypeGPU)
	if !get(s, info.DeviceBindlessImagesSupportExp) {
		return
	}
	offer := func(has bool, features ...info.Key[ur.Device, bool]) {
		for _, feature := range features {
			fallback(s, feature, has)
		}
	}
	offer(true, info.DeviceImageArraySupportExp, info.DeviceBindlessUniqueAddressingPerDimSupportExp, info.DeviceBindlessSampledImageFetch1DSupportExp,
		info.DeviceBindlessSampledImageFetch2DSupportExp, info.DeviceBindlessSampledImageFetch3DSupportExp)
	offer(get(s, info.DeviceUSMDeviceSupport) != 0, info.DeviceBindlessImages1DUSMSupportExp, info.DeviceBindlessImages2DUSMSupportExp)
	in1D, in2D := get(s, info.DeviceBindlessImages1DUSMSupportExp), get(s, info.DeviceBindlessImages2DUSMSupportExp)
	offer(in1D, info.DeviceBindlessSampledImageFetch1DUSMSupportExp, info.DeviceBindlessSample1DUSMSupportExp)
	offer(in2D, info.DeviceBindlessSampledImageFetch2DUSMSupportExp, info.DeviceBindlessSample2DUSMSupportExp)
	offer((in1D || in2D) && get(s, info.DeviceUSMSingleSharedSupport) != 0, info.DeviceBindlessImagesSharedUSMSupportExp)
	offer(true, info.DeviceMipmapSupportExp)
	offer(get(s, info.DeviceMipmapSupportExp), info.DeviceMipmapAnisotropySupportExp, info.DeviceMipmapLevelReferenceSupportExp)
	if get(s, info.DeviceMipmapAnisotropySupportExp) {
		fallback(s, info.DeviceMipmapMaxAnisotropyExp, 16)
	}

	const largestTexel = 16
	fallback(s, info.DeviceImagePitchAlignExp, 64)
	fallback(s, info.DeviceMaxImageLinearWidthExp, get(s, info.DeviceImage2DMaxWidth))
	fallback(s, info.DeviceMaxImageLinearHeightExp, get(s, info.DeviceImage2DMaxHeight))
	fallback(s, info.DeviceMaxImageLinearPitchExp, largestTexel*get(s, info.DeviceMaxImageLinearWidthExp))
}

func fillFeatures(s *facts) {
	for _, feature := range []info.Key[ur.Device, bool]{
		info.DeviceAvailable, info.DeviceCompilerAvailable, info.DeviceLinkerAvailable,
		info.DeviceEndianLittle, info.DevicePreferredInteropUserSync, info.DeviceBuildOnSubdevice,
		info.DeviceProgramSetSpecializationConstants, info.DeviceKernelSetSpecializationConstants,
		info.DeviceGlobalVariableSupport, info.DeviceUseNativeAssert,
		info.DeviceVirtualMemorySupport, info.DeviceUSMPoolSupport, info.DeviceAsyncUSMAllocationsSupportExp,
		info.DeviceCommandBufferSupportExp, info.DeviceTimestampRecordingSupportExp,
		info.DeviceUSMP2PSupportExp, info.DeviceMultiDeviceCompileSupportExp, info.DeviceUSMContextMemcpySupportExp,
		info.DeviceEnqueueNativeCommandSupportExp,
		info.DeviceEnqueueHostTaskSupportExp, info.DeviceDeviceWaitSupportExp, info.DeviceReusableEventsSupportExp,
		info.DevicePerEventProfilingSupportExp, info.DeviceGraphRecordAndReplaySupportExp, info.DeviceDynamicLinkSupportExp,
	} {
		fallback(s, feature, true)
	}
	fallback(s, info.DeviceUSMHostAllocRegisterSupportExp, get(s, info.DeviceUSMHostSupport) != 0)
	if get(s, info.DeviceCommandBufferSupportExp) {
		fallback(s, info.DeviceCommandBufferEventSupportExp, true)
		var events ur.DeviceCommandBufferUpdateCapabilityFlags
		if get(s, info.DeviceCommandBufferEventSupportExp) {
			events = ur.DeviceCommandBufferUpdateCapabilityFlagEvents
		}
		fallback(s, info.DeviceCommandBufferUpdateCapabilitiesExp, ur.DeviceCommandBufferUpdateCapabilityFlagKernelArguments|
			ur.DeviceCommandBufferUpdateCapabilityFlagLocalWorkSize|ur.DeviceCommandBufferUpdateCapabilityFlagGlobalWorkSize|
			ur.DeviceCommandBufferUpdateCapabilityFlagGlobalWorkOffset|ur.DeviceCommandBufferUpdateCapabilityFlagKernelHandle|events)
	}
}

// fillExtensions keeps the list in step with the queries, as SYCL reads some
// aspects from one and some from the other.
func fillExtensions(s *facts) {
	extensions := []string{
		"cl_khr_il_program", "cl_khr_byte_addressable_store", "cl_khr_subgroups", "cl_intel_subgroups",
		"cl_intel_required_subgroup_size", "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
		"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics", "cl_khr_extended_bit_ops",
		"cl_khr_subgroup_extended_types", "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot", "cl_khr_subgroup_non_uniform_arithmetic",
		"cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative", "cl_khr_subgroup_clustered_reduce",
		"cl_khr_device_uuid", "cl_khr_suggested_local_work_size",
	}
	add := func(supported bool, names ...string) {
		if supported {
			extensions = append(extensions, names...)
		}
	}
	add(get(s, info.DeviceAtomic64), "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics")
	// SYCL takes cl_ext_float_atomics to mean atomics on half too.
	add(get(s, info.DeviceHalfFPConfig) != 0, "cl_khr_fp16", "cl_ext_float_atomics")
	add(get(s, info.DeviceDoubleFPConfig) != 0, "cl_khr_fp64")
	add(get(s, info.DeviceImageSupport), "cl_khr_3d_image_writes")
	add(get(s, info.DeviceUSMDeviceSupport) != 0, "cl_intel_unified_shared_memory")
	add(get(s, info.DeviceType) == ur.DeviceTypeGPU, "cl_intel_device_attribute_query", "cl_khr_pci_bus_info")
	fallback(s, info.DeviceExtensions, strings.Join(extensions, " "))
}
