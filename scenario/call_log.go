package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// callLog holds the calls that have ended since the mark.
type callLog struct {
	lines  []loggedLine
	params map[ur.Function][]ur.Params
	// forgotten is set by the next mark, and overflowed once there was no room for a call.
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

type loggedLine struct {
	function ur.Function
	// text is formatted when the call ends, as its pointers may name other memory later.
	text string
}

var commandFromVariable = regexp.MustCompile(`(?m)^(\s|!|\[.*\])*\S*\$`)

// mayReadLog reports whether a script may have a command that reads the log.
func mayReadLog(text string) bool {
	return strings.Contains(text, "called") || strings.Contains(text, "calls") ||
		strings.Contains(text, "$") && commandFromVariable.MatchString(text)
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
		f, text := call.Params.Function(), formatter.Format(call.Params, call.Err)
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.memory.add(loggedSize(call.Params, text), s.log.isCurrent); err != nil {
			s.broken = cmp.Or(s.broken, fmt.Errorf("the calls since the last mark: %w", err))
			s.log.overflowed = true
			return
		}
		s.log.lines, s.log.params[f] = append(s.log.lines, loggedLine{f, text}), append(s.log.params[f], callbacks.Clone(call.Params))
	}}).Keep()
}

func newCallLog() *callLog { return &callLog{params: map[ur.Function][]ur.Params{}} }

// callsTo returns a part of the log itself, whose entries never change.
func (s *script) callsTo(f ur.Function) []ur.Params {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.params[f]
}

func (in invocation) checkCalled() error {
	f, err := ur.ParseFunction(in.args[0])
	if err != nil {
		return err
	}
	const some = -1
	want, rest := some, in.args[1:]
	if in.negated {
		want = 0
	} else if len(rest) > 0 && rest[0] != "where" {
		count, err := parseAs[uint32](in.script, rest[0])
		if err != nil {
			return err
		}
		want, rest = int(count), rest[1:]
	}
	var conditions []assignment
	if len(rest) > 1 && rest[0] == "where" {
		conditions, rest, err = assignments(f, rest[1:])
	}
	if err != nil || len(rest) > 0 {
		return cmp.Or(err, fmt.Errorf("%q is not expected here", rest))
	}
	got, err := in.countCalls(f, conditions)
	switch {
	case err != nil || got == want || want == some && got > 0:
		return err
	case want == some:
		return fmt.Errorf("want a call, got none\n%s", in.listCalls(f))
	}
	return fmt.Errorf("want %d calls, got %d\n%s", want, got, in.listCalls(f))
}

func (s *script) countCalls(f ur.Function, conditions []assignment) (count int, err error) {
	if len(conditions) == 0 {
		return len(s.callsTo(f)), nil
	}
	// A mistyped value must not pass for "no such call".
	for _, condition := range conditions {
		if err := s.assign(f.NewParams(), condition); err != nil {
			return 0, err
		}
	}
	for _, call := range s.callsTo(f) {
		matches, err := s.matches(call, conditions)
		if err != nil {
			return 0, err
		}
		if matches {
			count++
		}
	}
	return count, nil
}

// listCalls returns the calls to the given entry points, or to any, one to a line.
func (s *script) listCalls(functions ...ur.Function) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list strings.Builder
	for _, line := range s.log.lines {
		if len(functions) == 0 || slices.Contains(functions, line.function) {
			list.WriteString(line.text + "\n")
		}
	}
	return list.String()
}

func (in invocation) printCalls() error {
	functions := make([]ur.Function, len(in.args))
	for i, name := range in.args {
		if err := functions[i].UnmarshalText([]byte(name)); err != nil {
			return err
		}
	}
	list := in.listCalls(functions...)
	if err := in.output.take(len(list)); err != nil {
		return err
	}
	_, err := fmt.Fprint(in.ts.Stdout(), list)
	return err
}

func (in invocation) mark() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.log.forgotten.Store(true)
	in.log = newCallLog()
	return nil
}
