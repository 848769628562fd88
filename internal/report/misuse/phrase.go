package misuse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
)

// Phrase is a part of a finding's message, together with what it names. A finding that is
// built from phrases gets its fields from the same values as its message, so the two agree.
type Phrase struct {
	Text string
	// The rest is as in [finding.Finding].
	EntryPoint, Kernel string
	Objects            []string
	Commands           []uint64
}

func (p Phrase) String() string { return p.Text }

// Call returns the phrase that names an entry point.
func Call(name string) Phrase { return Phrase{Text: name, EntryPoint: name} }

// Kernel returns the phrase that names a kernel.
func Kernel(name string) Phrase { return Phrase{Text: name, Kernel: name} }

// Phrasef formats as [fmt.Sprintf] does, and keeps what the arguments name.
func Phrasef(format string, args ...any) Phrase {
	return Phrase{Text: fmt.Sprintf(format, args...)}.About(args...)
}

// About returns p with the entry points, handles, objects and phrases among subjects added
// to what it names. Other values are ignored. The first entry point and kernel stand.
func (p Phrase) About(subjects ...any) Phrase {
	p.Objects, p.Commands = slices.Clip(p.Objects), slices.Clip(p.Commands)
	for _, subject := range subjects {
		named := phraseOf(subject)
		p.EntryPoint, p.Kernel = cmp.Or(p.EntryPoint, named.EntryPoint), cmp.Or(p.Kernel, named.Kernel)
		p.Objects, p.Commands = appendNew(p.Objects, named.Objects), appendNew(p.Commands, named.Commands)
	}
	return p
}

// appendNew appends the items that the list does not have yet.
func appendNew[T comparable](list, items []T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func phraseOf(subject any) Phrase {
	switch s := subject.(type) {
	case Phrase:
		return s
	case interface{ Phrase() Phrase }:
		return s.Phrase()
	case Entry:
		return Call(s.String())
	case interface{ Handle() handles.Handle }:
		return phraseOf(s.Handle())
	case interface{ Kind() handles.Kind }:
		// A null or made-up handle prints without a kind, and names no object.
		name := fmt.Sprint(s)
		if strings.Contains(name, kindSeparator) {
			return Phrase{Objects: []string{name}}
		}
	}
	return Phrase{}
}

// Finding returns the finding whose message is p.
func (p Phrase) Finding(kind finding.Kind, notes []finding.Note) finding.Finding {
	return finding.Finding{Kind: kind, Message: p.Text, EntryPoint: p.EntryPoint, Kernel: p.Kernel, Objects: p.Objects, Commands: p.Commands, Notes: notes}
}

// Involve is [Phrase.About] for a finding that has been made already.
func Involve(f *finding.Finding, subjects ...any) {
	p := Phrase{EntryPoint: f.EntryPoint, Kernel: f.Kernel, Objects: f.Objects, Commands: f.Commands}.About(subjects...)
	f.EntryPoint, f.Kernel, f.Objects, f.Commands = p.EntryPoint, p.Kernel, p.Objects, p.Commands
}

// kindSeparator stands between the kind and the serial number in the name of an object.
const kindSeparator = "#"

// HasObjectOf reports whether any of a finding's objects is of one of the kinds.
func HasObjectOf(f finding.Finding, kinds ...handles.Kind) bool {
	return slices.ContainsFunc(f.Objects, func(object string) bool {
		name, _, _ := strings.Cut(object, kindSeparator)
		return slices.ContainsFunc(kinds, func(kind handles.Kind) bool { return kind.String() == name })
	})
}
