package trace

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/google/btree"
	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/ur"
)

// WriteChrome writes the timeline in Chrome's trace format, which Perfetto opens. A device is a
// process, a queue is a thread, and a dependency is an arrow. The host is one more process, with
// the calls where [PlaceCalls] puts them, and an arrow from each to the command that it enqueued.
// ITT events have an order but no time, so they are spread evenly over their kernel.
//
// With an error in the records, what came before it is still a whole file.
func WriteChrome(w io.Writer, records Records) error {
	t := &chromeTimeline{
		out: bufio.NewWriterSize(w, bufferSize), devices: map[string]int{}, lanes: map[string]*btree.BTreeG[*lane]{},
		titles: titles{}, slices: map[uint64]slice{}, annotations: map[string][]string{},
	}
	t.write([]byte(`{"displayTimeUnit":"ns","traceEvents":[`))
	err := each(records, t.add)
	t.addUnfinished()
	t.addHost()
	t.write([]byte("\n]}\n"))
	return cmp.Or(t.err, t.out.Flush(), err)
}

type chromeTimeline struct {
	out     *bufio.Writer
	err     error
	written uint64

	devices map[string]int
	// lanes has the threads of each queue, whose commands may overlap, in the order
	// in which they become free.
	lanes map[string]*btree.BTreeG[*lane]
	// ids counts processes and threads together, as viewers expect them to differ.
	ids    int
	titles titles
	slices map[uint64]slice
	// annotations has the ITT events of each kernel whose command is yet to come.
	annotations map[string][]string
	end         uint64
	// records are kept for [PlaceCalls], since a call's time may depend on any later command.
	records []*Record
}

type lane struct {
	process, thread int
	busyUntil       uint64
}

// slice is where a command or a call was drawn.
type slice struct {
	*lane
	start uint64
}

// The phases of the events, each with the members that go with it.
const (
	phaseMetadata = `"ph":"M"`
	phaseCommand  = `"cat":"command","ph":"X"`
	phaseCall     = `"cat":"call","ph":"X"`
	phaseMark     = `"cat":"mark","ph":"i","s":"g"`
	phaseITT      = `"cat":"itt","ph":"i","s":"t"`
	phaseFrom     = `"cat":"dependency","ph":"s"`
	phaseTo       = `"cat":"dependency","ph":"f","bp":"e"`
)

type chromeEvent struct {
	name, phase string
	// time and duration are nanoseconds.
	time, duration uint64
	// id joins the two ends of an arrow.
	id uint64
	// args, unless empty, is a JSON object.
	args string
}

func (t *chromeTimeline) write(text []byte) {
	_, err := t.out.Write(text)
	t.err = cmp.Or(t.err, err)
}

func (t *chromeTimeline) emit(on *lane, e chromeEvent) {
	b := t.out.AvailableBuffer()
	t.written++
	if t.written > 1 {
		b = append(b, ',')
	}
	b = append(append(gjson.AppendJSONString(append(b, "\n{\"name\":"...), e.name), ','), e.phase...)
	b = strconv.AppendInt(appendKey(b, "pid"), int64(on.process), 10)
	b = strconv.AppendInt(appendKey(b, "tid"), int64(on.thread), 10)
	b = appendMicroseconds(appendKey(b, "ts"), e.time)
	if e.phase == phaseCommand || e.phase == phaseCall {
		b = appendMicroseconds(appendKey(b, "dur"), e.duration)
	}
	b = appendNumber(b, "id", e.id)
	if e.args != "" {
		b = append(appendKey(b, "args"), e.args...)
	}
	t.write(append(b, '}'))
}

func appendMicroseconds(b []byte, ns uint64) []byte {
	return append(strconv.AppendUint(b, ns/1000, 10), '.', byte('0'+ns/100%10), byte('0'+ns/10%10), byte('0'+ns%10))
}

func (t *chromeTimeline) add(r *Record) error {
	switch r.Kind {
	case KindITT:
		kernel := gjson.Get(r.JSON, "kernel").Str
		t.annotations[kernel] = append(t.annotations[kernel], r.JSON)
	case KindCommand:
		t.addCommand(r)
		t.records = append(t.records, r)
	case KindCall, KindMark:
		t.records = append(t.records, r)
	default:
	}
	return t.err
}

