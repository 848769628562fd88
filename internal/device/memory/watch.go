package memory

// Watcher is told what a watched space is asked, before the asker gets the answer.
type Watcher interface {
	// Found is given each block that [Space.Find] returns.
	Found(*Block)
	// FoundInHost is given each address for which [Space.InHost] is true.
	FoundInHost(address uint64)
}

type watch struct {
	Watcher
	space *Space
}

// Watched returns a space that is only for looking up addresses. It answers as s does, and tells a
// watcher. Lookups in s itself, as by other threads, go unseen.
func (s *Space) Watched(w Watcher) *Space { return &Space{watch: &watch{w, s}} }

func (w *watch) find(address uint64) *Block {
	b := w.space.Find(address)
	if b != nil {
		w.Found(b)
	}
	return b
}

// InHost reports whether an address leads to memory that the space's host can read. The host of a
// restored space is not this process.
func (s *Space) InHost(address uint64) bool {
	switch {
	case s.hostPages != nil:
		return s.hostPages[address/HostPage]
	case s.watch == nil:
		return InHost(address)
	case !s.watch.space.InHost(address):
		return false
	}
	s.watch.FoundInHost(address)
	return true
}
