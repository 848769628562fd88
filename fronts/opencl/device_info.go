package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// deviceQuery is an OpenCL query that has a direct counterpart in UR.
type deviceQuery struct {
	name     uint32
	property ur.DeviceInfo
	// width is that of OpenCL's answer, where UR's is narrower.
	width int
}

var deviceQueries = [...]deviceQuery{
	{cl.DeviceVendorID, ur.DeviceInfoVendorID, 0},
	{cl.DeviceMaxComputeUnits, ur.DeviceInfoMaxComputeUnits, 0},
	{cl.DeviceMaxWorkItemDimensions, ur.DeviceInfoMaxWorkItemDimensions, 0},
	{cl.DeviceMaxWorkItemSizes, ur.DeviceInfoMaxWorkItemSizes, 0},
	{cl.DeviceMaxWorkGroupSize, ur.DeviceInfoMaxWorkGroupSize, 0},
	{cl.DeviceMaxClockFrequency, ur.DeviceInfoMaxClockFrequency, 0},
	{cl.DeviceAddressBits, ur.DeviceInfoAddressBits, 0},
	{cl.DeviceMaxMemAllocSize, ur.DeviceInfoMaxMemAllocSize, 0},
	{cl.DeviceMaxReadImageArgs, ur.DeviceInfoMaxReadImageArgs, 0},
	{cl.DeviceMaxWriteImageArgs, ur.DeviceInfoMaxWriteImageArgs, 0},
	{cl.DeviceMaxReadWriteImageArgs, ur.DeviceInfoMaxReadWriteImageArgs, 0},
	{cl.DeviceImage2DMaxWidth, ur.DeviceInfoImage2DMaxWidth, 0},
	{cl.DeviceImage2DMaxHeight, ur.DeviceInfoImage2DMaxHeight, 0},
	{cl.DeviceImage3DMaxWidth, ur.DeviceInfoImage3DMaxWidth, 0},
	{cl.DeviceImage3DMaxHeight, ur.DeviceInfoImage3DMaxHeight, 0},
	{cl.DeviceImage3DMaxDepth, ur.DeviceInfoImage3DMaxDepth, 0},
	{cl.DeviceImageMaxBufferSize, ur.DeviceInfoImageMaxBufferSize, 0},
	{cl.DeviceImageMaxArraySize, ur.DeviceInfoImageMaxArraySize, 0},
	{cl.DeviceMaxSamplers, ur.DeviceInfoMaxSamplers, 0},
	{cl.DeviceMaxParameterSize, ur.DeviceInfoMaxParameterSize, 0},
	{cl.DeviceMemBaseAddrAlign, ur.DeviceInfoMemBaseAddrAlign, 0},
	{cl.DeviceGlobalMemCacheType, ur.DeviceInfoGlobalMemCacheType, 0},
	{cl.DeviceGlobalMemCachelineSize, ur.DeviceInfoGlobalMemCachelineSize, 0},
	{cl.DeviceGlobalMemCacheSize, ur.DeviceInfoGlobalMemCacheSize, 0},
	{cl.DeviceGlobalMemSize, ur.DeviceInfoGlobalMemSize, 0},
	{cl.DeviceMaxConstantBufferSize, ur.DeviceInfoMaxConstantBufferSize, 0},
	{cl.DeviceMaxConstantArgs, ur.DeviceInfoMaxConstantArgs, 0},
	{cl.DeviceLocalMemType, ur.DeviceInfoLocalMemType, 0},
	{cl.DeviceLocalMemSize, ur.DeviceInfoLocalMemSize, 0},
	{cl.DeviceProfilingTimerResolution, ur.DeviceInfoProfilingTimerResolution, 0},
	{cl.DeviceName, ur.DeviceInfoName, 0},
	{cl.DeviceVendor, ur.DeviceInfoVendor, 0},
	{cl.DeviceProfile, ur.DeviceInfoProfile, 0},
	{cl.DeviceILVersion, ur.DeviceInfoILVersion, 0},
	{cl.DevicePrintfBufferSize, ur.DeviceInfoPrintfBufferSize, 0},
	{cl.DevicePartitionMaxSubDevices, ur.DeviceInfoPartitionMaxSubDevices, 0},
	{cl.DeviceMaxNumSubGroups, ur.DeviceInfoMaxNumSubGroups, 0},
	{cl.DevicePreferredVectorWidthChar, ur.DeviceInfoPreferredVectorWidthChar, 0},
	{cl.DevicePreferredVectorWidthShort, ur.DeviceInfoPreferredVectorWidthShort, 0},
	{cl.DevicePreferredVectorWidthInt, ur.DeviceInfoPreferredVectorWidthInt, 0},
	{cl.DevicePreferredVectorWidthLong, ur.DeviceInfoPreferredVectorWidthLong, 0},
	{cl.DevicePreferredVectorWidthFloat, ur.DeviceInfoPreferredVectorWidthFloat, 0},
	{cl.DevicePreferredVectorWidthDouble, ur.DeviceInfoPreferredVectorWidthDouble, 0},
	{cl.DevicePreferredVectorWidthHalf, ur.DeviceInfoPreferredVectorWidthHalf, 0},
	{cl.DeviceNativeVectorWidthChar, ur.DeviceInfoNativeVectorWidthChar, 0},
	{cl.DeviceNativeVectorWidthShort, ur.DeviceInfoNativeVectorWidthShort, 0},
	{cl.DeviceNativeVectorWidthInt, ur.DeviceInfoNativeVectorWidthInt, 0},
	{cl.DeviceNativeVectorWidthLong, ur.DeviceInfoNativeVectorWidthLong, 0},
	{cl.DeviceNativeVectorWidthFloat, ur.DeviceInfoNativeVectorWidthFloat, 0},
	{cl.DeviceNativeVectorWidthDouble, ur.DeviceInfoNativeVectorWidthDouble, 0},
	{cl.DeviceNativeVectorWidthHalf, ur.DeviceInfoNativeVectorWidthHalf, 0},
	{cl.DriverVersion, ur.DeviceInfoDriverVersion, 0},
	{cl.DeviceImageSupport, ur.DeviceInfoImageSupport, 4},
	{cl.DeviceErrorCorrectionSupport, ur.DeviceInfoErrorCorrectionSupport, 4},
	{cl.DeviceHostUnifiedMemory, ur.DeviceInfoHostUnifiedMemory, 4},
	{cl.DeviceEndianLittle, ur.DeviceInfoEndianLittle, 4},
	{cl.DeviceAvailable, ur.DeviceInfoAvailable, 4},
	{cl.DeviceCompilerAvailable, ur.DeviceInfoCompilerAvailable, 4},
	{cl.DeviceLinkerAvailable, ur.DeviceInfoLinkerAvailable, 4},
	{cl.DevicePreferredInteropUserSync, ur.DeviceInfoPreferredInteropUserSync, 4},
	{cl.DeviceSubGroupIndependentForwardProgress, ur.DeviceInfoSubGroupIndependentForwardProgress, 4},
	{cl.DevicePartitionAffinityDomain, ur.DeviceInfoPartitionAffinityDomain, 8},
	{cl.DeviceHostMemCapabilitiesIntel, ur.DeviceInfoUSMHostSupport, 8},
	{cl.DeviceDeviceMemCapabilitiesIntel, ur.DeviceInfoUSMDeviceSupport, 8},
	{cl.DeviceSingleDeviceSharedMemCapabilitiesIntel, ur.DeviceInfoUSMSingleSharedSupport, 8},
	{cl.DeviceCrossDeviceSharedMemCapabilitiesIntel, ur.DeviceInfoUSMCrossSharedSupport, 8},
	{cl.DeviceSharedSystemMemCapabilitiesIntel, ur.DeviceInfoUSMSystemSharedSupport, 8},
	{cl.DeviceIPVersionIntel, ur.DeviceInfoIPVersion, 0},
	{cl.DeviceIDIntel, ur.DeviceInfoDeviceID, 0},
	{cl.DeviceNumSlicesIntel, ur.DeviceInfoGPUEUSlices, 0},
	{cl.DeviceNumSubSlicesPerSliceIntel, ur.DeviceInfoGPUSubslicesPerSlice, 0},
	{cl.DeviceNumEUsPerSubSliceIntel, ur.DeviceInfoGPUEUCountPerSubslice, 0},
	{cl.DeviceNumThreadsPerEUIntel, ur.DeviceInfoGPUHWThreadsPerEU, 0},
	{cl.DeviceUUIDKHR, ur.DeviceInfoUUID, 0},
	{cl.DeviceLUIDKHR, ur.DeviceInfoLUID, 0},
	{cl.DeviceNodeMaskKHR, ur.DeviceInfoNodeMask, 0},
}

