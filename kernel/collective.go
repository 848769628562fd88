package kernel

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
)

// Group is a work-group or a sub-group, as one of its work-items sees it.
//
// Every member must reach the same call of a barrier or a collective, such as
// [Reduce]. A work-group's collectives order memory as its barrier does; a
// sub-group's order nothing.
type Group struct {
	item *Item
	span int // the size of a full group; the last sub-group may be smaller
	sub  bool
}

// ID returns a sub-group's number in its work-group, or a work-group's linear id.
func (g Group) ID() int {
	if g.sub {
		return g.item.lane / g.span
	}
	return int(g.item.group.linear)
}

// Count returns the number of sub-groups in the work-group, or of work-groups in
// the launch.
func (g Group) Count() int {
	if g.sub {
		return (g.item.run.groupSize + g.span - 1) / g.span
	}
	return int(g.item.run.groups)
}

// Size returns the number of members.
func (g Group) Size() int { return min(g.span, g.item.run.groupSize-g.first()) }

// LocalID returns the work-item's place among the members, from 0.
func (g Group) LocalID() int { return g.item.lane % g.span }

func (g Group) first() int { return g.item.lane - g.LocalID() }

// Barrier waits for all members, and orders their accesses to memory.
func (g Group) Barrier() { g.item.meet(g, check.LocalFence|check.GlobalFence, 0) }

func (g Group) collectiveFence() check.Fence {
	if g.sub {
		return 0
	}
	return check.LocalFence | check.GlobalFence
}

// Shuffle returns the value of the member with the local id from, which may
// differ from member to member.
func Shuffle[T Number](g Group, value T, from int) T {
	return pick[T](g, g.item.meet(g, g.collectiveFence(), toBits(value)), from)
}

// Broadcast returns the value of the member with the local id from, which must be
// the same for all members.
func Broadcast[T Number](g Group, value T, from int) T {
	it := g.item
	m := it.meet(g, g.collectiveFence(), toBits(value))
	if !m.asked {
		m.asked, m.asker, m.from = true, it.lane, from
	} else if from != m.from {
		it.group.Disagreement("broadcast", m.asker, m.site, it.lane)
	}
	return pick[T](g, m, from)
}

func pick[T Number](g Group, m *meeting, from int) T {
	if from < 0 || from >= len(m.values) {
		g.item.group.Fault(finding.OutOfBounds, g.item.lane, m.site, func() string {
			return fmt.Sprintf("a value is taken from member %d of a group of %d", from, len(m.values))
		})
		return 0
	}
	return fromBits[T](m.values[from])
}

// Reduce combines the values of all members, in the order of their local ids.
func Reduce[T Number](g Group, value T, combine func(a, b T) T) T {
	totals := scan(g.item.meet(g, g.collectiveFence(), toBits(value)), combine)
	return fromBits[T](totals[len(totals)-1])
}

// Scan combines the values of the members up to and including this one.
func Scan[T Number](g Group, value T, combine func(a, b T) T) T {
	return fromBits[T](scan(g.item.meet(g, g.collectiveFence(), toBits(value)), combine)[g.LocalID()])
}

// Sum adds two numbers, for [Reduce] and [Scan].
func Sum[T Number](a, b T) T { return a + b }

// scan returns a meeting's running totals. The first member to call it computes them.
func scan[T Number](m *meeting, combine func(a, b T) T) []uint64 {
	if !m.asked {
		m.asked = true
		for i := 1; i < len(m.values); i++ {
			m.values[i] = toBits(combine(fromBits[T](m.values[i-1]), fromBits[T](m.values[i])))
		}
	}
	return m.values
}
