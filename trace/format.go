package trace

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// String returns the record as one line of text:
//
//	urContextCreate(Devices: [device#1]) = Context: context#1
//	urUSMHostAlloc(Context: context#1, Pool: null, Size: 0) = INVALID_USM_SIZE
func (r *Record) String() string { return formatLine(r.JSON) }

// Print writes each record as a line of text, up to the first error.
func Print(w io.Writer, records Records) error {
	return writeEach(w, records, func(out *bufio.Writer, r *Record) error {
		_, err := out.Write(append(appendLine(out.AvailableBuffer(), r.JSON), '\n'))
		return err
	})
}

const bufferSize = 64 << 10

// writeEach buffers w. What was written before an error is kept.
func writeEach(w io.Writer, records Records, write func(*bufio.Writer, *Record) error) error {
	out := bufio.NewWriterSize(w, bufferSize)
	err := each(records, func(r *Record) error { return write(out, r) })
	if flushErr := out.Flush(); flushErr != nil {
		return flushErr
	}
	return err
}

func each(records Records, visit func(*Record) error) error {
	for r, err := range records {
		if err == nil {
			err = visit(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func formatLine(line string) string {
	var room [256]byte
	return string(appendLine(room[:0], line))
}

func appendLine(b []byte, line string) []byte {
	var call, inputs, outputs, failure gjson.Result
	record, isMark := gjson.Parse(line), false
	for key, value := range record.ForEach {
		switch key.Str {
		case "call":
			call = value
		case "in":
			inputs = value
		case "out":
			outputs = value
		case "error":
			failure = value
		case "mark":
			isMark = true
		}
	}
	if isMark {
		return appendMembers(b, record)
	}
	if !call.Exists() {
		return appendMembers(append(b, "  "...), record)
	}
	b = append(appendMembers(append(appendToken(b, call.Str), '('), inputs), ')')
	separator := " = "
	if failure.Exists() {
		b, separator = appendToken(append(b, separator...), failure.Str), ", "
	}
	if outputs.Exists() {
		b = appendMembers(append(b, separator...), outputs)
	}
	return b
}

// appendMembers writes an object's members or an array's elements.
func appendMembers(b []byte, container gjson.Result) []byte {
	start := len(b)
	for key, value := range container.ForEach {
		if len(b) > start {
			b = append(b, ", "...)
		}
		if key.Type == gjson.String {
			b = append(appendToken(b, key.Str), ": "...)
		}
		switch value.Type {
		case gjson.String:
			b = appendToken(b, value.Str)
		case gjson.JSON:
			b = append(appendMembers(append(b, value.Raw[0]), value), value.Raw[len(value.Raw)-1])
		default:
			b = append(b, value.Raw...)
		}
	}
	return b
}

// appendToken quotes text unless it is a plain name, so that none can break a line
// or drive a terminal.
func appendToken(b []byte, text string) []byte {
	if !isPlain(text) {
		return strconv.AppendQuote(b, text)
	}
	return append(b, text...)
}

func token(text string) string { return string(appendToken(nil, text)) }

func isPlain(text string) bool {
	for _, c := range []byte(text) {
		isWord := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !isWord && strings.IndexByte("#_+-|.[]", c) < 0 {
			return false
		}
	}
	return text != ""
}
