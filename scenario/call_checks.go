package scenario

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/ur"
)

// The commands that look at the log of calls.

const spanUsage = "[SPAN] "

// span takes the flags that pick calls by their marks off the line. It returns a view of the log
// that has only those calls, and the other words.
func (in invocation) span() (calls logView, words []string, err error) {
	var from, to, during string
	words, err = in.parseFlags(func(flags *flag.FlagSet) {
		flags.StringVar(&from, "from", "", "")
		flags.StringVar(&to, "to", "", "")
		flags.StringVar(&during, "during", "", "")
	})
	if err != nil {
		return calls, nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	calls = logView{script: in.script, log: in.log, Span: calllog.Span{End: len(in.log.calls)}}
	switch {
	case during != "" && from+to != "":
		err = errors.New("--during does not go with --from or --to")
	case during != "":
		calls.Span, err = in.log.marks.During(calls.Span, during)
	case from+to != "":
		calls.Span, err = in.log.marks.Between(calls.Span, from, to)
	}
	return calls, words, err
}

func (in invocation) checkCalled() error {
	calls, words, err := in.span()
	if err != nil || len(words) == 0 {
		return cmp.Or(err, errors.New("want an entry point"))
	}
	f, err := ur.ParseFunction(words[0])
	if err != nil {
		return err
	}
	const some = -1
	want, rest := some, words[1:]
	if in.negated {
		want = 0
	} else if len(rest) > 0 && rest[0] != "where" {
		count, err := parseAs[uint32](in.script, rest[0])
		if err != nil {
			return fmt.Errorf(`%w; a count may follow the entry point, and conditions follow "where"`, err)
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
	matching, err := in.matching(calls.to(f), f, conditions)
	got := len(matching)
	if err != nil || got == want || want == some && got > 0 {
		return err
	}
	if got == 0 {
		matching = calls.to(f)
	}
	if want == some {
		return fmt.Errorf("want a call, got none%s", calls.nearby(matching))
	}
	return fmt.Errorf("want %d calls, got %d%s", want, got, calls.nearby(matching))
}

// matching returns those of the calls to f that meet the conditions.
func (s *script) matching(calls []*loggedCall, f ur.Function, conditions []assignment) (kept []*loggedCall, err error) {
	if len(conditions) == 0 {
		return calls, nil
	}
	// A mistyped value must not pass for "no such call".
	for _, condition := range conditions {
		if err := s.assign(f.NewParams(), condition); err != nil {
			return nil, err
		}
	}
	for _, call := range calls {
		matches, err := s.matches(call.params, conditions)
		if err != nil {
			return nil, err
		}
		if matches {
			kept = append(kept, call)
		}
	}
	return kept, nil
}

// spanAndFunctions parses "[SPAN] ENTRY…".
func (in invocation) spanAndFunctions() (logView, []ur.Function, error) {
	calls, words, err := in.span()
	functions := make([]ur.Function, len(words))
	for i := 0; i < len(words) && err == nil; i++ {
		functions[i], err = ur.ParseFunction(words[i])
	}
	return calls, functions, err
}

func (in invocation) checkOrder() error {
	calls, order, err := in.spanAndFunctions()
	if err != nil || len(order) < 2 {
		return cmp.Or(err, errors.New("want at least two entry points"))
	}
	relevant := calls.toAnyOf(order)
	var parts []*loggedCall
	for _, call := range relevant {
		parts = append(parts, call.withImplied()...)
	}
	found := calllog.Ordered(parts, order, func(call **loggedCall, f ur.Function) bool { return (*call).isTo(f) })
	switch {
	case in.negated && found == len(order):
		return fmt.Errorf("want another order than %v%s", order, calls.nearby(relevant))
	case in.negated || found == len(order):
		return nil
	case found == 0:
		return fmt.Errorf("found no %v%s", order[0], calls.nearby(relevant))
	}
	return fmt.Errorf("found no %v after %v%s", order[found], order[:found], calls.nearby(relevant))
}

func (in invocation) printCalls() error {
	calls, functions, err := in.spanAndFunctions()
	if err != nil {
		return err
	}
	var list strings.Builder
	for _, call := range calls.toAnyOf(functions) {
		list.WriteString(call.text + "\n")
	}
	if err := in.output.take(list.Len()); err != nil {
		return err
	}
	_, err = fmt.Fprint(in.ts.Stdout(), list.String())
	return err
}

// logView is a span of a log. The slices that it returns may be parts of the log itself, whose
// entries never change.
type logView struct {
	script *script
	log    *callLog
	calllog.Span
}

func (v logView) all() []*loggedCall {
	v.script.mu.Lock()
	defer v.script.mu.Unlock()
	return v.log.calls[v.Start:v.End]
}

func (v logView) to(f ur.Function) []*loggedCall {
	v.script.mu.Lock()
	defer v.script.mu.Unlock()
	calls := v.log.byFunction[f]
	indexOf := func(number int) int {
		i, _ := slices.BinarySearchFunc(calls, number, func(call *loggedCall, number int) int { return cmp.Compare(call.number, number) })
		return i
	}
	return calls[indexOf(v.Start):indexOf(v.End)]
}

// toAnyOf returns the calls to the given entry points, or all if none is given.
func (v logView) toAnyOf(functions []ur.Function) []*loggedCall {
	return slices.DeleteFunc(slices.Clone(v.all()), func(call *loggedCall) bool {
		isWanted := func(part *loggedCall) bool { return slices.ContainsFunc(functions, part.isTo) }
		return len(functions) > 0 && !slices.ContainsFunc(call.withImplied(), isWanted)
	})
}

func (v logView) nearby(relevant []*loggedCall) string {
	return calllog.Nearby(relevant, v.all(), func(call *loggedCall) string {
		if call.line == nil {
			return call.text
		}
		return fmt.Sprintf("%s\n        %v", call.text, call.line.Frames()[0])
	})
}
