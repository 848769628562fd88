package callbacks

import (
	"slices"
	"sync"
	"sync/atomic"
)

type phase uint8

const (
	trace phase = iota
	before
	replace
	after
)

// Hook is a hook that was added to a point.
type Hook struct {
	point *state
	phase phase
	// counts marks a before hook that must see a call even if an earlier one failed it.
	counts bool
	kept   atomic.Bool

	// Exactly one of these is set.
	run    func(params any) error
	around func(params any, next func() error) error
	gate   *Gate
	tracer *tracer

	// installer is where a replace hook was added.
	installer uintptr
	onRemove  atomic.Pointer[func()]
}

// Keep makes the hook outlast resets, so that only Remove takes it away, and returns
// it. It is for tools that must not go blind when a test resets its own hooks.
func (h *Hook) Keep() *Hook {
	h.kept.Store(true)
	return h
}

// OnRemove has undo called once, when the hook is removed or its point is reset.
// It ties state that lives elsewhere to the hook.
func (h *Hook) OnRemove(undo func()) { h.onRemove.Store(&undo) }

// Remove takes the hook away. Calls that have begun may still run it.
func (h *Hook) Remove() {
	h.detach()
	h.dropped()
}

func (h *Hook) detach() {
	for _, s := range h.point.leaves() {
		s.remove(h)
	}
}

func (h *Hook) dropped() {
	if undo := h.onRemove.Swap(nil); undo != nil {
		(*undo)()
	}
	if h.gate != nil {
		h.gate.open(nil)
	}
}

// snapshot is a point's hooks at one moment, oldest first. It never changes.
type snapshot [after + 1][]*Hook

// state is a point that has been used.
type state struct {
	// idle is set while calls may skip Run: the point has no hooks or mirror, and
	// belongs to a hub that is open.
	idle atomic.Bool
	// A call counts in bypassed, or else in both begun and ended.
	bypassed, begun, ended atomic.Uint64
	hooks                  atomic.Pointer[snapshot]
	hub                    atomic.Pointer[Hub]
	// chunk holds the *chunk that parameter structs are being cut from.
	chunk atomic.Value

	// members is not nil if this stands for other points.
	members []*state
	// older links the points of a hub, under its lock.
	older *state

	mu sync.Mutex
	// mu guards the rest.
	countAtReset uint64
	mirror       *Mirror
}

func (s *state) leaves() []*state {
	if s.members != nil {
		return s.members
	}
	return []*state{s}
}

func (s *state) calls() uint64 {
	calls := s.bypassed.Load() + s.begun.Load()
	if s.mirror != nil {
		calls += s.mirror.calls.Load()
	}
	return calls
}

func (s *state) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return int(s.calls() - s.countAtReset)
}

func (s *state) add(hook *Hook) {
	s.change(func(hooks *snapshot) { hooks[hook.phase] = append(slices.Clip(hooks[hook.phase]), hook) })
}

func (s *state) remove(hook *Hook) {
	s.change(func(hooks *snapshot) {
		hooks[hook.phase] = slices.DeleteFunc(slices.Clone(hooks[hook.phase]), func(h *Hook) bool { return h == hook })
	})
}

func (s *state) resetCount() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.countAtReset = s.calls()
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
	s.idle.Store(s.hooks.Load() == nil && s.mirror == nil && hub != nil && !hub.closed.Load())
}
