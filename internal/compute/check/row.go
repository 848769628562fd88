package check

import (
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// Row is one instruction's access by all of its active lanes, to one object.
//
// The methods that take a Row are the fastest path, since they check the pattern of the addresses
// and not each one. They serve every lane, or else return false and have no effect that a kernel
// could see. Slices of values are indexed by lane.
type Row struct {
	Word
	pattern.Addresses
	Object *Object
	// Lanes comes from the group's Patterns.
	Lanes *pattern.Lanes
	Memo  pattern.Memo
}

// locate returns a row as an access to its object's store, if it is aligned and in bounds.
func (g *Group) locate(r *Row, a *pattern.Access) bool {
	o := r.Object
	align := max(r.Size, r.Align)
	if o.store == nil || !o.store.direct || (o.view.Offset|o.Base)&(align-1)|r.Size&(r.Size-1) != 0 {
		return false
	}
	p, origin := g.Patterns.Find(&r.Addresses, r.Lanes, r.Size, o.stride, &r.Memo)
	// A lane's own address must be near the object, or the sums that follow could overflow.
	if p == nil || r.At(r.Lanes.First)-o.Base > o.Size {
		return false
	}
	a.Pattern, a.Lanes, a.Base = p, r.Lanes, int64(origin-o.Base+o.view.Offset)
	return a.Fits(pattern.Span{Start: int64(o.view.Offset), End: int64(o.view.Offset + o.Size)}, align)
}

// note adds a row to the footprint and checks it for races. It returns false if that needs shadow
// cells.
func (g *Group) note(s *store, a *pattern.Access, kind Kind, w *Word) bool {
	switch {
	case s.space == Private || w.Unrecorded:
	case s.cannotRace():
		s.touched[kind].Add(a)
	default:
		return g.admit(s, a, kind, w.Site)
	}
	return true
}

// LoadRow reads a word for each lane into dst.
func (g *Group) LoadRow(r *Row, dst []uint64, undefined Undefined) bool {
	var a pattern.Access
	s := r.Object.store
	if !g.locate(r, &a) || !s.loadsDirectly(r.Lanes.Count) {
		return false
	}
	marked := !s.ready.Holds(a.Extent()) && g.isMarked(s, &a)
	// Whether host memory is uninitialised is decided for each byte.
	served := (!marked || s.block.Kind() != memory.Host) && g.note(s, &a, Read, &r.Word)
	if served {
		a.Load(dst, s.data, r.Memo.Ahead(a.Base))
	}
	if marked {
		if served {
			g.tellUndefined(r, &a, undefined)
		}
		clear(g.zeros)
	}
	return served
}

// isMarked brings the words of an access into the store's data, and reports whether any may be
// uninitialised. If so, it leaves their marks in the group's row of zeros, which the caller must clear.
func (g *Group) isMarked(s *store, a *pattern.Access) bool {
	return !s.isReady(a.Extent()) && s.loadMarks(a, g.zeroRow())
}

// StoreRow writes a word from src for each lane.
func (g *Group) StoreRow(r *Row, src []uint64) bool {
	a := &g.stored
	if r.Object.Constant || !g.locate(r, a) {
		return false
	}
	s := r.Object.store
	if s.needsMarksKept() && g.isMarked(s, a) {
		clear(g.zeros)
		return false
	}
	if !g.note(s, a, Write, &r.Word) {
		return false
	}
	s.initializeWords(a, g.zeroRow())
	a.Store(s.data, src, r.Memo.Ahead(a.Base))
	return true
}

func (g *Group) zeroRow() []uint64 {
	if len(g.zeros) < g.lanes {
		g.zeros = make([]uint64, g.lanes)
	}
	return g.zeros
}
