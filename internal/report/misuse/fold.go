package misuse

import (
	"slices"

	"github.com/urmock/urmock/finding"
)

const (
	// namedRaces is how many further races of its cause a finding names. It counts the rest.
	namedRaces = 4
	// namedObjects is the number of objects from which a finding takes on no further ones.
	namedObjects = 16
)

// HaveOneCause reports whether two findings come of the same missing wait.
func HaveOneCause(a, b *finding.Finding) bool { return a.Cause != "" && a.Cause == b.Cause }

// Fold adds f to an earlier finding with the same cause, as one note, and returns that. It only
// counts a race that has no new line to show, or that comes after enough others.
func Fold(into *finding.Finding, f finding.Finding) (note finding.Note, added bool) {
	note = finding.Note{Text: "for want of the same wait, " + f.Message, Folded: true, Stack: firstNewFrame(*into, f)}
	if len(into.Objects) < namedObjects {
		Involve(into, Phrase{Kernel: f.Kernel, Objects: f.Objects})
	}
	named := 0
	for _, old := range into.Notes {
		if old.Folded {
			named++
		}
	}
	if f.Kind == into.Kind && (note.Stack == nil || named >= namedRaces) {
		into.Repeats += 1 + f.Repeats
		return note, false
	}
	into.Notes = append(slices.Clip(into.Notes), note)
	return note, true
}

// firstNewFrame returns the first line that the report does not show yet, if there is one, among
// those of f's first two notes. For a race, those are where its commands were enqueued.
func firstNewFrame(report, f finding.Finding) []finding.Frame {
	for _, note := range f.Notes[:min(len(f.Notes), 2)] {
		for _, frame := range note.Stack {
			if !shows(report, frame) {
				return []finding.Frame{frame}
			}
		}
	}
	return nil
}

// shows reports whether a report has a frame's line. One line may be in functions of several
// names, as the compiler names a closure after the place that it is inlined in.
func shows(report finding.Finding, frame finding.Frame) bool {
	return slices.ContainsFunc(report.Notes, func(note finding.Note) bool {
		return slices.ContainsFunc(note.Stack, func(shown finding.Frame) bool {
			return shown == frame || frame.File != "" && shown.File == frame.File && shown.Line == frame.Line
		})
	})
}
