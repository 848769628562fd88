package model

// Parts that several notes share.
const (
	retains          = "adds a reference. A handle that was already released is a use-after-free finding."
	oneTooMany       = " A release too many is a double-free finding."
	givesNative      = "returns a stand-in for the driver's handle, and adds no reference to it."
	ownsNative       = " If the properties say that it owns the native handle, it gives up a reference to that when it ends."
	allocationSize   = " A size of zero or above the device's limit is [ErrInvalidUSMSize]"
	unwaitedSource   = " The source is read when the command runs, so it must stay as it is until then."
	noOverlap        = " A source that partly overlaps the destination is [ErrOverlappingRegions]."
	nodeEvents       = " Each run waits for what its events stand for then, and signals its own event."
	forListedDevices = " A device that cannot build for a list of devices gives [ErrUnsupportedFeature]."
	waitsForNothing  = " It waits for nothing, so a command that uses it and that the host has not seen end is a use-after-free finding."
	sameTexels       = " A shape, an extent or a texel size other than the image memory's is [ErrInvalidImageFormatDescriptor]."
	copiesTexels     = "copies a region between any two of image memory, USM and host memory, without converting the texels."
	regionInImage    = " A region outside the image memory is [ErrInvalidSize]."
	allocatesInQueue = " The pointer is returned at once, but a command that uses it without being ordered after this one is a data-race finding."
)

