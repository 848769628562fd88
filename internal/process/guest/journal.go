package guest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/wire"
)

// journal folds the findings that differ only in numbers, as those of a loop do.
type journal struct {
	mu       sync.Mutex
	index    map[string]int
	findings []finding.Finding
}

// record folds a batch into the journal, and sends the findings that are new, if any.
func (j *journal) record(to launcher, batch ...finding.Finding) (anyNew bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.index == nil {
		j.index = map[string]int{}
	}
	sent := len(j.findings)
	for _, f := range batch {
		key := likeness(f)
		if i, known := j.index[key]; known {
			j.findings[i].Repeats += 1 + f.Repeats
			continue
		}
		j.index[key] = len(j.findings)
		j.findings = append(j.findings, f)
	}
	for _, f := range j.findings[sent:] {
		to.send(wire.Event{Finding: &f})
	}
	return len(j.findings) > sent
}

func (j *journal) repeats() []int {
	j.mu.Lock()
	defer j.mu.Unlock()
	repeats := make([]int, len(j.findings))
	for i, f := range j.findings {
		repeats[i] = f.Repeats
	}
	return repeats
}

func likeness(f finding.Finding) string {
	key := fmt.Append(nil, f.Kind, strings.FieldsFunc(f.Message, unicode.IsDigit))
	for _, note := range f.Notes {
		key = fmt.Append(key, note.Kernel, note.Stack)
	}
	return string(key)
}

// take is the mock's listener.
func (p *Process) take(f finding.Finding) {
	// The mock keeps only so many findings of a kind apart. Here none may hide
	// another, since the launcher may suppress the earlier ones.
	for _, f := range p.Mock.Claim(f.Kind) {
		// Leaks are judged at exit and when a test ends. Until then it is not known which objects the program meant to keep.
		if f.Kind != finding.Leak {
			p.Report(p.withNativeStacks(f))
		}
	}
}

// Report gives a finding to the program's current test or, if there is none, to the launcher.
func (p *Process) Report(f finding.Finding) {
	if !p.giveToTest(f) {
		p.record(f)
	}
}

// record gives findings to the launcher, and lets a Go test see them before the program goes on.
func (p *Process) record(batch ...finding.Finding) {
	if p.journal.record(p.judge(), batch...) && p.test != nil {
		p.test.CatchUp()
	}
}

// withNativeStacks replaces each stack that ends where C called Go with the caller's.
func (p *Process) withNativeStacks(f finding.Finding) finding.Finding {
	f.Notes = slices.Clone(f.Notes)
	for i, note := range f.Notes {
		if slices.ContainsFunc(note.Stack, isGo) {
			f.Notes[i].Stack = p.stackOf(p.host.Stack()).Frames()
		}
	}
	return f
}
