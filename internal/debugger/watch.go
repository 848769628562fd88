package debugger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

// watch is the memory that a watchpoint is on.
type watch struct {
	text    string
	of      *debuginfo.Type
	address uint64
	// space says whose copy it is: the owner's own, that of its group, or the only one.
	space check.Space
	owner item
}

// maxWatched limits the bytes of one watchpoint, all of which are compared after a write to any.
const maxWatched = 1 << 16

func (s *Session) setWatchpoint(text string) error {
	b := new(breakpoint)
	if word, rest := cutWord(text); word == "-l" || word == "-location" { // Every watchpoint is of that kind.
		text = rest
	}
	text, err := b.cutClauses(text)
	if err != nil {
		return err
	}
	e, err := expr.Parse(text)
	if err != nil {
		return err
	}
	here := s.here()
	v, err := e.Eval(here)
	if err != nil {
		return err
	}
	v = here.Present(v)
	switch {
	case v.IsOptimizedOut():
		return &expr.UnknownError{State: debuginfo.OptimizedOut}
	case !v.InMemory && v.Missing == debuginfo.Uninitialized:
		return errors.New("it has no memory until its declaration is reached")
	case !v.InMemory:
		return errors.New("it is not in memory; watch an address as in 'watch *(int *)0x1000', or use 'break LINE if CONDITION'")
	case v.Type.Size == 0 || v.Type.Size > maxWatched:
		return fmt.Errorf("a watchpoint can be on 1 to %d bytes, and not %d", maxWatched, v.Type.Size)
	}
	if _, err := here.Read(v.Address, v.Type.Size); err != nil {
		return err
	}
	b.target = target{kind: onWrite, watch: &watch{text, v.Type, v.Address, s.player.batch.Group().Find(v.Address).Space, s.focus}}
	s.add(b)
	return nil
}

// writers returns the lanes whose write has just changed a watchpoint's memory, and says how.
func (s *Session) writers(t *trigger) (lanes []int, remark string) {
	p, w := s.player, t.watch
	if p.kind != willWrite && (p.kind != hasWritten || t.before.Bytes == nil) {
		return nil, ""
	}
	// written returns the bytes of the watchpoint that a lane writes.
	written := func(lane int) (offset, size uint64) {
		address, size := p.write.Target(lane)
		start, end := max(address, w.address), min(address+size, w.address+w.of.Size)
		if i := p.itemOf(lane); start >= end || w.space != check.Global && i.group != w.owner.group || w.space == check.Private && i != w.owner {
			return 0, 0
		}
		return start - w.address, end - start
	}
	before := t.before
	t.before = debuginfo.Contents{}
	first := slices.IndexFunc(p.lanes, func(lane int) bool { _, size := written(lane); return size > 0 })
	if first < 0 {
		return nil, ""
	}
	e := s.envAt(p.itemOf(p.lanes[first]), debuginfo.Position{})
	now, _ := e.Read(w.address, w.of.Size) // Memory that has been freed is never seen to change.
	if p.kind == willWrite {
		t.before = now
		return nil, ""
	}
	for _, lane := range p.lanes[first:] {
		if !before.Slice(written(lane)).Equal(now.Slice(written(lane))) {
			lanes = append(lanes, lane)
		}
	}
	if len(lanes) == 0 {
		return nil, ""
	}
	text := func(c debuginfo.Contents) string {
		return expr.Brief(e, expr.At(w.of, debuginfo.Location{Contents: c}))
	}
	return lanes, fmt.Sprintf("%s\nOld value = %s\nNew value = %s", w.text, text(before), text(now))
}

// dropWatchesOfLaunch deletes the watchpoints whose addresses mean nothing in another launch.
func (s *Session) dropWatchesOfLaunch() {
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b *breakpoint) bool {
		gone := b.kind == onWrite && b.watch.address>>check.SpaceShift >= check.Global.Tag()
		if gone && !s.OnlyLaunch && !s.detached {
			s.sayf("%s is deleted, as its memory belongs to the launch that has ended.", b.title())
		}
		return gone
	})
}
