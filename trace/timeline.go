package trace

import (
	"reflect"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// The lines of the simulator's timeline leave out what is zero.

func appendCommand(b []byte, e *calljson.Encoder, c *sim.Completed) []byte {
	b = strconv.AppendUint(append(b, `{"command":`...), c.ID, 10)
	b = e.AppendValue(appendKey(b, "kind"), reflect.ValueOf(c.Kind))
	b = appendText(b, "kernel", c.Kernel)
	b = appendNumber(b, "bytes", uint64(c.Bytes))
	b = appendText(b, "device", c.Device.String())
	b = appendText(b, "queue", c.Queue.String())
	if c.Event != 0 {
		b = appendText(b, "event", c.Event.String())
	}
	b = appendNumbers(b, "after", c.After)
	b = appendNumber(b, "queued", c.Queued)
	b = appendNumber(b, "start", c.Start)
	b = appendNumber(b, "end", c.End)
	b = appendSpans(b, "reads", c.Footprint, false)
	b = appendSpans(b, "writes", c.Footprint, true)
	if c.Raced {
		b = append(appendKey(b, "raced"), "true"...)
	}
	if c.Err != nil {
		b = e.AppendValue(appendKey(b, "error"), reflect.ValueOf(ur.ResultOf(c.Err)))
	}
	return append(b, "}\n"...)
}

// appendSpans appends the spans that were written, or else those that were read.
func appendSpans(b []byte, key string, spans []sim.Span, written bool) []byte {
	start := len(b)
	for _, s := range spans {
		if s.Written != written {
			continue
		}
		if len(b) == start {
			b = append(appendKey(b, key), '[')
		}
		b = append(gjson.AppendJSONString(b, s.String()), ',')
	}
	if len(b) > start {
		b[len(b)-1] = ']'
	}
	return b
}

func appendAnnotation(b []byte, e *itt.Event) []byte {
	b = gjson.AppendJSONString(append(b, `{"itt":`...), string(e.Kind))
	b = appendText(b, "kernel", e.Kernel)
	b = appendNumbers(b, "group", e.Group[:])
	b = strconv.AppendUint(appendKey(b, "item"), e.Item, 10)
	b = appendNumber(b, "size", e.Size)
	b = appendText(b, "object", e.Object)
	b = appendNumber(b, "offset", e.Offset)
	if e.Kind == itt.AtomicStart || e.Kind == itt.AtomicFinish {
		b = appendText(b, "op", nameAt(uint32(e.Op), "load", "store", "update"))
		b = appendText(b, "order", nameAt(uint32(e.Order), "relaxed", "acquire", "release", "acquire-release"))
	}
	return append(b, "}\n"...)
}

func nameAt(value uint32, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

func appendKey(b []byte, key string) []byte {
	return append(append(append(b, `,"`...), key...), `":`...)
}

func appendText(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return gjson.AppendJSONString(appendKey(b, key), text)
}

func appendNumber(b []byte, key string, n uint64) []byte {
	if n == 0 {
		return b
	}
	return strconv.AppendUint(appendKey(b, key), n, 10)
}

func appendNumbers(b []byte, key string, list []uint64) []byte {
	if len(list) == 0 {
		return b
	}
	b = append(appendKey(b, key), '[')
	for _, n := range list {
		b = append(strconv.AppendUint(b, n, 10), ',')
	}
	return append(b[:len(b)-1], ']')
}
