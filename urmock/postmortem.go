package urmock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// This file writes what a mock logs at the end of a test. None of it fails the test.

// idleHooks returns a note for each fault that has failed no call, and one for each entry point
// whose hooks saw no call because a variant of it was called instead.
func (m *Mock) idleHooks() (unfired, bypassed []finding.Note) {
	var seen []*callbacks.Fault
	m.On.eachUsed(func(f ur.Function) {
		point := m.On.Function(f)
		for _, fault := range callbacks.Unfired(point) {
			if !slices.Contains(seen, fault) {
				seen = append(seen, fault)
				unfired = misuse.At(unfired, describeUnfired(f, fault, m.calledInstead(f)), handles.SiteOf(fault.Origin[:]))
			}
		}
		if callbacks.Intercepted(point) && point.Count() == 0 {
			if instead := m.calledInstead(f); instead != "" {
				bypassed = append(bypassed, finding.Note{Text: "the hooks on " + f.String() + " saw no call" + instead})
			}
		}
	})
	return unfired, bypassed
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

// unmatched returns a note for each predicate that matched nothing.
func (m *Mock) unmatched() (notes []finding.Note) {
	notes = m.marks.neverSet()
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
// unchecked. If the test has failed, it adds what may explain that. Stale data cannot explain a
// finding, so the hints on that are only for a test that has failed by itself.
func (m *Mock) remarks(t TB, failedByItself bool) (text string) {
	unfired, bypassed := m.idleHooks()
	if len(unfired) > 0 && !skipped(t) {
		text = describe("these faults failed no call:", unfired)
	}
	unmatched := slices.Concat(bypassed, m.unmatched())
	if len(unmatched) > 0 && !skipped(t) {
		text += describe("these did nothing:", unmatched)
	}
	for _, orphan := range m.orphans() {
		text += describe(orphan+" was left running, and is not checked; if it is yet to use the device, raise the command's Linger", nil)
	}
	if !hasFailed(t) {
		return text
	}
	clues := m.failedCallNotes()
	if failedByItself && m.Sim != nil {
		clues = append(clues, friend.Of(m.Sim).Hints()...)
	}
	if len(clues) > 0 {
		text += describe("this may explain the failure:", clues)
	}
	return text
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

// failer is a test that can tell whether it has failed so far.
type failer interface{ Failed() bool }

func hasFailed(t TB) bool {
	test, canTell := t.(failer)
	return canTell && test.Failed()
}

func skipped(t TB) bool {
	skipper, canSkip := t.(interface{ Skipped() bool })
	return canSkip && skipper.Skipped()
}
