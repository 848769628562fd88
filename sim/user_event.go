package sim

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// A user event has no queue. The program ends it by an extension entry point, and a test
// by the machine's own methods, which hooks do not see.

// newUserEvent returns an event with one reference.
func (m *Machine) newUserEvent(in *context) *event {
	c := &command{machine: m, kind: ur.CommandEventsWait}
	c.event = &event{command: c, context: in}
	m.core().graph.Promise(&c.Command, c)
	m.addAt(m.table.Here(), handles.Event, c.event, in.Object)
	return c.event
}

// EventCreateUserExt implements [ur.ExtensionAPI].
func (m *Machine) EventCreateUserExt(h ur.Context) (ur.Event, error) {
	c, err := m.context(ur.FunctionEventCreateUserExt, h)
	if err != nil {
		return 0, err
	}
	return m.newUserEvent(c).handle(), nil
}

// userStatusError is the failure of an event whose status the program has set.
type userStatusError int32

func (s userStatusError) Error() string {
	return fmt.Sprintf("a user event was given the status %d", int32(s))
}

// EventSetUserStatusExt implements [ur.ExtensionAPI]. It fails as [Machine.CompleteEvent] does.
func (m *Machine) EventSetUserStatusExt(h ur.Event, status int32) error {
	if _, err := m.event(ur.FunctionEventSetUserStatusExt, h); err != nil {
		return err
	}
	if status == 0 {
		return m.fulfil(h, nil)
	}
	return m.fulfil(h, userStatusError(status))
}

// EventPeekExt implements [ur.ExtensionAPI]. A stale handle is an error but no finding,
// as an event's callback may outlive the program's reference.
func (m *Machine) EventPeekExt(h ur.Event) (ur.EventStatus, int32, error) {
	e, err := find(m, h, dummyEvent)
	if err != nil {
		return 0, 0, err
	}
	state := m.core().graph.Peek(&e.latest().Command)
	given, _ := errors.AsType[userStatusError](state.Err)
	return eventStatus(state), int32(given), nil
}

// NewEvent returns an event that stays submitted until [Machine.CompleteEvent] or
// [Machine.FailEvent] is called, like an OpenCL user event. The caller releases it.
func (m *Machine) NewEvent(h ur.Context) (ur.Event, error) {
	context, err := find(m, h, dummyContext)
	if err != nil {
		return 0, err
	}
	return m.newUserEvent(context).handle(), nil
}

// CompleteEvent completes an event from [Machine.NewEvent]. It fails with
// [ur.ErrInvalidEvent] for any other, and [ur.ErrInvalidOperation] the second time.
func (m *Machine) CompleteEvent(h ur.Event) error { return m.fulfil(h, nil) }

// FailEvent is [Machine.CompleteEvent], but the event fails, and so does all that
// depends on it. Their waits return an error that wraps cause.
func (m *Machine) FailEvent(h ur.Event, cause error) error {
	return m.fulfil(h, cmp.Or[error](cause, ur.ErrUnknown))
}

// CompleteEventAfter has an event from [Machine.NewEvent] complete when source does, or
// fail with cause if source fails. What depends on the event is ordered after source, but
// the host has not seen either end. It fails with [ur.ErrInvalidEvent] for any other event.
func (m *Machine) CompleteEventAfter(h, source ur.Event, cause error) error {
	e, err := find(m, h, dummyEvent)
	if err != nil {
		return err
	}
	from, err := find(m, source, dummyEvent)
	switch {
	case err != nil:
		return err
	case e.command.queue != nil:
		return ur.ErrInvalidEvent
	}
	m.core().graph.Relay(&e.command.Command, &from.latest().Command, cmp.Or[error](cause, ur.ErrUnknown))
	return nil
}

func (m *Machine) fulfil(h ur.Event, failure error) error {
	e, err := find(m, h, dummyEvent)
	switch {
	case err != nil:
		return err
	case e.command.queue != nil:
		return ur.ErrInvalidEvent
	case !m.core().graph.Fulfil(&e.command.Command, failure):
		return ur.ErrInvalidOperation
	}
	return nil
}
