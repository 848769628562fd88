package callbacks

import (
	"sync"
	"sync/atomic"
	"time"
)

// Owner is the mock that a [Hub] belongs to. Its methods get the parameters of the
// call in question.
type Owner interface {
	// Closed answers a call made after Close.
	Closed(params any) error
	// Stuck answers a call that a gate has held until the watchdog fired.
	Stuck(params any) error
	// Replaced is called when a replace hook has answered a call with success, so that the
	// back end never saw it.
	Replaced(params any, hook Origin)
	// Checkpoint is called when a call run with [Undoable] has been answered and
	// hooks may yet fail it. If they do, undo is called.
	Checkpoint(params any) (undo func())
}

// Referee is an [Owner] whose API has rules on what hooks may answer.
type Referee interface {
	// Reconsider reports whether after hooks are to see a call that failed with err.
	Reconsider(params any, err error) bool
	// Verify returns the error that the mock will make of what hooks have answered,
	// so that tracers see what the caller does.
	Verify(params any) error
}

func (h *Hub) reconsiders(params any, err error) bool {
	referee, ok := h.Owner.(Referee)
	return ok && referee.Reconsider(params, err)
}

func (h *Hub) verify(hooks *snapshot, params any, err error) error {
	if err != nil || len(hooks[replace])+len(hooks[after]) == 0 {
		return err
	}
	if referee, ok := h.Owner.(Referee); ok {
		return referee.Verify(params)
	}
	return nil
}

// Hub ties together the points of one mock, so that they can be closed. It learns
// of a point when that is first called. Set its fields before then.
type Hub struct {
	Owner Owner
	// Watchdog limits how long gates hold a call and Drain waits. Zero means ten seconds.
	Watchdog time.Duration

	closed   atomic.Bool
	diverted atomic.Pointer[any]
	// draining is set while Drain waits, and is signalled when a call ends.
	draining atomic.Pointer[chan struct{}]

	mu     sync.Mutex
	newest *state
	// gates is made when a gate first holds a call, and closed once gatesOpen is set.
	gates     chan struct{}
	gatesOpen bool
}

func (h *Hub) adopt(s *state) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.hub.Load() == nil {
		s.older, h.newest = h.newest, s
		s.hub.Store(h)
		s.refresh()
	}
}

// OpenGates lets every held call go on, now and from now on.
func (h *Hub) OpenGates() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.gatesOpen && h.gates != nil {
		close(h.gates)
	}
	h.gatesOpen = true
}

func (h *Hub) gatesOpened() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.gates == nil {
		h.gates = make(chan struct{})
		if h.gatesOpen {
			close(h.gates)
		}
	}
	return h.gates
}

// Close makes [Owner.Closed] answer all later calls.
func (h *Hub) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed.Store(true)
	for s := h.newest; s != nil; s = s.older {
		s.refresh()
	}
}
