package front

import (
	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/urmock"
)

// Call is the parameters of any entry point.
type Call interface{ Function() string }

// Owner is the [callbacks.Owner] of a front's hook points.
type Owner struct {
	Mock *urmock.Mock
	// ErrStuck is the front's error for a call that is deadlocked.
	ErrStuck error
	// Undo returns the function that destroys what a call made. Only undoable calls need it.
	Undo func(params any) func()
}

// NewHub returns a hub whose gates open when the mock closes.
func NewHub(o Owner) *callbacks.Hub {
	hub := &callbacks.Hub{Owner: o, Watchdog: friend.Of(o.Mock).Watchdog()}
	o.Mock.Cleanup(func() {
		hub.OpenGates()
		if !hub.Drain() {
			o.Mock.Report(finding.Finding{Kind: finding.Deadlock, Message: "a hook had not returned when the mock closed"})
		}
	})
	return hub
}

// Closed implements [callbacks.Owner].
func (Owner) Closed(any) error { return urmock.ErrClosed }

// Stuck implements [callbacks.Owner].
func (o Owner) Stuck(params any) error {
	o.Mock.Report(misuse.Phrasef("%v is held at a gate that nothing opened", misuse.Call(params.(Call).Function())).Finding(finding.Deadlock, nil))
	return o.ErrStuck
}

// Replaced implements [callbacks.Owner].
func (Owner) Replaced(any, callbacks.Origin) {}

// Checkpoint implements [callbacks.Owner].
func (o Owner) Checkpoint(params any) func() { return o.Undo(params) }
