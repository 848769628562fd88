package check

import (
	"math"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// Variable is a local or private variable. It has one address, at which each
// work-group, or each work-item, finds its own copy.
type Variable struct {
	Address uint64
	index   int
}

// Declare adds a local or private variable to the launch. It comes before the
// first call of [Group.Start].
func (c *Checker) Declare(space Space, size uint64, owner memory.Owner) Variable {
	o := &Object{Size: size, Space: space, owner: owner, origin: &memory.Origin{Owner: owner}}
	c.place(o)
	return Variable{o.Base, len(c.windows) - 1}
}

// Variable returns the group's copy of a variable.
func (g *Group) Variable(v Variable) *Object { return g.variables[v.index] }

// localAlignment keeps each copy of a local variable aligned for the widest vector.
const localAlignment = 128

// instantiate makes the copies of a declared variable for a batch of lanes. It may take over the
// memory of a spare page.
func (o Object) instantiate(lanes, groupSize int, spare *memory.Page) *Object {
	switch {
	case o.Space == Private:
		o.stride = pattern.Every(1, (o.Size+maxCell-1)&^(maxCell-1))
	case lanes > groupSize:
		o.stride = pattern.Every(groupSize, (o.Size+localAlignment-1)&^(localAlignment-1))
	}
	size := max(o.Size, o.stride.At(lanes))
	o.view = memory.Scratch(size, o.owner).View()
	o.store = newStore(o.view.Block, o.Space)
	o.store.whole = memory.NewPage(size, spare)
	o.store.data = o.store.whole.Data
	o.forget(0, size)
	return &o
}

// Forget makes the copies of a private variable uninitialised again, for the lanes from lo up to hi.
func (g *Group) Forget(lo, hi int, o *Object) { o.forget(o.stride.At(lo), o.stride.At(hi)) }

// forget makes some bytes of a variable's store uninitialised.
func (o *Object) forget(start, end uint64) {
	c := &o.store.contents
	mark := c.whole.Mark(o.origin)
	if start >= end {
		return
	}
	fill(c.data[start:end], memory.Poison)
	fill(c.whole.Marks[start:end], mark)
	c.doubt(start)
	// Nothing can reach the padding between two copies. If it were marked, the store would
	// never be known to be initialised as a whole.
	for at, stride := start, o.stride.Distance; o.Size < stride && at < end; at += stride - at%stride {
		clear(c.whole.Marks[at-at%stride:][o.Size:stride])
	}
}

func fill(dst []byte, value byte) {
	const byWords = 64 // bytes, beyond which doubling with copy is faster
	n := 0
	for ; n < byWords && n+8 <= len(dst); n += 8 {
		pattern.PutWord(dst, uint64(n), 8, uint64(value)*0x0101010101010101)
	}
	if n == 0 {
		dst[0], n = value, 1
	}
	for n < len(dst) {
		n += copy(dst[n:], dst[:n])
	}
}

// reset readies a variable for the next work-group.
func (o *Object) reset() {
	s := o.store
	o.forget(uint64(s.changed.Start), uint64(s.changed.End))
	s.changed = pattern.Span{}
	s.log.reset()
	for _, t := range s.opened {
		o.forget(t.start, t.start+t.size())
		for kind, latest := range t.latest {
			if latest != 0 {
				clear(t.first[kind])
				clear(t.second[kind])
			}
		}
		clear(t.released)
		clear(t.witness)
		if t.narrow != nil {
			clear(t.narrow[:(len(t.data)+3)/4])
		}
		t.earliest, t.latest = math.MaxUint64, [kinds]stamp{}
	}
}
