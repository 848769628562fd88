package check

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// finish returns the store's footprint: the bytes that the launch accessed.
func (s *store) finish() launch.Footprint {
	slices.SortFunc(s.opened, func(a, b *tile) int { return cmp.Compare(a.start, b.start) })
	var read, written, atomic, atomicWritten memory.SetBuilder
	var tidied *memory.Page
	for _, t := range s.opened {
		if t.packed != nil {
			t.addRuns(&read, &t.packed[Read])
			t.addRuns(&written, &t.packed[Write])
		}
		t.add(&read, t.first[Read], t.seen[Read])
		t.add(&written, t.first[Write], t.seen[Write])
		t.add(&atomicWritten, t.first[AtomicWrite], t.seen[AtomicWrite])
		t.add(&atomic, union(t.first[AtomicRead], t.first[AtomicWrite]), t.seen[AtomicRead])
		t.add(&atomic, nil, t.seen[AtomicWrite])
		if t.writable && t.page != tidied {
			tidied = t.page
			tidied.Tidy()
		}
	}
	s.collectBatch()
	direct := [...]memory.Set{Read: s.touched[Read].Freeze(), Write: s.touched[Write].Freeze()}
	s.tidy(direct[Write])
	return launch.Footprint{
		Block: s.block, Read: read.Set().Union(s.narrowBytes(Read)).Union(direct[Read]), Written: written.Set().Union(s.narrowBytes(Write)).Union(direct[Write]),
		Atomic: atomic.Set(), AtomicWritten: atomicWritten.Set(),
	}
}

func isEmpty(f launch.Footprint) bool {
	return f.Read.IsEmpty() && f.Written.IsEmpty() && f.Atomic.IsEmpty()
}

// union returns cells that are set wherever a or b is. It may overwrite a.
func union(a, b []stamp) []stamp {
	if a == nil {
		return b
	}
	for i, s := range b {
		a[i] |= s
	}
	return a
}

func (t *tile) add(set *memory.SetBuilder, cells []stamp, seen *bitmap) {
	t.addCells(set, t.start, cells)
	if seen != nil {
		set.AddTile(t.start, (*[tileSize / 64]uint64)(seen))
	}
}

// addCells adds the bytes of the non-empty cells. The first cell is at offset start.
func (t *tile) addCells(set *memory.SetBuilder, start uint64, cells []stamp) {
	for i := 0; i < len(cells); i++ {
		if cells[i] == 0 {
			continue
		}
		n := slices.Index(cells[i:], 0)
		if n < 0 {
			n = len(cells) - i
		}
		set.Add(memory.Range{Start: start + uint64(i)<<t.shift, End: start + uint64(i+n)<<t.shift})
		i += n
	}
}

func (t *tile) addRuns(set *memory.SetBuilder, p *progressions) {
	at := t.start
	for head, r := range p.all {
		end := at + uint64(r.count)<<t.shift
		switch {
		case slices.Min(head) != 0:
			set.Add(memory.Range{Start: at, End: end})
		case slices.Max(head) != 0:
			for i := 0; i < r.count; i += len(head) {
				t.addCells(set, at+uint64(i)<<t.shift, head[:min(len(head), r.count-i)])
			}
		}
		at = end
	}
}
