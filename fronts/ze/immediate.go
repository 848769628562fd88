package ze

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// immediateList returns a list that submits its commands as they are appended.
func (b *backend) immediateList(h CommandList) (*commandList, error) {
	list, err := find[commandList](b, h, handles.CommandList)
	if err == nil && list.queue == 0 {
		return nil, ErrInvalidArgument
	}
	return list, err
}

func (b *backend) CommandListHostSynchronize(h CommandList, timeout uint64) error {
	list, err := b.immediateList(h)
	if err != nil {
		return err
	}
	return b.CommandQueueSynchronize(list.queue, timeout)
}

func (b *backend) CommandListImmediateAppendCommandListsExp(h CommandList, lists []CommandList, signal Event, waits []Event) error {
	list, err := b.immediateList(h)
	if err != nil {
		return err
	}
	recorded, err := b.commandsFor("zeCommandListImmediateAppendCommandListsExp", list.queue, list.group, lists)
	if err != nil {
		return err
	}
	enqueue := func(queue ur.Queue, waits []ur.Event, done *ur.Event) error {
		if len(waits) > 0 {
			if err := b.ur.EnqueueEventsWaitWithBarrier(queue, waits, nil); err != nil {
				return err
			}
		}
		return b.submitLists(queue, recorded, done)
	}
	return b.append(h, command{enqueue: enqueue, waits: waits, event: signal, barrier: true})
}
