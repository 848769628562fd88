package urmock

import (
	"runtime"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
)

// The mock, not the back end, records where handles are made and released. The code under test
// calls its methods directly, so one frame gives the line.

// justMade returns the object that h names, if it is not known where that was made.
func (m *Mock) justMade(h handles.Handle) *handles.Object {
	if h == 0 {
		return nil
	}
	o := m.Handles.Find(h)
	if o == nil {
		m.adopt(h)
	}
	if o == nil || o.Pinned() {
		return nil
	}
	if made, _ := o.Sites(); !made.IsZero() {
		return nil
	}
	return o
}

// noteMade records where a method that has returned h was called, unless h is older than that call.
func (m *Mock) noteMade(h handles.Handle, returnAddress uintptr) {
	if o := m.justMade(h); o != nil {
		o.NoteMade(m.callSite(returnAddress))
	}
}

// noteReleased records where a method was called, if it has released the last reference of h.
func (m *Mock) noteReleased(h handles.Handle, returnAddress uintptr) {
	if o := m.Handles.Find(h); o != nil && o.RefCount() == 0 {
		o.NoteReleased(m.callSite(returnAddress))
	}
}

// callSite returns where the program called the mock's method, for [Mock.noteMade] or
// [Mock.noteReleased]. Unwinding even one frame is slow, so that is left out for a return address that
// unwinding has often given before.
func (m *Mock) callSite(returnAddress uintptr) handles.Site {
	table, pc := friend.Of(m.Handles), [1]uintptr{returnAddress}
	if !table.IsBusy(returnAddress) && !table.IsForeign() {
		runtime.Callers(4, pc[:])
	}
	return table.Caller(pc[0])
}

// FollowScript has the mock take its sites from line, which returns the place that a script has
// reached. Call it from a command of the script, before the mock is used.
func (f friends) FollowScript(line func() handles.Site) {
	f.mock.interpreter = handles.Stack().Frames()
	friend.Of(f.mock.Handles).FollowScript(line)
}

// withScriptLine makes a finding's notes show the line that the script has reached. That takes the
// place of a stack of the script's interpreter, which says nothing to the script's author.
func (m *Mock) withScriptLine(notes []finding.Note) []finding.Note {
	here := m.Handles.Here()
	line := here.Frames()
	if line == nil {
		return notes
	}
	notes, shown := slices.Clone(notes), false
	for i, note := range notes {
		if slices.Equal(note.Stack, m.interpreter) {
			notes[i].Stack = line
		}
		shown = shown || slices.Equal(notes[i].Stack, line)
	}
	if shown {
		return notes
	}
	return misuse.At(notes, "it was found", here)
}
