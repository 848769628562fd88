package scenario

import (
	"reflect"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
)

// scriptLine is a line of a script, as the call stack of what it does.
type scriptLine struct {
	path, command string
	number        int
}

// Frames implements [handles.ForeignStack].
func (l *scriptLine) Frames() []finding.Frame {
	return []finding.Frame{{File: l.path, Line: l.number, Function: l.command}}
}

// Returns implements [handles.ForeignStack].
func (l *scriptLine) Returns() []uintptr { return []uintptr{uintptr(l.number)} }

// enterLine makes the invocation's line the site of the calls and findings that follow.
func (in invocation) enterLine() {
	// Package testscript counts the lines for its own messages, but has no method that tells the count.
	if number := reflect.ValueOf(in.ts).Elem().FieldByName("lineno"); number.CanInt() {
		in.line.Store(&scriptLine{path: in.file, command: in.name, number: int(number.Int())})
	}
}

// leaveLine is for what follows that is not the line's own doing, such as a program's calls.
func (s *script) leaveLine() { s.line.Store(nil) }

func (s *script) site() handles.Site {
	if line := s.line.Load(); line != nil {
		return handles.ForeignSite(line)
	}
	return handles.Site{}
}
