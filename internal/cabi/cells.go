package cabi

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/handles"
)

// Cells gives handles addresses, because a loader reads the first word of a handle to
// find the driver's entry points. A cell is that one word. It is never freed or
// reused, so a released handle still reaches the driver, which can report it.
//
// The zero value is ready to use, and safe for concurrent use.
type Cells struct {
	mu       sync.RWMutex
	dispatch uintptr
	// Consecutive handles share a page. Both maps are keyed by its first cell.
	pages  map[handles.Handle]*page
	places map[uintptr]*place
	spare  []page
	// recent spares most calls the lock and the map.
	recent [64]atomic.Pointer[place]
}

// place is where a page starts, and the handle of that cell.
type place struct {
	start uintptr
	first handles.Handle
}

const (
	pageCells = 64
	cellSize  = unsafe.Sizeof(uintptr(0))
	pageSize  = pageCells * cellSize
)

type page [pageCells]uintptr

// Stray is the handle for an address that is no cell. No table has made it, and
// unlike the address it is the same in every run.
const Stray handles.Handle = 0xbad

// SetDispatch sets the word that every cell holds.
func (c *Cells) SetDispatch(table uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dispatch = table
	for _, p := range c.pages {
		c.fill(p)
	}
}

func (c *Cells) fill(p *page) {
	for i := range p {
		p[i] = c.dispatch
	}
}

// Address returns the cell of h, which is not null.
func (c *Cells) Address(h handles.Handle) uintptr {
	first := h - h%pageCells
	c.mu.RLock()
	p := c.pages[first]
	c.mu.RUnlock()
	if p == nil {
		p = c.addPage(first)
	}
	return uintptr(unsafe.Pointer(&p[h-first]))
}

// Handle is the reverse of Address.
func (c *Cells) Handle(address uintptr) handles.Handle {
	start, recent := address-address%pageSize, &c.recent[address/pageSize%uintptr(len(c.recent))]
	p := recent.Load()
	if p == nil || p.start != start {
		c.mu.RLock()
		p = c.places[start]
		c.mu.RUnlock()
		recent.Store(p)
	}
	if p == nil || address%cellSize != 0 {
		return Stray
	}
	return p.first + handles.Handle(address%pageSize/cellSize)
}

func (c *Cells) addPage(first handles.Handle) *page {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.pages[first]; p != nil {
		return p
	}
	if c.pages == nil {
		c.pages, c.places = map[handles.Handle]*page{}, map[uintptr]*place{}
	}
	if len(c.spare) == 0 {
		c.spare = alignedPages()
	}
	p := &c.spare[0]
	c.spare = c.spare[1:]
	c.fill(p)
	start := uintptr(unsafe.Pointer(p))
	c.pages[first], c.places[start] = p, &place{start, first}
	return p
}

func alignedPages() []page {
	room := make([]page, 32)
	start := unsafe.Pointer(&room[0])
	return unsafe.Slice((*page)(unsafe.Add(start, -uintptr(start)%pageSize)), len(room)-1)
}
