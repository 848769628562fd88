package exec

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

// noteLifetime ties a variable to the call that it belongs to, if any. The calls of a recursive
// function are told apart by their places on the stack.
func (r *run) noteLifetime(s *ir.Storage, address uint64) {
	if place := s.OnStack; place != nil {
		r.checker.PutOnStack(address, check.StackPlace{Stack: r.variables[place.Stack], Offset: place.Offset, HasGenerations: place.HasGenerations})
	}
	if s.Call == nil {
		return
	}
	if r.callVariables == nil {
		r.callVariables = map[uint64]*ir.Storage{}
	}
	r.callVariables[address] = s
}

// outOfScope reports whether an object is a local variable of a call that the instruction is
// not inside. Each inlined call has its own variables, so the answer for an instruction never
// changes.
func (r *run) outOfScope(in *instruction, o *check.Object) bool {
	if o.Space != check.Private {
		return false
	}
	s := r.callVariables[o.Base]
	return s != nil && s.OutOfScopeAt(in.value.Place)
}

// checkLifetime reports a finding, and returns false, if an access is to a variable whose
// function has returned.
func (m *machine) checkLifetime(in *instruction, a *check.Access) bool {
	o := a.Object
	if !m.r.outOfScope(in, o) && !o.HasReturned(a.Lane) {
		return true
	}
	m.group.Fault(finding.UseAfterFree, a.Lane, in.site, func() string {
		return fmt.Sprintf("%s is used after its function has returned", o.Name())
	})
	return false
}

// forget makes a variable uninitialised, at the start or the end of its life.
func (m *machine) forget(in *instruction) {
	o := m.group.Find(m.get(in.x, m.firstLane()))
	m.r.steps += o.Size / 64 * uint64(m.count)
	for lo := m.firstLane(); lo < m.lanes; {
		hi := m.active.FirstOut(lo)
		m.group.Forget(lo, hi, o)
		lo = m.active.FirstIn(hi)
	}
}
