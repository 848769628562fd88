package ze

import "github.com/urmock/urmock/ur"

// API has a method for each entry point that is covered, named as in C without "ze".
// Slices replace counts and pointers, outputs are results, and an optional handle is
// zero when absent. Errors are [Result] values.
type API interface {
	DeviceAPI
	MemoryAPI
	CommandAPI
	SynchronizationAPI
	ImageAPI
	ModuleAPI
	SysmanAPI
}

// DeviceAPI covers drivers, devices and contexts.
type DeviceAPI interface {
	Init(flags InitFlags) error
	InitDrivers(desc *InitDriverTypeDesc) (drivers []Driver, err error)
	DriverGet() (drivers []Driver, err error)
	DriverGetApiVersion(driver Driver) (version Version, err error)
	DriverGetProperties(driver Driver) (properties DriverProperties, err error)
	DriverGetExtensionProperties(driver Driver) (extensions []Extension, err error)
	DriverGetIpcProperties(driver Driver) (properties DriverIPCProperties, err error)
	DriverGetDefaultContext(driver Driver) (context Context, err error)

	DeviceGet(driver Driver) (devices []Device, err error)
	DeviceGetSubDevices(device Device) (subDevices []Device, err error)
	// DeviceGetRootDevice returns the null handle for a device that is no tile.
	DeviceGetRootDevice(device Device) (root Device, err error)
	DeviceGetProperties(device Device) (properties DeviceProperties, err error)
	DeviceGetComputeProperties(device Device) (properties DeviceComputeProperties, err error)
	DeviceGetModuleProperties(device Device) (properties DeviceModuleProperties, err error)
	DeviceGetCommandQueueGroupProperties(device Device) (groups []CommandQueueGroupProperties, err error)
	DeviceGetMemoryProperties(device Device) (memories []DeviceMemoryProperties, err error)
	DeviceGetMemoryAccessProperties(device Device) (properties DeviceMemoryAccessProperties, err error)
	DeviceGetCacheProperties(device Device) (caches []DeviceCacheProperties, err error)
	DeviceGetImageProperties(device Device) (properties DeviceImageProperties, err error)
	DeviceGetExternalMemoryProperties(device Device) (properties DeviceExternalMemoryProperties, err error)
	DevicePciGetPropertiesExt(device Device) (properties PCIExtProperties, err error)
	DeviceGetP2PProperties(device, peer Device) (properties DeviceP2PProperties, err error)
	DeviceCanAccessPeer(device, peer Device) (can bool, err error)
	DeviceGetStatus(device Device) error
	DeviceSynchronize(device Device) error
	DeviceGetGlobalTimestamps(device Device) (hostTimestamp, deviceTimestamp uint64, err error)

	ContextCreate(driver Driver, desc *ContextDesc) (context Context, err error)
	ContextCreateEx(driver Driver, desc *ContextDesc, devices []Device) (context Context, err error)
	ContextDestroy(context Context) error
	ContextGetStatus(context Context) error
}