// notes says what package sim does for each entry point that it models, and what it refuses.
// A note becomes part of the method's documentation, after the words "The simulator". Write it
// from the simulator's code, in at most three sentences. An entry point without a note is
// documented as refused, and a test in package sim checks that this is true. An extension
// is defined by what the simulator does, so its doc in extensions.yaml says that, and it needs a
// note only for what is refused.
var notes = map[string]string{
	"urAdapterGet":                    "has an adapter for each backend, which serves its platforms. Each call adds a reference to each.",
	"urAdapterRetain":                 retains,
	"urAdapterRelease":                "drops a reference. After the last one, each of the adapter's objects that is still alive is a leak finding, and using it is a use-after-free finding.",
	"urAdapterGetLastError":           "returns the reason for the latest error that it had an explanation for, on any goroutine and adapter. The code is that error's number.",
	"urAdapterGetInfo":                "answers with the reference count, version 1, or the backend of the adapter's platforms.",
	"urAdapterSetLoggerCallback":      "calls the logger with the reason for each error that it can explain, on any adapter, unless the level hides errors. It logs nothing else.",
	"urAdapterSetLoggerCallbackLevel": "changes the logger's level. It logs only errors, so a level above those silences it.",

	"urPlatformGet":                    "lists the platforms of the profile, after any device filters. A filter that fails makes this call fail with its error.",
	"urPlatformGetInfo":                "answers from the profile, apart from the adapter's handle.",
	"urPlatformGetNativeHandle":        givesNative,
	"urPlatformCreateWithNativeHandle": "returns the handle that the platform already has. A native handle that it never gave out is a wrong-handle finding.",
	"urPlatformGetApiVersion":          "returns [APIVersionCurrent].",
	"urPlatformGetBackendOption":       "returns an empty string for -O0 to -O3 and the few other options that the SYCL runtime asks about. Any other is [ErrInvalidValue].",

	"urDeviceGet":                    "lists the platform's devices of that type, which may be none. The default device is the platform's first.",
	"urDeviceGetInfo":                "answers from the profile. Free memory follows what has been allocated, and a device that is lost for good says that it is unavailable.",
	"urDeviceRetain":                 "adds a reference to a sub-device, and does nothing for a root device.",
	"urDeviceRelease":                "drops a reference to a sub-device, and does nothing for a root device.",
	"urDevicePartition":              "splits a device equally, by counts or into its tiles; the parts share their root's memory. A way that the device does not list is [ErrDevicePartitionFailed], and counts that do not fit are [ErrInvalidDevicePartitionCount].",
	"urDeviceSelectBinary":           "picks the first binary whose target is spir64. If there is none it returns [ErrInvalidBinary].",
	"urDeviceGetNativeHandle":        givesNative,
	"urDeviceCreateWithNativeHandle": "returns the handle that the device already has, with one more reference if it is a sub-device.",
	"urDeviceGetGlobalTimestamps":    "gives its virtual clock as both times. Asking does not move the clock, but each answer is later than the one before.",

	"urContextCreate":                 "makes a context, and ignores the properties. An empty list is [ErrInvalidSize], and devices of several platforms are [ErrInvalidDevice].",
	"urContextRetain":                 retains,
	"urContextRelease":                "drops a reference. The context lives on for as long as its queues, memory and programs do." + oneTooMany,
	"urContextGetInfo":                "answers with the devices or the reference count, and says that 2D copies and fills of USM work.",
	"urContextGetNativeHandle":        givesNative,
	"urContextCreateWithNativeHandle": "makes another handle to the same context, so the two can share objects. A device that the native context lacks is [ErrInvalidDevice]." + ownsNative,
	"urContextSetExtendedDeleter":     "calls the deleter once the context has no references and nothing uses it. Of several deleters, the newest is called first.",

	"urQueueCreate":                 "makes a queue, which is in order unless the flags say otherwise. Flags that the device lacks are [ErrInvalidQueueProperties], and a device outside the context is [ErrInvalidDevice].",
	"urQueueRetain":                 retains,
	"urQueueRelease":                "runs the commands that are ready, as QueueFlush does, and drops a reference." + oneTooMany,
	"urQueueGetInfo":                "answers from the queue's state. Asking whether it is empty is a poll, which lets its commands advance. Asking for the size of a queue that is not on the device is [ErrInvalidQueue].",
	"urQueueFinish":                 "runs the queue's commands, and all that they wait for, before it returns. A command that failed gives [ErrInEventListExecStatus]. A wait that can never end is a deadlock finding, and gives [ErrDeviceLost].",
	"urQueueFlush":                  "runs the commands of all queues that are ready. That is no wait, so it orders nothing before later commands.",
	"urQueueGetNativeHandle":        givesNative,
	"urQueueCreateWithNativeHandle": "makes another handle to the same queue, so commands given to either share one order. Naming another context is a wrong-context finding, and another root device is [ErrInvalidDevice]." + ownsNative,

	"urEventWait":                   "runs the events' commands, and all that they wait for, before it returns. A command that failed gives [ErrInEventListExecStatus]. A wait that can never end is a deadlock finding, and gives [ErrDeviceLost].",
	"urEventGetInfo":                "answers from the event's command. Asking for the status is a poll, which lets the command advance, so a polling loop ends.",
	"urEventGetProfilingInfo":       "gives times of its virtual clock. It returns [ErrProfilingInfoNotAvailable] for a command that is not profiled, and for the start or end of one that is not complete.",
	"urEventRetain":                 retains,
	"urEventRelease":                "drops a reference. The command runs all the same." + oneTooMany,
	"urEventSetCallback":            "calls the function once the command has reached that state. The callback may use the event even if the program has released it.",
	"urEventGetNativeHandle":        givesNative,
	"urEventCreateWithNativeHandle": "makes another event for the same command or, from a null handle on Level Zero, one that is complete. On other backends a null handle gives an event that cannot be waited for." + ownsNative,

	"urProgramCreateWithIL":               "keeps a copy of the bytes. SPIR-V is run as it is; any other bytes make a program of the Go kernels that the test has registered. If no device has a compiler it returns [ErrCompilerNotAvailable].",
	"urProgramCreateWithBinary":           "takes the binaries that ProgramGetInfo gives, and treats other bytes as ProgramCreateWithIL does. The program still has to be built. An empty binary is [ErrInvalidValue], and a damaged one of its own is [ErrInvalidNativeBinary].",
	"urProgramBuild":                      "makes the program executable on all of its devices, with the specialization constants set so far. If that fails it returns [ErrProgramBuildFailure], and the build log says why.",
	"urProgramBuildExp":                   "builds as ProgramBuild does, but only for the devices listed." + forListedDevices,
	"urProgramCompile":                    "turns the program into an object for ProgramLink, or returns [ErrProgramBuildFailure] with the reason in the build log. On a Level Zero device, a program made from a binary gives [ErrInvalidOperation].",
	"urProgramCompileExp":                 "compiles as ProgramCompile does, but only for the devices listed." + forListedDevices,
	"urProgramLink":                       "links compiled programs into an executable, or into a library with -create-library. An input that is not compiled is [ErrInvalidOperation]. With [ErrProgramLinkFailure] it still returns a program, which holds the log and must be released.",
	"urProgramLinkExp":                    "links as ProgramLink does, but only for the devices listed." + forListedDevices,
	"urProgramRetain":                     retains,
	"urProgramRelease":                    "drops a reference. The program lives on for as long as its kernels and their launches do." + oneTooMany,
	"urProgramGetFunctionPointer":         "gives the address of a function that SPIR-V calls through pointers. For a kernel of the program the error is [ErrFunctionAddressNotAvailable].",
	"urProgramGetGlobalVariablePointer":   "returns the size and the device address of a global variable. An unknown name is [ErrInvalidValue], and a program that is not built for the device is [ErrInvalidProgramExecutable].",
	"urProgramGetInfo":                    "answers from the program. Its binaries are in a format of the simulator's own, for ProgramCreateWithBinary. Asking about the kernels before a build is [ErrInvalidProgramExecutable].",
	"urProgramGetBuildInfo":               "gives the status, options, log or binary type of the latest build for that device.",
	"urProgramSetSpecializationConstants": "stores the values for later builds; what is built already does not change. A program that was not made from IL is [ErrInvalidProgram].",
	"urProgramGetNativeHandle":            givesNative,
	"urProgramCreateWithNativeHandle":     "makes another handle to the same code and builds. It stays in the native program's context, whichever one is named." + ownsNative,

	"urKernelCreate":                          "makes a kernel with no argument set. A program that is not built is [ErrInvalidProgramExecutable], and an unknown name is [ErrInvalidKernelName], with the nearest name as a hint.",
	"urKernelRetain":                          retains,
	"urKernelRelease":                         "drops a reference. Launches that are pending still run." + oneTooMany,
	"urKernelGetInfo":                         "answers from the kernel. It reports no attributes, no registers and no spilled memory.",
	"urKernelGetGroupInfo":                    "answers from the kernel and the device's limits. The size of local memory includes the local arguments set so far.",
	"urKernelGetSubGroupInfo":                 "answers for the sub-group size that the kernel requires or, if it requires none, the device's first.",
	"urKernelGetSuggestedLocalWorkSize":       "gives the local size that a launch without one would get: the kernel's required size, or else one of at most 256 work-items that divides the range.",
	"urKernelSuggestMaxCooperativeGroupCount": "answers how many such work-groups the device holds at once. A device without cooperative launches gives [ErrUnsupportedFeature].",
	"urKernelSetArgValue":                     "copies the value at once. A length other than the parameter's is [ErrInvalidKernelArgumentSize], and an index past the last is [ErrInvalidKernelArgumentIndex].",
	"urKernelSetArgLocal":                     "gives each work-group that many bytes of local memory. A size below one is [ErrInvalidKernelArgumentSize], and a parameter of another kind is [ErrInvalidKernelArgs].",
	"urKernelSetArgPointer":                   "stores the address. USM of another context is a wrong-context finding. The kernel can reach ordinary host memory only on a device with system USM.",
	"urKernelSetArgMemObj":                    "stores a buffer, an image or null, without keeping it alive. One of another context is a wrong-context finding, and a parameter of another kind is [ErrInvalidKernelArgs].",
	"urKernelSetArgSampler":                   "stores a sampler, without keeping it alive. One of another context is a wrong-context finding, and a parameter of another kind is [ErrInvalidKernelArgs].",
	"urKernelSetExecInfo":                     "checks the kernel's handle and ignores the setting, since a kernel may reach all of its context's memory anyway.",
	"urKernelSetSpecializationConstants":      "uses these values, in place of the program's, in the kernel's later launches. A device that does not offer this gives [ErrUnsupportedFeature].",
	"urKernelGetNativeHandle":                 givesNative,
	"urKernelCreateWithNativeHandle":          "makes another handle to the same kernel, which shares its arguments. Queries give the native kernel's own context and program, even if others were named." + ownsNative,

	"urSamplerCreate":                 "makes a sampler with those modes. If no device of the context has images it returns [ErrUnsupportedFeature].",
	"urSamplerRetain":                 retains,
	"urSamplerRelease":                "drops a reference. Pending launches keep the sampler alive." + oneTooMany,
	"urSamplerGetInfo":                "answers with the context, the reference count or the modes that the sampler was made with.",
	"urSamplerGetNativeHandle":        givesNative,
	"urSamplerCreateWithNativeHandle": "makes a sampler with the native one's modes. Naming another context is a wrong-context finding." + ownsNative,

	"urMemBufferCreate":                                  "makes a buffer in device memory and copies any host data at once or, with [MemFlagUseHostPointer], works in the host's bytes themselves. A size that no device allows is [ErrInvalidBufferSize], and a pointer to device memory or to too few bytes is [ErrInvalidHostPtr].",
	"urMemBufferPartition":                               "makes a sub-buffer that shares its parent's bytes. A region that does not fit is [ErrInvalidBufferSize], and a sub-buffer cannot be split again. Only OpenCL devices insist on an aligned origin.",
	"urMemImageCreate":                                   "makes a 1D, 2D or 3D image, or an array of the first two, and treats host data as MemBufferCreate does. A format that it lacks is [ErrUnsupportedImageFormat], and a size past the device's limits is [ErrInvalidImageSize].",
	"urMemRetain":                                        retains,
	"urMemRelease":                                       "drops a reference. Pending commands and sub-buffers keep the memory alive, but a kernel's argument does not." + oneTooMany,
	"urMemGetInfo":                                       "answers with the size in bytes, the context or the reference count.",
	"urUSMPitchedAllocExp":                               "allocates device USM whose rows start at multiples of the device's pitch alignment and of the element size." + allocationSize + ".",
	"urBindlessImagesImageAllocateExp":                   "makes uninitialised memory for a 1D, 2D or 3D image, or an array of the first two, with the limits of MemImageCreate. A mipmap ends at the level that is one texel. A cubemap is [ErrUnsupportedFeature].",
	"urBindlessImagesMipmapGetLevelExp":                  "returns the memory of a level, which is the same in each call and goes with the mipmap.",
	"urBindlessImagesMipmapFreeExp":                      "frees a mipmap with its levels, whether or not they have handles." + waitsForNothing,
	"urBindlessImagesImageFreeExp":                       "frees the memory, whether or not it has handles." + waitsForNothing,
	"urBindlessImagesImageGetInfoExp":                    "answers as MemImageGetInfo does.",
	"urBindlessImagesUnsampledImageCreateExp":            "makes a handle by which SPIR-V kernels read and write image memory. USM or a mipmap is [ErrUnsupportedFeature]." + sameTexels,
	"urBindlessImagesSampledImageCreateExp":              "makes a handle by which SPIR-V kernels read image memory, or a 1D or 2D image in USM. A row pitch that the device does not allow is [ErrInvalidImageSize]." + sameTexels,
	"urBindlessImagesUnsampledImageHandleDestroyExp":     "destroys the handle, and leaves its memory." + waitsForNothing,
	"urBindlessImagesSampledImageHandleDestroyExp":       "destroys the handle, and leaves its memory." + waitsForNothing,
	"urBindlessImagesImageCopyExp":                       copiesTexels + " Offsets and widths along a row are in texels, as DPC++ gives them." + regionInImage,
	"urBindlessImagesImageCopyWithTypesExp":              copiesTexels + " Offsets and widths along a row are in bytes." + regionInImage,
	"urBindlessImagesGetImageMemoryHandleTypeSupportExp": "says whether the device can have the image in that kind of memory.",
	"urBindlessImagesGetImageSampledHandleSupportExp":    "says whether the device can have the image in that kind of memory.",
	"urBindlessImagesGetImageUnsampledHandleSupportExp":  "says whether the device can have the image in image memory, and says no for USM and mipmaps.",
	"urBindlessImagesSupportsImportingHandleTypeExp":     "says no, as it imports no memory.",

	"urMemImageGetInfo":                 "answers from the image, with zero for an extent or a pitch that its shape lacks. A buffer is [ErrInvalidMemObject].",
	"urMemGetNativeHandle":              givesNative,
	"urMemBufferCreateWithNativeHandle": "makes a buffer over the bytes of a native buffer, or of the USM allocation whose address is given. If the buffer owns that allocation, it frees it when it ends. The handle of an image is [ErrInvalidMemObject].",
	"urMemImageCreateWithNativeHandle":  "makes another handle to the same image. A format, type or size other than the native image's is [ErrInvalidImageFormatDescriptor]." + ownsNative,

	"urPhysicalMemCreate":  "takes that much of the device's memory, for VirtualMemMap. A size that is no positive multiple of 64 KiB is [ErrInvalidSize].",
	"urPhysicalMemRetain":  retains,
	"urPhysicalMemRelease": "drops a reference. The memory lives on while any of it is mapped." + oneTooMany,
	"urPhysicalMemGetInfo": "answers with what the memory was made with, or with its reference count.",

	"urVirtualMemGranularityGetInfo": "answers 64 KiB, as both the minimum and the recommended granularity.",
	"urVirtualMemReserve":            "reserves addresses of its own choice, and ignores the start. A size that is no positive multiple of 64 KiB is [ErrInvalidSize].",
	"urVirtualMemFree":               "frees a reservation, and unmaps whatever is still mapped in it. Naming only a part is [ErrInvalidValue], and freeing it twice is a double-free finding.",
	"urVirtualMemMap":                "maps physical memory into a reservation, and keeps it alive until it is unmapped. Addresses that are mapped already are [ErrInvalidValue], and a range that runs out of the reservation is an out-of-bounds finding.",
	"urVirtualMemUnmap":              "unmaps the range at once. A command that uses it and that nothing has waited for is a use-after-free finding. A range that is not all mapped is [ErrInvalidValue].",
	"urVirtualMemSetAccess":          "changes at once what commands may do with the range. A range that is not all mapped is [ErrInvalidValue].",
	"urVirtualMemGetInfo":            "answers with the access that every byte of the range allows.",

	"urUSMHostAlloc":                   "returns memory that the host can use through [Slice]." + allocationSize + ", and an alignment above 2 MiB is [ErrInvalidValue].",
	"urUSMDeviceAlloc":                 "returns an address that only commands and kernels can use, and counts the bytes against the device's memory." + allocationSize + ", and an alignment above 2 MiB is [ErrInvalidValue].",
	"urUSMSharedAlloc":                 "returns memory that the host can use through [Slice], and counts the bytes against the device's memory." + allocationSize + ", and an alignment above 2 MiB is [ErrInvalidValue].",
	"urUSMFree":                        "waits for the commands that use the allocation, and then frees it. Freeing it twice is a double-free finding, and a pointer that is not the start of an allocation is a wrong-handle finding. Both return [ErrInvalidMemObject].",
	"urUSMGetMemAllocInfo":             "describes the live allocation of that context in which the pointer lies. For any other pointer the type is [USMTypeUnknown], and the other queries give [ErrInvalidMemObject].",
	"urUSMPoolCreate":                  "makes a pool that counts its allocations, and zeroes them if the flags ask. It never hands memory out twice, so a use after a free is still seen. A pool over the caller's own memory is [ErrInvalidValue].",
	"urUSMPoolRetain":                  retains,
	"urUSMPoolRelease":                 "drops a reference. Dropping the last before the pool's allocations are freed is a use-after-free finding.",
	"urUSMPoolGetInfo":                 "answers with the pool's context, reference count and limits, or with the bytes that it has in use and in reserve.",
	"urUSMPoolGetInfoExp":              "answers as USMPoolGetInfo does.",
	"urUSMPoolCreateExp":               "makes a pool for one device, and takes its capacity and release threshold from a [USMPoolLimitsDesc]. An allocation past the capacity gives [ErrOutOfDeviceMemory].",
	"urUSMPoolDestroyExp":              "ends the pool; its allocations stay valid until they are freed. A device's default pool gives [ErrInvalidValue].",
	"urUSMPoolGetDefaultDevicePoolExp": "returns the device's default pool, which belongs to the context and needs no release.",
	"urUSMPoolGetDevicePoolExp":        "returns the pool that was last set for the device, or the default one if none was set or that has been destroyed.",
	"urUSMPoolSetDevicePoolExp":        "makes this the pool of each EnqueueUSMDeviceAllocExp that names none. A pool of another device is [ErrInvalidValue].",
	"urUSMPoolSetInfoExp":              "sets the release threshold, or resets one of the two high-water marks. Anything else is [ErrUnsupportedEnumeration].",
	"urUSMPoolTrimToExp":               "lowers the pool's count of reserved bytes to that size, but not below the bytes in use.",

	"urUsmP2PEnablePeerAccessExp":  "lets kernels on the first device use the peer's device USM, but not the reverse. Enabling it twice, or between devices with no link, is [ErrAdapterSpecific].",
	"urUsmP2PDisablePeerAccessExp": "takes the access away, after which a kernel that uses the peer's device USM is a wrong-context finding. Access that was not enabled is [ErrAdapterSpecific].",
	"urUsmP2PPeerAccessGetInfoExp": "answers from the profile whether the two devices could share memory, or atomics on it. Devices of different platforms never can.",

	"urEnqueueKernelLaunch":              "takes the kernel's present arguments, and checks every access that the kernel makes when it runs. An argument that was never set is [ErrInvalidKernelArgs], a local size that does not suit the range or the device is [ErrInvalidWorkGroupSize], and too much local memory is [ErrOutOfResources].",
	"urEnqueueEventsWait":                "adds a marker that waits for the events or, if there are none, for all earlier commands of the queue. It does not hold back an out-of-order queue.",
	"urEnqueueEventsWaitWithBarrier":     "adds a command that waits as EnqueueEventsWait does, and that all later commands of the queue wait for.",
	"urEnqueueEventsWaitWithBarrierExt":  "does what EnqueueEventsWaitWithBarrier does, and ignores the properties. If event holds a reusable event, the barrier signals that one and makes none.",
	"urEnqueueTimestampRecordingExp":     "adds a command whose event has profiling times, even on a queue without profiling. A device that records no timestamps gives [ErrUnsupportedFeature].",
	"urEnqueueMemBufferRead":             "fills dst when the command runs, so a read that does not block leaves stale bytes until it is waited for. A range outside the buffer is [ErrInvalidSize].",
	"urEnqueueMemBufferWrite":            "copies src into the buffer." + unwaitedSource + " A range outside the buffer is [ErrInvalidSize].",
	"urEnqueueMemBufferReadRect":         "copies a box of the buffer to the host when the command runs; a pitch of zero means packed. A box outside the buffer is [ErrInvalidSize], and one outside the host's slice is an out-of-bounds finding.",
	"urEnqueueMemBufferWriteRect":        "copies a box of host bytes into the buffer, and checks it as EnqueueMemBufferReadRect does." + unwaitedSource,
	"urEnqueueMemBufferCopy":             "copies between two buffers, which may be of any contexts. A range outside either is [ErrInvalidSize]." + noOverlap,
	"urEnqueueMemBufferCopyRect":         "copies a box between two buffers; a pitch of zero means packed. A box outside either is [ErrInvalidSize]." + noOverlap,
	"urEnqueueMemBufferFill":             "copies the pattern at once, and repeats it over the range when the command runs. A size that is no multiple of the pattern's, or a range outside the buffer, is [ErrInvalidSize].",
	"urEnqueueMemBufferMap":              "returns the pointer at once, and the bytes arrive when the command runs. Unless the buffer lives in host memory, the mapping is a copy, and a command that writes bytes which are mapped for writing is a data-race finding. An empty range, or one outside the buffer, is [ErrInvalidSize].",
	"urEnqueueMemUnmap":                  "ends the mapping when the command runs, and writes it back unless it was only for reading. A pointer that is not the start of a mapping of this buffer is [ErrInvalidValue].",
	"urEnqueueMemImageRead":              "copies a region of texels to the host when the command runs, without converting them. A region that is empty or outside the image is [ErrInvalidSize].",
	"urEnqueueMemImageWrite":             "copies texels into a region of the image, without converting them." + unwaitedSource + " A region that is empty or outside the image is [ErrInvalidSize].",
	"urEnqueueMemImageCopy":              "copies a region between two images, which must have one format. A region outside either is [ErrInvalidSize]." + noOverlap,
	"urEnqueueUSMMemcpy":                 "copies between any two of USM and host memory when the command runs. Too few bytes behind a pointer give [ErrInvalidSize], and freed memory is a use-after-free finding." + noOverlap,
	"urEnqueueUSMMemcpy2D":               "copies rows, and checks them as EnqueueUSMMemcpy does. The last row needs no padding after it.",
	"urEnqueueUSMFill":                   "copies the pattern at once, and repeats it over the range when the command runs. Too few bytes behind the pointer give [ErrInvalidSize], and freed memory is a use-after-free finding.",
	"urEnqueueUSMFill2D":                 "fills rows, and checks them as EnqueueUSMFill does. The pattern runs on from one row to the next, and the last row needs no padding after it.",
	"urEnqueueUSMPrefetch":               "checks that the range is live memory, and adds a command that moves nothing.",
	"urEnqueueUSMAdvise":                 "checks that the range is live memory, ignores the advice, and adds a command that does nothing.",
	"urEnqueueDeviceGlobalVariableRead":  "fills dst from a global variable when the command runs. An unknown name, or a range outside the variable, is [ErrInvalidValue].",
	"urEnqueueDeviceGlobalVariableWrite": "copies src into a global variable." + unwaitedSource + " An unknown name, or a range outside the variable, is [ErrInvalidValue].",
	"urEnqueueUSMDeviceAllocExp":         "allocates as USMDeviceAlloc does, from the device's current pool if none is named." + allocatesInQueue,
	"urEnqueueUSMSharedAllocExp":         "allocates as USMSharedAlloc does." + allocatesInQueue,
	"urEnqueueUSMHostAllocExp":           "allocates as USMHostAlloc does." + allocatesInQueue,
	"urEnqueueUSMFreeExp":                "frees the memory in the queue's order, so unlike USMFree it waits only for what it is told to. A user of the memory that is not ordered before it is a data-race finding, and no later call may name the memory. A pool that the memory is not from is [ErrInvalidValue].",
	"urEnqueueCommandBufferExp":          "runs each recorded command, after the buffer's previous run on any queue; a missing sync point shows as a data-race finding. A buffer that is not finalized is [ErrInvalidOperation], and a queue on another root device is [ErrInvalidQueue].",

	"urCommandBufferCreateExp":                   "makes an empty command buffer. If the device has none, or cannot update one that is to be updatable, it returns [ErrUnsupportedFeature].",
	"urCommandBufferRetainExp":                   retains,
	"urCommandBufferReleaseExp":                  "drops a reference. The last release waits for the buffer's pending runs." + oneTooMany,
	"urCommandBufferFinalizeExp":                 "ends the recording. Finalizing again, or appending afterwards, is [ErrInvalidOperation].",
	"urCommandBufferGetInfoExp":                  "answers with the reference count or the descriptor.",
	"urCommandBufferGetNativeHandleExp":          givesNative,
	"urCommandBufferAppendKernelLaunchExp":       "records a launch with the kernel's present arguments, and checks it as EnqueueKernelLaunch does. Asking for a command handle from a buffer that is not updatable is [ErrInvalidOperation]." + nodeEvents,
	"urCommandBufferAppendUSMMemcpyExp":          "records an EnqueueUSMMemcpy, and checks the pointers now. Each run reads the source afresh." + nodeEvents,
	"urCommandBufferAppendUSMFillExp":            "records an EnqueueUSMFill with a copy of the pattern, and checks the pointer now." + nodeEvents,
	"urCommandBufferAppendUSMPrefetchExp":        "checks that the range is live memory, and records a command that moves nothing." + nodeEvents,
	"urCommandBufferAppendUSMAdviseExp":          "checks that the range is live memory, ignores the advice, and records a command that does nothing." + nodeEvents,
	"urCommandBufferAppendMemBufferCopyExp":      "records an EnqueueMemBufferCopy, and keeps both buffers alive for as long as the command buffer." + nodeEvents,
	"urCommandBufferAppendMemBufferCopyRectExp":  "records an EnqueueMemBufferCopyRect, and keeps both buffers alive for as long as the command buffer." + nodeEvents,
	"urCommandBufferAppendMemBufferReadExp":      "records an EnqueueMemBufferRead, so each run fills dst again." + nodeEvents,
	"urCommandBufferAppendMemBufferReadRectExp":  "records an EnqueueMemBufferReadRect, so each run writes to dst again." + nodeEvents,
	"urCommandBufferAppendMemBufferWriteExp":     "records an EnqueueMemBufferWrite. It takes no copy of src, so each run reads that afresh." + nodeEvents,
	"urCommandBufferAppendMemBufferWriteRectExp": "records an EnqueueMemBufferWriteRect. It takes no copy of src, so each run reads that afresh." + nodeEvents,
	"urCommandBufferAppendMemBufferFillExp":      "records an EnqueueMemBufferFill with a copy of the pattern." + nodeEvents,
	"urCommandBufferUpdateKernelLaunchExp":       "changes recorded launches for later runs, and never blocks: runs that are enqueued already keep the old ones. A buffer that is not both updatable and finalized is [ErrInvalidOperation], an update that the device cannot make is [ErrUnsupportedFeature] whatever its values, and a kernel that was not among the alternatives is [ErrInvalidValue].",

	"urEnqueueKernelLaunchWithArgsExp":             "sets the arguments and launches as EnqueueKernelLaunch does, in one step that other threads cannot disturb. A property that the device lacks is [ErrInvalidOperation]. Hooks on EnqueueKernelLaunch and on the calls that set arguments see it too.",
	"urCommandBufferAppendKernelLaunchWithArgsExp": "sets the arguments and records a launch as CommandBufferAppendKernelLaunchExp does. A list that does not give each argument once is [ErrInvalidKernelArgumentIndex]. Hooks on the older entry points see it too.",
	"urKernelGetSuggestedLocalWorkSizeWithArgs":    "sets the arguments, and answers as KernelGetSuggestedLocalWorkSize does.",
	"urProgramBuildWithFlagsExp":                   "builds as ProgramBuildExp does. If the flags allow missing symbols, the program has no kernels until ProgramDynamicLinkExp has resolved them.",
	"urProgramCompileWithFlagsExp":                 "compiles as ProgramCompileExp does, which allows missing symbols in any case.",
	"urProgramLinkWithFlagsExp":                    "links as ProgramLinkExp does. If the flags allow missing symbols, the program has no kernels until ProgramDynamicLinkExp has resolved them.",
	"urProgramDynamicLinkExp":                      "resolves each program's missing symbols by the others, and shares their global variables. A program that is not built is [ErrInvalidProgram], and a symbol that is still missing is [ErrProgramLinkFailure]. If it fails, no program changes.",
	"urEnqueueNativeCommandExp":                    "calls the function at once. What that gives the queue comes after the wait list, as do all later commands, and the event stands for all of the queue's commands so far.",
	"urCommandBufferAppendNativeCommandExp":        "calls the function at once. The nodes that this adds come after the sync points, and before the one that is returned. It ignores the child.",
	"urEnqueueHostTaskExp":                         "calls the function when the command runs, and runs no other command meanwhile. The host has then seen finish all that the task comes after. A wait from inside the function is a deadlock finding.",
	"urDeviceWaitExp":                              "waits as QueueFinish does for every queue of the device and of its sub-devices, released ones too.",
	"urEventCreateExp":                             "makes an event that is complete until EnqueueEventsWaitWithBarrierExt signals it, and from then on stands for the latest such barrier. An event for other processes is [ErrUnsupportedFeature].",
	"urUSMHostAllocRegisterExp":                    "makes the program's own memory a host allocation, which kernels can reach. A range that is not whole pages, or that overlaps an allocation, is [ErrInvalidValue]. A command that writes to a read-only range is an out-of-bounds finding.",
	"urUSMHostAllocUnregisterExp":                  "ends a registration, and returns [ErrInvalidValue] for a pointer at which none starts. A command that uses the range, and that the host has not waited for, is a use-after-free finding.",
	"urUSMImportExp":                               "takes it as a hint, which changes nothing. A range that the host does not have is an out-of-bounds finding.",
	"urUSMReleaseExp":                              "checks the context and does nothing more, as importing has changed nothing.",
	"urUSMContextMemcpyExp":                        "copies at once, and waits for no queue. So a command that uses the same bytes, and that the host has not waited for, is a data-race finding.",
	"urCommandBufferUpdateSignalEventExp":          "returns a new event, which later runs signal in place of the old one. A command that was appended without an event is [ErrInvalidOperation].",
	"urCommandBufferUpdateWaitEventsExp":           "changes what a command waits for in later runs. Another number of events than it had is [ErrInvalidEventWaitList].",
	"urGraphCreateExp":                             "makes an empty graph to capture into.",
	"urGraphDestroyExp":                            "ends the graph, and its capture if one is going on. An instance that is still alive is a use-after-free finding.",
	"urGraphInstantiateGraphExp":                   "makes an instance that can be enqueued. An empty graph is [ErrInvalidArgument], and one that is still being captured into is [ErrInvalidOperation].",
	"urGraphExecutableGraphDestroyExp":             "ends the instance. A run that the host has not waited for is a use-after-free finding.",
	"urEnqueueGraphExp":                            "runs each captured command, after the instance's previous run on any queue; a missing dependency shows as a data-race finding. A queue on another root device is [ErrInvalidQueue].",
	"urGraphIsEmptyExp":                            "reports whether nothing has been captured, not even a marker.",
	"urGraphGetIdExp":                              "counts its graphs from 1, whatever their contexts.",
	"urGraphSetDestructionCallbackExp":             "calls the callbacks, oldest first, once the graph and its instances are gone.",
	"urGraphDumpContentsExp":                       "writes the commands and their dependencies in Graphviz's language. A file that cannot be written is [ErrUnknown].",
	"urQueueBeginGraphCaptureExp":                  "records the queue's later commands in a new graph, and runs none. Blocking, mapping, allocating, freeing and QueueFinish are then [ErrGraphCaptureUnsupported]. Another queue joins the capture by waiting for one of its events, which the host cannot wait for.",
	"urQueueBeginCaptureIntoGraphExp":              "captures as QueueBeginGraphCaptureExp does, into the graph given. One that is not empty is [ErrInvalidArgument].",
	"urQueueEndGraphCaptureExp":                    "ends the capture on all of its queues. If this queue has not waited for the others, it returns [ErrGraphUnjoinedForks] and the commands are lost. A queue that is not being captured is [ErrCommandListNotCapturing].",
	"urQueueIsGraphCaptureEnabledExp":              "reports whether a capture has begun on the queue, or forked to it.",
	"urQueueGetGraphExp":                           "returns the graph that the queue is being captured into, or [ErrInvalidOperation].",
	"urGraphGetNativeHandleExp":                    givesNative,
	"urGraphExecutableGraphGetNativeHandleExp":     givesNative,

	"urEnqueueUSMFillBytesExt":           "checks the range as EnqueueUSMFill does.",
	"urEnqueueUSMMemcpy3DExt":            "checks both boxes as EnqueueUSMMemcpy does its ranges." + noOverlap,
	"urMemImageCreateFromBufferExt":      "keeps the buffer alive for as long as the image. Texels that do not fit in it are [ErrInvalidImageSize].",
	"urEnqueueMemImageFillExt":           "converts the colour to the image's format at once. A region that is empty or outside the image is [ErrInvalidSize].",
	"urEnqueueMemImageCopyToBufferExt":   "refuses a region outside the image or the buffer with [ErrInvalidSize]." + noOverlap,
	"urEnqueueMemImageCopyFromBufferExt": "refuses a region outside the image or the buffer with [ErrInvalidSize]." + noOverlap,
	"urEventPeekExt":                     "gives an error for a released event, but no finding, as a callback may outlive the program's reference.",
	"urProgramCreateWithSourceExt":       "keeps a copy of the source, and returns [ErrCompilerNotAvailable] if no device has a compiler.",
}

// Note returns what the simulator does with a call to f, as whole sentences. It is empty for
// an extension whose Doc says it all.
func (f *Function) Note() string {
	if note, isModelled := notes[f.C.Name]; isModelled {
		return "The simulator " + note
	}
	if f.IsExtension {
		return ""
	}
	return "The simulator does not model it, and refuses it with [ErrUnsupportedFeature]. A hook can supply it."
}
