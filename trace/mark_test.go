package trace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestMarksStandBetweenTheCalls(t *testing.T) {
	const odd = "say \"hi\"\n\xff"
	m := urmock.New(t)
	text := traceOf(t, m, func(ur.API) {
		m.SetMark("Suite.First")
		_ = m.QueueFlush(0)
		m.SetMark(odd)
		_ = m.QueueFinish(0)
		m.SetMark("")
	})
	var all, first strings.Builder
	require.NoError(t, trace.Print(&all, read(text)))
	require.NoError(t, trace.Print(&first, trace.Filter{During: "Suite.First"}.Apply(read(text))))

	assert.Equal(t, "mark: Suite.First\nurQueueFlush(Queue: null) = INVALID_NULL_HANDLE\n", first.String())
	assert.Equal(t, first.String()+`mark: "say \"hi\"\n�"`+"\nurQueueFinish(Queue: null) = INVALID_NULL_HANDLE\n"+`mark: ""`+"\n", all.String())
	assert.ErrorContains(t, trace.Print(&all, read(strings.Replace(text, `"Suite.First"`, "7", 1))), `:2: "mark": want a string`)
}
