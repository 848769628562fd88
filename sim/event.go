package sim

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type event struct {
	object
	// command is the one that the event was made for; see [event.latest].
	command *command
	context *context
	// signals is nil unless later commands may signal the event.
	signals *signals
	// isNull is set if the event was made from a null native handle that stands for nothing.
	isNull bool
}

func (m *Machine) event(fn ur.Function, h ur.Event) (*event, error) {
	return lookup(m, fn, h, dummyEvent)
}

// realEvent is [Machine.event], but refuses an event that no command will signal.
func (m *Machine) realEvent(fn ur.Function, h ur.Event) (*event, error) {
	e, err := m.event(fn, h)
	if err != nil {
		return nil, err
	}
	return e, e.checkReal()
}

func dummyEvent(m *Machine, o *handles.Object) *event {
	q := parentOr(m, o, handles.Queue, dummyQueue)
	return &event{command: m.doneCommand(q, ur.CommandEventsWait), context: q.context}
}

// handle returns the null handle for a nil event.
func (e *event) handle() ur.Event {
	if e == nil {
		return 0
	}
	return ur.Event(e.Handle())
}

func (e *event) Finalize() {
	if e.wraps == nil {
		e.command.Forget()
		e.latest().Forget()
	}
	e.object.Finalize()
}

// commands looks up a list of events, and appends their commands to found.
func (m *Machine) commands(fn ur.Function, found []*graph.Command, events []ur.Event) ([]*graph.Command, error) {
	for _, h := range events {
		e, err := m.realEvent(fn, h)
		if err != nil {
			return nil, err
		}
		found = append(found, &e.latest().Command)
	}
	return found, nil
}

func eventStatus(status graph.Status) ur.EventStatus {
	if status.Err != nil {
		return ur.EventStatusError
	}
	return [...]ur.EventStatus{
		graph.Queued:    ur.EventStatusQueued,
		graph.Submitted: ur.EventStatusSubmitted,
		graph.Running:   ur.EventStatusRunning,
		graph.Done:      ur.EventStatusComplete,
	}[status.State]
}

// EventRetain implements [ur.API].
func (m *Machine) EventRetain(h ur.Event) error { return retain(m, ur.FunctionEventRetain, h) }

// EventRelease implements [ur.API].
func (m *Machine) EventRelease(h ur.Event) error { return release(m, ur.FunctionEventRelease, h) }

// EventWait implements [ur.API].
func (m *Machine) EventWait(events []ur.Event) error {
	commands, err := m.commands(ur.FunctionEventWait, make([]*graph.Command, 0, 8), events)
	if err != nil {
		return err
	}
	return waitError(m.core().graph.Wait(call{what: ur.FunctionEventWait}, commands...))
}

// EventGetInfo implements [ur.API].
func (m *Machine) EventGetInfo(h ur.Event, name ur.EventInfo, dst []byte) (int, error) {
	e, err := m.event(ur.FunctionEventGetInfo, h)
	if err == nil && e.isNull && name == ur.EventInfoCommandExecutionStatus {
		err = e.checkReal()
	}
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.EventInfoCommandQueue:
		var q ur.Queue
		if e.latest().queue != nil {
			q = ur.Queue(e.latest().queue.Lend())
		}
		return info.EventCommandQueue.Put(dst, q)
	case ur.EventInfoContext:
		return info.EventContext.Put(dst, e.context.lend())
	case ur.EventInfoCommandType:
		return info.EventCommandType.Put(dst, e.latest().kind)
	case ur.EventInfoCommandExecutionStatus:
		if err := e.checkReal(); err != nil {
			return 0, err
		}
		var status graph.Status
		if dst != nil {
			status = m.core().graph.Poll(&e.latest().Command)
		}
		return info.EventCommandExecutionStatus.Put(dst, eventStatus(status))
	case ur.EventInfoReferenceCount:
		return info.EventReferenceCount.Put(dst, e.refCount())
	}
	return 0, ur.ErrUnsupportedEnumeration
}

func (e *event) isProfiled() bool {
	c := e.latest()
	if run, ok := c.work.(*replay); ok && run.profiled {
		return true
	}
	if e.signals != nil && e.signals.profiled {
		return c != e.command // It has no times until its first signal.
	}
	return e.isDummy() || c.kind == ur.CommandTimestampRecordingExp || c.queue != nil && c.queue.flags&ur.QueueFlagProfilingEnable != 0
}

// EventGetProfilingInfo implements [ur.API].
func (m *Machine) EventGetProfilingInfo(h ur.Event, name ur.ProfilingInfo, dst []byte) (int, error) {
	e, err := m.realEvent(ur.FunctionEventGetProfilingInfo, h)
	switch {
	case err != nil:
		return 0, err
	case !e.isProfiled():
		return 0, ur.ErrProfilingInfoNotAvailable.Because("%v is not of a queue made with %v", e, ur.QueueFlagProfilingEnable)
	case dst != nil && len(dst) == 0:
		return 0, ur.ErrInvalidValue
	}
	g := m.core().graph
	if dst == nil || name == ur.ProfilingInfoCommandQueued || name == ur.ProfilingInfoCommandSubmit {
		return info.ProfilingCommandQueued.Put(dst, g.Peek(&e.latest().Command).Times.Queued)
	}
	status := g.Poll(&e.latest().Command)
	switch {
	case eventStatus(status) != ur.EventStatusComplete:
		return 0, ur.ErrProfilingInfoNotAvailable.Because("%v is not complete", e)
	case name == ur.ProfilingInfoCommandStart:
		if run, ok := e.latest().work.(*replay); ok {
			status = g.Peek(run.first)
		}
		return info.ProfilingCommandStart.Put(dst, status.Times.Start)
	}
	return info.ProfilingCommandEnd.Put(dst, status.Times.End)
}

// EventSetCallback implements [ur.API].
func (m *Machine) EventSetCallback(h ur.Event, when ur.ExecutionInfo, notify ur.EventCallback) error {
	e, err := m.realEvent(ur.FunctionEventSetCallback, h)
	if err != nil {
		return err
	}
	state := graph.Done
	switch when {
	case ur.ExecutionInfoSubmitted:
		state = graph.Submitted
	case ur.ExecutionInfoRunning:
		state = graph.Running
	}
	// The callback may use its event, even if the program has released it.
	if !e.Hold() {
		return ur.ErrInvalidEvent
	}
	m.core().graph.Watch(&e.latest().Command, state, func() {
		defer e.Unhold()
		notify(ur.Event(e.Lend()), when)
	})
	return nil
}

// EventGetNativeHandle implements [ur.API].
func (m *Machine) EventGetNativeHandle(h ur.Event) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.event(ur.FunctionEventGetNativeHandle, h))
}

// EventCreateWithNativeHandle implements [ur.API].
func (m *Machine) EventCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, properties *ur.EventNativeProperties) (ur.Event, error) {
	const fn = ur.FunctionEventCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	if h == 0 {
		// This is how a caller asks Level Zero's adapters for an event that is complete. The
		// others do not look at the handle until the event is used.
		e := m.newSignalledEvent(c, ur.CommandEventsWait, nil)
		e.isNull = c.devices[0].limits().backend != ur.BackendLevelZero
		return e.handle(), nil
	}
	origin, wraps, err := wrap(m, fn, h, handles.Event, properties != nil && properties.IsNativeHandleOwned, dummyEvent)
	if err != nil {
		return 0, err
	}
	return add[ur.Event](m, &event{object: object{wraps: wraps}, command: origin.command, context: c, signals: origin.signals}, c.Object), nil
}
