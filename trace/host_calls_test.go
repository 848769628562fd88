package trace_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func placed(text string) []trace.HostCall {
	var records []*trace.Record
	for r, err := range read(text) {
		check(err)
		records = append(records, r)
	}
	return trace.PlaceCalls(records)
}

// randomCalls enqueues, captures, polls and waits on two queues.
func randomCalls(t *rapid.T, f *urmock.Fixture) {
	queues := rapid.SampledFrom([]ur.Queue{f.Queue, f.NewQueue(ur.QueueFlagOutOfOrderExecModeEnable)})
	events := make([]ur.Event, 1)
	check(f.EnqueueEventsWait(f.Queue, nil, &events[0]))
	enqueue := func(t *rapid.T, call func(q ur.Queue, after []ur.Event, done *ur.Event) error) {
		q, after := queues.Draw(t, "queue"), rapid.SliceOfN(rapid.SampledFrom(events), 0, 2).Draw(t, "after")
		var done *ur.Event
		if rapid.Bool().Draw(t, "event") {
			events = append(events, 0)
			done = &events[len(events)-1]
		}
		check(call(q, after, done))
	}
	host := func() ur.Ptr { return ur.PtrTo(make([]byte, 64)) }
	t.Repeat(map[string]func(*rapid.T){
		"copy": func(t *rapid.T) {
			enqueue(t, func(q ur.Queue, after []ur.Event, done *ur.Event) error {
				return f.EnqueueUSMMemcpy(q, rapid.Bool().Draw(t, "blocks"), host(), host(), 64, after, done)
			})
		},
		"graph": func(t *rapid.T) {
			check(f.QueueBeginGraphCaptureExp(f.Queue))
			check(f.EnqueueUSMFill(f.Queue, f.DeviceMemory(8), []byte{1}, 8, nil, nil))
			graph := must(f.GraphInstantiateGraphExp(must(f.QueueEndGraphCaptureExp(f.Queue))))
			enqueue(t, func(q ur.Queue, after []ur.Event, done *ur.Event) error {
				return f.EnqueueGraphExp(q, graph, after, done)
			})
		},
		"refused": func(t *rapid.T) { require.Error(t, f.EnqueueUSMMemcpy(f.Queue, true, host(), ur.Ptr{}, 64, nil, nil)) },
		"wait":    func(t *rapid.T) { check(f.EventWait([]ur.Event{rapid.SampledFrom(events).Draw(t, "event")})) },
		"poll": func(t *rapid.T) {
			must(info.Get(f, rapid.SampledFrom(events).Draw(t, "event"), info.EventCommandExecutionStatus))
		},
		"flush":  func(t *rapid.T) { check(f.QueueFlush(queues.Draw(t, "queue"))) },
		"finish": func(t *rapid.T) { check(f.QueueFinish(queues.Draw(t, "queue"))) },
	})
}

func TestCallsEndAtTheTimeThatTheSimulatorHad(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := urmock.Open(urmock.WithSchedule(rapid.SampledFrom([]sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)}).Draw(t, "schedule")))
		var out bytes.Buffer
		w := trace.NewWriter(&out)
		w.Attach(m)
		var want []uint64
		m.Trace(urmock.Tracer{Epilogue: func(*urmock.Traced) { want = append(want, m.Sim.Now()) }})
		randomCalls(t, urmock.FixtureOn(m))
		_ = m.Close() // The events leak.
		require.NoError(t, w.Close())

		var got []uint64
		enqueued := 0
		for _, call := range placed(out.String()) {
			got, enqueued = append(got, call.End), enqueued+len(call.Enqueued)
		}
		assert.Equal(t, want, got)
		assert.Equal(t, strings.Count(out.String(), `{"command":`), enqueued)
	})
}

func TestWithoutCommandsEachCallTakesAMicrosecond(t *testing.T) {
	calls := placed(header + flush(1) + `{"mark":"a"}` + "\n" + flush(2) + end)
	var spans [][2]uint64
	for _, call := range calls {
		spans = append(spans, [2]uint64{call.Start, call.End})
	}
	assert.Equal(t, [][2]uint64{{1000, 2000}, {2000, 2000}, {2000, 3000}}, spans)
}

func TestChromeShowsTheHostsCalls(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, trace.WriteChrome(&out, read(traceOf(t, urmock.New(t, kernels), workload))))
	type event struct {
		Name, Cat, Ph string
		Ts, Dur       float64
	}
	var file struct{ TraceEvents []event }
	require.NoError(t, json.Unmarshal(out.Bytes(), &file))

	byName, arrows, busyUntil := map[string]event{}, 0, 0.0
	for _, e := range file.TraceEvents {
		byName[e.Name] = e
		if e.Cat == "call" {
			assert.GreaterOrEqual(t, e.Ts, busyUntil-1e-6, e.Name)
			busyUntil = e.Ts + e.Dur
		}
		if e.Name == "enqueue" && e.Ph == "s" {
			arrows++
		}
	}
	blocking, copied := byName["urEnqueueUSMMemcpy"], byName["USM_MEMCPY"]
	assert.Less(t, blocking.Ts, copied.Ts)
	assert.InDelta(t, copied.Ts+copied.Dur, blocking.Ts+blocking.Dur, 1e-6)
	assert.Contains(t, byName, "urUSMDeviceAlloc (failed)")
	assert.Equal(t, 3, arrows)
}
