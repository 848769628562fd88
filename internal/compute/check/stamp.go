package check

import (
	"math/bits"

	"github.com/urmock/urmock/internal/device/launch"
)

// stamp identifies one access, and is what a shadow cell stores. From the most significant
// bits down, it holds the work-group, the group's logical time, the lane and the site, so that
// most happens-before tests take one subtraction or one mask. Zero means no access.
type stamp uint64

const (
	siteBits = 16
	laneUnit = 1 << siteBits
)

func (s stamp) site() Site { return Site(s) }

// clock describes the bit layout of a launch's stamps.
type clock struct {
	groupUnit stamp
	tick      stamp // 0 if the kernel has no way to order work-items
	laneMask  stamp
	itemMask  stamp // the bits that name a work-item
}

func newClock(l *launch.Launch, ordered bool) clock {
	size := l.GroupSize()
	tick := stamp(laneUnit) << bits.Len64(size-1)
	c := clock{groupUnit: stamp(size) * laneUnit, laneMask: tick - laneUnit, itemMask: ^stamp(laneUnit - 1)}
	if ordered {
		c.tick = tick
		c.groupUnit = max(tick, 1<<(63-bits.Len64(l.GroupCount())))
		c.itemMask = -c.groupUnit | c.laneMask
	}
	return c
}

// item returns the work-group and lane that made a stamp.
func (c *clock) item(s stamp) (group, lane uint64) {
	return uint64(s/c.groupUnit) - 1, uint64(s % c.groupUnit & c.laneMask / laneUnit)
}
