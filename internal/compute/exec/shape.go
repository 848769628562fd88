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
	// A kernel has much to do if a launch has manyItems, or its launches have done muchWork.
	manyItems, muchWork = 1 << 18, 1 << 26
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

// isWide reports whether the code came from [code.widened].
func (c *code) isWide() bool { return c.Groups > 1 && c.Lanes > batchLanes }

// widened returns the code to run a launch with: c, or the same for wider batches. Those change
// the order in which work-items take their steps, so they are only for kernels in which a correct
// program cannot see that.
func (c *code) widened(l *launch.Launch) *code {
	if !c.Independent || l.Items() < manyItems && c.work.Load() < muchWork ||
		c.conduct != (launch.Conduct{}) || l.GroupOrder != nil || c.machineBytes()*widening > maxWideBytes {
		return c
	}
	if batches := c.batches(l); batches >= 2*minPartBatches && batches < 2*minPartBatches*widening {
		return c // Wide batches would be too few to share between two cores.
	}
	key := shapeOf(l, batchLanes*widening)
	if key.together == uint64(c.Groups) {
		return c
	}
	wide, err := c.kernel.compileFor(l, key)
	if err != nil {
		return c // It is over a limit that c is not.
	}
	return wide
}
