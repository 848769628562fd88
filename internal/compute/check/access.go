package check

import (
	"bytes"

	"github.com/urmock/urmock/internal/device/memory"
)

// Access is one work-item's access to memory.
type Access struct {
	Lane    int
	Site    Site
	Object  *Object
	Address uint64
	// Align is the power of two that must divide Address, or 0.
	Align uint64
	// Unrecorded marks a read that is not checked for races and is left out of the footprint,
	// because the kernel may discard its value, or it is of local memory that nothing is writing.
	Unrecorded bool
}

// Read fills dst and reports whether any of its bytes are uninitialised. If so,
// origins, which is as long as dst, holds the origin of each such byte and nil
// for the others. An access that is refused reads initialised zeros.
func (g *Group) Read(a Access, dst []byte, origins []*memory.Origin) (undefined bool) {
	ok := g.each(&a, Read, uint64(len(dst)), func(t *tile, at, done, n uint64) {
		g.record(&a, Read, t, at, n, done, nil)
		undefined = t.read(at, dst[done:done+n], origins, done, undefined)
	})
	if !ok {
		clear(dst)
	}
	return undefined
}

// read copies bytes of the tile to dst, which starts done bytes into an access. It writes to
// origins only once the access has met an uninitialised byte, and returns whether it has.
func (t *tile) read(at uint64, dst []byte, origins []*memory.Origin, done uint64, undefined bool) bool {
	copy(dst, t.data[at:])
	if t.marks == nil {
		return undefined
	}
	for i := range uint64(len(dst)) {
		origin := t.originAt(at+i, uint64(len(dst)))
		if origin == nil {
			continue
		}
		if !undefined {
			undefined = true
			clear(origins)
		}
		origins[done+i] = origin
	}
	return undefined
}

// Write stores src. If any of its bytes are uninitialised, origins describes them as in
// [Group.Read]. Otherwise origins may be nil.
func (g *Group) Write(a Access, src []byte, origins []*memory.Origin) {
	g.each(&a, Write, uint64(len(src)), func(t *tile, at, done, n uint64) {
		g.record(&a, Write, t, at, n, done, src[done:done+n])
		t.write(at, src[done:done+n])
		if origins == nil {
			return
		}
		var last *memory.Origin
		var mark byte
		for i, origin := range origins[done : done+n] {
			if origin != nil && origin != last {
				last, mark = origin, t.mark(origin)
			}
			if origin != nil && mark != 0 {
				t.marks[at+uint64(i)] = mark
			}
		}
	})
}

func (t *tile) write(at uint64, src []byte) {
	copy(t.data[at:], src)
	if t.marks != nil {
		clear(t.marks[at:][:len(src)])
	}
}

// Allows reports whether an access of size bytes is within the bounds of a live object that
// permits it. If not, it reports a finding.
func (g *Group) Allows(a *Access, kind Kind, size uint64) bool {
	o := a.Object
	if !o.Holds(a.Address, size) || !o.Exists() || o.isFreed() || o.Constant && kind.writes() {
		g.reportRefused(a, kind, size)
		return false
	}
	return true
}

// each validates an access and, unless it is refused, calls visit for each tile that it
// touches. The part in that tile is n bytes at offset at, and starts done bytes into the
// access.
func (g *Group) each(a *Access, kind Kind, size uint64, visit func(t *tile, at, done, n uint64)) bool {
	if !g.Allows(a, kind, size) {
		return false
	}
	if a.Align != 0 && a.Address&(a.Align-1) != 0 {
		g.misaligned(a, kind, size)
	}
	o := a.Object
	offset := o.offsetOf(a.Lane, a.Address)
	if o.store != nil {
		o.store.each(offset, 0, size, kind.writes(), visit)
		return true
	}
	view := memory.View{Block: o.view.Block, Offset: offset, Size: size}
	if err := view.Check(kind.writes()); err != nil {
		g.inaccessible(a, kind, size, err)
		return false
	}
	for done, piece := range view.Pieces() {
		g.checker.storeOf(piece.Block).each(piece.Offset, done, piece.Size, kind.writes(), visit)
	}
	return true
}

func (s *store) each(offset, done, size uint64, write bool, visit func(t *tile, at, done, n uint64)) {
	for size > 0 {
		at := offset % tileSize
		n := min(size, tileSize-at)
		visit(s.tile(offset, write), at, done, n)
		offset, done, size = offset+n, done+n, size-n
	}
}

// record is the slow path of race detection. It checks n bytes of an access against a tile's
// shadow cells, reports the first race, and adds the access to the cells. For a non-atomic
// write, src holds the bytes that are about to be stored.
func (g *Group) record(a *Access, kind Kind, t *tile, at, n, done uint64, src []byte) {
	space := a.Object.Space
	if space == Private || a.Unrecorded {
		return
	}
	if seen := t.seen[kind]; seen != nil {
		for i := range n {
			seen.addWord(at+i, 1)
		}
		return
	}
	t.expect(kind, at, n, g.start, g.now)
	me, raced := g.stamp(a.Lane, a.Site), false
	for i, width := uint64(0), uint64(1)<<(t.shift%8); i < n; i += width {
		cell := (at + i) >> (t.shift % 8)
		supersedes := g.follows(me, t.first[kind][cell], space) || g.checker.isBeforeRoot(t.first[kind][cell], space)
		for _, earlier := range conflicting[kind] {
			first, second := t.first[earlier], t.second[earlier]
			if first == nil || g.horizon(space).followsBoth(me, first, second, cell) || raced {
				continue
			}
			if earlier == kind && bytes.Equal(src[i:i+width], t.data[at+i:][:width]) {
				continue // Both write the same value. A later reader still races with one of them.
			}
			if other := g.unordered(me, t, earlier, cell, space); other != 0 {
				raced = true
				g.race(a, kind, done+i, conflict{who: other, kind: earlier})
			} else if earlier == kind {
				supersedes = true
			}
		}
		// Wrongly treating the two accesses as unordered only occupies the second slot, so a
		// shallow search is enough here.
		if supersedes || kind <= Write && g.synchronized(me, t.first[kind][cell], space, shallowSearch) {
			t.first[kind][cell] = me
		} else {
			t.keepSecond(g.horizon(space), kind, cell, me)
		}
	}
}

// unordered returns a recorded access of the given kind to a cell that does not happen before
// me, or 0 if there is none.
func (g *Group) unordered(me stamp, t *tile, kind Kind, cell uint64, space Space) stamp {
	if kind == AtomicWrite && g.witnessed(me, t, cell, space) {
		return 0
	}
	for _, cells := range [...][]stamp{t.first[kind], t.second[kind]} {
		if cells != nil && !g.follows(me, cells[cell], space) && !g.synchronized(me, cells[cell], space, fullSearch) {
			return cells[cell]
		}
	}
	return 0
}

func (t *tile) keepSecond(h *horizon, kind Kind, cell uint64, me stamp) {
	if t.second[kind] == nil {
		t.second[kind] = t.newCells()
	}
	h.keepSecond(me, t.first[kind][cell], &t.second[kind][cell])
}
