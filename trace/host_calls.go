package trace

import (
	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/ur"
)

// HostCall is a call or a mark, with its place on the clock that commands are timed by.
type HostCall struct {
	*Record
	// Start and End are virtual nanoseconds. They differ only if the call enqueued or waited.
	Start, End uint64
	// Enqueued has the commands that the call gave to a queue, if they have run.
	Enqueued []*Command
}

// PlaceCalls returns the calls and marks among the records of one trace, in their order, with times.
//
// A call's record holds no time, so the host's clock is worked out as the simulator keeps it: an
// enqueue moves it to when the command was queued, and a wait to the end of what it waited for.
// Without commands there is no clock, and each call is given a microsecond.
func PlaceCalls(records []*Record) []HostCall {
	clock := hostClock{now: graph.SubmitTime, backlog: newBacklog(records), queueEnds: map[string]uint64{}, deviceEnds: map[string]uint64{}}
	var calls []HostCall
	for _, r := range records {
		switch r.Kind {
		case KindCommand:
			clock.ranUntil = max(clock.ranUntil, r.Command.End)
		case KindCall:
			calls = append(calls, clock.place(r))
		case KindMark:
			calls = append(calls, HostCall{Record: r, Start: clock.now, End: clock.now})
		default:
		}
	}
	return calls
}

// hostClock follows the host's time from call to call.
type hostClock struct {
	now     uint64
	backlog *backlog
	// queueEnds and deviceEnds say when the commands that were enqueued so far end.
	queueEnds, deviceEnds map[string]uint64
	// ranUntil is the end of the commands that have run since the last call ended.
	ranUntil uint64
}

func (h *hostClock) place(r *Record) HostCall {
	call := HostCall{Record: r, Start: h.now, End: h.now, Enqueued: h.backlog.take(r)}
	for _, c := range call.Enqueued {
		call.End = max(call.End, c.Queued)
		h.queueEnds[c.Queue], h.deviceEnds[c.Device] = max(h.queueEnds[c.Queue], c.End), max(h.deviceEnds[c.Device], c.End)
	}
	switch {
	case h.backlog.isEmpty():
		call.End += graph.SubmitTime
	case len(call.Enqueued) > 0:
		// Time may have passed in a way that the trace does not show, such as a timeout.
		first := call.Enqueued[0]
		call.Start = max(call.Start, first.Queued-min(first.Queued, graph.SubmitTime))
		if blocks(r) {
			call.End = max(call.End, first.End)
		}
	default:
		call.End = max(call.End, h.awaitedBy(r))
	}
	h.now, h.ranUntil = call.End, 0
	return call
}

// awaitedBy returns the end of the commands that a call has seen finish, or zero.
func (h *hostClock) awaitedBy(r *Record) (end uint64) {
	get := func(path string) gjson.Result { return gjson.Get(r.JSON, path) }
	// A call that was refused has not waited, but one that met a failed command has.
	if r.Result != ur.Success && h.ranUntil == 0 {
		return 0
	}
	switch r.Function {
	case ur.FunctionEventWait:
		for _, event := range get("in.Events").ForEach {
			end = max(end, h.backlog.endOf(event.Str))
		}
	case ur.FunctionEventGetInfo:
		if get("out.PropValue").Str == "COMPLETE" {
			end = h.backlog.endOf(get("in.Event").Str)
		}
	case ur.FunctionQueueFinish:
		end = h.queueEnds[get("in.Queue").Str]
	case ur.FunctionQueueGetInfo:
		if get("in.PropName").Str == "EMPTY" && get("out.PropValue").Bool() {
			end = h.queueEnds[get("in.Queue").Str]
		}
	case ur.FunctionDeviceWaitExp:
		end = h.deviceEnds[get("in.Device").Str]
	case ur.FunctionUSMFree:
		// It runs commands only in order to wait for them.
		end = h.ranUntil
	default:
	}
	return end
}

func blocks(r *Record) bool {
	flag := effects.Of(r.Function).Blocking
	return flag.Exists() && gjson.Get(r.JSON, "in."+flag.Name).Bool()
}
