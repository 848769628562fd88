package sim_test

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestTheHostsUseOfFreedMemoryIsFound(t *testing.T) {
	t.Parallel()
	for name, obtain := range map[string]func(*rig) (ur.Ptr, func() error){
		"usm#1": func(r *rig) (ur.Ptr, func() error) {
			ptr := got(r.USMSharedAlloc(r.context, r.device, nil, 0, 16))
			return ptr, func() error { return r.free(ptr) }
		},
		"a mapping of mem#1": func(r *rig) (ur.Ptr, func() error) {
			buffer := r.bufferOf(counting(16))
			ptr := got(r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagWrite, 0, 16, nil, nil))
			return ptr, func() error {
				return r.wait(r.event(func(e *ur.Event) error { return r.EnqueueMemUnmap(r.queue, buffer, ptr, nil, e) }))
			}
		},
	} {
		r := newRig(t)
		ptr, free := obtain(r)
		data := ur.Slice[byte](ptr, 16)
		clear(data)
		r.ok(free())
		assert.Equal(t, repeated(0xCD, 16), data, "a read gets poison")
		assert.Empty(t, r.Findings())

		ur.Slice[byte](ptr.Add(4), 1)
		r.claimOne(finding.UseAfterFree, "ur.Slice: "+name+" was already freed")

		data[5] = 1
		r.Sim.Close()
		r.claimOne(finding.UseAfterFree, "the host wrote byte 5 of "+name+", after that was freed")
	}
}

func TestAWriteAfterAFreeIsFoundBeforeTheMemoryIsForgotten(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := got(r.USMHostAlloc(r.context, nil, 0, 8))
	data := ur.Slice[byte](ptr, 8)
	r.ok(r.free(ptr))
	data[7] = 0
	for range 2000 {
		r.ok(r.free(got(r.USMHostAlloc(r.context, nil, 0, 8))))
	}
	r.claimOne(finding.UseAfterFree, "the host wrote byte 7 of usm#1, after that was freed")
}

func TestTheHostsWritesBesideAnAllocationAreFound(t *testing.T) {
	t.Parallel()
	for _, offset := range []int{-64, -1, 10, 73} {
		r := newRig(t)
		ptr := got(r.USMHostAlloc(r.context, nil, 0, 10))
		*(*byte)(unsafe.Add(unsafe.Pointer(&ur.Slice[byte](ptr, 1)[0]), offset)) = 0
		r.ok(r.free(ptr))
		r.claimOne(finding.OutOfBounds, fmt.Sprintf("the host wrote byte %d of usm#1, which has 10", offset))
	}
}

func TestTheHostMayUseMemoryUntilItsFreeRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr, hostTask := got(r.USMSharedAlloc(r.context, r.device, nil, 0, 4)), r.userEvent()
	r.ok(r.EnqueueUSMFreeExp(r.queue, 0, ptr, []ur.Event{hostTask}, nil))
	ur.Slice[int32](ptr, 1)[0] = 1
	r.ok(r.Sim.CompleteEvent(hostTask))
	r.ok(r.QueueFinish(r.queue))
	r.Sim.Close()
	assert.Empty(t, r.Findings())
}

func TestMappingABufferOverFreedMemoryIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr := got(r.USMHostAlloc(r.context, nil, 0, 8))
	buffer := own(r, r.MemRelease, got(r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, 8, &ur.BufferProperties{Host: ptr})))
	r.ok(r.free(ptr))
	assert.ErrorIs(t, errorOf(r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagRead, 0, 8, nil, nil)), ur.ErrInvalidMemObject)
	r.claimOne(finding.UseAfterFree, "urEnqueueMemBufferMap: the memory of mem#1 is usm#1, which was already freed")
}

func TestAWriteBesideMemoryThatIsNeverFreedIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithLevel(urmock.Off, finding.Leak))
	var want, found []string
	for i := range 20 {
		ptr := got(r.USMHostAlloc(r.context, nil, 0, 100*i+1))
		*(*byte)(unsafe.Add(unsafe.Pointer(&ur.Slice[byte](ptr, 1)[0]), -1)) = 0
		want = append(want, fmt.Sprintf("the host wrote byte -1 of usm#%d, which has %d", i+1, 100*i+1))
	}
	r.Sim.Close()
	for _, f := range r.Claim(finding.OutOfBounds) {
		found = append(found, f.Message)
	}
	assert.Equal(t, want, found)
}

func TestAMappingOfTheProgramsOwnMemoryOutlivesItsBuffer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	host := ur.PtrTo(counting(8))
	buffer := got(r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, 8, &ur.BufferProperties{Host: host}))
	mapped := got(r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagRead, 0, 8, nil, nil))
	assert.Equal(t, host, mapped)
	r.ok(r.EnqueueMemUnmap(r.queue, buffer, mapped, nil, nil))
	r.ok(r.QueueFinish(r.queue))
	r.ok(r.MemRelease(buffer))
	assert.Equal(t, counting(8), ur.Slice[byte](mapped, 8))
	assert.Empty(t, r.Findings())
}
