# The extension entry points: what OpenCL, Level Zero and HSA need of a device and UR lacks.
#
# Parameters are written as ur_api.h would declare them. A handle or a pointer that is not
# marked optional is checked for null. A type that the header lacks is declared in
# ur/extension_api.go. An entry point marked "bookkeeping" does no work on the device, so it
# cannot run out of resources and a fault sweep leaves it alone.

handles: [ur_pool_event_handle_t, ur_fence_handle_t]

common:
  - &context {name: hContext, type: ur_context_handle_t}
  - &queue {name: hQueue, type: ur_queue_handle_t}
  - &image {name: hImage, type: ur_mem_handle_t}
  - &buffer {name: hBuffer, type: ur_mem_handle_t}
  - &event {name: hEvent, type: ur_event_handle_t}
  - &poolEvent {name: hPoolEvent, type: ur_pool_event_handle_t}
  - &fence {name: hFence, type: ur_fence_handle_t}
  - &object {name: object, type: ur_object_t}
  - &mem {name: hMem, type: ur_mem_handle_t}
  - &usm {name: pMem, type: void *}
  - &native {name: hNative, type: ur_native_handle_t}
  - &origin {name: origin, type: ur_rect_offset_t}
  - &region {name: region, type: ur_rect_region_t}
  - &waitCount {name: numEventsInWaitList, type: uint32_t}
  - &waitList {name: phEventWaitList, type: const ur_event_handle_t *, marks: [optional, "range(0,numEventsInWaitList)"]}
  - &done {name: phEvent, type: ur_event_handle_t *, marks: [out, optional]}

