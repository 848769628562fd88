package urmock

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/report/misuse"
)

// Level is what a kind of finding does.
type Level uint8

// The levels. Every kind starts at Fail.
const (
	Fail Level = iota // fails the test
	Warn              // is logged
	Off               // is dropped
)

// keptPerKind is how many findings of one kind are kept. Further ones are only
// counted, so that a fault in a long loop costs no memory.
const keptPerKind = 100

// Report adds a finding. Back ends report through it, and so may a hook.
func (m *Mock) Report(f finding.Finding) {
	if m.findings.policy.level(f.Kind) == Off {
		return
	}
	if m.interpreter != nil {
		f.Notes = m.withScriptLine(f.Notes)
	}
	m.failedCalls.noteFinding(f)
	f.Notes = append(slices.Clip(f.Notes), m.replaced.explain(f)...)
	if m.findings.add(f) {
		for _, listen := range m.findings.policy.listeners {
			listen(f)
		}
	}
}

// Findings returns the unclaimed findings so far, oldest first. Leaks are among
// them once the mock is closed.
func (m *Mock) Findings() []finding.Finding { return m.findings.all() }

// Claim removes the findings of one kind so far and returns them, so that a test
// which provoked them on purpose can check them and pass. To claim leaks, call
// [Mock.Close] first.
func (m *Mock) Claim(kind finding.Kind) []finding.Finding {
	m.findings.mu.Lock()
	defer m.findings.mu.Unlock()
	var claimed []finding.Finding
	m.findings.list = slices.DeleteFunc(m.findings.list, func(f finding.Finding) bool {
		if f.Kind == kind {
			claimed = append(claimed, f)
		}
		return f.Kind == kind
	})
	return claimed
}

// policy is what a mock does with its findings. It does not change.
type policy struct {
	levels    map[finding.Kind]Level
	listeners []func(finding.Finding)
}

func (p policy) level(kind finding.Kind) Level { return p.levels[kind] }

type findings struct {
	policy policy

	mu   sync.Mutex
	list []finding.Finding
}

func (fs *findings) all() []finding.Finding {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return slices.Clone(fs.list)
}

// add keeps or counts f. It reports false if f repeats one that is kept, or has the same cause.
func (fs *findings) add(f finding.Finding) bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	ofKind := 0
	for i := range fs.list {
		old := &fs.list[i]
		if old.Kind != f.Kind {
			continue
		}
		ofKind++
		switch {
		case isRepeat(old, &f):
			old.Repeats += 1 + f.Repeats
			return false
		case misuse.HaveOneCause(old, &f):
			misuse.Fold(old, f)
			return false
		case ofKind > keptPerKind:
			old.Repeats += 1 + f.Repeats
			return true
		}
	}
	if ofKind == keptPerKind {
		f = finding.Finding{Kind: f.Kind, Message: "further findings of this kind are not shown", Repeats: f.Repeats}
	}
	fs.list = append(fs.list, f)
	return true
}

func isRepeat(old, f *finding.Finding) bool {
	return old.Message == f.Message && slices.EqualFunc(old.Notes, f.Notes, func(a, b finding.Note) bool {
		return a.Text == b.Text && slices.Equal(a.Stack, b.Stack)
	})
}

// arrange returns the reports for some findings. Data races come first: a race is detected only
// once both commands have run, so it is found after the faults that it causes. A fault that is
// known to come of a race's missing wait becomes a part of that report.
func (p policy) arrange(found []finding.Finding) (reports []finding.Finding) {
	rank := func(f finding.Finding) int {
		if f.Kind == finding.DataRace {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(found, func(a, b finding.Finding) int { return rank(a) - rank(b) })
	for _, f := range found {
		i := slices.IndexFunc(reports, func(r finding.Finding) bool {
			return misuse.HaveOneCause(&r, &f) && p.level(r.Kind) == p.level(f.Kind)
		})
		if i < 0 {
			reports = append(reports, f)
		} else {
			misuse.Fold(&reports[i], f)
		}
	}
	return reports
}

// reportTo gives the findings to the test that has just ended.
func (p policy) reportTo(t TB, found []finding.Finding) {
	t.Helper()
	for _, f := range found {
		// A test that skips midway has had no chance to release anything.
		switch {
		case f.Kind == finding.Leak && skipped(t):
		case p.level(f.Kind) == Warn:
			t.Logf("\n%v", f)
		default:
			t.Errorf("\n%v", f)
		}
	}
}
