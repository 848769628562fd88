package urmock

import (
	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/ur"
)

// substitute is a struct because Go would compile a wrapper for each method of an interface that
// is a type argument, in every user's test.
type substitute struct{ backend ur.API }

// Substitute has a dummy back end, which may be wrapped, answer in the simulator's place until
// undo is called. A native process has one mock for life, so that is how it changes back ends.
func (f friends) Substitute(backend ur.API) (undo func()) {
	use := func(s *substitute) *substitute {
		if s == nil {
			f.mock.hub.Divert(nil)
		} else {
			f.mock.hub.Divert(s.backend)
		}
		return f.mock.substitute.Swap(s)
	}
	earlier := use(&substitute{backend})
	return func() { use(earlier) }
}

// IsDummy reports whether the dummy back end answers the mock's calls.
func (f friends) IsDummy() bool {
	_, isDummy := f.mock.backend.(*dummy.Backend)
	return isDummy || f.mock.substitute.Load() != nil
}

// TrustAnswers sets whether an answer of the wrong size reaches the caller as a hook gave it.
func (f friends) TrustAnswers(trust bool) { f.mock.trustsAnswers.Store(trust) }
