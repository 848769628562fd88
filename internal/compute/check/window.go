package check

import "github.com/urmock/urmock/internal/compute/pattern"

// MayHaveWindows reports whether accesses to an object need no check for races or for its lifetime. It
// must follow a [Group.Load] or a [Group.Store] that has worked.
func (o *Object) MayHaveWindows() bool {
	return o.store.direct && (o.Space == Private || o.store.cannotRace()) && !o.MayOutliveCall()
}

// Open opens a window for an instruction of one lane, on the initialised bytes around the word
// that it has just accessed, if the object [Object.MayHaveWindows].
//
// The window is closed when any of those bytes may have changed their state. The caller must close
// it before another lane uses it, and when the launch ends.
func (g *Group) Open(window *pattern.Window, w *Word, kind Kind, lane int, o *Object, address uint64) {
	s := o.store
	if !o.MayHaveWindows() || !s.ready.Holds(wordSpan(o.offsetOf(lane, address), w.Size)) {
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
