package capi

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/watchdog"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// SetProfile simulates another machine until the mock ends.
func (m *Mock) SetProfile(nameOrPath string) error {
	machine, err := profile.Load(nameOrPath)
	if err != nil {
		return err
	}
	p := m.api.process
	restore, err := p.SetProfile(machine)
	if err != nil {
		return err
	}
	isRestored, at := false, p.Mock.Handles.Here()
	m.add(&Item{undo: sync.OnceFunc(func() { isRestored = restore() }), remark: func() []guest.Outcome {
		if isRestored {
			return nil
		}
		return m.warning(fmt.Sprintf("the profile %s stays for later tests, as the SYCL runtime keeps the devices that it first saw", nameOrPath), "it was set", at)
	}})
	return nil
}

// SetSchedule sets when commands run, until the mock ends.
func (m *Mock) SetSchedule(name string) error {
	schedule, err := sim.ParseSchedule(name)
	if err == nil {
		m.add(&Item{undo: sync.OnceFunc(friend.Of(m.api.process.Mock.Sim).SetSchedule(schedule))})
	}
	return err
}

// LoseDevice makes a device lost until the mock ends.
func (m *Mock) LoseDevice(address uintptr) error {
	undo, err := friend.Of(m.api.process.Mock.Sim).LoseDevice(ur.Device(m.api.handle(address)))
	if err == nil {
		m.add(&Item{undo: sync.OnceFunc(undo)})
	}
	return err
}

// Hold holds the commands enqueued from now on. A kernel and a queue, unless zero, narrow them down.
func (m *Mock) Hold(kernel string, queueAddress uintptr) (ID, error) {
	queue, err := m.api.liveHandle(queueAddress)
	if err != nil {
		return 0, err
	}
	hold := m.api.process.Mock.Sim.Hold(func(c sim.Command) bool {
		return (kernel == "" || c.Launches(kernel)) && (queue == 0 || c.Queue == ur.Queue(queue))
	})
	return m.add(&Item{hold: hold, undo: sync.OnceFunc(hold.Release)}), nil
}

// Step lets the hold's oldest command run, and reports whether there was one.
func (i *Item) Step() (bool, error) {
	if i.hold == nil {
		return false, errors.New("it is not a hold")
	}
	return i.hold.Step(), nil
}

// Held returns the number of calls at a gate, or of commands in a hold.
func (i *Item) Held() (int, error) {
	switch {
	case i.gate != nil:
		return i.gate.Held(), nil
	case i.hold != nil:
		return len(i.hold.Held()), nil
	}
	return 0, errors.New("it is neither a gate nor a hold")
}

// WaitUntilBlocked blocks until some call waits for a command that cannot run.
func (m *Mock) WaitUntilBlocked() error {
	timer := watchdog.Start(0)
	defer timer.Stop()
	select {
	case <-m.api.process.Mock.Sim.Blocked():
		return nil
	case <-timer.C:
		return errors.New("no call came to wait for a command")
	}
}

// Dummy returns the address of a new handle, of a kind such as "queue" or "ur_queue_handle_t".
func (m *Mock) Dummy(kindName string, parentAddress uintptr) (uintptr, error) {
	name, _, _ := strings.Cut(strings.ToLower(kindName), "_handle_t")
	kind, err := handles.ParseKind(strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(name, "ur_"), "exp_"), "_", "-"))
	if err != nil {
		return 0, err
	}
	parent, err := m.api.liveHandle(parentAddress)
	if err != nil {
		return 0, fmt.Errorf("the parent: %w", err)
	}
	var options []handles.Option
	if parent != 0 {
		options = append(options, handles.WithParent(parent))
	}
	return m.api.server.Handles.Address(m.api.process.Mock.Handles.New(kind, options...)), nil
}

// RefCount returns the references to a handle's object, which is zero once it is released.
func (a *API) RefCount(address uintptr) (int, error) {
	h := a.handle(address)
	o, err := a.process.Mock.Handles.Lookup(h, h.Kind())
	switch {
	case errors.Is(err, handles.ErrReleased):
		return 0, nil
	case err != nil:
		return 0, err
	}
	return o.RefCount(), nil
}
