package guest

import (
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/support/friend"
)

func (p *Process) openDummy() {
	p.Dummy = dummy.New(p.Mock.Handles, p.Mock.Report)
	if p.setup.Dummy {
		p.UseDummy()
	}
}

// UseDummy puts the dummy back end in the simulator's place until undo is called.
func (p *Process) UseDummy() (undo func()) {
	return friend.Of(p.Mock).Substitute(p.sycl.OnDummy(p.Dummy, p.Machine))
}

// imitation is the state of a process whose tests were written for upstream's mock.
type imitation struct {
	// hasBegun spares dummies the check for leaks. Such tests replace releases, and free little.
	hasBegun atomic.Bool

	mu sync.Mutex
	// end is nil unless the imitation is on.
	end func()
}

// ImitateUpstream switches the process to the dummy back end, with the habits of upstream's mock, or back.
func (p *Process) ImitateUpstream(on bool) {
	p.imitation.mu.Lock()
	defer p.imitation.mu.Unlock()
	switch mock := friend.Of(p.Mock); {
	case on && p.imitation.end == nil:
		p.imitation.hasBegun.Store(true)
		p.imitation.end = mock.Substitute(p.sycl.OnDummy(runtimes.LikeUpstreamMock(p.Dummy), p.Machine))
		mock.TrustAnswers(true)
	case !on && p.imitation.end != nil:
		p.imitation.end()
		p.imitation.end = nil
		mock.TrustAnswers(false)
	}
}
