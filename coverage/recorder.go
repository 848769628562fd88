package coverage

import (
	"sync"

	"github.com/urmock/urmock/internal/support/friend"
)

// Recorder gathers the counts of the mocks that it is given to, and of the native programs that
// run on them. The zero value is ready for concurrent use.
type Recorder struct{ friendState }

type friendState = friend.State[recording]

// recording is the state of a recorder.
type recording struct {
	mu      sync.Mutex
	settled Profile
	// running has a function for each machine that is still counting.
	running map[*func() *Profile]bool
}

// Profile returns the counts so far. Those include the launches that have ended, so wait for the
// queue first, and the native programs that have ended.
func (r *Recorder) Profile() *Profile {
	s := friend.Of(&r.friendState)
	s.mu.Lock()
	defer s.mu.Unlock()
	all := new(Profile)
	all.Merge(&s.settled)
	for counts := range s.running {
		all.Merge((*counts)())
	}
	return all
}

// Add adds counts that were gathered elsewhere.
func (r *Recorder) Add(p *Profile) {
	s := friend.Of(&r.friendState)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settled.Merge(p)
}

// Follow has the recorder include what counts returns at any time. Calling stop takes the final
// counts, and lets go of the function.
func (s *recording) Follow(counts func() *Profile) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = map[*func() *Profile]bool{}
	}
	s.running[&counts] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, &counts)
		s.settled.Merge(counts())
	}
}
