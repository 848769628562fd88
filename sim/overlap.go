package sim

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// disjointCopy is newCopy, but refuses a source and a destination that share a byte. A copy of
// each byte onto itself is allowed, as SYCL programs make those.
func disjointCopy(dst, src surface, e extent) (*transfer, error) {
	t := newCopy(dst, src, e)
	if t.overlaps() {
		return nil, ur.ErrOverlappingRegions.Because("the source, in %s, overlaps the destination, in %s",
			describeBytes(src.view), describeBytes(dst.view))
	}
	return t, nil
}

func (t *transfer) overlaps() bool {
	dst, src := t.dst.view, t.src.view
	mayAlias := dst.Block.Kind() == memory.Reserved && src.Block.Kind() == memory.Reserved
	if !mayAlias && (dst.Address()+dst.Size <= src.Address() || src.Address()+src.Size <= dst.Address()) {
		return false
	}
	written, read := t.dst.backing(t.extent), t.src.backing(t.extent)
	return !slices.Equal(written, read) && meet(written, read)
}

// backing returns the addresses that hold a box's bytes, in the box's order. Those of a
// virtual range are its physical memory's.
func (s *surface) backing(e extent) (ranges []memory.Range) {
	for row := range s.rows(e) {
		for _, piece := range row.Pieces() {
			if n := len(ranges); n > 0 && ranges[n-1].End == piece.Address() {
				ranges[n-1].End += piece.Size
			} else if piece.Size > 0 {
				ranges = append(ranges, piece.Addresses())
			}
		}
	}
	return ranges
}

// meet sorts two lists of ranges, and reports whether they share an address.
func meet(a, b []memory.Range) bool {
	byStart := func(x, y memory.Range) int { return cmp.Compare(x.Start, y.Start) }
	slices.SortFunc(a, byStart)
	slices.SortFunc(b, byStart)
	return memory.SetOf(a...).Overlaps(memory.SetOf(b...))
}
