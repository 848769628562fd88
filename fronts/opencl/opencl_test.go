package opencl_test

import (
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/opencl"
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi/interop"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// rig is a driver with a context and a queue, called as C would.
type rig struct {
	t    testing.TB
	mock *urmock.Mock
	*opencl.Driver
	device, context, queue uintptr
	// pinner keeps memory in place while the driver has its address.
	pinner runtime.Pinner
	// calledBack has the arguments of each call of a C function.
	calledBack [][4]uintptr
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t}
	t.Cleanup(r.pinner.Unpin)
	r.mock = urmock.New(t)
	r.start()
	r.own("clReleaseContext", r.context)
	r.own("clReleaseCommandQueue", r.queue)
	return r
}

// start makes the driver, the context and the queue.
func (r *rig) start() {
	r.startWith(opencl.Config{Call: func(fn, a, b, c, _ uintptr) {
		r.calledBack = append(r.calledBack, [4]uintptr{fn, a, b, c})
	}})
}

func (r *rig) startWith(config opencl.Config) {
	r.Driver = opencl.New(r.mock, config)
	r.context = r.make("clCreateContextFromType", 0, cl.DeviceTypeGPU, 0, 0)
	r.device = ask[uintptr](r, "clGetContextInfo", r.context, cl.ContextDevices)
	r.queue = r.make("clCreateCommandQueue", r.context, r.device, 0)
}

func at[T any](r *rig, values ...T) uintptr {
	r.pinner.Pin(&values[0])
	return uintptr(ur.PtrTo(values).Addr())
}

func (r *rig) call(name string, words ...uintptr) cl.Status {
	return cl.Status(r.Serve(opencl.Slot(name), words))
}

func (r *rig) must(name string, words ...uintptr) {
	r.t.Helper()
	require.Zero(r.t, r.call(name, words...), name)
}

func (r *rig) try(name string, words ...uintptr) (uintptr, cl.Status) {
	status := []cl.Status{1}
	made := r.Serve(opencl.Slot(name), append(words, at(r, status...)))
	return made, status[0]
}

func (r *rig) make(name string, words ...uintptr) uintptr {
	r.t.Helper()
	made, status := r.try(name, words...)
	require.Zero(r.t, status, name)
	return made
}

func (r *rig) own(release string, h uintptr) uintptr {
	r.t.Cleanup(func() { r.must(release, h) })
	return h
}

func (r *rig) buffer(size uintptr) uintptr {
	return r.own("clReleaseMemObject", r.make("clCreateBuffer", r.context, 0, size, 0))
}

func ask[T any](r *rig, name string, words ...uintptr) T {
	r.t.Helper()
	answer := make([]T, 1)
	r.must(name, append(words, uintptr(len(ur.Bytes(answer))), at(r, answer...), 0)...)
	return answer[0]
}

// kernel returns one that multiplies each int of a buffer by three.
func (r *rig) kernel() uintptr {
	il, err := os.ReadFile("testdata/scale.spv")
	require.NoError(r.t, err)
	program := r.own("clReleaseProgram", r.make("clCreateProgramWithIL", r.context, at(r, il...), uintptr(len(il))))
	r.must("clSetProgramSpecializationConstant", program, 7, 4, at(r, int32(3)))
	r.must("clBuildProgram", program, 0, 0, 0, 0, 0)
	kernel := []uintptr{0}
	r.must("clCreateKernelsInProgram", program, 1, at(r, kernel...), 0)
	return kernel[0]
}

func TestEachKindOfHandleHasItsOwnError(t *testing.T) {
	r := newRig(t)
	for name, want := range map[string]cl.Status{
		"clUnloadPlatformCompiler": cl.InvalidPlatform, "clRetainDevice": cl.InvalidDevice, "clRetainContext": cl.InvalidContext,
		"clRetainCommandQueue": cl.InvalidCommandQueue, "clRetainMemObject": cl.InvalidMemObject, "clRetainEvent": cl.InvalidEvent,
		"clRetainSampler": cl.InvalidSampler, "clRetainKernel": cl.InvalidKernel, "clRetainProgram": cl.InvalidProgram,
	} {
		other := r.context
		if want == cl.InvalidContext {
			other = r.queue
		}
		assert.Equal(t, want, r.call(name, 0), name)
		assert.Equal(t, want, r.call(name, other), name)
	}
}

