package opencl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/opencl"
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// usm returns an allocation that is freed when the test ends.
func (r *rig) usm(allocator string, words ...uintptr) uintptr {
	r.t.Helper()
	address := r.make(allocator, append([]uintptr{r.context}, words...)...)
	r.t.Cleanup(func() { r.must("clMemFreeINTEL", r.context, address) })
	return address
}

func (r *rig) extensions() []string {
	r.t.Helper()
	text := make([]byte, 4096)
	r.must("clGetDeviceInfo", r.device, cl.DeviceExtensions, uintptr(len(text)), at(r, text...), 0)
	return strings.Fields(strings.TrimRight(string(text), "\x00"))
}

func (r *rig) text(s string) uintptr { return at(r, append([]byte(s), 0)...) }

func TestAKernelComputesOnUSM(t *testing.T) {
	r := newRig(t)
	kernel, data := r.own("clReleaseKernel", r.kernel()), r.usm("clDeviceMemAllocINTEL", r.device, 0, 16, 0)
	r.must("clEnqueueMemsetINTEL", r.queue, data, 0x100, 16, 0, 0, 0)
	r.must("clEnqueueMemFillINTEL", r.queue, data+4, at(r, int32(5)), 4, 8, 0, 0, 0)
	r.must("clEnqueueMigrateMemINTEL", r.queue, data, 16, 0, 0, 0, 0)
	r.must("clEnqueueMemAdviseINTEL", r.queue, data, 16, 0, 0, 0, 0)
	r.must("clSetKernelArgMemPointerINTEL", kernel, 0, data)
	r.must("clSetKernelExecInfo", kernel, cl.KernelExecInfoIndirectDeviceAccessIntel, 4, at(r, uint32(1)))
	group := []int{0}
	r.must("clGetKernelSuggestedLocalWorkSizeKHR", r.queue, kernel, 1, 0, at(r, 4), at(r, group...))
	r.must("clEnqueueNDRangeKernel", r.queue, kernel, 1, 0, at(r, 4), at(r, group...), 0, 0, 0)

	result, event := make([]int32, 4), []uintptr{0}
	r.must("clEnqueueMemcpyINTEL", r.queue, 1, at(r, result...), data, 16, 0, 0, at(r, event...))
	assert.Equal(t, []int32{0, 15, 15, 0}, result)
	assert.EqualValues(t, cl.CommandMemcpyIntel, ask[uint32](r, "clGetEventInfo", r.own("clReleaseEvent", event[0]), cl.EventCommandType))
}

func TestAnAllocationDescribesItself(t *testing.T) {
	r := newRig(t)
	const placed = cl.MemAllocInitialPlacementHostIntel
	type description struct {
		kind                      uint32
		base, size, device, flags uintptr
	}
	describe := func(address uintptr) description {
		word := func(name uintptr) uintptr { return ask[uintptr](r, "clGetMemAllocInfoINTEL", r.context, address, name) }
		return description{
			ask[uint32](r, "clGetMemAllocInfoINTEL", r.context, address, cl.MemAllocTypeIntel),
			word(cl.MemAllocBasePtrIntel), word(cl.MemAllocSizeIntel), word(cl.MemAllocDeviceIntel), word(cl.MemAllocFlagsIntel),
		}
	}
	for _, want := range []description{
		{cl.MemTypeHostIntel, r.usm("clHostMemAllocINTEL", 0, 24, 0), 24, 0, 0},
		{cl.MemTypeDeviceIntel, r.usm("clDeviceMemAllocINTEL", r.device, 0, 32, 0), 32, r.device, 0},
		{cl.MemTypeSharedIntel, r.usm("clSharedMemAllocINTEL", r.device, at[uint64](r, cl.MemAllocFlagsIntel, placed, 0), 40, 0), 40, r.device, placed},
		{cl.MemTypeSharedIntel, r.usm("clSharedMemAllocINTEL", 0, 0, 48, 0), 48, 0, 0},
	} {
		assert.Equal(t, want, describe(want.base+8))
		assert.Zero(t, want.base%128, "the default alignment is that of long16")
	}
	assert.Equal(t, description{kind: cl.MemTypeUnknownIntel}, describe(at(r, 0)))
	assert.Equal(t, description{kind: cl.MemTypeUnknownIntel}, describe(0))
}

