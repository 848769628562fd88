// Package finding describes misuse that the specification leaves undefined and
// real hardware hides: a leak, a released handle, a race.
//
// What the specification defines as an error is only an error. Everything else
// that goes wrong is a [Finding], which names the objects, the calls and the
// source lines involved.
package finding

import (
	"fmt"
	"path"
	"strings"

	"github.com/urmock/urmock/internal/support/suggest"
)

// Kind is a class of misuse.
type Kind string

// The kinds of finding.
const (
	Leak              Kind = "leak"
	UseAfterFree      Kind = "use-after-free"
	DoubleFree        Kind = "double-free"
	WrongHandle       Kind = "wrong-handle"
	WrongContext      Kind = "wrong-context"
	OutOfBounds       Kind = "out-of-bounds"
	Misaligned        Kind = "misaligned"
	Uninitialized     Kind = "uninitialized"
	DataRace          Kind = "data-race"
	BarrierDivergence Kind = "barrier-divergence"
	Deadlock          Kind = "deadlock"
	Hang              Kind = "hang"
	Unsupported       Kind = "unsupported"
	// Panic is a Go kernel that panicked or a device assertion that failed.
	Panic Kind = "panic"
	// UndefinedArithmetic is a kernel's use of a result that its language leaves undefined,
	// such as that of a division by zero.
	UndefinedArithmetic Kind = "undefined-arithmetic"
	// InvalidAccess is an access in bounds that the memory, its flags or the device does not
	// allow.
	InvalidAccess Kind = "invalid-access"
)

// Kinds returns every kind of finding.
func Kinds() []Kind {
	return []Kind{
		Leak, UseAfterFree, DoubleFree, WrongHandle, WrongContext, OutOfBounds, Misaligned,
		Uninitialized, DataRace, BarrierDivergence, Deadlock, Hang, Unsupported, Panic,
		UndefinedArithmetic, InvalidAccess,
	}
}

// ParseKind returns the kind of that name, in any letter case. The error for an
// unknown name suggests the nearest.
func ParseKind(name string) (Kind, error) {
	var known []string
	for _, kind := range Kinds() {
		if strings.EqualFold(name, string(kind)) {
			return kind, nil
		}
		known = append(known, string(kind))
	}
	return "", suggest.Unknown("kind of finding", name, known)
}

// Finding is one misuse, however often it happened.
type Finding struct { //nolint:errname // It is a report first, and an error only so that it can be returned.
	Kind Kind `json:"kind"`
	// Message says in one line what happened, and to which objects. Its wording may
	// change, so programs should read the other fields.
	Message string `json:"message"`
	// EntryPoint is the call at fault, such as "urUSMFree". For a fault that shows while a
	// command runs, it is the call that enqueued the command. A leak has none.
	EntryPoint string `json:"entryPoint,omitempty"`
	// Kernel is the displayed name of the kernel involved, if any. Of two, it is the one
	// that the message names first.
	Kernel string `json:"kernel,omitempty"`
	// Objects are the handles and allocations involved, each once, by the names that they
	// print as, such as "usm#3". What a leak or a bad handle is about comes first.
	Objects []string `json:"objects,omitempty"`
	// Commands are the commands involved, by the IDs that they have in a trace. For a race between
	// two commands, they are its two sides.
	Commands []uint64 `json:"commands,omitempty"`
	// Cause is equal for the findings that come of one missing wait, and empty for most others.
	// Its value has no further meaning.
	Cause string `json:"cause,omitempty"`
	// Notes say where, and what led up to it.
	Notes []Note `json:"notes,omitempty"`
	// Repeats counts the further faults like this one that were folded into it.
	Repeats int `json:"repeats,omitempty"`
}

// Note is one fact behind a finding, such as where an object was made.
type Note struct {
	Text string `json:"text"`
	// Kernel is the displayed name of the kernel whose launch the note is about, if it is.
	// Symbol is the name that the runtime knows that kernel by.
	Kernel string `json:"kernel,omitempty"`
	Symbol string `json:"symbol,omitempty"`
	// Folded is set if the note stands for another finding with the same cause.
	Folded bool `json:"folded,omitempty"`
	// Stack holds the source lines that the text speaks of, innermost first.
	Stack []Frame `json:"stack,omitempty"`
}

// String returns the text, and each frame on an indented line.
func (n Note) String() string {
	lines := []string{n.Text}
	for _, frame := range n.Stack {
		lines = append(lines, frame.String())
	}
	return strings.Join(lines, "\n    ")
}

// Frame is a line of host or kernel source. Parts that are unknown are zero.
type Frame struct {
	Function string `json:"function,omitempty"`
	// FullFunction is the compiler's spelling of the function, if Function is shorter.
	FullFunction string `json:"fullFunction,omitempty"`

	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Source is set if a program passed the file's text as a string. It is the name that a coverage
	// profile keeps that text under, as many such sources have the same File.
	Source string `json:"source,omitempty"`
	// Module is the path of the program or shared library that native code is in,
	// and Address is where in it, as addr2line takes it.
	Module  string `json:"module,omitempty"`
	Address uint64 `json:"address,omitempty"`
}

// String returns the frame as "file:line (function)". Native code without line
// information has "module+0x1f0" for its place.
func (f Frame) String() string {
	var place string
	switch {
	case f.File != "":
		place = fmt.Sprintf("%s:%d", f.File, f.Line)
	case f.Module != "":
		place = fmt.Sprintf("%s+%#x", path.Base(f.Module), f.Address)
	}
	if place == "" || f.Function == "" {
		return place + f.Function
	}
	return place + " (" + f.Function + ")"
}

// Error returns the report. Only its first line starts with "urmock: KIND:";
// the others are indented, so no text inside it can pass for another finding.
func (f Finding) Error() string {
	var report strings.Builder
	fmt.Fprintf(&report, "urmock: %s: %s", f.Kind, f.Message)
	if f.Repeats > 0 {
		fmt.Fprintf(&report, " (%d times)", f.Repeats+1)
	}
	for _, note := range f.Notes {
		report.WriteString("\n" + note.String())
	}
	return strings.ReplaceAll(report.String(), "\n", "\n    ")
}
