package testutil

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/ur"
)

// A sweep at the limit takes minutes, so this looks only at the choice of faults.
func TestTheLimitOnFaults(t *testing.T) {
	faultsOf := func(calls int, shard sweep.Shard) ([]sweep.Fault, error) {
		s := &sweeper{settings: settings{shard: shard}, calls: slices.Repeat([]sweep.Call{{Function: ur.FunctionQueueFlush}}, calls)}
		return s.faults()
	}
	faults, err := faultsOf(40_000, sweep.Shard{Index: 1, Count: 2})
	require.NoError(t, err)
	assert.Len(t, faults, 20_000)

	_, err = faultsOf(20_001, sweep.Shard{})
	assert.ErrorContains(t, err, "up to 20000 faults, and this has 20001")
}
