package launcher

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/urmock"
)

// Finding is a finding, with what the launcher knows of it.
type Finding struct { //nolint:errname // It is a report, as the type that it embeds is.
	finding.Finding

	// Warning is set if its kind does not fail the run.
	Warning bool `json:"warning,omitempty"`
	// PID is the process that it is about, if any.
	PID int `json:"pid,omitempty"`
	// Mark is what the program had last given to urmock_mark, such as a test's name.
	Mark string `json:"mark,omitempty"`

	// Folded are the later findings with the same cause. Each is a note of this one, or counted.
	Folded []finding.Finding `json:"-"`
	// Addition is set for a listener if this finding is no report of its own, but has become
	// that note of an earlier one.
	Addition *finding.Note `json:"-"`
}

// Error returns the report, or the lines that continue an earlier one.
func (f Finding) Error() string {
	if f.Addition != nil {
		return "    " + strings.ReplaceAll(f.Addition.String(), "\n", "\n    ")
	}
	shown := f.Marked()
	if f.Warning {
		shown.Message += " (warning)"
	}
	return shown.Error()
}

// Marked returns the finding with a note for its mark.
func (f Finding) Marked() finding.Finding {
	if f.Mark != "" {
		f.Notes = append([]finding.Note{{Text: "in " + f.Mark}}, f.Notes...)
	}
	return f.Finding
}

// judge adds a finding of p, which may be nil, to the verdict. It returns its place
// there, or -1 if it is switched off, suppressed or folded into another.
func (l *launch) judge(p *Process, raw finding.Finding) int {
	if l.Levels[raw.Kind] == urmock.Off {
		return -1
	}
	f := Finding{Finding: raw, Warning: l.Levels[raw.Kind] == urmock.Warn}
	if p != nil {
		f.PID = p.PID
	}
	for i, note := range f.Notes {
		stack, mark := l.symbols.ResolveStack(note.Stack)
		f.Notes[i].Stack, f.Mark = stack, cmp.Or(f.Mark, mark)
	}
	if f.Cause != "" {
		// Each process numbers its own causes, and each test is to get its own report.
		f.Cause = fmt.Sprintf("%d:%s:%s", f.PID, f.Mark, f.Cause)
	}
	if l.suppresses(f.Finding) {
		l.verdict.Suppressed++
		return -1
	}
	for i, note := range f.Notes {
		f.Notes[i].Stack = symbols.Shown(note.Stack)
	}
	if l.fold(f) {
		return -1
	}
	l.verdict.Findings = append(l.verdict.Findings, f)
	if l.Listen != nil {
		l.Listen(f)
	}
	return len(l.verdict.Findings) - 1
}

// fold adds f to the report of its cause, if there is one. That is done only after suppression,
// so that a rule for one race hides no other.
func (l *launch) fold(f Finding) bool {
	i := slices.IndexFunc(l.verdict.Findings, func(old Finding) bool {
		return old.Kind == f.Kind && misuse.HaveOneCause(&old.Finding, &f.Finding)
	})
	if i < 0 {
		return false
	}
	report := &l.verdict.Findings[i]
	report.Folded = append(report.Folded, f.Finding)
	note, added := misuse.Fold(&report.Finding, f.Finding)
	if added && l.Listen != nil {
		f.Addition = &note
		l.Listen(f)
	}
	return true
}

func (l *launch) suppresses(f finding.Finding) (suppressed bool) {
	for i, rule := range l.Suppressions {
		if rule.Matches(f) {
			l.usedRules[i], suppressed = true, true
		}
	}
	return suppressed
}