func (d *Driver) getDeviceInfo(h ur.Device, name uint32) (answer, error) {
	if d.lacksExtensionFor(h, name) {
		return nil, cl.InvalidValue
	}
	if i := slices.IndexFunc(deviceQueries[:], func(q deviceQuery) bool { return q.name == name }); i >= 0 {
		q := deviceQueries[i]
		data, err := info.Fetch(d.mock, ur.Query{Function: ur.FunctionDeviceGetInfo, Object: handles.Handle(h), Property: q.property})
		return append(data, make([]byte, max(q.width-len(data), 0))...), err
	}
	switch name {
	case cl.DeviceType:
		return convert(d, h, info.DeviceType, func(kind ur.DeviceType) (answer, error) { return value(typeBit(kind)) })
	case cl.DevicePlatform:
		return related(d, h, info.DevicePlatform)
	case cl.DeviceParentDevice:
		return related(d, h, info.DeviceParentDevice)
	case cl.DeviceReferenceCount:
		if ask(d, h, info.DeviceParentDevice) == 0 {
			return value(uint32(1))
		}
		return forward(d, h, info.DeviceReferenceCount)
	case cl.DeviceVersion:
		return convert(d, h, info.DeviceVersion, versionText)
	case cl.DeviceNumericVersion:
		return convert(d, h, info.DeviceVersion, versionNumber)
	case cl.DeviceSingleFPConfig:
		return convert(d, h, info.DeviceSingleFPConfig, fpConfig)
	case cl.DeviceDoubleFPConfig:
		return convert(d, h, info.DeviceDoubleFPConfig, fpConfig)
	case cl.DeviceHalfFPConfig:
		return convert(d, h, info.DeviceHalfFPConfig, fpConfig)
	case cl.DeviceQueueOnHostProperties:
		return convert(d, h, info.DeviceQueueOnHostProperties, queueProperties)
	case cl.DevicePartitionProperties:
		return convert(d, h, info.DeviceSupportedPartitions, partitionWays)
	case cl.DevicePartitionType:
		return convert(d, h, info.DevicePartitionType, partitionType)
	case cl.DeviceSubGroupSizesIntel:
		return convert(d, h, info.DeviceSubGroupSizesIntel, subGroupSizes)
	case cl.DeviceExtensions:
		return convert(d, h, info.DeviceExtensions, func(all string) (answer, error) { return text(strings.Join(d.served(h, all), " ")) })
	case cl.DeviceExtensionsWithVersion:
		return convert(d, h, info.DeviceExtensions, func(all string) (answer, error) { return array(versioned(version(1, 0), d.served(h, all)...)) })
	case cl.DeviceILsWithVersion:
		return convert(d, h, info.DeviceILVersion, languages)
	case cl.DevicePCIBusInfoKHR:
		return convert(d, h, info.DevicePCIAddress, busInfo)
	case cl.DeviceLUIDValidKHR:
		return truth(len(ask(d, h, info.DeviceLUID)) > 0)
	case cl.DeviceSVMCapabilities:
		return value(when(d.hasSVM(h), uint64(cl.DeviceSVMCoarseGrainBuffer)))
	case cl.DevicePreferredWorkGroupSizeMultiple:
		return value(int(append(ask(d, h, info.DeviceSubGroupSizesIntel), 1)[0]))
	case cl.DeviceOpenCLCFeatures:
		return array(versioned(version(3, 0), d.features(h)...))
	case singleFPAtomicCapabilities, doubleFPAtomicCapabilities, halfFPAtomicCapabilities:
		return d.floatAtomicCapabilities(h, name)
	case cl.DeviceAtomicMemoryCapabilities:
		return value(atomics(ask(d, h, info.DeviceAtomicMemoryOrderCapabilities), ask(d, h, info.DeviceAtomicMemoryScopeCapabilities)))
	case cl.DeviceAtomicFenceCapabilities:
		return value(atomics(ask(d, h, info.DeviceAtomicFenceOrderCapabilities), ask(d, h, info.DeviceAtomicFenceScopeCapabilities)))
	}
	return driverTrait(name)
}

