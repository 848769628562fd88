package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var someSchedules = []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)}

var storeOne = kernel.New("store", func(it *kernel.Item, args struct{ Data kernel.Global[byte] }) {
	args.Data.Store(it.GlobalID(0), 1)
})

// block marks a block of a slab as allocated.
func (r *rig) block(slab ur.Ptr, offset, size int) ur.Ptr {
	r.ok(r.USMMarkAllocatedExt(slab.Add(offset), size))
	return slab.Add(offset)
}

func TestABlockOfAPoolHasItsOwnBounds(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	slab := r.deviceMemory(64)
	first, _ := r.block(slab, 0, 8), r.block(slab, 8, 8)
	r.ok(r.USMSetNameExt(first, "in\n"))
	k := r.kernelOf(storeOne, first)
	r.ok(r.wait(r.launch(r.queue, k, 8)))
	require.Empty(t, r.Findings())

	r.ok(r.wait(r.launch(r.queue, k, 9)))
	report := r.claimOne(finding.OutOfBounds, `kernel store: write of 1 byte at offset 8 of block "in\n" of usm#1, which has 8 bytes`)
	assert.Contains(t, report, "usm_blocks_test.go")
	r.fill(r.queue, first.Add(4), 0, 5)
	r.claimOne(finding.OutOfBounds, `urEnqueueUSMFill: 5 bytes at offset 4 do not fit in block "in\n" of usm#1, which has 8`)
	r.fill(r.queue, slab.Add(32), 0, 1)
	r.claimOne(finding.OutOfBounds, "urEnqueueUSMFill: 1 bytes at offset 24 do not fit in block 2 of usm#1, which has 8")
}

func TestAnAllocatorsOwnMistakes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	slab := r.deviceMemory(64)
	r.block(slab, 0, 8)
	block := r.block(slab, 4, 8)
	r.claimOne(finding.OutOfBounds, "urUSMMarkAllocatedExt: bytes 4 to 11 of usm#1 overlap block 1 of usm#1, which was not freed")
	assert.Equal(t, ur.ErrInvalidSize, r.USMMarkAllocatedExt(slab.Add(60), 8))
	r.claimOne(finding.OutOfBounds, "urUSMMarkAllocatedExt: 8 bytes at offset 60 do not fit in usm#1, which has 64")
	assert.Equal(t, ur.ErrInvalidMemObject, r.USMMarkFreedExt(block.Add(1)))
	r.claimOne(finding.WrongHandle, "urUSMMarkFreedExt: no block starts at offset 5 of usm#1")
	r.ok(r.USMMarkFreedExt(block))
	assert.Equal(t, ur.ErrInvalidMemObject, r.USMMarkFreedExt(block))
	r.claimOne(finding.DoubleFree, "urUSMMarkFreedExt: block 2 of usm#1 was already freed")
	assert.Equal(t, ur.ErrInvalidMemObject, r.USMMarkFreshExt(ur.PtrTo(make([]byte, 4)), 4))
	r.claimOne(finding.WrongHandle, "urUSMMarkFreshExt: host memory is not a USM allocation")
}

func TestABlockIsFreedAfterItsUsers(t *testing.T) {
	t.Parallel()
	const early = "the host frees block 1 of usm#1, which urEnqueueUSMFill on queue#1 uses, before it has waited for that"
	for name, c := range map[string]struct {
		free  func(r *rig, block ur.Ptr, user ur.Event) error
		early bool
	}{
		"at once": {func(r *rig, block ur.Ptr, _ ur.Event) error { return r.USMMarkFreedExt(block) }, true},
		"after a wait": {func(r *rig, block ur.Ptr, user ur.Event) error {
			r.ok(r.wait(user))
			return r.USMMarkFreedExt(block)
		}, false},
		"on the user's queue": {func(r *rig, block ur.Ptr, _ ur.Event) error { return r.USMMarkFreedOnQueueExt(block, r.queue) }, false},
		"on any queue":        {func(r *rig, block ur.Ptr, _ ur.Event) error { return r.USMMarkFreedOnQueueExt(block, 0) }, false},
		"on another queue":    {func(r *rig, block ur.Ptr, _ ur.Event) error { return r.USMMarkFreedOnQueueExt(block, r.newQueue(0)) }, true},
		"on a queue that waits": {func(r *rig, block ur.Ptr, user ur.Event) error {
			other := r.newQueue(0)
			r.marker(other, user)
			return r.USMMarkFreedOnQueueExt(block, other)
		}, false},
	} {
		for _, schedule := range someSchedules {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, urmock.WithSchedule(schedule))
				slab := r.deviceMemory(16)
				block, neighbour := r.block(slab, 0, 8), r.block(slab, 8, 8)
				r.fill(r.newQueue(0), neighbour, 0, 8)
				r.ok(c.free(r, block, r.fill(r.queue, block, 0, 8)))
				if c.early {
					r.claimOne(finding.UseAfterFree, early)
				}
				assert.Empty(t, r.Findings())
			})
		}
	}
}

