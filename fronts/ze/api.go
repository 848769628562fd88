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
	DriverGet() (drivers []Driver, err error)
	DriverGetApiVersion(driver Driver) (version Version, err error)
	DriverGetProperties(driver Driver) (properties DriverProperties, err error)
	DriverGetExtensionProperties(driver Driver) (extensions []Extension, err error)

	DeviceGet(driver Driver) (devices []Device, err error)
	DeviceGetSubDevices(device Device) (subDevices []Device, err error)
	DeviceGetProperties(device Device) (properties DeviceProperties, err error)
	DeviceGetComputeProperties(device Device) (properties DeviceComputeProperties, err error)
	DeviceGetModuleProperties(device Device) (properties DeviceModuleProperties, err error)
	DeviceGetCommandQueueGroupProperties(device Device) (groups []CommandQueueGroupProperties, err error)
	DeviceGetMemoryProperties(device Device) (memories []DeviceMemoryProperties, err error)
	DeviceGetMemoryAccessProperties(device Device) (properties DeviceMemoryAccessProperties, err error)
	DeviceGetCacheProperties(device Device) (caches []DeviceCacheProperties, err error)
	DeviceGetImageProperties(device Device) (properties DeviceImageProperties, err error)
	DeviceGetP2PProperties(device, peer Device) (properties DeviceP2PProperties, err error)
	DeviceCanAccessPeer(device, peer Device) (can bool, err error)
	DeviceGetStatus(device Device) error
	DeviceGetGlobalTimestamps(device Device) (hostTimestamp, deviceTimestamp uint64, err error)

	ContextCreate(driver Driver, desc *ContextDesc) (context Context, err error)
	ContextCreateEx(driver Driver, desc *ContextDesc, devices []Device) (context Context, err error)
	ContextDestroy(context Context) error
	ContextGetStatus(context Context) error
}

// MemoryAPI covers allocations.
type MemoryAPI interface {
	MemAllocShared(context Context, deviceDesc *DeviceMemAllocDesc, hostDesc *HostMemAllocDesc, size, alignment int, device Device) (ptr ur.Ptr, err error)
	MemAllocDevice(context Context, desc *DeviceMemAllocDesc, size, alignment int, device Device) (ptr ur.Ptr, err error)
	MemAllocHost(context Context, desc *HostMemAllocDesc, size, alignment int) (ptr ur.Ptr, err error)
	MemFree(context Context, ptr ur.Ptr) error
	MemGetAllocProperties(context Context, ptr ur.Ptr) (properties MemoryAllocationProperties, device Device, err error)
	MemGetAddressRange(context Context, ptr ur.Ptr) (base ur.Ptr, size int, err error)
	ContextMakeMemoryResident(context Context, device Device, ptr ur.Ptr, size int) error
	ContextEvictMemory(context Context, device Device, ptr ur.Ptr, size int) error
}

// CommandAPI covers command queues and command lists.
type CommandAPI interface {
	CommandQueueCreate(context Context, device Device, desc *CommandQueueDesc) (queue CommandQueue, err error)
	CommandQueueDestroy(queue CommandQueue) error
	CommandQueueExecuteCommandLists(queue CommandQueue, lists []CommandList, fence Fence) error
	CommandQueueSynchronize(queue CommandQueue, timeout uint64) error

	CommandListCreate(context Context, device Device, desc *CommandListDesc) (list CommandList, err error)
	CommandListCreateImmediate(context Context, device Device, desc *CommandQueueDesc) (list CommandList, err error)
	CommandListDestroy(list CommandList) error
	CommandListClose(list CommandList) error
	CommandListReset(list CommandList) error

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
}

// SynchronizationAPI covers events and fences. A timeout is in virtual nanoseconds,
// or is [Forever]; a wait or query that finds no signal returns [NotReady].
type SynchronizationAPI interface {
	EventPoolCreate(context Context, desc *EventPoolDesc, devices []Device) (pool EventPool, err error)
	EventPoolDestroy(pool EventPool) error
	EventCreate(pool EventPool, desc *EventDesc) (event Event, err error)
	EventDestroy(event Event) error
	EventHostSignal(event Event) error
	EventHostSynchronize(event Event, timeout uint64) error
	EventQueryStatus(event Event) error
	EventHostReset(event Event) error
	EventQueryKernelTimestamp(event Event) (timestamps KernelTimestampResult, err error)

	FenceCreate(queue CommandQueue, desc *FenceDesc) (fence Fence, err error)
	FenceDestroy(fence Fence) error
	FenceHostSynchronize(fence Fence, timeout uint64) error
	FenceQueryStatus(fence Fence) error
	FenceReset(fence Fence) error
}

// ImageAPI covers images and samplers. A nil region is the whole image, and texels in
// memory are packed.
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

	SamplerCreate(context Context, device Device, desc *SamplerDesc) (sampler Sampler, err error)
	SamplerDestroy(sampler Sampler) error
}

// ModuleAPI covers modules and kernels.
type ModuleAPI interface {
	// ModuleCreate returns a log, which the caller destroys, only if wantLog is set.
	// It does so when the build fails too.
	ModuleCreate(context Context, device Device, desc *ModuleDesc, wantLog bool) (module Module, log ModuleBuildLog, err error)
	ModuleDestroy(module Module) error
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
}

// SysmanAPI covers system management. Each method has "Sysman" in place of "zes".
type SysmanAPI interface {
	SysmanDeviceGetProperties(device Device) (properties SysmanDeviceProperties, err error)
	SysmanDeviceGetState(device Device) (state SysmanDeviceState, err error)
	SysmanDevicePciGetProperties(device Device) (properties PCIProperties, err error)
	SysmanDeviceEnumMemoryModules(device Device) (memories []Memory, err error)
	SysmanDeviceEnumTemperatureSensors(device Device) (sensors []Sensor, err error)
	SysmanMemoryGetProperties(memory Memory) (properties MemProperties, err error)
	SysmanMemoryGetState(memory Memory) (state MemState, err error)
	SysmanTemperatureGetProperties(sensor Sensor) (properties TempProperties, err error)
	SysmanTemperatureGetState(sensor Sensor) (celsius float64, err error)
}
