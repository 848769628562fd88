package guest

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/urmock"
)

// Test is one of the program's own tests. It takes the findings that are made while it is the
// newest, and keeps them from the launcher until it ends, so that it can claim them.
type Test struct {
	process *Process
	// began is the moment of the mock's table at which the test began.
	began uint64

	// The process's testsMu guards the rest.
	taken    []*taken
	byKey    map[string]*taken
	levels   map[finding.Kind]urmock.Level
	expected []expectation
	leaks    Leaks
}

// taken is a finding that a test holds.
type taken struct {
	// raw is for the launcher, and shown has the source lines.
	raw, shown finding.Finding
}

// expectation is a kind of finding that a test has said it will provoke.
type expectation struct {
	kind finding.Kind
	at   handles.Site
}

// Outcome is a finding with source lines, or a remark on the test itself, which has no kind.
type Outcome struct {
	Finding finding.Finding

	// Warning is set if it does not fail the test.
	Warning bool
}

// BeginTest starts a test, which may lie inside another.
func (p *Process) BeginTest() *Test {
	t := &Test{process: p, began: friend.Of(p.Mock.Handles).Now()}
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	p.tests, p.hasTests = append(p.tests, t), true
	return t
}

// CurrentTest returns the newest test that has not ended, or nil.
func (p *Process) CurrentTest() *Test {
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	return p.currentTest()
}

func (p *Process) currentTest() *Test {
	if len(p.tests) == 0 {
		return nil
	}
	return p.tests[len(p.tests)-1]
}

// giveToTest hands a finding to the current test, and reports whether that took it.
func (p *Process) giveToTest(f finding.Finding) bool {
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	t := p.currentTest()
	return t != nil && t.take(f)
}

// take reports false for a finding that is suppressed, which is the launcher's to count.
func (t *Test) take(f finding.Finding) bool {
	key := likeness(f)
	if old := t.byKey[key]; old != nil {
		old.raw.Repeats += 1 + f.Repeats
		old.shown.Repeats = old.raw.Repeats
		return true
	}
	shown, suppressed := t.process.resolve(f)
	if suppressed {
		return false
	}
	if t.byKey == nil {
		t.byKey = map[string]*taken{}
	}
	t.byKey[key] = &taken{f, shown}
	t.taken = append(t.taken, t.byKey[key])
	t.process.tellUnclaimed()
	return true
}

// maxUnclaimed limits the findings that are reported for a test that crashes.
const maxUnclaimed = 100

// tellUnclaimed keeps the launcher told of what to report if the process ends before its tests do.
func (p *Process) tellUnclaimed() {
	unclaimed := []finding.Finding{}
	for _, t := range p.tests {
		for _, f := range t.taken[:min(len(t.taken), maxUnclaimed)] {
			if t.concernsRun(f.raw.Kind) {
				unclaimed = append(unclaimed, f.raw)
			}
		}
	}
	p.judge().send(wire.Event{Unclaimed: &unclaimed})
}

func (t *Test) level(kind finding.Kind) urmock.Level {
	if level, isSet := t.levels[kind]; isSet {
		return level
	}
	return t.process.setup.Levels[kind]
}

// concernsRun is false for a kind that the test takes more lightly than the launcher does.
func (t *Test) concernsRun(kind finding.Kind) bool {
	return t.level(kind) <= t.process.setup.Levels[kind]
}

// SetLevel sets what a kind of finding does in this test.
func (t *Test) SetLevel(kind finding.Kind, level urmock.Level) {
	t.process.testsMu.Lock()
	defer t.process.testsMu.Unlock()
	if t.levels == nil {
		t.levels = map[finding.Kind]urmock.Level{}
	}
	t.levels[kind] = level
}

// Expect has [Test.End] claim a kind, and fail the test if there is no such finding.
func (t *Test) Expect(kind finding.Kind) {
	at := t.process.Mock.Handles.Here()
	t.process.testsMu.Lock()
	defer t.process.testsMu.Unlock()
	t.expected = append(t.expected, expectation{kind, at})
}

