package debugger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

// trigger is a breakpoint as it applies to the present launch.
type trigger struct {
	*breakpoint
	stops        map[*debuginfo.Stop]bool
	startsKernel bool
	// only is the work-item that the breakpoint names, if it does.
	only *item
}

// hit is an event at which a breakpoint is due.
type hit struct {
	*breakpoint
	// items are those that it is due for.
	items []item
	// remark says what changed, or why the condition has no value.
	remark string
}

// triggers returns the breakpoints that can be hit in the present launch.
func (s *Session) triggers() (triggers []*trigger) {
	for _, b := range s.breakpoints {
		t := &trigger{breakpoint: b, stops: map[*debuginfo.Stop]bool{}, startsKernel: s.startsKernel(b.target)}
		for _, stop := range s.stopsOf(b.target) {
			t.stops[stop] = true
		}
		exists := true
		if b.item != nil {
			t.only = new(item)
			*t.only, exists = itemWithID(s.player.launch, *b.item)
		}
		if exists && !b.disabled && (len(t.stops) > 0 || t.startsKernel || b.kind == onWrite || b.kind == onFinding && s.willFind(b.name)) {
			triggers = append(triggers, t)
		}
	}
	return triggers
}

// willFind reports whether the launch has a finding of a kind, or of any kind if that is empty. It
// asks a rehearsal without stops, which is many times faster than one with them.
func (s *Session) willFind(kind string) bool {
	p := s.player
	if p.foreseen == nil {
		var err error
		if s.plain == nil {
			s.plain, err = exec.NewRehearsal(s.Kernel, p.launch, nil)
		}
		if err != nil {
			return true
		}
		outcome := s.plain.Run(p.launch, nil)
		p.foreseen = &outcome
	}
	return slices.ContainsFunc(p.foreseen.Findings, func(f finding.Finding) bool { return kind == "" || string(f.Kind) == kind })
}

// hits returns the breakpoints that are due at the present event.
func (s *Session) hits(triggers []*trigger) (hits []hit) {
	for _, t := range triggers {
		lanes, remark := s.candidates(t)
		h, failed := hit{breakpoint: t.breakpoint, remark: remark}, hit{}
		for _, lane := range lanes {
			i := s.player.itemOf(lane)
			if t.only != nil && i != *t.only {
				continue
			}
			holds, err := s.meets(i, t.condition)
			if err != nil && failed.items == nil {
				failed = hit{t.breakpoint, []item{i}, fmt.Sprintf("its condition cannot be tested: %v", err)}
			}
			if holds {
				h.items = append(h.items, i)
			}
		}
		if len(h.items) > 0 {
			hits = append(hits, h)
		} else if failed.items != nil {
			hits = append(hits, failed)
		}
	}
	return hits
}

// meets tests a condition, which may be nil. One that needs a value which has not been set yet is false.
func (s *Session) meets(i item, condition *expr.Expr) (bool, error) {
	if condition == nil {
		return true, nil
	}
	holds, err := condition.Holds(s.envAt(i, s.progressOf(i).position()))
	if unknown, is := errors.AsType[*expr.UnknownError](err); is && unknown.State == debuginfo.Uninitialized {
		return false, nil
	}
	return holds, err
}

// candidates returns the lanes that have reached a trigger's target at the present event.
func (s *Session) candidates(t *trigger) (lanes []int, remark string) {
	switch p := s.player; {
	case t.kind == onWrite:
		return s.writers(t.watch)
	case p.kind == faults && t.kind == onFinding && (t.name == "" || t.name == string(p.finding.Kind)):
		return p.lanes, ""
	case p.kind != arrives:
	case t.startsKernel && t.only == nil && t.condition == nil:
		if p.now == p.opening { // once for the launch, and not for each batch
			return p.lanes, ""
		}
	case t.startsKernel || t.stops[p.stop]:
		for _, lane := range p.lanes {
			if i := &p.items[lane]; t.startsKernel && i.arrivals == 1 || !t.startsKernel && (i.beginsLine || t.kind == onName) {
				lanes = append(lanes, lane)
			}
		}
	}
	return lanes, ""
}

// count notes some hits, and returns those that are not to be ignored.
func count(hits []hit) []hit {
	return slices.DeleteFunc(hits, func(h hit) bool {
		h.hits++
		h.ignored = max(h.ignored, 0) - 1
		return h.ignored >= 0
	})
}

// report selects a work-item that some breakpoints are due for, and shows where it is.
func (s *Session) report(hits []hit) {
	s.introduce()
	s.showFinding()
	first := hits[0]
	if !slices.Contains(first.items, s.focus) {
		s.focus = first.items[0]
	}
	for _, h := range hits {
		if h.remark != "" {
			s.sayf("%s: %s", h.title(), h.remark)
		}
		if h.temporary {
			s.remove(h.breakpoint)
		}
	}
	heading := fmt.Sprintf("%s, work-item %s", first.title(), s.nameOf(s.focus))
	if others := len(first.items) - 1; others > 0 {
		heading += fmt.Sprintf(" and %d more", others)
	}
	s.showStop(heading)
}
