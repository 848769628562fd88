package ze

import (
	"math"

	"github.com/urmock/urmock/ur"
)

// The structs have the fields of their C namesakes, in order, without stype and pNext. Those
// after them are extension structs.

// Forever is the timeout with no limit.
const Forever uint64 = math.MaxUint64

// Version holds a major version in its upper half, and a minor one in its lower.
type Version uint32

// APIVersion is the version of Level Zero that the driver has.
const APIVersion Version = 1<<16 | 17

// InitFlags is ze_init_flags_t.
type InitFlags uint32

// The kinds of driver to start.
const (
	InitFlagGPUOnly InitFlags = 1 << iota
	InitFlagVPUOnly
)

// InitDriverTypeFlags is ze_init_driver_type_flags_t.
type InitDriverTypeFlags uint32

// The kinds of driver to list. A value with every bit set lists all kinds.
const (
	InitDriverTypeFlagGPU InitDriverTypeFlags = 1 << iota
	InitDriverTypeFlagNPU
)

// InitDriverTypeDesc is ze_init_driver_type_desc_t.
type InitDriverTypeDesc struct{ Flags InitDriverTypeFlags }

// DriverIPCProperties is ze_driver_ipc_properties_t.
type DriverIPCProperties struct{ Flags uint32 }

// DriverProperties is ze_driver_properties_t.
type DriverProperties struct {
	UUID          [16]byte
	DriverVersion uint32

	MemoryFree DriverMemoryFreeExtProperties
}

// Extension is ze_driver_extension_properties_t.
type Extension struct {
	Name    string
	Version Version
}

// DeviceType is ze_device_type_t.
type DeviceType uint32

// DeviceTypeGPU is the type of every device that a driver lists.
const DeviceTypeGPU DeviceType = 1

// DevicePropertyFlags is ze_device_property_flags_t.
type DevicePropertyFlags uint32

// What a device may be or have.
const (
	DevicePropertyFlagIntegrated DevicePropertyFlags = 1 << iota
	DevicePropertyFlagSubdevice
	DevicePropertyFlagECC
)

// DeviceProperties is ze_device_properties_t. The timer's resolution is in nanoseconds.
type DeviceProperties struct {
	Type                                               DeviceType
	VendorID, DeviceID                                 uint32
	Flags                                              DevicePropertyFlags
	SubdeviceID, CoreClockRate                         uint32
	MaxMemAllocSize                                    uint64
	MaxHardwareContexts, MaxCommandQueuePriority       uint32
	NumThreadsPerEU, PhysicalEUSimdWidth               uint32
	NumEUsPerSubslice, NumSubslicesPerSlice, NumSlices uint32
	TimerResolution                                    uint64
	TimestampValidBits, KernelTimestampValidBits       uint32
	UUID                                               [16]byte
	Name                                               string

	IP  DeviceIPVersionExt
	EUs EUCountExt
}

// DeviceComputeProperties is ze_device_compute_properties_t.
type DeviceComputeProperties struct {
	MaxTotalGroupSize                              uint32
	MaxGroupSizeX, MaxGroupSizeY, MaxGroupSizeZ    uint32
	MaxGroupCountX, MaxGroupCountY, MaxGroupCountZ uint32
	MaxSharedLocalMemory, NumSubGroupSizes         uint32
	SubGroupSizes                                  [8]uint32
}

// DeviceModuleFlags is ze_device_module_flags_t.
type DeviceModuleFlags uint32

// What a device's kernels may use.
const (
	DeviceModuleFlagFP16 DeviceModuleFlags = 1 << iota
	DeviceModuleFlagFP64
	DeviceModuleFlagInt64Atomics
)

// DeviceFPFlags is ze_device_fp_flags_t.
type DeviceFPFlags uint32

// What a device's floating-point arithmetic has.
const (
	DeviceFPFlagDenorm DeviceFPFlags = 1 << iota
	DeviceFPFlagInfNaN
	DeviceFPFlagRoundToNearest
	DeviceFPFlagRoundToZero
	DeviceFPFlagRoundToInf
	DeviceFPFlagFMA
	DeviceFPFlagRoundedDivideSqrt
	DeviceFPFlagSoftFloat
)

// DeviceModuleProperties is ze_device_module_properties_t.
type DeviceModuleProperties struct {
	SPIRVVersionSupported              Version
	Flags                              DeviceModuleFlags
	FP16Flags, FP32Flags, FP64Flags    DeviceFPFlags
	MaxArgumentsSize, PrintfBufferSize uint32
	NativeKernelSupported              [16]byte
}

