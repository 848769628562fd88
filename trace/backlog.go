package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// backlog pairs the calls of a trace with the commands that they enqueued. A command is known by its
// event or, if it has none, by its order among those of its queue.
type backlog struct {
	byID    map[uint64]*Command
	byEvent map[string]*Command
	// all and eventless have each queue's commands in the order of their IDs, from the oldest that
	// may not be taken yet.
	all, eventless map[string][]*Record
	taken          map[*Command]bool
	// captured has the queues and events whose commands go into a graph and do not run, each with
	// the queue on which that capture began.
	captured map[string]string
}

func newBacklog(records []*Record) *backlog {
	b := &backlog{
		byID: map[uint64]*Command{}, byEvent: map[string]*Command{}, all: map[string][]*Record{}, eventless: map[string][]*Record{},
		taken: map[*Command]bool{}, captured: map[string]string{},
	}
	commands := slices.DeleteFunc(slices.Clone(records), func(r *Record) bool { return r.Command == nil })
	slices.SortStableFunc(commands, func(x, y *Record) int { return cmp.Compare(x.Command.ID, y.Command.ID) })
	for _, r := range commands {
		c := r.Command
		b.byID[c.ID], b.all[c.Queue] = c, append(b.all[c.Queue], r)
		if c.Event == "" {
			b.eventless[c.Queue] = append(b.eventless[c.Queue], r)
		} else {
			b.byEvent[c.Event] = c
		}
	}
	return b
}

func (b *backlog) isEmpty() bool { return len(b.byID) == 0 }

// endOf returns when an event's command ends, or zero if the trace lacks it.
func (b *backlog) endOf(event string) uint64 {
	if c := b.byEvent[event]; c != nil {
		return c.End
	}
	return 0
}

// take returns the commands that a call enqueued. Give it all calls, in their order.
func (b *backlog) take(call *Record) (commands []*Command) {
	b.followCapture(call)
	param := effects.Of(call.Function).Queue
	if !param.Exists() {
		return nil
	}
	queue, event := gjson.Get(call.JSON, "in."+param.Name).Str, gjson.Get(call.JSON, "out.Event").Str
	if len(b.captured) > 0 && b.capture(call, queue, event) {
		return nil
	}
	switch {
	case call.Result != ur.Success:
		// A blocking call fails with its command, which has then run before the call ended.
		if r := b.oldest(b.all, queue); r != nil && blocks(call) && r.Result != ur.Success && r.Line < call.Line {
			commands = []*Command{r.Command}
		}
	case call.Function == ur.FunctionEnqueueCommandBufferExp, call.Function == ur.FunctionEnqueueGraphExp:
		commands = b.replayOn(queue)
	case event == "":
		if r := b.oldest(b.eventless, queue); r != nil {
			commands = []*Command{r.Command}
		}
	case b.byEvent[event] != nil:
		commands = []*Command{b.byEvent[event]}
	}
	for _, c := range commands {
		b.taken[c] = true
	}
	return commands
}

// oldest returns the first of a queue's commands that no call has taken, or nil.
func (b *backlog) oldest(lists map[string][]*Record, queue string) *Record {
	list := lists[queue]
	for len(list) > 0 && b.taken[list[0].Command] {
		list = list[1:]
	}
	lists[queue] = list
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

// replayOn returns the commands of one run of a command buffer or a graph. One command of the
// run's own kind stands before the recorded ones, and two after them.
func (b *backlog) replayOn(queue string) (commands []*Command) {
	opening := b.oldest(b.eventless, queue)
	if opening == nil {
		return nil
	}
	const framing = 3
	for id, framed := opening.Command.ID, 0; framed < framing && b.byID[id] != nil && !b.taken[b.byID[id]]; id++ {
		c := b.byID[id]
		if c.Queue == queue {
			commands = append(commands, c)
			if c.Kind == opening.Command.Kind {
				framed++
			}
		}
	}
	return commands
}

func (b *backlog) followCapture(call *Record) {
	if call.Result != ur.Success {
		return
	}
	switch call.Function {
	case ur.FunctionQueueBeginGraphCaptureExp, ur.FunctionQueueBeginCaptureIntoGraphExp:
		queue := gjson.Get(call.JSON, "in.Queue").Str
		b.captured[queue] = queue
	case ur.FunctionQueueEndGraphCaptureExp:
		queue := gjson.Get(call.JSON, "in.Queue").Str
		maps.DeleteFunc(b.captured, func(_, origin string) bool { return origin == queue })
	default:
	}
}

// capture reports whether a call's command goes into a graph. A queue joins a capture by waiting for
// one of its events.
func (b *backlog) capture(call *Record, queue, event string) bool {
	origin := b.captured[queue]
	for _, awaited := range gjson.Get(call.JSON, "in.WaitList").ForEach {
		origin = cmp.Or(origin, b.captured[awaited.Str])
	}
	if origin != "" && call.Result == ur.Success {
		b.captured[queue], b.captured[cmp.Or(event, queue)] = origin, origin
	}
	return origin != ""
}
