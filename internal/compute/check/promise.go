package check

import (
	"slices"

	"github.com/urmock/urmock/internal/device/memory"
)

// What a kernel is known not to do spares some of its memory the check for races.

// WritesOnlyTo promises that the kernel writes to no global memory but these objects. Reads of
// other objects cannot race, so they need no shadow cells. Call it before any access.
func (c *Checker) WritesOnlyTo(objects []*Object) { c.promise(&c.written, objects) }

// ReadsOnlyFrom is [Checker.WritesOnlyTo] for reads, among which atomics count.
func (c *Checker) ReadsOnlyFrom(objects []*Object) { c.promise(&c.read, objects) }

func (c *Checker) promise(only *[]*memory.Block, objects []*Object) {
	blocks := make([]*memory.Block, 0, len(objects))
	for _, o := range objects {
		if o.store == nil {
			return
		}
		blocks = append(blocks, o.store.block)
	}
	*only = blocks
	for _, s := range c.touched {
		c.restrict(s)
	}
}

func (c *Checker) restrict(s *store) {
	s.readOnly, s.writeOnly = c.written != nil && !slices.Contains(c.written, s.block), c.read != nil && !slices.Contains(c.read, s.block)
}

// AtomicOnlyExcept promises that, apart from these objects, the kernel accesses global memory
// only through atomics of [ScopeDevice], so that the other objects cannot race.
// The flag local says whether it accesses local memory non-atomically. If nothing is left that
// can race, the checker stops tracking releases. Call it after [Checker.WritesOnlyTo] and
// before any access.
func (c *Checker) AtomicOnlyExcept(objects []*Object, local bool) {
	if c.written == nil || slices.ContainsFunc(objects, func(o *Object) bool { return o.store == nil }) {
		return
	}
	for _, s := range c.touched {
		s.atomic = !s.readOnly
	}
	mayRace := local
	for _, o := range objects {
		o.store.atomic, mayRace = false, mayRace || !o.store.readOnly
	}
	c.traits.Acquires = c.traits.Acquires && mayRace
}
