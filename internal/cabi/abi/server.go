package abi

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// Server answers the calls of C code. It is safe for concurrent use.
type Server struct {
	API     ur.API
	Handles *cabi.Cells
	Report  func(finding.Finding)
	// Discard drops the reference, if any, of a handle that an enumeration returned
	// and its caller had no room for.
	Discard func(handles.Handle)
	// Parent returns the object that a handle's belongs to, or the null handle.
	Parent func(handles.Handle) handles.Handle
	// Call calls a C function that returns nothing and takes at most three words.
	Call func(fn, a, b, c uintptr)

	// Revisions returns those that the program's loader may be of, if it has one.
	Revisions func() Revisions
	// Export is for [Server.Show]. It returns a C function and user data that stand for a callback.
	Export func(Callback) (fn, data uintptr)
}

// Address implements [cabi.Peer].
func (s *Server) Address(h handles.Handle, _ handles.Kind) (uintptr, error) {
	return s.Handles.Address(h), nil
}

// Handle implements [cabi.Peer].
func (s *Server) Handle(address uintptr, _ handles.Kind, _ bool) handles.Handle {
	return s.Handles.Handle(address)
}

// Serve makes a call whose frame lies at words.
func (s *Server) Serve(form Form, words unsafe.Pointer) ur.Result {
	f := form.Function()
	if f == 0 {
		return signatures[form].result
	}
	call := takeServing(form)
	err := cabi.Guard(f, s.Report, func() error {
		c := frameAt(form, words)
		if err := s.toGo(c, call); err != nil {
			return err
		}
		err := s.answer(c, call.params)
		call.codec.Returning = true
		if hasOutputs(f, err) {
			c.convert(&call.codec, call.params)
		}
		return err
	})
	if err != nil {
		return ur.ResultOf(err)
	}
	call.putBack(form)
	return ur.Success
}

// serving is the Go side of a call from C.
type serving struct {
	codec  cabi.Codec
	params ur.Params
}

// spareServings has, for each form, the servings of calls that have ended. Making one would take
// longer than a short call does. They can be used again because the API is given the parameters
// one by one, and a callback keeps only a [lasting].
var spareServings [len(signatures)]sync.Pool

func takeServing(form Form) *serving {
	if spare, ok := spareServings[form].Get().(*serving); ok {
		return spare
	}
	return &serving{params: form.Function().NewParams()}
}

func (call *serving) putBack(form Form) {
	// A query sets all its parameters, but other calls leave out those that are null.
	if !form.trait().isQuery {
		reflect.ValueOf(call.params).Elem().SetZero()
	}
	spareServings[form].Put(call)
}

// toGo checks a frame and converts its inputs.
func (s *Server) toGo(c frame, call *serving) error {
	if err := c.check(); err != nil {
		return err
	}
	call.codec = cabi.Codec{Peer: s}
	c.convert(&call.codec, call.params)
	return call.codec.Err
}

func (s *Server) answer(c frame, p ur.Params) error {
	if query, ok := asksForBinaries(p); ok {
		return s.scatterBinaries(query)
	}
	if c, ok := c.(answerer); ok {
		return c.answer(s, p)
	}
	return serveCall(s.API, p)
}
