package urmock

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// This file writes what a mock logs at the end of a test. None of it fails the test.

// keptFailures is how many failed calls are logged for a failing test.
const keptFailures = 3

// failedCalls holds the latest calls that failed, without repeats of one error from one place.
type failedCalls struct {
	// wanted is set if the mock belongs to a test.
	wanted bool

	mu    sync.Mutex
	calls []failedCall
}

type failedCall struct {
	function ur.Function
	code     ur.Result
	reason   string
	site     handles.Site
}

// failed notes that the call in progress returns err.
func (m *Mock) failed(f ur.Function, err error) {
	log := &m.failedCalls
	if !log.wanted {
		return
	}
	call := failedCall{function: f, code: ur.ResultOf(err), site: handles.Stack()}
	if m.Sim != nil {
		call.reason = friend.Of(m.Sim).TakeReason(f, err)
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	others := slices.DeleteFunc(log.calls, func(old failedCall) bool {
		return old.function == f && old.code == call.code && old.site.Fingerprint() == call.site.Fingerprint()
	})
	log.calls = append(slices.Delete(others, 0, max(0, len(others)-keptFailures+1)), call)
}

func (log *failedCalls) notes() (notes []finding.Note) {
	log.mu.Lock()
	defer log.mu.Unlock()
	for _, call := range log.calls {
		text := fmt.Sprintf("%v failed with %v", call.function, call.code)
		if call.reason != "" {
			text += ": " + call.reason
		}
		notes = append(notes, finding.Note{Text: text, Stack: call.site.Frames()})
	}
	return notes
}

// unfiredFaults returns a note for each fault that has failed no call.
func (m *Mock) unfiredFaults() (notes []finding.Note) {
	var seen map[*callbacks.Fault]bool
	m.On.eachUsed(func(f ur.Function) {
		for _, fault := range callbacks.Unfired(m.On.Function(f)) {
			if seen == nil {
				seen = map[*callbacks.Fault]bool{}
			}
			if !seen[fault] {
				seen[fault] = true
				notes = misuse.At(notes, describeUnfired(f, fault, m.calledInstead(f)), handles.SiteOf(fault.Origin[:]))
			}
		}
	})
	return notes
}

// calledInstead returns a remark in brackets on the variants of f that were called, with a
// space before it, or nothing if none was.
func (m *Mock) calledInstead(f ur.Function) string {
	var called []string
	for _, variant := range successor.Alternatives(f) {
		if callbacks.Explicit(m.On.Function(variant)).Count() > 0 {
			called = append(called, variant.String())
		}
	}
	if called == nil {
		return ""
	}
	return " (" + strings.Join(called, " and ") + " was called instead)"
}

// unmatched returns a note for each hook that saw no call because a variant of its entry point
// was called instead, and for each predicate that matched nothing.
func (m *Mock) unmatched() (notes []finding.Note) {
	m.On.eachUsed(func(f ur.Function) {
		if point := m.On.Function(f); callbacks.Intercepted(point) && point.Count() == 0 {
			if instead := m.calledInstead(f); instead != "" {
				notes = append(notes, finding.Note{Text: "the hooks on " + f.String() + " saw no call" + instead})
			}
		}
	})
	notes = append(notes, m.marks.neverSet()...)
	if m.skipped != nil && !m.skipped.Picked() && m.skipped.Seen() != "" {
		notes = append(notes, finding.Note{Text: "WithSkip picked no kernel" + m.skipped.Seen()})
	}
	if m.Sim != nil {
		notes = append(notes, friend.Of(m.Sim).Unmatched()...)
	}
	return notes
}

func describeUnfired(f ur.Function, fault *callbacks.Fault, instead string) string {
	target := f.String()
	if fault.Shared {
		target, instead = target+" and others", ""
	}
	if fault.Nth > 0 {
		target = fmt.Sprintf("call %d to %s, after only %d,", fault.Nth, target, fault.Calls())
	}
	return fmt.Sprintf("%v for %s%s was added", fault.Err, target, instead)
}

// remarks names the faults, hooks and holds that tested nothing, and the processes that went
// unchecked. If the test has failed, it adds what may explain that.
func (m *Mock) remarks(t TB) (text string) {
	if unfired := m.unfiredFaults(); len(unfired) > 0 && !skipped(t) {
		text = describe("these faults failed no call:", unfired)
	}
	if unmatched := m.unmatched(); len(unmatched) > 0 && !skipped(t) {
		text += describe("these did nothing:", unmatched)
	}
	for _, orphan := range m.orphans() {
		text += describe(orphan+" was left running, and is not checked; if it is yet to use the device, raise the command's Linger", nil)
	}
	if test, ok := t.(interface{ Failed() bool }); !ok || !test.Failed() {
		return text
	}
	if clues := append(m.failedCalls.notes(), m.hints()...); len(clues) > 0 {
		text += describe("this may explain the failure:", clues)
	}
	return text
}

func (m *Mock) hints() []finding.Note {
	if m.Sim == nil {
		return nil
	}
	return friend.Of(m.Sim).Hints()
}

// describe formats notes as a finding does, under a heading that cannot be mistaken for a
// finding.
func describe(heading string, notes []finding.Note) string {
	return "\nurmock: " + heading + indented(notes)
}

// indented returns the notes as indented lines, with a line break before each.
func indented(notes []finding.Note) (text string) {
	for _, note := range notes {
		text += "\n" + note.String()
	}
	return strings.ReplaceAll(text, "\n", "\n    ")
}

func skipped(t TB) bool {
	skipper, canSkip := t.(interface{ Skipped() bool })
	return canSkip && skipper.Skipped()
}
