package guest

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/support/friend"
)

// openDummy makes the dummy back end, and uses it if the Go test that started the process has
// one or, without such a test, if the environment asks.
func (p *Process) openDummy() error {
	p.Dummy = dummy.New(p.Mock.Handles, p.Mock.Report)
	wanted := p.setup.Dummy
	if p.setup.Board == "" {
		name := strings.ToLower(cmp.Or(p.host.Getenv("URMOCK_BACKEND"), "sim"))
		wanted = name == "dummy"
		if !wanted && name != "sim" {
			return fmt.Errorf("URMOCK_BACKEND: want sim or dummy, not %q", name)
		}
	}
	if wanted {
		p.UseDummy()
	}
	return nil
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
