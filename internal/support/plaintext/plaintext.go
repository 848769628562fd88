// Package plaintext reads text however an editor or a shell has saved it.
package plaintext

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns a reader that drops a byte order mark, decodes UTF-16 if the mark says so, and
// ends each line with a line feed alone. It never waits for more than a line, so it suits a pipe.
func NewReader(from io.Reader) io.Reader { return &reader{source: bufio.NewReader(from)} }

// Lines returns the lines of a text as [NewReader] reads it, without their ends.
func Lines(text string) (lines []string) {
	plain, _ := io.ReadAll(NewReader(strings.NewReader(text))) // What cannot be decoded is replaced.
	for line := range strings.Lines(string(plain)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

type reader struct {
	source *bufio.Reader
	// plain is nil until the first byte has been seen.
	plain io.Reader
}

func (r *reader) Read(p []byte) (int, error) {
	if r.plain == nil {
		first, err := r.source.Peek(1)
		if err != nil {
			return 0, err
		}
		r.plain = r.source
		// The decoder waits for three bytes, which a short line lacks. So it gets only what starts as a mark does.
		if slices.Contains([]byte{0xef, 0xfe, 0xff}, first[0]) {
			r.plain = transform.NewReader(r.plain, unicode.BOMOverride(transform.Nop))
		}
		r.plain = transform.NewReader(r.plain, new(lineEnds))
	}
	return r.plain.Read(p)
}

// lineEnds turns a carriage return into a line feed, and drops a line feed that follows one.
type lineEnds struct{ afterReturn bool }

func (l *lineEnds) Reset() { l.afterReturn = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for read < len(src) {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		if l.afterReturn && src[read] == '\n' {
			read++
		}
		rest := src[read:min(len(src), read+len(dst)-written)]
		line, _, found := bytes.Cut(rest, []byte{'\r'})
		written, read, l.afterReturn = written+copy(dst[written:], line), read+len(line), found
		if found {
			dst[written] = '\n'
			written, read = written+1, read+1
		}
	}
	return written, read, nil
}
