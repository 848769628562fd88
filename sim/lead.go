package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
)

// Controls are the operations by which a test steers and observes a machine, which may be in
// another process. Each does what the [Machine] method of that name does.
type Controls struct {
	Enforce       func(device handles.Handle, property ur.DeviceInfo, value []byte) (undo func())
	Hold          func(match func(Command) bool) HoldControls
	LoseDevice    func(ur.Device) error
	RestoreDevice func(ur.Device) error
	LoseDeviceAt  func(match func(Command) bool) (stop func())
	CheckBuilds   func(check func(Build) error) (stop func())
	Observe       func(observer func(Completed)) (stop func())
	SubscribeITT  func(itt.Subscriber) (stop func())
}

// HoldControls are the methods of a [Hold].
type HoldControls struct {
	Held    func() []Command
	Step    func() bool
	Release func()
}

// Controls returns the machine's controls, to pass to another machine's [Machine.Lead].
func (m *Machine) Controls() Controls {
	return Controls{
		Enforce: func(device handles.Handle, property ur.DeviceInfo, value []byte) func() {
			return m.Enforce(ur.Query{Object: device, Property: property}, value)
		},
		Hold: func(match func(Command) bool) HoldControls {
			h := m.Hold(match)
			return HoldControls{h.Held, h.Step, h.Release}
		},
		LoseDevice: m.LoseDevice, RestoreDevice: m.RestoreDevice,
		LoseDeviceAt: m.LoseDeviceAt, CheckBuilds: m.CheckBuilds, Observe: m.Observe, SubscribeITT: m.SubscribeITT,
	}
}

// Config returns what the machine was set up with.
func (m *Machine) Config() Config { return m.config }

// Lead applies every control that is active on this machine, such as a hold or an enforced
// limit, to a follower too. It does the same for later ones until stop is called. That is how
// a native program's machine obeys its test's.
func (m *Machine) Lead(follower Controls) (stop func()) {
	l := &m.leader
	l.mu.Lock()
	active := slices.Clone(l.active)
	stop = l.followers.add(follower)
	l.mu.Unlock()
	for _, c := range active {
		l.apply(c, follower)
	}
	return stop
}

// leader records the controls that are active on a machine, so that it can apply them to
// followers that join later. Its lock is not held while a control is applied or undone.
type leader struct {
	mu        sync.Mutex
	active    []*control
	followers subscribers[Controls]
}

// control is one active control: how to apply it to a follower, and how to undo it
// wherever it has been applied.
type control struct {
	apply func(Controls) (undo func())
	undo  []func()
}

// relay applies a control that is already active on this machine to every follower. It returns
// the function that undoes the control on all of them.
func (m *Machine) relay(undo func(), apply func(Controls) (undo func())) (withdraw func()) {
	l, c := &m.leader, &control{apply, []func(){undo}}
	l.mu.Lock()
	l.active = append(l.active, c)
	followers := l.followers.all()
	l.mu.Unlock()
	for _, follower := range followers {
		l.apply(c, *follower)
	}
	return func() {
		l.mu.Lock()
		l.active = slices.DeleteFunc(l.active, func(other *control) bool { return other == c })
		undone := c.undo
		c.undo = nil
		l.mu.Unlock()
		for _, undo := range undone {
			undo()
		}
	}
}

func (l *leader) apply(c *control, follower Controls) {
	undo := c.apply(follower)
	if undo == nil {
		return // The follower is gone, or the control cannot be undone.
	}
	l.mu.Lock()
	withdrawn := c.undo == nil
	if !withdrawn {
		c.undo = append(c.undo, undo)
	}
	l.mu.Unlock()
	if withdrawn {
		undo()
	}
}
