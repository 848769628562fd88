package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

func place(at debuginfo.Position) string { return fmt.Sprintf("%s:%d", path.Base(at.File), at.Line) }

// functionOf names a call. A kernel's own is named as the kernel, since that of a lambda says nothing.
func (s *Session) functionOf(at debuginfo.Position) string {
	if name := at.Call.Function.Name; len(at.Stack()) > 1 || !strings.HasPrefix(name, "operator()") {
		return cmp.Or(cxxname.Shorten(name), "a function")
	}
	return s.name
}

// showFinding prints the finding that the launch has just been halted at, if it has.
func (s *Session) showFinding() {
	if s.player.kind == faults {
		f := s.player.finding
		f.Notes = cxxname.KernelNotes(f.Notes, s.Info().Name)
		// The real launch reports it in earnest, under the prefix that tools look for.
		s.sayf("Finding: %s", strings.TrimPrefix(f.Error(), "urmock: "))
	}
}

// showStop selects the innermost frame, and says where that is after a heading that names the work-item.
func (s *Session) showStop(heading string) {
	s.frame = 0
	at, condition := s.selected(), s.condition(s.focus)
	switch {
	case at.Call == nil:
		s.sayf("%s", strings.TrimSuffix(fmt.Sprintf("%s, in %s, %s", heading, s.name, condition), ", "))
	case condition != "":
		s.sayf("%s %s, in %s after %s", heading, condition, s.functionOf(at), place(at))
	default:
		s.sayf("%s, in %s at %s", heading, s.functionOf(at), place(at))
	}
	s.showLine(at)
}

// showStep says where a step of the selected work-item has led.
func (s *Session) showStep(from debuginfo.Position) {
	s.frame = 0
	switch at := s.selected(); {
	case s.player.kind == ends:
		s.sayf("Work-item %s has ended.", s.nameOf(s.focus))
		s.showDisplays()
	case at.Call != from.Call:
		s.sayf("%s at %s", s.callOf(at), place(at))
		fallthrough
	default:
		s.showLine(at)
	}
}

func (s *Session) showLine(at debuginfo.Position) {
	s.listed = debuginfo.Position{}
	if at.Call != nil {
		s.printLine(at)
	}
	s.showDisplays()
}

// callOf returns a function's name with its arguments, of which only scalars are given in full.
func (s *Session) callOf(at debuginfo.Position) string {
	var arguments []string
	e := s.envAt(s.focus, at)
	for v := range e.variables {
		if !v.IsParam || v.Name == "this" {
			continue
		}
		text := "..."
		if t := v.Type; t.IsScalar() || t.Kind == debuginfo.Reference && t.Elem.IsScalar() {
			text = expr.Brief(e, e.valueOf(v))
		}
		arguments = append(arguments, v.Name+"="+text)
	}
	return fmt.Sprintf("%s (%s)", s.functionOf(at), strings.Join(arguments, ", "))
}

func (s *Session) showFrame(n int, at debuginfo.Position) {
	s.sayf("#%d  %s at %s", n, s.callOf(at), place(at))
}

func (s *Session) backtrace(string) error {
	stack := s.stack()
	if len(stack) == 0 {
		s.sayf("#0  %s, which has no line here", s.name)
	}
	for n, at := range stack {
		s.showFrame(n, at)
	}
	return nil
}

func (s *Session) selectFrame(n int) error {
	stack := s.stack()
	switch {
	case len(stack) == 0:
		return errNoLines
	case n < 0:
		return errors.New("frame 0 is the innermost")
	case n >= len(stack):
		return fmt.Errorf("frame %d is the outermost", len(stack)-1)
	}
	s.frame, s.listed = n, debuginfo.Position{}
	s.showFrame(n, stack[n])
	s.printLine(stack[n])
	return nil
}

func (s *Session) frameCommand(text string) error {
	if text == "" {
		return s.selectFrame(s.frame)
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return fmt.Errorf("a frame is named by its number in 'backtrace', and not %q", text)
	}
	return s.selectFrame(n)
}

// moving returns the command up, for 1, or down, for -1.
func moving(way int) func(*Session, string) error {
	return func(s *Session, text string) error {
		n, err := times(text)
		if err != nil {
			return err
		}
		return s.selectFrame(s.frame + way*min(n, len(s.stack())))
	}
}

// table prints pairs in two columns.
func (s *Session) table(rows [][]string) {
	width := 0
	for _, row := range rows {
		width = max(width, utf8.RuneCountInString(row[0]))
	}
	for _, row := range rows {
		s.sayf("%-*s  %s", width, row[0], row[1])
	}
}