// Findings returns the unclaimed findings so far.
func (t *Test) Findings() []Outcome {
	t.process.testsMu.Lock()
	defer t.process.testsMu.Unlock()
	return t.outcomes(t.taken)
}

func (t *Test) outcomes(list []*taken) (outcomes []Outcome) {
	for _, f := range list {
		level := t.level(f.raw.Kind)
		sameCause := slices.IndexFunc(outcomes, func(o Outcome) bool {
			return o.Finding.Kind == f.shown.Kind && misuse.HaveOneCause(&o.Finding, &f.shown)
		})
		switch {
		case sameCause >= 0:
			misuse.Fold(&outcomes[sameCause].Finding, f.shown)
		case level != urmock.Off:
			outcomes = append(outcomes, Outcome{f.shown, level == urmock.Warn})
		}
	}
	return outcomes
}

// Claim removes the findings of one kind so far and returns them. For leaks it first looks for some.
func (t *Test) Claim(kind finding.Kind) []Outcome {
	if kind == finding.Leak {
		t.settle()
		t.takeLeaks(true)
	}
	t.process.testsMu.Lock()
	defer t.process.testsMu.Unlock()
	return t.outcomes(t.claim(kind))
}

func (t *Test) claim(kind finding.Kind) (claimed []*taken) {
	t.taken = slices.DeleteFunc(t.taken, func(f *taken) bool {
		if f.raw.Kind == kind {
			claimed = append(claimed, f)
			delete(t.byKey, likeness(f.raw))
		}
		return f.raw.Kind == kind
	})
	if len(claimed) > 0 {
		t.process.tellUnclaimed()
	}
	return claimed
}

// settle runs what the test has left pending, whose findings would otherwise fall to a later test.
func (t *Test) settle() {
	p := t.process
	// The search for stray writes takes too long for a test that has not used the device.
	madeObjects := friend.Of(p.Mock.Handles).Now() != t.began
	p.runPending("when its test ended", func() { friend.Of(p.Mock.Sim).Settle(madeObjects) })
}

// End runs the pending commands, looks for leaks, and returns what is to be said of the test.
// The unclaimed findings go to the launcher as well.
func (t *Test) End() []Outcome {
	t.settle()
	t.takeLeaks(false)
	outcomes, unclaimed := t.close()
	// Without a launcher, the test framework is the only one to report them.
	if _, alone := t.process.judge().(*console); !alone {
		t.process.record(unclaimed...)
	}
	return outcomes
}

// close takes the test off the process's list. It returns its outcomes, and the findings among
// them that concern the run.
func (t *Test) close() (outcomes []Outcome, unclaimed []finding.Finding) {
	p := t.process
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	met := map[finding.Kind]bool{}
	for _, e := range t.expected {
		met[e.kind] = met[e.kind] || len(t.claim(e.kind)) > 0
		if !met[e.kind] {
			outcomes = append(outcomes, p.Remark(fmt.Sprintf("no finding of the kind %s was made", e.kind), "it was expected", e.at))
		}
	}
	p.tests = slices.DeleteFunc(p.tests, func(other *Test) bool { return other == t })
	for _, f := range t.taken {
		if t.concernsRun(f.raw.Kind) {
			unclaimed = append(unclaimed, f.raw)
		}
	}
	if len(t.taken) > 0 {
		p.tellUnclaimed()
	}
	return append(t.outcomes(t.taken), outcomes...), unclaimed
}

// abandonTests reports the findings of the tests in which the program has called exit.
func (p *Process) abandonTests() {
	for t := p.CurrentTest(); t != nil; t = p.CurrentTest() {
		_, unclaimed := t.close()
		p.record(unclaimed...)
	}
}

// hasUnreportedFindings reports whether a program with tests has had findings outside them
// that no launcher will fail it for.
func (p *Process) hasUnreportedFindings() bool {
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	return p.hasTests && p.console.hasReported.Load() && !p.dying.Load()
}
