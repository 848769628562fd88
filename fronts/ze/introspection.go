package ze

import "github.com/urmock/urmock/handles"

// The entry points that tell what an object was made with.

func (b *backend) CommandQueueGetOrdinal(queue CommandQueue) (uint32, error) {
	return b.descOf(queue).Ordinal, valid(b, queue)
}

func (b *backend) CommandQueueGetIndex(queue CommandQueue) (uint32, error) {
	return b.descOf(queue).Index, valid(b, queue)
}

// askList returns something that never changes in a list.
func askList[T any](b *backend, h CommandList, get func(*commandList) T) (answer T, err error) {
	list, err := find[commandList](b, h, handles.CommandList)
	if err != nil {
		return answer, err
	}
	return get(list), nil
}

func (b *backend) CommandListGetDeviceHandle(h CommandList) (Device, error) {
	return askList(b, h, func(list *commandList) Device { return list.device })
}

func (b *backend) CommandListGetContextHandle(h CommandList) (Context, error) {
	return askList(b, h, func(list *commandList) Context { return Context(list.Parent().Handle()) })
}

func (b *backend) CommandListGetOrdinal(h CommandList) (uint32, error) {
	return askList(b, h, func(list *commandList) uint32 { return list.group })
}

func (b *backend) CommandListIsImmediate(h CommandList) (bool, error) {
	return askList(b, h, func(list *commandList) bool { return list.queue != 0 })
}

func (b *backend) CommandListImmediateGetIndex(h CommandList) (uint32, error) {
	list, err := b.immediateList(h)
	if err != nil {
		return 0, err
	}
	return list.index, nil
}

func (b *backend) EventPoolGetContextHandle(h EventPool) (Context, error) {
	pool, err := find[eventPool](b, h, handles.EventPool)
	if err != nil {
		return 0, err
	}
	return Context(pool.Parent().Handle()), nil
}

func (b *backend) EventPoolGetFlags(h EventPool) (EventPoolFlags, error) {
	pool, err := find[eventPool](b, h, handles.EventPool)
	if err != nil {
		return 0, err
	}
	return pool.flags, nil
}

func (b *backend) EventGetEventPool(h Event) (EventPool, error) {
	_, s, err := b.ownEvent(h)
	if err != nil || s.pool.hidden {
		return 0, err
	}
	return EventPool(s.pool.Handle()), nil
}

func (b *backend) EventGetSignalScope(h Event) (uint32, error) {
	_, s, err := b.ownEvent(h)
	return s.Signal, err
}

func (b *backend) EventGetWaitScope(h Event) (uint32, error) {
	_, s, err := b.ownEvent(h)
	return s.Wait, err
}
