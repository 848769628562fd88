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
	// Init returns [ErrUninitialized] if the machine has no GPU, or only VPUs are asked for. No other call needs it.
	Init(flags InitFlags) error
	// InitDrivers returns the drivers, or [ErrUninitialized] if there are none or GPUs are not asked for.
	InitDrivers(desc *InitDriverTypeDesc) (drivers []Driver, err error)
	// DriverGet returns the profile's platforms that have a GPU.
	DriverGet() (drivers []Driver, err error)
	// DriverGetApiVersion returns [APIVersion].
	DriverGetApiVersion(driver Driver) (version Version, err error)
	// DriverGetProperties takes the version from the driver's first device, and makes the UUID from that and the
	// platform's name.
	DriverGetProperties(driver Driver) (properties DriverProperties, err error)
	// DriverGetExtensionProperties lists the extensions that are covered, each in version 1.0.
	DriverGetExtensionProperties(driver Driver) (extensions []Extension, err error)
	// DriverGetIpcProperties says that nothing can be shared with another process.
	DriverGetIpcProperties(driver Driver) (properties DriverIPCProperties, err error)
	// DriverGetDefaultContext returns a context with all of the driver's devices, which cannot be destroyed and is
	// no leak.
	DriverGetDefaultContext(driver Driver) (context Context, err error)

	// DeviceGet returns the driver's GPUs.
	DeviceGet(driver Driver) (devices []Device, err error)
	// DeviceGetSubDevices returns a device's tiles, if its profile gives it any. They are the same each time.
	DeviceGetSubDevices(device Device) (subDevices []Device, err error)
	// DeviceGetRootDevice returns the device that a tile belongs to, and the null handle for a device that is no
	// tile.
	DeviceGetRootDevice(device Device) (root Device, err error)
	// DeviceGetProperties answers from the device's profile, as do the other queries of a device.
	DeviceGetProperties(device Device) (properties DeviceProperties, err error)
	// DeviceGetComputeProperties returns the limits on groups, sub-groups and local memory that launches are held
	// to.
	DeviceGetComputeProperties(device Device) (properties DeviceComputeProperties, err error)
	// DeviceGetModuleProperties says which types of number the device's kernels can use.
	DeviceGetModuleProperties(device Device) (properties DeviceModuleProperties, err error)
	// DeviceGetCommandQueueGroupProperties returns two groups: the first computes and copies, and the second only
	// copies.
	DeviceGetCommandQueueGroupProperties(device Device) (groups []CommandQueueGroupProperties, err error)
	// DeviceGetMemoryProperties returns one memory, of the device's whole size.
	DeviceGetMemoryProperties(device Device) (memories []DeviceMemoryProperties, err error)
	// DeviceGetMemoryAccessProperties says what kernels may do with each type of allocation.
	DeviceGetMemoryAccessProperties(device Device) (properties DeviceMemoryAccessProperties, err error)
	// DeviceGetCacheProperties returns one cache. It has no effect on a command's time.
	DeviceGetCacheProperties(device Device) (caches []DeviceCacheProperties, err error)
	// DeviceGetImageProperties returns the largest images, and zeros for a device that has none.
	DeviceGetImageProperties(device Device) (properties DeviceImageProperties, err error)
	// DeviceGetExternalMemoryProperties says that no memory can be imported or exported.
	DeviceGetExternalMemoryProperties(device Device) (properties DeviceExternalMemoryProperties, err error)
	// DevicePciGetPropertiesExt returns the profile's PCI address.
	DevicePciGetPropertiesExt(device Device) (properties PCIExtProperties, err error)
	// DeviceGetP2PProperties says what the profile lets a device do with its peer's memory.
	DeviceGetP2PProperties(device, peer Device) (properties DeviceP2PProperties, err error)
	// DeviceCanAccessPeer reports whether the profile links the two. A context with both needs no further call for
	// that.
	DeviceCanAccessPeer(device, peer Device) (can bool, err error)
	// DeviceGetStatus returns [ErrDeviceLost] for a device that the test has lost.
	DeviceGetStatus(device Device) error
	// DeviceSynchronize waits for the commands of all the device's queues.
	DeviceSynchronize(device Device) error
	// DeviceGetGlobalTimestamps reads the virtual clock.
	DeviceGetGlobalTimestamps(device Device) (hostTimestamp, deviceTimestamp uint64, err error)

	// ContextCreate makes a context with all of the driver's devices.
	ContextCreate(driver Driver, desc *ContextDesc) (context Context, err error)
	// ContextCreateEx makes a context with some devices, or with all if none are given.
	ContextCreateEx(driver Driver, desc *ContextDesc, devices []Device) (context Context, err error)
	// ContextDestroy releases a context. It refuses the driver's default one with [ErrInvalidArgument].
	ContextDestroy(context Context) error
	// ContextGetStatus returns [ErrDeviceLost] if any of the context's devices is lost.
	ContextGetStatus(context Context) error
}

