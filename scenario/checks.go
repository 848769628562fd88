package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/suggest"
	"github.com/urmock/urmock/ur"
)

// The commands that look at what has happened.

func (in invocation) checkMemory() error {
	want, err := in.data(in.args[1])
	if err != nil {
		return err
	}
	got, err := in.read(in.args[0], len(want.bytes))
	if err != nil {
		return err
	}
	difference := want.compare(got)
	switch {
	case !in.negated:
		return difference
	case difference == nil:
		return fmt.Errorf("want other contents than %s", in.args[1])
	}
	return nil
}

func (in invocation) checkFinding() error {
	kind := finding.Kind(strings.ToLower(in.args[0]))
	if !slices.Contains(finding.Kinds(), kind) {
		var known []string
		for _, kind := range finding.Kinds() {
			known = append(known, string(kind))
		}
		return suggest.Unknown("kind of finding", in.args[0], known)
	}
	pattern, err := regexp.Compile(strings.Join(in.args[1:], ""))
	if err != nil {
		return err
	}
	m := in.open()
	if kind == finding.Leak {
		_ = m.Close() // Its findings are looked at next, and again when the script ends.
	}
	var matched error
	for _, f := range m.Claim(kind) {
		if pattern.MatchString(f.Error()) {
			matched = f
		} else {
			m.Report(f)
		}
	}
	switch {
	case in.negated && matched != nil:
		return fmt.Errorf("want none, got\n%w", matched)
	case !in.negated && matched == nil:
		return fmt.Errorf("want %s, got none like it", strings.Join(in.args, " "))
	}
	return nil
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
	s.open()
	// A mistyped value must not pass for "no such call".
	for _, condition := range conditions {
		if err := s.assign(f.NewParams(), condition); err != nil {
			return 0, err
		}
	}
	for _, p := range s.calls.Calls() {
		if p.Function() != f {
			continue
		}
		matches, err := s.matches(p, conditions)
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
	s.open()
	var list strings.Builder
	for p, err := range s.calls.All() {
		if len(functions) == 0 || slices.Contains(functions, p.Function()) {
			list.WriteString(ur.Format(p, err) + "\n")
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
	_, err := fmt.Fprint(in.stdout(), in.listCalls(functions...))
	return err
}

func (in invocation) mark() error {
	in.open()
	in.calls.Clear()
	return nil
}

func (in invocation) checkCallback() error {
	want, err := parseAs[int](in.script, in.args[1])
	in.mu.Lock()
	defer in.mu.Unlock()
	switch got, known := in.called[in.args[0]]; {
	case !known:
		return suggest.Unknown("callback", in.args[0], slices.Sorted(maps.Keys(in.called)))
	case err == nil && got != want:
		return fmt.Errorf("want %d calls, got %d", want, got)
	}
	return err
}

func (in invocation) printKernelOutput() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	_, err := in.stdout().Write(tidy(in.printed.Bytes()))
	in.printed.Reset()
	return err
}
