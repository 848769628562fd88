package kernel

import (
	"fmt"

	"github.com/urmock/urmock/internal/compute/check"
)

// Item is one work-item. It is valid until the kernel's function returns.
//
// A dimension is 0, 1 or 2, and 0 varies fastest. Beyond those of the launch, ids
// are 0 and sizes are 1.
type Item struct {
	run   *run
	group *group
	lane  int
	local [3]uint64

	resume func() (struct{}, bool) // nil unless the work-item runs as a coroutine
	stop   func()
	yield  func(struct{}) bool

	at     *meeting // the barrier or collective that it is waiting at, or nil
	polls  int      // atomic accesses in a row that changed nothing
	fenced bool     // it has called Fence
}

// Dims returns the number of dimensions of the launch.
func (it *Item) Dims() int { return it.run.launch.Dims }

// GlobalID returns the work-item's id in the whole range, offset included.
func (it *Item) GlobalID(dim int) int {
	return it.GlobalOffset(dim) + it.GroupID(dim)*it.LocalSize(dim) + it.LocalID(dim)
}

// GlobalSize returns the number of work-items in the whole range.
func (it *Item) GlobalSize(dim int) int { return int(it.run.launch.GlobalSize[dim]) }

// GlobalOffset returns the first global id.
func (it *Item) GlobalOffset(dim int) int { return int(it.run.launch.Offset[dim]) }

// GlobalLinearID returns the work-item's place in the whole range, from 0.
func (it *Item) GlobalLinearID() int {
	l := it.run.launch
	return int(l.GlobalLinearID(l.GlobalID(it.group.id, it.local)))
}

// LocalID returns the work-item's id in its work-group.
func (it *Item) LocalID(dim int) int { return int(it.local[dim]) }

// LocalSize returns the number of work-items in a work-group.
func (it *Item) LocalSize(dim int) int { return int(it.run.launch.LocalSize[dim]) }

// LocalLinearID returns the work-item's place in its work-group, from 0.
func (it *Item) LocalLinearID() int { return it.lane }

// GroupID returns the id of the work-item's work-group.
func (it *Item) GroupID(dim int) int { return int(it.group.id[dim]) }

// NumGroups returns the number of work-groups.
func (it *Item) NumGroups(dim int) int { return it.GlobalSize(dim) / it.LocalSize(dim) }

// Printf prints to the device's output.
func (it *Item) Printf(format string, args ...any) {
	r, text := it.run, fmt.Appendf(nil, format, args...)
	r.spend(printSteps + uint64(len(text)))
	if it.group.MayPrint(it.lane, 0, len(text)) && r.launch.Output != nil {
		_, _ = r.launch.Output.Write(text) // a kernel cannot act on a failed print
	}
}

// Barrier waits for the whole work-group, and orders its accesses to local and
// global memory. Every work-item must reach the same call.
func (it *Item) Barrier() { it.meet(it.Group(), check.LocalFence|check.GlobalFence, 0) }

// LocalBarrier is [Item.Barrier], but orders only local memory.
func (it *Item) LocalBarrier() { it.meet(it.Group(), check.LocalFence, 0) }

// Group returns the work-item's work-group.
func (it *Item) Group() Group { return Group{it, it.run.groupSize, false} }

// SubGroup returns the work-item's sub-group.
func (it *Item) SubGroup() Group { return Group{it, int(it.run.launch.SubGroupSize), true} }
