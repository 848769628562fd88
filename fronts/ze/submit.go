package ze

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// recording is what a list held when it was executed.
type recording struct {
	list     *commandList
	commands []command
	// fence is the one that the submission signals, or zero.
	fence Fence
}

// commandsFor returns the commands of each list, if a queue of that group may run them.
func (b *backend) commandsFor(call string, queue CommandQueue, group uint32, lists []CommandList) (recorded []recording, err error) {
	o, err := handles.Lookup(b.ur.Handles, queue)
	if err != nil {
		return nil, err
	}
	if len(lists) == 0 {
		return nil, ErrInvalidSize
	}
	for _, h := range lists {
		list, err := find[commandList](b, h, handles.CommandList)
		if err != nil {
			return nil, err
		}
		if list.queue != 0 || list.group != group {
			return nil, ErrInvalidCommandListType
		}
		var closed bool
		b.locked(func() {
			closed, recorded = list.closed, append(recorded, recording{list: list, commands: list.commands})
		})
		if !closed {
			return nil, ErrInvalidArgument
		}
		if err := b.checkContext(misuse.Call(call), &list.Object, list.Parent(), o.Parent()); err != nil {
			return nil, err
		}
	}
	for _, r := range recorded {
		// The driver may rewrite a list when it is submitted.
		b.endUse(finding.DataRace, call, r.list.Handle())
	}
	return recorded, nil
}

// submitLists submits lists one after another, each with a barrier at its end. The event of the
// last barrier goes to end, which may be nil.
func (b *backend) submitLists(queue CommandQueue, lists []recording, end *ur.Event) error {
	for i, list := range lists {
		if err := b.submitAll(queue, list); err != nil {
			return err
		}
		var done *ur.Event
		if i == len(lists)-1 {
			done = end
		}
		if err := b.ur.EnqueueEventsWaitWithBarrier(queue, nil, done); err != nil {
			return err
		}
	}
	return nil
}

// submitAll submits a list's commands.
func (b *backend) submitAll(queue CommandQueue, r recording) error {
	lastWork := len(r.commands) - 1
	for lastWork >= 0 && !r.commands[lastWork].works {
		lastWork--
	}
	for i := range r.commands {
		c := &r.commands[i]
		var needed []handles.Handle
		if i == lastWork {
			needed = append(make([]handles.Handle, 0, 3+len(c.needs)), r.list.Handle(), handles.Handle(queue))
			if r.fence != 0 {
				needed = append(needed, handles.Handle(r.fence))
			}
		}
		// A finding names the line that appended the command.
		err := friend.Of(b.ur).RecordedAt(queue, c.site, func() error { return b.submit(queue, c, needed...) })
		if err != nil {
			return err
		}
	}
	return nil
}

// submit enqueues a command, and ties its events to it. It records the command as the latest
// use of its own objects and of those in needed.
func (b *backend) submit(queue CommandQueue, c *command, needed ...handles.Handle) error {
	held, err := b.awaitedBy(c, queue)
	var waits []ur.Event
	for _, s := range held {
		defer s.drop()
		waits = append(waits, s.event())
	}
	if err != nil {
		return err
	}
	var signaled slot
	if c.event != 0 && c.mark == nil {
		_, signaled, err = b.ownEvent(c.event)
		if err != nil {
			return err
		}
	}
	if c.works {
		needed = b.appendNeeds(needed, c, signaled)
	}
	if c.event == 0 && len(needed) == 0 && len(waits) == 0 {
		return c.enqueue(queue, nil, nil)
	}
	done, err := b.record(func(done *ur.Event) error { return b.start(queue, c, waits, done) })
	if err != nil {
		return err
	}
	defer done.drop()
	if len(needed) > 0 {
		_ = b.ur.EventNoteUseExt(done.event(), needed) // The command runs even if its objects go unwatched.
	}
	switch {
	case c.event == 0:
		return nil
	case c.mark != nil:
		return b.ur.PoolEventReplaceSignalExt(ur.PoolEvent(c.mark.Handle()), done.event())
	case signaled.isCounterBased():
		defer b.setMark(c.event, nil)
		return b.ur.PoolEventReplaceSignalExt(ur.PoolEvent(c.event), done.event())
	case c.resets:
		return b.ur.PoolEventResetAfterExt(ur.PoolEvent(c.event), queue, done.event())
	}
	return b.ur.PoolEventSignalAfterExt(ur.PoolEvent(c.event), queue, done.event())
}

// awaitedBy returns holds on the signals that a command waits for, even if it fails part way.
func (b *backend) awaitedBy(c *command, queue CommandQueue) (held []signal, err error) {
	for _, h := range c.waits {
		s, err := b.signalFor(h, queue, true)
		if err != nil {
			return held, err
		}
		held = append(held, s)
	}
	for _, source := range c.after {
		s, err := b.signalOfSource(source, queue)
		if err != nil {
			return held, err
		}
		held = append(held, s)
	}
	return held, nil
}

// appendNeeds appends the objects that must outlive a command, whose own event has that slot.
// A counter-based event need not: the device counts in the list's memory.
func (b *backend) appendNeeds(needed []handles.Handle, c *command, signaled slot) []handles.Handle {
	for _, h := range c.waits {
		if b.liesInPool(h) {
			needed = append(needed, handles.Handle(h))
		}
	}
	needed = append(needed, c.needs...)
	if signaled.pool != nil && !signaled.isCounterBased() {
		needed = append(needed, handles.Handle(c.event), signaled.pool.Handle())
	}
	return needed
}

// start enqueues a command. A list starts its commands in the order in which they were
// appended, though they may finish in any order, so later commands also wait for what this one
// waits for. UR has no such queue, so a barrier on the same events gives that effect.
func (b *backend) start(queue CommandQueue, c *command, waits []ur.Event, done *ur.Event) error {
	if err := c.enqueue(queue, waits, done); err != nil || len(waits) == 0 {
		return err
	}
	var barrier ur.Event
	if !c.barrier {
		held, err := b.record(func(event *ur.Event) error { return b.ur.EnqueueEventsWaitWithBarrier(queue, waits, event) })
		if err != nil {
			_ = b.ur.EventRelease(*done) // The caller learns of the first error.
			return err
		}
		defer held.drop()
		barrier = held.event()
	}
	for _, h := range c.waits {
		if b.liesInPool(h) {
			_ = b.ur.PoolEventNoteWaitExt(ur.PoolEvent(h), *done, barrier) // The command runs even if its wait goes unwatched.
		}
	}
	return nil
}

// liesInPool reports whether an event is a word in its pool, which the device uses and the host may reset.
func (b *backend) liesInPool(h Event) bool { return !h.isUR() && !b.slotOf(h).isCounterBased() }
