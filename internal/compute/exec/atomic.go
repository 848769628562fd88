package exec

import (
	"math/rand/v2"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

// The indices of an atomic's arguments that follow its address.
const semanticsArg, operandArg, comparatorArg = 3, 4, 5

func (m *machine) atomic(in *instruction) {
	m.define(in.d, m.Lockstep)
	update := in.access.Update
	defined := !in.args[semanticsArg].varying() && m.addressDefined(in) && (update == ir.Observe || !m.undefined(in.args[operandArg]))
	if in.update != nil && m.group.InTrial() {
		m.postpone(in, defined)
		return
	}
	op := check.Atomic{Size: in.access.Size, Overwrites: update == ir.Exchange, Awaited: in.access.Awaited}
	switch f := m.file; update {
	case ir.Modify:
		op.Update = func(lane int, old uint64) (uint64, bool) {
			return in.Combine(old, f[in.args[operandArg].slot(lane)]), true
		}
	case ir.Exchange:
		op.Update = func(lane int, _ uint64) (uint64, bool) { return f[in.args[operandArg].slot(lane)], true }
	case ir.CompareExchange:
		op.Update = func(lane int, old uint64) (uint64, bool) {
			return f[in.args[operandArg].slot(lane)], old == f[in.args[comparatorArg].slot(lane)]
		}
	}
	m.eachAccess(in, m.contenders(), defined, func(v *check.Vector) {
		if len(v.Lanes) > 0 {
			m.setOrder(&op, in, v.Lanes[0])
		}
		if update == ir.Modify && m.Lockstep {
			m.group.Modify(v, &op, m.wholeRow(in.args[operandArg]), m.wholeRow(in.d), in.Once, in.Constant)
		}
		if n := len(v.Lanes); n > 0 {
			m.changed = m.group.Atomics(v, &op, m.wholeRow(in.d)) || m.changed
			m.r.steps += 2 * slowSteps * uint64(n-len(v.Lanes))
		}
	}, func(lane int) { m.atomicLane(&op, in, lane) })
}

// contenders returns the active lanes in the order in which they perform an atomic. In a kernel
// without races, nothing else shows the order of the work-items in a group.
func (m *machine) contenders() []int {
	if m.r.launch.GroupOrder == nil {
		return m.activeLanes()
	}
	m.shuffled = append(m.shuffled[:0], m.activeLanes()...)
	lanes := m.shuffled
	rand.New(&m.random).Shuffle(len(lanes), func(i, j int) { lanes[i], lanes[j] = lanes[j], lanes[i] })
	return lanes
}

// noteRelaxed looks for a relaxed atomic that seems to be a signal between work-items. A load,
// a store or an exchange is more likely to be one than arithmetic is.
func (g *generator) noteRelaxed(in *instruction) {
	semantics := in.value.Args[semanticsArg]
	if !g.Signals || g.atomicsOrder || semantics.Op != ir.Const || ir.OrderOf(semantics.Imm) != check.Relaxed {
		return
	}
	if g.Traits.RelaxedSignal == 0 || in.access.Update != ir.Modify {
		g.Traits.RelaxedSignal = in.site
	}
}

// noteFence remembers a fence, for the report of a race that its scope is too narrow to prevent.
func (g *generator) noteFence(in *instruction) {
	if semantics := in.value.Args[0]; semantics.Op == ir.Const {
		g.Traits.Fences[ir.ScopeOf(semantics.Imm)] = in.site
	}
}

func (m *machine) setOrder(op *check.Atomic, in *instruction, lane int) {
	semantics := m.get(in.args[semanticsArg], lane)
	op.SystemWide = semantics&ir.SystemWide != 0
	if m.atomicsOrder {
		op.Order = check.AcquireRelease
		return
	}
	op.Order, op.Scope, op.FailsRelaxed = ir.OrderOf(semantics), ir.ScopeOf(semantics), semantics&ir.FailsRelaxed != 0
}

func (m *machine) atomicLane(op *check.Atomic, in *instruction, lane int) {
	var a check.Access
	m.file[in.d.slot(lane)] = 0
	if !m.access(&a, in, lane) {
		return
	}
	m.r.steps += 2 * slowSteps
	update := in.access.Update
	if update != ir.Observe {
		m.defined(in.args[operandArg], lane, in.site, "is stored by an atomic")
	}
	m.setOrder(op, in, lane)
	old, undefined, changed := m.group.Atomic(a, op)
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
	if order == check.Relaxed && m.kernel.rules.AtomicsOrder {
		order = check.AcquireRelease
	}
	m.group.MemoryFence(lane, order, ir.FenceOf(semantics), ir.ReachOf(semantics))
}
