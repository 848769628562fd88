package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/memory"
)

// trial is one part of a launch that runs beside the others. It writes to copies
// of global memory, and a fault spoils it instead of being reported.
type trial struct {
	pages   *sync.Mutex // shared, since reading a fresh page makes it
	spoiled bool
}

// Try makes trials of checkers that have just been started on one launch. Each may
// then run some of its work-groups on a goroutine of its own, provided that they
// make no atomic access to global memory.
func Try(parts []*Checker) {
	pages := new(sync.Mutex)
	for _, c := range parts {
		c.trial = &trial{pages: pages}
	}
}

// Spoiled reports whether a trial has met a fault.
func (c *Checker) Spoiled() bool { return c.trial.spoiled }

func (c *Checker) spoil() bool {
	if c.trial != nil {
		c.trial.spoiled = true
	}
	return c.trial != nil
}

func (tr *trial) borrow(t *tile) {
	tr.pages.Lock()
	t.page = t.store.block.Page(t.start, false)
	tr.pages.Unlock()
	if t.writable {
		t.page, t.inPage = t.page.Clone(t.inPage, t.size()), 0
	}
}

// Commit ends trials, given in the order of their work-groups. If none met a fault
// or touched a byte that another wrote, they did just what one checker would have:
// it applies their writes and adds their footprint to out. Otherwise it changes
// nothing and returns false.
func Commit(parts []*Checker, out *launch.Outcome) bool {
	var whole []launch.Footprint
	place, written := map[*memory.Block]int{}, map[*store][]memory.Range{}
	for _, c := range parts {
		if c.Spoiled() {
			return false
		}
		for _, s := range c.touched {
			if _, known := place[s.block]; !known {
				place[s.block], whole = len(whole), append(whole, launch.Footprint{Block: s.block})
			}
			f := s.finish()
			sum := &whole[place[s.block]]
			if memory.Overlap(f.Written, sum.Written) || memory.Overlap(f.Written, sum.Read) || memory.Overlap(f.Read, sum.Written) {
				return false
			}
			sum.Read, sum.Written, written[s] = merge(sum.Read, f.Read), merge(sum.Written, f.Written), f.Written
		}
	}
	if aliased(whole) {
		return false
	}
	for _, c := range parts {
		for _, s := range c.touched {
			s.apply(written[s])
		}
	}
	out.Footprint = append(out.Footprint, slices.DeleteFunc(whole, isEmpty)...)
	return true
}

func merge(a, b []memory.Range) (merged []memory.Range) {
	if len(a) == 0 {
		return b
	}
	merged = slices.Grow(merged, len(a)+len(b))
	for len(a)+len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].Start < a[0].Start {
			a, b = b, a
		}
		merged, a = appendRange(merged, a[0].Start, a[0].End), a[1:]
	}
	return merged
}

// aliased reports whether two of the blocks are the same host memory.
func aliased(footprints []launch.Footprint) bool {
	hosts := slices.DeleteFunc(slices.Clone(footprints), func(f launch.Footprint) bool { return f.Block.Kind() != memory.Host })
	slices.SortFunc(hosts, func(a, b launch.Footprint) int { return cmp.Compare(a.Block.Address(), b.Block.Address()) })
	for i := 1; i < len(hosts); i++ {
		if before := hosts[i-1].Block; before.Address()+before.Size() > hosts[i].Block.Address() {
			return true
		}
	}
	return false
}

// apply copies what a trial wrote to the block. The tiles are in order.
func (s *store) apply(written []memory.Range) {
	tiles := s.tiles
	for _, r := range written {
		for r.Start < r.End {
			for tiles[0].start+tileSize <= r.Start {
				tiles = tiles[1:]
			}
			t := tiles[0]
			n := min(r.End, t.start+tileSize) - r.Start
			s.block.Page(r.Start, true).CopyFrom(r.Start%memory.PageSize, t.page, r.Start-t.start, n)
			r.Start += n
		}
	}
}
