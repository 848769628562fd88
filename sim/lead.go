package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/control"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
)

type controls = control.Set[Command, Build, Completed]

// Controls returns the machine's controls, to pass to another machine's [friends.Lead].
func (f friends) Controls() controls {
	return controls{
		Enforce: func(device handles.Handle, property ur.DeviceInfo, value []byte) func() {
			return f.Enforce(ur.Query{Object: device, Property: property}, value)
		},
		Hold: func(match func(Command) bool) control.Hold[Command] {
			h := f.machine.Hold(match)
			return control.Hold[Command]{Held: h.Held, Step: h.Step, Release: h.Release}
		},
		Declare: func(infos []launch.Info) {
			for _, described := range infos {
				f.machine.Register(launch.Declared(described))
			}
		},
		LoseDevice: f.machine.LoseDevice, RestoreDevice: f.machine.RestoreDevice,
		LoseDeviceAt: f.machine.LoseDeviceAt, CheckBuilds: f.machine.CheckBuilds, Observe: f.machine.Observe, SubscribeITT: f.machine.SubscribeITT,
	}
}

// Config returns what the machine was set up with.
func (f friends) Config() Config { return f.machine.config }

// Lead applies every control that is active on this machine, such as a hold or an enforced
// limit, to a follower too. It does the same for later ones until stop is called. That is how
// a native program's machine obeys its test's.
func (f friends) Lead(follower controls) (stop func()) {
	l := &f.machine.leader
	l.mu.Lock()
	active := slices.Clone(l.active)
	stop = l.followers.add(follower)
	l.mu.Unlock()
	declareTo(follower, f.machine.registeredKernels())
	for _, c := range active {
		l.apply(c, follower)
	}
	return stop
}

// declareTo gives a follower those of the kernels that have no body. A body cannot leave its process.
func declareTo(follower controls, kernels []kernel.Kernel) {
	if infos := launch.Declarations(kernels); len(infos) > 0 {
		follower.Declare(infos)
	}
}

// leader records the controls that are active on a machine, so that it can apply them to
// followers that join later. Its lock is not held while a control is applied or undone.
type leader struct {
	mu        sync.Mutex
	active    []*activeControl
	followers subscribers[controls]
}

// activeControl says how to apply a control to a follower, and how to undo it
// wherever it has been applied.
type activeControl struct {
	apply func(controls) (undo func())
	undo  []func()
}

// relay applies a control that is already active on this machine to every follower. It returns
// the function that undoes the control on all of them.
func (m *Machine) relay(undo func(), apply func(controls) (undo func())) (withdraw func()) {
	l, c := &m.leader, &activeControl{apply, []func(){undo}}
	l.mu.Lock()
	l.active = append(l.active, c)
	followers := l.followers.all()
	l.mu.Unlock()
	for _, follower := range followers {
		l.apply(c, *follower)
	}
	return func() {
		l.mu.Lock()
		l.active = slices.DeleteFunc(l.active, func(other *activeControl) bool { return other == c })
		undone := c.undo
		c.undo = nil
		l.mu.Unlock()
		for _, undo := range undone {
			undo()
		}
	}
}

func (l *leader) apply(c *activeControl, follower controls) {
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
