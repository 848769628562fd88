package urmock

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/misuse"
	"github.com/urmock/urmock/ur"
)

// keptReplaced is about how many objects' replaced calls are remembered.
const keptReplaced = 4096

// replacedCalls remembers the calls that the back end never saw. A swallowed
// release looks like a leak and a swallowed wait like a race, so a finding about
// an object names the hooks that swallowed calls on it.
type replacedCalls struct {
	mu sync.Mutex
	// When recent is full it becomes older.
	recent, older map[handles.Handle][]replacedCall
}

type replacedCall struct {
	function  ur.Function
	role      ur.Role
	installer uintptr
}

func (o owner) Replaced(params any, installer uintptr) {
	p := params.(ur.Params)
	if _, isQuery := p.(ur.QueryParams); isQuery {
		return
	}
	function := p.Function()
	for field, h := range ur.Handles(p) {
		o.replaced.add(h, replacedCall{function, field.Role, installer})
	}
	for field, value := range ur.Fields(p) {
		if h := o.allocationIn(value); h != 0 {
			o.replaced.add(h, replacedCall{function, field.Role, installer})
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
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.recent[h], call) || slices.Contains(r.older[h], call) {
		return
	}
	if r.recent == nil || len(r.recent) == keptReplaced {
		r.older, r.recent = r.recent, map[handles.Handle][]replacedCall{}
	}
	r.recent[h] = append(r.recent[h], call)
}

// objectName finds handles in a finding's text.
var objectName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z-]+#\d+|0x[0-9a-f]+`) })

// explain returns a note for each replaced call that may have caused f.
func (r *replacedCalls) explain(f finding.Finding) []finding.Note {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recent == nil {
		return nil
	}
	named := objectName().FindAllString(f.Error(), -1)
	known := slices.AppendSeq(slices.Collect(maps.Keys(r.older)), maps.Keys(r.recent))
	known = slices.DeleteFunc(known, func(h handles.Handle) bool { return !slices.Contains(named, h.String()) })
	slices.Sort(known)
	var notes []finding.Note
	for _, h := range slices.Compact(known) {
		for _, call := range slices.Concat(r.older[h], r.recent[h]) {
			if call.mayCause(f.Kind) {
				what := fmt.Sprintf("%v on %v was answered in place of the back end by the replace hook added", call.function, h)
				notes = misuse.At(notes, what, handles.SiteAt(call.installer))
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
