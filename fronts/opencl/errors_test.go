package opencl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/opencl"
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// refusal returns the status of a call that must make nothing.
func (r *rig) refusal(name string, words ...uintptr) cl.Status {
	r.t.Helper()
	made, status := r.try(name, words...)
	assert.Zero(r.t, made, name)
	return status
}

func TestErrorsOfContextsQueuesAndSamplers(t *testing.T) {
	r := newRig(t)
	queueWith := func(flags uintptr) cl.Status {
		return r.refusal("clCreateCommandQueueWithProperties", r.context, r.device, at(r, cl.QueueProperties, flags, 0))
	}
	assert.Equal(t, cl.InvalidQueueProperties, queueWith(cl.QueueOnDevice|cl.QueueOutOfOrderExecModeEnable))
	assert.Equal(t, cl.InvalidValue, queueWith(cl.QueueOnDevice))
	assert.Equal(t, cl.InvalidValue, queueWith(cl.QueueOnDeviceDefault))
	assert.Equal(t, cl.InvalidDeviceType, r.refusal("clCreateContextFromType", 0, cl.DeviceTypeGPU|1<<9, 0, 0))
	assert.Equal(t, cl.InvalidProperty, r.refusal("clCreateContext", at(r, cl.ContextInteropUserSync, 2, 0), 1, at(r, r.device), 0, 0))
	assert.Equal(t, cl.InvalidValue, r.refusal("clCreateSamplerWithProperties", r.context, at(r, cl.SamplerNormalizedCoords, 2, 0)))
	urmock.Answer(r.mock, info.DeviceAvailable, false)
	assert.Equal(t, cl.DeviceNotAvailable, r.refusal("clCreateContext", 0, 1, at(r, r.device), 0, 0))
}

func TestErrorsOfBufferCommands(t *testing.T) {
	r := newRig(t)
	a, b := r.buffer(1024), r.buffer(1024)
	copyRect := func(dst, srcSlicePitch, dstSlicePitch uintptr) cl.Status {
		return r.call("clEnqueueCopyBufferRect", r.queue, a, dst, at(r, 0, 0, 0), at(r, 0, 0, 4), at(r, 2, 2, 2), 4, srcSlicePitch, 4, dstSlicePitch, 0, 0, 0)
	}
	assert.Zero(t, copyRect(b, 8, 16))
	assert.Equal(t, cl.InvalidValue, copyRect(a, 8, 16), "one buffer has one pitch")
	assert.Equal(t, cl.InvalidValue, copyRect(b, 9, 16), "a slice is whole rows")
	assert.Zero(t, r.call("clEnqueueCopyBuffer", r.queue, a, b, 0, 0, 0, 0, 0, 0))
	assert.Equal(t, cl.InvalidValue, r.call("clEnqueueFillBuffer", r.queue, a, at(r, 0), 3, 0, 0, 0, 0, 0))

	first := r.make("clEnqueueMapBuffer", r.queue, a, 1, cl.MapWrite, 0, 8, 0, 0, 0)
	assert.Equal(t, cl.InvalidOperation, r.refusal("clEnqueueMapBuffer", r.queue, a, 1, cl.MapWrite, 7, 8, 0, 0, 0))
	for _, mapped := range []uintptr{first, r.make("clEnqueueMapBuffer", r.queue, a, 1, cl.MapWrite, 8, 8, 0, 0, 0)} {
		r.must("clEnqueueUnmapMemObject", r.queue, a, mapped, 0, 0, 0)
	}

	part := r.own("clReleaseMemObject", r.make("clCreateSubBuffer", a, 0, cl.BufferCreateTypeRegion, at(r, 512, 8)))
	urmock.Answer(r.mock, info.DeviceMemBaseAddrAlign, 8*1024)
	assert.Equal(t, cl.MisalignedSubBufferOffset, r.call("clEnqueueCopyBuffer", r.queue, part, b, 0, 0, 8, 0, 0, 0))
}

