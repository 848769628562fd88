package check

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// Word holds what all accesses made by one instruction have in common.
type Word struct {
	Size, Align uint64
	Site        Site
	Unrecorded  bool
}

// Access returns a lane's access to the word.
func (w *Word) Access(lane int, o *Object, address uint64) Access {
	return Access{lane, w.Site, o, address, w.Align, w.Unrecorded}
}

// Load is the fast path of [Group.Read], for an aligned word of 1, 2, 4 or 8 bytes that is in
// bounds and initialised. For any other word it does nothing and returns false.
func (g *Group) Load(w *Word, lane int, o *Object, address uint64) (uint64, bool) {
	offset := o.offsetOf(lane, address)
	if !o.hasWord(w, address, offset) {
		return 0, false
	}
	if s := o.store; s.direct && s.loadsDirectly(1) && (s.ready.Holds(wordSpan(offset, w.Size)) || !s.isMarked(offset, w.Size)) &&
		(s.notesWord(offset, Read, w) || g.admitWord(s, g.Patterns.Lane(lane), offset, Read, w)) {
		return pattern.Word(s.data, offset, w.Size), true
	}
	t, at := o.store.tiles.at(offset), offset%tileSize
	if t == nil || !t.ready(false) {
		t = o.store.open(offset, false)
	}
	switch {
	case t.marks != nil && pattern.Word(t.marks, at, w.Size) != 0:
		return 0, false
	case o.Space == Private || w.Unrecorded:
	case t.seen[Read] != nil:
		t.seen[Read].addWord(at, w.Size)
	case !g.recordFast(g.stamp(lane, w.Site), Read, t, at, w.Size):
		a := w.Access(lane, o, address)
		g.record(&a, Read, t, at, w.Size, 0, nil)
	}
	return pattern.Word(t.data, at, w.Size), true
}

// Store is the fast path of [Group.Write], for an aligned word that is in bounds and writable.
// For any other word it does nothing and returns false.
func (g *Group) Store(w *Word, lane int, o *Object, address, value uint64) bool {
	offset := o.offsetOf(lane, address)
	if !o.hasWord(w, address, offset) || o.Constant {
		return false
	}
	if s := o.store; s.direct && (!s.needsMarksKept() || !s.isMarked(offset, w.Size)) &&
		(s.notesWord(offset, Write, w) || g.admitWord(s, g.Patterns.Lane(lane), offset, Write, w)) {
		s.initialize(wordSpan(offset, w.Size))
		pattern.PutWord(s.data, offset, w.Size, value)
		return true
	}
	t, at := o.store.tiles.at(offset), offset%tileSize
	if t == nil || !t.ready(true) {
		t = o.store.open(offset, true)
	}
	switch {
	case o.Space == Private:
	case t.seen[Write] != nil:
		t.seen[Write].addWord(at, w.Size)
	case !g.recordFast(g.stamp(lane, w.Site), Write, t, at, w.Size):
		a := w.Access(lane, o, address)
		g.record(&a, Write, t, at, w.Size, 0, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), value))
	}
	pattern.PutWord(t.data, at, w.Size, value)
	if t.marks != nil {
		pattern.PutWord(t.marks, at, w.Size, 0)
	}
	return true
}

// LoadShared is [Group.LoadRow] for an initialised word of global or local memory that all the
// lanes read.
func (g *Group) LoadShared(w *Word, lanes *pattern.Lanes, o *Object, address uint64) (uint64, bool) {
	s, offset := o.store, o.offsetOf(0, address)
	if o.hasWord(w, address, offset) && s.direct && s.loadsDirectly(1) && (s.ready.Holds(wordSpan(offset, w.Size)) || !s.isMarked(offset, w.Size)) &&
		(s.notesWord(offset, Read, w) || g.admitWord(s, lanes, offset, Read, w)) {
		return pattern.Word(s.data, offset, w.Size), true
	}
	return 0, false
}

func wordSpan(offset, size uint64) pattern.Span {
	return pattern.Span{Start: int64(offset), End: int64(offset + size)}
}

// notesWord adds a word to the footprint and returns true, unless it must be checked for races.
func (s *store) notesWord(offset uint64, kind Kind, w *Word) bool {
	if s.space == Private || w.Unrecorded {
		return true
	}
	if s.cannotRace() {
		s.touched[kind&Write].AddWord(offset, w.Size)
	}
	return s.cannotRace()
}

// admitWord is [Group.admit] for one word.
func (g *Group) admitWord(s *store, lanes *pattern.Lanes, offset uint64, kind Kind, w *Word) bool {
	a := &pattern.Access{Pattern: g.Patterns.Uniform(w.Size, lanes), Lanes: lanes, Base: int64(offset)}
	return (kind == Write || !g.synchronizes() || !g.maySupersede(s, a)) && g.admit(s, a, kind, w.Site)
}

// hasWord reports whether a word is aligned, lies in the object, and can be reached through
// the object's store.
func (o *Object) hasWord(w *Word, address, offset uint64) bool {
	return (address|offset)&(max(w.Size, w.Align)-1)|w.Size&(w.Size-1) == 0 && o.Holds(address, w.Size) && o.store != nil
}

// recordFast is the fast path of [Group.record], for a word that is exactly one shadow cell
// and whose conflicting accesses all pass [Group.follows]. Otherwise it records nothing and
// returns false.
func (g *Group) recordFast(me stamp, kind Kind, t *tile, at, size uint64) bool {
	own, cell, h := t.first[kind%kinds], at>>(t.shift%8), g.horizon(t.store.space)
	if own == nil || size != 1<<(t.shift%8) {
		return false
	}
	for _, conflict := range conflicting[kind%kinds] {
		if t.latest[conflict%kinds] == 0 {
			continue
		}
		first, second := t.first[conflict%kinds], t.second[conflict%kinds]
		if !h.followsBoth(me, first, second, cell) {
			return false
		}
	}
	switch second := t.second[kind%kinds]; {
	case h.follows(me, own[cell]), g.checker.isBeforeRoot(own[cell], t.store.space):
		own[cell] = me
	case second == nil || kind == Read && g.synchronizes():
		return false
	default:
		h.keepSecond(me, own[cell], &second[cell])
	}
	t.earliest, t.latest[kind%kinds] = min(t.earliest, g.start), max(t.latest[kind%kinds], g.now)
	return true
}
