package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

const granule = 64 << 10

func TestMappingsShareTheirPhysicalMemory(t *testing.T) {
	s := newStage(t, profile.Tiny())
	require.Equal(t, granule, answerOf(s, s.context, info.VirtualMemGranularityMinimum))
	physical := got(s.PhysicalMemCreate(s.context, s.device, granule, nil))
	low := got(s.VirtualMemReserve(s.context, ur.Ptr{}, 2*granule))
	high := low.Add(granule)
	s.ok(s.VirtualMemMap(s.context, low, granule, physical, 0, ur.VirtualMemAccessFlagReadWrite))
	s.ok(s.VirtualMemMap(s.context, high, granule, physical, 0, ur.VirtualMemAccessFlagReadOnly))
	assert.ErrorIs(t, s.VirtualMemMap(s.context, low, granule, physical, 0, ur.VirtualMemAccessFlagReadOnly), ur.ErrInvalidValue)
	assert.Equal(t, ur.VirtualMemAccessFlagReadOnly, answerOf(s, s.context, info.VirtualMemAccessMode.At(low).Sized(2*granule)))
	s.ok(s.PhysicalMemRelease(physical))

	s.ok(s.EnqueueUSMFill(s.queue, low, ur.BytesOf(int32(5)), 8, nil, nil))
	s.launch(s.queue, s.newAdder(low, 2), 1)
	assert.Equal(t, []int32{7, 5}, s.readInts(high, 2))

	s.ok(s.VirtualMemUnmap(s.context, low, granule))
	assert.EqualValues(t, 1<<20-granule, answerOf(s, s.device, info.DeviceGlobalMemFree))
	s.ok(s.VirtualMemFree(s.context, low, 2*granule))
	assert.EqualValues(t, 1<<20, answerOf(s, s.device, info.DeviceGlobalMemFree))
	assert.Error(t, s.VirtualMemFree(s.context, low, 2*granule))
	s.found(finding.DoubleFree, "already freed")
}

func TestVirtualMemoryMisuse(t *testing.T) {
	s := newStage(t, profile.Tiny())
	assert.ErrorIs(t, errorOf(s.PhysicalMemCreate(s.context, s.device, granule-1, nil)), ur.ErrInvalidSize)
	assert.ErrorIs(t, errorOf(s.PhysicalMemCreate(s.context, s.device, 2<<20, nil)), ur.ErrOutOfDeviceMemory)
	physical := got(s.PhysicalMemCreate(s.context, s.device, granule, nil))
	ptr := got(s.VirtualMemReserve(s.context, ur.Ptr{}, 2*granule))
	write := func() error { return s.EnqueueUSMMemcpy(s.queue, true, ptr, ur.PtrTo([]byte{1}), 1, nil, nil) }

	assert.Error(t, write())
	s.found(finding.OutOfBounds, "no memory is mapped")
	assert.ErrorIs(t, s.VirtualMemMap(s.context, ptr, 2*granule, physical, 0, ur.VirtualMemAccessFlagReadWrite), ur.ErrInvalidSize)
	s.ok(s.VirtualMemMap(s.context, ptr, granule, physical, 0, ur.VirtualMemAccessFlagReadOnly))
	assert.Error(t, write())
	s.found(finding.InvalidAccess, "read-only")
	s.ok(s.VirtualMemSetAccess(s.context, ptr, granule, ur.VirtualMemAccessFlagReadWrite))
	s.ok(write())

	assert.ErrorIs(t, s.VirtualMemUnmap(s.context, ptr, 2*granule), ur.ErrInvalidValue)
	assert.ErrorIs(t, s.VirtualMemFree(s.context, ptr, granule), ur.ErrInvalidValue)
	assert.Error(t, s.VirtualMemUnmap(s.context, ptr, 3*granule))
	s.found(finding.OutOfBounds, "do not fit")
}

func TestUnmappingNeedsAWaitUnderEverySchedule(t *testing.T) {
	t.Parallel()
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(3)} {
		r := newRig(t, urmock.WithSchedule(schedule))
		physical := own(r, r.PhysicalMemRelease, got(r.PhysicalMemCreate(r.context, r.device, 2*granule, nil)))
		ptr := got(r.VirtualMemReserve(r.context, ur.Ptr{}, 3*granule))
		mapAt := func(place, part int) ur.Ptr {
			r.ok(r.VirtualMemMap(r.context, ptr.Add(place*granule), granule, physical, part*granule, ur.VirtualMemAccessFlagReadWrite))
			return ptr.Add(place * granule)
		}
		first, second, alias := mapAt(0, 0), mapAt(1, 1), mapAt(2, 0)

		r.ok(r.wait(r.fill(r.queue, second, 1, 4)))
		r.fill(r.queue, first, 1, 4)
		r.ok(r.VirtualMemUnmap(r.context, second, granule))
		r.ok(r.VirtualMemUnmap(r.context, alias, granule))
		require.Empty(t, r.Findings(), schedule)

		r.ok(r.VirtualMemUnmap(r.context, first, granule))
		r.claimOne(finding.UseAfterFree, "urVirtualMemUnmap: bytes 0 to 65535 of virtual-mem#1 are unmapped, but nothing has waited for urEnqueueUSMFill on queue#1, which uses them")

		r.launch(r.queue, r.kernelOf(increment, mapAt(0, 1)), 4)
		r.ok(r.VirtualMemFree(r.context, ptr, 3*granule))
		assert.Len(t, r.Claim(finding.UseAfterFree), 1, schedule)
	}
}

func TestUnmappingAPartOfAStridedAccessIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	start := got(r.VirtualMemReserve(r.context, ur.Ptr{}, 2*granule))
	physical := own(r, r.PhysicalMemRelease, got(r.PhysicalMemCreate(r.context, r.device, 2*granule, nil)))
	r.ok(r.VirtualMemMap(r.context, start, 2*granule, physical, 0, ur.VirtualMemAccessFlagReadWrite))
	r.launch(r.queue, r.kernelOf(kernel.New("strided", func(it *kernel.Item, args struct{ Data kernel.Global[byte] }) {
		args.Data.Store(1024*it.GlobalID(0), 1)
	}), start), 2*granule/1024)
	r.ok(r.VirtualMemUnmap(r.context, start, granule))
	assert.Len(t, r.Claim(finding.UseAfterFree), 1)
	r.ok(r.QueueFinish(r.queue))
	r.ok(r.VirtualMemFree(r.context, start, 2*granule))
}
