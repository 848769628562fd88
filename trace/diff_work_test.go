package trace_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// device has a queue of each kind and three allocations of 64 bytes.
type device struct {
	*urmock.Mock
	t                   *testing.T
	context             ur.Context
	gpu                 ur.Device
	inOrder, outOfOrder ur.Queue
	a, b, c             ur.Ptr
}

// traceOn returns the trace of a program, whose leaks and races are its own business.
func traceOn(t *testing.T, program func(*device)) []byte {
	var out bytes.Buffer
	d, writer := &device{Mock: urmock.New(t, urmock.WithLevel(urmock.Off, finding.Leak, finding.DataRace)), t: t}, trace.NewWriter(&out)
	writer.Attach(d.Mock)
	d.gpu = must(d.DeviceGet(must(d.PlatformGet(must(d.AdapterGet())[0]))[0], ur.DeviceTypeGPU))[0]
	d.context = must(d.ContextCreate([]ur.Device{d.gpu}, nil))
	d.inOrder = must(d.QueueCreate(d.context, d.gpu, nil))
	d.outOfOrder = must(d.QueueCreate(d.context, d.gpu, &ur.QueueProperties{Flags: ur.QueueFlagOutOfOrderExecModeEnable}))
	d.a, d.b, d.c = d.allocate(64), d.allocate(64), d.allocate(64)
	program(d)
	require.NoError(t, d.Close())
	require.NoError(t, writer.Close())
	return out.Bytes()
}

func (d *device) allocate(size int) ur.Ptr {
	return must(d.USMDeviceAlloc(d.context, d.gpu, nil, 0, size))
}

func (d *device) fill(q ur.Queue, at ur.Ptr, size int, after ...ur.Event) (done ur.Event) {
	require.NoError(d.t, d.EnqueueUSMFill(q, at, []byte{1}, size, after, &done))
	return done
}

func (d *device) copy(dst, src ur.Ptr, size int, after ...ur.Event) {
	require.NoError(d.t, d.EnqueueUSMMemcpy(d.outOfOrder, false, dst, src, size, after, nil))
}

func (d *device) wait(event ur.Event) { require.NoError(d.t, d.EventWait([]ur.Event{event})) }

func (d *device) marker(after ...ur.Event) (done ur.Event) {
	require.NoError(d.t, d.EnqueueEventsWait(d.outOfOrder, after, &done))
	return done
}

func TestAnyWayToMeetADependencyIsEqual(t *testing.T) {
	t.Parallel()
	byWaitList := traceOn(t, func(d *device) { d.copy(d.b, d.a, 64, d.fill(d.outOfOrder, d.a, 64)) })
	for name, meet := range map[string]func(*device, ur.Event) []ur.Event{
		"wait":        func(d *device, filled ur.Event) []ur.Event { d.wait(filled); return nil },
		"finish":      func(d *device, _ ur.Event) []ur.Event { require.NoError(t, d.QueueFinish(d.outOfOrder)); return nil },
		"device wait": func(d *device, _ ur.Event) []ur.Event { require.NoError(t, d.DeviceWaitExp(d.gpu)); return nil },
		"reusable event": func(d *device, filled ur.Event) []ur.Event {
			reusable := must(d.EventCreateExp(d.context, d.gpu, &ur.EventDesc{}))
			require.NoError(t, d.EnqueueEventsWaitWithBarrierExt(d.inOrder, nil, []ur.Event{filled}, &reusable))
			return []ur.Event{reusable}
		},
		"poll": func(d *device, filled ur.Event) []ur.Event {
			for range 2 {
				must(d.EventGetInfo(filled, ur.EventInfoCommandExecutionStatus, make([]byte, 4)))
			}
			return nil
		},
		"markers":         func(d *device, filled ur.Event) []ur.Event { return []ur.Event{d.marker(d.marker(filled))} },
		"wait for marker": func(d *device, _ ur.Event) []ur.Event { d.wait(d.marker()); return nil },
		"barrier": func(d *device, _ ur.Event) []ur.Event {
			require.NoError(t, d.EnqueueEventsWaitWithBarrier(d.outOfOrder, nil, nil))
			return nil
		},
	} {
		// It also uses other allocations in the same way.
		other := traceOn(t, func(d *device) { d.copy(d.a, d.c, 64, meet(d, d.fill(d.outOfOrder, d.c, 64))...) })
		assert.Empty(t, reasons(t, byWaitList, other), name)
		assert.Empty(t, reasons(t, other, byWaitList), name)
	}
}

func TestAWaitThatOrdersUnrelatedWorkByChanceIsTiming(t *testing.T) {
	t.Parallel()
	first := traceOn(t, func(d *device) { d.wait(d.fill(d.outOfOrder, d.a, 8)); d.fill(d.outOfOrder, d.b, 16) })
	second := traceOn(t, func(d *device) { d.wait(d.fill(d.outOfOrder, d.b, 16)); d.fill(d.outOfOrder, d.a, 8) })
	assert.Empty(t, reasons(t, first, second))
}

