package check

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// contents is the bytes of a block or a variable as one array, and what is known of their marks.
type contents struct {
	// bytes is the block that holds the pages, or nil for a variable. In a trial it is an overlay
	// of the real one.
	bytes *memory.Block
	// whole is the only page of a variable. For a block it just keeps data valid.
	whole *memory.Page
	// data is nil if the block is too large to have an array.
	data []byte
	// lock, unless nil, guards the pages of a block that trials share.
	lock *sync.Mutex

	// ready is known to be initialised and in data. A byte that was not is at hole.
	ready pattern.Span
	hole  int64
	// windows are those that were opened on ready bytes.
	windows pattern.Windows
	// changed holds all bytes of a variable that have been written since it was fresh.
	changed pattern.Span
	// loaded counts the words that have been read from data, and brought the bytes of the pages that
	// were copied there for them.
	loaded, brought uint64
}

// maxBridge is how many bytes are looked at to join a distant access to the ready ones.
const maxBridge = 4 << 20

// isReady reports whether a span is known to be initialised and in data.
func (c *contents) isReady(want pattern.Span) bool { return c.ready.Holds(want) || c.extend(want) }

// clamp cuts a span down to the contents. The extent of a row may take in its inactive lanes.
func (c *contents) clamp(s pattern.Span) pattern.Span {
	return pattern.Span{Start: max(s.Start, 0), End: min(s.End, int64(len(c.data)))}
}

func (c *contents) extend(want pattern.Span) bool {
	want = c.clamp(want)
	if c.bytes == nil {
		if c.whole.Marks[min(c.ready.End, int64(len(c.data))-1)] == 0 {
			c.ready.End += int64(memory.InitializedPrefix(c.whole.Marks[c.ready.End:]))
		}
		return c.ready.Holds(want)
	}
	c.lockPages()
	defer c.unlockPages()
	if want.Start-c.ready.End <= maxBridge && c.ready.Start-want.End <= maxBridge && c.reach(want.Start, c.ready.Start) >= c.ready.Start {
		c.ready = pattern.Span{Start: min(want.Start, c.ready.Start), End: c.reach(c.ready.End, want.End)}
		if c.ready.Holds(want) {
			return true
		}
	}
	end := c.reach(want.Start, want.End)
	if end >= want.End {
		c.ready = pattern.Span{Start: want.Start, End: end}
	}
	return end >= want.End
}

// reach is [memory.Block.Ready], but gives up at once if the last hole is still in the way.
func (c *contents) reach(start, end int64) int64 {
	if start >= end || start <= c.hole && c.hole < end && c.bytes.Ready(uint64(c.hole), uint64(c.hole)+1) == uint64(c.hole) {
		return start
	}
	reached := int64(c.bytes.Ready(uint64(start), uint64(end)))
	if reached < end {
		c.hole = reached
	}
	return reached
}

func (c *contents) lockPages() {
	if c.lock != nil {
		c.lock.Lock()
	}
}

func (c *contents) unlockPages() {
	if c.lock != nil {
		c.lock.Unlock()
	}
}

// pageAt returns the page that holds an offset, and the offset in it. Unless write is set, its
// bytes need not be in data.
func (c *contents) pageAt(offset uint64, write bool) (_ *memory.Page, at uint64) {
	if c.bytes == nil {
		return c.whole, offset
	}
	c.lockPages()
	defer c.unlockPages()
	return c.bytes.Page(offset, write), offset % memory.PageSize
}

// bring is [contents.pageAt] for a word of a device block or variable that is to be read from data.
func (c *contents) bring(offset uint64) (_ *memory.Page, at uint64) {
	if c.bytes == nil {
		return c.whole, offset
	}
	c.lockPages()
	defer c.unlockPages()
	before := c.bytes.Resident()
	page := c.bytes.Page(offset, true)
	c.brought += c.bytes.Resident() - before
	return page, offset % memory.PageSize
}

// isReadSparsely reports whether many pages have been copied for few words. Tiles are then cheaper,
// since they read filled and fresh pages where those are.
func (c *contents) isReadSparsely() bool {
	const allowance, bytesPerWord = 64 << 20, 1 << 10
	return c.brought > allowance+c.loaded*bytesPerWord
}

func (c *contents) isHost() bool { return c.bytes != nil && c.bytes.Kind() == memory.Host }

// wordMarks brings an aligned word into data, and returns its marks. In host memory, they say only
// whether some of its bytes may be uninitialised.
func (c *contents) wordMarks(offset, size uint64) uint64 {
	if c.isHost() {
		if c.bytes.MayBeUnwritten(offset, size) {
			return 1
		}
		return 0
	}
	page, at := c.bring(offset)
	if page.Marks != nil {
		return pattern.Word(page.Marks, at, size)
	}
	return 0
}

