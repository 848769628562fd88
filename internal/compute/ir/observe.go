package ir

import "github.com/urmock/urmock/internal/compute/spirv"

// A kernel that is compiled for a debugger has two kinds of extra instruction, called observers:
// pauses, at which the debugger gets control, and writes to mirrors, which are private variables
// that only the debugger reads. The analyses that decide what is a finding pass over both.

// Instrumenter says which observers a kernel gets.
type Instrumenter interface {
	// Before returns what comes ahead of an instruction.
	Before(*Place) []Note
}

// Note is a pause or, if Mirror is set, a write to that. The write puts Tag in the first eight
// bytes, and then Value unless that is nil. The tag is 0 if the value has not been computed.
type Note struct {
	Pause  Pause
	Mirror *Storage
	Tag    uint64
	Value  *spirv.Value
}

// Pause is the detail of a Call that gives the debugger control, and holds what it wants back then.
type Pause struct{ Mark any }

// Observes reports whether v is an observer.
func (v *Value) Observes() bool {
	if v.Op == Store || v.Op == Forget {
		s := base(v.Args[0]).Storage()
		return s != nil && s.Mirror
	}
	_, pauses := v.Detail.(Pause)
	return pauses
}

// usedByKernel returns which values, by ID, would be used if there were no observers.
func (f *Func) usedByKernel() []bool {
	return f.used(func(v *Value) bool { return !v.Observes() })
}
