package exec

import (
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

func jointName(joint ir.Joint) string {
	return [...]string{
		ir.CopyStarted: "group's asynchronous copy", ir.WaitForCopy: "wait for asynchronous copies", ir.BroadcastFrom: "broadcast",
		ir.MatrixOperation: "matrix operation",
	}[joint.Op]
}

// joint executes a call that the active lanes of a work-group or sub-group must make together,
// with the same arguments.
func (m *machine) joint(in *instruction, joint ir.Joint, members span) {
	first := m.active.FirstIn(members.lo)
	for _, arg := range in.args {
		other := m.firstDiffering(arg, first, members.hi)
		if other == members.hi {
			continue
		}
		if joint.Op == ir.SameIteration {
			m.group.Divergence("barrier or collective in the loop iteration", first, in.site, other)
		} else {
			m.group.Disagreement(jointName(joint), first, in.site, other)
		}
		break
	}
	switch joint.Op {
	case ir.CopyStarted:
		m.startCopy(in, joint.Size, span{first, members.hi})
	case ir.WaitForCopy:
		m.group.WaitForCopies(m.event(in, in.x, first))
	}
}

// firstDiffering returns the first active lane below end whose value of r differs from that of
// lane first, or end if there is none.
func (m *machine) firstDiffering(r register, first, end int) int {
	row := m.row(r, span{first, end})
	for i, x := range row {
		if x != row[0] && m.active.Has(first+i) {
			return first + i
		}
	}
	return end
}

// event returns the event in a register, or 0, meaning no event, if the register is undefined.
func (m *machine) event(in *instruction, r register, lane int) uint64 {
	if !m.defined(r, lane, in.site, "is used as an event") {
		return 0
	}
	return m.get(r, lane)
}

func (m *machine) startCopy(in *instruction, size uint64, lanes span) {
	arg := func(i int) uint64 { return m.get(in.args[i], lanes.lo) }
	event := m.event(in, in.args[5], lanes.lo)
	if event == 0 {
		m.lastEvent++
		event = m.lastEvent
	}
	m.group.StartCopy(check.Copy{
		Lane: lanes.lo, Site: in.site, Event: event, Count: arg(4), Size: size,
		To: check.Strided{Address: arg(0), Stride: arg(2)}, From: check.Strided{Address: arg(1), Stride: arg(3)},
	})
	for _, result := range in.results {
		for lane := lanes.lo; lane < lanes.hi; lane++ {
			if m.active.Has(lane) {
				m.set(result.register, lane, event, shadow{})
			}
		}
	}
}
