package trace_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

// overlapping is cut short inside a kernel.
const overlapping = header + `{"command":1,"kind":"USM_FILL","bytes":8,"device":"device#1","queue":"queue#1","start":1000,"end":3000}
{"itt":"wi_start","kernel":"a\"<b>\\"}
{"itt":"wi_finish","kernel":"a\"<b>\\"}
{"command":2,"kind":"KERNEL_LAUNCH","kernel":"a\"<b>\\","device":"device#1","queue":"queue#1","start":2000,"end":2500}
{"command":4,"kind":"USM_FILL","device":"device#2","queue":"queue#2","after":[2,3],"start":3000,"end":3001,"error":"DEVICE_LOST"}
{"itt":"wi_start","kernel":"last"}
`

func TestWriteChrome(t *testing.T) {
	type event struct {
		Name, Ph string
		Pid, Tid int
		Ts, Dur  float64
	}
	var out strings.Builder
	require.ErrorIs(t, trace.WriteChrome(&out, read(overlapping)), trace.ErrTruncated)
	var file struct{ TraceEvents []event }
	require.NoError(t, json.Unmarshal([]byte(out.String()), &file))

	assert.Equal(t, []event{
		{"process_name", "M", 1, 1, 0, 0},
		{"thread_name", "M", 1, 2, 0, 0},
		{"USM_FILL", "X", 1, 2, 1, 2},
		{"thread_name", "M", 1, 3, 0, 0},
		{`a"<b>\`, "X", 1, 3, 2, 0.5},
		{"wi_start", "i", 1, 3, 2.001, 0},
		{"wi_finish", "i", 1, 3, 2.251, 0},
		{"process_name", "M", 4, 4, 0, 0},
		{"thread_name", "M", 4, 5, 0, 0},
		{"USM_FILL (failed)", "X", 4, 5, 3, 0.001},
		{"dependency", "s", 1, 3, 2, 0},
		{"dependency", "f", 4, 5, 3, 0},
		{"process_name", "M", 6, 6, 0, 0},
		{"thread_name", "M", 6, 7, 0, 0},
		{"wi_start", "i", 6, 7, 3.001, 0},
	}, file.TraceEvents)
}

// Viewers drop a slice that overlaps another of its thread, and tie each end of an
// arrow to the slice that is open on its thread at its time.
func TestSlicesNeverOverlapAndArrowsFindTheirCommands(t *testing.T) {
	type place struct{ Tid, Ts float64 }
	rapid.Check(t, func(t *rapid.T) {
		text, count := header, rapid.SampledFrom([]int{2, 10, 100}).Draw(t, "commands")
		for id := 1; id <= count; id++ {
			start, length := rapid.IntRange(0, 3).Draw(t, "start"), rapid.IntRange(0, 5).Draw(t, "length")
			text += fmt.Sprintf(`{"command":%d,"queue":"queue#1","after":[%d],"start":%d,"end":%d}`+"\n", id, id-1, 1000*start, 1000*(start+length))
		}
		var out bytes.Buffer
		require.NoError(t, trace.WriteChrome(&out, read(text+end)))
		var file struct {
			TraceEvents []struct {
				place
				Ph   string
				Dur  float64
				ID   int
				Args struct{ Command int }
			}
		}
		require.NoError(t, json.Unmarshal(out.Bytes(), &file))

		busyUntil, commandAt, from, arrows := map[float64]float64{}, map[place]int{}, map[int]int{}, 0
		for _, e := range file.TraceEvents {
			switch e.Ph {
			case "X":
				require.GreaterOrEqual(t, e.Ts, busyUntil[e.Tid])
				require.Zero(t, commandAt[e.place])
				busyUntil[e.Tid], commandAt[e.place] = e.Ts+e.Dur, e.Args.Command
			case "s":
				from[e.ID] = commandAt[e.place]
			case "f":
				require.Equal(t, from[e.ID]+1, commandAt[e.place])
				arrows++
			}
		}
		assert.Equal(t, count-1, arrows)
	})
}

func TestWriteDOT(t *testing.T) {
	var out strings.Builder
	require.ErrorIs(t, trace.WriteDOT(&out, read(overlapping)), trace.ErrTruncated)
	assert.Equal(t, `digraph commands {
	node [shape=box];
	subgraph "cluster_queue#1" { label="queue#1"; 1 [label="1: USM_FILL\n8 bytes"]; }
	subgraph "cluster_queue#1" { label="queue#1"; 2 [label="2: a\"<b>\\\\"]; }
	subgraph "cluster_queue#2" { label="queue#2"; 4 [label="4: USM_FILL\nDEVICE_LOST", color=red]; }
	2 -> 4;
	3 -> 4;
}
`, out.String())
}

func TestSummarize(t *testing.T) {
	summary, err := trace.Summarize(read(overlapping + flush(1) + end))
	require.NoError(t, err)
	assert.Equal(t, &trace.Summary{
		Calls: map[ur.Function]trace.Total{ur.FunctionQueueFlush: {Count: 1}},
		Commands: map[string]trace.Total{
			"USM_FILL": {Count: 2, Failed: 1, Bytes: 8, Nanoseconds: 2001},
			`a"<b>\`:   {Count: 1, Nanoseconds: 500},
		},
		Annotations: 3,
		End:         3001,
	}, summary)
	assert.Regexp(t, `USM_FILL +2 +1 +8 +2001\n`, summary.String())
}

func TestViewsSpellKernelsAsTheirSourceDoes(t *testing.T) {
	const text = header + `{"command":1,"kind":"KERNEL_LAUNCH","kernel":"_ZTSN6solver4StepE","queue":"queue#1"}` + "\n" + end
	var chrome, dot strings.Builder
	require.NoError(t, trace.WriteChrome(&chrome, read(text)))
	require.NoError(t, trace.WriteDOT(&dot, read(text)))
	for _, view := range []string{chrome.String(), dot.String(), must(trace.Summarize(read(text))).String()} {
		assert.Contains(t, view, "solver::Step")
	}
}

func TestFilter(t *testing.T) {
	text := overlapping + flush(1) + flush(12) + end
	for _, test := range []struct {
		filter trace.Filter
		lines  []int
	}{
		{trace.Filter{}, []int{2, 3, 4, 5, 6, 7, 8, 9}},
		{trace.Filter{Kinds: []trace.Kind{trace.KindITT}}, []int{3, 4, 7}},
		{trace.Filter{Object: "queue#1"}, []int{2, 5, 8}},
		{trace.Filter{Object: "queue#1", Functions: []ur.Function{ur.FunctionQueueFlush}}, []int{8}},
		{trace.Filter{Failed: true}, []int{6}},
	} {
		var lines []int
		for r, err := range test.filter.Apply(read(text)) {
			require.NoError(t, err)
			lines = append(lines, r.Line)
		}
		assert.Equal(t, test.lines, lines, "%+v", test.filter)
	}
}
