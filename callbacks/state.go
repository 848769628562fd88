package callbacks

import (
	"slices"
	"sync"
	"sync/atomic"
)

// snapshot is a point's hooks at one moment, oldest first. It never changes.
type snapshot [after + 1][]*Hook

// state is a point that has been used.
type state struct {
	// idle is set while calls may skip Run: the point has no hooks or mirror, and
	// belongs to a hub that is open.
	idle atomic.Bool
	// Each call is counted either in bypassed or in running.
	bypassed atomic.Uint64
	running  running
	// implied counts the calls that others imply.
	implied atomic.Uint64
	hooks   atomic.Pointer[snapshot]
	hub     atomic.Pointer[Hub]
	// chunk holds the *chunk from which [Cut] takes parameter structs.
	chunk atomic.Value

	// members is not nil if this stands for other points.
	members []*state
	// explicit are the members whose implied calls it leaves out.
	explicit []*state
	// older links the points of a hub, under its lock.
	older *state

	mu sync.Mutex
	// mu guards the rest.
	atReset tally
	mirror  *Mirror
}

func (s *state) leaves() []*state {
	if s.members != nil {
		return s.members
	}
	return []*state{s}
}

// tally is a number of calls of each kind.
type tally struct{ explicit, implied uint64 }

func (s *state) calls() tally {
	calls := tally{s.bypassed.Load() + s.running.begun.Load()&^periodBit, s.implied.Load()}
	if s.mirror != nil {
		calls.explicit += s.mirror.calls.Load()
		calls.implied += s.mirror.implied.Load()
	}
	return calls
}

func (s *state) count(withImplied bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls()
	count := calls.explicit - s.atReset.explicit
	if withImplied {
		count += calls.implied - s.atReset.implied
	}
	return int(count)
}

func (s *state) add(hook *Hook) {
	// Older snapshots may share the array, but the new element lies beyond their length.
	s.change(func(hooks *snapshot) { hooks[hook.phase] = append(hooks[hook.phase], hook) })
}

func (s *state) remove(hook *Hook) {
	s.change(func(hooks *snapshot) {
		hooks[hook.phase] = slices.DeleteFunc(slices.Clone(hooks[hook.phase]), func(h *Hook) bool { return h == hook })
	})
}

func (s *state) resetCount() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.atReset = s.calls()
}

func (s *state) removeUnkept() {
	var removed []*Hook
	s.change(func(hooks *snapshot) {
		old := *hooks
		*hooks = snapshot{}
		for _, hook := range slices.Concat(old[:]...) {
			if hook.kept.Load() {
				hooks[hook.phase] = append(hooks[hook.phase], hook)
			} else {
				removed = append(removed, hook)
			}
		}
	})
	for _, hook := range removed {
		hook.dropped()
	}
}

// change replaces the snapshot with an edited copy.
func (s *state) change(edit func(*snapshot)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hooks := &snapshot{}
	if old := s.hooks.Load(); old != nil {
		*hooks = *old
	}
	edit(hooks)
	if !slices.ContainsFunc(hooks[:], func(list []*Hook) bool { return len(list) > 0 }) {
		hooks = nil
	}
	s.hooks.Store(hooks)
	s.setIdle()
}

func (s *state) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setIdle()
}

func (s *state) setIdle() {
	if s.mirror != nil {
		s.mirror.wanted.Store(s.hooks.Load() != nil)
	}
	hub := s.hub.Load()
	s.idle.Store(s.hooks.Load() == nil && s.mirror == nil && hub != nil && !hub.closed.Load() && hub.diverted.Load() == nil)
}
