package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
)

// start goes to the first line of the launch.
func (s *Session) start() {
	p := s.player
	p.rewind()
	if !p.play(func() bool { return p.now == p.opening }) {
		s.finishLaunch()
		return
	}
	s.introduce()
	s.focus, s.unexamined = p.itemOf(p.lanes[0]), true
	s.showStop("Work-item " + s.nameOf(s.focus))
}

// advance runs until goal is true, which may be nil, and reports whether it became so. Otherwise it
// has told the user what came first: a breakpoint, an interrupt, the end of the launch or, on the
// way to a goal, a finding.
func (s *Session) advance(goal func() bool) (reached bool) {
	p, triggers, examines := s.player, s.triggers(), s.unexamined && goal == nil
	s.unexamined = false
	if goal == nil && len(triggers) == 0 {
		p.abandon()
		s.finishLaunch()
		return false
	}
	var hits []hit
	var interrupted bool
	halts := func() bool {
		hits, reached = count(s.hits(triggers)), goal != nil && goal()
		interrupted = p.kind == arrives && s.interrupted.Load()
		return len(hits) > 0 || reached || interrupted || goal != nil && p.kind == faults
	}
	switch {
	case (!examines || !halts()) && !p.play(halts):
		s.stopsAtStart = goal != nil
		s.finishLaunch()
	case len(hits) > 0:
		s.report(hits)
	case reached:
		return true
	default:
		s.introduce()
		s.showFinding()
		if p.involves(s.focus) == nil {
			s.focus = p.itemOf(p.lanes[0])
		}
		heading := "Work-item "
		if interrupted {
			heading = "Interrupted, work-item "
		}
		s.showStop(heading + s.nameOf(s.focus))
	}
	return false
}

func (s *Session) finishLaunch() {
	if s.player.introduced {
		s.sayf("Launch %d runs to its end.", s.launches)
	}
}

// proceed runs to the next breakpoint.
func (s *Session) proceed() { s.advance(nil) }

func (s *Session) resume(text string) error {
	n, err := times(text)
	for ; err == nil && n > 0; n-- {
		s.proceed()
		if s.player.over || s.interrupted.Load() {
			break
		}
	}
	return err
}

func (s *Session) run(string) error {
	s.player.rewind()
	s.unexamined = false
	s.proceed()
	return nil
}

// times reads how often to repeat a command.
func times(text string) (int, error) {
	if text == "" {
		return 1, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("a count must be a number from 1 up, and not %q", text)
	}
	return n, nil
}

// lineWatcher tells when a work-item comes to another line.
type lineWatcher struct {
	item item
	// over, unless nil, is a call whose own calls are passed over.
	over *debuginfo.Call
	last debuginfo.Position
}

func (w *lineWatcher) changes(p *player) bool {
	if p.kind != arrives {
		return false
	}
	i := p.involves(w.item)
	if i == nil || i.at == nil || w.over != nil && i.at.Call != w.over && i.at.Call.Within(w.over) {
		return false
	}
	changes := i.repeatsLine || !i.at.SameLine(w.last)
	w.last = i.at.Position
	return changes
}

// lineWatcher follows the selected work-item from where it is.
func (s *Session) lineWatcher(overCalls bool) (*lineWatcher, error) {
	if len(s.source.Stops) == 0 {
		return nil, errNoLines
	}
	if overCalls {
		return &lineWatcher{s.focus, s.selected().Call, s.selected()}, nil
	}
	return &lineWatcher{item: s.focus, last: s.progressOf(s.focus).position()}, nil
}

// advanceItem is [Session.advance] with the end of the selected work-item as a further goal.
func (s *Session) advanceItem(goal func() bool) bool {
	return s.advance(func() bool { return goal() || s.player.kind == ends && s.player.involves(s.focus) != nil })
}

// stepping returns the command step or, with overCalls set, next.
func stepping(overCalls bool) func(*Session, string) error {
	return func(s *Session, text string) error {
		n, err := times(text)
		for ; err == nil && n > 0; n-- {
			if s.progressOf(s.focus).ended {
				s.stepToAnother()
				break
			}
			var w *lineWatcher
			w, err = s.lineWatcher(overCalls)
			from := s.progressOf(s.focus).position()
			if err != nil || !s.advanceItem(func() bool { return w.changes(s.player) }) {
				break
			}
			s.showStep(from)
			if s.player.kind == ends || s.interrupted.Load() {
				break
			}
		}
		return err
	}
}

// stepToAnother goes on with whichever work-item runs next.
func (s *Session) stepToAnother() {
	if p := s.player; s.advance(func() bool { return p.kind == arrives }) {
		s.focus = p.itemOf(p.lanes[0])
		s.showStop("Work-item " + s.nameOf(s.focus))
	}
}

var errEnded = errors.New("the work-item has ended; 'item' selects another, and 'reverse-step' goes back")

func (s *Session) finish(string) error {
	p, call := s.player, s.selected().Call
	if s.progressOf(s.focus).ended {
		return errEnded
	}
	if !s.advanceItem(func() bool { return p.isOutside(s.focus, call) }) {
		return nil
	}
	s.showStep(debuginfo.Position{})
	if call == nil {
		return nil
	}
	if at, known := call.Result(s.here()); known {
		return s.record("Value returned is ", expr.At(call.Function.Result, at), 0)
	}
	return nil
}

// until runs to a line or a function, or else to a later line of the same call, as at the end of a loop.
func (s *Session) until(text string) error {
	p, from := s.player, s.selected()
	if s.progressOf(s.focus).ended {
		return errEnded
	}
	if from.Call == nil {
		return errNoLines
	}
	isGoal := func(stop *debuginfo.Stop) bool {
		return !stop.Call.Within(from.Call) || stop.Call == from.Call && stop.Line > from.Line
	}
	if text != "" {
		t, err := s.parseTarget(text)
		if err != nil {
			return err
		}
		stops := s.stopsOf(t)
		if len(stops) == 0 {
			return cmp.Or(s.whyAbsent(t), errors.New("until takes a line or a function"))
		}
		isGoal = func(*debuginfo.Stop) bool { return slices.Contains(stops, p.stop) }
	}
	if s.advanceItem(func() bool { return p.arrival(s.focus) != nil && isGoal(p.arrival(s.focus)) }) {
		s.showStep(from)
	}
	return nil
}
