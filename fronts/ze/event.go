package ze

import (
	"cmp"
	"errors"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

type eventPool struct {
	handles.Object
	flags EventPoolFlags
	count uint32
	// signallers has the kinds of list that may signal the pool's events if those are
	// counter-based, and is otherwise zero.
	signallers EventCounterBasedFlags
	// hidden marks the pool of an event that the program made without one.
	hidden bool
	// events has the live event at each index that has one.
	events sync.Map
}

// slot is the place of an event in its pool. An event that UR made has the zero slot.
type slot struct {
	pool *eventPool
	EventDesc
	// mark is a hold on the mark that a counter-based event stands for, or nil.
	mark *handles.Object
}

func (b *backend) slotOf(h Event) slot {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.slots[h]
}

func (s slot) isCounterBased() bool { return s.pool != nil && s.pool.signallers != 0 }

// vacate frees the slot if h has it.
func (s slot) vacate(h Event) {
	if s.pool != nil {
		s.pool.events.CompareAndDelete(s.Index, h)
	}
}

func (b *backend) EventPoolCreate(context Context, desc *EventPoolDesc, devices []Device) (EventPool, error) {
	pool := &eventPool{flags: desc.Flags, count: desc.Count}
	if counter := desc.CounterBased; counter != nil {
		if counter.Flags > listKinds {
			return 0, ErrInvalidEnumeration
		}
		pool.signallers = counter.Flags.signallers()
	}
	made, err := b.newPool(context, devices, pool)
	if err != nil {
		return 0, err
	}
	return EventPool(made.Handle()), nil
}

// newPool checks a pool, and gives it a handle.
func (b *backend) newPool(context Context, devices []Device, pool *eventPool) (*handles.Object, error) {
	parent, err := handles.Lookup(b.ur.Handles, context)
	for _, d := range devices {
		err = cmp.Or(err, valid(b, d))
	}
	switch {
	case err != nil:
		return nil, err
	case pool.flags >= EventPoolFlagKernelMappedTimestamp<<1:
		return nil, ErrInvalidEnumeration
	case pool.count == 0:
		return nil, ErrInvalidSize
	}
	b.add(&pool.Object, handles.EventPool, pool, parent)
	return &pool.Object, nil
}

func (b *backend) EventPoolDestroy(pool EventPool) error {
	b.retire("zeEventPoolDestroy", handles.Handle(pool))
	return b.ur.Handles.Release(handles.Handle(pool), handles.EventPool)
}

func (b *backend) EventCreate(h EventPool, desc *EventDesc) (Event, error) {
	const allScopes = 0x7
	pool, err := find[eventPool](b, h, handles.EventPool)
	switch {
	case err != nil:
		return 0, err
	case desc.Signal > allScopes || desc.Wait > allScopes:
		return 0, ErrInvalidEnumeration
	case desc.Index >= pool.count:
		return 0, ErrInvalidArgument
	}
	created, err := b.ur.PoolEventCreateExt(Context(pool.Parent().Handle()), pool.Handle())
	if err != nil {
		return 0, err
	}
	if pool.signallers != 0 {
		// A counter-based event is complete until a command is to signal it.
		if err := b.ur.PoolEventSignalExt(created); err != nil {
			return 0, errors.Join(err, b.ur.PoolEventReleaseExt(created))
		}
	}
	made := Event(created)
	b.locked(func() { b.slots[made] = slot{pool: pool, EventDesc: *desc} })
	other, taken := pool.events.LoadOrStore(desc.Index, made)
	if taken {
		// On a real device the two events would share one signal.
		b.report(finding.WrongHandle, misuse.Call("zeEventCreate"), "index %d of %v is already that of %v", desc.Index, pool.Handle(), handles.Handle(other.(Event)))
	}
	return made, nil
}

// isUR reports whether an event is one that UR made.
func (h Event) isUR() bool { return handles.Handle(h).Kind() == handles.Event }

func (b *backend) EventDestroy(h Event) error {
	if h.isUR() {
		return b.ur.EventRelease(ur.Event(h))
	}
	b.retire("zeEventDestroy", handles.Handle(h))
	if b.liesInPool(h) {
		_ = b.ur.PoolEventEndUseExt(ur.PoolEvent(h), false) // A back end that cannot tell gives no finding.
	}
	// An event that has outlived its pool is still released, so that it is not also reported
	// as a leak.
	_, _, misused := b.ownEvent(h)
	if err := b.ur.PoolEventReleaseExt(ur.PoolEvent(h)); err != nil {
		return err
	}
	b.setMark(h, nil)
	b.locked(func() {
		b.slots[h].vacate(h)
		delete(b.slots, h)
	})
	return misused
}

// checkEvents refuses a command whose events its list cannot use.
func (b *backend) checkEvents(list *commandList, c *command) error {
	if c.event != 0 {
		s, err := b.checkEvent(list, c.event)
		switch {
		case err != nil:
			return err
		case s.isCounterBased() && (c.resets || !list.maySignal(s.pool)):
			return ErrInvalidArgument
		}
	}
	for _, h := range c.waits {
		var err error
		if h.isUR() {
			err = valid(b, ur.Event(h))
		} else {
			_, err = b.checkEvent(list, h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *backend) checkEvent(list *commandList, h Event) (slot, error) {
	e, s, err := b.ownEvent(h)
	if err != nil {
		return slot{}, err
	}
	return s, b.checkContext(misuse.Phrasef("appending to a command list"), e, s.pool.Parent(), list.Parent())
}

// ownEvent returns an event that Level Zero made, and its slot.
func (b *backend) ownEvent(h Event) (*handles.Object, slot, error) {
	if h.isUR() {
		return nil, slot{}, ErrInvalidSynchronizationObject
	}
	e, err := handles.Lookup(b.ur.Handles, ur.PoolEvent(h))
	if err != nil {
		return nil, slot{}, err
	}
	s := b.slotOf(h)
	switch {
	case s.pool == nil:
		return nil, slot{}, ErrInvalidArgument
	case s.pool.RefCount() == 0 && !s.pool.hidden:
		b.report(finding.UseAfterFree, misuse.Phrasef("using an event"), "%v lies in %v, which was destroyed", e, s.pool)
		return nil, slot{}, ErrInvalidArgument
	}
	return e, s, nil
}

// signalFor returns a hold on the signal that a wait is for. The wait is on a queue or, if
// that is null, on the host.
func (b *backend) signalFor(h Event, queue CommandQueue, blocks bool) (signal, error) {
	if h.isUR() {
		o, err := handles.Lookup(b.ur.Handles, ur.Event(h))
		if s := (signal{o}).share(); s.exists() {
			return s, nil
		}
		return signal{}, cmp.Or[error](err, ErrInvalidArgument)
	}
	_, s, err := b.ownEvent(h)
	switch {
	case err != nil:
		return signal{}, err
	case s.mark != nil && s.mark.Hold():
		defer s.mark.Unhold()
		return b.signalOf(ur.PoolEvent(s.mark.Handle()), queue, blocks)
	}
	return b.signalOf(ur.PoolEvent(h), queue, blocks)
}

func (b *backend) signalOf(h ur.PoolEvent, queue CommandQueue, blocks bool) (signal, error) {
	event, err := b.ur.PoolEventGetSignalExt(h, queue, blocks)
	if err != nil {
		return signal{}, err
	}
	return b.keep(event)
}

// checkHostMayChange refuses an event that the host cannot signal or reset.
func (b *backend) checkHostMayChange(h Event) error {
	_, s, err := b.ownEvent(h)
	if s.isCounterBased() {
		return ErrUnsupportedFeature
	}
	return err
}

func (b *backend) EventHostSignal(h Event) error {
	if err := b.checkHostMayChange(h); err != nil {
		return err
	}
	return b.ur.PoolEventSignalExt(ur.PoolEvent(h))
}

func (b *backend) EventHostReset(h Event) error {
	if err := b.checkHostMayChange(h); err != nil {
		return err
	}
	_ = b.ur.PoolEventEndUseExt(ur.PoolEvent(h), true) // A back end that cannot tell gives no finding.
	return b.ur.PoolEventResetExt(ur.PoolEvent(h))
}

func (b *backend) EventHostSynchronize(h Event, timeout uint64) error {
	s, err := b.signalFor(h, 0, timeout > 0)
	if err != nil {
		return err
	}
	defer s.drop()
	return b.await(s, timeout)
}

func (b *backend) EventQueryStatus(h Event) error { return b.EventHostSynchronize(h, 0) }

// lendSignal is [Mock.URObject] for an event.
func (b *backend) lendSignal(h Event, owned bool) (handles.Handle, bool) {
	s, err := b.signalFor(h, 0, true)
	if err != nil {
		return 0, false
	}
	defer s.drop()
	e, _, err := b.ownEvent(h)
	if owned && err == nil && s.object.TryRetain() {
		// UR may destroy it at any time, and its index is then free.
		e.Pin()
		b.locked(func() { b.slots[h].vacate(h) })
	}
	return s.object.Handle(), true
}
