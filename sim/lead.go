package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
)

// Controls steer and watch a machine, which may be in another process. Each does what
// the method of that name does.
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

// Controls returns the machine's controls, for another's [Machine.Lead].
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

// Lead steers and watches another machine as this one is, now and until stop is
// called. That is how a native program's machine follows its test's.
func (m *Machine) Lead(follower Controls) (stop func()) {
	l := &m.leader
	l.mu.Lock()
	orders := slices.Clone(l.orders)
	stop = l.followers.add(follower)
	l.mu.Unlock()
	for _, o := range orders {
		l.give(o, follower)
	}
	return stop
}

// leader has the orders in force. Its lock is not held while one is given or withdrawn.
type leader struct {
	mu        sync.Mutex
	orders    []*order
	followers subscribers[Controls]
}

type order struct {
	give func(Controls) (undo func())
	undo []func()
}

// relay gives every follower an order that this machine has taken, and returns the
// function that undoes it here and there.
func (m *Machine) relay(undo func(), give func(Controls) (undo func())) (withdraw func()) {
	l, o := &m.leader, &order{give, []func(){undo}}
	l.mu.Lock()
	l.orders = append(l.orders, o)
	followers := l.followers.all()
	l.mu.Unlock()
	for _, follower := range followers {
		l.give(o, *follower)
	}
	return func() {
		l.mu.Lock()
		l.orders = slices.DeleteFunc(l.orders, func(other *order) bool { return other == o })
		undone := o.undo
		o.undo = nil
		l.mu.Unlock()
		for _, undo := range undone {
			undo()
		}
	}
}

func (l *leader) give(o *order, follower Controls) {
	undo := o.give(follower)
	if undo == nil {
		return // The follower is gone, or the order is for good.
	}
	l.mu.Lock()
	withdrawn := o.undo == nil
	if !withdrawn {
		o.undo = append(o.undo, undo)
	}
	l.mu.Unlock()
	if withdrawn {
		undo()
	}
}