// driverTrait answers the device queries that depend on this driver alone.
func driverTrait(name uint32) (answer, error) {
	const largestVariable = 1 << 30
	switch name {
	case cl.DeviceOpenCLCVersion:
		return text("OpenCL C 1.2 urmock")
	case cl.DeviceOpenCLCAllVersions:
		const c = "OpenCL C"
		return array(slices.Concat(versioned(version(1, 0), c), versioned(version(1, 1), c), versioned(version(1, 2), c), versioned(version(3, 0), c)))
	case cl.DeviceExecutionCapabilities:
		return value(uint64(cl.ExecKernel))
	case cl.DeviceMinDataTypeAlignSize:
		return value(uint32(largestType))
	case cl.DeviceMaxGlobalVariableSize, cl.DeviceGlobalVariablePreferredTotalSize:
		return value(largestVariable)
	case cl.DeviceGenericAddressSpaceSupport, cl.DeviceWorkGroupCollectiveFunctionsSupport, cl.DeviceNonUniformWorkGroupSupport:
		return truth(true)
	case cl.DeviceLatestConformanceVersionPassed:
		return text("v0000-01-01-00")
	case cl.DeviceBuiltInKernels:
		return text("")
	case cl.DeviceBuiltInKernelsWithVersion:
		return nil, nil
	case cl.DeviceCommandBufferCapabilitiesKHR:
		return value(uint64(cl.CommandBufferCapabilityKernelPrintfKHR | cl.CommandBufferCapabilitySimultaneousUseKHR))
	case cl.DriverUUIDKHR:
		return answer("urmock's driver."), nil
	case cl.DeviceQueueOnDeviceProperties, cl.DeviceDeviceEnqueueCapabilities, cl.DeviceFeatureCapabilitiesIntel:
		return value(uint64(0))
	case cl.DeviceImagePitchAlignment, cl.DeviceImageBaseAddressAlignment,
		cl.DevicePipeSupport, cl.DeviceMaxPipeArgs, cl.DevicePipeMaxActiveReservations, cl.DevicePipeMaxPacketSize,
		cl.DeviceQueueOnDevicePreferredSize, cl.DeviceQueueOnDeviceMaxSize, cl.DeviceMaxOnDeviceQueues, cl.DeviceMaxOnDeviceEvents,
		cl.DevicePreferredPlatformAtomicAlignment, cl.DevicePreferredGlobalAtomicAlignment, cl.DevicePreferredLocalAtomicAlignment:
		return value(uint32(0))
	}
	return nil, cl.InvalidValue
}

