package opencl

import (
	"cmp"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// command is what an event stands for.
type command struct {
	kind uint32
	// queue is set for a command that UR refused, whose event the driver made itself.
	queue ur.Queue
}

// finishEnqueue takes the outcome of an entry point that enqueues, and gives C its event.
func (c *call) finishEnqueue(err error) error {
	o, described := c.order, command{kind: c.entry.command}
	// UR refuses a command that waits for a failed event. OpenCL accepts it, and the command
	// then fails.
	if ur.ResultOf(err) == ur.ErrInEventListExecStatus && !c.blocking && c.entry.statusWord == 0 {
		err, described.queue = nil, c.queue
		if o.event != nil {
			*o.event, err = c.failedEvent(c.queue, o.after)
		}
	}
	if err == nil && o.event != nil {
		record(c.Driver, &c.commands, *o.event, described)
		*o.out = c.cells.Address(handles.Handle(*o.event))
	}
	return err
}

// failedEvent makes an event that has failed as the first of its causes has.
func (d *Driver) failedEvent(q ur.Queue, causes []ur.Event) (ur.Event, error) {
	var status cl.Status
	for _, cause := range causes {
		status = cmp.Or(status, d.failure(cause))
	}
	h, err := d.mock.EventCreateUserExt(d.contextOf(handles.Handle(q)))
	if err != nil {
		return 0, err
	}
	err = d.mock.EventSetUserStatusExt(h, int32(cmp.Or(status, cl.ExecStatusErrorForEventsInWaitList)))
	if err != nil {
		discard(d, h)
		return 0, err
	}
	return h, nil
}

// failure returns the negative status of an event that has failed, and otherwise zero.
func (d *Driver) failure(h ur.Event) cl.Status {
	status, given, err := d.mock.EventPeekExt(h)
	if err != nil || status != ur.EventStatusError {
		return 0
	}
	return cmp.Or(cl.Status(given), cl.OutOfResources)
}

// commandOf describes the command of an event, also of one that was made through UR.
func (d *Driver) commandOf(h ur.Event) command {
	if known, ok := recordOf(d, &d.commands, h); ok {
		return known
	}
	switch ask(d, h, info.EventCommandType) {
	case ur.CommandKernelLaunch:
		return command{kind: cl.CommandNDRangeKernel}
	case ur.CommandMemBufferRead:
		return command{kind: cl.CommandReadBuffer}
	case ur.CommandMemBufferWrite:
		return command{kind: cl.CommandWriteBuffer}
	case ur.CommandMemBufferCopy, ur.CommandUSMMemcpy:
		return command{kind: cl.CommandCopyBuffer}
	case ur.CommandMemBufferFill, ur.CommandUSMFill:
		return command{kind: cl.CommandFillBuffer}
	case ur.CommandEventsWaitWithBarrier:
		return command{kind: cl.CommandBarrier}
	}
	return command{kind: cl.CommandMarker}
}

func (d *Driver) waitForEvents(events list[ur.Event]) error {
	if len(events) == 0 {
		return cl.InvalidValue
	}
	for _, h := range events[1:] {
		if !d.shareContext(handles.Handle(h), handles.Handle(events[0])) {
			return cl.InvalidContext
		}
	}
	return d.mock.EventWait(events)
}

func (d *Driver) getEventInfo(h ur.Event, name uint32) (answer, error) {
	switch name {
	case cl.EventCommandQueue:
		if q := d.commandOf(h).queue; q != 0 {
			return object(d, q)
		}
		return related(d, h, info.EventCommandQueue)
	case cl.EventContext:
		return related(d, h, info.EventContext)
	case cl.EventCommandType:
		return value(d.commandOf(h).kind)
	case cl.EventReferenceCount:
		return references(d, h, info.EventReferenceCount)
	case cl.EventCommandExecutionStatus:
		return convert(d, h, info.EventCommandExecutionStatus, func(status ur.EventStatus) (answer, error) {
			if status == ur.EventStatusQueued && d.commandOf(h).kind == cl.CommandUser {
				status = ur.EventStatusSubmitted
			}
			if status == ur.EventStatusError {
				return value(cmp.Or(d.failure(h), cl.OutOfResources))
			}
			return value(cl.Status(status))
		})
	}
	return nil, cl.InvalidValue
}

func (d *Driver) getEventProfilingInfo(h ur.Event, name uint32) (answer, error) {
	// UR reports the early times of a command that has not ended, but OpenCL reports none.
	end, err := forward(d, h, info.ProfilingCommandEnd)
	switch {
	case err != nil, name == cl.ProfilingCommandEnd, name == cl.ProfilingCommandComplete:
		return end, err
	case name == cl.ProfilingCommandQueued:
		return forward(d, h, info.ProfilingCommandQueued)
	case name == cl.ProfilingCommandSubmit:
		return forward(d, h, info.ProfilingCommandSubmit)
	case name == cl.ProfilingCommandStart:
		return forward(d, h, info.ProfilingCommandStart)
	}
	return nil, cl.InvalidValue
}

func (d *Driver) setEventCallback(h ur.Event, status int32, notify callback) error {
	if notify.fn == 0 || status < cl.Complete || status > cl.Submitted {
		return cl.InvalidValue
	}
	return d.mock.EventSetCallback(h, ur.ExecutionInfo(status), func(ur.Event, ur.ExecutionInfo) {
		reached := cmp.Or(d.failure(h), cl.Status(status))
		d.config.Call(notify.fn, d.cells.Address(handles.Handle(h)), uintptr(reached), notify.data, 0)
	})
}

func (d *Driver) createUserEvent(c ur.Context) (ur.Event, error) {
	h, err := d.mock.EventCreateUserExt(c)
	if err == nil {
		record(d, &d.commands, h, command{kind: cl.CommandUser})
	}
	return h, err
}

func (d *Driver) setUserEventStatus(h ur.Event, status cl.Status) error {
	switch {
	case d.commandOf(h).kind != cl.CommandUser:
		return cl.InvalidEvent
	case status > cl.Complete:
		return cl.InvalidValue
	}
	return d.mock.EventSetUserStatusExt(h, int32(status))
}