func TestUndefinedUseIsAFinding(t *testing.T) {
	r := newRig(t)
	gone := r.make("clCreateBuffer", r.context, 0, 8, 0)
	r.must("clReleaseMemObject", gone)
	for kind, status := range map[finding.Kind]cl.Status{
		finding.UseAfterFree: r.call("clRetainMemObject", gone),
		finding.DoubleFree:   r.call("clReleaseMemObject", gone),
		finding.WrongHandle:  r.call("clRetainMemObject", at(r, 0)),
	} {
		assert.Equal(t, cl.InvalidMemObject, status)
		assert.Len(t, r.mock.Claim(kind), 1, kind)
	}
	assert.Equal(t, cl.InvalidHostPtr, r.call("clGetContextInfo", r.context, cl.ContextNumDevices, 4, 8, 0))
	assert.Len(t, r.mock.Claim(finding.OutOfBounds), 1)
}

func TestWhatIsNotCoveredIsAnInvalidOperation(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, cl.InvalidOperation, r.call("clEnqueueNativeKernel"))
	assert.Equal(t, cl.InvalidMemObject, r.call("clGetPipeInfo", 0, 0, 0, 0, 0))
	pipe, status := r.try("clCreatePipe", r.context, 0, 4, 4, 0)
	assert.Zero(t, pipe)
	assert.Equal(t, cl.InvalidOperation, status)

	for name, want := range map[string]int{"clCreatePipe": 5, "clEnqueueMapImage": 11, "clFinish": 0, "clSVMAlloc": -1} {
		assert.Equal(t, want, opencl.StatusWord(opencl.Slot(name)), name)
	}
}

func TestASPIRVKernelRuns(t *testing.T) {
	r := newRig(t)
	kernel, values := r.own("clReleaseKernel", r.kernel()), []int32{1, 2, 3}
	buffer := r.own("clReleaseMemObject", r.make("clCreateBuffer", r.context, cl.MemCopyHostPtr, 12, at(r, values...)))
	r.must("clSetKernelArg", kernel, 0, 8, at(r, buffer))
	r.must("clEnqueueNDRangeKernel", r.queue, kernel, 1, at(r, 1), at(r, 2), 0, 0, 0, 0)
	r.must("clEnqueueReadBuffer", r.queue, buffer, 1, 0, 12, at(r, values...), 0, 0, 0)
	assert.Equal(t, []int32{1, 6, 9}, values)

	width := ask[int](r, "clGetKernelSubGroupInfo", kernel, 0, cl.KernelMaxSubGroupSizeForNDRange, 8, at(r, 64))
	assert.Equal(t, 7, ask[int](r, "clGetKernelSubGroupInfo", kernel, 0, cl.KernelSubGroupCountForNDRange, 16, at(r, 2*width+1, 3)))
	assert.Equal(t, [2]int{5 * width, 1}, ask[[2]int](r, "clGetKernelSubGroupInfo", kernel, 0, cl.KernelLocalSizeForSubGroupCount, 8, at(r, 5)))
}

func TestHooksSeeTheCalls(t *testing.T) {
	r := newRig(t)
	urmock.Answer(r.mock, info.DeviceMaxWorkGroupSize, 64)
	assert.Equal(t, 64, ask[int](r, "clGetDeviceInfo", r.device, cl.DeviceMaxWorkGroupSize))
	r.mock.On.QueueFinish.FailNth(1, ur.ErrDeviceLost)
	assert.Equal(t, cl.OutOfResources, r.call("clFinish", r.queue))
}

