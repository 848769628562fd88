package check

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// Vector is the same access made by a run of lanes, each at its own address.
//
// The functions that take one are a short cut for the common case: an aligned
// word of 1, 2, 4 or 8 bytes that is in bounds, initialised and in no race. They
// stop at the first lane for which that is not plain, and return how many they
// did. The caller takes that lane through [Group.Read], [Group.Write] or
// [Group.Atomic], which alone make findings.
type Vector struct {
	Site   Site
	Object *Object
	// Lane is the first lane. Each one's address is Base + (index^Flip)*Scale.
	Lane              int
	Base, Flip, Scale uint64
	Size, Align       uint64
	Unseen            bool
}

// Access returns the access of the lane that is i after the first.
func (v *Vector) Access(i int, index uint64) Access {
	return Access{v.Lane + i, v.Site, v.Object, v.Base + (index^v.Flip)*v.Scale, v.Align, v.Unseen}
}

type word interface {
	uint8 | uint16 | uint32 | uint64
}

func get[W word](data []byte, at uint64) uint64 {
	switch unsafe.Sizeof(W(0)) {
	case 1:
		return uint64(data[at])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data[at : at+2]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data[at : at+4]))
	}
	return binary.LittleEndian.Uint64(data[at : at+8])
}

func put[W word](data []byte, at, value uint64) {
	switch unsafe.Sizeof(W(0)) {
	case 1:
		data[at] = byte(value)
	case 2:
		binary.LittleEndian.PutUint16(data[at:at+2], uint16(value))
	case 4:
		binary.LittleEndian.PutUint32(data[at:at+4], uint32(value))
	default:
		binary.LittleEndian.PutUint64(data[at:at+8], value)
	}
}

// cursor follows a vector through the tiles of its object.
type cursor struct {
	group  *Group
	object *Object
	kind   Kind
	size   uint64
	record bool

	// A lane's offset in the object is origin + (index^flip)*scale, at most limit.
	origin, flip, scale, limit, alignment uint64
	place                                 uint64 // of the lane's copy of the object in its store

	// A stamp that is less than fenced after start is from before the last barrier.
	start, fenced, itemMask stamp

	number uint64 // of the tile
	tile   *tile
	own    []stamp // where to record; nil if there is no need
	// The accesses that may race: plain writes, plain reads, and whether there are others.
	writes, reads []stamp
	others        bool
}

func (c *cursor) open(g *Group, v *Vector, kind Kind) bool {
	o := v.Object
	if o.store == nil || o.Size < v.Size || o.Constant && kind.writes() {
		return false
	}
	c.group, c.object, c.kind, c.size, c.record = g, o, kind, v.Size, o.Space != Private && !v.Unseen
	c.origin, c.flip, c.scale, c.limit, c.alignment = v.Base-o.Base, v.Flip, v.Scale, o.Size-v.Size, max(v.Size, v.Align)-1
	c.place, c.number = o.view.Offset+uint64(v.Lane)*o.stride, math.MaxUint64
	c.start, c.fenced, c.itemMask = g.start, g.fenced[o.Space&1]-g.start, g.checker.clock.itemMask
	return o.view.Offset&c.alignment == 0 && o.Base&c.alignment == 0
}

// enter moves to the tile of an offset, and reports whether its cells suit.
func (c *cursor) enter(offset uint64) bool {
	t := c.object.store.tile(offset, c.kind.writes())
	c.number, c.tile, c.own = offset/tileSize, t, nil
	if !c.record || t.seen != nil && c.kind == Read {
		return true
	}
	c.own, c.writes, c.reads, c.others = t.first[c.kind], nil, nil, false
	if c.own == nil || t.shift != uint8(bits.TrailingZeros64(c.size)) {
		return false
	}
	t.earliest, t.latest[c.kind] = min(t.earliest, c.start), max(t.latest[c.kind], c.group.now)
	if c.unsettled(Write) {
		c.writes, c.others = t.first[Write], t.second[Write] != nil
	}
	if c.kind.writes() && c.unsettled(Read) {
		c.reads, c.others = t.first[Read], c.others || t.second[Read] != nil
	}
	c.others = c.others || c.kind <= Write && c.unsettled(AtomicWrite) || c.kind == Write && c.unsettled(AtomicRead)
	return true
}

// unsettled reports whether the tile may have accesses of a kind that the
// group's last barrier does not cover.
func (c *cursor) unsettled(kind Kind) bool {
	latest := c.tile.latest[kind]
	return latest != 0 && (c.tile.earliest < c.start || latest-c.start >= c.fenced)
}

// follows is [Group.follows] without sub-groups and atomics.
func (c *cursor) follows(me, earlier stamp) bool {
	return earlier == 0 || (earlier^me)&c.itemMask == 0 || earlier-c.start < c.fenced
}

// races asks in full whether an access to a cell races.
func (c *cursor) races(me stamp, cell uint64) bool {
	for _, rival := range rivals[c.kind] {
		if c.group.unordered(me, c.tile, rival, cell, c.object.Space) != 0 {
			return true
		}
	}
	return false
}

