package pattern

import (
	"slices"
	"unsafe"
)

// Window is a range of addresses in which one instruction of one lane needs no check but that of
// its alignment, so that machine code can make the access itself. The zero value is closed.
type Window struct {
	// The pointer that an address was derived from must be at most ObjectSize beyond Object.
	Object, ObjectSize uint64
	// A word may start at Count addresses from Start on. The first is Offset bytes into Data.
	Start, Count, Offset uint64
	Data                 *byte
	// Unless Leaves is nil, each word must be added to a [Set]. Shifting its offset right by Grain
	// gives the place for Bits. Leaves points to pointers to bitmaps of [LeafBits] places each, and
	// the window does not serve a word whose bitmap is nil.
	Leaves      unsafe.Pointer
	Grain, Bits uint64
}

// IsOpen reports whether the window has any address.
func (w *Window) IsOpen() bool { return w.Count != 0 }

// Windows lists the windows that depend on something, so that they can be closed when it changes.
type Windows []*Window

// Add lists a window.
func (l *Windows) Add(w *Window) {
	if !slices.Contains(*l, w) {
		*l = append(*l, w)
	}
}

// Close closes the windows, and empties the list.
func (l *Windows) Close() {
	for _, w := range *l {
		w.Count = 0
	}
	*l = (*l)[:0]
}

// Track makes a window add its words to the set, as [Set.AddWord] would. They have the given size,
// and offsets within a span.
func (s *Set) Track(w *Window, offsets Span, size int64) {
	b := &s.bitmap
	b.fit(size)
	b.expect(offsets)
	w.Leaves, w.Grain, w.Bits = unsafe.Pointer(&b.leaves[0]), uint64(b.grain), b.wordBits(size)
	b.windows.Add(w)
}
