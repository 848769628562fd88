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
	// Call calls a C function that returns nothing and takes at most three words.
	Call func(fn, a, b, c uintptr)
}

// Address implements [cabi.Peer].
func (s *Server) Address(h handles.Handle, _ handles.Kind) (uintptr, error) {
	return s.Handles.Address(h), nil
}

// Handle implements [cabi.Peer].
func (s *Server) Handle(address uintptr, _ handles.Kind, _ bool) handles.Handle {
	return s.Handles.Handle(address)
}

// Serve makes the call to f whose frame lies at words.
func (s *Server) Serve(f ur.Function, words unsafe.Pointer) ur.Result {
	return ur.ResultOf(cabi.Guard(f, s.Report, func() error {
		c := frameAt(f, words)
		if err := c.check(); err != nil {
			return err
		}
		x, p := &cabi.Codec{Peer: s}, f.NewParams()
		c.convert(x, p)
		if x.Err != nil {
			return x.Err
		}
		var err error
		if query, ok := asksForBinaries(p); ok {
			err = s.scatterBinaries(query)
		} else {
			err = p.Call(s.API)
		}
		x.Returning = true
		if hasOutputs(f, err) {
			c.convert(x, p)
		}
		return err
	}))
}
