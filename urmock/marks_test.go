package urmock_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func ExampleMock_AtMark() {
	m := urmock.Open()
	m.AtMark("warm", func() { m.On.QueueFinish.Fail(ur.ErrDeviceLost) })

	fmt.Println(ur.ResultOf(m.QueueFinish(0)))
	m.SetMark("warm")
	fmt.Println(ur.ResultOf(m.QueueFinish(0)))
	// Output:
	// UR_RESULT_ERROR_INVALID_NULL_HANDLE
	// UR_RESULT_ERROR_DEVICE_LOST
}

func TestAGateHoldsOnlyItsOwnMark(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	var seen []string
	gate, done := m.GateAtMark("second"), make(chan struct{})
	m.OnMark(func(name string) { seen = append(seen, name) })
	go func() {
		defer close(done)
		for _, name := range []string{"first", "second", ""} {
			m.SetMark(name)
		}
	}()

	require.NoError(t, gate.Wait())
	assert.Equal(t, []string{"first", "second"}, seen)
	gate.Release()
	<-done
	assert.Equal(t, []string{"first", "second", ""}, seen)
	assert.Zero(t, m.On.All().Count(), "a mark is no call")
}

func TestAMarkThatIsHeldForEverIsADeadlock(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithWatchdog(time.Millisecond))
	m.GateAtMark("stuck")
	m.SetMark("stuck")
	found := m.Claim(finding.Deadlock)
	require.Len(t, found, 1)
	assert.Equal(t, `the mark "stuck" is held at a gate that nothing opens`, found[0].Message)
}

func TestResetRemovesTheHooksAtMarks(t *testing.T) {
	t.Parallel()
	m, runs := urmock.New(t), 0
	m.AtMark("step", func() { runs++ })
	m.SetMark("step")
	m.SetMark("step")
	m.Reset()
	m.SetMark("step")
	assert.Equal(t, 2, runs)
}
