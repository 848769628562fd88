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
		_, err := out.WriteString(r.String() + "\n")
		return err
	})
}

// writeEach buffers w. What was written before an error is kept.
func writeEach(w io.Writer, records Records, write func(*bufio.Writer, *Record) error) error {
	out := bufio.NewWriter(w)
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
	record := gjson.Parse(line)
	b := make([]byte, 0, len(line))
	call := record.Get("call")
	if !call.Exists() {
		return string(appendMembers(append(b, "  "...), record, 0))
	}
	b = appendMembers(append(appendToken(b, call.Str), '('), record.Get("in"), 0)
	b = append(b, ')')
	separator := " = "
	if failure := record.Get("error"); failure.Exists() {
		b, separator = appendToken(append(b, separator...), failure.Str), ", "
	}
	if outputs := record.Get("out"); outputs.Exists() {
		b = appendMembers(append(b, separator...), outputs, 0)
	}
	return string(b)
}

// maxDepth is far beyond the nesting of any call.
const maxDepth = 16

// appendMembers writes an object's members or an array's elements.
func appendMembers(b []byte, container gjson.Result, depth int) []byte {
	start := len(b)
	for key, value := range container.ForEach {
		if len(b) > start {
			b = append(b, ", "...)
		}
		if key.Type == gjson.String {
			b = append(appendToken(b, key.Str), ": "...)
		}
		switch {
		case value.Type == gjson.String:
			b = appendToken(b, value.Str)
		case value.Type != gjson.JSON:
			b = append(b, value.Raw...)
		case depth == maxDepth:
			b = strconv.AppendQuote(b, value.Raw)
		default:
			b = append(appendMembers(append(b, value.Raw[0]), value, depth+1), value.Raw[len(value.Raw)-1])
		}
	}
	return b
}

// appendToken quotes text unless it is a plain name, so that none can break a line
// or drive a terminal.
func appendToken(b []byte, text string) []byte {
	if text == "" || strings.ContainsFunc(text, needsQuotes) {
		return strconv.AppendQuote(b, text)
	}
	return append(b, text...)
}

func token(text string) string { return string(appendToken(nil, text)) }

func needsQuotes(r rune) bool {
	isWord := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !isWord && !strings.ContainsRune("_#+-|.[]", r)
}
