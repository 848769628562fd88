package debugger

import (
	"errors"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
)

// retreat goes back to the latest earlier event that is one of the last n for which goal is true,
// or at which a breakpoint is due. Goal may be nil. It reports whether goal was the reason, and has
// otherwise told the user where the launch is.
//
// It rehearses the launch twice: up to the present to find that event, and then up to the event.
func (s *Session) retreat(n int, goal func() bool) (reached bool, err error) {
	p, triggers, present := s.player, s.triggers(), s.player.now
	var (
		goals []uint64
		hits  []hit
		hitAt uint64
	)
	p.rewind()
	p.play(func() bool {
		if p.now == present || s.interrupted.Load() {
			return true
		}
		if due := s.hits(triggers); len(due) > 0 {
			hits, hitAt = due, p.now
		}
		if goal != nil && goal() {
			goals = append(goals[max(0, len(goals)-n+1):], p.now)
		}
		return false
	})
	s.unexamined = false
	switch {
	case p.now != present:
		p.seek(present)
		return false, errors.New("interrupted")
	case len(goals) > 0 && goals[0] > hitAt:
		return p.seek(goals[0]), nil
	case len(hits) > 0:
		p.seek(hitAt)
		s.report(hits)
	case goal != nil:
		p.seek(present)
		return false, errors.New("this is where the work-item begins")
	default:
		s.sayf("No breakpoint comes before, so this is the start of the launch.")
		s.start()
	}
	return false, nil
}

func (s *Session) reverseContinue(string) error {
	_, err := s.retreat(1, nil)
	return err
}

// reversing returns the command reverse-step or, with overCalls set, reverse-next.
func reversing(overCalls bool) func(*Session, string) error {
	return func(s *Session, text string) error {
		n, err := times(text)
		if err != nil {
			return err
		}
		w, err := s.lineWatcher(overCalls)
		if err != nil {
			return err
		}
		from := s.progressOf(s.focus).position()
		if s.player.kind == ends {
			from = debuginfo.Position{}
		}
		w.last = debuginfo.Position{}
		reached, err := s.retreat(n, func() bool { return w.changes(s.player) })
		if reached {
			s.showStep(from)
		}
		return err
	}
}

// reverseFinish goes back to the line that made the selected call.
func (s *Session) reverseFinish(string) error {
	p, call := s.player, s.selected().Call
	if s.frame+1 >= len(s.stack()) {
		return errors.New("the kernel itself has no caller")
	}
	reached, err := s.retreat(1, func() bool { return p.isOutside(s.focus, call) })
	if reached {
		s.showStep(debuginfo.Position{})
	}
	return err
}
