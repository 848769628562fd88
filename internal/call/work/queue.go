package work

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// queue is what the next command of a queue or a command buffer may have to wait for.
type queue struct {
	// device is empty unless the trace has the call that made the queue.
	device     string
	outOfOrder bool
	// unjoined has the last command that waited for all earlier ones, and those since.
	unjoined []commandID
	// finished is how many of the unjoined commands a wait for the whole queue has covered.
	finished int
	epoch    int32
	// barrier holds back all later commands, and last is the latest that is no marker.
	barrier, last commandID
}

func (l *Log) queue(name string) *queue {
	if l.queues[name] == nil {
		l.queues[name] = &queue{barrier: none, last: none}
	}
	return l.queues[name]
}

func (l *Log) createQueue(c call) {
	l.createObjects(c)
	// A native queue's properties are in its chain of extensions.
	properties := l.describe(c.in.Get("Properties"))
	outOfOrder := strings.Contains(string(properties.text), "OUT_OF_ORDER_EXEC_MODE_ENABLE")
	l.queues[c.out.Get("Queue").Str] = &queue{device: c.in.Get("Device").Str, outOfOrder: outOfOrder, barrier: none, last: none}
}

// submission is the parameters of a command that say when it runs.
type submission struct {
	queueName string
	waitList  gjson.Result
	blocking  bool
}

// addCommand takes a call that enqueues a command, or records one in a command buffer.
func (l *Log) addCommand(c call) {
	id := commandID(len(l.commands))
	added := &command{Call: c.Call, previous: none, overwrites: l.overwritten(c)}
	s := l.describeCommand(added, c)
	isBarrier := c.Function == ur.FunctionEnqueueEventsWaitWithBarrier || c.Function == ur.FunctionEnqueueEventsWaitWithBarrierExt
	joins := isBarrier || c.Function == ur.FunctionEnqueueEventsWait
	added.isMarker = joins || c.Function == ur.FunctionEnqueueEmptyExt

	var after []commandID
	q := l.queue(s.queueName)
	if !q.outOfOrder || joins && !s.waitList.Get("0").Exists() {
		after, q.unjoined, q.finished = q.unjoined, nil, 0
		if q.outOfOrder {
			q.epoch++
		}
	} else if q.barrier != none {
		after = append(after, q.barrier)
	}
	for _, event := range s.waitList.ForEach {
		if source, known := l.events[event.Str]; known {
			after = append(after, source)
		}
	}
	q.unjoined = append(q.unjoined, id)
	if isBarrier {
		q.barrier = id
	}
	if !added.isMarker {
		added.epoch = q.epoch
		if !q.outOfOrder {
			added.previous, q.last = q.last, id
		}
		for _, operand := range added.operands {
			if uses := &l.objects[operand].uses; len(*uses) == 0 || (*uses)[len(*uses)-1] != id {
				*uses = append(*uses, id)
			}
		}
	}
	l.commands = append(l.commands, added)
	l.add(c.Line, after)
	if event := c.out.Get("Event").Str; event != "" {
		l.events[event] = id
	} else if key, ok := identify(s.queueName, "", added.kernel); ok {
		l.eventless[key] = append(l.eventless[key], id)
	}
	if s.blocking {
		l.see(id, c.Line)
	}
}

