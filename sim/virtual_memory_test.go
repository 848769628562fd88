package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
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
	s.found(finding.OutOfBounds, "read-only")
	s.ok(s.VirtualMemSetAccess(s.context, ptr, granule, ur.VirtualMemAccessFlagReadWrite))
	s.ok(write())

	assert.ErrorIs(t, s.VirtualMemUnmap(s.context, ptr, 2*granule), ur.ErrInvalidValue)
	assert.ErrorIs(t, s.VirtualMemFree(s.context, ptr, granule), ur.ErrInvalidValue)
	assert.Error(t, s.VirtualMemUnmap(s.context, ptr, 3*granule))
	s.found(finding.OutOfBounds, "do not fit")
}
