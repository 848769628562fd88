package sim

import (
	"cmp"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// events looks up a node's wait list, which is kept for later runs.
func (m *Machine) events(fn ur.Function, waitList []ur.Event) ([]*event, error) {
	events, err := m.anyEvents(fn, waitList)
	for _, e := range events {
		err = cmp.Or(err, e.checkReal())
	}
	return events, err
}

// anyEvents looks up a wait list that may have the events of captured commands.
func (m *Machine) anyEvents(fn ur.Function, waitList []ur.Event) (events []*event, err error) {
	for _, h := range waitList {
		e, err := m.event(fn, h)
		if err != nil {
			return nil, ur.ErrInvalidEventWaitList
		}
		events = append(events, e)
	}
	return events, nil
}

// updatableNode looks up a node whose events may be changed. It is nil for a dummy handle.
func (m *Machine) updatableNode(fn ur.Function, h ur.CommandBufferCommand) (*node, error) {
	n, err := lookup(m, fn, h, func(*Machine, *handles.Object) *node { return new(node) })
	switch {
	case err != nil:
		return nil, err
	case n.isDummy():
		return nil, nil
	case ask(n.buffer.device, info.DeviceCommandBufferUpdateCapabilitiesExp)&ur.DeviceCommandBufferUpdateCapabilityFlagEvents == 0:
		return nil, ur.ErrUnsupportedFeature.Because("%v cannot update the events of a command", n.buffer.device)
	}
	return n, n.buffer.checkUpdatable()
}

// change edits a node, and moves its holds to what it needs then.
func (n *node) change(edit func(*recorded) error) error {
	b := n.buffer
	// An enqueue must not see a node whose objects have been released.
	b.submitting.Lock()
	defer b.submitting.Unlock()
	old, changed := n.recorded, n.recorded
	if err := edit(&changed); err != nil {
		return err
	}
	if !holdAll(changed.objects()) {
		return ur.ErrInvalidMemObject
	}
	b.mu.Lock()
	n.recorded = changed
	b.mu.Unlock()
	unholdAll(old.objects())
	return nil
}

// CommandBufferUpdateSignalEventExp implements [ur.API]. The old event goes on standing for the
// last run that signalled it.
func (m *Machine) CommandBufferUpdateSignalEventExp(h ur.CommandBufferCommand) (signal ur.Event, err error) {
	n, err := m.updatableNode(ur.FunctionCommandBufferUpdateSignalEventExp, h)
	switch {
	case err != nil:
		return 0, err
	case n == nil:
		return handles.New[ur.Event](m.table), nil
	}
	err = n.change(func(r *recorded) error {
		if r.signal == nil {
			return ur.ErrInvalidOperation.Because("%v was appended without an event", n)
		}
		r.signal = n.buffer.newSignal(m, r.kind)
		signal = r.signal.handle()
		return nil
	})
	return signal, err
}

// CommandBufferUpdateWaitEventsExp implements [ur.API].
func (m *Machine) CommandBufferUpdateWaitEventsExp(h ur.CommandBufferCommand, waitList []ur.Event) error {
	const fn = ur.FunctionCommandBufferUpdateWaitEventsExp
	n, err := m.updatableNode(fn, h)
	if err != nil || n == nil {
		return err
	}
	waits, err := m.events(fn, waitList)
	if err != nil {
		return err
	}
	return n.change(func(r *recorded) error {
		if len(waits) != len(r.waits) {
			return ur.ErrInvalidEventWaitList.Because("%v waits for %d events, not %d", n, len(r.waits), len(waits))
		}
		r.waits = waits
		return nil
	})
}

func (b *commandBuffer) newSignal(m *Machine, kind ur.Command) *event {
	return m.newSignalledEvent(b.context, kind, &signals{profiled: b.desc.EnableProfiling})
}
