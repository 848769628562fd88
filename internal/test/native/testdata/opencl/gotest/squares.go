// Package squares is a small binding to OpenCL, as a user might write one.
package squares

/*
#cgo LDFLAGS: -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
*/
import "C"

import (
	"fmt"
	"unsafe"
)

// Squares squares the values on the first device.
func Squares(values []int32, forgetful bool) error {
	var device C.cl_device_id
	var platform C.cl_platform_id
	C.clGetPlatformIDs(1, &platform, nil)
	C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_GPU, 1, &device, nil)
	context := C.clCreateContext(nil, 1, &device, nil, nil, nil)
	defer C.clReleaseContext(context)
	queue := C.clCreateCommandQueue(context, device, 0, nil)
	defer C.clReleaseCommandQueue(queue)

	source := C.CString("kernel void square(global int *v) { int i = get_global_id(0); v[i] *= v[i]; }")
	defer C.free(unsafe.Pointer(source))
	name := C.CString("square")
	defer C.free(unsafe.Pointer(name))
	program := C.clCreateProgramWithSource(context, 1, &source, nil, nil)
	defer C.clReleaseProgram(program)
	C.clBuildProgram(program, 0, nil, nil, nil, nil)
	kernel := C.clCreateKernel(program, name, nil)
	defer C.clReleaseKernel(kernel)

	count, data := C.size_t(len(values)), unsafe.Pointer(&values[0])
	buffer := C.clCreateBuffer(context, C.CL_MEM_COPY_HOST_PTR, 4*count, data, nil)
	if !forgetful {
		defer C.clReleaseMemObject(buffer)
	}
	C.clSetKernelArg(kernel, 0, C.size_t(unsafe.Sizeof(buffer)), unsafe.Pointer(&buffer))
	C.clEnqueueNDRangeKernel(queue, kernel, 1, nil, &count, nil, 0, nil, nil)
	if status := C.clEnqueueReadBuffer(queue, buffer, C.CL_TRUE, 0, 4*count, data, 0, nil, nil); status != 0 {
		return fmt.Errorf("OpenCL status %d", status)
	}
	return nil
}
