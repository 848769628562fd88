package exec

import (
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
)

const (
	// batchLanes is how many work-items run as one batch, if their groups are independent. A kernel
	// with much to do gets batches that are widening times as wide, which spreads the cost of
	// dispatching and checking an instruction further.
	batchLanes, widening = 256, 4
	// A kernel has much to do if a launch has manyItems or manyBatches, or its launches have done muchWork.
	manyItems, manyBatches, muchWork = 1 << 18, 1 << 10, 1 << 26
	// maxJoined limits the work-groups with barriers or local memory in a wide batch. More would gain
	// little, and take longer to use up their step budgets.
	maxJoined = 16
	// maxWideBytes keeps a wide batch's registers and variables in the processor's cache.
	maxWideBytes = 1 << 20
)

// shape is what a compilation is specialised for.
type shape struct {
	localSize, remainder [3]uint64
	subGroupSize         uint64
	together             uint64 // how many work-groups make a batch, if they can
	batching             ir.Batching
}

// shapeOf returns the shape of a launch whose batches have about so many lanes.
func shapeOf(l *launch.Launch, lanes uint64) shape {
	s, groups := shape{l.LocalSize, l.Remainder(), l.SubGroupSize, max(1, lanes/l.GroupSize()), ir.Scattered}, l.Groups()
	switch {
	case l.GroupCount() == 1 || s.remainder != [3]uint64{}:
		s.batching = ir.Singly
	case s.together == 1 || l.GroupOrder == nil && (groups[0] == l.GroupCount() || groups[0]%s.together == 0):
		s.batching = ir.InARow
	}
	return s
}

// isJoined reports whether a batch has several work-groups with barriers or local memory.
func (c *code) isJoined() bool { return c.Joinable && c.Groups > 1 }

// budgets returns how many step budgets a batch has: one for each narrow batch that it stands for.
func (c *code) budgets() uint64 {
	switch {
	case c.isJoined():
		return uint64(c.Groups)
	case c.Groups > 1 && c.Lanes > batchLanes:
		return widening
	}
	return 1
}

// share returns the cost to charge for a step of the active lanes. Joined work-groups that wait are
// charged like those that run, so one that hangs does not get the budgets of them all.
func (m *machine) share() uint64 {
	if !m.isJoined() {
		return uint64(m.cost)
	}
	size := uint32(m.groupSize)
	return uint64(uint32(m.cost*m.Groups) / (uint32(m.lastLane())/size - uint32(m.firstLane())/size + 1))
}

// widened returns the code to run a launch with: c, or the same for wider batches. Those change
// the order in which work-items take their steps, so they are only for kernels in which a correct
// program cannot see that.
func (c *code) widened(l *launch.Launch) *code {
	if !c.Independent && (!c.Joinable || !c.Lockstep) || !c.hasMuchToDo(l) || c.conduct != (launch.Conduct{}) || l.GroupOrder != nil {
		return c
	}
	lanes := uint64(batchLanes * widening)
	if c.Joinable {
		lanes = min(lanes, maxJoined*l.GroupSize())
	}
	key := shapeOf(l, lanes)
	key.batching |= ir.Joining
	times, batches := key.together/uint64(c.Groups), c.batches(l)
	if times < 2 || (c.machineBytes()+2*localArgumentBytes(l))*times > maxWideBytes {
		return c
	}
	if c.mostParts(l) > 1 && batches < 2*minPartBatches*times {
		return c // Wide batches would be too few to share between two cores.
	}
	wide, err := c.kernel.compileFor(l, key)
	if err != nil || wide.Joinable && !wide.Lockstep {
		return c // It is over a limit that c is not, or its work-groups may not reach a barrier together.
	}
	return wide
}

func (c *code) hasMuchToDo(l *launch.Launch) bool {
	return l.Items() >= manyItems || c.batches(l) >= manyBatches || c.work.Load() >= muchWork
}

func localArgumentBytes(l *launch.Launch) (bytes uint64) {
	for i := range l.Args {
		if l.Args[i].Kind == launch.Local {
			bytes += l.Args[i].Size
		}
	}
	return bytes
}
