package exec

import (
	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/spirv/alu"
	"github.com/urmock/urmock/internal/spirv/ir"
)

func (m *machine) atomic(in *instruction) {
	m.define(in.d, m.Lockstep)
	plain := in.access.Update == ir.Modify && m.Lockstep && !m.Traits.Acquires && m.addressed(in) && !m.undefined(in.args[4])
	m.eachAccess(in, plain, func(v *check.Vector) {
		m.group.Modify(v, m.wholeRow(in.args[4]), m.wholeRow(in.d), in.Once, in.Constant)
	}, func(lane int) { m.atomicLane(in, lane) })
}

func (m *machine) atomicLane(in *instruction, lane int) {
	var a check.Access
	if m.file[in.d.slot(lane)] = 0; !m.access(&a, in, lane) {
		return
	}
	m.r.steps += 2 * slowSteps
	update := in.access.Update
	semantics := m.get(in.args[3], lane)
	op := check.Atomic{Size: in.access.Size, Order: ir.OrderOf(semantics), Confined: semantics&ir.Confined != 0, Overwrites: update == ir.Exchange}
	if op.FailsRelaxed = semantics&ir.FailsRelaxed != 0; m.atomicsOrder {
		op.Order, op.Confined, op.FailsRelaxed = check.AcquireRelease, false, false
	}
	if update != ir.Observe {
		operand := m.get(in.args[4], lane)
		m.defined(in.args[4], lane, in.site, "is stored by an atomic")
		op.Update = func(old uint64) (uint64, bool) {
			if update == ir.Modify {
				return in.Combine(old, operand), true
			}
			return operand, update == ir.Exchange || old == m.get(in.args[5], lane)
		}
	}
	old, undefined, changed := m.group.Atomic(a, &op)
	m.file[in.d.slot(lane)], m.changed = old, m.changed || changed
	switch {
	case undefined == nil:
	case update == ir.Modify && a.Object.Space == check.Global:
		m.group.Uninitialized(lane, in.site, "is updated by an atomic", undefined)
	default:
		m.setShadow(in.d, lane, shadow{alu.Mask(in.value.Bits), undefined})
	}
}

func (m *machine) fence(in *instruction, lane int) {
	semantics := m.get(in.x, lane)
	order := ir.OrderOf(semantics)
	if order == check.Relaxed && m.kernel.entry.Language == spirv.OpenCLC1 {
		order = check.AcquireRelease
	}
	m.group.MemoryFence(lane, order, ir.FenceOf(semantics))
}
