package capture

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"

	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/support/plaintext"
)

// SniffSize is how much of a file [Recognize] wants.
const SniffSize = 4096

// recordStart matches no line of Oclgrind's format. It allows for a file that a tool has made an array of.
var recordStart = regexp.MustCompile(`(^|[\r\n])[\s\[]*\{\s*"`)

// Recognize reports whether a launch file that starts with these bytes is for [Read], and not in
// Oclgrind's format.
func Recognize(start []byte) bool {
	return recordStart.Match(plaintext.Decode(start))
}

// Read reads a file and sets up its launch. Errors begin with name and, if there is one, a line.
func Read(name string, from io.Reader) (*Replay, error) {
	limited := &io.LimitedReader{R: from, N: MaxFileSize + 1}
	lines := plaintext.NewScanner(plaintext.NewReader(limited), maxLine)
	b := &builder{name: name, noAtomics: map[*memory.Block]string{}}
	for lines.Scan() && limited.N > 0 {
		b.line++
		if err := b.takeLine(bytes.TrimSpace(lines.Bytes())); err != nil {
			return nil, b.errorAt(b.line, err)
		}
	}
	switch err := lines.Err(); {
	case limited.N == 0:
		return nil, fmt.Errorf("%s: the file is over the limit of %d bytes", name, int64(MaxFileSize))
	case errors.Is(err, bufio.ErrTooLong):
		return nil, b.errorAt(b.line+1, fmt.Errorf("the line is over the limit of %d bytes", maxLine))
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case b.dispatch == nil:
		return nil, b.errorAt(max(b.line, 1), errors.New("the file ends before its launch, so it has been cut short"))
	}
	return b.finish()
}

func (b *builder) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", b.name, line, err)
}

func (b *builder) takeLine(text []byte) error {
	if len(text) == 0 || text[0] == '#' {
		return nil
	}
	var r Record
	err := json.Unmarshal(text, &r)
	if b.header == nil {
		return b.takeHeader(r.Capture, err)
	}
	if err != nil {
		return damaged(err)
	}
	if n := fieldsSet(&r); n != 1 {
		return fmt.Errorf("want one record of a known kind on the line, found %d", n)
	}
	if err := b.budget.charge(&r); err != nil {
		return err
	}
	return b.take(&r)
}

func (b *builder) takeHeader(h *Header, err error) error {
	switch {
	case h != nil && h.Format == formatName && h.Version > formatVersion:
		return fmt.Errorf("the capture is of version %d, from urmock %.40q, and this urmock reads version %d", h.Version, h.Release, formatVersion)
	case h == nil || h.Format != formatName:
		return errors.New("want the first line that 'urmock run --capture' writes, with one record on each line")
	case err != nil:
		return damaged(err)
	case h.Version != formatVersion:
		return fmt.Errorf("there is no version %d of the format", h.Version)
	}
	b.header = h
	return b.budget.charge(&Record{Capture: h})
}

// damaged shortens an error of package json, which may quote much of the line.
func damaged(err error) error {
	return fmt.Errorf("the line is damaged or cut short: %.200s", err.Error())
}

func fieldsSet(r *Record) (n int) {
	for _, field := range reflect.ValueOf(r).Elem().Fields() {
		if !field.IsZero() {
			n++
		}
	}
	return n
}
