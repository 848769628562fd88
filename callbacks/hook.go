package callbacks

import "sync/atomic"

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
	kept  atomic.Bool

	// Exactly one of these is set.
	run    func(params any) error
	around func(params any, next func() error) error
	gate   *Gate
	tracer *tracer

	// fault is set if run is a fault.
	fault    *Fault
	origin   Origin
	onRemove atomic.Pointer[func()]
	onMiss   atomic.Pointer[func(params any)]
}

// Keep makes the hook survive resets, so that only Remove takes it away, and returns it. It is
// for tools that must keep seeing calls when a test resets its own hooks.
func (h *Hook) Keep() *Hook {
	h.kept.Store(true)
	return h
}

// OnRemove arranges for undo to be called once, when the hook is removed or its point is
// reset. Use it to clean up state that belongs to the hook.
func (h *Hook) OnRemove(undo func()) { h.onRemove.Store(&undo) }

// OnMiss arranges for missed to be called for each call that does not reach the hook, because
// it has failed or another replace hook has answered it. This lets a hook that counts calls
// see all of them.
func (h *Hook) OnMiss(missed func(params any)) { h.onMiss.Store(&missed) }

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

// miss tells hooks of a call that will not reach them.
func miss(hooks []*Hook, params any) {
	for _, hook := range hooks {
		if missed := hook.onMiss.Load(); missed != nil {
			(*missed)(params)
		}
	}
}
