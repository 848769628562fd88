// Package plaintext reads text however an editor or a shell has saved it.
package plaintext

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewReader returns a reader that drops a byte order mark, and decodes UTF-16 if the mark says so.
// Its first read waits for three bytes.
func NewReader(from io.Reader) io.Reader { return transform.NewReader(from, decoder()) }

// Decode is [NewReader] for a text that has been read.
func Decode(saved []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), saved) // What cannot be decoded is replaced.
	return text
}

// Lines decodes a text and returns its lines, as [NewScanner] splits them.
func Lines(saved []byte) (lines []string) {
	text := Decode(saved)
	lines = slices.Grow(lines, bytes.Count(text, []byte("\n")))
	for scanner := NewScanner(bytes.NewReader(text), len(text)); scanner.Scan(); {
		lines = append(lines, scanner.Text())
	}
	return lines
}

// NewScanner returns a scanner of lines that end in LF, CRLF or CR and have up to maxLine bytes
// before that. It looks at each byte once, and never reads past a line's end, so it suits a pipe.
func NewScanner(text io.Reader, maxLine int) *bufio.Scanner {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, maxLine+len("\r\n"))
	scanner.Split((&splitter{maxLine: maxLine}).split)
	return scanner
}

type splitter struct {
	maxLine int
	// searched counts the bytes of the next line that are known to hold no line end.
	searched    int
	afterReturn bool
}

func (s *splitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	line = data
	if s.afterReturn {
		line = bytes.TrimPrefix(data, []byte("\n"))
	}
	advance = len(data)
	end := bytes.IndexAny(line[s.searched:], "\r\n")
	if end >= 0 {
		end += s.searched
		advance, line, s.afterReturn = advance-len(line)+end+1, line[:end], line[end] == '\r'
	}
	switch {
	case len(line) > s.maxLine:
		return 0, nil, bufio.ErrTooLong
	case end < 0 && (!atEOF || len(line) == 0):
		s.searched = len(line)
		return 0, nil, nil
	}
	s.searched = 0
	return advance, line, nil
}
