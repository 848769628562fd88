package scenario

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// callLog holds the calls that have ended, and the marks that were set, since the script last
// forgot them.
type callLog struct {
	calls      []*loggedCall
	byFunction map[ur.Function][]*loggedCall
	marks      calllog.Marks
	// forgotten is set when another log takes its place, and overflowed once there was no room for a call.
	forgotten  atomic.Bool
	overflowed bool
}

func (l *callLog) isCurrent() bool { return !l.forgotten.Load() }

func (s *script) logHasOverflowed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.overflowed
}

// loggedSize estimates the memory that a logged call takes. The text stands in for the size of
// everything but its data.
func loggedSize(p ur.Params, text string) int {
	size := 2 * len(text)
	for _, value := range ur.Fields(p) {
		switch data := value.Interface().(type) {
		case []byte:
			size += len(data)
		case [][]byte:
			for _, piece := range data {
				size += len(piece)
			}
		}
	}
	return size
}

type loggedCall struct {
	// number counts the log's calls from 0.
	number int
	params ur.Params
	// text is formatted when the call ends, as its pointers may name other memory later.
	text string
	// line is nil for a call that a program made.
	line *scriptLine
}

func (c *loggedCall) isTo(f ur.Function) bool { return c.params.Function() == f }

// withImplied returns the calls of older entry points that c stands for, and then c. They all
// have its number and its text.
func (c *loggedCall) withImplied() (calls []*loggedCall) {
	for _, p := range successor.Calls(c.params) {
		implied := *c
		implied.params = p
		calls = append(calls, &implied)
	}
	return append(calls, c)
}

var commandFromVariable = lazy.Regexp(`(?m)^(\s|!|\[.*\])*\S*\$`)

// mayReadLog reports whether a script may have a command that reads the log.
func mayReadLog(text string) bool {
	return strings.Contains(text, "called") || strings.Contains(text, "calls") || strings.Contains(text, "order") ||
		strings.Contains(text, "$") && commandFromVariable().MatchString(text)
}

// startLog logs the calls, unless the script never asks for them: a logged call of a
// native program has to cross to this process.
func (s *script) startLog() {
	if !mayReadLog(s.text) {
		return
	}
	formatter := trace.NewFormatter(s.mock)
	s.mock.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		if s.logHasOverflowed() {
			return
		}
		text := formatter.Format(call.Params, call.Err)
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.memory.add(loggedSize(call.Params, text), s.log.isCurrent); err != nil {
			s.broken = cmp.Or(s.broken, fmt.Errorf("the calls since the last mark: %w", err))
			s.log.overflowed = true
			return
		}
		logged := &loggedCall{number: len(s.log.calls), params: callbacks.Clone(call.Params), text: text, line: s.line.Load()}
		s.log.calls = append(s.log.calls, logged)
		for _, part := range logged.withImplied() {
			f := part.params.Function()
			s.log.byFunction[f] = append(s.log.byFunction[f], part)
		}
	}}).Keep()
	s.mock.OnMark(func(name string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.log.marks = append(s.log.marks, calllog.Mark{Name: name, Calls: len(s.log.calls)})
	}).Keep()
}

func newCallLog() *callLog { return &callLog{byFunction: map[ur.Function][]*loggedCall{}} }

// mark handles "mark [NAME]".
func (in invocation) mark() error {
	if len(in.args) == 0 {
		in.forgetCalls()
	} else {
		in.open().SetMark(in.args[0])
	}
	return nil
}

func (s *script) forgetCalls() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log.forgotten.Store(true)
	s.log = newCallLog()
}
