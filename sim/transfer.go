package sim

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/race"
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

// holds reports whether a box has rows, each of which lies past the one before.
func (l layout) holds(e extent) bool {
	return e.height > 0 && e.depth > 0 &&
		(e.height == 1 || l.rowPitch >= e.width) && (e.depth == 1 || l.slicePitch >= l.offset(e.width, e.height-1, 0))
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

// rows yields the rows of a box, which rise.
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

// transfer is the work of copying or filling a box of bytes.
type transfer struct {
	extent
	dst, src surface
	// pattern, if not nil, takes the place of src. It runs on from row to row.
	pattern []byte
	owners  []*handles.Object
	room    [2]*handles.Object
}

func newCopy(dst, src surface, e extent) *transfer {
	t := &transfer{extent: e, dst: dst, src: src}
	t.owners = t.room[:0]
	for _, owner := range [...]*handles.Object{dst.owner, src.owner} {
		if owner != nil {
			t.owners = append(t.owners, owner)
		}
	}
	if e.width == 0 {
		t.extent = line(0)
	} else if dst.rowPitch == e.width && src.rowPitch == e.width {
		// Rows that follow each other on both sides are one row.
		t.width, t.height = e.width*e.height, 1
		if dst.slicePitch == t.width && src.slicePitch == t.width {
			t.width, t.depth = t.width*e.depth, 1
		}
	}
	return t
}

func newFill(dst surface, pattern []byte, e extent) *transfer {
	t := newCopy(dst, surface{layout: dst.layout}, e)
	t.pattern = bytes.Clone(pattern)
	return t
}

func (t *transfer) objects() []*handles.Object { return t.owners }

func (t *transfer) names(_ *memory.Space, visit func(*memory.Block)) {
	visit(t.dst.view.Block)
	if t.pattern == nil {
		visit(t.src.view.Block)
	}
}

func (t *transfer) run(c *command) (uint64, error) {
	var unreadable error
	if t.pattern == nil {
		unreadable = c.reachBox(&t.src, t.extent, race.Read)
	}
	if err := errors.Join(unreadable, c.reachBox(&t.dst, t.extent, race.Write)); err != nil {
		return 0, err
	}
	if t.pattern == nil {
		c.touchBox(&t.src, t.extent, race.Read)
	}
	c.touchBox(&t.dst, t.extent, race.Write)
	if err := t.move(); err != nil {
		return 0, err
	}
	limits := c.queue.device.limits()
	bandwidth := limits.deviceBandwidth
	if t.dst.view.Block.Kind() == memory.Host || t.pattern == nil && t.src.view.Block.Kind() == memory.Host {
		bandwidth = limits.hostBandwidth
	}
	return limits.copyLatency + duration(t.bytes(), bandwidth), nil
}

// move changes the bytes, and checks for no race.
func (t *transfer) move() (err error) {
	for z := range t.depth {
		for y := range t.height {
			if dst := t.dst.row(t.extent, y, z); t.pattern == nil {
				err = memory.Copy(dst, t.src.row(t.extent, y, z))
			} else {
				err = dst.Fill(t.patternAt((z*t.height + y) * t.width))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// patternAt returns the pattern as it goes on after some bytes.
func (t *transfer) patternAt(filled uint64) []byte {
	if phase := filled % uint64(len(t.pattern)); phase != 0 {
		return slices.Concat(t.pattern[phase:], t.pattern[:phase])
	}
	return t.pattern
}

// duration returns the nanoseconds that an amount takes at a rate per nanosecond.
func duration(amount uint64, rate float64) uint64 {
	if rate <= 0 {
		return 0
	}
	return uint64(math.Ceil(float64(amount) / rate))
}

// pointerSurface returns the box at an origin past a pointer.
func (m *Machine) pointerSurface(fn ur.Function, c *context, ptr ur.Ptr, origin ur.RectOffset, l layout, e extent) (surface, error) {
	if !l.holds(e) {
		return surface{}, ur.ErrInvalidSize
	}
	start := l.start(origin)
	view, err := m.resolve(fn, c, ptr, mulAdd(1, start, l.span(e)))
	if err != nil {
		return surface{}, err
	}
	view, _ = view.Sub(start, l.span(e))
	return surface{view: view, layout: l}, nil
}
