package cabi

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/handles"
)

// Cells gives handles addresses, because a loader reads the first word of a handle to
// find the driver's entry points. A cell is that one word. It is never freed or
// reused, so a released handle still reaches the driver, which can report it.
//
// The cell of a dummy handle is wider, since C++ tests read it as a mock::dummy_handle_t_.
// A made-up handle has no cell: it is the same number on both sides.
//
// The zero value is ready to use, and safe for concurrent use.
type Cells struct {
	// Payload, if set, returns the bytes that a dummy handle's cell points to. They must stay
	// where they are while the object lives.
	Payload func(handles.Handle) []byte

	mu       sync.RWMutex
	dispatch uintptr
	// Consecutive handles share a page. Both maps are keyed by its first cell.
	pages  map[handles.Handle]*place
	places map[uintptr]*place
	spare  []page
	// These spare most calls the lock and the map.
	recentPages, recentPlaces [64]atomic.Pointer[place]
}

// place is a page, and the handle of its first cell.
type place struct {
	cells *page
	first handles.Handle
	// width is the size of each cell.
	width uintptr
}

const (
	pageCells = 64
	cellSize  = unsafe.Sizeof(uintptr(0))
	pageSize  = pageCells * cellSize
	// A dummy's cell has the dispatch word, the payload's address and size, and then zeros.
	dummyWords = 8
)

// wordsOf returns the width of a handle's cell.
func wordsOf(h handles.Handle) handles.Handle {
	if (h | 1).IsDummy() { // The first cell of a page may have the serial 0, which no handle has.
		return dummyWords
	}
	return 1
}

type page [pageCells]uintptr

// stray is the handle for a value that is no cell, but would pass for a table's handle.
const stray handles.Handle = 0xbad

// SetDispatch sets the word that every cell holds.
func (c *Cells) SetDispatch(table uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dispatch = table
	for first, p := range c.pages {
		c.fill(p.cells, first)
	}
}

func (c *Cells) fill(p *page, first handles.Handle) {
	for i := 0; i < len(p); i += int(wordsOf(first)) {
		p[i] = c.dispatch
	}
}

// Address returns the cell of h, which is not null.
func (c *Cells) Address(h handles.Handle) uintptr {
	if h.IsMadeUp() {
		return uintptr(h)
	}
	words := wordsOf(h)
	first := h &^ (pageCells>>bits.TrailingZeros64(uint64(words)) - 1)
	recent := &c.recentPages[(uint(h)/pageCells+uint(h.Kind())*5)%uint(len(c.recentPages))]
	p := recent.Load()
	if p == nil || p.first != first {
		p = c.pageOf(first)
		recent.Store(p)
	}
	cell := p.cells[(h-first)*words:][:words]
	if words == dummyWords && c.Payload != nil {
		c.point(cell, c.Payload(h))
	}
	return uintptr(unsafe.Pointer(&cell[0]))
}

// point makes a dummy's cell point to its payload.
func (c *Cells) point(cell []uintptr, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Other threads may be reading the cell, so it is written only to change it.
	if address := uintptr(unsafe.Pointer(unsafe.SliceData(payload))); cell[1] != address {
		cell[1], cell[2] = address, uintptr(len(payload))
	}
}

// Handle is the reverse of Address. For an address that is no cell, it returns a handle for which
// [handles.Handle.IsMadeUp] holds.
func (c *Cells) Handle(address uintptr) handles.Handle {
	start, recent := address-address%pageSize, &c.recentPlaces[address/pageSize%uintptr(len(c.recentPlaces))]
	p := recent.Load()
	if p == nil || uintptr(unsafe.Pointer(p.cells)) != start {
		c.mu.RLock()
		p = c.places[start]
		c.mu.RUnlock()
		recent.Store(p)
	}
	switch given := handles.Handle(address); {
	case p != nil && address&(p.width-1) == 0:
		return p.first + handles.Handle(address%pageSize>>bits.TrailingZeros64(uint64(p.width)))
	case given.IsMadeUp():
		return given
	}
	return stray
}

// pageOf returns the page that starts with a handle, and makes it if there is none.
func (c *Cells) pageOf(first handles.Handle) *place {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.pages[first]; p != nil {
		return p
	}
	if c.pages == nil {
		c.pages, c.places = map[handles.Handle]*place{}, map[uintptr]*place{}
	}
	if len(c.spare) == 0 {
		c.spare = alignedPages()
	}
	p := &place{&c.spare[0], first, uintptr(wordsOf(first)) * cellSize}
	c.spare = c.spare[1:]
	c.fill(p.cells, first)
	c.pages[first], c.places[uintptr(unsafe.Pointer(p.cells))] = p, p
	return p
}

func alignedPages() []page {
	room := make([]page, 32)
	start := unsafe.Pointer(&room[0])
	return unsafe.Slice((*page)(unsafe.Add(start, -uintptr(start)%pageSize)), len(room)-1)
}
