package loader_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// contract is what the simulator and a real driver must agree on. docs/loader.md lists
// each answer that is let pass with [specified].
var contract = map[string]func(*testing.T, *rig){
	"objects know their owners": func(t *testing.T, r *rig) {
		assert.Equal(t, r.adapter, get(r, r.platform, info.PlatformAdapter))
		assert.Equal(t, r.platform, get(r, r.device, info.DevicePlatform))
		assert.Zero(t, get(r, r.device, info.DeviceParentDevice))
		assert.Equal(t, []ur.Device{r.device}, get(r, r.context, info.ContextDevices))
		assert.Equal(t, r.context, get(r, r.queue, info.QueueContext))
		assert.Equal(t, r.device, get(r, r.queue, info.QueueDevice))
		assert.Equal(t, r.context, get(r, r.buffer([]byte{1}), info.MemContext))
	},
	"references are counted": func(t *testing.T, r *rig) {
		buffer := r.buffer([]byte{1})
		r.ok(r.MemRetain(buffer))
		assert.EqualValues(t, 2, get(r, buffer, info.MemReferenceCount))
		r.ok(r.MemRelease(buffer))
		assert.EqualValues(t, 1, get(r, buffer, info.MemReferenceCount))
	},
	"a queue keeps its context": func(t *testing.T, r *rig) {
		context, err := r.ContextCreate([]ur.Device{r.device}, nil)
		r.ok(err)
		queue := own[ur.Queue](r)(r.QueueCreate(context, r.device, nil))
		r.ok(r.ContextRelease(context))
		assert.Equal(t, context, get(r, queue, info.QueueContext))
		assert.EqualValues(t, 1, get(r, context, info.ContextNumDevices))
	},
	"queries follow the size protocol": func(t *testing.T, r *rig) {
		size, err := r.DeviceGetInfo(r.device, ur.DeviceInfoName, nil)
		r.ok(err)
		assert.Equal(t, len(get(r, r.device, info.DeviceName))+1, size)
		specified(r, ur.ErrInvalidSize, ur.ErrInvalidValue, ur.ResultOf(second(r.DeviceGetInfo(r.device, ur.DeviceInfoMaxComputeUnits, make([]byte, 1)))))
		assert.ErrorIs(t, second(r.DeviceGetInfo(r.device, 1<<20, nil)), ur.ErrInvalidEnumeration)
	},
	"a device divides": func(t *testing.T, r *rig) {
		units := get(r, r.device, info.DeviceMaxComputeUnits)
		if units < 2 {
			t.Skip("the device has one compute unit")
		}
		how := []ur.DevicePartitionProperty{{Type: ur.DevicePartitionEqually, Value: ur.DevicePartitionValue{Equally: units / 2}}}
		parts, err := r.DevicePartition(r.device, &ur.DevicePartitionProperties{Properties: how})
		r.ok(err)
		assert.Len(t, parts, int(units/(units/2)))
		for _, part := range parts {
			assert.Equal(t, r.device, get(r, keep(r, part), info.DeviceParentDevice))
			specified(r, how, append(how, ur.DevicePartitionProperty{Type: how[0].Type}), get(r, part, info.DevicePartitionType))
		}
	},
	"the SPIR-V binary is selected": func(t *testing.T, r *rig) {
		index, err := r.DeviceSelectBinary(r.device, []ur.DeviceBinary{
			{DeviceTargetSpec: ur.DeviceBinaryTargetNVPTX64}, {DeviceTargetSpec: ur.DeviceBinaryTargetSPIRV64},
		})
		r.ok(err)
		assert.EqualValues(t, 1, index)
	},
	"a native handle leads back to its object": func(t *testing.T, r *rig) {
		native, err := r.MemGetNativeHandle(r.buffer([]byte("data")), r.device)
		r.ok(err)
		assert.Equal(t, "data", string(r.read(own[ur.Mem](r)(r.MemBufferCreateWithNativeHandle(native, r.context, nil)))))
	},
	"buffers are written, filled and copied": func(t *testing.T, r *rig) {
		a, b := r.buffer([]byte("........")), r.buffer([]byte("--------"))
		r.ok(r.EnqueueMemBufferWrite(r.queue, a, false, 1, []byte("abc"), nil, nil))
		r.ok(r.EnqueueMemBufferFill(r.queue, a, []byte("xy"), 4, 4, nil, nil))
		r.ok(r.EnqueueMemBufferCopy(r.queue, a, b, 2, 1, 5, nil, nil))
		assert.Equal(t, "-bcxyx--", string(r.read(b)))
	},
	"rectangles are written, copied and read": func(t *testing.T, r *rig) {
		a, b := r.buffer([]byte("................")), r.buffer([]byte("------------"))
		box := ur.RectRegion{Width: 3, Height: 2, Depth: 1}
		r.ok(r.EnqueueMemBufferWriteRect(r.queue, a, false, ur.RectOffset{X: 1, Y: 2}, ur.RectOffset{X: 2}, box, 4, 0, 5, 0, ur.PtrTo([]byte("__abc__def")), nil, nil))
		assert.Equal(t, ".........abc.def", string(r.read(a)))
		r.ok(r.EnqueueMemBufferCopyRect(r.queue, a, b, ur.RectOffset{X: 1, Y: 2}, ur.RectOffset{X: 2}, box, 4, 0, 6, 0, nil, nil))
		packed := make([]byte, 6)
		r.ok(r.EnqueueMemBufferReadRect(r.queue, b, true, ur.RectOffset{X: 2}, ur.RectOffset{}, box, 6, 0, 0, 0, ur.PtrTo(packed), nil, nil))
		assert.Equal(t, "abcdef", string(packed))
	},
	"a mapping is the buffer": func(t *testing.T, r *rig) {
		buffer := r.buffer([]byte("abcd"))
		mapped, err := r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagRead|ur.MapFlagWrite, 1, 2, nil, nil)
		r.ok(err)
		assert.Equal(t, "bc", string(ur.Slice[byte](mapped, 2)))
		copy(ur.Slice[byte](mapped, 2), "XY")
		r.ok(r.EnqueueMemUnmap(r.queue, buffer, mapped, nil, nil))
		assert.Equal(t, "aXYd", string(r.read(buffer)))
	},
	"a sub-buffer shares its parent's bytes": func(t *testing.T, r *rig) {
		origin := int(get(r, r.device, info.DeviceMemBaseAddrAlign)) / 8
		parent := r.buffer(make([]byte, origin+2))
		part := own[ur.Mem](r)(r.MemBufferPartition(parent, ur.MemFlagReadWrite, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: origin, Size: 2}))
		r.ok(r.EnqueueMemBufferWrite(r.queue, part, true, 0, []byte("hi"), nil, nil))
		assert.Equal(t, "hi", string(r.read(parent)[origin:]))
	},
	"images hold pixels": func(t *testing.T, r *rig) {
		format := ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderRGBA, ChannelType: ur.ImageChannelTypeUnsignedInt8}
		desc := ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 2, Height: 2, Depth: 1, ArraySize: 1}
		image := own[ur.Mem](r)(r.MemImageCreate(r.context, ur.MemFlagReadWrite, &format, &desc, ur.Ptr{}))
		specified(r, format, ur.ImageFormat{ChannelOrder: 0x10b5, ChannelType: 0x10da}, get(r, image, info.ImageFormat))
		r.ok(r.EnqueueMemImageWrite(r.queue, image, false, ur.RectOffset{}, ur.RectRegion{Width: 2, Height: 2, Depth: 1}, 0, 0, ur.PtrTo([]uint32{1, 2, 3, 4}), nil, nil))
		column := make([]uint32, 2)
		r.ok(r.EnqueueMemImageRead(r.queue, image, true, ur.RectOffset{X: 1}, ur.RectRegion{Width: 1, Height: 2, Depth: 1}, 0, 0, ur.PtrTo(column), nil, nil))
		assert.Equal(t, []uint32{2, 4}, column)
	},
	"a sampler keeps its settings": func(t *testing.T, r *rig) {
		sampler := own[ur.Sampler](r)(r.SamplerCreate(r.context, &ur.SamplerDesc{
			NormalizedCoords: true, AddressingMode: ur.SamplerAddressingModeRepeat, FilterMode: ur.SamplerFilterModeLinear,
		}))
		assert.True(t, get(r, sampler, info.SamplerNormalizedCoords))
		assert.Equal(t, ur.SamplerAddressingModeRepeat, get(r, sampler, info.SamplerAddressingMode))
		assert.Equal(t, ur.SamplerFilterModeLinear, get(r, sampler, info.SamplerFilterMode))
	},
	"USM is filled and copied": func(t *testing.T, r *rig) {
		device, host := r.usm(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8)), r.usm(r.USMHostAlloc(r.context, nil, 0, 8))
		r.ok(r.EnqueueUSMFill(r.queue, device, []byte("xy"), 8, nil, nil))
		r.ok(r.EnqueueUSMMemcpy(r.queue, false, device.Add(2), ur.PtrTo([]byte("abc")), 3, nil, nil))
		r.ok(r.EnqueueUSMMemcpy(r.queue, true, host, device, 8, nil, nil))
		assert.Equal(t, "xyabcyxy", string(ur.Slice[byte](host, 8)))
	},
	"USM knows its allocations": func(t *testing.T, r *rig) {
		shared := r.usm(r.USMSharedAlloc(r.context, r.device, &ur.USMDesc{Align: 128}, 0, 100))
		assert.Zero(t, shared.Addr()%128)
		inside := shared.Add(10)
		assert.Equal(t, ur.USMTypeShared, get(r, r.context, info.USMAllocType.At(inside)))
		assert.Equal(t, shared.Addr(), get(r, r.context, info.USMAllocBasePtr.At(inside)))
		assert.Equal(t, 100, get(r, r.context, info.USMAllocSize.At(inside)))
		assert.Equal(t, r.device, get(r, r.context, info.USMAllocDevice.At(inside)))
		assert.Equal(t, ur.USMTypeUnknown, get(r, r.context, info.USMAllocType.At(ur.PtrTo(make([]byte, 1)))))
	},
	"events order an out-of-order queue": func(t *testing.T, r *rig) {
		queue, buffer := r.newQueue(ur.QueueFlagOutOfOrderExecModeEnable), r.buffer([]byte(".."))
		var wrote, read ur.Event
		got := make([]byte, 2)
		r.ok(r.EnqueueMemBufferWrite(queue, buffer, false, 0, []byte("ab"), nil, &wrote))
		r.ok(r.EnqueueMemBufferRead(queue, buffer, false, 0, got, []ur.Event{keep(r, wrote)}, &read))
		r.ok(r.EventWait([]ur.Event{keep(r, read)}))
		assert.Equal(t, "ab", string(got))
		assert.Equal(t, ur.EventStatusComplete, get(r, wrote, info.EventCommandExecutionStatus))
		assert.Equal(t, ur.CommandMemBufferRead, get(r, read, info.EventCommandType))
		assert.Equal(t, queue, get(r, read, info.EventCommandQueue))
		assert.ErrorIs(t, second(info.Get(r, read, info.ProfilingCommandEnd)), ur.ErrProfilingInfoNotAvailable)
	},
	"profiled times rise": func(t *testing.T, r *rig) {
		var e ur.Event
		r.ok(r.EnqueueMemBufferFill(r.newQueue(ur.QueueFlagProfilingEnable), r.buffer([]byte{0}), []byte{1}, 0, 1, nil, &e))
		r.ok(r.EventWait([]ur.Event{keep(r, e)}))
		assert.IsNonDecreasing(t, []uint64{
			get(r, e, info.ProfilingCommandQueued), get(r, e, info.ProfilingCommandSubmit),
			get(r, e, info.ProfilingCommandStart), get(r, e, info.ProfilingCommandEnd),
		})
	},
	"a callback gets its event, although released": func(t *testing.T, r *rig) {
		var e ur.Event
		called := make(chan ur.Event, 1)
		r.ok(r.EnqueueEventsWaitWithBarrier(r.queue, nil, &e))
		r.ok(r.EventSetCallback(e, ur.ExecutionInfoComplete, func(e ur.Event, _ ur.ExecutionInfo) { called <- e }))
		r.ok(r.EventRelease(e))
		r.ok(r.QueueFinish(r.queue))
		assert.Equal(t, e, <-called)
	},
	"a kernel runs on a buffer": func(t *testing.T, r *rig) {
		assert.Equal(t, []int32{7, 14, 21}, r.scaled(r.program(), 7))
	},
	"work-groups share local memory": func(t *testing.T, r *rig) {
		kernel, shared := r.kernel(r.program(), "reverse"), r.usm(r.USMSharedAlloc(r.context, r.device, nil, 0, 28))
		copy(ur.Slice[int32](shared, 7), []int32{0, 1, 2, 3, 4, 5, 6})
		r.ok(r.KernelSetArgPointer(kernel, 0, nil, shared))
		r.ok(r.KernelSetArgLocal(kernel, 1, 12, nil))
		r.ok(r.EnqueueKernelLaunch(r.queue, kernel, []int{1}, []int{6}, []int{3}, nil, nil, nil))
		r.ok(r.QueueFinish(r.queue))
		assert.Equal(t, []int32{0, 3, 2, 1, 6, 5, 4}, ur.Slice[int32](shared, 7))
	},
	"a program describes its kernels": func(t *testing.T, r *rig) {
		program := r.program()
		assert.ElementsMatch(t, []string{"scale", "reverse"}, strings.Split(get(r, program, info.ProgramKernelNames), ";"))
		specified(r, ur.ProgramBuildStatusSuccess, ur.ProgramBuildStatusNone, get(r, program, info.ProgramBuildStatus.For(r.device)))
		kernel := r.kernel(program, "scale")
		assert.Equal(t, "scale", get(r, kernel, info.KernelFunctionName))
		assert.EqualValues(t, 2, get(r, kernel, info.KernelNumArgs))
		assert.Equal(t, program, get(r, kernel, info.KernelProgram))
	},
	"a program is compiled and linked": func(t *testing.T, r *rig) {
		unit := own[ur.Program](r)(r.ProgramCreateWithIL(r.context, kernels, nil))
		r.ok(r.ProgramCompile(r.context, unit, ""))
		assert.Equal(t, ur.ProgramBinaryTypeCompiledObject, get(r, unit, info.ProgramBuildBinaryType.For(r.device)))
		assert.Equal(t, []int32{2, 4, 6}, r.scaled(own[ur.Program](r)(r.ProgramLink(r.context, []ur.Program{unit}, "")), 2))
	},
	"a program's binary can be loaded": func(t *testing.T, r *rig) {
		binary := get(r, r.program(), info.ProgramBinaries)
		program := own[ur.Program](r)(r.ProgramCreateWithBinary(r.context, []ur.Device{r.device}, [][]byte{binary}, nil))
		r.ok(r.ProgramBuild(r.context, program, ""))
		assert.Equal(t, []int32{3, 6, 9}, r.scaled(program, 3))
	},
	"mistakes with kernels are errors": func(t *testing.T, r *rig) {
		unbuilt, program := own[ur.Program](r)(r.ProgramCreateWithIL(r.context, kernels, nil)), r.program()
		assert.ErrorIs(t, second(r.KernelCreate(unbuilt, "scale")), ur.ErrInvalidProgramExecutable)
		assert.ErrorIs(t, second(r.KernelCreate(program, "absent")), ur.ErrInvalidKernelName)
		kernel := r.kernel(program, "scale")
		assert.ErrorIs(t, r.KernelSetArgValue(kernel, 2, nil, ur.BytesOf(int32(1))), ur.ErrInvalidKernelArgumentIndex)
		launch := func() error { return r.EnqueueKernelLaunch(r.queue, kernel, nil, []int{1}, nil, nil, nil, nil) }
		specified(r, ur.ErrInvalidKernelArgs, ur.ErrAdapterSpecific, ur.ResultOf(launch()))
		r.ok(r.KernelSetArgMemObj(kernel, 0, nil, r.buffer(make([]byte, 4))))
		// A driver that takes arguments with the launch sees this one only then.
		assert.ErrorIs(t, cmp.Or(r.KernelSetArgValue(kernel, 1, nil, []byte{1}), launch()), ur.ErrInvalidKernelArgumentSize)
		r.ok(r.KernelSetArgValue(kernel, 1, nil, ur.BytesOf(int32(1))))
		tooMany := []int{2 * get(r, r.device, info.DeviceMaxWorkGroupSize)}
		assert.ErrorIs(t, r.EnqueueKernelLaunch(r.queue, kernel, nil, tooMany, tooMany, nil, nil, nil), ur.ErrInvalidWorkGroupSize)
	},
	"mistakes with memory are errors": func(t *testing.T, r *rig) {
		assert.ErrorIs(t, second(r.MemBufferCreate(r.context, ur.MemFlagReadWrite, 1<<50, nil)), ur.ErrInvalidBufferSize)
		assert.ErrorIs(t, second(r.USMDeviceAlloc(r.context, r.device, nil, 0, 1<<50)), ur.ErrInvalidUSMSize)
		specified(r, ur.ErrInvalidSize, ur.ErrInvalidValue, ur.ResultOf(r.EnqueueMemBufferRead(r.queue, r.buffer([]byte{1}), true, 0, make([]byte, 2), nil, nil)))
	},
	"misuse is found": func(t *testing.T, r *rig) {
		queue, err := r.QueueCreate(r.context, r.device, nil)
		r.ok(err)
		r.ok(r.QueueRelease(queue))
		assert.ErrorIs(t, r.QueueFinish(queue), ur.ErrInvalidQueue)
		assert.Len(t, r.Claim(finding.UseAfterFree), 1)

		ptr, err := r.USMHostAlloc(r.context, nil, 0, 1)
		r.ok(err)
		r.ok(r.USMFree(r.context, ptr))
		require.Error(t, r.USMFree(r.context, ptr))
		assert.Len(t, r.Claim(finding.DoubleFree), 1)
	},
}

// specified wants the specification's answer, but lets Intel's OpenCL adapter give its own.
func specified[T any](r *rig, want, adapters, got T) {
	r.t.Helper()
	if get(r, r.platform, info.PlatformBackend) != ur.BackendOpenCL || !assert.ObjectsAreEqual(adapters, got) {
		assert.Equal(r.t, want, got)
	}
}

func checkContract(t *testing.T, open func(*testing.T) *rig, unkept ...string) {
	t.Helper()
	for name, check := range contract {
		t.Run(name, func(t *testing.T) {
			if slices.Contains(unkept, name) {
				t.Skip("this driver is known not to keep it")
			}
			t.Parallel()
			check(t, open(t))
		})
	}
}

func TestContractOnSim(t *testing.T) {
	t.Parallel()
	checkContract(t, func(t *testing.T) *rig { return newRig(t) })
}

func TestContractOnSimThroughC(t *testing.T) {
	t.Parallel()
	checkContract(t, func(t *testing.T) *rig {
		r, _ := overSim(t)
		return r
	})
}