// MemoryAPI covers allocations and virtual memory.
type MemoryAPI interface {
	// MemAllocShared makes uninitialised memory that the host and kernels can both use. The device may be null.
	MemAllocShared(context Context, deviceDesc *DeviceMemAllocDesc, hostDesc *HostMemAllocDesc, size, alignment int, device Device) (ptr ur.Ptr, err error)
	// MemAllocDevice makes uninitialised memory that the host cannot touch. A size of zero or above the device's
	// limit is [ErrUnsupportedSize], unless the descriptor relaxes that limit.
	MemAllocDevice(context Context, desc *DeviceMemAllocDesc, size, alignment int, device Device) (ptr ur.Ptr, err error)
	// MemAllocHost makes uninitialised host memory that kernels can use. An alignment that is no power of two is
	// [ErrUnsupportedAlignment].
	MemAllocHost(context Context, desc *HostMemAllocDesc, size, alignment int) (ptr ur.Ptr, err error)
	// MemFree waits for nothing. It is a finding if the host has not waited for a command that uses the memory.
	MemFree(context Context, ptr ur.Ptr) error
	// MemFreeExt waits for the commands that use the memory, or lets them go on using it, as the policy says. With
	// no policy it does as MemFree.
	MemFreeExt(context Context, desc *MemoryFreeExtDesc, ptr ur.Ptr) error
	// MemGetAllocProperties describes the allocation that a pointer points into. For any other pointer the type is
	// unknown.
	MemGetAllocProperties(context Context, ptr ur.Ptr) (properties MemoryAllocationProperties, device Device, err error)
	// MemGetAddressRange returns the start and the size of the allocation that a pointer points into.
	MemGetAddressRange(context Context, ptr ur.Ptr) (base ur.Ptr, size int, err error)
	// ContextMakeMemoryResident lets every kernel reach the whole allocation, without declaring indirect access.
	ContextMakeMemoryResident(context Context, device Device, ptr ur.Ptr, size int) error
	// ContextEvictMemory undoes ContextMakeMemoryResident. The allocation keeps its contents.
	ContextEvictMemory(context Context, device Device, ptr ur.Ptr, size int) error

	// VirtualMemQueryPageSize returns the same size of page for any size but zero.
	VirtualMemQueryPageSize(context Context, device Device, size int) (pageSize int, err error)
	// VirtualMemReserve reserves addresses with nothing behind them. A size that is no whole number of pages is
	// [ErrUnsupportedSize].
	VirtualMemReserve(context Context, start ur.Ptr, size int) (ptr ur.Ptr, err error)
	// VirtualMemFree gives a reserved range back.
	VirtualMemFree(context Context, ptr ur.Ptr, size int) error
	// PhysicalMemCreate makes uninitialised memory on the device. Memory on the host is [ErrUnsupportedFeature].
	PhysicalMemCreate(context Context, device Device, desc *PhysicalMemDesc) (memory PhysicalMem, err error)
	// PhysicalMemDestroy releases physical memory.
	PhysicalMemDestroy(context Context, memory PhysicalMem) error
	// VirtualMemMap puts physical memory behind reserved pages. A command that goes against the access is a finding.
	VirtualMemMap(context Context, ptr ur.Ptr, size int, memory PhysicalMem, offset int, access MemoryAccessAttribute) error
	// VirtualMemUnmap is a finding if the host has not waited for a command that uses the pages.
	VirtualMemUnmap(context Context, ptr ur.Ptr, size int) error
	// VirtualMemSetAccessAttribute changes what commands may do to mapped pages.
	VirtualMemSetAccessAttribute(context Context, ptr ur.Ptr, size int, access MemoryAccessAttribute) error
	// VirtualMemGetAccessAttribute returns the first page's access, and how many bytes from there have it.
	VirtualMemGetAccessAttribute(context Context, ptr ur.Ptr, size int) (access MemoryAccessAttribute, length int, err error)
}

