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
	// old is what it held before the latest write, and writer a work-item that made that. Old is
	// empty if the write was elsewhere.
	old    debuginfo.Contents
	writer item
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
	space := s.player.batch.Group().Find(v.Address).Space
	b.target = target{kind: onWrite, watch: &watch{text: text, of: v.Type, address: v.Address, space: space, owner: s.focus}}
	s.add(b)
	return nil
}

// written returns the bytes of a watchpoint that a lane writes at the present event.
func (w *watch) written(p *player, lane int) (offset, size uint64) {
	address, size := p.write.Target(lane)
	start, end := max(address, w.address), min(address+size, w.address+w.of.Size)
	if start >= end {
		return 0, 0
	}
	if i := p.itemOf(lane); w.space != check.Global && i.group != w.owner.group || w.space == check.Private && i != w.owner {
		return 0, 0
	}
	return start - w.address, end - start
}

// read returns the watchpoint's memory, which is in the present batch. Memory that has been freed
// has no contents, and so never changes.
func (s *Session) read(w *watch) debuginfo.Contents {
	contents, _ := s.envAt(w.writer, debuginfo.Position{}).Read(w.address, w.of.Size)
	return contents
}

// keepOldValues is called before each write, whatever the launch is being run to, since it may be
// halted in the middle of that by a finding.
func (s *Session) keepOldValues() {
	p := s.player
	for _, b := range s.breakpoints {
		if w := b.watch; w != nil {
			w.old = debuginfo.Contents{}
			if i := slices.IndexFunc(p.lanes, func(lane int) bool { _, size := w.written(p, lane); return size > 0 }); i >= 0 {
				w.writer = p.itemOf(p.lanes[i])
				w.old = s.read(w)
			}
		}
	}
}

// writers returns the lanes whose write has just changed a watchpoint's memory, and says how.
func (s *Session) writers(w *watch) (lanes []int, remark string) {
	p := s.player
	if p.kind != hasWritten || w.old.Bytes == nil {
		return nil, ""
	}
	now := s.read(w)
	for _, lane := range p.lanes {
		if offset, size := w.written(p, lane); !w.old.Slice(offset, size).Equal(now.Slice(offset, size)) {
			lanes = append(lanes, lane)
		}
	}
	if len(lanes) == 0 {
		return nil, ""
	}
	text := func(c debuginfo.Contents) string {
		return expr.Brief(s.envAt(w.writer, debuginfo.Position{}), expr.At(w.of, debuginfo.Location{Contents: c}))
	}
	return lanes, fmt.Sprintf("%s\nOld value = %s\nNew value = %s", w.text, text(w.old), text(now))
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
