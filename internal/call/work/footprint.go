package work

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// span is a run of bytes of an object that a command has read or written.
type span struct {
	memory     objectID
	start, end uint64
	written    bool
}

func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }

// identity is what both a call and the simulator's record say of a command. A launch that
// has no event shares it with the others of its queue and kernel.
type identity struct{ queue, event, kernel string }

// identify returns false for a command that has neither an event nor a kernel.
func identify(queue, event, kernel string) (identity, bool) {
	if event != "" {
		return identity{event: event}, true
	}
	return identity{queue: queue, kernel: kernel}, kernel != ""
}

// Run is the simulator's record of a command that has run.
type Run struct {
	// ID counts commands in the order in which they were enqueued.
	ID                   uint64
	Queue, Event, Kernel string
	JSON                 string
}

type footprint struct {
	id    uint64
	spans []span
}

// AddRun takes what a command has read and written. It may come before the command's call.
func (l *Log) AddRun(r Run) {
	key, ok := identify(r.Queue, r.Event, r.Kernel)
	if !ok {
		return
	}
	var spans []span
	for name, list := range gjson.Parse(r.JSON).ForEach {
		if name.Str != "reads" && name.Str != "writes" {
			continue
		}
		for _, text := range list.ForEach {
			if s, ok := l.parseSpan(text.Str); ok {
				s.written = name.Str == "writes"
				spans = append(spans, s)
			}
		}
	}
	// Launches with no event are told apart by their order, so an empty footprint counts.
	if spans != nil || r.Event == "" {
		l.footprints[key] = append(l.footprints[key], footprint{r.ID, spans})
	}
}

// parseSpan parses a string such as "usm#3+16[64]".
func (l *Log) parseSpan(text string) (span, bool) {
	_, name, rest := splitName(text)
	offset, length, _ := strings.Cut(strings.TrimSuffix(rest, "]"), "[")
	start, startErr := strconv.ParseUint(cmp.Or(strings.TrimPrefix(offset, "+"), "0"), 10, 63)
	size, sizeErr := strconv.ParseUint(length, 10, 63)
	memory, known := l.named[name]
	return span{memory: memory, start: start, end: start + size}, known && startErr == nil && sizeErr == nil
}

// assignFootprints gives each command the spans of its run. Launches that share an identity
// get theirs only if none is missing.
func (l *Log) assignFootprints() {
	for key, runs := range l.footprints {
		ids := l.eventless[key]
		if id, known := l.events[key.event]; known {
			ids = []commandID{id}
		}
		if len(ids) != len(runs) {
			continue
		}
		slices.SortFunc(runs, func(a, b footprint) int { return cmp.Compare(a.id, b.id) })
		for i, id := range ids {
			l.commands[id].spans = runs[i].spans
		}
	}
}