// MemoryAPI covers allocations and virtual memory.
type MemoryAPI interface {
	MemAllocShared(context Context, deviceDesc *DeviceMemAllocDesc, hostDesc *HostMemAllocDesc, size, alignment int, device Device) (ptr ur.Ptr, err error)
	MemAllocDevice(context Context, desc *DeviceMemAllocDesc, size, alignment int, device Device) (ptr ur.Ptr, err error)
	MemAllocHost(context Context, desc *HostMemAllocDesc, size, alignment int) (ptr ur.Ptr, err error)
	MemFree(context Context, ptr ur.Ptr) error
	MemFreeExt(context Context, desc *MemoryFreeExtDesc, ptr ur.Ptr) error
	MemGetAllocProperties(context Context, ptr ur.Ptr) (properties MemoryAllocationProperties, device Device, err error)
	MemGetAddressRange(context Context, ptr ur.Ptr) (base ur.Ptr, size int, err error)
	ContextMakeMemoryResident(context Context, device Device, ptr ur.Ptr, size int) error
	ContextEvictMemory(context Context, device Device, ptr ur.Ptr, size int) error

	VirtualMemQueryPageSize(context Context, device Device, size int) (pageSize int, err error)
	VirtualMemReserve(context Context, start ur.Ptr, size int) (ptr ur.Ptr, err error)
	VirtualMemFree(context Context, ptr ur.Ptr, size int) error
	PhysicalMemCreate(context Context, device Device, desc *PhysicalMemDesc) (memory PhysicalMem, err error)
	PhysicalMemDestroy(context Context, memory PhysicalMem) error
	VirtualMemMap(context Context, ptr ur.Ptr, size int, memory PhysicalMem, offset int, access MemoryAccessAttribute) error
	VirtualMemUnmap(context Context, ptr ur.Ptr, size int) error
	VirtualMemSetAccessAttribute(context Context, ptr ur.Ptr, size int, access MemoryAccessAttribute) error
	// VirtualMemGetAccessAttribute returns the first page's access, and how many bytes from there have it.
	VirtualMemGetAccessAttribute(context Context, ptr ur.Ptr, size int) (access MemoryAccessAttribute, length int, err error)
}

