package exec

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/spirv/ir"
)

func (r *run) noteLifetime(s *ir.Storage, address uint64) {
	if s.Call == nil {
		return
	}
	if r.mortal == nil {
		r.mortal = map[uint64]*ir.Storage{}
	}
	r.mortal[address] = s
}

// gone reports whether an object is a variable of a call that an instruction is
// not inside. Each inlined call has variables of its own, so the answer never changes.
func (r *run) gone(in *instruction, o *check.Object) bool {
	if o.Space != check.Private {
		return false
	}
	s := r.mortal[o.Base]
	return s != nil && s.GoneAt(in.value.Place)
}

// alive reports whether an access is to an object that is not gone. If it is, that is a finding.
func (m *machine) alive(in *instruction, a *check.Access) bool {
	o := a.Object
	if !m.r.gone(in, o) {
		return true
	}
	m.group.Fault(finding.UseAfterFree, a.Lane, in.site, func() string {
		return fmt.Sprintf("%s is used after its function has returned", o.Name())
	})
	return false
}
