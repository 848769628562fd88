package exec

import (
	"encoding/binary"
	"slices"

	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/spirv/ir"
)

const eventSize = 8

func jointName(joint ir.Joint) string {
	return [...]string{
		ir.CopyStarted: "group's asynchronous copy", ir.WaitForCopy: "wait for asynchronous copies", ir.BroadcastFrom: "broadcast",
	}[joint.Op]
}

// joint runs a call that the active lanes of a party make together.
func (m *machine) joint(in *instruction, joint ir.Joint, party span) {
	first := m.active.firstIn(party.lo)
	agreed := m.operands(nil, in, joint, first)
	var own []uint64
	for lane := first + 1; lane < party.hi; lane++ {
		if !m.active.has(lane) {
			continue
		}
		if own = m.operands(own[:0], in, joint, lane); !slices.Equal(own, agreed) {
			m.group.Disagreement(jointName(joint), first, in.site, lane)
			break
		}
	}
	switch joint.Op {
	case ir.CopyStarted:
		m.startCopy(in, party, check.Copy{
			Lane: first, Site: in.site, Count: agreed[4], Size: joint.Size, Event: agreed[5],
			To: check.Strided{Address: agreed[0], Stride: agreed[2]}, From: check.Strided{Address: agreed[1], Stride: agreed[3]},
		})
	case ir.WaitForCopy:
		for _, event := range agreed {
			m.group.WaitForCopies(event)
		}
	}
}

// operands appends what a lane must have in common with the others.
func (m *machine) operands(list []uint64, in *instruction, joint ir.Joint, lane int) []uint64 {
	if joint.Op == ir.WaitForCopy {
		return m.events(list, in, lane)
	}
	for _, arg := range in.args {
		list = append(list, m.get(arg, lane))
	}
	return list
}

// events appends those that a lane waits for.
func (m *machine) events(list []uint64, in *instruction, lane int) []uint64 {
	address := m.get(in.y, lane)
	a := check.Access{Lane: lane, Site: in.site, Object: m.group.Find(address), Address: address}
	data, origins := m.scratch(eventSize)
	for n := m.get(in.x, lane); n > 0 && m.group.Allows(a, check.Read, eventSize); n-- {
		if m.group.Read(a, data, origins) {
			i := slices.IndexFunc(origins, func(origin *memory.Origin) bool { return origin != nil })
			m.group.Uninitialized(lane, in.site, "is waited for as an event", origins[i])
		}
		list, a.Address = append(list, binary.LittleEndian.Uint64(data)), a.Address+eventSize
		m.r.steps++
	}
	return list
}

func (m *machine) startCopy(in *instruction, party span, c check.Copy) {
	if !m.defined(in.args[5], c.Lane, in.site, "is used as an event") || c.Event == 0 {
		m.lastEvent++
		c.Event = m.lastEvent
	}
	m.group.StartCopy(c)
	for lane := party.lo; lane < party.hi; lane++ {
		if m.active.has(lane) {
			m.deliver(in, lane, []uint64{c.Event}, shadow{})
		}
	}
}