func (t *chromeTimeline) addCommand(r *Record) {
	c := r.Command
	on := t.occupy(c.Device, c.Queue, c.Start, c.End)
	t.end, t.slices[c.ID] = max(t.end, c.End), slice{on, c.Start}
	t.emit(on, chromeEvent{name: withOutcome(t.titles.of(c), r), phase: phaseCommand, time: c.Start, duration: c.End - c.Start, args: r.JSON})
	for _, id := range c.After {
		if from, known := t.slices[id]; known {
			t.addArrow("dependency", from, slice{on, c.Start})
		}
	}
	t.addAnnotations(on, c.Kernel, c.Start, c.End)
}

func withOutcome(name string, r *Record) string {
	if r.Result != ur.Success {
		return name + " (failed)"
	}
	return name
}

func (t *chromeTimeline) addArrow(name string, from, to slice) {
	arrow := t.written
	t.emit(from.lane, chromeEvent{name: name, phase: phaseFrom, id: arrow, time: from.start})
	t.emit(to.lane, chromeEvent{name: name, phase: phaseTo, id: arrow, time: to.start})
}

// addHost shows the calls and marks. Most calls take no time, so each is given a nanosecond, which
// keeps them apart and in order.
func (t *chromeTimeline) addHost() {
	calls := PlaceCalls(t.records)
	if len(calls) == 0 {
		return
	}
	host := t.newLane("host", "calls")
	for _, call := range calls {
		start := max(call.Start, host.busyUntil)
		if call.Kind == KindMark {
			t.emit(host, chromeEvent{name: cmp.Or(call.Mark, "end of mark"), phase: phaseMark, time: start})
			continue
		}
		host.busyUntil = max(call.End, start+1)
		name := withOutcome(call.Function.String(), call.Record)
		t.emit(host, chromeEvent{name: name, phase: phaseCall, time: start, duration: host.busyUntil - start, args: call.JSON})
		for _, c := range call.Enqueued {
			t.addArrow("enqueue", slice{host, start}, t.slices[c.ID])
		}
	}
}

func (t *chromeTimeline) addAnnotations(on *lane, kernel string, start, end uint64) {
	lines := t.annotations[kernel]
	delete(t.annotations, kernel)
	for i, line := range lines {
		// An event at the very start would catch the arrows that leave the command.
		at := min(start+1+uint64(float64(end-start)*float64(i)/float64(len(lines))), end)
		t.emit(on, chromeEvent{name: gjson.Get(line, "itt").Str, phase: phaseITT, time: at, args: line})
	}
}

// addUnfinished shows the events of a kernel that the trace ends in.
func (t *chromeTimeline) addUnfinished() {
	for _, kernel := range slices.Sorted(maps.Keys(t.annotations)) {
		t.addAnnotations(t.occupy("unfinished", kernel, t.end, t.end), kernel, t.end, t.end)
	}
}

// occupy returns a thread of the queue that is free from start on, as the slices of
// one thread may not overlap. It takes the one that became free last, which keeps a
// chain of commands together.
func (t *chromeTimeline) occupy(device, queue string, start, end uint64) (free *lane) {
	lanes := t.lanes[queue]
	if lanes == nil {
		lanes = btree.NewG(8, func(a, b *lane) bool {
			return a.busyUntil < b.busyUntil || a.busyUntil == b.busyUntil && a.thread > b.thread
		})
		t.lanes[queue] = lanes
	}
	lanes.DescendLessOrEqual(&lane{busyUntil: start}, func(l *lane) bool {
		free = l
		return false
	})
	if free == nil {
		free = t.newLane(device, queue)
	}
	lanes.Delete(free)
	free.busyUntil = max(end, start+1) // An arrow finds its slice by the start.
	lanes.ReplaceOrInsert(free)
	return free
}

func (t *chromeTimeline) newLane(device, queue string) *lane {
	if t.devices[device] == 0 {
		t.ids++
		t.devices[device] = t.ids
		t.emitName(&lane{process: t.ids, thread: t.ids}, "process_name", device)
	}
	t.ids++
	l := &lane{process: t.devices[device], thread: t.ids}
	t.emitName(l, "thread_name", queue)
	return l
}

func (t *chromeTimeline) emitName(of *lane, what, name string) {
	t.emit(of, chromeEvent{name: what, phase: phaseMetadata, args: string(append(gjson.AppendJSONString([]byte(`{"name":`), name), '}'))})
}
