package memory

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/urmock/urmock/finding"
)

// Reasons why a view's bytes cannot be reached. An operation that fails with
// one of them has changed nothing.
var (
	ErrFreed    = errors.New("the memory has been freed")
	ErrUnmapped = errors.New("no memory is mapped there")
	ErrNoAccess = errors.New("the memory is mapped without access")
	ErrReadOnly = errors.New("the memory is mapped read-only")
)

// KindOf returns the kind of finding for an access that failed with one of those errors.
func KindOf(err error) finding.Kind {
	switch {
	case errors.Is(err, ErrFreed):
		return finding.UseAfterFree
	case errors.Is(err, ErrUnmapped):
		return finding.OutOfBounds
	}
	return finding.InvalidAccess
}

// View is a run of bytes within a block: all of it, a sub-buffer, or the part
// that one command works on.
type View struct {
	Block        *Block
	Offset, Size uint64
}

// Address returns the address of the view's first byte.
func (v View) Address() uint64 { return v.Block.address + v.Offset }

// Sub returns a narrower view of the same bytes, and whether it lies within v.
func (v View) Sub(offset, size uint64) (View, bool) {
	if offset > v.Size || size > v.Size-offset {
		return View{}, false
	}
	return View{v.Block, v.Offset + offset, size}, true
}

// Check returns the reason, if there is one, why the view cannot be read or,
// with write set, written.
func (v View) Check(write bool) error {
	switch {
	case v.Block.Freed():
		return ErrFreed
	case v.Block.kind == Reserved:
		return v.checkMappings(write)
	}
	return nil
}

// Pieces yields the views of device and host blocks that hold v's bytes, each
// with its offset in v. That is v itself, unless it lies in a reserved range.
func (v View) Pieces() iter.Seq2[uint64, View] {
	return func(yield func(uint64, View) bool) {
		if v.Block.kind != Reserved {
			yield(0, v)
			return
		}
		for _, m := range v.Mappings() {
			if !yield(m.Offset-v.Offset, m.Target) {
				return
			}
		}
	}
}

// eachRun visits v's bytes in runs that cross no page of a device block.
func (v View) eachRun(visit func(at uint64, run View)) {
	for at, piece := range v.Pieces() {
		for piece.Size > 0 {
			n := piece.Size
			if piece.Block.kind == Device {
				n = min(n, PageSize-piece.Offset%PageSize)
			}
			visit(at, View{piece.Block, piece.Offset, n})
			at, piece.Offset, piece.Size = at+n, piece.Offset+n, piece.Size-n
		}
	}
}

func (v View) hostBytes() []byte { return v.Block.host[v.Offset : v.Offset+v.Size] }

// page returns a page to read that holds a run and its marks, and the run's offset in it.
func (v View) page() (_ *Page, start uint64) {
	if v.Block.kind == Host {
		return &Page{Data: v.hostBytes(), Marks: v.UnwrittenMarks(), origins: v.Block.unwritten.origins}, 0
	}
	return v.Block.Page(v.Offset, false), v.Offset % PageSize
}

// isPage reports whether a run of a device block is one whole page.
func (v View) isPage() bool { return v.Size == v.Block.pageLen(v.Offset) }

// isWholeDevice reports whether the view is all of a device block.
func (v View) isWholeDevice() bool { return v.Block.kind == Device && v.Size == v.Block.size }

// isRun reports whether [View.eachRun] would visit the view in one piece.
func (v View) isRun() bool {
	return v.Block.kind == Host || v.Block.kind == Device && v.Offset%PageSize+v.Size <= PageSize
}

// Read copies the start of the view to dst, up to the length of the shorter.
func (v View) Read(dst []byte) error {
	v.Size = min(v.Size, uint64(len(dst)))
	if err := v.Check(false); err != nil {
		return err
	}
	v.eachRun(func(at uint64, run View) {
		if run.Block.kind == Host {
			copy(dst[at:], run.hostBytes())
			return
		}
		copy(dst[at:at+run.Size], run.Block.Page(run.Offset, false).Data[run.Offset%PageSize:])
	})
	return nil
}

// Write copies src to the start of the view, up to the length of the shorter. Those bytes
// become initialised.
func (v View) Write(src []byte) error {
	v.Size = min(v.Size, uint64(len(src)))
	if err := v.Check(true); err != nil {
		return err
	}
	v.willWrite()
	v.eachRun(func(at uint64, run View) { run.write(src[at : at+run.Size]) })
	return nil
}

func (v View) write(src []byte) {
	if v.Block.kind == Host {
		copy(v.hostBytes(), src)
		return
	}
	if slot := v.Block.slot(v.Offset); v.isPage() && (*slot == nil || (*slot).shared) {
		copy(v.Block.ownPage(v.Offset).Data, src)
		return
	}
	page := v.Block.Page(v.Offset, true)
	copy(page.Data[v.Offset%PageSize:], src)
	page.Initialize(v.Offset%PageSize, v.Size)
}

