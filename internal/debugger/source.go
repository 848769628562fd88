package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/plaintext"
)

const (
	// maxSource limits the size of a file that is listed.
	maxSource = 64 << 20
	// listLength is how many lines list prints.
	listLength = 10
)

// linesOf returns the lines of a file, from the module if that carries them.
func (s *Session) linesOf(file string) ([]string, error) {
	if lines, known := s.sources[file]; known {
		return lines, nil
	}
	carried, isCarried := s.source.Text(file)
	text := []byte(carried)
	if !isCarried {
		var err error
		text, err = fileio.ReadRegular(file, maxSource)
		if err != nil {
			return nil, err
		}
	}
	s.sources[file] = plaintext.Lines(text)
	return s.sources[file], nil
}

func (s *Session) sayLine(number int, text string) {
	s.sayf("%s", strings.TrimRight(fmt.Sprintf("%-4d %s", number, text), " \t"))
}

func (s *Session) printLine(at debuginfo.Position) {
	if lines, _ := s.linesOf(at.File); at.Line >= 1 && at.Line <= len(lines) {
		s.sayLine(at.Line, lines[at.Line-1])
	} else {
		s.sayLine(at.Line, "in "+at.File+", whose text is not there")
	}
}

// listing returns the file and the lines that the argument of list asks for.
func (s *Session) listing(text string) (file string, first, last int, err error) {
	switch {
	case text == "" && s.listed.Line > 0:
		return s.listed.File, s.listed.Line + 1, s.listed.Line + listLength, nil
	case text == "-":
		at := cmp.Or(s.listed, s.selected())
		return at.File, at.Line - 2*listLength + 1, at.Line - listLength, nil
	}
	from, to, isRange := strings.Cut(text, ",")
	t, err := s.parseTarget(strings.TrimSpace(from))
	if err != nil {
		return "", 0, 0, err
	}
	i := slices.IndexFunc(s.source.Stops, func(stop *debuginfo.Stop) bool {
		return t.kind == onLine && isFile(stop.File, t.name) || t.kind != onLine && (isFunction(stop.Call.Function, t.name) || s.startsKernel(t))
	})
	switch {
	case i >= 0 && t.kind == onLine:
		t.name = s.source.Stops[i].File
	case i >= 0:
		t.name, t.line = s.source.Stops[i].File, cmp.Or(s.source.Stops[i].Call.Function.Line, s.source.Stops[i].Line)
	case t.kind != onLine:
		return "", 0, 0, cmp.Or(s.whyAbsent(t), errNoLines)
	}
	if !isRange {
		first = max(t.line-listLength/2, 1)
		return t.name, first, first + listLength - 1, nil
	}
	last, err = strconv.Atoi(cmp.Or(strings.TrimSpace(to), strconv.Itoa(t.line+listLength-1)))
	if err != nil || last < t.line {
		return "", 0, 0, errors.New("a range of lines is written as in 'list 10,20'")
	}
	return t.name, t.line, last, nil
}

func (s *Session) list(text string) error {
	file, first, last, err := s.listing(text)
	if err != nil {
		return err
	}
	if file == "" {
		return errNoLines
	}
	lines, err := s.linesOf(file)
	switch {
	case err != nil:
		return err
	case first > len(lines) || last < 1:
		return fmt.Errorf("%s has only the lines 1 to %d", file, len(lines))
	}
	s.listed = debuginfo.Position{File: file, Line: min(last, len(lines))}
	for n := max(first, 1); n <= s.listed.Line; n++ {
		s.sayLine(n, lines[n-1])
	}
	return nil
}
