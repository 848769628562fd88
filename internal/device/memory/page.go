package memory

import (
	"bytes"
	"math"
	"slices"
	"sync"
)

// PageSize is the unit in which device blocks take up memory.
const PageSize = 16 << 10

// Page holds some consecutive bytes of a block and their state. Commands use a
// [View]; pages are for the access checker.
type Page struct {
	Data []byte
	// Marks is nil if every byte is initialised. Otherwise it holds 0 for each
	// byte that is, and for the others a mark that [Page.Origin] explains.
	Marks []byte

	origins []*Origin
	shared  bool // several pages use it, so it is copied before a write
	host    bool
	table   *pageTable // keeps the memory behind Data from being unmapped
}

// chunkSize is the number of pages in one part of a page table.
const chunkSize = 4096

type pageTable struct {
	// chunks are made on demand.
	chunks [][]*Page
	// rest stands for every page that is nil.
	rest *Page
	flatBytes
}

// freshBytes has the data and the marks of a fresh page. Nothing writes to them.
var freshBytes = sync.OnceValues(func() (data, marks []byte) {
	return bytes.Repeat([]byte{Poison}, PageSize), bytes.Repeat([]byte{1}, PageSize)
})

// spareMarks holds the marks of whole pages that have become initialised. A kernel that fills
// a fresh block then needs only a few.
var spareMarks = sync.Pool{New: func() any { return new([PageSize]byte) }}

// NewPage returns a page of any size that is in no block, with any bytes and marks. It may take over
// the memory of a spare one, which may be nil.
func NewPage(size uint64, spare *Page) *Page {
	if spare != nil && uint64(cap(spare.Data)) >= size {
		return &Page{Data: spare.Data[:size], Marks: spare.Marks[:size]}
	}
	return &Page{Data: make([]byte, size), Marks: make([]byte, size)}
}

// Page returns the page that holds an offset of a device or host block. It may
// be changed only if write is set; one fetched earlier may then be stale.
func (b *Block) Page(offset uint64, write bool) *Page {
	start := offset &^ (PageSize - 1)
	if b.kind == Host {
		return &Page{Data: b.host[start:min(start+PageSize, b.size)], origins: b.unwritten.origins, host: true}
	}
	var page *Page
	table, number := b.table(), offset/PageSize
	if chunk := table.chunks[number/chunkSize]; chunk != nil {
		page = chunk[number%chunkSize]
	}
	switch {
	case page == nil && b.under != nil:
		return b.underlying(start, write)
	case page == nil:
		page = b.rest(table)
	}
	if write && page.shared {
		return b.ownCopy(offset, page)
	}
	return page
}

// ownCopy gives the block a page of its own at an offset, with the bytes and state of another.
func (b *Block) ownCopy(offset uint64, from *Page) *Page {
	page := b.ownPage(offset)
	copy(page.Data, from.Data)
	page.origins = slices.Clone(from.origins)
	switch {
	case from.Marks == nil:
	case len(page.Data) == PageSize:
		page.Marks = spareMarks.Get().(*[PageSize]byte)[:]
		copy(page.Marks, from.Marks)
	default:
		page.Marks = bytes.Clone(from.Marks[:len(page.Data)])
	}
	return page
}

func (b *Block) pageLen(offset uint64) uint64 {
	return min(PageSize, b.size-offset&^(PageSize-1))
}

func (b *Block) table() *pageTable {
	table := b.pages.Load()
	if table == nil {
		table = &pageTable{chunks: make([][]*Page, b.size/(chunkSize*PageSize)+1)}
		b.pages.Store(table)
	}
	return table
}

// slot returns the page table's entry for an offset.
func (b *Block) slot(offset uint64) **Page {
	number := offset / PageSize
	chunk := &b.table().chunks[number/chunkSize]
	if *chunk == nil {
		*chunk = make([]*Page, min(chunkSize, (b.size+PageSize-1)/PageSize))
	}
	return &(*chunk)[number%chunkSize]
}

func (b *Block) rest(table *pageTable) *Page {
	if table.rest == nil {
		table.rest = &Page{origins: []*Origin{{Owner: b.owner, Global: true}}, shared: true}
		table.rest.Data, table.rest.Marks = freshBytes()
	}
	return table.rest
}

// markInitialized is [View.MarkInitialized] for a whole block. It visits only the
// pages that were touched.
func (b *Block) markInitialized() {
	table := b.table()
	if rest := b.rest(table); rest.Marks != nil {
		table.rest = rest.withoutMarks()
	}
	for _, chunk := range table.chunks {
		for i, page := range chunk {
			if page != nil && page.Marks != nil {
				chunk[i] = page.withoutMarks()
			}
		}
	}
}

// withoutMarks returns a replacement for p with the same data, all of it initialised.
func (p *Page) withoutMarks() *Page { return &Page{Data: p.Data, shared: p.shared, table: p.table} }

// Origin returns the origin of the bytes that have a mark other than 0.
func (p *Page) Origin(mark byte) *Origin { return p.origins[mark-1] }

// Mark returns the mark for uninitialised bytes from an origin, and makes sure
// that Marks is not nil. What a command writes to host memory counts as initialised: its mark
// is 0.
func (p *Page) Mark(origin *Origin) byte {
	if p.host {
		return 0
	}
	if p.Marks == nil {
		p.Marks, p.origins = make([]byte, len(p.Data)), nil
	}
	if i := slices.Index(p.origins, origin); i >= 0 {
		return byte(i + 1)
	}
	if len(p.origins) == math.MaxUint8-1 {
		p.origins = append(p.origins, &Origin{Owner: Label("one of many allocations"), Global: true})
	} else if len(p.origins) < math.MaxUint8 {
		p.origins = append(p.origins, origin)
	}
	return byte(len(p.origins))
}

// Tidy drops the marks if every byte has become initialised.
func (p *Page) Tidy() {
	if !Initialized(p.Marks) {
		return
	}
	if len(p.Marks) == PageSize {
		spareMarks.Put((*[PageSize]byte)(p.Marks))
	}
	p.Marks, p.origins = nil, nil
}

// Initialized reports whether all of the marks are 0.
func Initialized(marks []byte) bool {
	return len(marks) == 0 || marks[0] == 0 && bytes.Equal(marks[1:], marks[:len(marks)-1])
}

// Initialize marks n bytes as initialised.
func (p *Page) Initialize(at, n uint64) {
	if p.Marks == nil {
		return
	}
	clear(p.Marks[at : at+n])
	if at+n == uint64(len(p.Marks)) {
		p.Tidy()
	}
}

// CopyFrom copies n bytes and their state from another page.
func (p *Page) CopyFrom(at uint64, src *Page, from, n uint64) {
	copy(p.Data[at:at+n], src.Data[from:])
	if p.host || src.Marks == nil || Initialized(src.Marks[from:from+n]) {
		p.Initialize(at, n)
		return
	}
	var translated [math.MaxUint8 + 1]byte
	marks := src.Marks[from : from+n]
	for i, origin := range src.origins {
		if bytes.IndexByte(marks, byte(i+1)) >= 0 {
			translated[i+1] = p.Mark(origin)
		}
	}
	for i, mark := range marks {
		p.Marks[at+uint64(i)] = translated[mark]
	}
}

// repeat fills dst with a pattern, starting phase bytes into it.
func repeat(dst, pattern []byte, phase uint64) {
	phase %= uint64(len(pattern))
	n := copy(dst, pattern[phase:])
	n += copy(dst[n:], pattern[:phase])
	for n < len(dst) {
		n += copy(dst[n:], dst[:n])
	}
}
