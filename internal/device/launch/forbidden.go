package launch

import "github.com/urmock/urmock/internal/device/memory"

// FirstStore returns the offset in view, a part of the block, of a byte that was
// stored to. It reports false if there is none.
func (f *Footprint) FirstStore(view memory.View) (offset uint64, found bool) {
	return firstIn(view, f.Written, f.AtomicWritten)
}

// FirstLoad is [Footprint.FirstStore] for the bytes loaded through a parameter.
func (f *Footprint) FirstLoad(view memory.View, param Param) (offset uint64, found bool) {
	// Compilers assign to one component of a vector by reading and writing all of it.
	if param.Composite {
		return firstIn(view, f.notOverwritten(f.Read), f.notOverwritten(f.Atomic))
	}
	return firstIn(view, f.Read, f.Atomic)
}

func firstIn(view memory.View, sets ...memory.Set) (offset uint64, found bool) {
	for _, set := range sets {
		if run, found := set.FirstIn(view.Range()); found {
			return run.Start - view.Offset, true
		}
	}
	return 0, false
}

// notOverwritten returns those runs of a set that the launch did not write in full.
func (f *Footprint) notOverwritten(loaded memory.Set) memory.Set {
	var kept memory.SetBuilder
	for run := range loaded.Ranges() {
		if written, _ := f.Written.FirstIn(run); written != run {
			kept.Add(run)
		}
	}
	return kept.Set()
}
