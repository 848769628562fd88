package check

import "github.com/urmock/urmock/internal/device/memory"

// Each call of a recursive function has its own variables, side by side on the work-item's stack. If
// they had the stack's addresses, a pointer could walk from one into the next unseen. So each has a
// window of addresses, in which its copies lie far apart.

// CallDistance spreads the copies of a variable on a stack. The one at offset n of the stack has
// the variable's address plus n times this. A window has room for a stack of 64 KiB.
const CallDistance = windowSize / 2 >> 16

// PutOnStack says that the private variable at an address has its copies in another, as
// [CallDistance] describes. It comes before the first call of [Group.Start].
func (c *Checker) PutOnStack(address uint64, stack Variable) { c.Find(address).stack = &stack }

// copyOnStack returns the copy of a variable that an address lies in or near.
func (g *Group) copyOnStack(o *Object, address uint64) *Object {
	stack, offset := g.Variable(*o.stack), (address-o.Base+CallDistance/2)/CallDistance
	if found := o.calls[offset]; found != nil {
		return found
	}
	view, fits := memory.View{Block: stack.view.Block, Size: stack.Size}.Sub(offset, o.Size)
	if !fits {
		return o // No call has a copy there, and the address is far outside this.
	}
	if o.calls == nil {
		o.calls = map[uint64]*Object{}
	}
	o.calls[offset] = &Object{
		Base: o.Base + offset*CallDistance, Size: o.Size, Space: Private,
		owner: o.owner, origin: o.origin, view: view, store: stack.store, stride: stack.stride,
	}
	return o.calls[offset]
}
