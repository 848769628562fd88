package ze

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// A counter-based event stands for the latest command that was appended with it as its signal,
// and is complete while there is none. It is never reset. A wait is for the command that the
// event stood for when the wait was appended, whatever becomes of the event afterwards.
//
// A command of a regular list runs at each execution of the list, so it has a pool event of its
// own, its mark, whose signal each execution replaces.

// EventCounterBasedFlags is ze_event_counter_based_flags_t.
type EventCounterBasedFlags uint32

// The first two say which kinds of list may signal the event. With neither, immediate ones may.
const (
	EventCounterBasedFlagImmediate EventCounterBasedFlags = 1 << iota
	EventCounterBasedFlagNonImmediate
	EventCounterBasedFlagHostVisible
	EventCounterBasedFlagIPC
	EventCounterBasedFlagDeviceTimestamp
	EventCounterBasedFlagHostTimestamp

	listKinds = EventCounterBasedFlagImmediate | EventCounterBasedFlagNonImmediate
)

// EventCounterBasedDesc is ze_event_counter_based_desc_t.
type EventCounterBasedDesc struct {
	Flags        EventCounterBasedFlags
	Signal, Wait uint32
}

// signallers returns the kinds of list that the flags let signal an event.
func (f EventCounterBasedFlags) signallers() EventCounterBasedFlags {
	return max(f&listKinds, EventCounterBasedFlagImmediate)
}

// EventCounterBasedCreate makes the event in a pool of its own, which the program never sees.
func (b *backend) EventCounterBasedCreate(context Context, device Device, desc *EventCounterBasedDesc) (Event, error) {
	const timestamps = EventCounterBasedFlagDeviceTimestamp | EventCounterBasedFlagHostTimestamp
	// The flag after these is for graphs, which are not covered.
	if desc.Flags >= EventCounterBasedFlagHostTimestamp<<2 {
		return 0, ErrInvalidEnumeration
	}
	pool, err := b.newPool(context, []Device{device}, &eventPool{
		flags: flagIf(desc.Flags&timestamps != 0, EventPoolFlagKernelTimestamp), count: 1, signallers: desc.Flags.signallers(), hidden: true,
	})
	if err != nil {
		return 0, err
	}
	defer pool.Release()
	return b.EventCreate(EventPool(pool.Handle()), &EventDesc{Signal: desc.Signal, Wait: desc.Wait})
}

// maySignal reports whether a list's commands may signal a pool's counter-based events. Only a
// list that runs its commands in order can count them.
func (list *commandList) maySignal(pool *eventPool) bool {
	kind := EventCounterBasedFlagNonImmediate
	if list.queue != 0 {
		kind = EventCounterBasedFlagImmediate
	}
	return list.inOrder && pool.signallers&kind != 0
}

// bindCounterEvents replaces the counter-based events of a command that a list is about to
// record by what they stand for now.
func (b *backend) bindCounterEvents(list *commandList, c *command) error {
	waits := c.waits
	c.waits = make([]Event, 0, len(waits))
	for _, h := range waits {
		if !b.slotOf(h).isCounterBased() {
			c.waits = append(c.waits, h)
			continue
		}
		source, err := b.sourceOf(h)
		if err != nil {
			return err
		}
		c.after = append(c.after, source)
	}
	if !b.slotOf(c.event).isCounterBased() {
		return nil
	}
	context := list.Parent().Handle()
	mark, err := b.ur.PoolEventCreateExt(Context(context), context)
	if err != nil {
		return err
	}
	c.mark, err = hold(b, mark)
	return err
}

// sourceOf returns a hold on what a counter-based event stands for: a mark, or a UR event.
func (b *backend) sourceOf(h Event) (*handles.Object, error) {
	if mark := b.slotOf(h).mark; mark != nil && mark.Hold() {
		return mark, nil
	}
	s, err := b.signalFor(h, 0, false)
	return s.object, err
}

// setMark makes a counter-based event stand for a recorded command or, with a nil mark, for the
// signal that the device has for it.
func (b *backend) setMark(h Event, mark *handles.Object) {
	var earlier *handles.Object
	b.locked(func() {
		s, lives := b.slots[h]
		if lives && (mark == nil || mark.Hold()) {
			earlier, s.mark = s.mark, mark
			b.slots[h] = s
		}
	})
	if earlier != nil {
		earlier.Unhold()
	}
}

// signalOfSource returns a hold on the signal of what [backend.sourceOf] has given.
func (b *backend) signalOfSource(source *handles.Object, queue CommandQueue) (signal, error) {
	if source.Handle().Kind() == handles.PoolEvent {
		return b.signalOf(ur.PoolEvent(source.Handle()), queue, true)
	}
	if s := (signal{source}).share(); s.exists() {
		return s, nil
	}
	return signal{}, ErrInvalidArgument // Another thread has reset the list.
}
