//go:build demo

package minisycl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/urmock"
)

// This test fails on purpose. The kernel writes its buffer, but the accessor says
// that it only reads, so nothing orders the two launches. The result is right all
// the same, as it often is on hardware. The mock reports the race.
func TestPlantedBug(t *testing.T) {
	q := newQueue(t, urmock.New(t, kernels))
	double, data := build(t, q, "double"), newBuffer[int32](t, q, 1, 2, 3)

	require.NoError(t, q.Launch(double, 3, data.Reads())) // The bug: this should be Writes.
	require.NoError(t, q.Launch(double, 3, data.Reads()))
	require.NoError(t, q.Wait())

	assert.Equal(t, []int32{4, 8, 12}, read(t, data))
}
