package callbacks

import "sync/atomic"

// Mirror is a point as another process sees it, through shared memory. That process forwards a
// call only if the point has hooks, and counts the others itself.
type Mirror struct {
	wanted         atomic.Bool
	calls, implied atomic.Uint64
}

// Bypass reports whether a call need not be forwarded, and if so counts it.
func (m *Mirror) Bypass() bool {
	if m.wanted.Load() {
		return false
	}
	m.calls.Add(1)
	return true
}

// Wanted reports whether the point has hooks, so that a call which implies one of its own must be
// forwarded.
func (m *Mirror) Wanted() bool { return m.wanted.Load() }

// Imply counts a call that is implied by one that was not forwarded.
func (m *Mirror) Imply() { m.implied.Add(1) }

// Reflect keeps a new mirror up to date with p, and adds its calls to p's count. A nil mirror
// detaches the old one, which is not touched again. The count is kept.
func Reflect[P any](p *Point[P], mirror *Mirror) {
	s := stateOf(&p.cell)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mirror != nil {
		s.bypassed.Add(s.mirror.calls.Load())
		s.implied.Add(s.mirror.implied.Load())
	}
	s.mirror = mirror
	s.setIdle()
}

// Divert makes backend answer in place of the one given to [Run]. Nil ends the diversion.
func (h *Hub) Divert(backend any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if backend == nil {
		h.diverted.Store(nil)
	} else {
		h.diverted.Store(&backend)
	}
	for s := h.newest; s != nil; s = s.older {
		s.refresh()
	}
}
