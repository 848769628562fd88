package ze

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// newQueue makes the UR queue behind a command queue or an immediate list.
func (b *backend) newQueue(context Context, device Device, desc *CommandQueueDesc, inOrder bool) (ur.Queue, error) {
	const allFlags, highestPriority = 0x7, 2
	if desc.Flags > allFlags || desc.Mode > CommandQueueModeAsynchronous || desc.Priority > highestPriority {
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

// descOf returns what a queue was made with. One that UR made has the zero descriptor.
func (b *backend) descOf(queue CommandQueue) CommandQueueDesc {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.queues[queue]
}

func (b *backend) CommandQueueExecuteCommandLists(queue CommandQueue, lists []CommandList, fence Fence) error {
	desc := b.descOf(queue)
	recorded, err := b.commandsFor("zeCommandQueueExecuteCommandLists", queue, desc.Ordinal, lists)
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
		for i := range recorded {
			recorded[i].fence = fence
		}
	}
	end, err := b.record(func(end *ur.Event) error { return b.submitLists(queue, recorded, end) })
	if err != nil {
		return err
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
