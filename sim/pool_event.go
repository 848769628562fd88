package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// poolEvent can be signaled and reset many times, and a UR event completes only once. So
// its life is a series of periods, each with a UR event of its own: its signal.
type poolEvent struct {
	object
	context *context

	// mu guards periods and waits. It is never held while a command runs.
	mu sync.Mutex
	// periods starts with the present one. Each but the last ends in a reset that a
	// queue has been given.
	periods []period
	// waits has the latest wait of each queue since the host last reset the event.
	waits []poolWait
}

// period is the time from one reset of an event to the next. It holds each of its events.
type period struct {
	// signal is nil until something signals the event or waits for it.
	signal *event
	// promised marks a signal that was made for a wait, and that nothing is yet due to complete.
	promised bool
	// awaited marks a promise that a command or a blocked call depends on.
	awaited bool
	// again is the latest signal that found the event signaled. If it is stuck when
	// another queue is given a reset, it belongs to the next period.
	again   *event
	againOn ur.Queue

	reset   *event
	resetOn ur.Queue
}

// share returns e with one more hold, which the caller must drop. It returns nil if e is nil or dead.
func (e *event) share() *event {
	if e == nil || !e.Hold() {
		return nil
	}
	return e
}

func (e *event) drop() {
	if e != nil {
		e.Unhold()
	}
}

// hasEnded reports whether the event's command has run or failed. The host does not see it.
func (e *event) hasEnded() bool {
	status := eventStatus(e.command.machine.core().graph.Peek(&e.command.Command))
	return status == ur.EventStatusComplete || status == ur.EventStatusError
}

// catchUp runs what it can of the event's command, as a device would have by now, and
// reports whether that has ended.
func (e *event) catchUp() bool {
	e.command.machine.core().graph.Expires(&e.command.Command, 0)
	return e.hasEnded()
}

func (p *period) drop() {
	p.signal.drop()
	p.again.drop()
	p.reset.drop()
}

func (e *poolEvent) locked(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
}

func (e *poolEvent) Finalize() {
	// Another thread may still be using the event, against the rules.
	var periods []period
	e.locked(func() { periods, e.periods = e.periods, make([]period, 1) })
	for _, p := range periods {
		p.drop()
	}
	e.object.Finalize()
}

func (m *Machine) poolEvent(fn ur.Function, h ur.PoolEvent) (*poolEvent, error) {
	return lookup(m, fn, h, func(m *Machine, o *handles.Object) *poolEvent {
		return &poolEvent{context: parentOr(m, o, handles.Context, dummyContext), periods: make([]period, 1)}
	})
}

// PoolEventCreateExt implements [ur.ExtensionAPI]. Without a pool, the event keeps its context alive.
func (m *Machine) PoolEventCreateExt(h ur.Context, pool ur.Object) (ur.PoolEvent, error) {
	const fn = ur.FunctionPoolEventCreateExt
	c, err := m.context(fn, h)
	if err != nil {
		return 0, err
	}
	parent := c.Object
	if pool != 0 {
		parent, err = m.table.Lookup(pool, pool.Kind())
	}
	if err != nil {
		return 0, m.refuse(fn, err)
	}
	e := &poolEvent{context: c, periods: make([]period, 1)}
	return ur.PoolEvent(m.addAt(m.table.Here(), handles.PoolEvent, e, parent)), nil
}

// PoolEventReleaseExt implements [ur.ExtensionAPI].
func (m *Machine) PoolEventReleaseExt(h ur.PoolEvent) error {
	return release(m, ur.FunctionPoolEventReleaseExt, h)
}

// advance drops the periods whose reset the device can get through by now. One that
// ends on the queue except is left, as running it would serve nothing.
func (e *poolEvent) advance(except ur.Queue) {
	for {
		var reset *event
		e.locked(func() {
			if e.periods[0].resetOn != except {
				reset = e.periods[0].reset.share()
			}
		})
		over := reset != nil && reset.catchUp()
		reset.drop()
		if !over {
			return
		}
		e.locked(e.prune)
	}
}

// prune drops the periods that are over. The lock is held.
func (e *poolEvent) prune() {
	for len(e.periods) > 1 && e.periods[0].reset.hasEnded() {
		// A wait that has begun goes on through a reset.
		over, next := &e.periods[0], &e.periods[1]
		if over.promised && next.signal == nil {
			next.signal, next.promised, next.awaited = over.signal.share(), true, over.awaited
		}
		over.drop()
		e.periods = e.periods[1:]
	}
}

// seenBy returns the periods from the one that a queue's next command falls in, which
// comes after the queue's own resets. The null queue is the host.
func (e *poolEvent) seenBy(queue ur.Queue) []period {
	at := len(e.periods) - 1
	for at > 0 && e.periods[at-1].resetOn != queue {
		at--
	}
	return e.periods[at:]
}

// signalFor returns a hold on the signal that a wait is for, which is on a queue or,
// if that is null, on the host. A wait that comes before the signal gets a promise,
// which only has to be kept if the wait blocks.
func (m *Machine) signalFor(e *poolEvent, queue ur.Queue, blocks bool) (*event, error) {
	e.advance(queue)
	e.mu.Lock()
	defer e.mu.Unlock()
	p := &e.seenBy(queue)[0]
	if p.signal == nil {
		if !e.context.Hold() {
			return nil, ur.ErrInvalidContext.Because("the context of %v is gone", e)
		}
		defer e.context.Unhold()
		// The period's hold takes the place of the reference, so the promise is no leak.
		promise := m.newUserEvent(e.context)
		p.signal, p.promised = promise.share(), true
		promise.Release()
	}
	if p.again != nil {
		p.again.command.unreset.Store(uint64(e.Handle()))
	}
	p.awaited = p.promised && (p.awaited || blocks)
	return p.signal.share(), nil
}

