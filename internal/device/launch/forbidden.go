package launch

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/device/memory"
)

// FirstStore returns the offset in view, a part of the block, of a byte that was
// stored to. It reports false if there is none.
func (f *Footprint) FirstStore(view memory.View) (offset uint64, found bool) {
	return firstIn(view, slices.Concat(f.Written, f.AtomicWritten))
}

// FirstLoad is [Footprint.FirstStore] for the bytes loaded through a parameter.
func (f *Footprint) FirstLoad(view memory.View, param Param) (offset uint64, found bool) {
	loaded := slices.Concat(f.Read, f.Atomic)
	// Compilers assign to one component of a vector by reading and writing all of it.
	if param.Composite {
		loaded = slices.DeleteFunc(loaded, func(read memory.Range) bool { return covers(f.Written, read) })
	}
	return firstIn(view, loaded)
}

func firstIn(view memory.View, ranges []memory.Range) (offset uint64, found bool) {
	for _, r := range ranges {
		if r.Start < view.Offset+view.Size && view.Offset < r.End {
			return max(r.Start, view.Offset) - view.Offset, true
		}
	}
	return 0, false
}

// covers reports whether one of the sorted ranges holds all of r.
func covers(sorted []memory.Range, r memory.Range) bool {
	i, _ := slices.BinarySearchFunc(sorted, r.End, func(s memory.Range, end uint64) int { return cmp.Compare(s.End, end) })
	return i < len(sorted) && sorted[i].Start <= r.Start
}
