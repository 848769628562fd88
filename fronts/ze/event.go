package ze

import (
	"cmp"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type eventPool struct {
	handles.Object
	EventPoolDesc
	// events has the live event at each index that has one.
	events sync.Map
}

// slot is the place of an event in its pool.
type slot struct {
	pool  *eventPool
	index uint32
}

// vacate frees the slot if h has it. The zero slot is none.
func (s slot) vacate(h Event) {
	if s.pool != nil {
		s.pool.events.CompareAndDelete(s.index, h)
	}
}

func (b *backend) EventPoolCreate(context Context, desc *EventPoolDesc, devices []Device) (EventPool, error) {
	parent, err := handles.Lookup(b.ur.Handles, context)
	for _, d := range devices {
		err = cmp.Or(err, valid(b, d))
	}
	switch {
	case err != nil:
		return 0, err
	case desc.Flags >= EventPoolFlagKernelTimestamp<<1:
		return 0, ErrInvalidEnumeration
	case desc.Count == 0:
		return 0, ErrInvalidSize
	}
	pool := &eventPool{EventPoolDesc: *desc}
	return EventPool(b.add(&pool.Object, handles.EventPool, pool, parent)), nil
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
	case desc.Index >= pool.Count:
		return 0, ErrInvalidArgument
	}
	created, err := b.ur.PoolEventCreateExt(Context(pool.Parent().Handle()), pool.Handle())
	if err != nil {
		return 0, err
	}
	made := Event(created)
	b.locked(func() { b.slots[made] = slot{pool, desc.Index} })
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
	// An event that has outlived its pool is still released, so that it is not also reported
	// as a leak.
	_, _, misused := b.ownEvent(h)
	if err := b.ur.PoolEventReleaseExt(ur.PoolEvent(h)); err != nil {
		return err
	}
	b.locked(func() {
		b.slots[h].vacate(h)
		delete(b.slots, h)
	})
	return misused
}

// checkEvents refuses a command whose events its list cannot use.
func (b *backend) checkEvents(list *commandList, c *command) error {
	if c.event != 0 {
		if err := b.checkEvent(list, c.event); err != nil {
			return err
		}
	}
	for _, h := range c.waits {
		var err error
		if h.isUR() {
			err = valid(b, ur.Event(h))
		} else {
			err = b.checkEvent(list, h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *backend) checkEvent(list *commandList, h Event) error {
	e, pool, err := b.ownEvent(h)
	if err != nil {
		return err
	}
	return b.checkContext(misuse.Phrasef("appending to a command list"), e, pool.Parent(), list.Parent())
}

// ownEvent returns an event that Level Zero may signal and reset, and its pool.
func (b *backend) ownEvent(h Event) (*handles.Object, *eventPool, error) {
	if h.isUR() {
		return nil, nil, ErrInvalidSynchronizationObject
	}
	e, err := handles.Lookup(b.ur.Handles, ur.PoolEvent(h))
	if err != nil {
		return nil, nil, err
	}
	b.mu.Lock()
	pool := b.slots[h].pool
	b.mu.Unlock()
	switch {
	case pool == nil:
		return nil, nil, ErrInvalidArgument
	case pool.RefCount() == 0:
		b.report(finding.UseAfterFree, misuse.Phrasef("using an event"), "%v lies in %v, which was destroyed", e, pool)
		return nil, nil, ErrInvalidArgument
	}
	return e, pool, nil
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
	if _, _, err := b.ownEvent(h); err != nil {
		return signal{}, err
	}
	event, err := b.ur.PoolEventGetSignalExt(ur.PoolEvent(h), queue, blocks)
	if err != nil {
		return signal{}, err
	}
	return b.keep(event)
}

func (b *backend) EventHostSignal(h Event) error {
	if _, _, err := b.ownEvent(h); err != nil {
		return err
	}
	return b.ur.PoolEventSignalExt(ur.PoolEvent(h))
}

func (b *backend) EventHostReset(h Event) error {
	if _, _, err := b.ownEvent(h); err != nil {
		return err
	}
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

func (b *backend) EventQueryKernelTimestamp(h Event) (KernelTimestampResult, error) {
	if _, pool, err := b.ownEvent(h); err == nil && pool.Flags&EventPoolFlagKernelTimestamp == 0 {
		return KernelTimestampResult{}, ErrInvalidSynchronizationObject
	}
	s, err := b.signalFor(h, 0, false)
	if err != nil {
		return KernelTimestampResult{}, err
	}
	defer s.drop()
	q := b.inquiry()
	q.Err = b.poll(s)
	times := KernelTimestampData{
		KernelStart: front.Ask(q, s.event(), info.ProfilingCommandStart),
		KernelEnd:   front.Ask(q, s.event(), info.ProfilingCommandEnd),
	}
	return KernelTimestampResult{times, times}, q.Err
}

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
