package testutil_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
)

func TestMatchers(t *testing.T) {
	table := handles.NewTable()
	a, b, queue := handles.New[ur.Event](table), handles.New[ur.Event](table), handles.New[ur.Queue](table)
	const profiling, unordered = ur.QueueFlagProfilingEnable, ur.QueueFlagOutOfOrderExecModeEnable
	data := make([]byte, 8)
	create := func(flags ur.QueueFlags) *ur.QueueCreateParams {
		return &ur.QueueCreateParams{Queue: queue, Properties: &ur.QueueProperties{Flags: flags}}
	}
	for _, c := range []struct {
		matcher          testutil.Matcher
		text             string
		accepts, rejects []any
	}{
		{testutil.OfKind(handles.Queue), "is a handle of kind queue", []any{queue, handles.Handle(queue)}, []any{ur.Queue(a), ur.Queue(0), 1}},
		{testutil.HasFlags(profiling), "has the flags UR_QUEUE_FLAG_PROFILING_ENABLE", []any{profiling | unordered}, []any{unordered, ur.MemFlags(profiling)}},
		{testutil.LacksFlags(profiling), "lacks the flags UR_QUEUE_FLAG_PROFILING_ENABLE", []any{unordered}, []any{profiling | unordered}},
		{testutil.WaitList(a, b), "is the wait list [event#1 event#2]", []any{[]ur.Event{b, a}}, []any{[]ur.Event{a}, []ur.Event{a, b, 0}}},
		{testutil.WaitList(), "is the wait list []", []any{[]ur.Event(nil)}, []any{[]ur.Event{a}}},
		{testutil.WaitsFor(a), "waits for [event#1]", []any{[]ur.Event{b, a}}, []any{[]ur.Event{b}}},
		{testutil.Field("ArgIndex", 0), "has a field ArgIndex that is 0", []any{&ur.KernelSetArgValueParams{}}, []any{&ur.KernelSetArgValueParams{ArgIndex: 1}, create(0)}},
		{testutil.Field("Event", nil), "has a field Event that is nil", []any{&ur.EnqueueEventsWaitParams{}}, []any{&ur.EnqueueEventsWaitParams{Event: &a}}},
		{
			testutil.Field("Properties", testutil.Field("Flags", testutil.HasFlags(profiling))),
			"has a field Properties that has a field Flags that has the flags UR_QUEUE_FLAG_PROFILING_ENABLE",
			[]any{create(profiling)},
			[]any{create(unordered), &ur.QueueCreateParams{}},
		},
		{
			testutil.Like(&ur.QueueCreateParams{Properties: &ur.QueueProperties{Flags: profiling}}),
			"is like QueueCreateParams{Properties: QueueProperties{Flags: UR_QUEUE_FLAG_PROFILING_ENABLE}}",
			[]any{create(profiling)},
			[]any{create(0), &ur.QueueCreateParams{}, (*ur.QueueCreateParams)(nil)},
		},
		{testutil.Like(ur.PtrTo(data).Add(4)), "is like host[8]+4", []any{ur.PtrTo(data[4:])}, []any{ur.PtrTo(make([]byte, 8)).Add(4)}},
	} {
		assert.Equal(t, c.text, c.matcher.String())
		for _, x := range c.accepts {
			assert.True(t, c.matcher.Matches(x), "%v %v", x, c.matcher)
		}
		for _, x := range append(c.rejects, nil) {
			assert.False(t, c.matcher.Matches(x), "%v %v", x, c.matcher)
		}
	}
}