func (c *cursor) keepSecond(me stamp, cell uint64) {
	if c.tile.second[c.kind] == nil {
		c.tile.second[c.kind] = c.tile.newCells()
	}
	c.tile.second[c.kind][cell] = me
}

// Gather reads a word for each index into dst.
func (g *Group) Gather(v *Vector, index, dst []uint64) int {
	switch v.Size {
	case 1:
		return gather[uint8](g, v, index, dst)
	case 2:
		return gather[uint16](g, v, index, dst)
	case 4:
		return gather[uint32](g, v, index, dst)
	case 8:
		return gather[uint64](g, v, index, dst)
	}
	return 0
}

func gather[W word](g *Group, v *Vector, index, dst []uint64) int {
	var c cursor
	if !c.open(g, v, Read) {
		return 0
	}
	size, me := uint64(unsafe.Sizeof(W(0))), g.stamp(v.Lane, v.Site)
	for i, x := range index {
		offset := c.origin + (x^c.flip)*c.scale
		if offset > c.limit || offset&c.alignment != 0 {
			return i
		}
		if offset += c.place; offset/tileSize != c.number && !c.enter(offset) {
			return i
		}
		t, at := c.tile, offset%tileSize
		if t.marks != nil && get[W](t.marks, at) != 0 {
			return i
		}
		if cell := at / size; c.own != nil {
			if (c.others || c.writes != nil && !c.follows(me, c.writes[cell])) && c.races(me, cell) {
				return i
			}
			if c.follows(me, c.own[cell]) {
				c.own[cell] = me
			} else {
				c.keepSecond(me, cell)
			}
		} else if c.record {
			t.seen[at/64] |= (1<<size - 1) << (at % 64)
		}
		dst[i] = get[W](t.data, at)
		me, c.place = me+laneUnit, c.place+c.object.stride
	}
	return len(index)
}

// Scatter writes a word from src for each index.
func (g *Group) Scatter(v *Vector, index, src []uint64) int {
	switch v.Size {
	case 1:
		return scatter[uint8](g, v, index, src)
	case 2:
		return scatter[uint16](g, v, index, src)
	case 4:
		return scatter[uint32](g, v, index, src)
	case 8:
		return scatter[uint64](g, v, index, src)
	}
	return 0
}

func scatter[W word](g *Group, v *Vector, index, src []uint64) int {
	var c cursor
	if !c.open(g, v, Write) {
		return 0
	}
	size, me := uint64(unsafe.Sizeof(W(0))), g.stamp(v.Lane, v.Site)
	for i, x := range index {
		offset := c.origin + (x^c.flip)*c.scale
		if offset > c.limit || offset&c.alignment != 0 {
			return i
		}
		if offset += c.place; offset/tileSize != c.number && !c.enter(offset) {
			return i
		}
		t, at := c.tile, offset%tileSize
		if cell := at / size; c.own != nil {
			if (c.others || !c.follows(me, c.own[cell]) || c.reads != nil && !c.follows(me, c.reads[cell])) && c.races(me, cell) {
				return i
			}
			c.own[cell] = me
		}
		if put[W](t.data, at, src[i]); t.marks != nil {
			put[W](t.marks, at, 0)
		}
		me, c.place = me+laneUnit, c.place+c.object.stride
	}
	return len(index)
}

// Modify atomically combines a word with an operand for each index, and puts the
// old values in dst.
func (g *Group) Modify(v *Vector, index, operands, dst []uint64, combine func(old, operand uint64) uint64) int {
	switch {
	case g.checker.traits.Acquires:
	case v.Size == 4:
		return modify[uint32](g, v, index, operands, dst, combine)
	case v.Size == 8:
		return modify[uint64](g, v, index, operands, dst, combine)
	}
	return 0
}

func modify[W word](g *Group, v *Vector, index, operands, dst []uint64, combine func(old, operand uint64) uint64) int {
	var c cursor
	if !c.open(g, v, AtomicWrite) || !c.record {
		return 0
	}
	size, me := uint64(unsafe.Sizeof(W(0))), g.stamp(v.Lane, v.Site)
	for i, x := range index {
		offset := c.origin + (x^c.flip)*c.scale
		if offset > c.limit || offset&c.alignment != 0 {
			return i
		}
		if offset += c.place; offset/tileSize != c.number && !c.enter(offset) {
			return i
		}
		t, at := c.tile, offset%tileSize
		cell := at / size
		if t.marks != nil && get[W](t.marks, at) != 0 || (c.others || c.writes != nil || c.reads != nil) && c.races(me, cell) {
			return i
		}
		if c.follows(me, c.own[cell]) {
			c.own[cell] = me
		} else {
			c.keepSecond(me, cell)
		}
		dst[i] = get[W](t.data, at)
		put[W](t.data, at, combine(dst[i], operands[i]))
		me += laneUnit
	}
	return len(index)
}
