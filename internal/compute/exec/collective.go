package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/memory"
)

// eachScope visits the lanes of the work-group, or of each sub-group that has an active lane.
func (m *machine) eachScope(scope ir.Scope, visit func(members span)) {
	for lane := m.active.firstIn(0); lane < m.lanes; {
		members := m.scopeLanes(scope, lane)
		visit(members)
		lane = m.active.firstIn(members.hi)
	}
}

func (m *machine) barrier(in *instruction) {
	scope := in.value.Gate()
	m.eachScope(scope, func(members span) {
		fence := ir.FenceOf(m.get(in.x, m.active.firstIn(members.lo)))
		if scope == ir.WorkGroup {
			m.group.Barrier(fence)
		} else {
			m.group.SubGroupBarrier(members.lo/int(m.r.launch.SubGroupSize), fence)
		}
	})
	m.flush()
}

func (m *machine) collective(in *instruction) {
	g, _ := in.value.Detail.(*ir.CollectiveOp)
	m.define(in.d, m.Lockstep)
	m.eachScope(g.Scope, func(members span) {
		switch {
		case g.Pattern >= ir.Shuffle:
			m.shuffle(in, g, members)
		case g.Cluster == 0:
			m.scanLanes(in, g, members)
		default:
			for lo := members.lo; lo < members.hi; lo += g.Cluster {
				m.scanLanes(in, g, span{lo, min(members.hi, lo+g.Cluster)})
			}
		}
	})
	switch {
	case !g.Orders:
	case g.Scope == ir.WorkGroup:
		m.group.Barrier(check.GlobalFence | check.LocalFence)
	default:
		m.meet(g.Cluster)
	}
}

// meet synchronises the active lanes of each sub-group or, if cluster is not 0, of each
// cluster of that many lanes.
func (m *machine) meet(cluster int) {
	for lanes := m.activeLanes(); len(lanes) > 0; {
		members := m.scopeLanes(ir.SubGroup, lanes[0])
		if cluster != 0 {
			members.hi = min(members.hi, lanes[0]-(lanes[0]-members.lo)%cluster+cluster)
		}
		n, _ := slices.BinarySearch(lanes, members.hi)
		m.group.Meet(lanes[:n])
		lanes = lanes[n:]
	}
}

func (m *machine) set(r register, lane int, value uint64, s shadow) {
	m.file[r.slot(lane)] = value
	if s.bits != 0 {
		m.setShadow(r, lane, s)
	}
}

// shuffle executes a shuffle or broadcast. A lane whose source lane is inactive gets an
// undefined value, which is a fault only if it is used.
func (m *machine) shuffle(in *instruction, g *ir.CollectiveOp, members span) {
	first, absent := m.active.firstIn(members.lo), m.active.firstOut(members.lo)
	// A lane that is polling may yet arrive.
	diverged := g.NeedsAll && absent < members.hi && len(m.polling) == 0
	if diverged {
		m.group.Divergence("sub-group shuffle", first, in.site, absent)
	}
	for lane := first; lane < members.hi; lane++ {
		if !m.active.has(lane) {
			continue
		}
		member, s := uint64(first-members.lo), shadow{}
		if g.Pattern == ir.Shuffle {
			member, s = m.get(in.y, lane), m.shadow(in.y, lane)
		}
		switch source := members.lo + int(member); {
		case s.bits != 0:
			m.set(in.d, lane, 0, shadow{alu.Mask(in.value.Bits), s.origin})
		case member < uint64(members.hi-members.lo) && m.active.has(source):
			m.set(in.d, lane, m.get(in.x, source), m.shadow(in.x, source))
		case diverged: // That finding is the cause, so the value gets no second one.
			m.set(in.d, lane, 0, shadow{})
		default:
			if m.absent == nil {
				m.absent = &memory.Origin{Owner: memory.Label("a work-item that took no part in a shuffle or broadcast")}
			}
			m.set(in.d, lane, 0, shadow{alu.Mask(in.value.Bits), m.absent})
		}
	}
}

func (m *machine) scanLanes(in *instruction, g *ir.CollectiveOp, members span) {
	total, totalShadow, first := g.Identity, shadow{}, true
	for lane := members.lo; lane < members.hi; lane++ {
		if !m.active.has(lane) {
			continue
		}
		if g.Pattern == ir.ExclusiveScan {
			m.set(in.d, lane, total, totalShadow)
		}
		if x := m.get(in.x, lane); first {
			total, first = x, false
		} else {
			total = in.Combine(total, x)
		}
		if s := m.shadow(in.x, lane); s.bits != 0 {
			totalShadow = shadow{alu.Mask(in.value.Bits), m.variant(s.origin, true)}
		}
		if g.Pattern == ir.InclusiveScan {
			m.set(in.d, lane, total, totalShadow)
		}
	}
	for lane := members.lo; g.Pattern == ir.Reduce && lane < members.hi; lane++ {
		if m.active.has(lane) {
			m.set(in.d, lane, total, totalShadow)
		}
	}
}