func TestErrorsOfImages(t *testing.T) {
	r := newRig(t)
	format, texels := at(r, uint32(cl.RGBA), cl.SnormInt8), at(r, make([]int32, 16)...)
	assert.Equal(t, cl.InvalidImageDescriptor, r.refusal("clCreateImage", r.context, cl.MemCopyHostPtr, format, at(r, cl.MemObjectImage2D, 2, 2, 0, 0, 4, 0, 0, 0), texels))
	assert.Equal(t, cl.InvalidImageSize, r.refusal("clCreateImage2D", r.context, cl.MemCopyHostPtr, format, 2, 2, 4, texels))
	assert.Equal(t, cl.InvalidImageSize, r.refusal("clCreateImage3D", r.context, 0, format, 2, 2, 1, 0, 0, 0))
	image := r.own("clReleaseMemObject", r.make("clCreateImage2D", r.context, 0, format, 2, 2, 0, 0))
	assert.Equal(t, cl.InvalidValue, r.call("clEnqueueWriteImage", r.queue, image, 1, at(r, 0, 0, 0), at(r, 2, 2, 1), 0, 16, texels, 0, 0, 0))
	urmock.Answer(r.mock, info.DeviceImageMaxBufferSize, 3)
	assert.Equal(t, cl.InvalidImageSize, r.refusal("clCreateImage", r.context, 0, format, at(r, cl.MemObjectImage1DBuffer, 4, 0, 0, 0, 0, 0, 0, r.buffer(16)), 0))
}

func TestErrorsOfProgramsAndLaunches(t *testing.T) {
	r := newRig(t)
	source := r.own("clReleaseProgram", r.make("clCreateProgramWithSource", r.context, 1, at(r, at(r, []byte(" \x00")...)), 0))
	assert.Equal(t, cl.InvalidProgramExecutable, r.call("clGetProgramInfo", source, cl.ProgramScopeGlobalCtorsPresent, 4, at(r, 0), 0))
	assert.Equal(t, cl.InvalidBuildOptions, r.call("clBuildProgram", source, 0, 0, at(r, []byte("-cl-std=CL9.9\x00")...), 0, 0))
	other := r.own("clReleaseContext", r.make("clCreateContext", 0, 1, at(r, r.device), 0, 0))
	assert.Equal(t, cl.InvalidContext, r.refusal("clLinkProgram", other, 0, 0, 0, 1, at(r, source), 0, 0))

	kernel := r.own("clReleaseKernel", r.kernel())
	r.must("clSetKernelArg", kernel, 0, 8, at(r, r.buffer(4)))
	urmock.Answer(r.mock, info.DeviceMaxWorkItemSizes, []int{64, 4, 4})
	launch := func(offset, global, local uintptr) cl.Status {
		return r.call("clEnqueueNDRangeKernel", r.queue, kernel, 2, offset, global, local, 0, 0, 0)
	}
	assert.Equal(t, cl.InvalidGlobalOffset, launch(at(r, -2, 0), at(r, 2, 1), 0))
	assert.Equal(t, cl.InvalidGlobalWorkSize, launch(0, at(r, 1<<40, 1<<40), 0))
	assert.Equal(t, cl.InvalidWorkItemSize, launch(0, at(r, 8, 8), at(r, 1, 8)))
	assert.Equal(t, cl.InvalidWorkGroupSize, launch(0, at(r, 8, 8), at(r, 3, 1)))
}

func TestSizesPastALimitAreRefusedUnread(t *testing.T) {
	r := newRig(t)
	magic, kernel := at(r, uint32(0x07230203)), r.own("clReleaseKernel", r.kernel())
	assert.Equal(t, cl.InvalidValue, r.refusal("clCreateProgramWithIL", r.context, magic, spirv.MaxModuleSize+1))
	assert.Equal(t, cl.InvalidBinary, r.refusal("clCreateProgramWithBinary", r.context, 1, at(r, r.device), at(r, spirv.MaxModuleSize+1), at(r, magic), 0))
	assert.Equal(t, cl.OutOfHostMemory, r.refusal("clCreateProgramWithSource", r.context, 1, at(r, magic), at(r, spirv.MaxModuleSize+1)))
	assert.Equal(t, cl.InvalidArgSize, r.call("clSetKernelArg", kernel, 0, front.MaxArgumentSize+1, magic))
}

