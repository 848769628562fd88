package sim

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// capture records a command in a graph, if its queue is being captured or its wait list forks
// from a capture. It reports whether the call has been dealt with. A command that runs a recording
// has no work, but those commands as inner.
func (m *Machine) capture(q *queue, r *request, w work, inner []recorded) (captured bool, err error) {
	if q.recordsIn != nil {
		return true, m.recordNative(q.recordsIn, r, w, inner)
	}
	all := &m.core().captures
	if !all.begun.Load() {
		return false, nil
	}
	waits, err := m.anyEvents(r.fn, r.waitList)
	if err != nil {
		return true, err
	}
	at, err := all.record(q, r, w, inner, waits, m.table.Here())
	if at == nil {
		return err != nil, err
	}
	stand := m.doneCommand(q, r.kind)
	stand.work = at
	switch {
	case r.signal != nil:
		r.signal.signals.signalBy(stand)
	case r.event != nil:
		stand.event = &event{command: stand, context: q.context}
		*r.event = add[ur.Event](m, stand.event, q.Object)
	}
	return true, nil
}

// record returns the command's place in its capture, or nil if it has none.
func (all *captures) record(q *queue, r *request, w work, inner []recorded, waits []*event, site handles.Site) (*placeholder, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	command := recorded{fn: r.fn, kind: r.kind, site: site, work: w, signal: r.signal}
	c, err := all.sortWaits(q, waits, &command)
	if c == nil {
		return nil, err
	}
	if err := c.checkRecordable(q, r, w); err != nil {
		return nil, err
	}
	if !holdAll(objectsOf(append([]recorded{command}, inner...))) {
		return nil, ur.ErrInvalidMemObject
	}
	s := all.strands[q.stream]
	if s == nil {
		s = all.fork(c, q)
	}
	if r.join || q.flags&ur.QueueFlagOutOfOrderExecModeEnable == 0 {
		command.after, s.unjoined = append(command.after, s.unjoined...), nil
	} else {
		command.after = append(command.after, s.barrier...)
	}
	last := c.graph.append(command, inner)
	s.unjoined = append(s.unjoined, last)
	if r.barrier {
		s.barrier = []int{last}
	}
	return &placeholder{c, last}, nil
}

// sortWaits divides a command's wait list into the commands of its capture, and the events from
// outside that each run waits for. It returns that capture, or nil.
func (all *captures) sortWaits(q *queue, waits []*event, command *recorded) (c *capture, err error) {
	if s := all.strands[q.stream]; s != nil {
		c = s.capture
	}
	for _, e := range waits {
		at, isCaptured := e.latest().work.(*placeholder)
		switch isOpen := isCaptured && at.capture.graph.capture == at.capture; {
		case isOpen && c != nil && c != at.capture:
			return nil, ur.ErrGraphCaptureMergeAttempt.Because("%v is being captured into %v, but the command into %v", e, at.capture.graph, c.graph)
		case isOpen:
			c, command.after = at.capture, append(command.after, at.index)
		case isCaptured && !e.isReusable():
			return nil, e.checkReal()
		default:
			command.waits = append(command.waits, e)
		}
	}
	return c, nil
}

// checkRecordable returns the error for a command that a graph cannot hold.
func (c *capture) checkRecordable(q *queue, r *request, w work) error {
	g := c.graph
	switch {
	case !isRecordable(w):
		return ur.ErrGraphCaptureUnsupported.Because("%v is being captured, and a graph cannot map, allocate or free", q)
	case q.context.hasLost(q.device):
		return ur.ErrDeviceLost
	case r.blocking:
		return ur.ErrGraphCaptureUnsupported.Because("%v is being captured, so a command does not run and cannot block", q)
	case q.device.silicon != g.device.silicon || !q.context.is(g.context):
		return ur.ErrGraphCaptureUnsupported.Because("%v is for %v in %v, and %v is not", g, g.device, g.context, q)
	}
	return nil
}

// isRecordable reports whether some work can be done more than once.
func isRecordable(w work) bool {
	switch w.(type) {
	case mapWork, lifeEvent:
		return false
	}
	return true
}

// append adds a command to the graph, and then the inner ones and one that joins those. It returns
// the index of the last.
func (g *capturedGraph) append(command recorded, inner []recorded) int {
	slices.Sort(command.after)
	command.after = slices.Compact(command.after)
	first := len(g.commands)
	g.commands = append(g.commands, command)
	if len(inner) == 0 {
		return first
	}
	closing := recorded{fn: command.fn, kind: command.kind, site: command.site}
	for _, copied := range inner {
		after := []int{first}
		for _, earlier := range copied.after {
			after = append(after, first+1+earlier)
		}
		copied.after = after
		closing.after, g.commands = append(closing.after, len(g.commands)), append(g.commands, copied)
	}
	g.commands = append(g.commands, closing)
	return len(g.commands) - 1
}
