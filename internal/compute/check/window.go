package check

import "github.com/urmock/urmock/internal/compute/pattern"

// Open follows a [Group.Load] or a [Group.Store] that has worked. If the lane's accesses to the
// object cannot race, it opens a window for the instruction on the initialised bytes around the word.
//
// The window is closed when any of those bytes may have changed their state. The caller must close
// it before another lane uses it, and when the launch ends.
func (g *Group) Open(window *pattern.Window, w *Word, kind Kind, lane int, o *Object, address uint64) {
	s := o.store
	if !s.direct || s.space != Private && !s.cannotRace() || !s.ready.Holds(wordSpan(o.offsetOf(lane, address), w.Size)) {
		return
	}
	first := int64(o.offsetOf(lane, o.Base))
	open := pattern.Span{Start: max(first, s.ready.Start), End: min(first+int64(o.Size), s.ready.End)}
	*window = pattern.Window{Object: o.Base, ObjectSize: o.Size, Start: o.Base + uint64(open.Start-first), Offset: uint64(open.Start), Data: &s.data[0]}
	if s.space != Private && !w.Unrecorded {
		s.touched[kind].Track(window, open, int64(w.Size))
	}
	if kind == Write {
		s.changed = s.changed.Hull(open)
	}
	s.windows.Add(window)
	window.Count = uint64(open.End-open.Start) - w.Size + 1
}
