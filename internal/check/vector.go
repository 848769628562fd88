package check

import (
	"encoding/binary"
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
		switch cell := at / size; {
		case c.seen != nil:
			c.seen.addWord(at, size)
		case c.own == nil:
		case c.others || c.writes != nil && !c.follows(me, c.writes[cell]):
			if !c.admit(me, at, false) {
				return i
			}
		case c.follows(me, c.own[cell]):
			c.own[cell] = me
		case t.second[Read] != nil:
			t.second[Read][cell] = me
		default:
			c.keepSecond(me, cell)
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
		switch cell := at / size; {
		case c.seen != nil:
			c.seen.addWord(at, size)
		case c.own == nil:
		case !c.others && c.follows(me, c.own[cell]) && (c.reads == nil || c.follows(me, c.reads[cell])):
			c.own[cell] = me
		case !c.admit(me, at, W(get[W](t.data, at)) == W(src[i])):
			return i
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
		switch cell := at / size; {
		case t.marks != nil && get[W](t.marks, at) != 0:
			return i
		case c.others || c.writes != nil || c.reads != nil:
			if !c.admit(me, at, false) {
				return i
			}
		case c.follows(me, c.own[cell]):
			c.own[cell] = me
		case t.second[AtomicWrite] != nil:
			t.second[AtomicWrite][cell] = me
		default:
			c.keepSecond(me, cell)
		}
		dst[i] = get[W](t.data, at)
		put[W](t.data, at, combine(dst[i], operands[i]))
		me += laneUnit
	}
	return len(index)
}