// Fill repeats a pattern, which is not empty, over the view. Whole device pages
// with the same contents share their memory.
func (v View) Fill(pattern []byte) error {
	if err := v.Check(true); err != nil {
		return err
	}
	if v.isWholeDevice() && v.Size > PageSize && PageSize%len(pattern) == 0 {
		table := v.Block.table()
		clear(table.chunks)
		table.rest = filledPage(pattern, 0)
		return nil
	}
	filled := map[uint64]*Page{} // by where in the pattern they start
	v.eachRun(func(at uint64, run View) {
		phase := at % uint64(len(pattern))
		switch {
		case run.Block.kind == Host:
			repeat(run.hostBytes(), pattern, phase)
		case run.Size == PageSize:
			if filled[phase] == nil {
				filled[phase] = filledPage(pattern, phase)
			}
			*run.Block.slot(run.Offset) = filled[phase]
		default:
			page, start := run.Block.Page(run.Offset, true), run.Offset%PageSize
			repeat(page.Data[start:start+run.Size], pattern, phase)
			page.Initialize(start, run.Size)
		}
	})
	return nil
}

func filledPage(pattern []byte, phase uint64) *Page {
	page := &Page{Data: make([]byte, PageSize), shared: true}
	repeat(page.Data, pattern, phase)
	return page
}

// MarkInitialized makes the view's bytes count as initialised, whatever they hold. It skips
// those that are freed or not mapped.
func (v View) MarkInitialized() {
	if v.isWholeDevice() && !v.Block.Freed() {
		v.Block.markInitialized()
		return
	}
	var shared, marked *Page // the last shared page met, and its replacement
	v.eachRun(func(_ uint64, run View) {
		if run.Block.kind == Host || run.Block.Freed() {
			return
		}
		switch page := run.Block.Page(run.Offset, false); {
		case page.Marks == nil:
		case page.shared && run.isPage():
			if page != shared {
				shared, marked = page, page.withoutMarks()
			}
			*run.Block.slot(run.Offset) = marked
		default:
			run.Block.Page(run.Offset, true).Initialize(run.Offset%PageSize, run.Size)
		}
	})
}

// Uninitialized returns the offset in the view of its first uninitialised byte
// and that byte's origin, which is nil if there is no such byte.
func (v View) Uninitialized() (offset uint64, origin *Origin) {
	v.eachRun(func(at uint64, run View) {
		if origin != nil || run.Block.Freed() {
			return
		}
		page, start := run.page()
		if page.Marks == nil {
			return
		}
		marks := page.Marks[start:][:run.Size]
		if i := slices.IndexFunc(marks, func(mark byte) bool { return mark != 0 }); i >= 0 {
			offset, origin = at+uint64(i), page.Origin(marks[i])
		}
	})
	return offset, origin
}

// Equal reports whether two views of one size can be read and hold the same bytes,
// initialised or not.
func Equal(a, b View) bool {
	var buffers [2][1 << 10]byte
	for a.Size > 0 {
		n := min(a.Size, uint64(len(buffers[0])))
		x, y := buffers[0][:n], buffers[1][:n]
		if a.Read(x) != nil || b.Read(y) != nil || !bytes.Equal(x, y) {
			return false
		}
		a, b = View{a.Block, a.Offset + n, a.Size - n}, View{b.Block, b.Offset + n, b.Size - n}
	}
	return true
}

// Copy copies the start of src to dst, up to the length of the shorter, along with which bytes
// are uninitialised and why. The views may overlap.
func Copy(dst, src View) error {
	size := min(dst.Size, src.Size)
	dst.Size, src.Size = size, size
	if err := cmp.Or(src.Check(false), dst.Check(true)); err != nil || size == 0 {
		return err
	}
	if dst.Block == src.Block && dst.Offset < src.Offset+size && src.Offset < dst.Offset+size {
		staged := Scratch(size, src.Block.owner).View()
		defer staged.Block.Discard()
		staged.copyFrom(src)
		src = staged
	}
	dst.copyFrom(src)
	return nil
}

func (v View) copyFrom(src View) {
	if v.isRun() && src.isRun() {
		v.copyRun(src)
		return
	}
	if src.Block.kind == Host {
		v.willWrite()
	}
	v.eachRun(func(at uint64, to View) {
		View{src.Block, src.Offset + at, to.Size}.eachRun(func(at uint64, from View) {
			View{to.Block, to.Offset + at, from.Size}.copyRun(from)
		})
	})
}

func (v View) copyRun(from View) {
	if from.Block.kind == Host && (v.Block.kind == Host || from.Block.unwritten.written == nil) {
		v.write(from.hostBytes())
		return
	}
	page, start := from.page()
	switch {
	case v.Block.kind == Device && page.shared && v.Size == PageSize:
		*v.Block.slot(v.Offset) = page
	case v.Block.kind == Host || page.Marks == nil:
		v.write(page.Data[start : start+v.Size])
	default:
		v.Block.Page(v.Offset, true).CopyFrom(v.Offset%PageSize, page, start, v.Size)
	}
}
