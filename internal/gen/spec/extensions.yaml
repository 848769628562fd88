# The extension entry points: what OpenCL, Level Zero and HSA need of a device and UR lacks.
#
# Parameters are written as ur_api.h would declare them. A handle or a pointer that is not
# marked optional is checked for null. A type that the header lacks is declared in
# ur/extension_api.go. An entry point marked "bookkeeping" does no work on the device, so it
# cannot run out of resources and a fault sweep leaves it alone.

common:
  - &context {name: hContext, type: ur_context_handle_t}
  - &queue {name: hQueue, type: ur_queue_handle_t}
  - &image {name: hImage, type: ur_mem_handle_t}
  - &buffer {name: hBuffer, type: ur_mem_handle_t}
  - &event {name: hEvent, type: ur_event_handle_t}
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
    doc: hands a range of shared USM to the host. The range is checked, and no byte moves.
    params: [*queue, {name: pMem, type: void *}, {name: size, type: size_t}, *waitCount, *waitList, *done]

  - name: urEnqueueUSMUnmapExt
    doc: hands mapped USM back to the device. The pointer is checked, and no byte moves.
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
