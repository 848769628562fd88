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

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/urmock/urmock/internal/tracefile"
	"github.com/urmock/urmock/ur"
)

// ErrTruncated is wrapped by the error that follows the last whole record of a trace
// whose writer was never closed, or that was cut.
var ErrTruncated = errors.New("the trace is truncated")

// ErrVersion is wrapped by the error for a trace in a newer format.
var ErrVersion = errors.New("the trace is in a newer format")

// maxLine is the longest line that is read.
const maxLine = 64 << 20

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

// Read yields the records of a trace, keeping one line in memory. Its errors start
// with name and the line at fault.
func Read(name string, in io.Reader) Records {
	return func(yield func(*Record, error) bool) {
		r := &reader{lines: bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))}
		r.fields = map[ur.Function][]string{}
		r.lines.Buffer(make([]byte, 64<<10), maxLine)
		r.lines.Split(splitLines())
		record, err := r.next()
		for ; record != nil; record, err = r.next() {
			if !yield(record, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, fmt.Errorf("%s:%d: %w", name, max(r.line, 1), err))
		}
	}
}

// splitLines is [bufio.ScanLines], but looks at each byte once. That one starts a line
// again after every read, which makes a long line take quadratic time.
func splitLines() bufio.SplitFunc {
	seen := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[seen:], '\n') < 0 {
			seen = len(data)
			return 0, nil, nil
		}
		seen = 0
		return bufio.ScanLines(data, atEOF)
	}
}

type reader struct {
	parser
	lines          *bufio.Scanner
	line           int
	started, ended bool
}

// next returns nil at the end.
func (r *reader) next() (*Record, error) {
	for line := r.scan(); line != nil; line = r.scan() {
		if r.ended {
			return nil, errors.New("more follows the end of the trace")
		}
		if line[0] != '{' || !json.Valid(line) {
			return nil, r.explain(line)
		}
		record := &Record{Line: r.line, JSON: string(line)}
		err := r.parse(record)
		switch {
		case !r.started:
			r.started, err = true, checkHeader(record.JSON)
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

// scan returns the next line that is not blank, or nil.
func (r *reader) scan() []byte {
	for line := r.line + 1; r.lines.Scan(); line++ {
		// A machine that loses power may leave zeros.
		if text := bytes.Trim(r.lines.Bytes(), " \t\r\x00"); len(text) > 0 {
			r.line = line
			return text
		}
	}
	return nil
}

func (r *reader) finish() error {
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

var errNotATrace = fmt.Errorf(`not a trace, which is JSON Lines that start with {"format":%q,"version":%d}`, tracefile.Format, Version)

// explain returns the error for a line that is no JSON object.
func (r *reader) explain(line []byte) error {
	if !r.started {
		return errNotATrace
	}
	err := json.NewDecoder(bytes.NewReader(line)).Decode(&struct{}{})
	at := r.line
	isLast := r.scan() == nil && r.lines.Err() == nil
	r.line = at
	switch {
	case isLast && errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w in this line", ErrTruncated)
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
