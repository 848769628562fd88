package check

import (
	"errors"
	"fmt"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
)

// rehearsal is a run of a whole launch that leaves global memory as it was. It writes to private
// copies as a trial does, but reports its faults.
type rehearsal struct {
	found func(f finding.Finding, group, lane uint64)
	// culprit is the first work-item that the notes of the next finding name.
	culprit stamp
}

// Rehearse turns a checker that has just been started into a rehearsal, which [Abandon] ends. It
// calls found in the middle of each fault that makes a finding, with the work-group's place in
// the launch and the work-item's local linear id.
func (c *Checker) Rehearse(found func(f finding.Finding, group, lane uint64)) {
	c.trial, c.rehearsal = &trial{pages: new(sync.Mutex)}, &rehearsal{found: found}
}

func (c *Checker) blame(s stamp) {
	if c.rehearsal != nil && c.rehearsal.culprit == 0 {
		c.rehearsal.culprit = s
	}
}

func (c *Checker) announce(f finding.Finding) {
	if r := c.rehearsal; r != nil {
		group, lane := c.clock.item(r.culprit)
		r.culprit = 0
		r.found(f, group, lane)
	}
}

// Peek reads memory as a lane sees it, without a check or a record. It sets the elements of
// uninitialized, which is as long as dst.
func (g *Group) Peek(lane int, address uint64, dst []byte, uninitialized []bool) error {
	o, size := g.Find(address), uint64(len(dst))
	switch {
	case !o.Exists():
		return errors.New("it is in no allocation")
	case o.isFreed():
		return fmt.Errorf("%s has been freed", o.Name())
	case !o.Holds(address, size):
		return fmt.Errorf("it is outside %s, which has %d bytes", o.Name(), o.Size)
	}
	offset := o.offsetOf(lane, address)
	if o.Space != Global {
		page := o.store.whole
		copy(dst, page.Data[offset:])
		for i := range uninitialized {
			uninitialized[i] = page.Marks[offset+uint64(i)] != 0
		}
		return nil
	}
	view := memory.View{Block: o.view.Block, Offset: offset, Size: size}
	if err := view.Check(false); err != nil {
		return err
	}
	for done, piece := range view.Pieces() {
		piece.Block = g.checker.storeOf(piece.Block).bytes
		if err := piece.Read(dst[done:]); err != nil {
			return err
		}
		_, some := piece.Uninitialized()
		for i := range piece.Size {
			uninitialized[done+i] = false
			if some != nil {
				_, origin := memory.View{Block: piece.Block, Offset: piece.Offset + i, Size: 1}.Uninitialized()
				uninitialized[done+i] = origin != nil
			}
		}
	}
	return nil
}
