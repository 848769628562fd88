package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

type loggedCall struct {
	params ur.Params
	// line is worded when the call ends, as its pointers may name other memory later.
	line string
}

// mayReadLog finds the commands that read the log, and those that a variable names.
var mayReadLog = regexp.MustCompile(`(?m)\bcall(ed|s)\b|^(\s|!|\[.*\])*\S*\$`)

// startLog logs the calls, unless the script never asks for them: a logged call of a
// native program has to cross to this process.
func (s *script) startLog() {
	if !mayReadLog.MatchString(s.text) {
		return
	}
	s.mock.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		logged := loggedCall{callbacks.Clone(call.Params), s.formatter.Format(call.Params, call.Err)}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls = append(s.calls, logged)
	}})
}

// callsTo returns the calls to the given entry points or, given none, to any.
func (s *script) callsTo(functions ...ur.Function) []loggedCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(call loggedCall) bool {
		return len(functions) > 0 && !slices.Contains(functions, call.params.Function())
	})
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
	// A mistyped value must not pass for "no such call".
	for _, condition := range conditions {
		if err := s.assign(f.NewParams(), condition); err != nil {
			return 0, err
		}
	}
	for _, call := range s.callsTo(f) {
		matches, err := s.matches(call.params, conditions)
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
	var list strings.Builder
	for _, call := range s.callsTo(functions...) {
		list.WriteString(call.line + "\n")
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
	_, err := fmt.Fprint(in.ts.Stdout(), in.listCalls(functions...))
	return err
}

func (in invocation) mark() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.calls = nil
	return nil
}
