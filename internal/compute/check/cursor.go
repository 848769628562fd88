package check

import (
	"math"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// cursor holds the state of the vector fast path as it moves through an object's tiles.
type cursor struct {
	group *Group
	store *store
	kind  Kind
	size  uint64

	// A lane's offset in the object is origin + (index^flip)*scale, at most limit.
	origin, flip, scale, limit, alignment uint64
	place                                 uint64 // offset of the object in its store
	stride                                pattern.Stride

	first stamp // the stamp of lane 0
	horizon

	// serial tells the tiles that this cursor has entered from all others.
	serial uint64
}

// visit is what a cursor has found out about a tile. It is kept in the tile, so that lanes can go
// back and forth between tiles at little cost.
type visit struct {
	serial uint64
	// writes and reads are set if non-atomic accesses of those kinds may race with the cursor's.
	writes, reads bool
	// needsFullCheck is set if testing one cell of each is not enough, because there are atomics
	// or second slots to test too, a word spans several cells, or a root barrier has opened.
	needsFullCheck bool
	nonAtomicOnly  bool // the first slots of writes and reads hold every possible conflict
}

func (c *cursor) open(g *Group, v *Vector, kind Kind) bool {
	o := v.Object
	if o.store == nil || o.Constant && kind.writes() || o.Size < v.Size || o.store.singleItem || o.store.atomic {
		return false
	}
	c.group, c.store, c.kind, c.size, c.first = g, o.store, kind, v.Size, g.stamp(0, v.Site)
	c.origin, c.flip, c.scale, c.limit, c.alignment = v.Base-o.Base, v.Flip, v.Scale, o.Size-v.Size, max(v.Size, v.Align)-1
	o.store.cursors++
	c.place, c.stride, c.serial = o.view.Offset, o.stride, o.store.cursors
	c.horizon = *g.horizon(o.Space)
	return o.view.Offset&c.alignment == 0 && o.Base&c.alignment == 0
}

// badOffset stands for an offset that is out of bounds or misaligned.
const badOffset = math.MaxUint64

// offset converts a lane's index to an offset in the store, or to badOffset.
func (c *cursor) offset(lane int, index uint64) uint64 {
	offset := c.origin + (index^c.flip)*c.scale
	if offset > c.limit || offset&c.alignment != 0 {
		return badOffset
	}
	return offset + c.place + c.stride.At(lane)
}

func (c *cursor) stamp(lane int) stamp { return c.first + c.laneOffset(lane) }

// entered reports whether a tile, which may be nil, has come from [cursor.enter].
func (c *cursor) entered(t *tile) bool { return t != nil && t.visit.serial == c.serial }

// enter returns the tile that holds an offset, or nil if the fast path does not apply there: the
// tile must already have shadow cells for this kind of access, no wider than a word.
func (c *cursor) enter(offset uint64) *tile {
	if offset == badOffset {
		return nil
	}
	t := c.store.tile(offset, c.kind.writes())
	if t.first[c.kind] == nil || 1<<t.shift > c.size {
		return nil
	}
	t.earliest, t.latest[c.kind] = min(t.earliest, c.start), max(t.latest[c.kind], c.group.now)
	v := &t.visit
	v.serial, v.writes, v.reads = c.serial, c.mayRaceWith(t, Write), c.mayRaceWith(t, Read)
	v.nonAtomicOnly = (!v.writes || t.second[Write] == nil) && (!v.reads || t.second[Read] == nil) &&
		!c.mayRaceWith(t, AtomicWrite) && !c.mayRaceWith(t, AtomicRead)
	v.needsFullCheck = !v.nonAtomicOnly || 1<<t.shift < c.size || c.group.checker.root.hasOpened()
	return t
}

// mayRaceWith reports whether a tile may hold accesses of a kind that conflict with
// the cursor's and that the last barrier does not order before it.
func (c *cursor) mayRaceWith(t *tile, kind Kind) bool {
	latest := t.latest[kind]
	return conflicts(c.kind, kind) && latest != 0 && (t.earliest < c.start || latest-c.start >= c.fenced || c.store.isSharedByGroups(&c.horizon))
}

// rivals returns the first slots of the writes and of the reads that may race with the visitor's
// accesses. Either may be nil.
func (t *tile) rivals() (writes, reads []stamp) {
	if t.visit.writes {
		writes = t.first[Write]
	}
	if t.visit.reads {
		reads = t.first[Read]
	}
	return writes, reads
}

// tryRecord checks and records an access that the loops' inline tests cannot decide. If the
// access may race, it records nothing and returns false. The caller sets same for a write that
// leaves the word unchanged.
func (c *cursor) tryRecord(t *tile, me stamp, at uint64, same bool) bool {
	first, end := at>>t.shift, (at+c.size)>>t.shift
	writes, reads := t.rivals()
	if t.visit.nonAtomicOnly && c.followsRange(me, writes, first, end) && c.followsRange(me, reads, first, end) &&
		(c.kind == Write || c.followsRange(me, t.first[c.kind], first, end)) {
		own := t.first[c.kind][first:end]
		for i := range own {
			own[i] = me
		}
		return true
	}
	for _, conflict := range conflicting[c.kind] {
		if t.first[conflict] == nil || same && conflict == Write {
			continue
		}
		if !c.followsAll(me, t.first[conflict][first:end]) || t.second[conflict] != nil && !c.followsAll(me, t.second[conflict][first:end]) {
			return false
		}
	}
	for cell := first; cell < end; cell++ {
		if own := t.first[c.kind]; c.follows(me, own[cell]) || c.group.checker.isBeforeRoot(own[cell], c.store.space) {
			own[cell] = me
			continue
		}
		t.keepSecond(&c.horizon, c.kind, cell, me)
		if c.kind == Write { // Later lanes may race with the write in the second slot.
			t.visit.needsFullCheck, t.visit.nonAtomicOnly = true, false
		}
	}
	return true
}

// followsRange reports whether [horizon.follows] holds for all of cells[first:end]. It is true
// if cells is nil.
func (c *cursor) followsRange(me stamp, cells []stamp, first, end uint64) bool {
	if cells != nil {
		var last stamp
		for _, earlier := range cells[first:end] {
			if earlier != last && !c.follows(me, earlier) {
				return false
			}
			last = earlier
		}
	}
	return true
}

func (c *cursor) followsAll(me stamp, cells []stamp) bool {
	for _, earlier := range cells {
		if !c.follows(me, earlier) && !c.group.synchronized(me, earlier, c.store.space, fullSearch) {
			return false
		}
	}
	return true
}
