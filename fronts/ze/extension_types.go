package ze

// The extension structs, which C chains to another by its pNext. In Go each is a field at the
// end of that other struct: a pointer, which may be nil, in an input, and a value in an output.

// DriverMemoryFreePolicyExtFlags is ze_driver_memory_free_policy_ext_flags_t.
type DriverMemoryFreePolicyExtFlags uint32

// A free may wait for the commands that use the memory, or leave it to them until they end.
const (
	DriverMemoryFreePolicyExtFlagBlockingFree DriverMemoryFreePolicyExtFlags = 1 << iota
	DriverMemoryFreePolicyExtFlagDeferFree
)

// DriverMemoryFreeExtProperties is ze_driver_memory_free_ext_properties_t.
type DriverMemoryFreeExtProperties struct {
	FreePolicies DriverMemoryFreePolicyExtFlags
}

// DeviceIPVersionExt is ze_device_ip_version_ext_t.
type DeviceIPVersionExt struct{ IPVersion uint32 }

// EUCountExt is ze_eu_count_ext_t.
type EUCountExt struct{ NumTotalEUs uint32 }

// DeviceMemoryExtType is ze_device_memory_ext_type_t.
type DeviceMemoryExtType uint32

// DeviceMemoryExtTypeDDR is the type of every device's memory.
const DeviceMemoryExtTypeDDR DeviceMemoryExtType = 2

// DeviceMemoryExtProperties is ze_device_memory_ext_properties_t. The bandwidths are not known.
type DeviceMemoryExtProperties struct {
	Type                                         DeviceMemoryExtType
	PhysicalSize                                 uint64
	ReadBandwidth, WriteBandwidth, BandwidthUnit uint32
}

// DeviceCacheLineSizeExt is ze_device_cache_line_size_ext_t.
type DeviceCacheLineSizeExt struct{ CacheLineSize int }

// KernelMaxGroupSizePropertiesExt is ze_kernel_max_group_size_properties_ext_t.
type KernelMaxGroupSizePropertiesExt struct{ MaxGroupSize uint32 }

// KernelPreferredGroupSizeProperties is ze_kernel_preferred_group_size_properties_t.
type KernelPreferredGroupSizeProperties struct{ PreferredMultiple uint32 }

// EventPoolCounterBasedExpDesc is ze_event_pool_counter_based_exp_desc_t, which makes a pool's
// events counter-based. It takes only the flags that name kinds of list.
type EventPoolCounterBasedExpDesc struct{ Flags EventCounterBasedFlags }

// RelaxedAllocationLimitsExtFlags is ze_relaxed_allocation_limits_ext_flags_t.
type RelaxedAllocationLimitsExtFlags uint32

// RelaxedAllocationLimitsExtFlagMaxSize lets an allocation be larger than [DeviceProperties.MaxMemAllocSize].
const RelaxedAllocationLimitsExtFlagMaxSize RelaxedAllocationLimitsExtFlags = 1

// RelaxedAllocationLimitsExtDesc is ze_relaxed_allocation_limits_ext_desc_t. Shared memory takes it
// from the device's descriptor.
type RelaxedAllocationLimitsExtDesc struct {
	Flags RelaxedAllocationLimitsExtFlags
}

// RelaxedAllocationLimitsExpDesc is ze_relaxed_allocation_limits_exp_desc_t, the older form of
// [RelaxedAllocationLimitsExtDesc].
type RelaxedAllocationLimitsExpDesc struct {
	Flags RelaxedAllocationLimitsExtFlags
}

// SysmanDeviceExtProperties is zes_device_ext_properties_t.
type SysmanDeviceExtProperties struct {
	UUID  [16]byte
	Type  DeviceType
	Flags DevicePropertyFlags
}
