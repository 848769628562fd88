package callbacks

import "sync/atomic"

// Mirror is a point as another process sees it, through memory that the two share.
// That process brings a call over only if it is wanted, and counts the others itself.
type Mirror struct {
	wanted atomic.Bool
	calls  atomic.Uint64
}

// Bypass reports whether a call may stay where it is, and if so counts it.
func (m *Mirror) Bypass() bool {
	if m.wanted.Load() {
		return false
	}
	m.calls.Add(1)
	return true
}

// Reflect keeps a new mirror up to date with p, and adds its calls to p's count. A nil
// mirror ends that: the count stays, and the old mirror is not touched again.
func Reflect[P any](p *Point[P], mirror *Mirror) {
	s := p.get()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mirror != nil {
		s.bypassed.Add(s.mirror.calls.Load())
	}
	s.mirror = mirror
	s.setIdle()
}

// Divert has backend answer in place of the one given to [Run], at the points that
// have a mirror. Nil ends that.
func (h *Hub) Divert(backend any) {
	if backend == nil {
		h.detour.Store(nil)
		return
	}
	h.detour.Store(&backend)
}