// bit returns to if flags has from.
func bit[F ~uint32](flags, from F, to uint64) uint64 { return when(flags&from != 0, to) }

func fpConfig(f ur.DeviceFPCapabilityFlags) (answer, error) {
	return value(bit(f, ur.DeviceFPCapabilityFlagDenorm, cl.FPDenorm) |
		bit(f, ur.DeviceFPCapabilityFlagInfNaN, cl.FPInfNaN) |
		bit(f, ur.DeviceFPCapabilityFlagRoundToNearest, cl.FPRoundToNearest) |
		bit(f, ur.DeviceFPCapabilityFlagRoundToZero, cl.FPRoundToZero) |
		bit(f, ur.DeviceFPCapabilityFlagRoundToInf, cl.FPRoundToInf) |
		bit(f, ur.DeviceFPCapabilityFlagFMA, cl.FPFMA) |
		bit(f, ur.DeviceFPCapabilityFlagSoftFloat, cl.FPSoftFloat) |
		bit(f, ur.DeviceFPCapabilityFlagCorrectlyRoundedDivideSqrt, cl.FPCorrectlyRoundedDivideSqrt))
}

func atomics(orders ur.MemoryOrderCapabilityFlags, scopes ur.MemoryScopeCapabilityFlags) uint64 {
	return bit(orders, ur.MemoryOrderCapabilityFlagRelaxed, cl.DeviceAtomicOrderRelaxed) |
		bit(orders, ur.MemoryOrderCapabilityFlagAcqRel, cl.DeviceAtomicOrderAcqRel) |
		bit(orders, ur.MemoryOrderCapabilityFlagSeqCst, cl.DeviceAtomicOrderSeqCst) |
		bit(scopes, ur.MemoryScopeCapabilityFlagWorkItem, cl.DeviceAtomicScopeWorkItem) |
		bit(scopes, ur.MemoryScopeCapabilityFlagWorkGroup, cl.DeviceAtomicScopeWorkGroup) |
		bit(scopes, ur.MemoryScopeCapabilityFlagDevice, cl.DeviceAtomicScopeDevice) |
		bit(scopes, ur.MemoryScopeCapabilityFlagSystem, cl.DeviceAtomicScopeAllDevices)
}

func partitionWays(ways []ur.DevicePartition) (answer, error) {
	var known []uint64
	for _, way := range ways {
		if way != ur.DevicePartitionByCslice {
			known = append(known, uint64(way))
		}
	}
	if known == nil {
		return value(uint64(0))
	}
	return array(known)
}

func subGroupSizes(sizes []uint32) (answer, error) {
	wide := make([]int, len(sizes))
	for i, size := range sizes {
		wide[i] = int(size)
	}
	return array(wide)
}

// languages splits a list such as "SPIR-V_1.0 SPIR-V_1.1".
func languages(all string) (answer, error) {
	var split []nameVersion
	for language := range strings.FieldsSeq(all) {
		name, number, _ := strings.Cut(language, "_")
		var major, minor uint32
		if _, err := fmt.Sscanf(number, "%d.%d", &major, &minor); err == nil {
			split = append(split, versioned(version(major, minor), name)...)
		}
	}
	return array(split)
}
