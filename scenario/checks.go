package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/suggest"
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
	in.leaveLine()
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
	_, err := in.ts.Stdout().Write(tidy(in.printed.Bytes()))
	in.printed.Reset()
	return err
}
