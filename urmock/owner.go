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
	o.mock.Report(misuse.Phrasef("%v %s", fn, what).Finding(kind, misuse.At(nil, "it was called", handles.Stack())))
}
