package check

import (
	"math"
	"sync"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// Kind is a kind of access.
type Kind uint8

// The kinds of access. An atomic update counts as an AtomicWrite. The values are bit
// sets: Write is the bit for writing, and AtomicRead the bit for being atomic.
const (
	Read Kind = iota
	Write
	AtomicRead
	AtomicWrite
	kinds
)

func (k Kind) writes() bool { return k&Write != 0 }
func (k Kind) atomic() bool { return k&AtomicRead != 0 }

func (k Kind) String() string {
	return [kinds]string{"read", "write", "atomic read", "atomic write"}[k]
}

// store is what a launch knows of one block, or of one group's copy of a variable.
//
// While it is direct, accesses go straight to its contents, and are noted in its log or its sets
// of bytes. The other way is through tiles, which are made on demand and hold shadow cells.
type store struct {
	contents
	direct     bool
	space      Space
	readOnly   bool
	writeOnly  bool
	singleItem bool // the launch has only one work-item, so nothing races
	atomic     bool // the launch accesses the block only atomically
	block      *memory.Block

	log accessLog
	// touched holds the bytes of direct reads and writes, but for those of the log's present batch.
	touched [2]pattern.Set
	journal *journal // nil unless a trial has postponed atomics

	cursors  uint64 // how many have been opened
	tiles    shelves
	opened   []*tile                 // in the order made
	unpacked []*tile                 // those that may yet be packed, oldest first
	spare    [maxShift + 1][][]stamp // arrays of cells for reuse, by shift
}

// spareStores saves a small launch from making its stores, which are large.
var spareStores = sync.Pool{New: func() any { return new(store) }}

func newStore(block *memory.Block, space Space) *store {
	s := spareStores.Get().(*store)
	s.block, s.space, s.direct = block, space, true
	return s
}

// release gives up a store that nothing will use again.
func (s *store) release() {
	s.log.reset()
	*s = store{log: accessLog{current: s.log.current, irregular: s.log.irregular}}
	spareStores.Put(s)
}

// attach gives the store of a block its contents. In a trial, which may be nil, those are a
// private copy unless they are only read.
func (s *store) attach(tr *trial) {
	s.bytes = s.block
	switch {
	case tr == nil:
	case s.readOnly:
		s.lock = tr.pages
	default:
		s.bytes = s.block.Overlay(tr.pages)
	}
	s.lockPages()
	defer s.unlockPages()
	s.data, s.whole = s.bytes.Flat()
	s.direct = s.data != nil
}

// cannotRace reports whether non-atomic accesses need only be added to the footprint.
func (s *store) cannotRace() bool { return s.readOnly || s.singleItem }

// isSharedByGroups reports whether a batch's barriers leave some of its accesses to the store unordered.
func (s *store) isSharedByGroups(h *horizon) bool { return s.space == Global && h.spansGroups() }

// needsMarksKept reports whether a tile must note which words are uninitialised before one of them
// is written. In host memory that is told from their neighbours.
func (s *store) needsMarksKept() bool { return s.isHost() && !s.writeOnly }

// tile returns the tile that holds an offset.
func (s *store) tile(offset uint64, write bool) *tile {
	if t := s.tiles.at(offset); t != nil && t.ready(write) {
		return t
	}
	return s.open(offset, write)
}

// endDirect sends all further accesses through tiles.
func (s *store) endDirect() {
	s.direct = false
	s.windows.Close()
	if !s.cannotRace() {
		s.replayLog()
	}
}

// loadsDirectly counts words that are about to be read, and reports whether the store is still direct.
func (s *store) loadsDirectly(words int) bool {
	s.loaded += uint64(words)
	if s.isReadSparsely() {
		s.endDirect()
	}
	return s.direct
}

func (s *store) open(offset uint64, write bool) *tile {
	// Direct accesses can go on beside tiles only if they need no shadow cells, and cannot change
	// the pages that tiles refer to.
	if s.direct && !s.readOnly && s.space != Private {
		s.endDirect()
	}
	slot := s.tiles.slot(offset, s.block.Size())
	if *slot == nil {
		*slot = s.newTile(offset &^ (tileSize - 1))
	}
	t := *slot
	if t.packed != nil {
		s.makeRoomFor(t)
		t.unpack()
	}
	if t.page != nil && (t.writable || !write) {
		return t
	}
	t.writable = write || s.bytes == nil
	t.page, t.inPage = s.pageAt(t.start, t.writable)
	t.data, t.marks = t.within(t.page.Data), nil
	switch {
	case s.bytes == nil || t.page.Marks != nil && !memory.Initialized(t.within(t.page.Marks)):
		t.marks = t.within(t.page.Marks)
	case s.isHost():
		t.marks = memory.View{Block: s.block, Offset: t.start, Size: t.size()}.UnwrittenMarks()
	}
	return t
}

func (s *store) newTile(start uint64) *tile {
	t := &tile{store: s, start: start, shift: maxShift, earliest: math.MaxUint64}
	if s.cannotRace() {
		t.seen[Read] = new(bitmap)
	}
	if s.singleItem {
		t.seen[Write] = new(bitmap)
	}
	if s.atomic {
		t.seen[AtomicRead], t.seen[AtomicWrite] = new(bitmap), new(bitmap)
	}
	s.opened = append(s.opened, t)
	s.makeRoomFor(t)
	return t
}
