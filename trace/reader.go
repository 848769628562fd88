package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/support/plaintext"
	"github.com/urmock/urmock/internal/support/tracefile"
	"github.com/urmock/urmock/ur"
)

// ErrTruncated is wrapped by the error that follows the last whole record of a trace
// whose writer was never closed, or that was cut.
var ErrTruncated = errors.New("the trace is truncated")

// ErrVersion is wrapped by the error for a trace in a newer format.
var ErrVersion = errors.New("the trace is in a newer format")

// The limits on a line: its bytes with its line end, and its levels of brackets.
const (
	maxLine  = 64 << 20
	maxDepth = 32
)

// Records is a stream of records. An error ends it.
type Records = iter.Seq2[*Record, error]

// Open is [Read] for a file, which is read anew by each loop over the records.
func Open(path string) Records {
	return func(yield func(*Record, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close() //nolint:errcheck // it is only read
		Read(path, file)(yield)
	}
}

// Read yields the records of a trace, as a [Reader] returns them.
func Read(name string, in io.Reader) Records {
	return func(yield func(*Record, error) bool) {
		r := NewReader(name, in)
		for {
			record, err := r.Next()
			if record == nil && err == nil || !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// Reader returns the records of a trace one at a time, keeping one line in memory.
type Reader struct {
	parser parser
	name   string
	lines  *bufio.Scanner
	// searched counts the bytes of the next line that are known to hold no line end.
	searched int
	// line is the number of the last line that is not blank, and hasEnd is set if a
	// line end follows it.
	line           int
	hasEnd         bool
	started, ended bool
}

// NewReader returns a reader whose errors start with name and the line at fault.
func NewReader(name string, in io.Reader) *Reader {
	r := &Reader{name: name, lines: bufio.NewScanner(plaintext.NewReader(in))}
	r.parser.fields = map[ur.Function][]string{}
	r.lines.Buffer(make([]byte, 64<<10), maxLine)
	r.lines.Split(r.split)
	return r
}

// split is [bufio.ScanLines], but looks at each byte once. That one starts a line
// again after every read, which makes a long line take quadratic time.
func (r *Reader) split(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data[r.searched:], '\n'); i >= 0 {
		data = data[:r.searched+i+1]
	} else if !atEOF || len(data) == 0 {
		r.searched = len(data)
		return 0, nil, nil
	}
	r.searched = 0
	return len(data), data, nil
}

// Next returns the next record, or nil at the end. Do not call it after an error.
func (r *Reader) Next() (*Record, error) {
	record, err := r.next()
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", r.name, max(r.line, 1), err)
	}
	return record, nil
}

func (r *Reader) next() (*Record, error) {
	for line := r.scan(); line != ""; line = r.scan() {
		switch {
		case r.ended:
			return nil, errors.New("more follows the end of the trace")
		case r.started && isTooDeep(line):
			return nil, fmt.Errorf("the line is nested more than %d deep", maxDepth)
		case !r.started && isTooDeep(line), line[0] != '{', !gjson.Valid(line):
			return nil, r.explain(line)
		}
		record := &Record{Line: r.line, JSON: line}
		err := r.parser.parse(record)
		switch {
		case !r.started:
			r.started, err = true, checkHeader(line)
		case err != nil:
		case record.Kind == kindHeader:
			err = errors.New("a second trace starts here")
		case record.Kind == kindEnd:
			r.ended = true
		default:
			return record, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, r.finish()
}

// scan returns the next line that is not blank, or "".
func (r *Reader) scan() string {
	for line := r.line + 1; r.lines.Scan(); line++ {
		// A machine that loses power may leave zeros.
		if text := bytes.Trim(r.lines.Bytes(), " \t\r\n\x00"); len(text) > 0 {
			r.line, r.hasEnd = line, bytes.HasSuffix(r.lines.Bytes(), []byte("\n"))
			return string(text)
		}
	}
	return ""
}

// isTooDeep reports whether a line nests deeper than the limit. Code that walks a line takes a
// stack frame and a pass over the text for each level.
func isTooDeep(line string) bool {
	if strings.Count(line, "[")+strings.Count(line, "{") <= maxDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(line) && depth <= maxDepth; i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > maxDepth
}

func (r *Reader) finish() error {
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		r.line++
		return fmt.Errorf("the line is longer than %d MiB", maxLine>>20)
	case err != nil:
		return err
	case !r.started:
		return errors.New("the file is empty")
	case !r.ended:
		return fmt.Errorf("%w after this line", ErrTruncated)
	}
	return nil
}

var errNotATrace = errors.New("not a trace, which is JSON Lines that start with " + tracefile.Header)

// explain returns the error for a line that is no JSON object.
func (r *Reader) explain(line string) error {
	if strings.Contains(line, "}\r{") {
		return errors.New("lines end in CR alone: save the file with LF or CRLF")
	}
	if !r.started && !strings.HasPrefix(tracefile.Header, line) { //nolint:gocritic // The line may be a cut header.
		return errNotATrace
	}
	err := json.NewDecoder(strings.NewReader(line)).Decode(&struct{}{})
	// A program that is killed while it writes a line may leave any part of it.
	at, isPartial := r.line, !r.hasEnd || errors.Is(err, io.ErrUnexpectedEOF)
	isLast := r.scan() == "" && r.lines.Err() == nil
	r.line = at
	switch {
	case isLast && isPartial:
		return fmt.Errorf("%w in this line", ErrTruncated)
	case !r.started:
		return errNotATrace
	case err == nil:
		return errors.New("want one JSON object on each line")
	}
	return fmt.Errorf("want one JSON object on each line: %w", err)
}

func checkHeader(line string) error {
	if gjson.Get(line, "format").Str != tracefile.Format {
		return errNotATrace
	}
	switch version, err := number(gjson.Get(line, "version")); {
	case err != nil:
		return fmt.Errorf(`"version": %w`, err)
	case version == 0:
		return errors.New("there is no version 0")
	case version > Version:
		return fmt.Errorf("%w: it has version %d, and this urmock reads up to %d", ErrVersion, version, Version)
	}
	return nil
}
