package sim

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
)

// transfer is the work of copying or filling a box of bytes.
type transfer struct {
	extent
	dst, src surface
	// pattern, if not nil, takes the place of src. It continues from one row to the next.
	pattern []byte
	// patternOfRun, if not nil, gives the bytes of a pattern that is not known until the fill runs.
	patternOfRun func(*command) []byte
	owners       []*handles.Object
	room         [2]*handles.Object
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
	if t.patternOfRun != nil {
		fill := *t
		fill.pattern, fill.patternOfRun = t.patternOfRun(c), nil
		return fill.run(c)
	}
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
	// A runtime may copy a buffer again while kernels read it, knowing that no byte changes.
	// Such a copy can race only with a writer, so it counts as a read.
	if c.migrates && t.changesNothing() {
		c.touchBox(&t.dst, t.extent, race.Read)
	} else {
		c.touchBox(&t.dst, t.extent, race.Write)
	}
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

// changesNothing reports whether a copy's destination holds its source's bytes already.
func (t *transfer) changesNothing() bool {
	for z := range t.depth {
		for y := range t.height {
			if !memory.Equal(t.dst.row(t.extent, y, z), t.src.row(t.extent, y, z)) {
				return false
			}
		}
	}
	return true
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
