package check

import (
	"unsafe"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// stretch is a run of consecutive lanes whose words are evenly spaced within one tile, which
// is the usual pattern. Checking its two ends checks the bounds of all, and every other check
// is a tight loop.
type stretch struct {
	lane, count int
	offset      uint64 // of the first word in the store
	step        uint64 // bytes between words; 0 if all lanes access the same word
}

// minStretch is the fewest lanes for which finding a stretch pays off.
const minStretch = 8

// stretch returns the stretch that starts at a vector's first lane, and whether it is worth
// using.
func (c *cursor) stretch(v *Vector) (s stretch, ok bool) {
	if len(v.Lanes) < minStretch || v.Lanes[len(v.Lanes)-1]-v.Lanes[0] >= len(v.Lanes) {
		return s, false
	}
	lane := v.Lanes[0]
	index, flip := v.Index[lane:][:len(v.Lanes)], c.flip
	next, difference := index[0]^flip, index[1]^flip-(index[0]^flip)
	step, first := difference*c.scale, c.offset(index[0])
	if first == badOffset || step > tileSize/minStretch || step&c.alignment != 0 {
		return s, false
	}
	s = stretch{lane, len(index), first + uint64(lane)*v.Object.stride, step + v.Object.stride}
	if room := tileSize - 1 - s.offset%tileSize; uint64(s.count-1)*s.step > room {
		s.count = int(room/s.step) + 1
	}
	for i, x := range index[:s.count] {
		if x^flip != next {
			s.count = i
			break
		}
		next += difference
	}
	// A stretch that the end of the tile cuts short is still used, so that the next can start
	// in the following tile.
	worthwhile := s.count >= minStretch || s.step <= tileSize/minStretch && s.offset%tileSize+uint64(s.count)*s.step >= tileSize
	return s, worthwhile && c.offset(index[s.count-1]) != badOffset
}

// gatherStretch reads the words of a stretch into dst. It returns false, with dst unchanged,
// if the lanes need a slower path.
func gatherStretch[W word](c *cursor, s stretch, seen bool, dst []uint64) bool {
	size, at := uint64(unsafe.Sizeof(W(0))), s.offset%tileSize
	t := c.store.tile(s.offset, false)
	if t.marks != nil && !initialized[W](t.marks[at:], s) {
		return false
	}
	switch {
	case !seen:
	case t.seen[Read] != nil:
		t.seen[Read].addStretch(s, size)
	case !c.enter(s.offset) || !c.recordReads(s):
		return false
	}
	data, dst := t.data, dst[s.lane:][:s.count]
	for i := range dst {
		dst[i], at = pattern.Word(data, at, size), at+s.step
	}
	return true
}

func initialized[W word](marks []byte, s stretch) bool {
	size := uint64(unsafe.Sizeof(W(0)))
	if s.step <= 4*size && memory.Initialized(marks[:uint64(s.count-1)*s.step+size]) {
		return true
	}
	var at, found uint64
	for range s.count {
		found, at = found|pattern.Word(marks, at, size), at+s.step
	}
	return found == 0
}

func scatterStretch[W word](c *cursor, s stretch, src []uint64) bool {
	if c.store.space != Private && (s.step == 0 || !c.enter(s.offset) || !c.recordWrites(s)) {
		return false
	}
	size, t := uint64(unsafe.Sizeof(W(0))), c.store.tile(s.offset, true)
	data, at := t.data, s.offset%tileSize
	for _, x := range src[s.lane:][:s.count] {
		pattern.PutWord(data, at, size, x)
		at += s.step
	}
	switch marks, start := t.marks, s.offset%tileSize; {
	case marks == nil:
	case s.step == size:
		clear(marks[start:at])
	default:
		for ; start < at; start += s.step {
			pattern.PutWord(marks, start, size, 0)
		}
	}
	return true
}

// column selects the same shadow cell of each word in a stretch. The first lane's stamp is me.
type column struct {
	cell, end, step uint64
	me              stamp
}

// columns returns the first column of a stretch in the cursor's tile, and how many there are.
func (c *cursor) columns(s stretch) (column, uint64) {
	shift := c.tile.shift % 8
	cell, step := s.offset%tileSize>>shift, s.step>>shift
	return column{cell, cell + uint64(s.count)*step, step, c.stamp(s.lane)}, c.size >> shift
}

func (c *cursor) recordReads(s stretch) bool {
	if s.step == 0 {
		// All lanes read one word. If its writes happen before both the first and the last
		// lane without the slow test, they do so for every lane, and two readers fill the
		// cell's slots.
		at, slowSteps := s.offset%tileSize, c.group.SlowSteps
		return c.tryRecord(c.stamp(s.lane), at, false) && c.tryRecord(c.stamp(s.lane+s.count-1), at, false) && c.group.SlowSteps == slowSteps
	}
	first, n := c.columns(s)
	if !c.nonAtomicOnly || !c.followsColumns(c.writes, first, n) {
		return false
	}
	for i := range n {
		own, me := c.own, first.me
		for cell := first.cell + i; cell < first.end; cell, me = cell+first.step, me+laneUnit {
			if second := c.tile.second[Read]; c.follows(me, own[cell]) {
				own[cell] = me
			} else if second != nil {
				second[cell] = me
			} else {
				c.keepSecond(me, cell)
			}
		}
	}
	return true
}

func (c *cursor) recordWrites(s stretch) bool {
	first, n := c.columns(s)
	if !c.nonAtomicOnly || !c.followsColumns(c.writes, first, n) || !c.followsColumns(c.reads, first, n) {
		return false
	}
	for i := range n {
		own, me := c.own, first.me
		for cell := first.cell + i; cell < first.end; cell, me = cell+first.step, me+laneUnit {
			own[cell] = me
		}
	}
	return true
}

// followsColumns reports whether [horizon.follows] holds for every cell in n columns. It is
// true if cells is nil.
func (c *cursor) followsColumns(cells []stamp, first column, n uint64) bool {
	for i := uint64(0); cells != nil && i < n; i++ {
		for cell, me := first.cell+i, first.me; cell < first.end; cell, me = cell+first.step, me+laneUnit {
			if !c.follows(me, cells[cell]) {
				return false
			}
		}
	}
	return true
}

func (b *bitmap) addStretch(s stretch, size uint64) {
	at := s.offset % tileSize
	end := at + uint64(s.count-1)*s.step + size
	if s.step > size {
		for ; at < end; at += s.step {
			b.addWord(at, size)
		}
		return
	}
	for at < end {
		n := min(end-at, 64-at%64)
		b[at/64] |= (1<<n - 1) << (at % 64)
		at += n
	}
}
