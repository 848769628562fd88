package sim

import (
	"cmp"
	"iter"
	"math"
	"math/bits"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// extent is the size of a box of bytes.
type extent struct{ width, height, depth uint64 }

func line(size uint64) extent { return extent{size, 1, 1} }

func (e extent) bytes() uint64 { return e.width * e.height * e.depth }

func extentOf(r ur.RectRegion) extent {
	return extent{uint64(r.Width), uint64(r.Height), uint64(r.Depth)}
}

// layout is the distances between a box's rows and between its slices.
type layout struct{ rowPitch, slicePitch uint64 }

// layout takes a pitch of zero to mean packed.
func (e extent) layout(rowPitch, slicePitch int) layout {
	row := cmp.Or(uint64(rowPitch), e.width)
	return layout{row, cmp.Or(uint64(slicePitch), mulAdd(row, e.height, 0))}
}

// offset returns the distance of a point from the start.
func (l layout) offset(x, y, z uint64) uint64 {
	return mulAdd(z, l.slicePitch, mulAdd(y, l.rowPitch, x))
}

func (l layout) start(origin ur.RectOffset) uint64 {
	return l.offset(uint64(origin.X), uint64(origin.Y), uint64(origin.Z))
}

// span returns the distance from a box's first byte to just past its last.
func (l layout) span(e extent) uint64 { return l.offset(e.width, e.height-1, e.depth-1) }

// holds reports whether a box has at least one row, and its rows do not overlap in this
// layout.
func (l layout) holds(e extent) bool {
	return e.height > 0 && e.depth > 0 &&
		(e.height == 1 || l.rowPitch >= e.width) && (e.depth == 1 || l.slicePitch >= l.offset(e.width, e.height-1, 0))
}

// misfit returns the error for a box that the layout does not hold.
func (l layout) misfit(e extent) error {
	return ur.ErrInvalidSize.Because("%d slices of %d rows of %d bytes do not go with a row pitch of %d and a slice pitch of %d",
		e.depth, e.height, e.width, l.rowPitch, l.slicePitch)
}

// mulAdd returns a*b+c or, if that overflows, a number that is beyond every bound.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum, carry := bits.Add64(low, c, 0)
	if high|carry != 0 {
		return math.MaxUint64
	}
	return sum
}

// surface is one side of a transfer.
type surface struct {
	// view runs from the box's first byte to its last.
	view memory.View
	layout
	// owner, if not nil, keeps the view's memory from being freed.
	owner *handles.Object
}

func (s *surface) row(e extent, y, z uint64) memory.View {
	row, _ := s.view.Sub(s.offset(0, y, z), e.width)
	return row
}

// rows yields the rows of a box, in ascending order.
func (s *surface) rows(e extent) iter.Seq[memory.View] {
	return func(yield func(memory.View) bool) {
		for z := range e.depth {
			for y := range e.height {
				if !yield(s.row(e, y, z)) {
					return
				}
			}
		}
	}
}

// pointerSurface returns the box at an origin past a pointer.
func (m *Machine) pointerSurface(fn ur.Function, c *context, ptr ur.Ptr, origin ur.RectOffset, l layout, e extent) (surface, error) {
	if !l.holds(e) {
		return surface{}, l.misfit(e)
	}
	start := l.start(origin)
	view, err := m.resolve(fn, c, ptr, mulAdd(1, start, l.span(e)))
	if err != nil {
		return surface{}, err
	}
	view, _ = view.Sub(start, l.span(e))
	m.checkPoolBlock(fn, ptr, view)
	return surface{view: view, layout: l}, nil
}
