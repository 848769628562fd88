package urmock

import (
	"fmt"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/misuse"
	"github.com/urmock/urmock/ur"
)

// The mock, not the back end, notes where handles are made and released. Its
// methods are called by the code under test, so one frame finds the line. They call
// runtime.Callers themselves, as each frame that it must skip costs a tenth more.

// justMade returns the object that h names, if it is not known where that was made.
func (m *Mock) justMade(h handles.Handle) *handles.Object {
	if h == 0 {
		return nil
	}
	o := m.Handles.Find(h)
	if o == nil || o.Pinned() {
		return nil
	}
	if made, _ := o.Sites(); !made.IsZero() {
		return nil
	}
	return o
}

// justReleased returns the object that h names, if it has no references left.
func (m *Mock) justReleased(h handles.Handle) *handles.Object {
	if o := m.Handles.Find(h); o != nil && o.RefCount() == 0 {
		return o
	}
	return nil
}

// refCount returns the references to an object, here or in the native program that
// runs, or why h names no valid one.
func (m *Mock) refCount(h handles.Handle, kind handles.Kind) (int, error) {
	o, err := m.Handles.Lookup(h, kind)
	if err == nil {
		return o.RefCount(), nil
	}
	if program := m.running(); program != nil {
		return program.RefCount(h, kind)
	}
	return 0, err
}

// owner keeps the methods that the hub needs out of Mock's own.
type owner struct{ *Mock }

var _ callbacks.Referee = owner{}

func (o owner) Closed(params any) error {
	fn := params.(ur.Params).Function()
	o.reportCall(finding.UseAfterFree, fn, "was called after the mock was closed")
	return fmt.Errorf("%v: %w", fn, ErrClosed)
}

func (o owner) Stuck(params any) error {
	fn := params.(ur.Params).Function()
	o.reportCall(finding.Deadlock, fn, "is held at a gate that nothing opens")
	return fmt.Errorf("%v: held at a gate that nothing opens: %w", fn, ur.ErrDeviceLost)
}

func (o owner) reportCall(kind finding.Kind, fn ur.Function, what string) {
	o.Report(finding.Finding{
		Kind:    kind,
		Message: fmt.Sprintf("%v %s", fn, what),
		Notes:   misuse.At(nil, "it was called", handles.Stack()),
	})
}
