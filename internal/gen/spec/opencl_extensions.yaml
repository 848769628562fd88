# The functions of OpenCL's extensions that the driver serves. The dispatch table of cl_khr_icd has
# no slots for them, so they follow it, and a program asks for their addresses by name.
#
# Each type is the core type that the extension's own is an alias of.

common:
  - &context {name: context, type: cl_context}
  - &device {name: device, type: cl_device_id}
  - &queue {name: queue, type: cl_command_queue}
  - &program {name: program, type: cl_program}
  - &kernel {name: kernel, type: cl_kernel}
  - &properties {name: properties, type: const cl_properties *}
  - &pointer {name: ptr, type: void *}
  - &size {name: size, type: size_t}
  - &offset {name: offset, type: size_t}
  - &alignment {name: alignment, type: cl_uint}
  - &name {name: name, type: const char *}
  - &blocking {name: blocking, type: cl_bool}
  - &waitCount {name: num_events_in_wait_list, type: cl_uint}
  - &waitList {name: event_wait_list, type: const cl_event *}
  - &event {name: event, type: cl_event *}
  - &pattern {name: pattern, type: const void *}
  - &patternSize {name: pattern_size, type: size_t}
  - &source {name: src_buffer, type: cl_mem}
  - &target {name: dst_buffer, type: cl_mem}
  - &queueCount {name: num_queues, type: cl_uint}
  - &queues {name: queues, type: const cl_command_queue *}
  - &commandBuffer {name: command_buffer, type: void *}
  - &pointCount {name: num_sync_points_in_wait_list, type: cl_uint}
  - &points {name: sync_point_wait_list, type: const cl_uint *}
  - &point {name: sync_point, type: cl_uint *}
  - &mutable {name: mutable_handle, type: void *}
  - &status {name: errcode_ret, type: cl_int *}

functions:
  # cl_khr_suggested_local_work_size
  - name: clGetKernelSuggestedLocalWorkSizeKHR
    params:
      - *queue
      - *kernel
      - {name: work_dim, type: cl_uint}
      - {name: global_work_offset, type: const size_t *}
      - {name: global_work_size, type: const size_t *}
      - {name: suggested_local_work_size, type: size_t *}

  # cl_intel_unified_shared_memory
  - name: clHostMemAllocINTEL
    returns: void *
    params: [*context, *properties, *size, *alignment, *status]
  - name: clDeviceMemAllocINTEL
    returns: void *
    params: [*context, *device, *properties, *size, *alignment, *status]
  - name: clSharedMemAllocINTEL
    returns: void *
    params: [*context, *device, *properties, *size, *alignment, *status]
  - name: clMemFreeINTEL
    params: [*context, *pointer]
  - name: clMemBlockingFreeINTEL
    params: [*context, *pointer]
  - name: clGetMemAllocInfoINTEL
    params:
      - *context
      - *pointer
      - {name: param_name, type: cl_uint}
      - {name: param_value_size, type: size_t}
      - {name: param_value, type: void *}
      - {name: param_value_size_ret, type: size_t *}
  - name: clSetKernelArgMemPointerINTEL
    params: [*kernel, {name: arg_index, type: cl_uint}, *pointer]
  - name: clEnqueueMemFillINTEL
    params: [*queue, *pointer, *pattern, *patternSize, *size, *waitCount, *waitList, *event]
  - name: clEnqueueMemsetINTEL
    params: [*queue, *pointer, {name: value, type: cl_int}, *size, *waitCount, *waitList, *event]
  - name: clEnqueueMemcpyINTEL
    params: [*queue, *blocking, {name: dst_ptr, type: void *}, {name: src_ptr, type: const void *}, *size, *waitCount, *waitList, *event]
  - name: clEnqueueMigrateMemINTEL
    params: [*queue, *pointer, *size, {name: flags, type: cl_bitfield}, *waitCount, *waitList, *event]
  - name: clEnqueueMemAdviseINTEL
    params: [*queue, *pointer, *size, {name: advice, type: cl_uint}, *waitCount, *waitList, *event]

  # cl_intel_create_buffer_with_properties
  - name: clCreateBufferWithPropertiesINTEL
    returns: cl_mem
    params: [*context, *properties, {name: flags, type: cl_mem_flags}, *size, {name: host_ptr, type: void *}, *status]

  # cl_intel_global_variable_access. No header of Khronos has these, so they are as UR's OpenCL adapter calls them.
  - name: clEnqueueReadGlobalVariableINTEL
    params: [*queue, *program, *name, *blocking, *size, *offset, *pointer, *waitCount, *waitList, *event]
  - name: clEnqueueWriteGlobalVariableINTEL
    params: [*queue, *program, *name, *blocking, *size, *offset, *pointer, *waitCount, *waitList, *event]
  - name: clGetDeviceGlobalVariablePointerINTEL
    params: [*device, *program, *name, {name: size_ret, type: size_t *}, {name: ptr_ret, type: void **}]

  # The part of cl_khr_command_buffer that UR's OpenCL adapter uses, with the parameters that the
  # provisional extension has had since late 2024. Its handle is given as a pointer.
  - name: clCreateCommandBufferKHR
    returns: void *
    params: [*queueCount, *queues, *properties, *status]
  - name: clRetainCommandBufferKHR
    params: [*commandBuffer]
  - name: clReleaseCommandBufferKHR
    params: [*commandBuffer]
  - name: clFinalizeCommandBufferKHR
    params: [*commandBuffer]
  - name: clEnqueueCommandBufferKHR
    params: [*queueCount, *queues, *commandBuffer, *waitCount, *waitList, *event]
  - name: clCommandNDRangeKernelKHR
    params:
      - *commandBuffer
      - *queue
      - *properties
      - *kernel
      - {name: work_dim, type: cl_uint}
      - {name: global_work_offset, type: const size_t *}
      - {name: global_work_size, type: const size_t *}
      - {name: local_work_size, type: const size_t *}
      - *pointCount
      - *points
      - *point
      - *mutable
  - name: clCommandSVMMemcpyKHR
    params: [*commandBuffer, *queue, *properties, {name: dst_ptr, type: void *}, {name: src_ptr, type: const void *}, *size, *pointCount, *points, *point, *mutable]
  - name: clCommandSVMMemFillKHR
    params: [*commandBuffer, *queue, *properties, *pointer, *pattern, *patternSize, *size, *pointCount, *points, *point, *mutable]
  - name: clCommandFillBufferKHR
    params: [*commandBuffer, *queue, *properties, *target, *pattern, *patternSize, *offset, *size, *pointCount, *points, *point, *mutable]
  - name: clCommandCopyBufferKHR
    params:
      - *commandBuffer
      - *queue
      - *properties
      - *source
      - *target
      - {name: src_offset, type: size_t}
      - {name: dst_offset, type: size_t}
      - *size
      - *pointCount
      - *points
      - *point
      - *mutable
  - name: clCommandCopyBufferRectKHR
    params:
      - *commandBuffer
      - *queue
      - *properties
      - *source
      - *target
      - {name: src_origin, type: const size_t *}
      - {name: dst_origin, type: const size_t *}
      - {name: region, type: const size_t *}
      - {name: src_row_pitch, type: size_t}
      - {name: src_slice_pitch, type: size_t}
      - {name: dst_row_pitch, type: size_t}
      - {name: dst_slice_pitch, type: size_t}
      - *pointCount
      - *points
      - *point
      - *mutable
