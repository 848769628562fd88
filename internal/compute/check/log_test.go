package check_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/memory"
)

// readThenWrite has random lanes read one word and synchronise, and then the last of them write it.
func readThenWrite(t *testing.T, seed uint64, by route) *rig {
	const groups, lanes, steps = 2, 4, 6
	random, r := rand.New(rand.NewPCG(seed, 0)), newOrderedRig(t, groups, lanes, 4, true)
	block, err := r.launch.Space.Device(4, memory.Label("flag"))
	require.NoError(t, err)
	require.NoError(t, block.View().Fill([]byte{0}))
	flag, lane := r.Bind(block.View(), nil), 0
	for group := range 1 + random.Uint64N(groups) {
		r.Group.Start(&r.Checker, group, lanes)
		for range 1 + random.IntN(steps) {
			lane = random.IntN(lanes)
			switch random.IntN(8) {
			case 0:
				r.SubGroupBarrier(lane/2, check.GlobalFence, check.ScopeSubGroup)
			case 1:
				r.Meet([]int{lane &^ 1, lane | 1})
			case 2:
				r.Barrier(check.GlobalFence, check.ScopeWorkGroup)
			case 3, 4:
				r.increment(flag, lane, 0)
			default:
				r.do(access{kind: check.Read, lane: lane, size: 4}, 0, by)
			}
		}
	}
	r.do(access{kind: check.Write, lane: lane, size: 4}, 0, by)
	return r
}

func TestLoggedReadsRaceAsRecordedOnesDoAfterAnySynchronization(t *testing.T) {
	const seeds = 10000
	racy := 0
	for seed := range uint64(seeds) {
		recorded, logged := readThenWrite(t, seed, longWay), readThenWrite(t, seed, asWord)
		require.Equal(t, recorded.out.Findings, logged.out.Findings, "seed %d", seed)
		racy += len(recorded.out.Findings)
	}
	require.InDelta(t, seeds/2, racy, seeds*0.4, "both outcomes should be common")
}
