// Package misuse builds findings, and words those about handles that every back end shares.
package misuse

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Entry is an entry point, such as a [ur.Function].
type Entry interface {
	fmt.Stringer
	// Releases reports whether it gives up a reference.
	Releases() bool
}

// Refuse reports the finding, if any, for a handle that a table refused during a
// call to fn, and returns the error for that call. A nil err gives nil.
func Refuse[E Entry](report func(finding.Finding), fn E, err error) error {
	if err == nil {
		return nil
	}
	bad, ok := errors.AsType[*handles.Error](err)
	if !ok {
		return err
	}
	if !errors.Is(bad, handles.ErrNull) {
		report(badHandle(fn, bad))
	}
	return ur.ResultOf(bad)
}

func badHandle(fn Entry, bad *handles.Error) finding.Finding {
	kind := finding.WrongHandle
	if errors.Is(bad, handles.ErrReleased) {
		kind = finding.UseAfterFree
		if fn.Releases() {
			kind = finding.DoubleFree
		}
	}
	notes := At(nil, fmt.Sprintf("%v was called", fn), handles.Stack())
	return Phrasef("%v: %v", fn, bad).About(bad.Handle).Finding(kind, append(notes, History(bad.Handle, bad.Made, bad.Released)...))
}

// History returns notes on where an object was made and released, as far as known.
func History(h handles.Handle, made, released handles.Site) []finding.Note {
	notes := At(nil, h.String()+" was made", made)
	return At(notes, h.String()+" was "+verb(h), released)
}

// At appends the note that something happened at site, unless the site is unknown.
func At(notes []finding.Note, what string, site handles.Site) []finding.Note {
	if frames := site.Frames(); len(frames) > 0 {
		notes = append(notes, finding.Note{Text: what + " at", Stack: frames})
	}
	return notes
}

// MemoryKinds returns the kinds of object that are memory. Only these leak by default in a native program.
func MemoryKinds() []handles.Kind {
	return []handles.Kind{handles.USM, handles.Mem, handles.PhysicalMem, handles.VirtualMem, handles.ImageMem}
}

// namedLeaks is how many objects a folded leak names besides its first.
const namedLeaks = 8

// Leaks returns the findings for objects that still have references. Objects of
// one kind that were made at one place make one finding.
func Leaks(objects []*handles.Object) []finding.Finding {
	var leaks []finding.Finding
	type group struct {
		kind  handles.Kind
		refs  int
		place string
	}
	groups, places := map[group]int{}, places{}
	for _, o := range objects {
		made, _ := o.Sites()
		g := group{o.Handle().Kind(), o.RefCount(), places.of(made)}
		i, seen := groups[g]
		if !seen || made.IsZero() {
			groups[g] = len(leaks)
			leaks = append(leaks, Leak(o))
			continue
		}
		leak := &leaks[i]
		leak.Repeats++
		if leak.Repeats <= namedLeaks {
			leak.Objects = append(leak.Objects, o.String())
		}
		switch {
		case leak.Repeats == 1:
			leak.Notes = append(leak.Notes, finding.Note{Text: "the same goes for " + o.String()})
		case leak.Repeats <= namedLeaks:
			leak.Notes[len(leak.Notes)-1].Text += ", " + o.String()
		case leak.Repeats == namedLeaks+1:
			leak.Notes[len(leak.Notes)-1].Text += " and more"
		}
	}
	return leaks
}

// places has the source lines of each stack, by its fingerprint. Stacks that differ may
// have the same lines, and a great many objects the same stack.
type places map[uint64]string

func (p places) of(site handles.Site) string {
	fingerprint := site.Fingerprint()
	place, known := p[fingerprint]
	if !known {
		place = fmt.Sprint(site.Frames())
		p[fingerprint] = place
	}
	return place
}

// Leak returns the finding for an object that still has references.
func Leak(o *handles.Object) finding.Finding {
	message := fmt.Sprintf("%s was never %s", o.Title(), verb(o.Handle()))
	if refs := o.RefCount(); refs > 1 {
		message += fmt.Sprintf(" (%d references left)", refs)
	}
	made, _ := o.Sites()
	return finding.Finding{Kind: finding.Leak, Message: message, Objects: []string{o.String()}, Notes: History(o.Handle(), made, handles.Site{})}
}

func verb(h handles.Handle) string {
	switch h.Kind() {
	case handles.USM, handles.VirtualMem, handles.ImageMem:
		return "freed"
	case handles.Image:
		return "destroyed"
	default:
		return "released"
	}
}
