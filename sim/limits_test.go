package sim_test

import (
	"math"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestLimitOfWorkItems(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	launch := func(k ur.Kernel, offset int, global ...int) error {
		return r.EnqueueKernelLaunch(r.queue, k, []int{offset, 0}, global, nil, nil, nil, nil)
	}
	empty, declared := r.kernelOf(kernelThat(func() {})), r.kernelOf(kernel.Declare("declared"))
	r.refused(launch(empty, 0, 1<<33+1, 1), ur.ErrOutOfResources, "8589934593 work-items are more than the limit of 8589934592")
	assert.ErrorIs(t, launch(declared, 0, 1<<32, 1<<32), ur.ErrInvalidValue)
	assert.ErrorIs(t, launch(declared, -1, 1, 1), ur.ErrInvalidValue)
	r.ok(launch(declared, 0, 1<<25, 1<<25))

	r.ok(launch(empty, 0, 1<<17, 1<<16))
	r.ok(r.Sim.LoseDevice(r.device)) // so that it does not run
}

func TestLimitOfAlignment(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const limit = 2 << 20
	assert.Zero(t, own(r, r.free, got(r.USMHostAlloc(r.context, &ur.USMDesc{Align: limit}, 0, 1))).Addr()%limit)
	err := errorOf(r.USMHostAlloc(r.context, &ur.USMDesc{Align: 2 * limit}, 0, 1))
	r.refused(err, ur.ErrInvalidValue, "limit of 2097152")
}

func TestLimitOfArguments(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k := r.kernelOf(kernel.Declare("declared"))
	r.ok(r.KernelSetArgValue(k, 4095, nil, word))
	assert.ErrorIs(t, r.KernelSetArgValue(k, 4096, nil, word), ur.ErrInvalidKernelArgumentIndex)
}

func TestLimitOfOneAllocation(t *testing.T) {
	t.Parallel()
	const limit = 1 << 44
	r := newRig(t, urmock.WithProfile(profile.Single(
		profile.Set(info.DeviceGlobalMemSize, math.MaxInt64), profile.Set(info.DeviceMaxMemAllocSize, math.MaxInt64))))
	assert.ErrorIs(t, errorOf(r.USMDeviceAlloc(r.context, r.device, nil, 0, limit+1)), ur.ErrOutOfResources)
	assert.ErrorIs(t, errorOf(r.VirtualMemReserve(r.context, ur.Ptr{}, limit+granule)), ur.ErrOutOfResources)

	ptr := r.deviceMemory(limit)
	r.fill(r.queue, ptr, 7, limit)
	r.fill(r.queue, ptr.Add(limit-1), 8, 1)
	assert.Equal(t, []byte{7, 8}, r.download(ptr.Add(limit-2), 2))
}

func TestMemoryThatTheHostLacksIsAnError(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux is asked beforehand")
	}
	if mode, _ := os.ReadFile("/proc/sys/vm/overcommit_memory"); string(mode) == "1\n" {
		t.Skip("this system grants any amount")
	}
	const size = 1 << 44
	r := newRig(t, urmock.WithProfile(profile.Single(profile.Set(info.DeviceGlobalMemSize, size), profile.Set(info.DeviceMaxMemAllocSize, size))))
	assert.ErrorIs(t, errorOf(r.USMSharedAlloc(r.context, r.device, nil, 0, size)), ur.ErrOutOfHostMemory)
	buffer := own(r, r.MemRelease, got(r.MemBufferCreate(r.context, 0, size, nil)))
	assert.ErrorIs(t, errorOf(r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagRead, 0, size, nil, nil)), ur.ErrOutOfHostMemory)
	assert.ErrorIs(t, errorOf(r.Sim.ReadMem(buffer)), ur.ErrOutOfHostMemory)
}

func TestLimitOfPendingCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := r.sharedMemory(1)
	for range 1024 {
		r.fill(r.queue, ptr, 1, 1)
	}
	assert.Len(t, r.Sim.Snapshot().Pending, 1024)
	assert.Equal(t, []byte{0xCD}, got(r.Sim.ReadUSM(ptr, 1)))
	r.fill(r.queue, ptr, 2, 1)
	assert.Len(t, r.Sim.Snapshot().Pending, 1024)
	assert.Equal(t, []byte{1}, got(r.Sim.ReadUSM(ptr, 1)))
}

func TestLimitOfRacesOfOneCommand(t *testing.T) {
	t.Parallel()
	for _, others := range []int{4, 5} {
		r := newRig(t)
		q, ptr := r.newQueue(outOfOrder), r.deviceMemory(others)
		for i := range others {
			r.fill(q, ptr.Add(i), 1, 1)
		}
		r.fill(q, ptr, 2, others)
		r.ok(r.QueueFlush(q))
		found := r.Claim(finding.DataRace)
		require.Len(t, found, 1)
		assert.Equal(t, 4, 1+found[0].Repeats)
	}
}