func TestUSMErrorsAreThoseOfTheExtension(t *testing.T) {
	r := newRig(t)
	const onDevice, onHost = cl.MemAllocInitialPlacementDeviceIntel, cl.MemAllocInitialPlacementHostIntel
	allocate := func(allocator string, size, alignment uintptr, properties ...uint64) cl.Status {
		_, status := r.try(allocator, r.context, r.device, at(r, append(properties, 0)...), size, alignment)
		return status
	}
	assert.Equal(t, cl.InvalidBufferSize, allocate("clDeviceMemAllocINTEL", 0, 0))
	assert.Equal(t, cl.InvalidBufferSize, allocate("clSharedMemAllocINTEL", 1<<50, 0))
	assert.Equal(t, cl.InvalidValue, allocate("clDeviceMemAllocINTEL", 8, 24))
	assert.Equal(t, cl.InvalidProperty, allocate("clDeviceMemAllocINTEL", 8, 0, cl.MemAllocFlagsIntel, onDevice))
	assert.Equal(t, cl.InvalidProperty, allocate("clSharedMemAllocINTEL", 8, 0, cl.MemAllocFlagsIntel, onDevice|onHost))
	assert.Equal(t, cl.InvalidProperty, allocate("clSharedMemAllocINTEL", 8, 0, cl.MemAllocFlagsIntel, 0, cl.MemAllocFlagsIntel, 0))
	r.mock.On.USMDeviceAlloc.FailNth(1, ur.ErrOutOfDeviceMemory)
	assert.Equal(t, cl.OutOfResources, allocate("clDeviceMemAllocINTEL", 8, 0))

	data := r.make("clDeviceMemAllocINTEL", r.context, r.device, 0, 16, 0)
	assert.Equal(t, cl.InvalidValue, r.call("clEnqueueMemFillINTEL", r.queue, data+2, at(r, int32(0)), 4, 4, 0, 0, 0))
	assert.Equal(t, cl.MemCopyOverlap, r.call("clEnqueueMemcpyINTEL", r.queue, 1, data, data+4, 8, 0, 0, 0))
	assert.Equal(t, cl.InvalidValue, r.call("clEnqueueMigrateMemINTEL", r.queue, data, 16, 4, 0, 0, 0))
	r.must("clMemBlockingFreeINTEL", r.context, 0)
	r.must("clMemBlockingFreeINTEL", r.context, data)
	assert.Equal(t, cl.InvalidValue, r.call("clMemFreeINTEL", r.context, data))
	assert.Len(t, r.mock.Claim(finding.DoubleFree), 1)
}

func TestTheQueriesOfAnExtensionGoWithIt(t *testing.T) {
	r := newRig(t)
	assert.Subset(t, r.extensions(), []string{"cl_intel_unified_shared_memory", "cl_intel_device_attribute_query", "cl_khr_pci_bus_info"})
	assert.EqualValues(t, 0xfffe, ask[uint32](r, "clGetDeviceInfo", r.device, cl.DeviceIDIntel))
	assert.EqualValues(t, 0b1111, ask[uint64](r, "clGetDeviceInfo", r.device, cl.DeviceDeviceMemCapabilitiesIntel))
	assert.Equal(t, [4]uint32{0, 1, 0, 0}, ask[[4]uint32](r, "clGetDeviceInfo", r.device, cl.DevicePCIBusInfoKHR))

	// The driver's own queries go through the hooks too.
	r.mock.On.DeviceGetInfo.After(func(call *ur.DeviceGetInfoParams) error {
		if call.PropName == ur.DeviceInfoUSMDeviceSupport {
			return info.DeviceUSMDeviceSupport.Reply(call, 0)
		}
		return nil
	})
	assert.NotContains(t, r.extensions(), "cl_intel_unified_shared_memory")
	assert.Equal(t, cl.InvalidValue, r.call("clGetDeviceInfo", r.device, cl.DeviceHostMemCapabilitiesIntel, 0, 0, at(r, 0)))
}