func TestHooksSeeWhatURLacks(t *testing.T) {
	r := newRig(t)
	user := r.own("clReleaseEvent", r.make("clCreateUserEvent", r.context))
	format := at(r, uint32(cl.RGBA), cl.SnormInt8)
	image := r.own("clReleaseMemObject", r.make("clCreateImage2D", r.context, 0, format, 2, 2, 0, 0))
	overBuffer := at(r, cl.MemObjectImage1DBuffer, 2, 0, 0, 0, 0, 0, 0, r.buffer(8))
	made := func(name string, words ...uintptr) cl.Status {
		_, status := r.try(name, words...)
		return status
	}
	for f, call := range map[ur.Function]func() cl.Status{
		ur.FunctionEventCreateUserExt:          func() cl.Status { return made("clCreateUserEvent", r.context) },
		ur.FunctionEventSetUserStatusExt:       func() cl.Status { return r.call("clSetUserEventStatus", user, cl.Complete) },
		ur.FunctionMemImageCreateFromBufferExt: func() cl.Status { return made("clCreateImage", r.context, 0, format, overBuffer, 0) },
		ur.FunctionEnqueueMemImageFillExt: func() cl.Status {
			return r.call("clEnqueueFillImage", r.queue, image, at(r, 0, 0), at(r, 0, 0, 0), at(r, 2, 2, 1), 0, 0, 0)
		},
	} {
		r.mock.On.Function(f).FailNth(1, ur.ErrOutOfHostMemory)
		assert.Equal(t, cl.OutOfHostMemory, call(), f)
	}
	assert.EqualValues(t, cl.Submitted, ask[int32](r, "clGetEventInfo", user, cl.EventCommandExecutionStatus))
}

func TestACommandWithNoWorkWaitsOnlyForItsList(t *testing.T) {
	r := newRig(t)
	queue := r.own("clReleaseCommandQueue", r.make("clCreateCommandQueue", r.context, r.device, cl.QueueOutOfOrderExecModeEnable))
	user, event := r.own("clReleaseEvent", r.make("clCreateUserEvent", r.context)), []uintptr{0}
	r.must("clEnqueueMarkerWithWaitList", queue, 1, at(r, user), 0)
	r.must("clEnqueueMigrateMemObjects", queue, 1, at(r, r.buffer(4)), 0, 0, 0, at(r, event...))
	r.must("clWaitForEvents", 1, at(r, r.own("clReleaseEvent", event[0])))
	r.must("clSetUserEventStatus", user, cl.Complete)
}

func TestACommandTakesTheStatusOfAFailedEvent(t *testing.T) {
	r := newRig(t)
	buffer, user := r.buffer(4), r.own("clReleaseEvent", r.make("clCreateUserEvent", r.context))
	fill := func() uintptr {
		event := []uintptr{0}
		r.must("clEnqueueFillBuffer", r.queue, buffer, at(r, int32(1)), 4, 0, 4, 1, at(r, user), at(r, event...))
		return r.own("clReleaseEvent", event[0])
	}
	failure := cl.Status(-42)
	early := fill()
	r.must("clSetEventCallback", early, cl.Complete, 7, 9)
	r.must("clSetUserEventStatus", user, uintptr(failure))
	for _, event := range []uintptr{early, fill()} {
		assert.Equal(t, cl.ExecStatusErrorForEventsInWaitList, r.call("clWaitForEvents", 1, at(r, event)))
		assert.Equal(t, failure, ask[cl.Status](r, "clGetEventInfo", event, cl.EventCommandExecutionStatus))
		assert.EqualValues(t, cl.CommandFillBuffer, ask[uint32](r, "clGetEventInfo", event, cl.EventCommandType))
		assert.Equal(t, r.queue, ask[uintptr](r, "clGetEventInfo", event, cl.EventCommandQueue))
	}
	assert.Equal(t, [][4]uintptr{{7, early, uintptr(failure), 9}}, r.calledBack)

	list := at(r, user)
	assert.Equal(t, cl.InvalidEventWaitList, r.call("clEnqueueMarkerWithWaitList", r.queue, 1, list, list))
}

func TestAMemoryObjectIsDestroyedAfterItsCommands(t *testing.T) {
	r := newRig(t)
	buffer := r.make("clCreateBuffer", r.context, 0, 4, 0)
	r.must("clSetMemObjectDestructorCallback", buffer, 7, 9)
	r.must("clEnqueueFillBuffer", r.queue, buffer, at(r, int32(1)), 4, 0, 4, 0, 0, 0)
	r.must("clReleaseMemObject", buffer)
	assert.Empty(t, r.calledBack)
	r.must("clFinish", r.queue)
	assert.Equal(t, [][4]uintptr{{7, buffer, 9}}, r.calledBack)
}

