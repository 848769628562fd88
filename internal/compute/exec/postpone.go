package exec

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

// postponable returns the form of an atomic that the parts of a split launch can leave until they
// end, or nil if its result or its order could show before then.
func (c *code) postponable(in *instruction, uses []int32) *check.Update {
	semantics := in.value.Args[semanticsArg]
	if in.access.Update != ir.Modify || uses[in.value.ID] > 0 || c.Traits.Acquires || c.Lanes == 1 ||
		semantics.Op != ir.Const || ir.ScopeOf(semantics.Imm) != check.ScopeDevice {
		return nil
	}
	update := &check.Update{Size: in.access.Size, Apply: in.Combine, SystemWide: semantics.Imm&ir.SystemWide != 0}
	switch in.access.Combine.Code {
	case alu.Add, alu.Sub:
		mask := alu.Mask(in.access.Combine.Bits)
		update.Merge = func(first, second uint64) uint64 { return (first + second) & mask }
	case alu.And, alu.Or, alu.Xor, alu.UMin, alu.UMax, alu.SMin, alu.SMax:
		update.Merge = in.Combine
	}
	return update
}

// postpone is [machine.atomic] in a part of a launch.
func (m *machine) postpone(in *instruction, defined bool) {
	if !defined {
		m.group.Spoil()
		return
	}
	m.r.postponed += uint64(m.count)
	v := m.vectorOf(in)
	for lanes := m.contenders(); len(lanes) > 0; lanes = lanes[len(v.Lanes):] {
		v.Object = m.rootObject(in, m.get(in.x, lanes[0]))
		v.Lanes = lanes[:m.sameObject(v.Object, in.x, lanes)]
		m.group.Postpone(v, in.update, m.wholeRow(in.args[operandArg]))
	}
}
