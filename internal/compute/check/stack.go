package check

import (
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// Each call of a recursive function has its own variables, side by side in its record on the
// work-item's stack. If they had the stack's addresses, a pointer could walk from one into the next
// unseen. So each has a window of addresses, in which its copies lie far apart.
//
// A later call reuses the record of one that has returned. So where a pointer may outlive its call,
// the address also holds the call's generation, and so does the record for as long as the call lasts.

const (
	// StackBytes is the size of each work-item's stack. Its records are aligned to 8 bytes.
	StackBytes = 64 << 10
	// RecordDistance spreads the copies of a variable. The one in the record at offset n of the stack
	// has the variable's address plus n times this.
	RecordDistance = windowSize / 2 / StackBytes
	// GenerationDistance is added to that once for each generation.
	GenerationDistance = 8 * RecordDistance / 256
	// Generations is how many there are before they repeat. It is prime, since the number of calls
	// between two that share a record tends to be a power of two, or one less.
	Generations = 251
	// MarkOffset is where a record holds RunningMark plus its generation.
	MarkOffset = 8
	// RunningMark is unlike any data that other calls are likely to leave in that place.
	RunningMark = 0x6d3a_91c7_5e08_b400
)

// StackPlace says where the copies of a recursive function's variable are.
type StackPlace struct {
	Stack  Variable
	Offset uint64 // in the record
	// HasGenerations is set if a pointer to the variable may outlive its call.
	HasGenerations bool
}

// call identifies the call that a copy of a variable belongs to.
type call struct {
	variable uint64 // the address of the variable itself
	// markAt is where the call's record has its mark, in the first lane's stack. That equals mark
	// for as long as the call lasts. Both are zero if no pointer can outlive the call.
	markAt, mark uint64
}

// PutOnStack says that the private variable at an address has its copies in another. It comes
// before the first call of [Group.Start].
func (c *Checker) PutOnStack(address uint64, place StackPlace) {
	c.Find(address).onStack = &place
}

// copyOnStack returns the copy of a variable that an address lies in or near.
func (g *Group) copyOnStack(o *Object, address uint64) *Object {
	place, apart := o.onStack, uint64(8*RecordDistance)
	if place.HasGenerations {
		apart = GenerationDistance
	}
	distance := (address - o.Base + apart/2) &^ (apart - 1)
	if found := o.copies[distance]; found != nil {
		return found
	}
	stack, record := g.Variable(place.Stack), distance/RecordDistance&^7
	view, fits := memory.View{Block: stack.view.Block, Size: stack.Size}.Sub(record+place.Offset, o.Size)
	if !fits {
		return o // No call has a copy there, and the address is far outside this.
	}
	found := &Object{
		Base: o.Base + distance, Size: o.Size, Space: Private, call: &call{variable: o.Base},
		owner: o.owner, origin: o.origin, view: view, store: stack.store, stride: stack.stride,
	}
	if place.HasGenerations {
		found.call.markAt, found.call.mark = record+MarkOffset, RunningMark+(distance-record*RecordDistance)/GenerationDistance
	}
	if o.copies == nil {
		o.copies = map[uint64]*Object{}
	}
	o.copies[distance] = found
	return found
}

// identity returns the address by which faults in an object are merged. The copies of a variable
// share one.
func (o *Object) identity() uint64 {
	if o.call != nil {
		return o.call.variable
	}
	return o.Base
}

// MayOutliveCall reports whether [Object.HasReturned] may ever be true of the object.
func (o *Object) MayOutliveCall() bool { return o.call != nil && o.call.mark != 0 }

// HasReturned reports whether the object is a variable of a recursive call that has ended in a lane.
func (o *Object) HasReturned(lane int) bool {
	return o.MayOutliveCall() && pattern.Word(o.store.data, o.stride.At(lane)+o.call.markAt, 8) != o.call.mark
}
