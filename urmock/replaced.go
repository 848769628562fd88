package urmock

import (
	"fmt"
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
	// The keys are the objects' names. When recent is full it becomes older.
	recent, older map[string][]replacedCall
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
	for field, h := range ur.Handles(p) {
		o.replaced.add(h.String(), replacedCall{p.Function(), field.Role, installer})
	}
	for field, value := range ur.Fields(p) {
		if ptr, ok := reflect.TypeAssert[ur.Ptr](value); ok {
			o.replaced.add(o.allocationAt(ptr), replacedCall{p.Function(), field.Role, installer})
		}
	}
}

// allocationAt returns the name of the allocation behind ptr, if the back end knows it.
func (m *Mock) allocationAt(ptr ur.Ptr) string {
	if machine := m.Inspect(); machine != nil {
		location, _ := machine.Locate(ptr)
		return location.Allocation
	}
	if b, ok := m.backend.(*dummy.Backend); ok && b.Allocation(ptr) != 0 {
		return b.Allocation(ptr).String()
	}
	return ""
}

func (r *replacedCalls) add(name string, call replacedCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if name == "" || slices.Contains(r.callsOn(name), call) {
		return
	}
	if r.recent == nil || len(r.recent) == keptReplaced {
		r.older, r.recent = r.recent, map[string][]replacedCall{}
	}
	r.recent[name] = append(r.recent[name], call)
}

func (r *replacedCalls) callsOn(name string) []replacedCall {
	return slices.Concat(r.older[name], r.recent[name])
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
	var notes []finding.Note
	for i, name := range named {
		if slices.Index(named, name) < i {
			continue
		}
		for _, call := range r.callsOn(name) {
			if call.mayCause(f.Kind) {
				what := fmt.Sprintf("%v on %s was answered in place of the back end by the replace hook added", call.function, name)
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
