package ze

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// newQueue makes the UR queue behind a command queue or an immediate list.
func (b *backend) newQueue(context Context, device Device, desc *CommandQueueDesc, inOrder bool) (ur.Queue, error) {
	const highestPriority = 2
	if desc.Flags >= CommandQueueFlagInOrder<<1 || desc.Mode > CommandQueueModeAsynchronous || desc.Priority > highestPriority {
		return 0, ErrInvalidEnumeration
	}
	groups, err := b.DeviceGetCommandQueueGroupProperties(device)
	if err != nil {
		return 0, err
	}
	if int(desc.Ordinal) >= len(groups) || desc.Index >= groups[desc.Ordinal].NumQueues {
		return 0, ErrInvalidArgument
	}
	supported, err := info.Get(b.ur, device, info.DeviceQueueProperties)
	if err != nil {
		return 0, err
	}
	flags := ur.QueueFlagProfilingEnable | flagIf(!inOrder, ur.QueueFlagOutOfOrderExecModeEnable)
	return b.ur.QueueCreate(context, device, &ur.QueueProperties{Flags: flags & supported})
}

func (b *backend) CommandQueueCreate(context Context, device Device, desc *CommandQueueDesc) (CommandQueue, error) {
	queue, err := b.newQueue(context, device, desc, false)
	if err == nil {
		b.locked(func() { b.queues[queue] = *desc })
	}
	return queue, err
}

func (b *backend) CommandQueueDestroy(queue CommandQueue) error {
	b.retire("zeCommandQueueDestroy", handles.Handle(queue))
	err := b.ur.QueueRelease(queue)
	if err == nil {
		b.locked(func() { delete(b.queues, queue) })
	}
	return err
}

func (b *backend) CommandQueueExecuteCommandLists(queue CommandQueue, lists []CommandList, fence Fence) error {
	// A queue that UR made has the zero descriptor.
	var desc CommandQueueDesc
	b.locked(func() { desc = b.queues[queue] })
	recorded, err := b.commandsFor(queue, desc.Ordinal, lists)
	if err != nil {
		return err
	}
	if fence != 0 {
		f, err := handles.Lookup(b.ur.Handles, ur.Fence(fence))
		if err != nil {
			return err
		}
		if f.Parent() == nil || f.Parent().Handle() != handles.Handle(queue) {
			return ErrInvalidSynchronizationObject
		}
	}
	var end signal
	for _, r := range recorded {
		end.drop()
		end, err = b.submitAll(queue, r)
		if err != nil {
			return err
		}
	}
	defer end.drop()
	if fence != 0 {
		err = b.ur.FenceSignalAfterExt(ur.Fence(fence), end.event())
	}
	if err == nil && desc.Mode == CommandQueueModeSynchronous {
		return b.ur.QueueFinish(queue)
	}
	return err
}

// recording is what a list held when it was executed.
type recording struct {
	list     *commandList
	commands []command
}

// commandsFor returns the commands of each list, if a queue of that group may run them.
func (b *backend) commandsFor(queue CommandQueue, group uint32, lists []CommandList) (recorded []recording, err error) {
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
		b.locked(func() { closed, recorded = list.closed, append(recorded, recording{list, list.commands}) })
		if !closed {
			return nil, ErrInvalidArgument
		}
		if err := b.checkContext(misuse.Call("zeCommandQueueExecuteCommandLists"), &list.Object, list.Parent(), o.Parent()); err != nil {
			return nil, err
		}
	}
	return recorded, nil
}

// submitAll submits a list's commands, and returns the barrier that ends them.
func (b *backend) submitAll(queue CommandQueue, r recording) (signal, error) {
	lastWork := len(r.commands) - 1
	for lastWork >= 0 && !r.commands[lastWork].works {
		lastWork--
	}
	for i := range r.commands {
		var needed []handles.Handle
		if i == lastWork {
			needed = append(make([]handles.Handle, 0, 2+len(r.commands[i].needs)), r.list.Handle(), handles.Handle(queue))
		}
		// A finding names the line that appended the command.
		c := &r.commands[i]
		err := friend.Of(b.ur).RecordedAt(queue, c.site, func() error { return b.submit(queue, c, needed...) })
		if err != nil {
			return signal{}, err
		}
	}
	return b.record(func(end *ur.Event) error { return b.ur.EnqueueEventsWaitWithBarrier(queue, nil, end) })
}

// submit enqueues a command, and ties its events to it. It records the command as the latest
// use of its own objects and of those in needed.
func (b *backend) submit(queue CommandQueue, c *command, needed ...handles.Handle) error {
	var waits []ur.Event
	for _, h := range c.waits {
		s, err := b.signalFor(h, queue, true)
		if err != nil {
			return err
		}
		defer s.drop()
		waits = append(waits, s.event())
		if c.works && !h.isUR() {
			needed = append(needed, handles.Handle(h))
		}
	}
	if c.works {
		needed = append(needed, c.needs...)
	}
	if c.event != 0 {
		_, pool, err := b.ownEvent(c.event)
		if err != nil {
			return err
		}
		if c.works {
			needed = append(needed, handles.Handle(c.event), pool.Handle())
		}
	} else if len(needed) == 0 {
		return b.start(queue, c, waits, nil)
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
	case c.resets:
		return b.ur.PoolEventResetAfterExt(ur.PoolEvent(c.event), queue, done.event())
	}
	return b.ur.PoolEventSignalAfterExt(ur.PoolEvent(c.event), queue, done.event())
}

// start enqueues a command. A list starts its commands in the order in which they were
// appended, though they may finish in any order, so later commands also wait for what this one
// waits for. UR has no such queue, so a barrier on the same events gives that effect.
func (b *backend) start(queue CommandQueue, c *command, waits []ur.Event, done *ur.Event) error {
	err := c.enqueue(queue, waits, done)
	if err != nil || len(waits) == 0 || c.barrier {
		return err
	}
	err = b.ur.EnqueueEventsWaitWithBarrier(queue, waits, nil)
	if err != nil && done != nil {
		_ = b.ur.EventRelease(*done) // The caller learns of the first error.
	}
	return err
}

func (b *backend) CommandQueueSynchronize(queue CommandQueue, timeout uint64) error {
	if timeout >= endless {
		return b.ur.QueueFinish(queue)
	}
	if timeout == 0 {
		empty, err := info.Get(b.ur, queue, info.QueueEmpty)
		if err != nil {
			return err
		} else if !empty {
			return NotReady
		}
		return b.ur.QueueFinish(queue)
	}
	end, err := b.record(func(end *ur.Event) error { return b.ur.EnqueueEventsWait(queue, nil, end) })
	if err != nil {
		return err
	}
	defer end.drop()
	return b.await(end, timeout)
}