// CommandQueueGroupPropertyFlags is ze_command_queue_group_property_flags_t.
type CommandQueueGroupPropertyFlags uint32

// What the queues of a group can run.
const (
	CommandQueueGroupPropertyFlagCompute CommandQueueGroupPropertyFlags = 1 << iota
	CommandQueueGroupPropertyFlagCopy
	CommandQueueGroupPropertyFlagCooperativeKernels
)

// CommandQueueGroupProperties is ze_command_queue_group_properties_t.
type CommandQueueGroupProperties struct {
	Flags                    CommandQueueGroupPropertyFlags
	MaxMemoryFillPatternSize int
	NumQueues                uint32
}

// DeviceMemoryProperties is ze_device_memory_properties_t.
type DeviceMemoryProperties struct {
	Flags, MaxClockRate, MaxBusWidth uint32
	TotalSize                        uint64
	Name                             string

	Ext DeviceMemoryExtProperties
}

// DeviceMemoryAccessProperties is ze_device_memory_access_properties_t, whose flags are UR's.
type DeviceMemoryAccessProperties struct {
	HostAllocCapabilities, DeviceAllocCapabilities ur.DeviceUSMAccessCapabilityFlags
	SharedSingleDeviceAllocCapabilities            ur.DeviceUSMAccessCapabilityFlags
	SharedCrossDeviceAllocCapabilities             ur.DeviceUSMAccessCapabilityFlags
	SharedSystemAllocCapabilities                  ur.DeviceUSMAccessCapabilityFlags
}

// DeviceCacheProperties is ze_device_cache_properties_t.
type DeviceCacheProperties struct {
	Flags     uint32
	CacheSize int

	Line DeviceCacheLineSizeExt
}

// DeviceExternalMemoryProperties is ze_device_external_memory_properties_t.
type DeviceExternalMemoryProperties struct {
	MemoryAllocationImportTypes, MemoryAllocationExportTypes uint32
	ImageImportTypes, ImageExportTypes                       uint32
}

// PCISpeedExt is ze_pci_speed_ext_t, where -1 means unknown.
type PCISpeedExt struct {
	GenVersion, Width int32
	MaxBandwidth      int64
}

// PCIExtProperties is ze_pci_ext_properties_t.
type PCIExtProperties struct {
	Address  PCIAddress
	MaxSpeed PCISpeedExt
}

// DeviceP2PPropertyFlags is ze_device_p2p_property_flags_t.
type DeviceP2PPropertyFlags uint32

// What a device may do to a peer's memory.
const (
	DeviceP2PPropertyFlagAccess DeviceP2PPropertyFlags = 1 << iota
	DeviceP2PPropertyFlagAtomics
)

// DeviceP2PProperties is ze_device_p2p_properties_t.
type DeviceP2PProperties struct{ Flags DeviceP2PPropertyFlags }

// ContextDesc is ze_context_desc_t.
type ContextDesc struct{ Flags uint32 }

// DeviceMemAllocDesc is ze_device_mem_alloc_desc_t. Its flags are hints.
type DeviceMemAllocDesc struct {
	Flags, Ordinal   uint32
	RelaxedLimits    *RelaxedAllocationLimitsExtDesc
	RelaxedLimitsExp *RelaxedAllocationLimitsExpDesc
}

// HostMemAllocDesc is ze_host_mem_alloc_desc_t. Its flags are hints.
type HostMemAllocDesc struct {
	Flags            uint32
	RelaxedLimits    *RelaxedAllocationLimitsExtDesc
	RelaxedLimitsExp *RelaxedAllocationLimitsExpDesc
}

// MemoryFreeExtDesc is ze_memory_free_ext_desc_t. With no policy, the free is as that of MemFree.
type MemoryFreeExtDesc struct {
	FreePolicy DriverMemoryFreePolicyExtFlags
}

// MemoryType is ze_memory_type_t.
type MemoryType uint32

// The kinds of memory.
const (
	MemoryTypeUnknown MemoryType = iota
	MemoryTypeHost
	MemoryTypeDevice
	MemoryTypeShared
)

// MemoryAllocationProperties is ze_memory_allocation_properties_t.
type MemoryAllocationProperties struct {
	Type         MemoryType
	ID, PageSize uint64
}

// CommandQueueFlags is ze_command_queue_flags_t.
type CommandQueueFlags uint32

// CommandListFlags is ze_command_list_flags_t.
type CommandListFlags uint32

