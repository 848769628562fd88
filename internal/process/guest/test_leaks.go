package guest

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
)

// Leaks says which of the objects that a test makes must be gone when it ends.
type Leaks uint8

// The choices. The zero value leaves it to the setup.
const (
	MemoryLeaks Leaks = iota + 1
	AllLeaks
	LeaksAtExit
)

// SetLeaks sets which objects the test must release.
func (t *Test) SetLeaks(leaks Leaks) {
	t.process.testsMu.Lock()
	defer t.process.testsMu.Unlock()
	t.leaks = leaks
}

// takeLeaks makes findings of what the test has left. No object is judged twice.
func (t *Test) takeLeaks(asked bool) {
	p := t.process
	left := p.sycl.WithoutCached(friend.Of(p.Mock.Handles).LiveSince(t.began))
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	if len(left) == 0 || t.leaks == LeaksAtExit && !asked {
		return
	}
	rule := wire.Setup{AllLeaks: t.leaks == AllLeaks || t.leaks != MemoryLeaks && p.setup.AllLeaks}
	left = slices.DeleteFunc(left, func(o *handles.Object) bool { return p.judged[o] || !rule.Leaks(o.Handle().Kind()) })
	for _, o := range left {
		p.judged[o] = true
	}
	for _, leak := range misuse.Leaks(left) {
		if !t.take(leak) {
			p.journal.record(p.judge(), leak)
		}
	}
}

// isJudged reports whether a test has taken an object for a leak.
func (p *Process) isJudged(o *handles.Object) bool {
	p.testsMu.Lock()
	defer p.testsMu.Unlock()
	return p.judged[o]
}
