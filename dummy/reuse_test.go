package dummy_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/urmock"
)

func TestObjectsThatTheCallerOwnsAreHandedBack(t *testing.T) {
	m := urmock.New(t, urmock.WithDummy())
	const queue = 1

	event, err := m.EventCreateExp(0, 0, nil)
	require.NoError(t, err)
	signalled := event
	require.NoError(t, m.EnqueueEventsWaitWithBarrierExt(queue, nil, nil, &signalled))
	assert.Equal(t, event, signalled)

	graph, err := m.GraphCreateExp(0)
	require.NoError(t, err)
	require.NoError(t, m.QueueBeginCaptureIntoGraphExp(queue, graph))
	captured, err := m.QueueEndGraphCaptureExp(queue)
	require.NoError(t, err)
	assert.Equal(t, graph, captured)

	require.NoError(t, errors.Join(m.EventRelease(event), m.GraphDestroyExp(graph)))
}
