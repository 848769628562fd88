package urmock_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestASetupRunsOnEveryBackEnd(t *testing.T) {
	t.Parallel()
	for _, options := range [][]urmock.Option{nil, {urmock.WithDummy()}} {
		var called []ur.Function
		m := urmock.New(t, append(options, urmock.WithSetup(func(m *urmock.Mock) {
			m.Trace(urmock.Tracer{Prologue: func(call *urmock.Traced) { called = append(called, call.Params.Function()) }})
		}))...)
		_ = m.QueueFlush(0) // Only the simulator refuses it.
		assert.Equal(t, []ur.Function{ur.FunctionQueueFlush}, called)
	}
}