// describeCommand describes what a command does, and returns the rest of its parameters.
func (l *Log) describeCommand(added *command, c call) (s submission) {
	d := &l.scratch
	d.text, d.operands = append(d.text[:0], c.Function.String()...), d.operands[:0]
	e := effects.Of(c.Function)
	s.blocking = c.Function == ur.FunctionUSMContextMemcpyExp
	var room [12]member
	for _, m := range sortedMembers(c.in, room[:0]) {
		switch m.key {
		case "WaitList":
			s.waitList = m.value
			continue
		case e.Blocking.Name:
			s.blocking = m.value.Bool()
			continue
		case "Event":
			continue
		case "Kernel":
			k := l.kernel(m.value.Str)
			added.kernel = k.symbol
			d.startField(m.key)
			d.text = appendEscaped(d.text, k.symbol)
			d.addSettings(l.constants[k.program])
			d.addSettings(k.settings)
			continue
		case "CommandBuffer", "Queue":
			// A command buffer is enqueued on a queue, whose key sorts later.
			s.queueName = m.value.Str
		}
		d.startField(m.key)
		l.addValue(d, m.value)
	}
	if allocated := c.out.Get("Mem"); allocated.Exists() {
		l.createObjects(call{Call: c.Call, in: gjson.Parse("{}"), out: c.out})
		d.startField("Mem")
		l.addValue(d, allocated)
	}
	added.description = description{slices.Clone(d.text), slices.Clone(d.operands)}
	return s
}

// overwritten returns the object whose every byte a call writes, or none.
func (l *Log) overwritten(c call) objectID {
	e := effects.Of(c.Function)
	for _, operand := range e.Operands {
		writes := operand.Use == effects.Write || operand.Use == effects.Fill
		if !writes || !e.Queue.Exists() || !operand.Size.Exists() {
			continue
		}
		id, known := l.named[c.in.Get(operand.Name).Str]
		if known && l.objects[id].size != 0 && isSize(c.in.Get(operand.Size.Name), l.objects[id].size) {
			return id
		}
	}
	return none
}

// isSize reports whether a parameter is that number, or a slice of that length, such as "host[64]".
func isSize(parameter gjson.Result, size uint64) bool {
	if parameter.Type == gjson.String {
		return strings.HasSuffix(parameter.Str, "["+strconv.FormatUint(size, 10)+"]")
	}
	return parameter.Uint() == size
}

// The calls by which the host sees commands finish.

func (l *Log) seeEvent(event gjson.Result, line int) {
	if source, known := l.events[event.Str]; known {
		l.see(source, line)
	}
}

func (l *Log) waitForEvents(c call) {
	for _, event := range c.in.Get("Events").ForEach {
		l.seeEvent(event, c.Line)
	}
}

func (l *Log) pollEvent(c call) {
	if c.out.Get("PropValue").Str == "COMPLETE" {
		l.seeEvent(c.in.Get("Event"), c.Line)
	}
}

// watchEvent takes the earliest moment at which the callback may have run, as a trace
// does not say when it did.
func (l *Log) watchEvent(c call) {
	if c.in.Get("ExecStatus").Str == "COMPLETE" {
		l.seeEvent(c.in.Get("Event"), c.Line)
	}
}

func (l *Log) finishQueue(c call) { l.finish(l.queue(c.in.Get("Queue").Str), c.Line) }

func (l *Log) finish(q *queue, line int) {
	for _, id := range q.unjoined[q.finished:] {
		l.see(id, line)
	}
	q.finished = len(q.unjoined)
}

func (l *Log) finishDevice(c call) {
	for _, name := range slices.Sorted(maps.Keys(l.queues)) {
		if q := l.queues[name]; l.isPartOf(q.device, c.in.Get("Device").Str) {
			l.finish(q, c.Line)
		}
	}
}

// isPartOf reports whether one device is another, or a sub-device of it.
func (l *Log) isPartOf(part, whole string) bool {
	// A damaged trace may make a device a part of itself.
	for range len(l.parents) {
		if part == whole || part == "" {
			break
		}
		part = l.parents[part]
	}
	return part == whole
}

func (l *Log) partitionDevice(c call) {
	l.createObjects(c)
	for _, part := range c.out.Get("SubDevices").ForEach {
		l.parents[part.Str] = c.in.Get("Device").Str
	}
}

func (l *Log) pollQueue(c call) {
	if c.in.Get("PropName").Str == "EMPTY" && c.out.Get("PropValue").Bool() {
		l.finishQueue(c)
	}
}