func TestADifferenceInWorkIsExplained(t *testing.T) {
	t.Parallel()
	for want, programs := range map[string][2]func(*device){
		"urEnqueueUSMFill: Size is 8 in the first trace and 16 in the second": {
			func(d *device) { d.fill(d.inOrder, d.a, 8) },
			func(d *device) { d.fill(d.inOrder, d.b, 16) },
		},
		"Mem is usm#1 in the first trace and usm#1+8 in the second": {
			func(d *device) { d.fill(d.inOrder, d.a, 8) },
			func(d *device) { d.fill(d.inOrder, d.a.Add(8), 8) },
		},
		"Size: 64) in the first trace and usm#4 from urUSMDeviceAlloc(Context: context, Device: device#1, Pool: null, Size: 128)": {
			func(d *device) { d.fill(d.inOrder, d.a, 8) },
			func(d *device) { d.fill(d.inOrder, d.allocate(128), 8) },
		},
		"urEnqueueUSMFill is in the second trace, and has no counterpart in the first": {
			func(d *device) { d.fill(d.inOrder, d.a, 8) },
			func(d *device) { d.fill(d.inOrder, d.a, 8); d.fill(d.inOrder, d.a, 8) },
		},
		"Mem is usm#1 in the first trace and usm#2 in the second, and these are used differently elsewhere": {
			func(d *device) { d.fill(d.inOrder, d.a, 8); d.fill(d.inOrder, d.a, 16) },
			func(d *device) { d.fill(d.inOrder, d.a, 8); d.fill(d.inOrder, d.b, 16) },
		},
		"in an in-order queue; in the second it comes first (an in-order queue gets its commands in another order": {
			func(d *device) { d.fill(d.inOrder, d.a, 8); d.fill(d.inOrder, d.b, 16) },
			func(d *device) { d.fill(d.inOrder, d.b, 16); d.fill(d.inOrder, d.a, 8) },
		},
		"by its wait list or a barrier; in the second nothing orders them": {
			func(d *device) { d.fill(d.outOfOrder, d.b, 16, d.marker(d.fill(d.inOrder, d.a, 8))) },
			func(d *device) { d.fill(d.inOrder, d.a, 8); d.fill(d.outOfOrder, d.b, 16, d.marker()) },
		},
		"because the host waits in between, and both use usm#1; in the second it comes first": {
			func(d *device) { d.wait(d.fill(d.outOfOrder, d.a, 64)); d.fill(d.outOfOrder, d.a, 8) },
			func(d *device) { d.wait(d.fill(d.outOfOrder, d.a, 8)); d.fill(d.outOfOrder, d.a, 64) },
		},
		"races with another command, as a wait or a dependency is missing; in the first nothing races": {
			func(d *device) { d.wait(d.fill(d.outOfOrder, d.a, 8)); d.copy(d.b, d.a, 8) },
			func(d *device) { d.fill(d.outOfOrder, d.a, 8); d.copy(d.b, d.a, 8) },
		},
	} {
		first, second := traceOn(t, programs[0]), traceOn(t, programs[1])
		assert.Contains(t, strings.Join(reasons(t, first, second), "\n"), want)
		assert.NotEmpty(t, reasons(t, second, first), want)
	}
}

func TestStoredTracesEqualThemselvesApartFromTiming(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"testdata/version1.jsonl", "testdata/version1-calls.jsonl", "../replay/testdata/version1.jsonl"} {
		stored := must(os.ReadFile(path))
		assert.Empty(t, reasons(t, stored, stored), path)
	}
}

func TestTimingCannotBeIgnoredWithoutCalls(t *testing.T) {
	t.Parallel()
	commands := trace.Filter{Kinds: []trace.Kind{trace.KindCommand}}.Apply(trace.Open("testdata/version1.jsonl"))
	var last error
	for _, last = range trace.Diff(commands, commands, trace.IgnoreTiming()) {
		require.Error(t, last)
	}
	assert.ErrorContains(t, last, "only in a trace that has its calls")
}

func FuzzDiffIgnoringTiming(f *testing.F) {
	stored, calls := must(os.ReadFile("testdata/version1.jsonl")), must(os.ReadFile("testdata/version1-calls.jsonl"))
	f.Add(stored, stored)
	f.Add(stored, calls)
	f.Fuzz(func(t *testing.T, before, after []byte) {
		read := func(data []byte) trace.Records { return trace.Read("fuzz", bytes.NewReader(data)) }
		for change, err := range trace.Diff(read(before), read(after), trace.IgnoreTiming()) {
			if err == nil {
				require.False(t, bytes.Equal(before, after), change.Reason)
				require.NotContains(t, change.Reason, "\n")
			}
		}
	})
}
