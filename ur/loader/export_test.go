package loader

import (
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/ur"
)

// Over returns a library whose driver is api, reached as a C adapter is: the tests of
// everything but the C call itself then need only Go.
func Over(api ur.API, report func(finding.Finding)) *Library {
	return OverRevision("2025.3.2", api, report)
}

// OverRevision is [Over] through the C functions of the named revision.
func OverRevision(revision string, api ur.API, report func(finding.Finding)) *Library {
	server := &abi.Server{
		API: api, Handles: &cabi.Cells{}, Report: report,
		Discard: func(h handles.Handle) { _ = ur.Release(api, h) },
		Parent:  func(handles.Handle) handles.Handle { return 0 },
		Call:    func(fn, a, b, c uintptr) { purego.SyscallN(fn, a, b, c) },
	}
	revisions, _ := abi.Known(revision)
	return &Library{
		functions: functionsOf(revisions),
		enter:     func(form abi.Form, frame []uintptr) ur.Result { return server.Serve(form, unsafe.Pointer(&frame[0])) },
	}
}

// Has reports whether the loader has a function for an entry point.
func (l *Library) Has(f ur.Function) bool { return l.has(f) }
