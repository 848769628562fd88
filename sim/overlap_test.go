package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestOverlappingCopiesAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	host, device, buffer := ur.PtrTo(counting(16)), r.deviceMemory(16), r.bufferOf(counting(16))
	part := own(r, r.MemRelease, got(r.MemBufferPartition(buffer, ur.MemFlagReadWrite, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: 4, Size: 4})))
	for offset := range 9 {
		var want error
		if offset%4 != 0 {
			want = ur.ErrOverlappingRegions
		}
		assert.ErrorIs(t, r.EnqueueUSMMemcpy(r.queue, true, host.Add(offset), host.Add(4), 4, nil, nil), want, offset)
		assert.ErrorIs(t, r.EnqueueUSMMemcpy(r.queue, true, device.Add(offset), device.Add(4), 4, nil, nil), want, offset)
		assert.ErrorIs(t, r.EnqueueMemBufferCopy(r.queue, buffer, buffer, 4, offset, 4, nil, nil), want, offset)
		assert.ErrorIs(t, r.EnqueueMemBufferCopy(r.queue, part, buffer, 0, offset, 4, nil, nil), want, offset)
	}
	assert.Equal(t, slices.Concat(slices.Repeat([]byte{4, 5, 6, 7}, 3), []byte{12, 13, 14, 15}), r.contents(buffer))
}

func TestBoxesOverlapOnlyIfTheyShareAByte(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		r, small := rigOn(t, urmock.Open()), rapid.IntRange(1, 3)
		region := ur.RectRegion{Width: small.Draw(t, "width"), Height: small.Draw(t, "height"), Depth: small.Draw(t, "depth")}
		var origins [2]ur.RectOffset
		var rowPitches, slicePitches [2]int
		var places [2][]int
		for side := range places {
			x, row := rapid.IntRange(0, 12).Draw(t, "x"), region.Width+rapid.IntRange(0, 4).Draw(t, "gap")
			slice := row * (region.Height + rapid.IntRange(0, 2).Draw(t, "spare rows"))
			origins[side].X, rowPitches[side], slicePitches[side] = x, row, slice
			for i := range region.Width * region.Height * region.Depth {
				y := i / region.Width
				places[side] = append(places[side], x+i%region.Width+y%region.Height*row+y/region.Height*slice)
			}
		}
		var want error
		if !slices.Equal(places[0], places[1]) && slices.ContainsFunc(places[0], func(at int) bool { return slices.Contains(places[1], at) }) {
			want = ur.ErrOverlappingRegions
		}
		buffer := r.bufferOf(counting(256))
		require.ErrorIs(t, r.EnqueueMemBufferCopyRect(r.queue, buffer, buffer, origins[0], origins[1], region,
			rowPitches[0], slicePitches[0], rowPitches[1], slicePitches[1], nil, nil), want)
		require.NoError(t, r.Close())
	})
}

func TestCopiesOverlapThroughTwoMappings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first := got(r.VirtualMemReserve(r.context, ur.Ptr{}, 2*granule))
	second, physical := first.Add(granule), own(r, r.PhysicalMemRelease, got(r.PhysicalMemCreate(r.context, r.device, granule, nil)))
	for _, start := range []ur.Ptr{first, second} {
		r.ok(r.VirtualMemMap(r.context, start, granule, physical, 0, ur.VirtualMemAccessFlagReadWrite))
	}
	for offset, want := range []error{nil, ur.ErrOverlappingRegions, nil} {
		assert.ErrorIs(t, r.EnqueueUSMMemcpy(r.queue, true, first, second.Add(offset), 2, nil, nil), want, offset)
	}
	r.ok(r.VirtualMemFree(r.context, first, 2*granule))
}
