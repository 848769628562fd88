package check

import "math"

// cursor follows a vector through the tiles of its object.
type cursor struct {
	group *Group
	store *store
	kind  Kind
	size  uint64

	// A lane's offset in the object is origin + (index^flip)*scale, at most limit.
	origin, flip, scale, limit, alignment uint64
	place                                 uint64 // of the object in its store

	first stamp // of lane 0
	// A stamp that is less than fenced after start is from before the last barrier.
	start, fenced, itemMask stamp

	number uint64 // of the tile
	tile   *tile
	own    []stamp // where to record
	// The accesses that may race: plain writes, plain reads, and whether there
	// are others or a word has several cells.
	writes, reads []stamp
	others        bool
	plain         bool // there are no others, though a word may have several cells
}

func (c *cursor) open(g *Group, v *Vector, kind Kind) bool {
	o := v.Object
	if o.store == nil || o.Constant && kind.writes() || o.Size < v.Size || o.store.alone || o.store.atomic {
		return false
	}
	c.group, c.store, c.kind, c.size, c.first = g, o.store, kind, v.Size, g.stamp(0, v.Site)
	c.origin, c.flip, c.scale, c.limit, c.alignment = v.Base-o.Base, v.Flip, v.Scale, o.Size-v.Size, max(v.Size, v.Align)-1
	c.place, c.number = o.view.Offset, math.MaxUint64
	c.start, c.fenced, c.itemMask = g.start, g.fenced[o.Space&1]-g.start, g.checker.clock.itemMask
	return o.view.Offset&c.alignment == 0 && o.Base&c.alignment == 0
}

// astray stands for an offset that is out of bounds or misaligned.
const astray = math.MaxUint64

// offset returns the place in the store that an index leads to.
func (c *cursor) offset(index uint64) uint64 {
	offset := c.origin + (index^c.flip)*c.scale
	if offset > c.limit || offset&c.alignment != 0 {
		return astray
	}
	return offset + c.place
}

func (c *cursor) stamp(lane int) stamp { return c.first + stamp(lane)*laneUnit }

// enter moves to the tile of an offset, and reports whether its cells suit.
func (c *cursor) enter(offset uint64) bool {
	if offset == astray {
		return false
	}
	t := c.store.made(offset)
	if t == nil || !t.ready(c.kind.writes()) {
		t = c.store.open(offset, c.kind.writes())
	}
	if t.first[c.kind] == nil || 1<<t.shift > c.size {
		return false
	}
	c.number, c.tile = offset/tileSize, t
	c.own, c.writes, c.reads, c.others = t.first[c.kind], nil, nil, false
	t.earliest, t.latest[c.kind] = min(t.earliest, c.start), max(t.latest[c.kind], c.group.now)
	if c.unsettled(Write) {
		c.writes, c.others = t.first[Write], t.second[Write] != nil
	}
	if c.kind.writes() && c.unsettled(Read) {
		c.reads, c.others = t.first[Read], c.others || t.second[Read] != nil
	}
	c.others = c.others || c.kind <= Write && c.unsettled(AtomicWrite) || c.kind == Write && c.unsettled(AtomicRead)
	c.plain, c.others = !c.others, c.others || 1<<t.shift < c.size
	return true
}

// unsettled reports whether the tile may have accesses of a kind that the
// group's last barrier does not cover.
func (c *cursor) unsettled(kind Kind) bool {
	latest := c.tile.latest[kind]
	return latest != 0 && (c.tile.earliest < c.start || latest-c.start >= c.fenced)
}

// follows is [Group.follows] with what it needs at hand.
func (c *cursor) follows(me, earlier stamp) bool {
	return earlier == 0 || (earlier^me)&c.itemMask == 0 || earlier-c.start < c.fenced
}

// admit records an access that the loops' own tests cannot decide on, unless it
// races. Same is set for a write that leaves the word as it is.
func (c *cursor) admit(me stamp, at uint64, same bool) bool {
	t := c.tile
	first, end := at>>t.shift, (at+c.size)>>t.shift
	if c.plain && c.followsPlainly(me, c.writes, first, end) && c.followsPlainly(me, c.reads, first, end) &&
		(c.kind == Write || c.followsPlainly(me, c.own, first, end)) {
		own := c.own[first:end]
		for i := range own {
			own[i] = me
		}
		return true
	}
	for _, rival := range rivals[c.kind] {
		if t.first[rival] == nil || same && rival == Write {
			continue
		}
		if !c.followsAll(me, t.first[rival][first:end]) || t.second[rival] != nil && !c.followsAll(me, t.second[rival][first:end]) {
			return false
		}
	}
	for cell := first; cell < end; cell++ {
		c.keep(me, cell)
	}
	return true
}

// followsPlainly reports whether [cursor.follows] holds for some of the cells, if there are any.
func (c *cursor) followsPlainly(me stamp, cells []stamp, first, end uint64) bool {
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
		if !c.follows(me, earlier) && !c.group.synchronized(me, earlier, c.store.space, thorough) {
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
	if c.kind == Write { // later lanes may race with it
		c.others, c.plain = true, false
	}
}
