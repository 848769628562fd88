package sim

import (
	"github.com/urmock/urmock/ur"
)

// disjointCopy is newCopy, but refuses a source and a destination that share a byte.
// A copy of each byte onto itself is let through, as SYCL programs make those.
func (m *Machine) disjointCopy(fn ur.Function, dst, src surface, e extent) (*transfer, error) {
	t := newCopy(dst, src, e)
	if t.overlaps() && !t.isInPlace() {
		return nil, m.explain(fn, ur.ErrOverlappingRegions, "the source, in %s, overlaps the destination, in %s",
			describeBytes(src.view), describeBytes(dst.view))
	}
	return t, nil
}

func (t *transfer) isInPlace() bool {
	return t.dst.view.Address() == t.src.view.Address() &&
		(t.height == 1 || t.dst.rowPitch == t.src.rowPitch) && (t.depth == 1 || t.dst.slicePitch == t.src.slicePitch)
}

// overlaps walks the rows of both sides, which rise, as a merge does.
func (t *transfer) overlaps() bool {
	dst, src := t.dst.view, t.src.view
	if dst.Address()+dst.Size <= src.Address() || src.Address()+src.Size <= dst.Address() {
		return false
	}
	start := func(s *surface, row uint64) uint64 { return s.view.Address() + s.offset(0, row%t.height, row/t.height) }
	for written, read := uint64(0), uint64(0); max(written, read) < t.height*t.depth; {
		switch to, from := start(&t.dst, written), start(&t.src, read); {
		case to+t.width <= from:
			written++
		case from+t.width <= to:
			read++
		default:
			return true
		}
	}
	return false
}