func TestAReusedBlockIsUninitialised(t *testing.T) {
	t.Parallel()
	const size, offset = 40 << 10, 512
	for _, allocate := range []func(*rig, int) ur.Ptr{(*rig).deviceMemory, (*rig).sharedMemory} {
		r := newRig(t)
		slab := allocate(r, 2*size)
		r.ok(r.wait(r.fill(r.queue, slab, 1, 2*size)))
		r.ok(r.USMMarkFreshExt(slab.Add(offset), size))
		for at, isFresh := range map[int]bool{offset - 1: false, offset + 3: true, offset + size/2 + 3: true, offset + size - 1: true, offset + size + 3: false} {
			r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, slab.Add(at)), 1)))
			assert.Equal(t, isFresh, len(r.Claim(finding.Uninitialized)) > 0, at)
		}
	}
}

func TestACommandThatCannotRunYetKeepsItsBlock(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	slab, gate := r.deviceMemory(8), r.userEvent()
	block := r.block(slab, 0, 8)
	r.fill(r.queue, block, 1, 8)
	r.launch(r.queue, r.kernelOf(increment, block), 8, gate)
	r.ok(r.USMMarkFreedOnQueueExt(block, r.queue))
	block = r.block(slab, 0, 4)
	r.ok(r.Sim.CompleteEvent(gate))
	assert.Equal(t, repeated(2, 4), r.download(block, 4))
}

func TestAFillIsAFindingUnlessItLiesInOneLiveBlock(t *testing.T) {
	t.Parallel()
	const size = 32
	rapid.Check(t, func(t *rapid.T) {
		m := urmock.Open()
		r := rigOn(t, m)
		slab, live, owners := r.deviceMemory(size), map[int]int{}, [size]int{}
		drawRange := func(t *rapid.T) (int, int) {
			start := rapid.IntRange(0, size-1).Draw(t, "start")
			return start, rapid.IntRange(start+1, min(size, start+8)).Draw(t, "end")
		}
		r.ok(r.USMMarkFreedExt(r.block(slab, 0, size)))
		t.Repeat(map[string]func(*rapid.T){
			"allocate": func(t *rapid.T) {
				start, end := drawRange(t)
				for _, owner := range owners[start:end] {
					if owner != 0 {
						t.Skip("it is in use")
					}
				}
				r.block(slab, start, end-start)
				live[start] = end
				copy(owners[start:end], slices.Repeat([]int{start + 1}, end-start))
			},
			"free": func(t *rapid.T) {
				start, _ := drawRange(t)
				start = owners[start] - 1
				if start < 0 {
					t.Skip("it is free")
				}
				r.ok(r.USMMarkFreedOnQueueExt(slab.Add(start), r.queue))
				clear(owners[start:live[start]])
			},
			"fill": func(t *rapid.T) {
				start, end := drawRange(t)
				r.fill(r.queue, slab.Add(start), 0, end-start)
				found := len(r.Claim(finding.OutOfBounds)) + len(r.Claim(finding.UseAfterFree))
				assert.Equal(t, owners[start] != 0 && owners[start] == owners[end-1], found == 0)
			},
		})
		require.NoError(t, m.Close())
	})
}

func TestANameShowsInALeak(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ok(r.USMSetNameExt(got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8)).Add(3), "cache"))
	_ = r.Close()
	r.claimOne(finding.Leak, `usm#1 "cache" was never freed`)
}
