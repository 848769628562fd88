package sim

import (
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Most events stand for one command. A reusable event, and that of a node in a command buffer,
// stands for the latest of the commands that signal it. A wait or a wait list takes the command
// of that moment, and later signals do not affect it.

// signals is the state of an event that many commands may signal.
type signals struct {
	// latest is nil until the first signal.
	latest atomic.Pointer[command]
	// reusable is set if the program may pass the event to a barrier, for that to signal.
	reusable bool
	profiled bool
}

// latest returns the command that the event stands for now.
func (e *event) latest() *command {
	if e.signals != nil {
		if c := e.signals.latest.Load(); c != nil {
			return c
		}
	}
	return e.command
}

// signalBy makes the event stand for c.
func (s *signals) signalBy(c *command) {
	if earlier := s.latest.Swap(c); earlier != nil {
		earlier.Forget()
	}
}

// doneCommand returns a command that is complete, and was never in a queue.
func (m *Machine) doneCommand(q *queue, kind ur.Command) *command {
	c := &command{machine: m, queue: q, kind: kind}
	m.core().graph.AddDone(&c.Command, c)
	return c
}

// newSignalledEvent returns an event with one reference. It is complete until its first signal,
// or for good if s is nil.
func (m *Machine) newSignalledEvent(in *context, kind ur.Command, s *signals) *event {
	e := &event{command: m.doneCommand(nil, kind), context: in, signals: s}
	e.command.event = e
	m.addAt(m.table.Here(), handles.Event, e, in.Object)
	return e
}

// EventCreateExp implements [ur.API].
func (m *Machine) EventCreateExp(contextHandle ur.Context, deviceHandle ur.Device, desc *ur.EventDesc) (ur.Event, error) {
	c, d, err := m.contextDevice(ur.FunctionEventCreateExp, contextHandle, deviceHandle)
	profiled := desc.Flags&ur.EventFlagEnableProfiling != 0
	switch {
	case err != nil:
		return 0, err
	case !ask(d, info.DeviceReusableEventsSupportExp):
		return 0, ur.ErrUnsupportedFeature.Because("%v has no reusable events", d)
	case profiled && desc.Flags&ur.EventFlagIPCExp != 0:
		return 0, ur.ErrInvalidValue.Because("an event that is shared with other processes cannot be profiled")
	case profiled && !ask(d, info.DevicePerEventProfilingSupportExp):
		return 0, ur.ErrUnsupportedFeature.Because("%v profiles only whole queues", d)
	case desc.Flags&ur.EventFlagIPCExp != 0:
		m.reportIfClaimed([]*device{d}, label("an event for other processes"), info.DeviceIPCEventSupportExp)
		return 0, ur.ErrUnsupportedFeature.Because("%v shares no events with other processes", d)
	}
	return m.newSignalledEvent(c, ur.CommandEventsWaitWithBarrier, &signals{reusable: true, profiled: profiled}).handle(), nil
}

var _ effects.Reused = (*event)(nil)

func (e *event) HandsBack(fn ur.Function) bool {
	return fn == ur.FunctionEnqueueEventsWaitWithBarrierExt && e.isReusable()
}

func (e *event) isReusable() bool { return e.signals != nil && e.signals.reusable }

// reusableIn returns the reusable event that a barrier's output holds, or nil. Any other value
// is no mistake, as a program may leave an old handle there, or nothing in particular.
func (m *Machine) reusableIn(output *ur.Event) *event {
	if output == nil {
		return nil
	}
	if o := m.table.Peek(handles.Handle(*output), handles.Event); o != nil {
		if e, ok := o.Value().(*event); ok && e.isReusable() {
			return e
		}
	}
	return nil
}

// enqueueSignal adds a barrier that signals a reusable event.
func (m *Machine) enqueueSignal(h ur.Queue, r request, signal *event) error {
	q, err := m.queue(r.fn, h)
	switch {
	case err != nil:
		return err
	case !ask(q.device, info.DeviceReusableEventsSupportExp):
		return ur.ErrUnsupportedFeature.Because("%v has no reusable events", q.device)
	}
	if err := m.admit(r.fn, q.context, signal.Object, signal.context); err != nil {
		return err
	}
	r.event, r.signal, r.join = nil, signal, len(r.waitList) == 0
	return m.enqueue(q, r, nil)
}
