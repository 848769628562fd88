package check_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

func TestScatteredReadsOfAFilledBlockCopyFewOfItsPages(t *testing.T) {
	const size, rowBytes = 256 << 20, rowLanes * memory.PageSize
	for _, readOnly := range []bool{false, true} {
		for _, lanes := range [][]int{{0}, {0, 1, 2, 3, 4, 5, 6, 7}} {
			r := newRig(t, 1, rowLanes, size)
			if readOnly {
				r.WritesOnlyTo(nil)
			}
			r.Group.Start(&r.Checker, 0, rowLanes)
			s, memo, words := step{Word: check.Word{Size: 4, Align: 4}, lanes: lanes}, new(pattern.Memo), 0
			for at := uint64(0); at < size-rowBytes; at += uint64(len(lanes)) * memory.PageSize {
				for _, lane := range lanes {
					s.offsets[lane] = at + uint64(lane)*memory.PageSize
				}
				got, _ := s.run(r, 0, memo)
				require.Zero(t, got)
				words += len(lanes)
			}
			r.Finish()
			require.Empty(t, r.out.Findings)
			footprint, read := r.out.Footprint[0], 0
			for range footprint.Read.Ranges() {
				read++
			}
			require.Equal(t, words, read)
			require.Less(t, footprint.Block.Resident(), uint64(size/2))
			footprint.Block.Discard()
		}
	}
}
