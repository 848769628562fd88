package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var loadOne = kernel.New("load", func(it *kernel.Item, args struct{ Data kernel.Global[byte] }) { args.Data.Load(it.GlobalID(0)) })

func TestAKernelMayOnlyReadWhatIsMappedForReading(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flags  ur.MapFlags
		kernel kernel.Kernel
		want   string
	}{
		{ur.MapFlagRead, loadOne, ""},
		{ur.MapFlagRead, storeOne, "kernel store on queue#1 writes to bytes 0 to 3 of mem#1 while the host has them mapped for reading"},
		{ur.MapFlagWrite, loadOne, "kernel load on queue#1 reads from bytes 0 to 3 of mem#1 while the host has them mapped for writing"},
		{ur.MapFlagWriteInvalidateRegion, storeOne, "kernel store on queue#1 writes to bytes 0 to 3 of mem#1 while the host has them mapped for writing"},
	} {
		for _, schedule := range someSchedules {
			for _, backing := range []ur.MemFlags{ur.MemFlagAllocCopyHostPointer, ur.MemFlagUseHostPointer} {
				r := newRig(t, urmock.WithSchedule(schedule))
				buffer := own(r, r.MemRelease, got(r.MemBufferCreate(r.context, backing, 8, &ur.BufferProperties{Host: ur.PtrTo(counting(8))})))
				k := r.kernelOf(c.kernel, buffer)
				mapped := got(r.EnqueueMemBufferMap(r.queue, buffer, true, c.flags, 0, 4, nil, nil))
				r.launch(r.queue, k, 8)
				r.ok(r.EnqueueMemUnmap(r.queue, buffer, mapped, nil, nil))
				r.ok(r.wait(r.launch(r.queue, k, 8)))
				if c.want != "" {
					r.claimOne(finding.DataRace, c.want)
				}
				assert.Empty(t, r.Findings())
			}
		}
	}
}

func TestAMappingInPlaceMayBeTheHostsSideOfACopy(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	pinned := own(r, r.MemRelease, got(r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, 4, &ur.BufferProperties{Host: r.sharedMemory(4)})))
	mapped, target := got(r.EnqueueMemBufferMap(r.queue, pinned, true, ur.MapFlagWrite, 0, 4, nil, nil)), r.bufferOf(make([]byte, 4))
	copy(ur.Slice[byte](mapped, 4), counting(4))
	r.ok(r.EnqueueMemBufferWrite(r.queue, target, true, 0, ur.Slice[byte](mapped, 4), nil, nil))
	r.ok(r.EnqueueMemUnmap(r.queue, pinned, mapped, nil, nil))
	assert.Equal(t, counting(4), r.contents(target))
}

func TestCoarseGrainedMemoryIsNotFreedUnderItsUnmap(t *testing.T) {
	t.Parallel()
	for _, flags := range []ur.MapFlags{ur.MapFlagRead, ur.MapFlagWrite} {
		for _, waits := range []bool{false, true} {
			r := newRig(t)
			memory := r.sharedMemory(4)
			r.ok(r.USMRequireMapsExt(memory))
			r.ok(r.EnqueueUSMMapExt(r.queue, flags, memory, 4, nil, nil))
			r.ok(r.QueueFinish(r.queue))
			r.ok(r.EnqueueUSMUnmapExt(r.queue, memory, nil, nil))
			if waits {
				r.ok(r.QueueFinish(r.queue))
			}
			r.ok(r.USMEndUseExt(memory))
			if !waits {
				r.claimOne(finding.UseAfterFree, "the host frees usm#1, which urEnqueueUSMUnmapExt on queue#1 uses, before it has waited for that")
			}
			assert.Empty(t, r.Findings())
		}
	}
}

func TestOnlyAnAnnouncedEndOfABufferCountsAsAWait(t *testing.T) {
	t.Parallel()
	for _, announced := range []bool{false, true} {
		r := newRig(t)
		memory := r.sharedMemory(4)
		buffer := got(r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, 4, &ur.BufferProperties{Host: memory}))
		r.ok(r.EnqueueMemBufferFill(r.queue, buffer, []byte{1}, 0, 4, nil, nil))
		if announced {
			r.ok(r.MemAnnounceEndExt(buffer))
		}
		r.ok(r.MemRelease(buffer))
		r.ok(r.QueueFlush(r.queue))
		r.ok(r.USMEndUseExt(memory))
		if !announced {
			r.claimOne(finding.UseAfterFree, "the host frees usm#1, which urEnqueueMemBufferFill on queue#1 uses, before it has waited for that")
		}
		assert.Empty(t, r.Findings())
	}
}
