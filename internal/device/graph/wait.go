package graph

import (
	"cmp"
	"slices"
	"time"

	"github.com/urmock/urmock/internal/support/watchdog"
)

// Waiter stands for a call that may block.
type Waiter interface {
	// Blocking is called on the waiting goroutine before it first blocks, and
	// must not call the graph. What it returns ends up in a [Stall].
	Blocking() Waiter
}

// Stall describes a wait that can never end.
type Stall struct {
	Waiter Waiter
	// Awaited is a command that was waited for, and Cause the held command,
	// promise or running command that it is stuck behind. They may be the same,
	// and are nil if the wait was for the device alone.
	Awaited, Cause *Command
	// Running says that Cause is running.
	Running bool
}

type waiter struct {
	who Waiter
	// awaited returns a command that is still waited for, if there is one.
	awaited func() *Command
	wake    chan struct{}
	woken   bool
	// timed is set if the wait gives up after a timeout of the program's.
	timed bool
	// doomed is set once the wait has been reported as a deadlock.
	doomed bool
}

// Wait runs what the commands need and blocks until they are done, which the host
// then knows. It returns the first one's failure, or [ErrDeadlock].
func (g *Graph) Wait(who Waiter, commands ...*Command) error {
	g.mu.Lock()
	defer g.leave()
	for _, c := range commands {
		c.named = true
		g.want(c)
	}
	g.drive()
	if slices.ContainsFunc(commands, unfinished) {
		rest := slices.Clone(commands)
		err := g.await(who, func() *Command {
			for len(rest) > 0 && !unfinished(rest[0]) {
				rest = rest[1:]
			}
			if len(rest) == 0 {
				return nil
			}
			return rest[0]
		})
		if err != nil {
			return err
		}
	}
	var failure error
	for _, c := range commands {
		g.see(c)
		failure = cmp.Or(failure, c.err)
	}
	return failure
}

func unfinished(c *Command) bool { return c.state != Done }

// Run asks for the commands to run, and runs what it can of them without blocking.
// The host does not see them finish.
func (g *Graph) Run(commands []*Command) {
	g.mu.Lock()
	defer g.leave()
	for _, c := range commands {
		g.want(c)
	}
	g.drive()
}

// Expires runs what it can of c without blocking. If c is then done, and ends within timeout
// of the host's virtual time, it reports false. Otherwise it advances that time by timeout and
// reports true.
func (g *Graph) Expires(c *Command, timeout uint64) bool {
	g.mu.Lock()
	defer g.leave()
	g.want(c)
	g.drive()
	if c.state == Done && c.times.End <= g.now+timeout {
		return false
	}
	g.now += timeout
	return true
}

// Exclusively calls do while no task runs.
func (g *Graph) Exclusively(who Waiter, do func()) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.awaitDevice(who); err != nil {
		return err
	}
	g.exclusively(do)
	return nil
}

// exclusively calls do as if it were a task. None is running.
func (g *Graph) exclusively(do func()) {
	g.busy = true
	func() {
		defer func() {
			g.busy = false
			g.wake()
		}()
		g.unlocked(do)
	}()
	g.drive()
}

// await runs and blocks until awaited returns nil.
func (g *Graph) await(who Waiter, awaited func() *Command) error {
	for g.drive(); awaited() != nil; g.drive() {
		// A callback that was deferred by maxNesting may be what ends this wait.
		if len(g.due) > 0 {
			g.callBack()
			continue
		}
		if err := g.block(who, awaited); err != nil {
			return err
		}
	}
	return nil
}

func nothing() *Command { return nil }

func (g *Graph) awaitDevice(who Waiter) error {
	for g.busy {
		if err := g.block(who, nothing); err != nil {
			return err
		}
	}
	return nil
}

// block sleeps until something has changed, or fails if nothing will.
func (g *Graph) block(who Waiter, awaited func() *Command) error {
	w := &waiter{who: who.Blocking(), awaited: awaited, wake: make(chan struct{})}
	stuck := g.closed && (!g.busy || g.config.InTask())
	if !stuck {
		stuck = g.sleep(w)
	}
	if w.doomed {
		return ErrDeadlock
	}
	if !stuck {
		return nil
	}
	stall := g.stall(w)
	g.unlocked(func() { g.config.Deadlock(stall) })
	return ErrDeadlock
}

// sleep blocks w. It reports whether the watchdog expired with no running command that could
// still end the wait.
func (g *Graph) sleep(w *waiter) bool {
	g.park(w, nil)
	return !w.woken && (!g.busy || g.config.InTask())
}

// park releases the lock until a change wakes w, or until the timeout or the watchdog expires,
// and reports whether one of those expired. It also signals [Graph.Blocked].
func (g *Graph) park(w *waiter, timeout <-chan time.Time) (expired bool) {
	w.timed = timeout != nil
	g.waiters = append(g.waiters, w)
	if g.blocked != nil {
		close(g.blocked)
		g.blocked = nil
	}
	g.unlocked(func() { expired = !g.awaitWake(w, timeout) })
	g.waiters = slices.DeleteFunc(g.waiters, func(other *waiter) bool { return other == w })
	return expired
}

// awaitWake reports whether w was woken in time. The caller does not hold the lock.
func (g *Graph) awaitWake(w *waiter, timeout <-chan time.Time) bool {
	const recheck = time.Second
	limit := watchdog.Start(g.config.Watchdog)
	defer limit.Stop()
	for {
		select {
		case <-w.wake:
			return true
		case <-timeout:
			return false
		case <-limit.C:
			if g.config.HostCanAct == nil || !g.config.HostCanAct(g.countBlocked(w)) {
				return false
			}
			limit.Reset(recheck)
		}
	}
}

// countBlocked counts the waits that have no timeout, and w in any case, since it cannot
// unblock itself.
func (g *Graph) countBlocked(w *waiter) (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, other := range g.waiters {
		if other == w || !other.timed {
			n++
		}
	}
	return n
}

// wake makes every waiter check its condition again.
func (g *Graph) wake() {
	for _, w := range g.waiters {
		if !w.woken {
			w.woken = true
			close(w.wake)
		}
	}
}

func (g *Graph) stall(w *waiter) Stall {
	cause := w.awaited()
	for cause != nil {
		i := slices.IndexFunc(cause.needs, unfinished)
		if i < 0 {
			break
		}
		cause = cause.needs[i]
	}
	return Stall{Waiter: w.who, Awaited: w.awaited(), Cause: cause, Running: g.busy}
}

// Blocked returns a channel that is closed once some wait is blocked.
func (g *Graph) Blocked() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if slices.ContainsFunc(g.waiters, func(w *waiter) bool { return !w.woken }) {
		now := make(chan struct{})
		close(now)
		return now
	}
	if g.blocked == nil {
		g.blocked = make(chan struct{})
	}
	return g.blocked
}

// Close runs all that is ready, ends the waits that are still blocked as
// deadlocks, and then lets the held commands run too. From then on commands run
// at once, and a wait that would block fails instead.
func (g *Graph) Close(who Waiter) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.wantAll()
	for g.drive(); g.busy; g.drive() {
		if g.block(who, nothing) != nil {
			break
		}
	}
	g.closed = true
	var stalls []Stall
	for _, w := range g.waiters {
		if !w.doomed && w.awaited() != nil {
			w.doomed = true
			stalls = append(stalls, g.stall(w))
		}
	}
	g.wake()
	for _, stall := range stalls {
		g.unlocked(func() { g.config.Deadlock(stall) })
	}
	for _, h := range g.holds {
		h.release()
	}
	g.drive()
}
