package exec

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/memory"
)

// eachScope visits the lanes of the work-group, or of each sub-group that has an active lane.
func (m *machine) eachScope(scope ir.Scope, visit func(members span)) {
	if m.count == m.lanes {
		for lo, size := 0, m.scopeLanes(scope, 0).hi; lo < m.lanes; lo += size {
			visit(span{lo, min(m.lanes, lo+size)})
		}
		return
	}
	for lane := m.active.FirstIn(0); lane < m.lanes; {
		members := m.scopeLanes(scope, lane)
		visit(members)
		lane = m.active.FirstIn(members.hi)
	}
}

func (m *machine) barrier(in *instruction) {
	scope := in.value.Gate()
	m.eachScope(scope, func(members span) {
		semantics := m.get(in.x, m.active.FirstIn(members.lo))
		fence, reach := ir.FenceOf(semantics), ir.ReachOf(semantics)
		if scope == ir.WorkGroup {
			m.group.Barrier(fence, reach)
		} else {
			m.group.SubGroupBarrier(members.lo/int(m.r.launch.SubGroupSize), fence, reach)
		}
	})
	m.flush()
}

func (m *machine) collective(in *instruction) {
	g, _ := in.value.Detail.(*ir.CollectiveOp)
	m.define(in.d, m.Lockstep)
	defined := !m.undefined(in.x) && !m.undefined(in.y)
	m.eachScope(g.Scope, func(members span) {
		// Usually every member takes part, with defined values, and then whole rows can be used.
		plain := defined && in.x.varying() && (m.count == m.lanes || m.active.FirstOut(members.lo) >= members.hi)
		if g.Pattern >= ir.Shuffle {
			if !plain || !m.shuffleRow(in, g, members) {
				m.shuffle(in, g, members)
			}
			return
		}
		for lo, size := members.lo, cmp.Or(g.Cluster, m.lanes); lo < members.hi; lo += size {
			cluster := span{lo, min(members.hi, lo+size)}
			if plain {
				m.scanRow(in, g, cluster)
			} else {
				m.scanLanes(in, g, cluster)
			}
		}
	})
	switch {
	case !g.Orders:
	case g.Scope == ir.WorkGroup:
		m.group.Barrier(check.GlobalFence|check.LocalFence, check.ScopeWorkGroup)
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
		n := min(members.hi-lanes[0], len(lanes))
		if lanes[n-1] >= members.hi {
			n, _ = slices.BinarySearch(lanes[:n], members.hi)
		}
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

// shuffleRow is shuffle for members that are all active and have defined operands. It gives up,
// and returns false, if one reads from beyond them.
func (m *machine) shuffleRow(in *instruction, g *ir.CollectiveOp, members span) bool {
	results, values, sources := m.row(in.d, members), m.row(in.x, members), m.row(in.y, members)
	switch {
	case g.Pattern == ir.First:
		fill(results, values[0])
	case !in.y.varying() && sources[0] < uint64(len(values)):
		fill(results, values[sources[0]])
	default:
		results = results[:len(sources)]
		for i, source := range sources {
			if source >= uint64(len(values)) {
				return false
			}
			results[i] = values[source]
		}
	}
	return true
}

// shuffle executes a shuffle or broadcast. A lane whose source lane is inactive gets an
// undefined value, which is a fault only if it is used.
func (m *machine) shuffle(in *instruction, g *ir.CollectiveOp, members span) {
	first, absent := m.active.FirstIn(members.lo), m.active.FirstOut(members.lo)
	// A lane that is polling may yet arrive.
	diverged := g.NeedsAll && absent < members.hi && len(m.polling) == 0
	if diverged {
		m.group.Divergence("sub-group shuffle", first, in.site, absent)
	}
	for lane := first; lane < members.hi; lane++ {
		if !m.active.Has(lane) {
			continue
		}
		member, s := uint64(first-members.lo), shadow{}
		if g.Pattern == ir.Shuffle {
			member, s = m.get(in.y, lane), m.shadow(in.y, lane)
		}
		switch source := members.lo + int(member); {
		case s.bits != 0:
			m.set(in.d, lane, 0, shadow{alu.Mask(in.value.Bits), s.origin})
		case member < uint64(members.hi-members.lo) && m.active.Has(source):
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

// scanRow is scanLanes for members that are all active and have defined operands.
func (m *machine) scanRow(in *instruction, g *ir.CollectiveOp, members span) {
	results := m.row(in.d, members)
	in.Scan(results, m.row(in.x, members))
	switch g.Pattern {
	case ir.Reduce:
		fill(results, results[len(results)-1])
	case ir.ExclusiveScan:
		copy(results[1:], results)
		results[0] = g.Identity
	}
}

func (m *machine) scanLanes(in *instruction, g *ir.CollectiveOp, members span) {
	total, totalShadow, first := g.Identity, shadow{}, true
	for lane := members.lo; lane < members.hi; lane++ {
		if !m.active.Has(lane) {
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
		if m.active.Has(lane) {
			m.set(in.d, lane, total, totalShadow)
		}
	}
}
