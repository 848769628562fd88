package cxxname

import (
	"slices"

	"github.com/urmock/urmock/finding"
)

// KernelNotes returns notes with [KernelFrames] applied to each stack that is inside the kernel. The
// others are those of a native program's calls, whose frames have modules and get their names later.
func KernelNotes(notes []finding.Note, symbol string) []finding.Note {
	notes = slices.Clone(notes)
	for i, note := range notes {
		if !slices.ContainsFunc(note.Stack, func(f finding.Frame) bool { return f.Module != "" }) {
			notes[i].Stack = KernelFrames(note.Stack, symbol)
		}
	}
	return notes
}
