package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

const page = 4096

// pages returns zeroed memory that starts at a page.
func pages(size int) []byte {
	data := make([]byte, size+page)
	return data[-ur.PtrTo(data).Addr()%page:][:size]
}

func TestARangeIsRegisteredUnlessItOverlapsAnother(t *testing.T) {
	t.Parallel()
	const total = 64
	rapid.Check(t, func(rt *rapid.T) {
		r := rigOn(t, urmock.Open())
		all, taken := ur.PtrTo(pages(total*page)), make([]bool, total)
		for range 40 {
			first := rapid.IntRange(0, total-1).Draw(rt, "first")
			wanted := taken[first:][:rapid.IntRange(1, total-first).Draw(rt, "pages")]
			err := r.USMHostAllocRegisterExp(r.context, all.Add(first*page), len(wanted)*page, nil)
			require.Equal(rt, slices.Contains(wanted, true), err != nil)
			if err == nil {
				own(r, func(ptr ur.Ptr) error { return r.USMHostAllocUnregisterExp(r.context, ptr) }, all.Add(first*page))
				copy(wanted, slices.Repeat([]bool{true}, len(wanted)))
			}
		}
		require.NoError(rt, r.Close())
	})
}

func TestKernelsReachMemoryOnlyWhileItIsRegistered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data := pages(2 * page)
	ptr, k := ur.PtrTo(data), r.kernelOf(increment)
	r.ok(r.USMHostAllocRegisterExp(r.context, ptr, page, nil))
	assert.Equal(t, ur.USMTypeHost, got(info.Get(r, r.context, info.USMAllocType.At(ptr.Add(5)))))
	r.ok(r.launchWith(r.queue, k, page+1, ptr))
	r.ok(r.QueueFinish(r.queue))
	assert.NotEmpty(t, r.Claim(finding.OutOfBounds))
	assert.Equal(t, []byte{1, 0}, r.download(ptr.Add(page-1), 2), "a copy may go on into the rest of the host's memory")

	r.ok(r.USMHostAllocUnregisterExp(r.context, ptr))
	assert.Equal(t, ur.USMTypeUnknown, got(info.Get(r, r.context, info.USMAllocType.At(ptr))))
	assert.Equal(t, repeated(1, page), r.download(ptr, page), "the bytes are still the program's")
	r.ok(r.launchWith(r.queue, k, 1, ptr))
	r.ok(r.QueueFinish(r.queue))
	assert.NotEmpty(t, r.Claim(finding.OutOfBounds))
}

func TestOnlyWholePagesOfTheProgramsOwnAreRegistered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := ur.PtrTo(pages(3 * page))
	register := func(ptr ur.Ptr, size int) error { return r.USMHostAllocRegisterExp(r.context, ptr, size, nil) }
	r.refused(register(ptr.Add(8), page), ur.ErrInvalidValue, "page size")
	r.refused(register(ptr, 8), ur.ErrInvalidValue, "page size")
	r.refused(register(r.deviceMemory(page), page), ur.ErrInvalidValue, "not host memory")
	assert.Equal(t, ur.ErrInvalidHostPtr, register(ptr, 4*page))
	r.claimOne(finding.OutOfBounds, "urUSMHostAllocRegisterExp: the host has no 16384 bytes at the pointer given")

	r.ok(register(ptr.Add(page), page))
	r.refused(register(ptr, 3*page), ur.ErrInvalidValue, "overlaps usm#2")
	r.refused(r.USMHostAllocUnregisterExp(r.context, ptr.Add(page+1)), ur.ErrInvalidValue, "no registered range")
	r.refused(r.USMHostAllocUnregisterExp(r.context, r.sharedMemory(1)), ur.ErrInvalidValue, "no registered range")
	assert.Equal(t, ur.ErrInvalidMemObject, r.free(ptr.Add(page)))
	r.claimOne(finding.WrongHandle, "urUSMFree: usm#2 was registered, not allocated")
	r.ok(r.USMHostAllocUnregisterExp(r.context, ptr.Add(page)))
}

func TestMisusesOfRegisteredMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := ur.PtrTo(pages(page))
	r.ok(r.USMHostAllocRegisterExp(r.context, ptr, page, &ur.USMHostAllocRegisterProperties{Flags: ur.USMHostAllocRegisterFlagReadOnly}))
	r.download(ptr, page)
	r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, ptr.Add(3)), 1)))
	r.claimOne(finding.InvalidAccess, "kernel increment on queue#1 writes byte 3 of usm#1, which was registered as read-only")

	r.ok(r.EnqueueUSMMemcpy(r.queue, false, r.deviceMemory(1), ptr, 1, nil, nil))
	r.ok(r.USMHostAllocUnregisterExp(r.context, ptr))
	r.claimOne(finding.UseAfterFree, "urUSMHostAllocUnregisterExp: usm#1 is unregistered, but nothing has waited for urEnqueueUSMMemcpy on queue#1, which uses it")
}

func TestImportingHostMemoryIsAHint(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := ur.PtrTo(counting(8))
	r.ok(r.USMImportExp(r.context, ptr, 8))
	assert.Equal(t, counting(8), r.download(ptr, 8))
	r.ok(r.USMReleaseExp(r.context, ptr))

	onDevice := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8))
	r.ok(r.USMImportExp(r.context, onDevice, 8))
	r.ok(r.USMFree(r.context, onDevice))

	assert.ErrorIs(t, r.USMImportExp(r.context, ptr, -1), ur.ErrInvalidSize)
	assert.ErrorIs(t, r.USMImportExp(r.context, ptr, 9), ur.ErrInvalidHostPtr)
	r.claimOne(finding.OutOfBounds, "urUSMImportExp: the host has no 9 bytes at the pointer given")
}
