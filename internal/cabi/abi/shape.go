package abi

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/ur"
)

// This file chooses the form in which a hook that is written in C sees a call.

// Frame is the C arguments of a call. It is zero for an entry point that C does not have.
type Frame struct {
	Form  Form
	Words []uintptr
}

func (f Frame) at() frame { return frameAt(f.Form, unsafe.Pointer(&f.Words[0])) }

// point fills in the frame's *_params_t, and returns its address.
func (f Frame) point(params *[Words]word) uintptr {
	at := 0
	for i, size := range []byte(signatures[f.Form].sizes) {
		params[i] = word(unsafe.Pointer(&f.Words[at]))
		at++
		if size == rect {
			at += rectWords - 1
		}
	}
	return uintptr(unsafe.Pointer(params))
}

// Shape is what is known of the *_params_t that a hook was compiled with.
type Shape struct {
	// Name is that of the C function. If it is empty, that is the entry point's own.
	Name string
	// Parameters is their number, or zero if that is not known.
	Parameters int
}

func (s Shape) fits(f ur.Function, form Form) bool {
	signature := &signatures[form]
	return signature.function != 0 && signature.name == s.nameFor(f) && (s.Parameters == 0 || s.Parameters == len(signature.sizes))
}

func (s Shape) nameFor(f ur.Function) string {
	if s.Name != "" {
		return s.Name
	}
	return cName(f)
}

// cName returns an entry point's name in C, which is empty for an extension of urmock's.
func cName(f ur.Function) string {
	if int(f) >= len(signatures) || signatures[f].function != f {
		return ""
	}
	return signatures[f].name
}

// formsByName has the forms that reach Go, the entry points' own first.
var formsByName = sync.OnceValue(func() map[string][]Form {
	forms := map[string][]Form{}
	for form := range Form(len(signatures)) {
		if form.Function() != 0 {
			forms[form.String()] = append(forms[form.String()], form)
		}
	}
	return forms
})

// Forms returns the forms that a hook of this shape can take a call to f in.
func (s Shape) Forms(f ur.Function) []Form {
	return slices.DeleteFunc(slices.Clone(formsByName()[s.nameFor(f)]), func(form Form) bool { return !s.fits(f, form) })
}

// FunctionNamed returns the entry point that a C function of any revision becomes, or zero.
func FunctionNamed(name string) ur.Function {
	if forms := formsByName()[name]; len(forms) > 0 {
		return forms[0].Function()
	}
	return 0
}

// formFor returns the form of a frame that is made for a hook, or zero if there is none. Where
// the shape leaves a choice, the hook's header is taken to be that of the program's loader.
func (s *Server) formFor(f ur.Function, shape Shape) Form {
	forms := shape.Forms(f)
	if len(forms) == 0 {
		return 0
	}
	if possible := s.Revisions(); len(forms) > 1 && len(possible) > 0 {
		for _, form := range possible[0].Forms() {
			if slices.Contains(forms, form) {
				return form
			}
		}
	}
	return forms[0]
}

// Origin is the call from C that a thread is serving. It is zero if that is no call of UR.
type Origin struct {
	Form  Form
	Words unsafe.Pointer
}

// frameFor returns the caller's own frame if that is the one of a call to f, and else zero.
func (o Origin) frameFor(f ur.Function, shape Shape) Frame {
	// A frame that is answered by several calls stands for none of them.
	if !shape.fits(f, o.Form) || o.Form.trait().isSeveral {
		return Frame{}
	}
	return Frame{o.Form, unsafe.Slice((*word)(o.Words), o.Form.Words())}
}
