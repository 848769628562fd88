// Package simfile reads Oclgrind's launch files and prints buffers as Oclgrind does.
// The format is described in docs/command.md.
//
// A file is read in two steps, because the meaning of its arguments depends on the
// kernel that its first lines name: [Parse], then [File.Args].
package simfile

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/support/plaintext"
)

// The limits on a launch.
const (
	MaxFileSize = 256 << 20

	maxMemory = 4 << 30 // bytes in all arguments together
)

// File is a launch whose arguments have yet to be read.
type File struct {
	// Program is the path of the source or module, as written.
	Program, Kernel string
	// Each size is at least 1.
	GlobalSize, LocalSize [3]uint64
	// ProgramLine, KernelLine and LocalSizeLine say where those are.
	ProgramLine, KernelLine, LocalSizeLine int

	arguments scanner
}

// Parse reads the start of a launch file. Errors begin with name and a line.
func Parse(name string, data []byte) (*File, error) {
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("%s: the file is over the limit of %d bytes", name, MaxFileSize)
	}
	f := &File{arguments: scanner{name: name, rest: string(plaintext.Decode(data)), line: 1}}
	s := &f.arguments
	f.Program, f.ProgramLine = s.word(), s.line
	if f.Program == "" {
		return nil, s.errorf("want the program's file, found %s", describe(""))
	}
	f.Kernel, f.KernelLine = s.word(), s.line
	if f.Kernel == "" {
		return nil, s.errorf("want the kernel's name, found %s", describe(""))
	}
	var err error
	f.GlobalSize, err = s.sizes("global size", launch.MaxItems)
	if err != nil {
		return nil, err
	}
	f.LocalSize, err = s.sizes("work-group size", launch.MaxGroupSize)
	if err != nil {
		return nil, err
	}
	f.LocalSizeLine = s.line
	return f, nil
}

// scanner splits a file into words and argument headers.
type scanner struct {
	name, rest string
	line       int // of the last word
}

func (s *scanner) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.name, s.line, fmt.Errorf(format, args...))
}

// describe quotes a word for a message.
func describe(word string) string {
	if word == "" {
		return "the end of the file"
	}
	return fmt.Sprintf("%.40q", word)
}

// take consumes the text before the first character that ends it.
func (s *scanner) take(ends func(rune) bool) (taken string) {
	n := strings.IndexFunc(s.rest, ends)
	if n < 0 {
		n = len(s.rest)
	}
	taken, s.rest = s.rest[:n], s.rest[n:]
	return taken
}

func endsLine(r rune) bool { return r == '\n' || r == '\r' }

// skip moves past space and comments.
func (s *scanner) skip() {
	line := s.line
	for {
		space := s.take(func(r rune) bool { return !unicode.IsSpace(r) })
		if space != " " {
			line += max(strings.Count(space, "\n"), strings.Count(space, "\r"))
		}
		if s.rest == "" {
			return
		}
		if s.rest[0] != '#' {
			s.line = line
			return
		}
		s.take(endsLine)
	}
}

// word returns the next word, a whole argument header, or "" at the end of the file.
func (s *scanner) word() string {
	s.skip()
	if !strings.HasPrefix(s.rest, "<") {
		return s.take(func(r rune) bool { return unicode.IsSpace(r) || r == '#' || r == '<' })
	}
	header := s.take(func(r rune) bool { return r == '>' || r == '#' || endsLine(r) })
	if rest, closed := strings.CutPrefix(s.rest, ">"); closed {
		header, s.rest = header+">", rest
	}
	return header
}

func (s *scanner) sizes(what string, limit uint64) (sizes [3]uint64, err error) {
	items := uint64(1)
	for axis := range sizes {
		word := s.word()
		sizes[axis], err = strconv.ParseUint(strings.TrimPrefix(word, "+"), 10, 64)
		if err != nil || sizes[axis] == 0 {
			return sizes, s.errorf("want the %s as three whole numbers above 0, found %s", what, describe(word))
		}
		var overflow uint64
		overflow, items = bits.Mul64(items, sizes[axis])
		if overflow != 0 || items > limit {
			return sizes, s.errorf("the %s is over the limit of %d work-items", what, limit)
		}
	}
	return sizes, nil
}