functions:
  - name: urEventCreateUserExt
    doc: makes an event that stays submitted until the host sets its status.
    params: [*context, {name: phEvent, type: ur_event_handle_t *, marks: [out]}]

  - name: urEventSetUserStatusExt
    doc: completes a user event if the status is zero. Any other status fails the event and all that waits for it.
    params: [*event, {name: status, type: int32_t}]

  - name: urEventPeekExt
    doc: returns an event's status, and that of the user event that failed it, if any. It is no poll, so it runs and orders nothing.
    bookkeeping: true
    params:
      - *event
      - {name: pStatus, type: ur_event_status_t *, marks: [out]}
      - {name: pUserStatus, type: int32_t *, marks: [out]}

  - name: urEnqueueEmptyExt
    doc: enqueues a command that does no work. Unlike a marker, it does not wait for the whole queue if its wait list is empty.
    params: [*queue, *waitCount, *waitList, *done]

  - name: urEnqueueUSMFillBytesExt
    doc: fills USM with a pattern whose last copy may be cut short.
    params:
      - *queue
      - {name: pMem, type: void *}
      - {name: patternSize, type: size_t}
      - {name: pPattern, type: const void *}
      - {name: size, type: size_t}
      - *waitCount
      - *waitList
      - *done
    checks: [{name: UR_RESULT_ERROR_INVALID_SIZE, when: [patternSize == 0 || size == 0]}]

  - name: urEnqueueUSMMemcpy3DExt
    doc: copies a box of bytes between two pointers. A pitch of zero means packed.
    params:
      - *queue
      - {name: pDst, type: void *}
      - {name: dstRowPitch, type: size_t}
      - {name: dstSlicePitch, type: size_t}
      - {name: pSrc, type: const void *}
      - {name: srcRowPitch, type: size_t}
      - {name: srcSlicePitch, type: size_t}
      - *region
      - *waitCount
      - *waitList
      - *done
    checks: [{name: UR_RESULT_ERROR_INVALID_SIZE, when: [region.width == 0 || region.height == 0 || region.depth == 0]}]

  - name: urEnqueueUSMMapExt
    doc: hands a range of host or shared USM to the host, in place.
    params: [*queue, {name: mapFlags, type: ur_map_flags_t}, *usm, {name: size, type: size_t}, *waitCount, *waitList, *done]
    checks: [{name: UR_RESULT_ERROR_INVALID_ENUMERATION, when: [UR_MAP_FLAGS_MASK & mapFlags]}]

  - name: urEnqueueUSMUnmapExt
    doc: hands mapped USM back to the device. A pointer that is not the start of a mapping is only checked.
    params: [*queue, {name: pMem, type: void *}, *waitCount, *waitList, *done]

  - name: urMemImageCreateFromBufferExt
    doc: makes an image whose texels are a buffer's bytes.
    params:
      - *buffer
      - {name: pImageFormat, type: const ur_image_format_t *}
      - {name: pImageDesc, type: const ur_image_desc_t *}
      - {name: phMem, type: ur_mem_handle_t *, marks: [out]}

  - name: urEnqueueMemImageFillExt
    doc: sets a region of an image to one colour, given as the bits of red, green, blue and alpha.
    params: [*queue, *image, {name: color, type: uint32_t, len: 4}, *origin, *region, *waitCount, *waitList, *done]

  - name: urEnqueueMemImageCopyToBufferExt
    doc: copies a region of an image into a buffer, packed, from an offset on.
    params: [*queue, *image, *buffer, *origin, *region, {name: offset, type: size_t}, *waitCount, *waitList, *done]

  - name: urEnqueueMemImageCopyFromBufferExt
    doc: copies the packed texels at an offset of a buffer into a region of an image.
    params: [*queue, *image, *buffer, *origin, *region, {name: offset, type: size_t}, *waitCount, *waitList, *done]

  - name: urEnqueueMemImageMapExt
    doc: maps a region of an image until urEnqueueMemUnmap. It returns the distances between the rows and the slices of the mapping, and its size.
    params:
      - *queue
      - *image
      - {name: blockingMap, type: bool}
      - {name: mapFlags, type: ur_map_flags_t}
      - *origin
      - *region
      - *waitCount
      - *waitList
      - *done
      - {name: ppRetMap, type: void **, marks: [out]}
      - {name: pRowPitch, type: size_t *, marks: [out]}
      - {name: pSlicePitch, type: size_t *, marks: [out]}
      - {name: pSize, type: size_t *, marks: [out]}
    checks: [{name: UR_RESULT_ERROR_INVALID_ENUMERATION, when: [UR_MAP_FLAGS_MASK & mapFlags]}]

  - name: urProgramCreateWithSourceExt
    doc: makes a program from source code. Each build or compilation of it starts with a call of the compiler.
    params:
      - *context
      - {name: length, type: size_t}
      - {name: pSource, type: const void *, marks: [optional, "range(0,length)"]}
      - {name: pfnCompiler, type: ur_compiler_t}
      - {name: phProgram, type: ur_program_handle_t *, marks: [out]}

  - name: urKernelCloneExt
    doc: makes a copy of a kernel, with the arguments that it has now.
    params:
      - {name: hKernel, type: ur_kernel_handle_t}
      - {name: phClone, type: ur_kernel_handle_t *, marks: [out]}

  - name: urKernelGetParamExt
    doc: describes one of a kernel's parameters.
    bookkeeping: true
    params:
      - {name: hKernel, type: ur_kernel_handle_t}
      - {name: index, type: uint32_t}
      - {name: pParam, type: ur_kernel_param_t *, marks: [out, struct]}

  - name: urProgramAllowLinkingExt
    doc: lets a program that was just made from a binary be linked, which Level Zero's adapter would refuse.
    bookkeeping: true
    params: [{name: hProgram, type: ur_program_handle_t}]

  - name: urProgramGetGlobalsSizeExt
    doc: returns the bytes of a program's variables in global memory. It is zero until the program is built for the device.
    bookkeeping: true
    params:
      - {name: hProgram, type: ur_program_handle_t}
      - {name: hDevice, type: ur_device_handle_t}
      - {name: pSize, type: size_t *, marks: [out]}

  - name: urContextGetImageFormatsExt
    doc: returns the formats that a context's images can have.
    bookkeeping: true
    params: [*context, {name: ppFormats, type: ur_image_format_t **, marks: [out]}]

  - name: urDeviceGetTraitsExt
    doc: returns what is known of a device beyond UR's queries, such as its temperature.
    bookkeeping: true
    params:
      - {name: hDevice, type: ur_device_handle_t}
      - {name: pTraits, type: ur_device_traits_t *, marks: [out, struct]}

  - name: urAdapterGetTimeExt
    doc: returns the time of the clock that all devices share, in nanoseconds.
    bookkeeping: true
    params: [{name: pTime, type: uint64_t *, marks: [out]}]

  - name: urUSMGetAllocationExt
    doc: returns the allocation or the virtual range that a pointer points into, or null.
    bookkeeping: true
    params:
      - {name: pMem, type: const void *, marks: [optional]}
      - {name: pAllocation, type: ur_object_t *, marks: [out]}

  - name: urObjectGetNativeExt
    doc: returns the object whose native handle an object was made from, or else the object itself, and the number of references to that native handle.
    bookkeeping: true
    params:
      - *object
      - {name: pOrigin, type: ur_object_t *, marks: [out]}
      - {name: pReferences, type: uint32_t *, marks: [out]}

  - name: urEventAdvanceExt
    doc: runs what an event needs, and reports whether a timeout in nanoseconds ends first. If only another thread can end the event, it waits that long for it. It orders nothing.
    bookkeeping: true
    params: [*event, {name: timeout, type: uint64_t}, {name: pExpired, type: bool *, marks: [out]}]

  - name: urEventNoteUseExt
    doc: makes an event's command the latest that needs some objects.
    bookkeeping: true
    params:
      - *event
      - {name: count, type: uint32_t}
      - {name: pObjects, type: const ur_object_t *, marks: [optional, "range(0,count)"]}

  - name: urObjectEndUseExt
    doc: forgets the latest command that needs an object, and reports whether the host has yet to see that command end.
    bookkeeping: true
    params: [*object, {name: pInUse, type: bool *, marks: [out]}]

  - name: urAdapterForgetUsesExt
    doc: forgets which objects and which memory the commands so far need.
    bookkeeping: true

  - name: urPoolEventCreateExt
    doc: makes an event that can be signaled and reset many times. It keeps its pool alive, which may be any object.
    params:
      - *context
      - {name: pool, type: ur_object_t}
      - {name: phPoolEvent, type: ur_pool_event_handle_t *, marks: [out]}

  - name: urPoolEventReleaseExt
    doc: releases a pool event.
    bookkeeping: true
    params: [{name: hPoolEvent, type: ur_pool_event_handle_t, marks: [release]}]

  - name: urPoolEventGetSignalExt
    doc: returns the event that completes with the signal that a queue's next command, or the host if the queue is null, would wait for. A poll passes false for blocks.
    bookkeeping: true
    params:
      - *poolEvent
      - {name: hQueue, type: ur_queue_handle_t, marks: [optional]}
      - {name: blocks, type: bool}
      - {name: phSignal, type: ur_event_handle_t *, marks: [out]}

  - name: urPoolEventSignalExt
    doc: signals a pool event from the host.
    bookkeeping: true
    params: [*poolEvent]

  - name: urPoolEventResetExt
    doc: resets a pool event from the host. A signal that is still to come stays.
    bookkeeping: true
    params: [*poolEvent]

  - name: urPoolEventSignalAfterExt
    doc: has a command of a queue, named by its event, signal a pool event when it ends.
    bookkeeping: true
    params: [*poolEvent, *queue, *event]

  - name: urPoolEventResetAfterExt
    doc: has a command of a queue, named by its event, reset a pool event when it ends.
    bookkeeping: true
    params: [*poolEvent, *queue, *event]

  - name: urPoolEventReplaceSignalExt
    doc: makes the end of a command, named by its event, the only signal of a pool event. That needs no reset, and leaves earlier waits as they are.
    bookkeeping: true
    params: [*poolEvent, *event]

  - name: urFenceCreateExt
    doc: makes a fence, which a queue signals and only the host waits for or resets. It keeps the queue alive.
    params: [*queue, {name: signaled, type: bool}, {name: phFence, type: ur_fence_handle_t *, marks: [out]}]

  - name: urFenceReleaseExt
    doc: releases a fence. It refuses one whose command is stuck.
    bookkeeping: true
    params: [{name: hFence, type: ur_fence_handle_t, marks: [release]}]

  - name: urFenceSignalAfterExt
    doc: makes a fence unsignaled until a command, named by its event, has ended.
    bookkeeping: true
    params: [*fence, *event]

  - name: urFenceResetExt
    doc: resets a fence. A signal that is still to come stays.
    bookkeeping: true
    params: [*fence]

  - name: urFenceGetSignalExt
    doc: reports whether a fence is still signaled from its creation, and otherwise returns the event that signals it, or null if it has none.
    bookkeeping: true
    params: [*fence, {name: pSignaled, type: bool *, marks: [out]}, {name: phSignal, type: ur_event_handle_t *, marks: [out]}]

  - name: urEnqueueUSMFillTimesExt
    doc: fills memory with the time at which this command starts or, if it is given an event, with the start and the end of that event's command. A time has 64 bits.
    params:
      - *queue
      - {name: pMem, type: void *}
      - {name: size, type: size_t}
      - {name: hTimed, type: ur_event_handle_t, marks: [optional]}
      - *waitCount
      - *waitList
      - *done
    checks: [{name: UR_RESULT_ERROR_INVALID_SIZE, when: [size == 0]}]

  - name: urUSMFreeDeferredExt
    doc: frees USM without blocking. The commands that were enqueued before it may still use the memory.
    bookkeeping: true
    params: [*context, {name: pMem, type: void *, marks: [release]}]

  - name: urKernelSuggestGroupSizeExt
    doc: returns the size of work-group that a device would choose for a launch of a kernel. Unlike UR's query, it needs no queue.
    bookkeeping: true
    params:
      - {name: hKernel, type: ur_kernel_handle_t}
      - {name: hDevice, type: ur_device_handle_t}
      - {name: globalSize, type: ur_rect_region_t}
      - {name: pGroupSize, type: ur_rect_region_t *, marks: [out, struct]}

  - name: urMemGetMappingCountExt
    doc: returns the number of a buffer's or an image's mappings for which no unmap has been enqueued.
    bookkeeping: true
    params: [*mem, {name: pCount, type: uint32_t *, marks: [out]}]

  - name: urMemIsMappedForWritingExt
    doc: reports whether any of a region is in such a mapping that the host may write. A buffer's region is one row of bytes.
    bookkeeping: true
    params: [*mem, *origin, *region, {name: pIsMapped, type: bool *, marks: [out]}]

  - name: urObjectGetNativeHandleExt
    doc: returns the native handle of an object of any kind, and adds no reference. That of an object which is gone is reported when it is used.
    bookkeeping: true
    params: [*object, {name: phNative, type: ur_native_handle_t *, marks: [out]}]

  - name: urNativeGetObjectExt
    doc: returns the object that a native handle was taken from, or null. That object's handle then stays valid for as long as the native one does.
    bookkeeping: true
    params: [{name: hNative, type: ur_native_handle_t, marks: [optional]}, {name: pObject, type: ur_object_t *, marks: [out]}]

  - name: urNativeRetainExt
    doc: adds a reference to a native object, as clRetainKernel would.
    bookkeeping: true
    params: [*native]

  - name: urNativeReleaseExt
    doc: drops a reference that was added to a native object.
    bookkeeping: true
    params: [*native]

  - name: urObjectHandOverExt
    doc: drops one of an object's references, which an object made from its native handle now owns, and reports whether there was one. The object's handle stays valid.
    bookkeeping: true
    params: [*object, {name: pHadReference, type: bool *, marks: [out]}]

  - name: urMemAnnounceEndExt
    doc: says that the host will be told when a buffer or an image dies. It has then seen the commands end that used the object.
    bookkeeping: true
    params: [*mem]

  - name: urUSMEndUseExt
    doc: precedes a free that does not wait. A command that uses the allocation, and that the host has not seen end, is a finding. The free then waits for nothing.
    bookkeeping: true
    params: [*usm]

  - name: urUSMRequireMapsExt
    doc: makes shared USM coarse-grained, so that the host may touch it only while some of it is mapped.
    bookkeeping: true
    params: [*usm]

  - name: urUSMSetResidentExt
    doc: says whether every kernel may reach an allocation without being given it.
    bookkeeping: true
    params: [*usm, {name: resident, type: bool}]

  - name: urKernelSetIndirectAccessExt
    doc: says whether a kernel may reach USM of one type that is not among its arguments. The unknown type stands for all. A new kernel may reach any.
    bookkeeping: true
    params:
      - {name: hKernel, type: ur_kernel_handle_t}
      - {name: memoryType, type: ur_usm_type_t}
      - {name: allowed, type: bool}

  - name: urUSMMarkAllocatedExt
    doc: says that the program's own allocator has handed out a block of an allocation. The block has bounds of its own, and is uninitialised.
    bookkeeping: true
    params: [*usm, {name: size, type: size_t}]
    checks: [{name: UR_RESULT_ERROR_INVALID_SIZE, when: [size == 0]}]

  - name: urUSMMarkFreedExt
    doc: says that the program's own allocator has taken a block back. A command that uses it, and that the host has not seen end, is a finding.
    bookkeeping: true
    params: [*usm]

  - name: urUSMMarkFreedOnQueueExt
    doc: is for an allocator that gives a block to a queue's later commands at once. The block may still be in use by what that queue waits for. The null queue stands for any.
    bookkeeping: true
    params: [*usm, {name: hQueue, type: ur_queue_handle_t, marks: [optional]}]

  - name: urUSMMarkFreshExt
    doc: makes a range of USM uninitialised again, as when an allocator hands out a whole allocation once more.
    bookkeeping: true
    params: [*usm, {name: size, type: size_t}]
    checks: [{name: UR_RESULT_ERROR_INVALID_SIZE, when: [size == 0]}]

  - name: urUSMSetNameExt
    doc: gives a name in reports to the block of a pool, or else the allocation, that a pointer points into.
    bookkeeping: true
    params: [*usm, {name: pName, type: const char *}]

  - name: urCommandBufferGetQueueExt
    doc: is for the function of a native command. It returns a queue whose commands become nodes of the buffer, and which lasts until that function returns. It adds no reference.
    bookkeeping: true
    params:
      - {name: hCommandBuffer, type: ur_exp_command_buffer_handle_t}
      - {name: phQueue, type: ur_queue_handle_t *, marks: [out]}

  - name: urSamplerGetDescExt
    doc: returns a sampler's description, with its modes for each axis and for mipmaps, which no query gives.
    bookkeeping: true
    params:
      - {name: hSampler, type: ur_sampler_handle_t}
      - {name: pDesc, type: ur_sampler_desc_t *, marks: [out, struct]}

  - name: urPoolEventNoteWaitExt
    doc: notes a command that waits for a pool event and, unless that is a barrier, the barrier that has its queue's later commands wait too.
    bookkeeping: true
    params: [*poolEvent, *event, {name: hBarrier, type: ur_event_handle_t, marks: [optional]}]

  - name: urPoolEventEndUseExt
    doc: precedes a reset by the host, or else a release. A command that may signal the event or look at its signal, and that the host has not seen do so, is a finding.
    bookkeeping: true
    params: [*poolEvent, {name: resets, type: bool}]
