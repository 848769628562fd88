package urmock

import (
	"fmt"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// owner implements the methods that the hub needs, which keeps them out of Mock's method set.
type owner struct{ mock *Mock }

var _ callbacks.Referee = owner{}

func (o owner) Closed(params any) error {
	fn := subjectOf(params)
	o.reportCall(finding.UseAfterFree, fn, "was called after the mock was closed")
	return fmt.Errorf("%v: %w", fn, ErrClosed)
}

func (o owner) Stuck(params any) error {
	fn := subjectOf(params)
	o.reportCall(finding.Deadlock, fn, "is held at a gate that nothing opens")
	return fmt.Errorf("%v: held at a gate that nothing opens: %w", fn, ur.ErrDeviceLost)
}

// subjectOf returns the entry point or the mark that is passing through its hooks.
func subjectOf(params any) fmt.Stringer {
	if name, isMark := params.(mark); isMark {
		return name
	}
	return params.(ur.Params).Function()
}

func (o owner) reportCall(kind finding.Kind, fn fmt.Stringer, what string) {
	o.mock.Report(misuse.Phrasef("%v %s", fn, what).Finding(kind, misuse.At(nil, "it was called", handles.Stack())))
}
