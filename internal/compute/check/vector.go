package check

import (
	"unsafe"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// Vector is one instruction's access by several lanes, each at its own address.
//
// The methods that take a Vector are a fast path for the common case: an aligned word of 1, 2,
// 4 or 8 bytes that is in bounds, initialised and free of races. They remove lanes from the
// front of Lanes as they serve them, and stop at the first that they cannot. The caller passes
// that lane to [Group.Read], [Group.Write] or [Group.Atomic], which report the findings.
// Slices of values are indexed by lane.
type Vector struct {
	Word
	Object *Object
	Lanes  []int
	pattern.Addresses
}

// word is the type parameter that makes the access size a constant in each loop.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// Gather reads a word for each lane into dst.
func (g *Group) Gather(v *Vector, dst []uint64) {
	switch v.Size {
	case 1:
		gather[uint8](g, v, dst)
	case 2:
		gather[uint16](g, v, dst)
	case 4:
		gather[uint32](g, v, dst)
	case 8:
		gather[uint64](g, v, dst)
	}
}

func gather[W word](g *Group, v *Vector, dst []uint64) {
	var c cursor
	if !c.open(g, v, Read) {
		return
	}
	if v.Object.Space != Private && !v.Unrecorded && !c.store.readOnly {
		v.Lanes = gatherShared[W](&c, v, dst)
	} else {
		v.Lanes = gatherUnshared[W](&c, v, dst)
	}
}

func gatherShared[W word](c *cursor, v *Vector, dst []uint64) (left []int) {
	size := uint64(unsafe.Sizeof(W(0)))
	for i, lane := range v.Lanes {
		offset := c.offset(lane, v.Index[lane])
		t := c.store.tiles.at(offset)
		if !c.entered(t) {
			t = c.enter(offset)
			if t == nil {
				return v.Lanes[i:]
			}
		}
		at, me := offset%tileSize, c.stamp(lane)
		switch cell := at / size; {
		case t.marks != nil && pattern.Word(t.marks, at, size) != 0:
			return v.Lanes[i:]
		case t.visit.needsFullCheck || t.visit.writes && !c.follows(me, t.first[Write][cell]):
			if !c.tryRecord(t, me, at, false) {
				return v.Lanes[i:]
			}
		case c.follows(me, t.first[Read][cell]):
			t.first[Read][cell] = me
		case t.second[Read] != nil:
			c.keepSecond(me, t.first[Read][cell], &t.second[Read][cell])
		default:
			t.keepSecond(&c.horizon, Read, cell, me)
		}
		dst[lane] = pattern.Word(t.data, at, size)
	}
	return nil
}

// gatherUnshared makes reads that cannot race. No iteration depends on the previous one, so
// the processor can overlap the cache misses of scattered reads.
func gatherUnshared[W word](c *cursor, v *Vector, dst []uint64) (left []int) {
	size, s := uint64(unsafe.Sizeof(W(0))), c.store
	for i, lane := range v.Lanes {
		offset := c.offset(lane, v.Index[lane])
		if offset == badOffset {
			return v.Lanes[i:]
		}
		t, at := s.tiles.at(offset), offset%tileSize
		if t == nil {
			t = s.open(offset, false)
		}
		if t.marks != nil && pattern.Word(t.marks, at, size) != 0 {
			return v.Lanes[i:]
		}
		if t.seen[Read] != nil && !v.Unrecorded {
			t.seen[Read].addWord(at, size)
		}
		dst[lane] = pattern.Word(t.data, at, size)
	}
	return nil
}

// Scatter writes a word from src for each lane.
func (g *Group) Scatter(v *Vector, src []uint64) {
	switch v.Size {
	case 1:
		scatter[uint8](g, v, src)
	case 2:
		scatter[uint16](g, v, src)
	case 4:
		scatter[uint32](g, v, src)
	case 8:
		scatter[uint64](g, v, src)
	}
}

func scatter[W word](g *Group, v *Vector, src []uint64) {
	var c cursor
	if !c.open(g, v, Write) {
		return
	}
	if v.Object.Space == Private {
		v.Lanes = scatterPrivate[W](&c, v, src)
	} else {
		v.Lanes = scatterShared[W](&c, v, src)
	}
}

func scatterShared[W word](c *cursor, v *Vector, src []uint64) (left []int) {
	size := uint64(unsafe.Sizeof(W(0)))
	for i, lane := range v.Lanes {
		offset := c.offset(lane, v.Index[lane])
		t := c.store.tiles.at(offset)
		if !c.entered(t) {
			t = c.enter(offset)
			if t == nil {
				return v.Lanes[i:]
			}
		}
		at, me := offset%tileSize, c.stamp(lane)
		switch cell := at / size; {
		case !t.visit.needsFullCheck && c.follows(me, t.first[Write][cell]) && (!t.visit.reads || c.follows(me, t.first[Read][cell])):
			t.first[Write][cell] = me
		case !c.tryRecord(t, me, at, W(pattern.Word(t.data, at, size)) == W(src[lane])):
			return v.Lanes[i:]
		}
		pattern.PutWord(t.data, at, size, src[lane])
		if t.marks != nil {
			pattern.PutWord(t.marks, at, size, 0)
		}
	}
	return nil
}

func scatterPrivate[W word](c *cursor, v *Vector, src []uint64) (left []int) {
	size, s := uint64(unsafe.Sizeof(W(0))), c.store
	for i, lane := range v.Lanes {
		offset := c.offset(lane, v.Index[lane])
		if offset == badOffset {
			return v.Lanes[i:]
		}
		t, at := s.tiles.at(offset), offset%tileSize
		if t == nil {
			t = s.open(offset, true)
		}
		pattern.PutWord(t.data, at, size, src[lane])
		pattern.PutWord(t.marks, at, size, 0)
	}
	return nil
}

// Modify is a faster [Group.Atomics] for an operation whose Update always stores combine(old,
// operand, constant). It serves no lanes if the kernel may synchronise through atomics, and
// leaves alone what needs a check of scopes.
func (g *Group) Modify(v *Vector, op *Atomic, operands, dst []uint64, combine func(x, y, z uint64) uint64, constant uint64) {
	var c cursor
	o := v.Object
	if g.checker.traits.Acquires || o.Space == Private || op.Scope.isNarrowIn(o.Space) || o.noAtomics != "" || !c.open(g, v, AtomicWrite) {
		return
	}
	switch v.Size {
	case 4:
		v.Lanes = modify[uint32](&c, v, op, operands, dst, combine, constant)
	case 8:
		v.Lanes = modify[uint64](&c, v, op, operands, dst, combine, constant)
	}
}

func modify[W word](c *cursor, v *Vector, op *Atomic, operands, dst []uint64, combine func(x, y, z uint64) uint64, constant uint64) (left []int) {
	size, shared := uint64(unsafe.Sizeof(W(0))), op.isSharedWithHost(v.Object)
	for i, lane := range v.Lanes {
		offset := c.offset(lane, v.Index[lane])
		t := c.store.tiles.at(offset)
		if !c.entered(t) {
			t = c.enter(offset)
			if t == nil {
				return v.Lanes[i:]
			}
		}
		at, me := offset%tileSize, c.stamp(lane)
		switch cell := at / size; {
		case t.narrow != nil || t.marks != nil && pattern.Word(t.marks, at, size) != 0:
			return v.Lanes[i:]
		case t.visit.needsFullCheck || t.visit.writes || t.visit.reads:
			if !c.tryRecord(t, me, at, false) {
				return v.Lanes[i:]
			}
		case c.follows(me, t.first[AtomicWrite][cell]):
			t.first[AtomicWrite][cell] = me
		case t.second[AtomicWrite] != nil:
			c.keepSecond(me, t.first[AtomicWrite][cell], &t.second[AtomicWrite][cell])
		default:
			t.keepSecond(&c.horizon, AtomicWrite, cell, me)
		}
		if shared || t.needsWitness(op) {
			c.group.witnessAtomic(me, t, at, size, true, op.Awaited)
			if word := t.data[at : at+size]; shared && hasProcessorAtomics(word) {
				dst[lane], _, _ = op.applyShared(lane, word)
				continue
			}
		}
		dst[lane] = pattern.Word(t.data, at, size)
		pattern.PutWord(t.data, at, size, combine(dst[lane], operands[lane], constant))
	}
	return nil
}
