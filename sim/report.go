package sim

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/graph"
	"github.com/urmock/urmock/internal/misuse"
)

// label names a call that is no entry point.
type label string

func (l label) String() string { return string(l) }

// reportCall reports a misuse by the call in progress.
func (m *Machine) reportCall(kind finding.Kind, what fmt.Stringer, notes []finding.Note, format string, args ...any) {
	m.config.Report(finding.Finding{
		Kind:    kind,
		Message: what.String() + ": " + fmt.Sprintf(format, args...),
		Notes:   append(misuse.At(nil, "it was called", handles.Stack()), notes...),
	})
}

// history says where an object was made and, if it was, released.
func history(o *handles.Object) []finding.Note {
	made, released := o.Sites()
	return misuse.History(o.Handle(), made, released)
}

// call is a call that may block.
type call struct {
	what fmt.Stringer
	site handles.Site
}

// Blocking notes where the call was made.
func (c call) Blocking() graph.Waiter { return call{c.what, handles.Stack()} }

func (m *Machine) reportDeadlock(graph.Stall) {}

// inKernel reports whether its caller was called by a Go kernel or a subscriber.
func inKernel() bool {
	pcs := make([]uintptr, 1024)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		// A work-item that meets a barrier has a stack of its own.
		if strings.Contains(frame.Function, "/urmock/kernel.") || strings.HasSuffix(frame.Function, "/urmock/sim.(*command).Run") {
			return true
		}
	}
	return false
}
