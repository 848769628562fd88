// Package zeabi is Level Zero's binding to C: it turns the calls of a loader into calls on
// a [ze.API]. The frames and structs are generated, and are converted by package [cabi]
// and by the converters here, for what only Level Zero has.
package zeabi

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
)

// word is a C argument, handle or void pointer.
type word = uintptr

// Server answers the calls of C code. It is safe for concurrent use.
type Server struct {
	API    ze.API
	Report func(finding.Finding)
	// Call calls a C function that takes one word and returns nothing.
	Call func(fn, data uintptr)
	// Hint is told why a call was refused as unsupported. That is no finding, as programs probe.
	Hint func(reason string)

	// hinted has the reasons that have been given.
	hinted sync.Map
}

// Explain says, once, why an entry point has answered that a feature is unsupported.
func (s *Server) Explain(function, why string) {
	reason := fmt.Sprintf("%s returned %v: %s", function, ze.ErrUnsupportedFeature, why)
	if _, repeated := s.hinted.LoadOrStore(reason, true); !repeated {
		s.Hint(reason)
	}
}

// entry is an entry point.
type entry struct {
	name    string
	frameAt func(words unsafe.Pointer) frame
}

func (e *entry) String() string { return e.name }

// frame is the C arguments of one entry point.
type frame interface {
	// check refuses the arguments that have no form in Go, such as a null output.
	check() error
	serve(s *Server) error
}

// Serve makes the call to the numbered entry point whose frame lies at words.
func (s *Server) Serve(number uint32, words unsafe.Pointer) ze.Result {
	e := &entries[number]
	err := cabi.Guard(e, s.Report, func() error {
		c := e.frameAt(words)
		if err := c.check(); err != nil {
			return err
		}
		return c.serve(s)
	})
	if refused, ok := errors.AsType[unsupportedExtensionError](err); ok {
		s.Explain(e.name, refused.Error())
	}
	return ze.ResultOf(err)
}