// isMarked reports whether [contents.wordMarks] is not 0.
func (c *contents) isMarked(offset, size uint64) bool {
	return !c.isReady(wordSpan(offset, size)) && c.wordMarks(offset, size) != 0
}

// loadMarks is [contents.wordMarks] for each lane. It reports whether any is not 0. The other
// elements of row must be 0.
func (c *contents) loadMarks(a *pattern.Access, row []uint64) bool {
	size := uint64(a.Size())
	switch {
	case c.bytes == nil:
		a.Load(row, c.whole.Marks, 0)
	case c.isHost():
		for lane := range a.Lanes.All {
			row[lane] = c.wordMarks(uint64(a.Offset(lane)), size)
		}
	default:
		var page *memory.Page
		var start uint64
		for lane := range a.Lanes.All {
			offset := uint64(a.Offset(lane))
			if page == nil || offset-start >= memory.PageSize {
				start = offset &^ (memory.PageSize - 1)
				page, _ = c.bring(start)
			}
			if page.Marks != nil {
				row[lane] = pattern.Word(page.Marks, offset-start, size)
			}
		}
	}
	used := row[a.Lanes.First : a.Lanes.Last+1]
	return !memory.Initialized(unsafe.Slice((*byte)(unsafe.Pointer(&used[0])), 8*len(used)))
}

// explain converts the marks of a word to a mask of its uninitialised bits, and the origin of the
// last of them.
func (c *contents) explain(offset, marks uint64) (undefined uint64, origin *memory.Origin) {
	page, _ := c.pageAt(offset, false)
	return NonZeroBytes(marks), page.Origin(byte(marks >> ((bits.Len64(marks) - 1) &^ 7)))
}

// NonZeroBytes returns a mask that is all ones in each byte of x that is not 0.
func NonZeroBytes(x uint64) uint64 {
	const low, high = 0x7F7F7F7F7F7F7F7F, 0x8080808080808080
	return (x&low + low | x) & high >> 7 * 0xFF
}

// initialize prepares for a run of bytes to be written in data.
func (c *contents) initialize(run pattern.Span) {
	c.changed = c.changed.Hull(run)
	if c.ready.Holds(run) || c.isHost() || c.bytes != nil && c.extend(run) {
		return
	}
	if c.bytes == nil { // It keeps its marks, since tiles may refer to them.
		clear(c.whole.Marks[run.Start:run.End])
		return
	}
	for start, end := uint64(run.Start), uint64(run.End); start < end; {
		page, at := c.pageAt(start, true)
		n := min(end-start, memory.PageSize-at)
		page.Initialize(at, n)
		start += n
	}
}

// initializeWords is [contents.initialize] for the words of an access. Zeros has one for each lane.
func (c *contents) initializeWords(a *pattern.Access, zeros []uint64) {
	if run, solid := a.Solid(a.Size()); solid {
		c.initialize(run)
		return
	}
	extent := c.clamp(a.Extent())
	c.changed = c.changed.Hull(extent)
	switch {
	case c.isHost() || c.isReady(extent):
	case c.bytes == nil:
		a.Store(c.whole.Marks, zeros, 0)
	default:
		var page *memory.Page
		var start uint64
		for lane := range a.Lanes.All {
			offset, size := uint64(a.Offset(lane)), uint64(a.Size())
			if page == nil || offset-start >= memory.PageSize {
				start = offset &^ (memory.PageSize - 1)
				page, _ = c.pageAt(start, true)
			}
			if page.Marks != nil {
				pattern.PutWord(page.Marks, offset-start, size, 0)
			}
			if offset-start+size == uint64(len(page.Marks)) {
				page.Tidy()
			}
		}
	}
}

// uninitialize marks the bytes of a word that has just been written for which a mask is all ones.
func (c *contents) uninitialize(offset, size, mask uint64, origin *memory.Origin) {
	if c.isHost() {
		return
	}
	page, at := c.pageAt(offset, true)
	if mark := page.Mark(origin); mark != 0 {
		pattern.PutWord(page.Marks, at, size, markedBytes(mark, mask))
		c.doubt(offset)
	}
}

func markedBytes(mark byte, mask uint64) uint64 { return uint64(mark) * 0x0101010101010101 & mask }

// doubt says that bytes from an offset on may have become uninitialised.
func (c *contents) doubt(offset uint64) {
	c.windows.Close()
	c.ready.End = max(c.ready.Start, min(c.ready.End, int64(offset)))
}

// tidy drops the marks of the pages in which a launch has written every uninitialised byte.
func (c *contents) tidy(written memory.Set) {
	for at, end := written.Bounds().Start, written.Bounds().End; !c.isHost() && at < end; {
		page, _ := c.pageAt(at, false)
		page.Tidy()
		next, found := written.FirstIn(memory.Range{Start: at&^(memory.PageSize-1) + memory.PageSize, End: end})
		if !found {
			return
		}
		at = next.Start
	}
}