func TestACopyOverlapsOnlyIfItsBoxesShareAByte(t *testing.T) {
	r := newRig(t)
	const side = 4
	buffer := r.buffer(side * side * side)
	rapid.Check(t, func(t *rapid.T) {
		var region, from, to [3]int
		meet := true
		for axis := range region {
			region[axis] = rapid.IntRange(1, side).Draw(t, "size")
			place := rapid.IntRange(0, side-region[axis])
			from[axis], to[axis] = place.Draw(t, "from"), place.Draw(t, "to")
			meet = meet && max(from[axis], to[axis]) < min(from[axis], to[axis])+region[axis]
		}
		status := r.call("clEnqueueCopyBufferRect", r.queue, buffer, buffer, at(r, from), at(r, to), at(r, region), side, side*side, side, side*side, 0, 0, 0)
		assert.Equal(t, map[bool]cl.Status{true: cl.MemCopyOverlap}[meet], status)
	})
}

func TestSideBySideMappingsOfAnImageKeepBothWrites(t *testing.T) {
	r := newRig(t)
	texels := make([]int32, 4)
	image := r.make("clCreateImage2D", r.context, cl.MemCopyHostPtr, at(r, uint32(cl.RGBA), cl.SnormInt8), 2, 2, 0, at(r, texels...))
	var mapped []uintptr
	for x := range 2 {
		mapped = append(mapped, r.make("clEnqueueMapImage", r.queue, image, 1, cl.MapWrite, at(r, x, 0, 0), at(r, 1, 2, 1), at(r, 0), 0, 0, 0, 0))
		ur.Slice[int32](ur.PtrFromC(uint64(mapped[x])), 1)[0] = int32(x + 1)
	}
	for _, address := range slices.Backward(mapped) {
		r.must("clEnqueueUnmapMemObject", r.queue, image, address, 0, 0, 0)
	}
	r.must("clEnqueueReadImage", r.queue, image, 1, at(r, 0, 0, 0), at(r, 2, 2, 1), 0, 0, at(r, texels...), 0, 0, 0)
	assert.Equal(t, []int32{1, 2, 0, 0}, texels)
	r.must("clReleaseMemObject", image)
}

func TestHandlesCrossToURAndBack(t *testing.T) {
	r := newRig(t)
	api := &interop.API{Mock: r.mock, Front: func(handles.Handle) interop.Front { return r.Driver }}
	adapters, err := api.AdapterGet()
	require.NoError(t, err)
	context, err := api.ContextCreateWithNativeHandle(ur.NativeHandle(r.context), adapters[0], nil, nil)
	require.NoError(t, err)
	native, err := api.ContextGetNativeHandle(context)
	require.NoError(t, err)
	assert.EqualValues(t, r.context, native)

	made := r.kernel()
	r.must("clRetainKernel", made)
	kernel, err := api.KernelCreateWithNativeHandle(ur.NativeHandle(made), context, 0, &ur.KernelNativeProperties{IsNativeHandleOwned: true})
	require.NoError(t, err)
	assert.EqualValues(t, 2, ask[uint32](r, "clGetKernelInfo", made, cl.KernelReferenceCount))
	r.must("clReleaseKernel", made)
	assert.EqualValues(t, 1, ask[uint32](r, "clGetKernelInfo", made, cl.KernelReferenceCount))
	require.NoError(t, api.KernelRelease(kernel))
	assert.Equal(t, cl.InvalidKernel, r.call("clRetainKernel", made))
	assert.Len(t, r.mock.Claim(finding.UseAfterFree), 1)

	mem, err := api.MemBufferCreate(context, 0, 24, nil)
	require.NoError(t, err)
	native, err = api.MemGetNativeHandle(mem, 0)
	require.NoError(t, err)
	assert.Equal(t, r.context, ask[uintptr](r, "clGetMemObjectInfo", uintptr(native), cl.MemContext))
	r.must("clEnqueueFillBuffer", r.queue, uintptr(native), at(r, int32(1)), 4, 0, 24, 0, 0, 0)
	require.NoError(t, api.MemRelease(mem))
	require.NoError(t, api.ContextRelease(context))
	r.must("clFinish", r.queue)
}
