package page

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/finding"
)

// findingView is a finding with its source lines, and its links into a timeline.
type findingView struct { //nolint:errname // It is a report, as the type that it embeds is.
	Finding

	// Number counts the page's findings from 1.
	Number int
	Open   bool
	// Process is set if the run had several.
	Process string
	Notes   []noteView
	// Timeline is nil unless the finding has one, and Links lead to what it involves there.
	Timeline *timeline
	Links    []link
	// Traced has those of its objects that the timeline names. A front's own are in no trace.
	Traced []string
}

// link leads to a command or a call of a timeline.
type link struct {
	Item  int
	Label string
}

type noteView struct {
	Text string
	// Main is the innermost frame whose source can be read, or else the innermost. It is nil if the
	// note has no stack.
	Main *frameView
	// Stack is the whole stack, if that has other frames.
	Stack []frameView
}

type frameView struct {
	finding.Frame

	// Place is the file and line, or the module and address.
	Place string
	// Excerpt has the lines around it, if they can be read.
	Excerpt []excerptLine
	// Anchor leads to the line among the kernels' source, if it is there.
	Anchor string
}

type excerptLine struct {
	Number int
	Text   string
	// Meant is set on the frame's own line.
	Meant bool
}

// Times is how often the finding was made.
func (f *findingView) Times() int { return f.Repeats + 1 }

func newFindingView(f Finding, number int, files *sources) *findingView {
	v := &findingView{Finding: f, Number: number}
	// The first two places are where it happened, as the two sides of a race are. Later ones are
	// background, and get one line each.
	const leading, context = 2, 2
	placed := 0
	for _, note := range f.Notes {
		if len(note.Stack) == 0 {
			v.Notes = append(v.Notes, noteView{Text: note.Text})
			continue
		}
		placed++
		if placed <= leading {
			v.Notes = append(v.Notes, newNoteView(note, files, context))
		} else {
			v.Notes = append(v.Notes, newNoteView(note, files, 0))
		}
	}
	return v
}

// newNoteView takes a note that has a stack, and the number of lines to show on each side of a frame.
func newNoteView(note finding.Note, files *sources, context int) noteView {
	// The callers further out are named without their source.
	const excerpted = 8
	v := noteView{Text: note.Text}
	stack := make([]frameView, len(note.Stack))
	for i, frame := range note.Stack {
		place := finding.Frame{File: files.shortName(frame.File), Line: frame.Line, Module: frame.Module, Address: frame.Address}
		stack[i] = frameView{Frame: frame, Place: place.String()}
		if i < excerpted {
			stack[i].Excerpt = excerpt(files.lines(cmp.Or(frame.Source, frame.File)), frame.Line, context)
		}
	}
	main := max(0, slices.IndexFunc(stack, func(f frameView) bool { return f.Excerpt != nil }))
	v.Main = new(stack[main])
	if len(stack) > 1 {
		stack[main].Excerpt, v.Stack = nil, stack
	}
	return v
}

// excerpt returns the lines around one, or nil if the text has no such line.
func excerpt(lines []string, number, context int) (around []excerptLine) {
	if number < 1 || number > len(lines) {
		return nil
	}
	for n := max(1, number-context); n <= min(len(lines), number+context); n++ {
		around = append(around, excerptLine{n, lines[n-1], n == number})
	}
	return around
}
