package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// trial is the speculative run of some of a launch's work-groups, in parallel with other
// trials. It writes to private copies of global memory. A fault is not reported but spoils the
// trial, and the caller then runs the launch sequentially.
type trial struct {
	pages   *sync.Mutex // shared by all trials, since reading a page may create it
	spoiled bool
}

// Try turns checkers that have just been started on one launch into trials. Each may then run
// some of the work-groups on its own goroutine, provided that they give each atomic access to
// global memory to [Group.Postpone].
func Try(parts []*Checker) {
	pages := new(sync.Mutex)
	for _, c := range parts {
		c.trial = &trial{pages: pages}
	}
}

// Spoiled reports whether a trial has met a fault.
func (c *Checker) Spoiled() bool { return c.trial.spoiled }

func (c *Checker) spoil() bool {
	if c.trial == nil || c.rehearsal != nil {
		return false
	}
	c.trial.spoiled = true
	return true
}

// Commit ends trials, which are given in the order of their work-groups. If none met a fault
// or accessed a byte that another wrote, the result equals that of a sequential run, so Commit
// applies their writes and adds their footprint to out. Otherwise it changes nothing and
// returns false.
func Commit(parts []*Checker, out *launch.Outcome) bool {
	defer Abandon(parts)
	var whole []launch.Footprint
	place, written := map[*memory.Block]int{}, map[*store]memory.Set{}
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
			if f.Written.Overlaps(sum.Written) || f.Written.Overlaps(sum.Read) || f.Read.Overlaps(sum.Written) {
				return false
			}
			sum.Read, sum.Written, written[s] = sum.Read.Union(f.Read), sum.Written.Union(f.Written), f.Written
			if s.journal != nil {
				sum.Atomic = sum.Atomic.Union(s.journal.bytes.Freeze())
				sum.AtomicWritten = sum.Atomic
			}
		}
	}
	if aliased(whole) || slices.ContainsFunc(whole, mixesAtomics) {
		return false
	}
	for _, c := range parts {
		for _, s := range c.touched {
			s.apply(written[s])
			if s.journal != nil {
				s.journal.apply(s.block)
			}
		}
	}
	out.Footprint = append(out.Footprint, slices.DeleteFunc(whole, isEmpty)...)
	return true
}

// mixesAtomics reports whether a word with postponed atomics had other accesses, which did not see them.
func mixesAtomics(f launch.Footprint) bool {
	return f.Atomic.Overlaps(f.Read) || f.Atomic.Overlaps(f.Written)
}

// aliased reports whether two of the blocks overlap in host memory.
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

// apply copies the bytes that a trial wrote from its overlay to the block.
func (s *store) apply(written memory.Set) {
	var from, to *memory.Page
	var start uint64
	for r := range written.Ranges() {
		for r.Start < r.End {
			if from == nil || r.Start-start >= memory.PageSize {
				start = r.Start &^ (memory.PageSize - 1)
				from, to = s.bytes.Page(start, false), s.block.Page(start, true)
			}
			n := min(r.End, start+memory.PageSize) - r.Start
			to.CopyFrom(r.Start-start, from, r.Start-start, n)
			r.Start += n
		}
	}
}

// Abandon ends trials without applying their writes.
func Abandon(parts []*Checker) {
	for _, c := range parts {
		for _, s := range c.touched {
			if s.bytes != nil && s.bytes != s.block {
				s.bytes.Discard()
			}
		}
	}
}