// PoolEventGetSignalExt implements [ur.ExtensionAPI].
func (m *Machine) PoolEventGetSignalExt(h ur.PoolEvent, queue ur.Queue, blocks bool) (ur.Event, error) {
	e, err := m.poolEvent(ur.FunctionPoolEventGetSignalExt, h)
	if err != nil {
		return 0, err
	}
	signal, err := m.signalFor(e, queue, blocks)
	if err != nil {
		return 0, err
	}
	defer signal.drop()
	signal.Lend()
	signal.TryRetain()
	return signal.handle(), nil
}

// PoolEventSignalExt implements [ur.ExtensionAPI].
func (m *Machine) PoolEventSignalExt(h ur.PoolEvent) error {
	e, err := m.poolEvent(ur.FunctionPoolEventSignalExt, h)
	if err != nil {
		return err
	}
	signal, err := m.signalFor(e, 0, false)
	if err != nil {
		return err
	}
	defer signal.drop()
	e.locked(func() {
		if i := slices.IndexFunc(e.periods, func(p period) bool { return p.signal == signal }); i >= 0 {
			e.periods[i].promised, e.periods[i].awaited = false, false
		}
	})
	// A signal that has a queue is left to its command.
	if signal.command.queue == nil {
		m.core().graph.Fulfil(&signal.command.Command, nil)
	}
	return nil
}

// poolEventAndCommand looks up a pool event, and the event of the command that acts on it.
func (m *Machine) poolEventAndCommand(fn ur.Function, h ur.PoolEvent, command ur.Event) (*poolEvent, *event, error) {
	e, err := m.poolEvent(fn, h)
	if err != nil {
		return nil, nil, err
	}
	done, err := m.event(fn, command)
	return e, done, err
}

// PoolEventSignalAfterExt implements [ur.ExtensionAPI]. An event that is signaled
// already stays so, and its waits do not wait for the command.
func (m *Machine) PoolEventSignalAfterExt(h ur.PoolEvent, queue ur.Queue, command ur.Event) error {
	e, done, err := m.poolEventAndCommand(ur.FunctionPoolEventSignalAfterExt, h, command)
	if err != nil {
		return err
	}
	var awaited bool
	e.locked(func() { awaited = e.periods[0].awaited })
	if awaited {
		e.advance(0)
	}
	promise := e.addSignal(queue, done)
	if promise != nil {
		defer promise.drop()
		m.core().graph.Relay(&promise.command.Command, &done.command.Command, ur.ErrDeviceLost)
	}
	return nil
}

// addSignal gives a queue's signal to the period that it falls in. It returns a hold on
// the promise that the signal must keep, or nil.
func (e *poolEvent) addSignal(queue ur.Queue, done *event) (promise *event) {
	e.mu.Lock()
	defer e.mu.Unlock()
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
	case p.signal != nil:
		p.again.drop()
		p.again, p.againOn = done.share(), queue
		return nil
	}
	p.signal, p.promised, p.awaited = done.share(), false, false
	return promise
}

// takeStuckSignal takes the repeated signal of an event, if that cannot have run before a
// reset by the queue, or by the host.
func (e *poolEvent) takeStuckSignal(queue ur.Queue) (again *event) {
	var on ur.Queue
	e.locked(func() {
		last := &e.periods[len(e.periods)-1]
		again, on, last.again = last.again, last.againOn, nil
	})
	if again != nil && on != queue && !again.catchUp() {
		return again
	}
	again.drop()
	return nil
}

// PoolEventResetAfterExt implements [ur.ExtensionAPI].
func (m *Machine) PoolEventResetAfterExt(h ur.PoolEvent, queue ur.Queue, command ur.Event) error {
	e, done, err := m.poolEventAndCommand(ur.FunctionPoolEventResetAfterExt, h, command)
	if err != nil {
		return err
	}
	reset := done.share()
	if reset == nil {
		return ur.ErrInvalidEvent
	}
	next := period{signal: e.takeStuckSignal(queue)}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.prune()
	last := &e.periods[len(e.periods)-1]
	if last.signal == nil {
		// There is nothing to undo.
		reset.drop()
		last.signal = next.signal
		return nil
	}
	last.reset, last.resetOn = reset, queue
	e.periods = append(e.periods, next)
	return nil
}

// PoolEventResetExt implements [ur.ExtensionAPI].
func (m *Machine) PoolEventResetExt(h ur.PoolEvent) error {
	e, err := m.poolEvent(ur.FunctionPoolEventResetExt, h)
	if err != nil {
		return err
	}
	e.advance(0)
	var signal *event
	e.locked(func() { signal = e.periods[0].signal.share() })
	defer signal.drop()
	if signal == nil || !signal.catchUp() {
		return nil
	}
	next := e.takeStuckSignal(0)
	e.locked(func() {
		if p := &e.periods[0]; p.signal == signal {
			p.signal, next = next, p.signal
			p.promised, p.awaited = false, false // A promise may have ended by failing.
		}
	})
	next.drop()
	return nil
}

// PoolEventReplaceSignalExt implements [ur.ExtensionAPI]. A wait that has found no signal
// yet is for this one.
func (m *Machine) PoolEventReplaceSignalExt(h ur.PoolEvent, command ur.Event) error {
	e, done, err := m.poolEventAndCommand(ur.FunctionPoolEventReplaceSignalExt, h, command)
	if err != nil {
		return err
	}
	var earlier []period
	e.locked(func() { earlier, e.periods = e.periods, []period{{signal: done.share()}} })
	for _, p := range earlier {
		if p.awaited {
			m.core().graph.Relay(&p.signal.command.Command, &done.command.Command, ur.ErrDeviceLost)
		}
		p.drop()
	}
	return nil
}