func TestAFailedQueryOfTheDriversOwnFailsTheCall(t *testing.T) {
	r := newRig(t)
	r.mock.On.ContextGetInfo.FailNth(1, ur.ErrOutOfHostMemory)
	_, status := r.try("clCreateCommandQueue", r.context, r.device, 0)
	assert.Equal(t, cl.OutOfHostMemory, status)

	// The image has been made by then, and must not leak.
	r.mock.On.MemImageGetInfo.FailNth(1, ur.ErrOutOfResources)
	_, status = r.try("clCreateImage2D", r.context, 0, at[uint32](r, 0x10B5, 0x10DE), 4, 4, 0, 0)
	assert.Equal(t, cl.OutOfResources, status)
}

// runtimeCaller has every habit that the driver asks about.
type runtimeCaller struct{}

func (runtimeCaller) NeedsHostExtensions() bool             { return true }
func (runtimeCaller) PlansStagedCopy(asksForSize bool) bool { return !asksForSize }

func TestWhatOnlyARuntimeIsGiven(t *testing.T) {
	for _, caller := range []opencl.Caller{nil, runtimeCaller{}} {
		r := &rig{t: t, mock: urmock.New(t)}
		t.Cleanup(r.pinner.Unpin)
		table := make([]uintptr, opencl.Slots)
		for slot := range table {
			table[slot] = uintptr(slot + 1)
		}
		r.startWith(opencl.Config{Dispatch: at(r, table...), Caller: caller})
		r.own("clReleaseContext", r.context)
		r.own("clReleaseCommandQueue", r.queue)
		slotOf := func(name string) int {
			return int(r.Serve(opencl.Slot("clGetExtensionFunctionAddress"), []uintptr{r.text(name)})) - 1
		}
		assert.Equal(t, opencl.Slot("clMemFreeINTEL"), slotOf("clMemFreeINTEL"))
		assert.Equal(t, -1, slotOf("clFinish"))
		if caller == nil {
			assert.Equal(t, -1, slotOf("clCreateCommandBufferKHR"))
			assert.NotContains(t, r.extensions(), "cl_khr_command_buffer")
			continue
		}
		require.Equal(t, opencl.Slot("clCreateCommandBufferKHR"), slotOf("clCreateCommandBufferKHR"))
		assert.Contains(t, r.extensions(), "cl_khr_command_buffer")

		data, device := r.usm("clDeviceMemAllocINTEL", r.device, 0, 4, 0), []uintptr{0}
		assert.Zero(t, ask[uintptr](r, "clGetMemAllocInfoINTEL", r.context, data, cl.MemAllocDeviceIntel))
		r.must("clGetMemAllocInfoINTEL", r.context, data, cl.MemAllocDeviceIntel, 8, at(r, device...), at(r, 0))
		assert.Equal(t, r.device, device[0])

		from, to := r.buffer(16), r.buffer(16)
		recorded := r.own("clReleaseCommandBufferKHR", r.make("clCreateCommandBufferKHR", 1, at(r, r.queue), 0))
		r.must("clCommandFillBufferKHR", recorded, 0, 0, from, at(r, int32(7)), 4, 0, 16, 0, 0, 0, 0)
		r.must("clCommandFillBufferKHR", recorded, 0, 0, to, at(r, int32(1)), 4, 0, 16, 0, 0, 0, 0)
		r.must("clCommandCopyBufferKHR", recorded, 0, 0, from, to, 0, 4, 4, 0, 0, 0, 0)
		r.must("clCommandCopyBufferRectKHR", recorded, 0, 0, from, to, at(r, 0, 0, 0), at(r, 12, 0, 0), at(r, 4, 1, 1), 0, 0, 0, 0, 0, 0, 0, 0)
		r.must("clFinalizeCommandBufferKHR", recorded)
		r.must("clEnqueueCommandBufferKHR", 1, at(r, r.queue), recorded, 0, 0, 0)
		result := make([]int32, 4)
		r.must("clEnqueueReadBuffer", r.queue, to, 1, 0, 16, at(r, result...), 0, 0, 0)
		assert.Equal(t, []int32{1, 7, 1, 7}, result)
		assert.Equal(t, cl.InvalidCommandBufferKHR, r.call("clFinalizeCommandBufferKHR", from))
	}
}

func TestABufferWithoutHostMemoryLooksForNoAllocation(t *testing.T) {
	r := newRig(t)
	r.buffer(16)
	assert.Zero(t, r.mock.On.USMGetAllocationExt.Count())
}
