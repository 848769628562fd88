package abi

import (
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

	// The rest is for [Server.Show]. Export returns a C function and user data that stand for a
	// callback, and Revisions those that the program's loader may be of, if it has one.
	Export    func(Callback) (fn, data uintptr)
	Revisions func() Revisions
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
	return ur.ResultOf(cabi.Guard(f, s.Report, func() error {
		c, p := frameAt(form, words), f.NewParams()
		x, err := s.toGo(c, p)
		if err != nil {
			return err
		}
		err = s.answer(c, p)
		x.Returning = true
		if hasOutputs(f, err) {
			c.convert(x, p)
		}
		return err
	}))
}

// toGo checks a frame and converts its inputs.
func (s *Server) toGo(c frame, p ur.Params) (*cabi.Codec, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	x := &cabi.Codec{Peer: s}
	c.convert(x, p)
	return x, x.Err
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
