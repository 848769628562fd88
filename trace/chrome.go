package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/ur"
)

// WriteChrome writes the device timeline in Chrome's trace format, which Perfetto
// opens. A device is a process, a queue is a thread, and a dependency is an arrow.
// ITT events have an order but no time, so they are spread evenly over their kernel.
//
// With an error in the records, what came before it is still a whole file.
func WriteChrome(w io.Writer, records Records) error {
	t := &chromeTimeline{
		out: bufio.NewWriter(w), devices: map[string]int{}, lanes: map[string][]*lane{},
		slices: map[uint64]slice{}, annotations: map[string][]string{},
	}
	t.write(`{"displayTimeUnit":"ns","traceEvents":[`)
	err := each(records, t.add)
	t.addUnfinished()
	t.write("\n]}\n")
	return cmp.Or(t.err, t.out.Flush(), err)
}

type chromeTimeline struct {
	out     *bufio.Writer
	err     error
	written int

	devices map[string]int
	// lanes has the threads of each queue, whose commands may overlap.
	lanes   map[string][]*lane
	threads int
	slices  map[uint64]slice
	// annotations has the ITT events of each kernel whose command is yet to come.
	annotations map[string][]string
	end         uint64
}

type lane struct {
	process, thread int
	busyUntil       uint64
}

// slice is where a command was drawn.
type slice struct {
	*lane
	start uint64
}

type chromeEvent struct {
	Name     string      `json:"name"`
	Category string      `json:"cat,omitempty"`
	Phase    string      `json:"ph"`
	Process  int         `json:"pid"`
	Thread   int         `json:"tid"`
	Time     json.Number `json:"ts,omitempty"`
	Duration json.Number `json:"dur,omitempty"`
	ID       int         `json:"id,omitempty"`
	Binding  string      `json:"bp,omitempty"`
	// Args is a JSON object.
	Args json.RawMessage `json:"args,omitempty"`
}

func microseconds(ns uint64) json.Number {
	return json.Number(fmt.Sprintf("%d.%03d", ns/1000, ns%1000))
}

func (t *chromeTimeline) write(text string) {
	_, err := t.out.WriteString(text)
	t.err = cmp.Or(t.err, err)
}

func (t *chromeTimeline) emit(on *lane, e chromeEvent) {
	e.Process, e.Thread = on.process, on.thread
	line, err := json.Marshal(e)
	t.err = cmp.Or(t.err, err)
	if t.written++; t.written > 1 {
		t.write(",")
	}
	t.write("\n" + string(line))
}

func (t *chromeTimeline) add(r *Record) error {
	switch r.Kind {
	case KindITT:
		kernel := gjson.Get(r.JSON, "kernel").Str
		t.annotations[kernel] = append(t.annotations[kernel], r.JSON)
	case KindCommand:
		t.addCommand(r)
	default:
	}
	return t.err
}

func (t *chromeTimeline) addCommand(r *Record) {
	c := r.Command
	on := t.laneFor(c.Device, c.Queue, c.Start)
	on.busyUntil, t.end, t.slices[c.ID] = c.End, max(t.end, c.End), slice{on, c.Start}
	name := spirv.Demangle(c.title())
	if r.Result != ur.Success {
		name += " (failed)"
	}
	t.emit(on, chromeEvent{
		Name: name, Category: "command", Phase: "X",
		Time: microseconds(c.Start), Duration: microseconds(c.End - c.Start), Args: json.RawMessage(r.JSON),
	})
	for _, id := range c.After {
		if from, known := t.slices[id]; known {
			arrow := chromeEvent{Name: "dependency", Category: "dependency", Phase: "s", ID: t.written, Time: microseconds(from.start)}
			t.emit(from.lane, arrow)
			arrow.Phase, arrow.Binding, arrow.Time = "f", "e", microseconds(c.Start)
			t.emit(on, arrow)
		}
	}
	t.addAnnotations(on, c.Kernel, c.Start, c.End)
}

func (t *chromeTimeline) addAnnotations(on *lane, kernel string, start, end uint64) {
	lines := t.annotations[kernel]
	delete(t.annotations, kernel)
	for i, line := range lines {
		at := start + uint64(float64(end-start)*float64(i)/float64(len(lines)))
		t.emit(on, chromeEvent{Name: gjson.Get(line, "itt").Str, Category: "itt", Phase: "i", Time: microseconds(at), Args: json.RawMessage(line)})
	}
}

// addUnfinished shows the events of a kernel that the trace ends in.
func (t *chromeTimeline) addUnfinished() {
	for _, kernel := range slices.Sorted(maps.Keys(t.annotations)) {
		t.addAnnotations(t.laneFor("unfinished", kernel, t.end), kernel, t.end, t.end)
	}
}

// laneFor returns a thread of the queue that is free from start on.
func (t *chromeTimeline) laneFor(device, queue string, start uint64) *lane {
	const maxLanes = 64
	lanes := t.lanes[queue]
	for i, l := range lanes {
		if l.busyUntil <= start || i == maxLanes-1 {
			return l
		}
	}
	if t.devices[device] == 0 {
		t.devices[device] = len(t.devices) + 1
		t.emitName(&lane{process: t.devices[device]}, "process_name", device)
	}
	t.threads++
	l := &lane{process: t.devices[device], thread: t.threads}
	t.lanes[queue] = append(lanes, l)
	t.emitName(l, "thread_name", queue)
	return l
}

func (t *chromeTimeline) emitName(of *lane, what, name string) {
	t.emit(of, chromeEvent{Name: what, Phase: "M", Args: append(gjson.AppendJSONString([]byte(`{"name":`), name), '}')})
}