// These make a list, immediate or not, run its commands one after another. The other flags are hints.
const (
	CommandQueueFlagInOrder CommandQueueFlags = 1 << 1
	CommandListFlagInOrder  CommandListFlags  = 1 << 3
)

// CommandQueueMode is ze_command_queue_mode_t.
type CommandQueueMode uint32

// In synchronous mode a submission returns once it has run.
const (
	CommandQueueModeDefault CommandQueueMode = iota
	CommandQueueModeSynchronous
	CommandQueueModeAsynchronous
)

// CommandQueueDesc is ze_command_queue_desc_t.
type CommandQueueDesc struct {
	Ordinal, Index uint32
	Flags          CommandQueueFlags
	Mode           CommandQueueMode
	Priority       uint32
}

// CommandListDesc is ze_command_list_desc_t.
type CommandListDesc struct {
	CommandQueueGroupOrdinal uint32
	Flags                    CommandListFlags
}

// CopyRegion is ze_copy_region_t. A depth of zero makes it two-dimensional.
type CopyRegion struct{ OriginX, OriginY, OriginZ, Width, Height, Depth uint32 }

// GroupCount is ze_group_count_t.
type GroupCount struct{ GroupCountX, GroupCountY, GroupCountZ uint32 }

// GroupSize is ze_group_size_t.
type GroupSize struct{ GroupSizeX, GroupSizeY, GroupSizeZ uint32 }

// EventPoolFlags is ze_event_pool_flags_t.
type EventPoolFlags uint32

// What a pool's events are for.
const (
	EventPoolFlagHostVisible EventPoolFlags = 1 << iota
	EventPoolFlagIPC
	EventPoolFlagKernelTimestamp
	EventPoolFlagKernelMappedTimestamp
)

// EventPoolDesc is ze_event_pool_desc_t.
type EventPoolDesc struct {
	Flags EventPoolFlags
	Count uint32

	CounterBased *EventPoolCounterBasedExpDesc
}

// EventDesc is ze_event_desc_t. Its scopes have no effect, as the device has no cache to flush.
type EventDesc struct{ Index, Signal, Wait uint32 }

// KernelTimestampData is ze_kernel_timestamp_data_t.
type KernelTimestampData struct{ KernelStart, KernelEnd uint64 }

// KernelTimestampResult is ze_kernel_timestamp_result_t.
type KernelTimestampResult struct{ Global, Context KernelTimestampData }

// FenceFlags is ze_fence_flags_t.
type FenceFlags uint32

// FenceFlagSignaled makes a fence start signaled.
const FenceFlagSignaled FenceFlags = 1

// FenceDesc is ze_fence_desc_t.
type FenceDesc struct{ Flags FenceFlags }

// ModuleFormat is ze_module_format_t.
type ModuleFormat uint32

// The native format is what ModuleGetNativeBinary gives.
const (
	ModuleFormatILSPIRV ModuleFormat = iota
	ModuleFormatNative
)

// ModuleDesc says what a module is made from.
type ModuleDesc struct {
	Format ModuleFormat
	// Input is SPIR-V, a native binary, or any other bytes for the mock's Go kernels.
	Input      []byte
	BuildFlags string
	Constants  []ur.SpecializationConstantInfo

	// Parts, if there are any, are linked into one module and take the place of the three
	// fields above. They are C's ze_module_program_exp_desc_t.
	Parts []ModulePart
}

// ModulePart is one of several inputs of a module.
type ModulePart struct {
	Input      []byte
	BuildFlags string
	Constants  []ur.SpecializationConstantInfo
}

// ModulePropertyFlagImports marks a module that must be linked to others before it has kernels.
const ModulePropertyFlagImports uint32 = 1

// ModuleProperties is ze_module_properties_t.
type ModuleProperties struct{ Flags uint32 }

// KernelDesc is ze_kernel_desc_t. Its flags are hints.
type KernelDesc struct {
	Flags      uint32
	KernelName string
}

// KernelProperties is ze_kernel_properties_t.
type KernelProperties struct {
	NumKernelArgs                                              uint32
	RequiredGroupSizeX, RequiredGroupSizeY, RequiredGroupSizeZ uint32
	RequiredNumSubGroups, RequiredSubgroupSize                 uint32
	MaxSubgroupSize, MaxNumSubgroups                           uint32
	LocalMemSize, PrivateMemSize, SpillMemSize                 uint32
	UUID                                                       [32]byte

	MaxGroup       KernelMaxGroupSizePropertiesExt
	PreferredGroup KernelPreferredGroupSizeProperties
}
