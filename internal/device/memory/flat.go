package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A device block keeps the pages that are its own side by side in one array, so that a kernel can
// reach their bytes without the page table. Such a page is called resident. The others are
// shared, as fresh and filled ones are, and their place in the array holds nothing of use.

const (
	hugePage = 2 << 20
	// The array of a block is on Go's heap if it is small. Where memory cannot be mapped, it is
	// so up to maxHeapFlat, and a larger block has no array.
	smallFlat, maxHeapFlat = 1 << 20, 256 << 20
	// A block is taken to be in full use once one in denseShare of its pages is resident.
	denseShare = 64
	// maxDiscarded is how much address space may wait for the collector, where that is limited.
	maxDiscarded = 64 << 20
	// Where address space is limited, all arrays together get one part of it in limitedShare, since
	// their untouched pages count too. Further blocks have no array.
	limitedShare = 8
)

// flatBytes is the array of a block's resident pages.
type flatBytes struct {
	flat     []byte
	tried    bool // flat has been made, or cannot be
	mapped   bool
	resident uint64 // how many pages have been made so
	// dense is set by a large write. A block that is in full use should have huge pages, and touched
	// says which regions have been offered one.
	dense   bool
	touched []bool
	offered uint64 // how many regions have been
}

// reserved counts the bytes of the arrays that have been made under a limit, and not yet collected.
var reserved atomic.Uint64

// discarded counts the bytes of the mappings that have been discarded since the last collection.
var discarded atomic.Uint64

// Flat returns the bytes of a host block, or the array of a device block. That may be nil, and
// holds the block's bytes only in resident pages: those that [Block.Page] has been asked to
// write, or that [Block.Ready] vouches for. It stays valid for as long as keep is reachable.
func (b *Block) Flat() (data []byte, keep *Page) {
	if b.kind == Host {
		return b.host, nil
	}
	table := b.table()
	return table.array(b.size), &Page{table: table}
}

func (t *pageTable) array(size uint64) []byte {
	if t.tried {
		return t.flat
	}
	t.tried = true
	if size > PageSize && !t.reserve(size) {
		return nil
	}
	if size <= smallFlat || !t.mapLazily(size) && size <= maxHeapFlat && HostHasRoom(size) {
		t.flat = make([]byte, size)
	}
	return t.flat
}

// reserve reports whether the address space has room to spare for an array.
func (t *pageTable) reserve(size uint64) bool {
	limit, limited := addressSpaceLimit()
	if !limited {
		return true
	}
	if size > smallFlat {
		size += hugePage // for its alignment
	}
	release := func(size uint64) { reserved.Add(-size) }
	if reserved.Add(size) > limit/limitedShare {
		release(size)
		return false
	}
	runtime.AddCleanup(t, release, size)
	return true
}

// Resident returns how many bytes of pages a device block has been given so far.
func (b *Block) Resident() uint64 { return b.table().resident * PageSize }

// ownPage makes the page at an offset resident. It counts as initialised, and the caller must
// write all of its bytes.
func (b *Block) ownPage(offset uint64) *Page {
	table, size := b.table(), b.pageLen(offset)
	page := &Page{table: table}
	if flat := table.array(b.size); flat != nil {
		page.Data = flat[offset&^(PageSize-1):][:size:size]
	} else {
		page.Data = make([]byte, size)
	}
	table.resident++
	if table.mapped && (table.dense || table.resident > b.size/(denseShare*PageSize)) {
		table.touch(offset/hugePage, &page.Data[0])
	}
	*b.slot(offset) = page
	return page
}

func (t *pageTable) touch(region uint64, scratch *byte) {
	if t.touched == nil {
		t.touched = make([]bool, len(t.flat)/hugePage)
	}
	// Huge pages must stay half full on average, or scattered writes would each take one.
	if region < uint64(len(t.touched)) && !t.touched[region] && t.offered*hugePage <= 2*t.resident*PageSize {
		t.touched[region] = true
		t.offered++
		faultInHuge(t.flat[region*hugePage:][:hugePage], scratch)
	}
}

// willWrite prepares for a view to be overwritten.
func (v View) willWrite() {
	if v.Block.kind == Device && v.Size >= 2*hugePage {
		v.Block.table().dense = true
	}
}

// willWrite prepares for fresh memory to be overwritten.
func willWrite(data []byte) {
	for at := -addressOf(data) % hugePage; at+hugePage <= uint64(len(data)); at += hugePage {
		faultInHuge(data[at:][:hugePage], &data[at])
	}
}

// Discard drops the pages of a block that is no longer needed.
func (b *Block) Discard() {
	table := b.pages.Swap(nil)
	if table == nil || !table.mapped {
		return
	}
	giveBackPages(table.flat)
	if _, limited := addressSpaceLimit(); limited && discarded.Add(b.size) > maxDiscarded {
		discarded.Store(0)
		runtime.GC()
	}
}

// Ready returns how far, from start on, a block's bytes are initialised and in the array of
// [Block.Flat]. It looks no further than it must to pass end, and may stop short in host memory
// that has unwritten words nearby.
func (b *Block) Ready(start, end uint64) uint64 {
	if b.kind == Host {
		for ; start < end && !b.hasUnwritten(start/scanSize); start = start&^(scanSize-1) + scanSize {
			if start/scanSize >= uint64(len(b.unwritten.written)) {
				return b.size
			}
		}
		return min(start, b.size)
	}
	table := b.table()
	for start < end {
		chunk := table.chunks[start/PageSize/chunkSize]
		if chunk == nil {
			break
		}
		page, at := chunk[start/PageSize%chunkSize], start%PageSize
		if page == nil || page.shared {
			break
		}
		if page.Marks != nil {
			marks := page.Marks[at:min(end-start+at, uint64(len(page.Marks)))]
			if n := InitializedPrefix(marks); n < uint64(len(marks)) || start+n == end {
				return start + n
			}
		}
		start += PageSize - at
	}
	return min(start, b.size)
}

// InitializedPrefix returns how many of the leading marks are 0.
func InitializedPrefix(marks []byte) uint64 {
	if Initialized(marks) {
		return uint64(len(marks))
	}
	n := 0
	for stride := 1 << 10; stride > 0; stride /= 4 {
		for n+stride <= len(marks) && Initialized(marks[n:n+stride]) {
			n += stride
		}
	}
	return uint64(n)
}

// underlay is the block that an overlay stands in for.
type underlay struct {
	*Block
	lock *sync.Mutex
}

// Overlay returns a scratch block that starts with the bytes and state of b, and copies each page
// when it is first written. Overlays that share a lock may be used at the same time, as long as b
// does not change.
func (b *Block) Overlay(lock *sync.Mutex) *Block {
	overlay := Scratch(b.size, b.owner)
	overlay.under = &underlay{b, lock}
	return overlay
}

// underlying returns the page of an overlay that it has not used yet. A host block has no pages to lend.
func (b *Block) underlying(start uint64, write bool) *Page {
	b.under.lock.Lock()
	from, _ := View{b.under.Block, start, b.pageLen(start)}.page()
	b.under.lock.Unlock()
	if !write && b.under.kind == Device {
		return from
	}
	page := b.ownCopy(start, from)
	page.host = b.under.kind == Host
	return page
}
