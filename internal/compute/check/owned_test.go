package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
)

func TestALogWithoutCreditStillTellsLanesApart(t *testing.T) {
	words := func(first uint64, writes bool) *step {
		s := &step{Word: check.Word{Size: 4, Align: 4}, writes: writes}
		for lane := range rowLanes {
			s.lanes, s.offsets[lane] = append(s.lanes, lane), 4*(first+uint64(lane))
		}
		return s
	}
	// The second read is of other words, or of those of each lane's neighbour.
	for second, races := range map[uint64]bool{rowLanes: false, 1: true} {
		r := newRig(t, 1, rowLanes, rowBytes)
		r.Group.Start(&r.Checker, 0, rowLanes)
		words(0, false).run(r, 0, new(pattern.Memo))
		r.WithoutCredit(func() { words(second, false).run(r, 0, new(pattern.Memo)) })
		_, asRow := words(0, true).run(r, 0, new(pattern.Memo))
		assert.Equal(t, !races, asRow)
		assert.Equal(t, races, len(r.out.Findings) > 0)
	}
}
