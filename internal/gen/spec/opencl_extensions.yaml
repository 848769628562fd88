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
    params: [*queue, *pointer, {name: pattern, type: const void *}, {name: pattern_size, type: size_t}, *size, *waitCount, *waitList, *event]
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
