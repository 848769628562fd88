package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// The host's reset of a pool event races with a command that may signal the event at any moment, as
// either may come last. It also races with one that may not have noticed the signal yet, which would
// then wait for ever. A command that is stuck comes after the reset, and so is no race. To
// destroy the event under any of them is a use after free.

// poolWait is a queue's wait for a pool event. The host knows that it is over once it has seen
// either command finish. They are the same if the one that waits is a barrier.
type poolWait struct{ waiter, barrier *command }

// PoolEventNoteWaitExt implements [ur.ExtensionAPI].
func (m *Machine) PoolEventNoteWaitExt(h ur.PoolEvent, command, barrier ur.Event) error {
	const fn = ur.FunctionPoolEventNoteWaitExt
	e, waiter, err := m.poolEventAndCommand(fn, h, command)
	holder := waiter
	if err == nil && barrier != 0 {
		holder, err = m.event(fn, barrier)
	}
	if err != nil {
		return err
	}
	// A queue starts its commands in order, so the latest wait stands for the earlier ones.
	isOlder := func(w poolWait) bool { return w.waiter.queue == waiter.command.queue || w.isOver() }
	e.locked(func() {
		e.waits = append(slices.DeleteFunc(e.waits, isOlder), poolWait{waiter.command, holder.command})
	})
	return nil
}

// isOver also holds for a kernel that may have told the host that it has started.
func (w poolWait) isOver() bool {
	return w.waiter.IsOver() || w.barrier.IsOver() || w.waiter.talkedToHost()
}

// PoolEventEndUseExt implements [ur.ExtensionAPI]. It leaves a bad handle for the next call to report.
func (m *Machine) PoolEventEndUseExt(h ur.PoolEvent, resets bool) error {
	if m.table.Peek(ur.Object(h), h.Kind()) == nil {
		return nil
	}
	e, err := m.poolEvent(ur.FunctionPoolEventEndUseExt, h)
	if err != nil {
		return err
	}
	var signallers []*command
	var waits []poolWait
	e.locked(func() {
		for _, p := range e.periods {
			for _, signal := range [...]*event{p.signal, p.again} {
				if signal != nil && signal.command.queue != nil {
					signallers = append(signallers, signal.command)
				}
			}
		}
		waits, e.waits = e.waits, nil
	})
	for _, c := range signallers {
		if !c.IsOver() && c.mayUseEvent(resets) {
			c.reportEventsEnd(e, resets, "signals")
			return nil
		}
	}
	for _, w := range waits {
		if !w.isOver() && w.barrier.mayUseEvent(resets) {
			w.waiter.reportEventsEnd(e, resets, "waits for")
			return nil
		}
	}
	// Those that are stuck may yet race with another reset.
	waits = slices.DeleteFunc(waits, poolWait.isOver)
	e.locked(func() { e.waits = append(e.waits, waits...) })
	return nil
}

// mayUseEvent reports whether a command has not failed and, if asked, could have run by now. It runs
// nothing.
func (c *command) mayUseEvent(byNow bool) bool {
	if c.machine.core().graph.Peek(&c.Command).Err != nil {
		return false
	}
	_, free := c.ancestry(false)
	return free || !byNow
}

func (c *command) reportEventsEnd(e *poolEvent, resets bool, does string) {
	m, kind, host := c.machine, finding.UseAfterFree, "destroys"
	if resets {
		kind, host = finding.DataRace, "resets"
	}
	m.core().forgetUses() // One missing wait gets one report, however many events are ended after it.
	message := misuse.Phrasef("the host %s %v, which %v %s, before it has waited for that", host, e, c, does)
	m.config.Report(message.Finding(kind, slices.Concat(misuse.At(nil, "the host does so", m.table.Here()), c.notes())))
}
