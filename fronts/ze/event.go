package ze

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type eventPool struct {
	handles.Object
	EventPoolDesc
	// places has the live event at each index that has one.
	places sync.Map
}

// event can be signaled and reset many times, and a UR event only once. So its life is
// a series of periods, each with a UR event of its own.
type event struct {
	handles.Object
	backend *backend
	context Context
	pool    *eventPool
	index   uint32
	// periods starts with the present one. Each but the last ends in a reset that a
	// queue has been given.
	periods []period
}

// period is the time from one reset of an event to the next.
type period struct {
	// signal is none until something signals the event or waits for it.
	signal signal
	// promised marks a signal that was made for a wait, and that nothing is yet due to complete.
	promised bool
	// awaited marks a promise that a command or a blocked call depends on.
	awaited bool
	// again is the latest signal that found the event signaled. If it is stuck when
	// another queue is given a reset, it belongs to the next period.
	again   signal
	againOn CommandQueue

	reset   signal
	resetOn CommandQueue
}

func (p *period) drop() {
	p.signal.drop()
	p.again.drop()
	p.reset.drop()
}

func (e *event) Finalize() {
	e.pool.places.CompareAndDelete(e.index, e)
	// Another thread may still be using the event, against the rules.
	var periods []period
	e.backend.locked(func() { periods, e.periods = e.periods, make([]period, 1) })
	for _, p := range periods {
		p.drop()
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
	e := &event{backend: b, context: Context(pool.Parent().Handle()), pool: pool, index: desc.Index, periods: make([]period, 1)}
	made := Event(b.add(&e.Object, handles.PoolEvent, e, &pool.Object))
	if other, taken := pool.places.LoadOrStore(desc.Index, e); taken {
		// On a device the two would be one signal.
		b.report(finding.WrongHandle, "zeEventCreate", "index %d of %v is already that of %v", desc.Index, h, other.(*event).Handle())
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
	_, err := b.ownEvent(h)
	// An event that has outlived its pool is no leak as well.
	return cmp.Or(b.ur.Handles.Release(handles.Handle(h), handles.PoolEvent), err)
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
	e, err := b.ownEvent(h)
	if err != nil {
		return err
	}
	return b.checkContext("appending to a command list", &e.Object, e.pool.Parent(), list.Parent())
}

// ownEvent returns an event that Level Zero may signal and reset.
func (b *backend) ownEvent(h Event) (*event, error) {
	if h.isUR() {
		return nil, ErrInvalidSynchronizationObject
	}
	e, err := find[event](b, h, handles.PoolEvent)
	if err == nil && e.pool.RefCount() == 0 {
		b.report(finding.UseAfterFree, "using an event", "%v lies in %v, which was destroyed", h, e.pool)
		return nil, ErrInvalidArgument
	}
	return e, err
}

// advance drops the periods whose reset the device can get through by now. One that
// ends on the queue except is left, as running it would serve nothing.
func (b *backend) advance(e *event, except CommandQueue) {
	for {
		var reset signal
		b.locked(func() {
			if e.periods[0].resetOn != except {
				reset = e.periods[0].reset.share()
			}
		})
		over := reset.exists() && b.catchUp(reset)
		reset.drop()
		if !over {
			return
		}
		b.locked(func() { b.prune(e) })
	}
}

// prune drops the periods that are over. The lock is held.
func (b *backend) prune(e *event) {
	for len(e.periods) > 1 && b.hasEnded(e.periods[0].reset) {
		// A wait that has begun goes on through a reset.
		if over, next := &e.periods[0], &e.periods[1]; over.promised && !next.signal.exists() {
			next.signal, next.promised, next.awaited = over.signal.share(), true, over.awaited
		}
		e.periods[0].drop()
		e.periods = e.periods[1:]
	}
}

// seenBy returns the periods from the one that a queue's next command falls in, which
// comes after the queue's own resets. The null queue is the host.
func (e *event) seenBy(queue CommandQueue) []period {
	at := len(e.periods) - 1
	for at > 0 && e.periods[at-1].resetOn != queue {
		at--
	}
	return e.periods[at:]
}

// signalFor returns a share of the signal that a wait is for, which is on a queue or,
// if that is null, on the host. A wait that comes before the signal gets a promise,
// which only has to be kept if the wait blocks.
func (b *backend) signalFor(h Event, queue CommandQueue, blocks bool) (signal, error) {
	if h.isUR() {
		o, err := handles.Lookup(b.ur.Handles, ur.Event(h))
		if s := (signal{o}).share(); s.exists() {
			return s, nil
		}
		return signal{}, cmp.Or[error](err, ErrInvalidArgument)
	}
	e, err := b.ownEvent(h)
	if err != nil {
		return signal{}, err
	}
	b.advance(e, queue)
	b.mu.Lock()
	defer b.mu.Unlock()
	p := &e.seenBy(queue)[0]
	if !p.signal.exists() {
		promise, err := b.ur.Sim.NewEvent(e.context)
		if err == nil {
			p.signal, err = b.keep(promise)
		}
		if p.promised = err == nil; err != nil {
			return signal{}, ErrInvalidArgument
		}
	}
	p.awaited = p.promised && (p.awaited || blocks)
	return p.signal.share(), nil
}

// signalBy has a command, whose signal it takes, signal an event. An event that is
// signaled already stays so, and its waits do not wait for the command.
func (b *backend) signalBy(e *event, queue CommandQueue, command signal) error {
	var promise signal
	var awaited bool
	if b.locked(func() { awaited = e.periods[0].awaited }); awaited {
		b.advance(e, 0)
	}
	b.locked(func() {
		// A reset that waits for this very signal comes after it.
		periods := e.seenBy(queue)
		p := &periods[len(periods)-1]
		if i := slices.IndexFunc(periods, func(p period) bool { return p.awaited }); i >= 0 {
			p = &periods[i]
		}
		switch {
		case p.awaited:
			promise = p.signal
		case p.promised:
			p.signal.drop()
		case p.signal.exists():
			p.again.drop()
			p.again, p.againOn = command.share(), queue
			return
		}
		p.signal, p.promised, p.awaited = command.share(), false, false
	})
	defer command.drop()
	if !promise.exists() {
		return nil
	}
	defer promise.drop()
	return b.ur.Sim.CompleteEventAfter(promise.event(), command.event(), ur.ErrDeviceLost)
}

// stuckSignal takes the repeated signal of an event, if that cannot have run before a
// reset by the queue, or by the host.
func (b *backend) stuckSignal(e *event, queue CommandQueue) (again signal) {
	var on CommandQueue
	b.locked(func() {
		last := &e.periods[len(e.periods)-1]
		again, on, last.again = last.again, last.againOn, signal{}
	})
	if again.exists() && on != queue && !b.catchUp(again) {
		return again
	}
	again.drop()
	return signal{}
}

// resetBy has a command of a queue, whose signal it takes, reset an event.
func (b *backend) resetBy(e *event, queue CommandQueue, command signal) {
	next := period{signal: b.stuckSignal(e, queue)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.prune(e)
	last := &e.periods[len(e.periods)-1]
	if !last.signal.exists() {
		// There is nothing to undo.
		command.drop()
		last.signal = next.signal
		return
	}
	last.reset, last.resetOn = command, queue
	e.periods = append(e.periods, next)
}

func (b *backend) EventHostSignal(h Event) error {
	e, err := b.ownEvent(h)
	if err != nil {
		return err
	}
	s, err := b.signalFor(h, 0, false)
	if err != nil {
		return err
	}
	defer s.drop()
	b.locked(func() {
		if i := slices.IndexFunc(e.periods, func(p period) bool { return p.signal == s }); i >= 0 {
			e.periods[i].promised, e.periods[i].awaited = false, false
		}
	})
	// The event is signaled already, or a command is due to do that.
	if err := b.ur.Sim.CompleteEvent(s.event()); !errors.Is(err, ur.ErrInvalidOperation) && !errors.Is(err, ur.ErrInvalidEvent) {
		return err
	}
	return nil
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

// EventHostReset leaves a signal that is still to come.
func (b *backend) EventHostReset(h Event) error {
	e, err := b.ownEvent(h)
	if err != nil {
		return err
	}
	b.advance(e, 0)
	var s signal
	b.locked(func() { s = e.periods[0].signal.share() })
	defer s.drop()
	if s.exists() && b.catchUp(s) {
		next := b.stuckSignal(e, 0)
		b.locked(func() {
			if p := &e.periods[0]; p.signal == s {
				p.signal, next = next, p.signal
			}
		})
		next.drop()
	}
	return nil
}

func (b *backend) EventQueryKernelTimestamp(h Event) (KernelTimestampResult, error) {
	if e, err := b.ownEvent(h); err == nil && e.pool.Flags&EventPoolFlagKernelTimestamp == 0 {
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
	if e, err := b.ownEvent(h); owned && err == nil && s.object.TryRetain() {
		// UR may destroy it at any time, and its index is then free.
		e.Pin()
		e.pool.places.CompareAndDelete(e.index, e)
	}
	return s.object.Handle(), true
}
