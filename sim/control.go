package sim

import (
	"slices"
	"time"

	"github.com/urmock/urmock/internal/device/control"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
)

// trap acts on matching commands as they are enqueued. It holds them or, if it has no hold,
// makes them lose their device.
type trap struct {
	match func(Command) bool
	hold  *graph.Hold
}

// applyTraps applies the traps to c, and returns the holds that catch it.
func (c *command) applyTraps(traps []*trap) (holds []*graph.Hold) {
	described := c.describe()
	for _, t := range traps {
		switch {
		case t.match != nil && !t.match(described):
		case t.hold != nil:
			holds = append(holds, t.hold)
		default:
			c.fatal = true
		}
	}
	return holds
}

// Hold keeps commands from running. It adds nothing to happens-before, so it hides no race.
type Hold struct {
	hold   *graph.Hold
	remove func()
	// led are the matching holds on this machine's followers; see [friends.Lead].
	led subscribers[control.Hold[Command]]
}

// Hold holds each command enqueued from now on for which match, if not nil, is
// true. A wait that needs a held command blocks until another goroutine lets it go.
func (m *Machine) Hold(match func(Command) bool) *Hold {
	core := m.core()
	h, match := &Hold{hold: core.graph.NewHold()}, m.follow("Hold", match)
	h.remove = m.relay(core.traps.add(trap{match, h.hold}), func(c controls) func() {
		led := c.Hold(match)
		if led.Release != nil {
			h.led.add(led)
		}
		return led.Release
	})
	return h
}

// Held returns the commands being held, oldest first.
func (h *Hold) Held() []Command {
	held := describeAll(h.hold.Held())
	for _, led := range h.led.all() {
		held = append(held, led.Held()...)
	}
	return held
}

// Step lets the oldest held command go, and runs it if nothing else stops it. It
// reports whether there was one.
func (h *Hold) Step() bool {
	return h.hold.Step() || slices.ContainsFunc(h.led.all(), func(led *control.Hold[Command]) bool { return led.Step() })
}

// Release lets all the commands go and holds no more. Those that were already
// waited for or flushed run now.
func (h *Hold) Release() {
	h.remove()
	h.hold.Release()
}

// Blocked returns a channel that is closed once some call is blocked in a wait.
func (m *Machine) Blocked() <-chan struct{} { return m.core().graph.Blocked() }

// Step runs the queue's oldest command that nothing stops, and reports whether
// there was one. Unlike a wait, it orders nothing.
func (m *Machine) Step(h ur.Queue) (bool, error) {
	q, err := find(m, h, dummyQueue)
	return err == nil && q.stream.Step(call{what: label("Step")}), err
}

// Drain runs the queue's commands, and those they need, as far as it can without
// blocking. Unlike a wait, it orders nothing.
func (m *Machine) Drain(h ur.Queue) error {
	q, err := find(m, h, dummyQueue)
	if err == nil {
		q.stream.Drain()
	}
	return err
}

// Expires runs what an event needs, without blocking, and reports whether a wait of
// timeout virtual nanoseconds ends before the event does. If so, that time has passed.
// Unlike a wait, it orders nothing.
func (m *Machine) Expires(h ur.Event, timeout uint64) (bool, error) {
	e, err := find(m, h, dummyEvent)
	return err == nil && m.core().graph.Expires(&e.latest().Command, timeout), err
}

// Linger runs what an event needs. If that is stuck, it blocks until another goroutine
// unblocks it, but no longer than limit or the watchdog. Unlike a wait, it orders nothing.
func (m *Machine) Linger(h ur.Event, limit time.Duration) error {
	e, err := find(m, h, dummyEvent)
	if err == nil {
		m.core().graph.Linger(&e.latest().Command, limit)
	}
	return err
}

// EventAdvanceExt implements [ur.ExtensionAPI], by [Machine.Linger] and [Machine.Expires].
func (m *Machine) EventAdvanceExt(h ur.Event, timeout uint64) (expired bool, err error) {
	e, err := m.event(ur.FunctionEventAdvanceExt, h)
	if err != nil {
		return false, err
	}
	// A longer timeout would overflow the virtual clock.
	const longest = 1 << 56
	if timeout > longest {
		return false, ur.ErrInvalidValue.Because("a timeout of %d ns is too long", timeout)
	}
	if timeout > 0 {
		// Only another thread can unblock the command, and threads run in real time.
		m.core().graph.Linger(&e.latest().Command, time.Duration(timeout))
	}
	return m.core().graph.Expires(&e.latest().Command, timeout), nil
}

// SubscribeITT sends subscriber the annotations of kernels that run from now on. A kernel
// makes them if its program has the constant [itt.SpecConstantID] set.
func (m *Machine) SubscribeITT(subscriber itt.Subscriber) (stop func()) {
	return m.relay(m.core().itt.add(subscriber), func(c controls) func() { return c.SubscribeITT(subscriber) })
}

func (c *core) ittSubscriber() itt.Subscriber {
	all := c.itt.all()
	if len(all) == 0 {
		return nil
	}
	return func(e itt.Event) {
		for _, subscriber := range all {
			(*subscriber)(e)
		}
	}
}
