package ze_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestAFreeWaitsOrIsDeferredAsItsPolicySays(t *testing.T) {
	t.Parallel()
	blocking := &ze.MemoryFreeExtDesc{FreePolicy: ze.DriverMemoryFreePolicyExtFlagBlockingFree}
	deferred := &ze.MemoryFreeExtDesc{FreePolicy: ze.DriverMemoryFreePolicyExtFlagDeferFree}
	r := newRig(t)
	k, list, gate, result := r.kernel(), r.inOrderImmediate(), r.event(), r.shared(0)
	stage := func(n int32, waits ...ze.Event) ur.Ptr {
		staged := must(r.MemAllocDevice(r.context, &ze.DeviceMemAllocDesc{}, 4, 0, r.device))
		r.ok(r.CommandListAppendMemoryFill(list, staged, word(n), 4, 0, waits))
		r.add(list, k, staged, n, 0)
		r.ok(r.CommandListAppendMemoryCopy(list, result, staged, 4, 0, nil))
		return staged
	}
	unused := must(r.SysmanMemoryGetState(ze.Memory(r.device))).Free

	r.ok(r.MemFreeExt(r.context, blocking, stage(1)))
	assert.EqualValues(t, 2, first(result))

	// The commands cannot start, so a free that blocked would never return.
	staged := stage(2, gate)
	r.ok(r.MemFreeExt(r.context, deferred, staged))
	assert.Error(t, r.MemFreeExt(r.context, deferred, staged))
	assert.Len(t, r.ur.Claim(finding.DoubleFree), 1)
	r.ok(r.EventHostSignal(gate), r.CommandListHostSynchronize(list, ze.Forever))
	assert.EqualValues(t, 4, first(result))
	assert.Equal(t, unused, must(r.SysmanMemoryGetState(ze.Memory(r.device))).Free)
}

func TestVirtualMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	page := must(r.VirtualMemQueryPageSize(r.context, r.device, 1))
	assert.ErrorIs(t, errOf(r.VirtualMemReserve(r.context, ur.Ptr{}, page+1)), ze.ErrUnsupportedSize)
	start := must(r.VirtualMemReserve(r.context, ur.Ptr{}, 3*page))
	memory := must(r.PhysicalMemCreate(r.context, r.device, &ze.PhysicalMemDesc{Size: 2 * page}))
	r.ok(r.VirtualMemMap(r.context, start, 2*page, memory, 0, ze.MemoryAccessAttributeReadWrite))
	accessFrom := func(offset int) [2]int {
		access, length, err := r.VirtualMemGetAccessAttribute(r.context, start.Add(offset), 3*page-offset)
		r.ok(err)
		return [2]int{int(access), length}
	}
	assert.Equal(t, [2]int{int(ze.MemoryAccessAttributeReadWrite), 2 * page}, accessFrom(0))
	assert.Equal(t, [2]int{int(ze.MemoryAccessAttributeNone), page}, accessFrom(2*page))

	list, result := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), r.shared(0)
	r.ok(r.CommandListAppendMemoryFill(list, start, word(7), 4, 0, nil),
		r.VirtualMemSetAccessAttribute(r.context, start, page, ze.MemoryAccessAttributeReadOnly),
		r.CommandListAppendMemoryCopy(list, result, start, 4, 0, nil))
	assert.EqualValues(t, 7, first(result))
	assert.Equal(t, [2]int{int(ze.MemoryAccessAttributeReadOnly), page}, accessFrom(0))
	r.ok(r.VirtualMemUnmap(r.context, start, 2*page), r.PhysicalMemDestroy(r.context, memory), r.VirtualMemFree(r.context, start, 3*page))
}

func TestAKernelReachesAPeersMemoryWithoutAsking(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Multi()))
	peer := must(r.DeviceGet(r.driver))[1]
	remote, result := must(r.MemAllocDevice(r.context, &ze.DeviceMemAllocDesc{}, 4, 0, peer)), r.shared(0)
	list := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous})
	r.ok(r.CommandListAppendMemoryFill(list, remote, word(7), 4, 0, nil))
	r.add(list, r.kernel(), remote, 1, 0)
	r.ok(r.CommandListAppendMemoryCopy(list, result, remote, 4, 0, nil), r.MemFree(r.context, remote))
	assert.EqualValues(t, 8, first(result))
	// A second context finds the access there already.
	r.ok(r.ContextDestroy(must(r.ContextCreate(r.driver, &ze.ContextDesc{}))))
}

func TestRelaxedLimitsAllowAnAllocationAboveTheLargest(t *testing.T) {
	r := newRig(t)
	const limit = 1 << 20
	urmock.Answer(r.ur, info.DeviceMaxMemAllocSize, limit)
	relaxed := &ze.RelaxedAllocationLimitsExtDesc{Flags: ze.RelaxedAllocationLimitsExtFlagMaxSize}
	older := &ze.RelaxedAllocationLimitsExpDesc{Flags: ze.RelaxedAllocationLimitsExtFlagMaxSize}
	device := func(desc ze.DeviceMemAllocDesc, size int) (ur.Ptr, error) {
		return r.MemAllocDevice(r.context, &desc, size, 0, r.device)
	}
	for _, ptr := range []ur.Ptr{
		must(device(ze.DeviceMemAllocDesc{RelaxedLimits: relaxed}, limit+1)),
		must(device(ze.DeviceMemAllocDesc{RelaxedLimitsExp: older}, limit+1)),
		must(r.MemAllocHost(r.context, &ze.HostMemAllocDesc{RelaxedLimitsExp: older}, limit+1, 0)),
		must(r.MemAllocShared(r.context, &ze.DeviceMemAllocDesc{RelaxedLimits: relaxed}, &ze.HostMemAllocDesc{}, limit+1, 0, r.device)),
	} {
		_, size, err := r.MemGetAddressRange(r.context, ptr)
		r.ok(err, r.MemFree(r.context, ptr))
		assert.Equal(t, limit+1, size)
	}
	assert.ErrorIs(t, errOf(device(ze.DeviceMemAllocDesc{}, limit+1)), ze.ErrUnsupportedSize)
	assert.ErrorIs(t, errOf(device(ze.DeviceMemAllocDesc{RelaxedLimits: &ze.RelaxedAllocationLimitsExtDesc{}}, limit+1)), ze.ErrUnsupportedSize)
	assert.ErrorIs(t, errOf(device(ze.DeviceMemAllocDesc{RelaxedLimits: &ze.RelaxedAllocationLimitsExtDesc{Flags: 2}}, 4)), ze.ErrInvalidEnumeration)
	assert.ErrorIs(t, errOf(device(ze.DeviceMemAllocDesc{RelaxedLimits: relaxed}, 1<<50)), ze.ErrOutOfDeviceMemory)
	assert.ErrorIs(t, errOf(r.MemAllocHost(r.context, &ze.HostMemAllocDesc{RelaxedLimits: relaxed}, 1<<60, 0)), ze.ErrOutOfHostMemory)
}