// CommandAPI covers command queues and command lists.
type CommandAPI interface {
	CommandQueueCreate(context Context, device Device, desc *CommandQueueDesc) (queue CommandQueue, err error)
	CommandQueueDestroy(queue CommandQueue) error
	CommandQueueExecuteCommandLists(queue CommandQueue, lists []CommandList, fence Fence) error
	CommandQueueSynchronize(queue CommandQueue, timeout uint64) error
	CommandQueueGetOrdinal(queue CommandQueue) (ordinal uint32, err error)
	CommandQueueGetIndex(queue CommandQueue) (index uint32, err error)

	CommandListCreate(context Context, device Device, desc *CommandListDesc) (list CommandList, err error)
	CommandListCreateImmediate(context Context, device Device, desc *CommandQueueDesc) (list CommandList, err error)
	CommandListDestroy(list CommandList) error
	CommandListClose(list CommandList) error
	CommandListReset(list CommandList) error
	CommandListHostSynchronize(list CommandList, timeout uint64) error
	CommandListImmediateAppendCommandListsExp(list CommandList, lists []CommandList, signal Event, waits []Event) error
	CommandListGetDeviceHandle(list CommandList) (device Device, err error)
	CommandListGetContextHandle(list CommandList) (context Context, err error)
	CommandListGetOrdinal(list CommandList) (ordinal uint32, err error)
	CommandListImmediateGetIndex(list CommandList) (index uint32, err error)
	CommandListIsImmediate(list CommandList) (isImmediate bool, err error)

	CommandListAppendBarrier(list CommandList, signal Event, waits []Event) error
	CommandListAppendMemoryRangesBarrier(list CommandList, sizes []int, ranges []ur.Ptr, signal Event, waits []Event) error
	CommandListAppendMemoryCopy(list CommandList, dst, src ur.Ptr, size int, signal Event, waits []Event) error
	CommandListAppendMemoryFill(list CommandList, ptr ur.Ptr, pattern []byte, size int, signal Event, waits []Event) error
	CommandListAppendMemoryCopyRegion(list CommandList, dst ur.Ptr, dstRegion *CopyRegion, dstPitch, dstSlicePitch uint32,
		src ur.Ptr, srcRegion *CopyRegion, srcPitch, srcSlicePitch uint32, signal Event, waits []Event) error
	CommandListAppendMemoryPrefetch(list CommandList, ptr ur.Ptr, size int) error
	CommandListAppendMemAdvise(list CommandList, device Device, ptr ur.Ptr, size int, advice uint32) error
	CommandListAppendSignalEvent(list CommandList, event Event) error
	CommandListAppendWaitOnEvents(list CommandList, events []Event) error
	CommandListAppendEventReset(list CommandList, event Event) error
	CommandListAppendLaunchKernel(list CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error
	CommandListAppendLaunchCooperativeKernel(list CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error
	CommandListAppendLaunchKernelWithParameters(list CommandList, kernel Kernel, groups *GroupCount, cooperative bool, signal Event, waits []Event) error
	CommandListAppendLaunchKernelWithArguments(list CommandList, kernel Kernel, groups GroupCount, size GroupSize, arguments Arguments,
		cooperative bool, signal Event, waits []Event) error
	CommandListAppendHostFunction(list CommandList, task func(), signal Event, waits []Event) error
	CommandListAppendWriteGlobalTimestamp(list CommandList, dst ur.Ptr, signal Event, waits []Event) error
	// CommandListAppendQueryKernelTimestamps packs the results if there are no offsets.
	CommandListAppendQueryKernelTimestamps(list CommandList, events []Event, dst ur.Ptr, offsets []int, signal Event, waits []Event) error
}

// SynchronizationAPI covers events and fences. A timeout is in virtual nanoseconds,
// or is [Forever]; a wait or query that finds no signal returns [NotReady].
type SynchronizationAPI interface {
	EventPoolCreate(context Context, desc *EventPoolDesc, devices []Device) (pool EventPool, err error)
	EventPoolDestroy(pool EventPool) error
	EventPoolGetContextHandle(pool EventPool) (context Context, err error)
	EventPoolGetFlags(pool EventPool) (flags EventPoolFlags, err error)
	EventCreate(pool EventPool, desc *EventDesc) (event Event, err error)
	EventCounterBasedCreate(context Context, device Device, desc *EventCounterBasedDesc) (event Event, err error)
	EventDestroy(event Event) error
	EventHostSignal(event Event) error
	EventHostSynchronize(event Event, timeout uint64) error
	EventQueryStatus(event Event) error
	EventHostReset(event Event) error
	EventQueryKernelTimestamp(event Event) (timestamps KernelTimestampResult, err error)
	EventGetEventPool(event Event) (pool EventPool, err error)
	EventGetSignalScope(event Event) (scope uint32, err error)
	EventGetWaitScope(event Event) (scope uint32, err error)

	FenceCreate(queue CommandQueue, desc *FenceDesc) (fence Fence, err error)
	FenceDestroy(fence Fence) error
	FenceHostSynchronize(fence Fence, timeout uint64) error
	FenceQueryStatus(fence Fence) error
	FenceReset(fence Fence) error
}

// ImageAPI covers images and samplers. A nil region is the whole image, and texels in
// memory are packed unless a pitch says otherwise.
type ImageAPI interface {
	ImageGetProperties(device Device, desc *ImageDesc) (properties ImageProperties, err error)
	ImageCreate(context Context, device Device, desc *ImageDesc) (image Image, err error)
	ImageDestroy(image Image) error
	ContextMakeImageResident(context Context, device Device, image Image) error
	ContextEvictImage(context Context, device Device, image Image) error

	CommandListAppendImageCopy(list CommandList, dst, src Image, signal Event, waits []Event) error
	CommandListAppendImageCopyRegion(list CommandList, dst, src Image, dstRegion, srcRegion *ImageRegion, signal Event, waits []Event) error
	CommandListAppendImageCopyToMemory(list CommandList, dst ur.Ptr, src Image, region *ImageRegion, signal Event, waits []Event) error
	CommandListAppendImageCopyFromMemory(list CommandList, dst Image, src ur.Ptr, region *ImageRegion, signal Event, waits []Event) error
	CommandListAppendImageCopyToMemoryExt(list CommandList, dst ur.Ptr, src Image, region *ImageRegion, rowPitch, slicePitch uint32,
		signal Event, waits []Event) error
	CommandListAppendImageCopyFromMemoryExt(list CommandList, dst Image, src ur.Ptr, region *ImageRegion, rowPitch, slicePitch uint32,
		signal Event, waits []Event) error

	SamplerCreate(context Context, device Device, desc *SamplerDesc) (sampler Sampler, err error)
	SamplerDestroy(sampler Sampler) error
}

// ModuleAPI covers modules and kernels.
type ModuleAPI interface {
	// ModuleCreate returns a log, which the caller destroys, only if wantLog is set.
	// It does so when the build fails too.
	ModuleCreate(context Context, device Device, desc *ModuleDesc, wantLog bool) (module Module, log ModuleBuildLog, err error)
	ModuleDestroy(module Module) error
	ModuleDynamicLink(modules []Module, wantLog bool) (log ModuleBuildLog, err error)
	ModuleGetNativeBinary(module Module) (binary []byte, err error)
	ModuleGetGlobalPointer(module Module, name string) (size int, ptr ur.Ptr, err error)
	ModuleGetKernelNames(module Module) (names []string, err error)
	ModuleGetProperties(module Module) (properties ModuleProperties, err error)
	ModuleBuildLogDestroy(log ModuleBuildLog) error
	ModuleBuildLogGetString(log ModuleBuildLog) (text string, err error)

	KernelCreate(module Module, desc *KernelDesc) (kernel Kernel, err error)
	KernelDestroy(kernel Kernel) error
	KernelSetGroupSize(kernel Kernel, x, y, z uint32) error
	KernelSuggestGroupSize(kernel Kernel, globalX, globalY, globalZ uint32) (x, y, z uint32, err error)
	KernelSuggestMaxCooperativeGroupCount(kernel Kernel) (count uint32, err error)
	// KernelSetArgumentValue takes a value of size bytes, such as [PointerArgument] or
	// [HandleArgument] gives. A nil value asks for that much local memory, or is the null pointer.
	KernelSetArgumentValue(kernel Kernel, index uint32, size int, value []byte) error
	KernelSetGlobalOffsetExp(kernel Kernel, x, y, z uint32) error
	KernelSetIndirectAccess(kernel Kernel, flags uint32) error
	KernelGetIndirectAccess(kernel Kernel) (flags uint32, err error)
	KernelGetProperties(kernel Kernel) (properties KernelProperties, err error)
	KernelGetName(kernel Kernel) (name string, err error)
	KernelGetSourceAttributes(kernel Kernel) (attributes string, err error)
	KernelSetCacheConfig(kernel Kernel, flags uint32) error
}

// SysmanAPI covers system management. Each method has "Sysman" in place of "zes".
type SysmanAPI interface {
	SysmanInit(flags uint32) error
	SysmanDriverGet() (drivers []Driver, err error)
	SysmanDriverGetExtensionProperties(driver Driver) (extensions []Extension, err error)
	SysmanDriverGetDeviceByUuidExp(driver Driver, uuid [16]byte) (device Device, onSubdevice bool, subdeviceID uint32, err error)
	SysmanDeviceGet(driver Driver) (devices []Device, err error)
	SysmanDeviceGetSubDevicePropertiesExp(device Device) (subDevices []SysmanSubdeviceExpProperties, err error)

	SysmanDeviceGetProperties(device Device) (properties SysmanDeviceProperties, err error)
	SysmanDeviceGetState(device Device) (state SysmanDeviceState, err error)
	SysmanDevicePciGetProperties(device Device) (properties PCIProperties, err error)
	SysmanDeviceEnumMemoryModules(device Device) (memories []Memory, err error)
	SysmanDeviceEnumTemperatureSensors(device Device) (sensors []Sensor, err error)
	SysmanDeviceEnumFans(device Device) (fans []Component, err error)
	SysmanDeviceEnumFrequencyDomains(device Device) (domains []Component, err error)
	SysmanDeviceEnumPowerDomains(device Device) (domains []Component, err error)
	SysmanDeviceEnumEngineGroups(device Device) (groups []Component, err error)
	SysmanMemoryGetProperties(memory Memory) (properties MemProperties, err error)
	SysmanMemoryGetState(memory Memory) (state MemState, err error)
	SysmanTemperatureGetProperties(sensor Sensor) (properties TempProperties, err error)
	SysmanTemperatureGetState(sensor Sensor) (celsius float64, err error)
}
