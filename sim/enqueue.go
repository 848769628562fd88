package sim

import (
	"cmp"
	"errors"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// request is the part that all Enqueue entry points share.
type request struct {
	fn       ur.Function
	kind     ur.Command
	waitList []ur.Event
	event    *ur.Event
	// signal, if not nil, is an event that exists already, and is to stand for the command.
	signal   *event
	blocking bool
	// join waits for all earlier commands of the queue; barrier holds back all later ones.
	join, barrier bool

	// The rest is for recorded commands, which wait for each other without events. Stream and
	// site, if set, take the place of the queue's and the call's.
	stream *graph.Queue
	site   handles.Site
	after  []*graph.Command
	// named says that later commands may wait for this one, until [graph.Command.Forget] is
	// called.
	named bool
	// quiet is as in [graph.Submission].
	quiet bool
}

// enqueue adds a command to q, or to the graph that q is captured into. The work may be nil. If it fails, it leaves no event.
func (m *Machine) enqueue(q *queue, r request, w work) error {
	_, err := m.enqueueCommand(q, r, w)
	return err
}

// enqueueCommand is enqueue, but returns the command. That is nil if it was captured.
func (m *Machine) enqueueCommand(q *queue, r request, w work) (*command, error) {
	if captured, err := m.capture(q, &r, w, nil); captured {
		return nil, err
	}
	return m.submit(q, &r, w)
}

// submit adds a command to q, even if that is being captured.
func (m *Machine) submit(q *queue, r *request, w work) (*command, error) {
	core := m.core()
	if q.context.hasLost(q.device) {
		return nil, ur.ErrDeviceLost
	}
	after, err := m.commands(r.fn, make([]*graph.Command, 0, 8), r.waitList)
	switch {
	case errors.Is(err, ur.ErrGraphInternalEvent):
		return nil, err
	case err != nil:
		return nil, ur.ErrInvalidEventWaitList
	case core.graph.KnownToFail(after):
		return nil, ur.ErrInEventListExecStatus.Because("an event in the wait list has failed")
	}
	after = append(after, r.after...)
	c := m.newCommand(q, r, w)
	e, delivered := c.event, false
	if r.signal != nil {
		c.event = r.signal
	}
	if e != nil {
		// User code that runs below may end the goroutine.
		defer func() {
			if !delivered {
				e.Release()
			}
		}()
	}
	submission := graph.Submission{Task: c, Engine: c.engine(), Join: r.join, Barrier: r.barrier, Quiet: r.quiet}
	if traps := core.traps.all(); len(traps) > 0 {
		submission.Holds = c.applyTraps(traps)
	}
	if w != nil && !holdAll(w.objects()) {
		return nil, ur.ErrInvalidMemObject
	}
	core.hintCollector.noteEnqueued(c)
	switch w := w.(type) {
	case *kernelLaunch:
		submission.Pollable = w.hasBody() && core.sharesMemory.Load()
		m.tapping.offer(c, w)
	case *hostTask:
		submission.Pollable = true
	case *transfer:
		c.migrates = m.isMigration(w)
		c.checkContexts(w)
	}
	core.hostWatch.consider(c)
	cmp.Or(r.stream, q.stream).Submit(&c.Command, &submission, after...)
	if r.signal != nil {
		r.signal.signals.signalBy(c)
	}
	if c.watched != nil {
		core.hostWatch.add(c)
	}
	if !r.quiet && !r.blocking {
		core.updateHostWatch()
	}
	if r.blocking {
		if err := waitError(core.graph.Wait(call{what: r.fn}, &c.Command)); err != nil {
			return nil, err
		}
	}
	if e != nil {
		*r.event, delivered = e.handle(), true
	}
	return c, nil
}

// newCommand returns a command with, if the request asks for one, an event.
func (m *Machine) newCommand(q *queue, r *request, w work) (c *command) {
	var site handles.Site
	switch recordedAt := q.recordedAt.Load(); {
	case recordedAt != nil:
		site = *recordedAt
	case !r.site.IsZero():
		site = r.site
	case r.event == nil || r.blocking || !m.schedule().isLate():
		site = m.table.Here()
	default:
		// In a long run this is zero. The mock then notes where the event was made, at
		// a fraction of the cost, and before the command can run.
		site = friend.Of(m.table).Caller(0)
	}
	if r.event == nil {
		c = new(command)
		if !r.named && r.signal == nil {
			c.Forget()
		}
	} else {
		both := new(struct {
			command command
			event   event
		})
		c = &both.command
		c.event, both.event.command, both.event.context = &both.event, c, q.context
		m.addAt(site, handles.Event, c.event, q.Object)
	}
	c.machine, c.queue, c.work, c.site, c.fn, c.kind = m, q, w, site, r.fn, r.kind
	c.blocking, c.replayed = r.blocking, r.stream != nil
	return c
}

func holdAll(objects []*handles.Object) bool {
	for i, o := range objects {
		if !o.Hold() {
			unholdAll(objects[:i])
			return false
		}
	}
	return true
}
