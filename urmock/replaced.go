package urmock

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// replacedCalls remembers the calls that the back end never saw. A replaced release looks like
// a leak and a replaced wait like a race, so a finding about an object names the hooks that
// replaced calls on it.
type replacedCalls struct {
	mu sync.Mutex
	// byObject is keyed by the names that findings use.
	byObject recent[string, []replacedCall]
}

type replacedCall struct {
	function ur.Function
	role     ur.Role
	hook     callbacks.Origin
}

func (o owner) Replaced(params any, hook callbacks.Origin) {
	p := params.(ur.Params)
	if _, isQuery := p.(ur.QueryParams); isQuery {
		return
	}
	function := p.Function()
	for field, h := range ur.Handles(p) {
		o.mock.replaced.add(h, replacedCall{function, field.Role, hook})
		if field.Role.IsOutput() {
			o.mock.adopt(h)
		}
	}
	for field, value := range ur.Fields(p) {
		if h := o.mock.allocationIn(value); h != 0 {
			o.mock.replaced.add(h, replacedCall{function, field.Role, hook})
		}
	}
}

// allocationIn returns the allocation behind a field that is a pointer, if the back
// end knows it, or else null.
func (m *Mock) allocationIn(field reflect.Value) handles.Handle {
	if field.Type() != reflect.TypeFor[ur.Ptr]() {
		return 0
	}
	ptr, _ := reflect.TypeAssert[ur.Ptr](field)
	if machine := m.Inspect(); machine != nil {
		return machine.Allocation(ptr)
	}
	if b, ok := m.backend.(*dummy.Backend); ok {
		return b.Allocation(ptr)
	}
	return 0
}

func (r *replacedCalls) add(h handles.Handle, call replacedCall) {
	name := h.String()
	r.mu.Lock()
	defer r.mu.Unlock()
	if calls, _ := r.byObject.get(name); !slices.Contains(calls, call) {
		r.byObject.put(name, append(calls, call))
	}
}

// explain returns a note for each replaced call that may have caused f.
func (r *replacedCalls) explain(f finding.Finding) (notes []finding.Note) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byObject.newer == nil {
		return nil
	}
	for _, name := range slices.Sorted(slices.Values(f.Objects)) {
		calls, _ := r.byObject.get(name)
		for _, call := range calls {
			if call.mayCause(f.Kind) {
				what := fmt.Sprintf("%v on %s was answered in place of the back end by the replace hook added", call.function, name)
				notes = misuse.At(notes, what, handles.SiteOf(call.hook[:]))
			}
		}
	}
	return notes
}

func (c replacedCall) mayCause(kind finding.Kind) bool {
	switch kind {
	case finding.Leak:
		return c.role == ur.RoleRelease
	case finding.UseAfterFree, finding.DoubleFree, finding.WrongHandle:
		return c.role == ur.RoleRetain || c.role == ur.RoleNew
	default:
		return c.role != ur.RoleRetain && c.role != ur.RoleRelease
	}
}