func TestSharedVirtualMemoryIsChecked(t *testing.T) {
	r := newRig(t)
	alloc := func(flags, size, alignment uintptr) uintptr {
		return r.Serve(opencl.Slot("clSVMAlloc"), []uintptr{r.context, flags, size, alignment})
	}
	const fineGrain, hugePage = 1 << 10, 2 << 20
	assert.Zero(t, alloc(0, 0, 0)|alloc(0, 8, 3)|alloc(fineGrain, 8, 0)|alloc(0, 1<<60, 0)|alloc(0, 8, 2*hugePage))
	svm := alloc(0, 16, hugePage)
	assert.Zero(t, svm%hugePage)
	assert.Equal(t, cl.InvalidBufferSize, r.refusal("clCreateBuffer", r.context, cl.MemUseHostPtr, 16, svm+4))
	assert.Equal(t, cl.InvalidValue, r.call("clEnqueueSVMMigrateMem", r.queue, 1, at(r, svm), at(r, 17), 0, 0, 0, 0))

	other := r.own("clReleaseCommandQueue", r.make("clCreateCommandQueue", r.context, r.device, 0))
	for _, queue := range []uintptr{r.queue, other} {
		r.must("clEnqueueSVMMemFill", queue, svm, at(r, 1), 4, 16, 0, 0, 0)
	}
	r.must("clEnqueueSVMFree", r.queue, 1, at(r, svm), 0, 0, 0, 0, 0)
	r.must("clFinish", r.queue)
	assert.Len(t, r.mock.Claim(finding.DataRace), 1)
	assert.Len(t, r.mock.Claim(finding.UseAfterFree), 1, "the free does not come after the other queue's fill")
	assert.NotZero(t, r.call("clEnqueueSVMMap", r.queue, 1, cl.MapRead, svm, 16, 0, 0, 0))
	assert.Len(t, r.mock.Claim(finding.UseAfterFree), 1)

	urmock.Answer(r.mock, info.DeviceUSMSingleSharedSupport, 0)
	assert.Zero(t, ask[uint64](r, "clGetDeviceInfo", r.device, cl.DeviceSVMCapabilities))
	assert.Zero(t, alloc(0, 16, 0))
	assert.Equal(t, cl.InvalidOperation, r.call("clEnqueueSVMUnmap", r.queue, svm, 0, 0, 0))
}

func TestAPatternIsAtMostTheLargestType(t *testing.T) {
	r := newRig(t)
	buffer, pattern := r.buffer(256), at(r, make([]byte, 256)...)
	assert.Zero(t, r.call("clEnqueueFillBuffer", r.queue, buffer, pattern, 128, 0, 256, 0, 0, 0))
	assert.Equal(t, cl.InvalidValue, r.call("clEnqueueFillBuffer", r.queue, buffer, pattern, 256, 0, 256, 0, 0, 0))
}

func TestTheDriversOwnRefusalsAreExplained(t *testing.T) {
	var reasons []string
	r := &rig{t: t, mock: urmock.New(t)}
	t.Cleanup(r.pinner.Unpin)
	r.startWith(opencl.Config{Refused: func(reason string) { reasons = append(reasons, reason) }})
	r.own("clReleaseContext", r.context)
	r.own("clReleaseCommandQueue", r.queue)

	assert.Equal(t, cl.InvalidValue, r.call("clGetDeviceInfo", r.device, 1, 0, 0, 0))
	assert.Equal(t, cl.MisalignedSubBufferOffset, r.refusal("clCreateSubBuffer", r.buffer(64), 0, cl.BufferCreateTypeRegion, at(r, 1, 8)))
	assert.Equal(t, []string{"clCreateSubBuffer failed with OpenCL status -13"}, reasons)
}
