package launcher

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/urmock/urmock/internal/report/junit"
)

// markTimes has how long each of a process's marks was set for.
type markTimes struct {
	// names is in the order in which they were first set.
	names []string
	spent map[string]time.Duration
	// current was set at since. It is empty between marks.
	current string
	since   time.Time
}

func (t *markTimes) set(name string, now time.Time) {
	if t.spent == nil {
		t.spent = map[string]time.Duration{}
	}
	if t.current != "" {
		t.spent[t.current] += now.Sub(t.since)
	}
	if _, known := t.spent[name]; !known && name != "" {
		t.names, t.spent[name] = append(t.names, name), 0
	}
	t.current, t.since = name, now
}

// stop counts the time of the mark that is still set when its process ends.
func (t *markTimes) stop(now time.Time) { t.set(t.current, now) }

// JUnit returns a test case for each mark, with the findings that carry it. A last case, for the
// command as a whole, has the other findings and a status that no finding explains.
func (v *Verdict) JUnit() []junit.Case {
	command := filepath.Base(v.Command[0])
	var cases []*junit.Case
	byMark := map[string]*junit.Case{}
	caseOf := func(mark string) *junit.Case {
		if byMark[mark] == nil {
			byMark[mark] = &junit.Case{Name: cmp.Or(mark, command), Class: command}
			cases = append(cases, byMark[mark])
		}
		return byMark[mark]
	}
	problem := v.Problem()
	for _, p := range v.connected {
		for _, name := range p.marks.names {
			caseOf(name).Time += junit.Seconds(p.marks.spent[name])
		}
		if !p.Exited && p.marks.current != "" && problem != "" {
			caseOf(p.marks.current).Error = &junit.Message{Summary: "the process ended during this test", Text: problem}
		}
	}
	whole := caseOf("")
	for _, f := range v.Findings {
		addFinding(caseOf(f.Mark), f)
	}
	if problem != "" {
		whole.Error = &junit.Message{Summary: problem, Text: problem}
	}
	all := make([]junit.Case, len(cases))
	for i, c := range cases {
		all[i] = *c
	}
	return all
}

// Problem says what failed the run other than findings, if anything did.
func (v *Verdict) Problem() string {
	switch {
	case v.TimedOut:
		return v.Command[0] + " was stopped, as its time was up"
	case v.Signal != "":
		return fmt.Sprintf("%s was killed by a signal: %s", v.Command[0], v.Signal)
	case v.ProgramStatus != 0:
		return fmt.Sprintf("%s exited with status %d", v.Command[0], v.ProgramStatus)
	case v.Status == StatusUnused:
		return v.Command[0] + " never used the device, so nothing was checked"
	}
	return ""
}

func addFinding(c *junit.Case, f Finding) {
	report := f.Error() + "\n"
	switch {
	case f.Warning:
		c.Warnings += report
	case c.Failure == nil:
		summary, _, _ := strings.Cut(report, "\n")
		c.Failure = &junit.Message{Summary: summary, Text: report}
	default:
		c.Failure.Text += report
	}
}

// JUnit returns the cases of the run with no fault, and then one for each fault.
func (v *SweepVerdict) JUnit() []junit.Case {
	cases := v.Clean.JUnit()
	for _, run := range v.Runs {
		c := junit.Case{Name: "--fail " + run.Fault, Class: filepath.Base(v.Clean.Command[0])}
		if run.Outcome.Fails() {
			for _, f := range run.Verdict.Findings {
				addFinding(&c, f)
			}
			if c.Failure == nil {
				c.Failure = &junit.Message{Summary: run.Verdict.Problem(), Text: run.Output}
			}
		}
		cases = append(cases, c)
	}
	return cases
}