// CommandAPI covers command queues and command lists.
type CommandAPI interface {
	// CommandQueueCreate refuses a group or an index that the device lacks with [ErrInvalidArgument].
	CommandQueueCreate(context Context, device Device, desc *CommandQueueDesc) (queue CommandQueue, err error)
	// CommandQueueDestroy is a finding if the host has not waited for the queue's copies and launches.
	CommandQueueDestroy(queue CommandQueue) error
	// CommandQueueExecuteCommandLists submits closed lists one after another, and returns the first error of their
	// commands. A list that is still in flight is a finding, and a fence of another queue is
	// [ErrInvalidSynchronizationObject].
	CommandQueueExecuteCommandLists(queue CommandQueue, lists []CommandList, fence Fence) error
	// CommandQueueSynchronize waits for all that the queue was given, or returns [NotReady] once the timeout has
	// passed on the virtual clock.
	CommandQueueSynchronize(queue CommandQueue, timeout uint64) error
	// CommandQueueGetOrdinal returns the group that the queue was made in.
	CommandQueueGetOrdinal(queue CommandQueue) (ordinal uint32, err error)
	// CommandQueueGetIndex returns the queue's index in its group.
	CommandQueueGetIndex(queue CommandQueue) (index uint32, err error)

	// CommandListCreate makes a list that records its commands. Unless it is in order, only barriers and events make
	// one wait for another's end.
	CommandListCreate(context Context, device Device, desc *CommandListDesc) (list CommandList, err error)
	// CommandListCreateImmediate makes a list that submits each command as it is appended and, if it is synchronous,
	// waits for it.
	CommandListCreateImmediate(context Context, device Device, desc *CommandQueueDesc) (list CommandList, err error)
	// CommandListDestroy is a finding for a list that is in flight. An immediate list may be destroyed at any time.
	CommandListDestroy(list CommandList) error
	// CommandListClose lets a list be executed. Appending to it is then [ErrInvalidArgument].
	CommandListClose(list CommandList) error
	// CommandListReset empties a list and opens it again. That is a finding for a list that is in flight.
	CommandListReset(list CommandList) error
	// CommandListHostSynchronize does as CommandQueueSynchronize for an immediate list, and refuses any other with
	// [ErrInvalidArgument].
	CommandListHostSynchronize(list CommandList, timeout uint64) error
	// CommandListImmediateAppendCommandListsExp executes closed lists as one command of an immediate list, which
	// later ones wait for.
	CommandListImmediateAppendCommandListsExp(list CommandList, lists []CommandList, signal Event, waits []Event) error
	// CommandListGetDeviceHandle returns the device that the list was made for.
	CommandListGetDeviceHandle(list CommandList) (device Device, err error)
	// CommandListGetContextHandle returns the context that the list was made in.
	CommandListGetContextHandle(list CommandList) (context Context, err error)
	// CommandListGetOrdinal returns the list's group of queues.
	CommandListGetOrdinal(list CommandList) (ordinal uint32, err error)
	// CommandListImmediateGetIndex returns the index of an immediate list's queue in its group.
	CommandListImmediateGetIndex(list CommandList) (index uint32, err error)
	// CommandListIsImmediate reports whether the list was made by CommandListCreateImmediate.
	CommandListIsImmediate(list CommandList) (isImmediate bool, err error)

	// CommandListAppendBarrier makes later commands wait for the events or, if there are none, for all earlier
	// commands.
	CommandListAppendBarrier(list CommandList, signal Event, waits []Event) error
	// CommandListAppendMemoryRangesBarrier does as CommandListAppendBarrier, for all memory and not only the ranges.
	CommandListAppendMemoryRangesBarrier(list CommandList, sizes []int, ranges []ur.Ptr, signal Event, waits []Event) error
	// CommandListAppendMemoryCopy copies between any two kinds of memory. A range that leaves its allocation is
	// refused.
	CommandListAppendMemoryCopy(list CommandList, dst, src ur.Ptr, size int, signal Event, waits []Event) error
	// CommandListAppendMemoryFill repeats a pattern, whose last copy may be cut short. Unless its size is a power of
	// two up to 128, that is [ErrInvalidSize].
	CommandListAppendMemoryFill(list CommandList, ptr ur.Ptr, pattern []byte, size int, signal Event, waits []Event) error
	// CommandListAppendMemoryCopyRegion copies a box of bytes. Regions of different sizes are [ErrInvalidArgument].
	CommandListAppendMemoryCopyRegion(list CommandList, dst ur.Ptr, dstRegion *CopyRegion, dstPitch, dstSlicePitch uint32,
		src ur.Ptr, srcRegion *CopyRegion, srcPitch, srcSlicePitch uint32, signal Event, waits []Event) error
	// CommandListAppendMemoryPrefetch only checks the range.
	CommandListAppendMemoryPrefetch(list CommandList, ptr ur.Ptr, size int) error
	// CommandListAppendMemAdvise only checks the range. No advice changes what the device does.
	CommandListAppendMemAdvise(list CommandList, device Device, ptr ur.Ptr, size int, advice uint32) error
	// CommandListAppendSignalEvent signals the event once all earlier commands have ended.
	CommandListAppendSignalEvent(list CommandList, event Event) error
	// CommandListAppendWaitOnEvents makes later commands wait for the events, whose signals may be submitted later.
	CommandListAppendWaitOnEvents(list CommandList, events []Event) error
	// CommandListAppendEventReset resets the event once all earlier commands have ended.
	CommandListAppendEventReset(list CommandList, event Event) error
	// CommandListAppendLaunchKernel launches a kernel with the arguments and the size of group that it has now. A
	// list that only copies is [ErrInvalidCommandListType].
	CommandListAppendLaunchKernel(list CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error
	// CommandListAppendLaunchCooperativeKernel does as CommandListAppendLaunchKernel, on a device that has
	// cooperative launches.
	CommandListAppendLaunchCooperativeKernel(list CommandList, kernel Kernel, groups *GroupCount, signal Event, waits []Event) error
	// CommandListAppendLaunchKernelWithParameters appends a plain launch or a cooperative one.
	CommandListAppendLaunchKernelWithParameters(list CommandList, kernel Kernel, groups *GroupCount, cooperative bool, signal Event, waits []Event) error
	// CommandListAppendLaunchKernelWithArguments sets the size of group and the arguments, which then stay set, and
	// appends a launch.
	CommandListAppendLaunchKernelWithArguments(list CommandList, kernel Kernel, groups GroupCount, size GroupSize, arguments Arguments,
		cooperative bool, signal Event, waits []Event) error
	// CommandListAppendHostFunction appends a call of task, which must not wait for the device.
	CommandListAppendHostFunction(list CommandList, task func(), signal Event, waits []Event) error
	// CommandListAppendWriteGlobalTimestamp writes the virtual time. An address that is not aligned to 8 is
	// [ErrUnsupportedAlignment].
	CommandListAppendWriteGlobalTimestamp(list CommandList, dst ur.Ptr, signal Event, waits []Event) error
	// CommandListAppendQueryKernelTimestamps writes the times of events, and does not wait for those. It packs the
	// results if there are no offsets.
	CommandListAppendQueryKernelTimestamps(list CommandList, events []Event, dst ur.Ptr, offsets []int, signal Event, waits []Event) error
}

// SynchronizationAPI covers events and fences. A timeout is in virtual nanoseconds,
// or is [Forever]; a wait or query that finds no signal returns [NotReady].
type SynchronizationAPI interface {
	// EventPoolCreate refuses a count of zero with [ErrInvalidSize].
	EventPoolCreate(context Context, desc *EventPoolDesc, devices []Device) (pool EventPool, err error)
	// EventPoolDestroy is a finding if the host has not waited for a copy or launch that signals one of the pool's
	// events.
	EventPoolDestroy(pool EventPool) error
	// EventPoolGetContextHandle returns the context that the pool was made in.
	EventPoolGetContextHandle(pool EventPool) (context Context, err error)
	// EventPoolGetFlags returns the flags that the pool was made with.
	EventPoolGetFlags(pool EventPool) (flags EventPoolFlags, err error)
	// EventCreate refuses an index outside the pool with [ErrInvalidArgument]. One that another live event has is a
	// finding.
	EventCreate(pool EventPool, desc *EventDesc) (event Event, err error)
	// EventCounterBasedCreate makes an event that stands for the latest command which signals it, and so needs no
	// reset.
	EventCounterBasedCreate(context Context, device Device, desc *EventCounterBasedDesc) (event Event, err error)
	// EventDestroy is a finding if the host has not waited for a copy or launch that needs the event.
	EventDestroy(event Event) error
	// EventHostSignal signals an event. A counter-based one is [ErrUnsupportedFeature].
	EventHostSignal(event Event) error
	// EventHostSynchronize waits for the event's signal. If there is no timeout and nothing can signal it, that is a
	// deadlock.
	EventHostSynchronize(event Event, timeout uint64) error
	// EventQueryStatus polls the event. Under the late schedule the first poll of a command says [NotReady].
	EventQueryStatus(event Event) error
	// EventHostReset resets an event, but leaves a signal that is still to come. A counter-based one is
	// [ErrUnsupportedFeature].
	EventHostReset(event Event) error
	// EventQueryKernelTimestamp returns the virtual times of the event's command. A pool without timestamps is
	// [ErrInvalidSynchronizationObject].
	EventQueryKernelTimestamp(event Event) (timestamps KernelTimestampResult, err error)
	// EventGetEventPool returns the event's pool, and the null handle for one that was made without.
	EventGetEventPool(event Event) (pool EventPool, err error)
	// EventGetSignalScope returns the scope that the event was made with, which has no effect.
	EventGetSignalScope(event Event) (scope uint32, err error)
	// EventGetWaitScope returns the scope that the event was made with, which has no effect.
	EventGetWaitScope(event Event) (scope uint32, err error)

	// FenceCreate makes a fence that only this queue may signal.
	FenceCreate(queue CommandQueue, desc *FenceDesc) (fence Fence, err error)
	// FenceDestroy is a finding for a fence that is in flight, and [ErrHandleObjectInUse] if its commands are stuck.
	FenceDestroy(fence Fence) error
	// FenceHostSynchronize waits for the fence's latest submission. An unsignaled fence that has none is [NotReady]
	// at once.
	FenceHostSynchronize(fence Fence, timeout uint64) error
	// FenceQueryStatus polls the fence.
	FenceQueryStatus(fence Fence) error
	// FenceReset makes a fence unsignaled, but leaves a signal that is still to come.
	FenceReset(fence Fence) error
}

// ImageAPI covers images and samplers. A nil region is the whole image, and texels in
// memory are packed unless a pitch says otherwise.
type ImageAPI interface {
	// ImageGetProperties says how an image can be filtered. A format that is not covered has no filter.
	ImageGetProperties(device Device, desc *ImageDesc) (properties ImageProperties, err error)
	// ImageCreate makes an image that kernels may write only if its flags say so. Mipmaps are [ErrInvalidArgument],
	// and packed or planar layouts [ErrUnsupportedImageFormat].
	ImageCreate(context Context, device Device, desc *ImageDesc) (image Image, err error)
	// ImageDestroy is a finding if the host has not waited for a copy of the image.
	ImageDestroy(image Image) error
	// ContextMakeImageResident only checks its arguments, as images are always resident.
	ContextMakeImageResident(context Context, device Device, image Image) error
	// ContextEvictImage only checks its arguments.
	ContextEvictImage(context Context, device Device, image Image) error

	// CommandListAppendImageCopy copies a whole image. One of another size is [ErrInvalidArgument].
	CommandListAppendImageCopy(list CommandList, dst, src Image, signal Event, waits []Event) error
	// CommandListAppendImageCopyRegion copies between regions of one size.
	CommandListAppendImageCopyRegion(list CommandList, dst, src Image, dstRegion, srcRegion *ImageRegion, signal Event, waits []Event) error
	// CommandListAppendImageCopyToMemory copies a region to packed texels.
	CommandListAppendImageCopyToMemory(list CommandList, dst ur.Ptr, src Image, region *ImageRegion, signal Event, waits []Event) error
	// CommandListAppendImageCopyFromMemory copies packed texels to a region.
	CommandListAppendImageCopyFromMemory(list CommandList, dst Image, src ur.Ptr, region *ImageRegion, signal Event, waits []Event) error
	// CommandListAppendImageCopyToMemoryExt copies a region to texels with pitches.
	CommandListAppendImageCopyToMemoryExt(list CommandList, dst ur.Ptr, src Image, region *ImageRegion, rowPitch, slicePitch uint32,
		signal Event, waits []Event) error
	// CommandListAppendImageCopyFromMemoryExt copies texels with pitches to a region.
	CommandListAppendImageCopyFromMemoryExt(list CommandList, dst Image, src ur.Ptr, region *ImageRegion, rowPitch, slicePitch uint32,
		signal Event, waits []Event) error

	// SamplerCreate refuses an unknown mode with [ErrInvalidEnumeration].
	SamplerCreate(context Context, device Device, desc *SamplerDesc) (sampler Sampler, err error)
	// SamplerDestroy releases a sampler.
	SamplerDestroy(sampler Sampler) error
}

// ModuleAPI covers modules and kernels.
type ModuleAPI interface {
	// ModuleCreate builds SPIR-V, and takes any other bytes for the mock's Go kernels. It returns a log, which the
	// caller destroys, only if wantLog is set. It does so when the build fails too.
	ModuleCreate(context Context, device Device, desc *ModuleDesc, wantLog bool) (module Module, log ModuleBuildLog, err error)
	// ModuleDestroy is a finding if the host has not waited for a launch of one of the module's kernels.
	ModuleDestroy(module Module) error
	// ModuleDynamicLink resolves the modules' imports among them, or returns [ErrModuleLinkFailure]. It returns a
	// log as ModuleCreate does.
	ModuleDynamicLink(modules []Module, wantLog bool) (log ModuleBuildLog, err error)
	// ModuleGetNativeBinary returns bytes that ModuleCreate takes in the native format. No real driver does.
	ModuleGetNativeBinary(module Module) (binary []byte, err error)
	// ModuleGetGlobalPointer returns a variable of the module, or [ErrInvalidGlobalName].
	ModuleGetGlobalPointer(module Module, name string) (size int, ptr ur.Ptr, err error)
	// ModuleGetKernelNames lists the module's kernels.
	ModuleGetKernelNames(module Module) (names []string, err error)
	// ModuleGetProperties says whether the module was built with imports.
	ModuleGetProperties(module Module) (properties ModuleProperties, err error)
	// ModuleBuildLogDestroy releases a log.
	ModuleBuildLogDestroy(log ModuleBuildLog) error
	// ModuleBuildLogGetString returns the log's text.
	ModuleBuildLogGetString(log ModuleBuildLog) (text string, err error)

	// KernelCreate makes a kernel with no arguments set and no indirect access.
	KernelCreate(module Module, desc *KernelDesc) (kernel Kernel, err error)
	// KernelDestroy is a finding if the host has not waited for the kernel's launches.
	KernelDestroy(kernel Kernel) error
	// KernelSetGroupSize refuses a size that the device or the kernel does not allow with
	// [ErrInvalidGroupSizeDimension].
	KernelSetGroupSize(kernel Kernel, x, y, z uint32) error
	// KernelSuggestGroupSize returns a size of group that divides the range. A range of zero is
	// [ErrInvalidGlobalWidthDimension].
	KernelSuggestGroupSize(kernel Kernel, globalX, globalY, globalZ uint32) (x, y, z uint32, err error)
	// KernelSuggestMaxCooperativeGroupCount returns how many work-groups of the kernel's size the device holds at once.
	KernelSuggestMaxCooperativeGroupCount(kernel Kernel) (count uint32, err error)
	// KernelSetArgumentValue takes a value of size bytes, such as [PointerArgument] or [HandleArgument] gives. A nil
	// value asks for that much local memory, or is the null pointer.
	KernelSetArgumentValue(kernel Kernel, index uint32, size int, value []byte) error
	// KernelSetGlobalOffsetExp sets the offset of the kernel's later launches.
	KernelSetGlobalOffsetExp(kernel Kernel, x, y, z uint32) error
	// KernelSetIndirectAccess says which types of allocation the kernel may reach other than through its pointer
	// arguments. Any other such access is a finding.
	KernelSetIndirectAccess(kernel Kernel, flags uint32) error
	// KernelGetIndirectAccess returns the flags that were last set.
	KernelGetIndirectAccess(kernel Kernel) (flags uint32, err error)
	// KernelGetProperties returns what the kernel requires, and its limits on the module's device.
	KernelGetProperties(kernel Kernel) (properties KernelProperties, err error)
	// KernelGetName returns the name that the kernel was made with.
	KernelGetName(kernel Kernel) (name string, err error)
	// KernelGetSourceAttributes returns an empty string.
	KernelGetSourceAttributes(kernel Kernel) (attributes string, err error)
	// KernelSetCacheConfig only checks its arguments, as the device has no cache to divide.
	KernelSetCacheConfig(kernel Kernel, flags uint32) error
}

// SysmanAPI covers system management. Each method has "Sysman" in place of "zes".
type SysmanAPI interface {
	// SysmanInit does as Init. No other call needs it.
	SysmanInit(flags uint32) error
	// SysmanDriverGet returns the same drivers as DriverGet.
	SysmanDriverGet() (drivers []Driver, err error)
	// SysmanDriverGetExtensionProperties lists the one extension that is covered, which finds a device by its UUID.
	SysmanDriverGetExtensionProperties(driver Driver) (extensions []Extension, err error)
	// SysmanDriverGetDeviceByUuidExp returns the root device for its own UUID or a tile's, and [ErrInvalidArgument]
	// for any other.
	SysmanDriverGetDeviceByUuidExp(driver Driver, uuid [16]byte) (device Device, onSubdevice bool, subdeviceID uint32, err error)
	// SysmanDeviceGet returns the same devices as DeviceGet.
	SysmanDeviceGet(driver Driver) (devices []Device, err error)
	// SysmanDeviceGetSubDevicePropertiesExp returns the number and the UUID of each tile.
	SysmanDeviceGetSubDevicePropertiesExp(device Device) (subDevices []SysmanSubdeviceExpProperties, err error)

	// SysmanDeviceGetProperties answers from the profile. The serial and board numbers are "unknown".
	SysmanDeviceGetProperties(device Device) (properties SysmanDeviceProperties, err error)
	// SysmanDeviceGetState has [ResetReasonFlagWedged] for a device that is lost.
	SysmanDeviceGetState(device Device) (state SysmanDeviceState, err error)
	// SysmanDevicePciGetProperties returns the profile's address, or [ErrUnsupportedFeature] if it has none. The
	// speed is unknown.
	SysmanDevicePciGetProperties(device Device) (properties PCIProperties, err error)
	// SysmanDeviceEnumMemoryModules returns one module.
	SysmanDeviceEnumMemoryModules(device Device) (memories []Memory, err error)
	// SysmanDeviceEnumTemperatureSensors returns one sensor.
	SysmanDeviceEnumTemperatureSensors(device Device) (sensors []Sensor, err error)
	// SysmanDeviceEnumFans returns none.
	SysmanDeviceEnumFans(device Device) (fans []Component, err error)
	// SysmanDeviceEnumFrequencyDomains returns none.
	SysmanDeviceEnumFrequencyDomains(device Device) (domains []Component, err error)
	// SysmanDeviceEnumPowerDomains returns none.
	SysmanDeviceEnumPowerDomains(device Device) (domains []Component, err error)
	// SysmanDeviceEnumEngineGroups returns none.
	SysmanDeviceEnumEngineGroups(device Device) (groups []Component, err error)
	// SysmanMemoryGetProperties describes the device's whole memory.
	SysmanMemoryGetProperties(memory Memory) (properties MemProperties, err error)
	// SysmanMemoryGetState returns the profile's health and size, and what is not allocated of that.
	SysmanMemoryGetState(memory Memory) (state MemState, err error)
	// SysmanTemperatureGetProperties describes a sensor of the whole device, with no thresholds.
	SysmanTemperatureGetProperties(sensor Sensor) (properties TempProperties, err error)
	// SysmanTemperatureGetState returns the profile's temperature.
	SysmanTemperatureGetState(sensor Sensor) (celsius float64, err error)
}
