package check

import "math"

// cursor holds the state of the vector fast path as it moves through an object's tiles.
type cursor struct {
	group *Group
	store *store
	kind  Kind
	size  uint64

	// A lane's offset in the object is origin + (index^flip)*scale, at most limit.
	origin, flip, scale, limit, alignment uint64
	place                                 uint64 // offset of the object in its store

	first stamp // the stamp of lane 0
	horizon

	number uint64 // index of the current tile
	tile   *tile
	own    []stamp // the shadow cells that record this kind of access
	// writes and reads are the shadow cells of non-atomic accesses that may race with this
	// one, or nil. needsFullCheck is set if testing one cell of each is not enough, because
	// there are atomics or second slots to test too, or a word spans several cells.
	writes, reads  []stamp
	needsFullCheck bool
	nonAtomicOnly  bool // writes and reads hold every possible conflict
}

func (c *cursor) open(g *Group, v *Vector, kind Kind) bool {
	o := v.Object
	if o.store == nil || o.Constant && kind.writes() || o.Size < v.Size || o.store.singleItem || o.store.atomic {
		return false
	}
	c.group, c.store, c.kind, c.size, c.first = g, o.store, kind, v.Size, g.stamp(0, v.Site)
	c.origin, c.flip, c.scale, c.limit, c.alignment = v.Base-o.Base, v.Flip, v.Scale, o.Size-v.Size, max(v.Size, v.Align)-1
	c.place, c.number = o.view.Offset, math.MaxUint64
	c.horizon = *g.horizon(o.Space)
	return o.view.Offset&c.alignment == 0 && o.Base&c.alignment == 0
}

// badOffset stands for an offset that is out of bounds or misaligned.
const badOffset = math.MaxUint64

// offset converts a lane's index to an offset in the store, or to badOffset.
func (c *cursor) offset(index uint64) uint64 {
	offset := c.origin + (index^c.flip)*c.scale
	if offset > c.limit || offset&c.alignment != 0 {
		return badOffset
	}
	return offset + c.place
}

func (c *cursor) stamp(lane int) stamp { return c.first + stamp(lane)*laneUnit }

// enter moves the cursor to the tile that holds an offset. It reports whether the fast path
// applies there: the tile must already have shadow cells for this kind of access, no wider
// than a word.
func (c *cursor) enter(offset uint64) bool {
	if offset == badOffset {
		return false
	}
	t := c.store.tiles.at(offset)
	if t == nil || !t.ready(c.kind.writes()) {
		t = c.store.open(offset, c.kind.writes())
	}
	if t.first[c.kind] == nil || 1<<t.shift > c.size {
		return false
	}
	c.number, c.tile = offset/tileSize, t
	c.own, c.writes, c.reads, c.needsFullCheck = t.first[c.kind], nil, nil, false
	t.earliest, t.latest[c.kind] = min(t.earliest, c.start), max(t.latest[c.kind], c.group.now)
	if c.mayRaceWith(Write) {
		c.writes, c.needsFullCheck = t.first[Write], t.second[Write] != nil
	}
	if c.mayRaceWith(Read) {
		c.reads, c.needsFullCheck = t.first[Read], c.needsFullCheck || t.second[Read] != nil
	}
	c.needsFullCheck = c.needsFullCheck || c.mayRaceWith(AtomicWrite) || c.mayRaceWith(AtomicRead)
	c.nonAtomicOnly, c.needsFullCheck = !c.needsFullCheck, c.needsFullCheck || 1<<t.shift < c.size
	return true
}

// mayRaceWith reports whether the tile may hold accesses of a kind that conflict with
// the cursor's and that the group's last barrier does not order before it.
func (c *cursor) mayRaceWith(kind Kind) bool {
	latest := c.tile.latest[kind]
	return conflicts(c.kind, kind) && latest != 0 && (c.tile.earliest < c.start || latest-c.start >= c.fenced)
}

// tryRecord checks and records an access that the loops' inline tests cannot decide. If the
// access may race, it records nothing and returns false. The caller sets same for a write that
// leaves the word unchanged.
func (c *cursor) tryRecord(me stamp, at uint64, same bool) bool {
	t := c.tile
	first, end := at>>t.shift, (at+c.size)>>t.shift
	if c.nonAtomicOnly && c.followsRange(me, c.writes, first, end) && c.followsRange(me, c.reads, first, end) &&
		(c.kind == Write || c.followsRange(me, c.own, first, end)) {
		own := c.own[first:end]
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
		c.keep(me, cell)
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

func (c *cursor) keep(me stamp, cell uint64) {
	if c.follows(me, c.own[cell]) {
		c.own[cell] = me
	} else {
		c.keepSecond(me, cell)
	}
}

func (c *cursor) keepSecond(me stamp, cell uint64) {
	c.tile.keepSecond(c.kind, cell, me)
	if c.kind == Write { // Later lanes may race with the write in the second slot.
		c.needsFullCheck, c.nonAtomicOnly = true, false
	}
}
