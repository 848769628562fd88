package check

import (
	"encoding/binary"
	"math"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Space is a kind of memory.
type Space uint8

// The kinds of memory. Barriers order the first two separately.
const (
	Global Space = iota
	Local
	Private
)

func (s Space) String() string { return [...]string{"global", "local", "private"}[s] }

// Object is what a pointer may range over: an allocation, a sub-buffer, or a
// local or private variable.
type Object struct {
	Base, Size uint64
	Space      Space
	// Constant makes writing to the object a fault.
	Constant bool

	owner  memory.Owner // nil if there is no object, or its details are gone
	view   memory.View
	store  *store         // nil if every access must take the slow path
	stride pattern.Stride // between the copies of a variable
	origin *memory.Origin
	// onStack is nil unless the object is a variable of a recursive function. Then copies holds
	// those that have been found, by their distances from it, and each of them has a call.
	onStack *StackPlace
	copies  map[uint64]*Object
	call    *call
	// noAtomics says why the device cannot access the object atomically, if it cannot.
	noAtomics string
	// isPart is set for a [memory.Part], and partFreed if that has been freed.
	isPart, partFreed bool
}

// Variables and sub-buffers have no address of their own, so a launch gives each a synthetic
// one. Each lies in its own window of addresses, so large that an out-of-bounds index still
// identifies the object.
const (
	// SpaceShift is the bit position of the [Space.Tag] in a synthetic address. In every real
	// address those bits hold a smaller number.
	SpaceShift = 60
	windowSize = 1 << 40
	// keptAlignment is the largest alignment that a sub-buffer's synthetic address preserves.
	keptAlignment = 1 << 20
)

// Tag returns the top bits of the addresses that a launch makes in the space.
func (s Space) Tag() uint64 { return 8 + uint64(s) }

// window returns the number of the window that holds a synthetic address, or the largest
// uint64 for any other address.
func window(address uint64) uint64 {
	if address>>SpaceShift < Global.Tag() {
		return math.MaxUint64
	}
	return address % (1 << SpaceShift) / windowSize
}

// Name returns the object's name in reports.
func (o *Object) Name() string {
	if o.owner == nil {
		return "an allocation"
	}
	return o.owner.Name()
}

// Exists reports whether o is a real object, not the placeholder that [Group.Find] returns for
// a wild address.
func (o *Object) Exists() bool { return o.view.Block != nil }

func (o *Object) isFreed() bool { return o.partFreed || o.view.Block.Freed() }

// Holds reports whether size bytes at an address lie in the object.
func (o *Object) Holds(address, size uint64) bool {
	offset := address - o.Base
	return offset <= o.Size && size <= o.Size-offset
}

// offsetOf converts an address, as a lane sees it, to an offset in the object's block.
func (o *Object) offsetOf(lane int, address uint64) uint64 {
	return o.view.Offset + o.stride.At(lane) + address - o.Base
}

// Pointer returns the address that a Pointer or Image argument gives a kernel.
func (c *Checker) Pointer(arg *launch.Arg) uint64 {
	switch {
	case arg.Kind == launch.Value:
		return binary.LittleEndian.Uint64(arg.Bytes)
	case arg.View.Block == nil:
		return arg.Address
	}
	return c.Bind(arg.View, arg.Owner).Base
}

// Bind returns the object for a view of global memory. A view that is not a
// whole block of the address space gets an address of its own, so that it keeps
// its bounds whatever is done to the pointer. A nil owner means the block's.
func (c *Checker) Bind(view memory.View, owner memory.Owner) *Object {
	if o := c.objects[view]; o != nil {
		return o
	}
	o := c.global(view)
	if owner != nil {
		o.owner = owner
	}
	if view != view.Block.View() || c.launch.Space.Find(o.Base) != view.Block {
		c.place(o)
	}
	return o
}

func (c *Checker) global(view memory.View) *Object {
	o := &Object{Base: view.Address(), Size: view.Size, owner: view.Block.Owner(), view: view}
	if view.Block.Kind() != memory.Reserved && !view.Block.Freed() {
		o.store = c.storeOf(view.Block)
	}
	if why := c.launch.WhyNoAtomics; why != nil {
		o.noAtomics = why(view.Block)
	}
	if c.objects == nil {
		c.objects = map[memory.View]*Object{}
	}
	c.objects[view] = o
	return o
}

func (c *Checker) place(o *Object) {
	o.Base = o.Space.Tag()<<SpaceShift + uint64(len(c.windows))*windowSize + windowSize/4 + o.view.Offset%keptAlignment
	c.windows = append(c.windows, o)
}

func (c *Checker) storeOf(block *memory.Block) *store {
	s := c.stores[block]
	if s == nil {
		if c.stores == nil {
			c.stores = map[*memory.Block]*store{}
		}
		s = newStore(block, Global)
		s.singleItem = c.launch.Items() == 1
		c.restrict(s)
		c.stores[block] = s
		c.touched = append(c.touched, s)
		if c.running {
			s.attach(c.trial)
		}
	}
	return s
}

// Find returns the object that an address lies in or near. If there is none, it returns a
// placeholder for which [Object.Exists] is false.
func (g *Group) Find(address uint64) *Object {
	switch window := window(address); {
	case window >= uint64(len(g.variables)) || g.variables[window] == nil:
		return g.checker.Find(address)
	case g.variables[window].onStack != nil:
		return g.copyOnStack(g.variables[window], address)
	default:
		return g.variables[window]
	}
}

// Find is [Group.Find] for global memory.
func (c *Checker) Find(address uint64) *Object {
	if window := window(address); window < uint64(len(c.windows)) {
		return c.windows[window]
	}
	if o := c.recent.find(address); o != nil {
		return o
	}
	block := c.launch.Space.Find(address)
	switch {
	case block == nil:
		return c.placeholder(memory.View{})
	case block.Owner() == nil:
		return c.placeholder(block.View())
	}
	if part, ok := block.PartNear(address); ok && c.launch.SeesParts {
		return c.recent.note(address, c.objectOfPart(part))
	}
	o := c.objects[block.View()]
	if o == nil {
		o = c.global(block.View())
	}
	return c.recent.note(address, o)
}

func (c *Checker) objectOfPart(part memory.Part) *Object {
	o := c.objects[part.View]
	if o == nil {
		o = c.global(part.View)
		o.owner, o.isPart, o.partFreed = part.Owner, true, part.Freed
		if part.Freed {
			o.store = nil
		}
	}
	return o
}

// Across returns the object that an access must stay in, given o, which the root pointer points
// into or just past. That is o, unless the root lies on the border between two parts of a block and
// so could have been made from either.
func (g *Group) Across(o *Object, root, address uint64) *Object {
	if o.isPart && !o.Holds(address, 1) {
		if other := g.Find(address); other.isPart && other.Holds(root, 0) {
			return other
		}
	}
	return o
}

// placeholder returns an object without an owner, for a wild or long-freed address. It reuses
// the previous one, because a kernel with a bad pointer asks at every access.
func (c *Checker) placeholder(view memory.View) *Object {
	if c.lastPlaceholder == nil || c.lastPlaceholder.view != view {
		c.lastPlaceholder = &Object{view: view}
	}
	return c.lastPlaceholder
}

// Locate returns the object's name and the offset of an address in it, or
// nothing if there is no object.
func (o *Object) Locate(address uint64) (name string, offset uint64) {
	if o.owner == nil {
		return "", 0
	}
	return o.Name(), address - o.Base
}
