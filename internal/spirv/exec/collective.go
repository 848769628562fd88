package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/spirv/alu"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// eachParty visits the work-group, or each sub-group that has an active lane.
func (m *machine) eachParty(scope ir.Scope, visit func(party span)) {
	for lane := m.active.firstIn(0); lane < m.lanes; {
		party := m.party(scope, lane)
		visit(party)
		lane = m.active.firstIn(party.hi)
	}
}

func (m *machine) barrier(in *instruction) {
	scope := in.value.Gate()
	m.eachParty(scope, func(party span) {
		fence := ir.FenceOf(m.get(in.x, m.active.firstIn(party.lo)))
		if scope == ir.WorkGroup {
			m.group.Barrier(fence)
		} else {
			m.group.SubGroupBarrier(party.lo/int(m.r.launch.SubGroupSize), fence)
		}
	})
	m.flush()
}

func (m *machine) collective(in *instruction) {
	g, _ := in.value.Detail.(*ir.Gathering)
	m.define(in.d, m.Lockstep)
	m.eachParty(g.Scope, func(party span) {
		switch {
		case g.Pattern >= ir.Shuffle:
			m.shuffle(in, g, party)
		case g.Cluster == 0:
			m.scanLanes(in, g, party)
		default:
			for lo := party.lo; lo < party.hi; lo += g.Cluster {
				m.scanLanes(in, g, span{lo, min(party.hi, lo+g.Cluster)})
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

// meet orders the active lanes of each sub-group, or of each of its clusters of a size.
func (m *machine) meet(cluster int) {
	for lanes := m.running(); len(lanes) > 0; {
		party := m.party(ir.SubGroup, lanes[0])
		if cluster != 0 {
			party.hi = min(party.hi, lanes[0]-(lanes[0]-party.lo)%cluster+cluster)
		}
		n, _ := slices.BinarySearch(lanes, party.hi)
		m.group.Meet(lanes[:n])
		lanes = lanes[n:]
	}
}

func (m *machine) set(r register, lane int, value uint64, s shadow) {
	if m.file[r.slot(lane)] = value; s.bits != 0 {
		m.setShadow(r, lane, s)
	}
}

// shuffle gives a lane whose source is absent an undefined value. That is no
// fault until it is used.
func (m *machine) shuffle(in *instruction, g *ir.Gathering, party span) {
	first := m.active.firstIn(party.lo)
	for lane := first; lane < party.hi; lane++ {
		if !m.active.has(lane) {
			continue
		}
		member, s := uint64(first-party.lo), shadow{}
		if g.Pattern == ir.Shuffle {
			member, s = m.get(in.y, lane), m.shadow(in.y, lane)
		}
		switch source := party.lo + int(member); {
		case s.bits != 0:
			m.set(in.d, lane, 0, shadow{alu.Mask(in.value.Bits), s.origin})
		case member < uint64(party.hi-party.lo) && m.active.has(source):
			m.set(in.d, lane, m.get(in.x, source), m.shadow(in.x, source))
		default:
			if m.absent == nil {
				m.absent = &memory.Origin{Owner: memory.Label("a work-item that took no part in a shuffle or broadcast")}
			}
			m.set(in.d, lane, 0, shadow{alu.Mask(in.value.Bits), m.absent})
		}
	}
}

func (m *machine) scanLanes(in *instruction, g *ir.Gathering, party span) {
	total, spoilt, first := g.Identity, shadow{}, true
	for lane := party.lo; lane < party.hi; lane++ {
		if !m.active.has(lane) {
			continue
		}
		if g.Pattern == ir.ExclusiveScan {
			m.set(in.d, lane, total, spoilt)
		}
		if x := m.get(in.x, lane); first {
			total, first = x, false
		} else {
			total = in.Combine(total, x)
		}
		if s := m.shadow(in.x, lane); s.bits != 0 {
			spoilt = shadow{alu.Mask(in.value.Bits), m.variant(s.origin, true)}
		}
		if g.Pattern == ir.InclusiveScan {
			m.set(in.d, lane, total, spoilt)
		}
	}
	for lane := party.lo; g.Pattern == ir.Reduce && lane < party.hi; lane++ {
		if m.active.has(lane) {
			m.set(in.d, lane, total, spoilt)
		}
	}
}
