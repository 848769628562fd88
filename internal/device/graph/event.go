package graph

import "slices"

// watcher is a callback that is due once its command reaches a state.
type watcher struct {
	state    State
	callback func()
}

// notify queues the callbacks for the state that c has reached.
func (g *Graph) notify(c *Command) {
	if c.watchers == nil {
		return
	}
	var later []watcher
	for _, w := range c.watchers {
		if w.state <= c.state {
			g.due = append(g.due, w.callback)
		} else {
			later = append(later, w)
		}
	}
	c.watchers = later
}

// Watch arranges for callback to be called once, when c has reached a state, and flushes the
// graph. A callback for Done counts as the host seeing c finish.
func (g *Graph) Watch(c *Command, state State, callback func()) {
	g.mu.Lock()
	defer g.leave()
	c.named = true
	c.watchers = append(c.watchers, watcher{state, func() {
		if state == Done {
			g.mu.Lock()
			g.see(c)
			g.leave()
		}
		callback()
	}})
	g.wantAll()
	g.notify(c)
	g.drive()
}

// Then arranges for callback to be called once c is done. It changes neither when commands run
// nor what the host has seen.
func (g *Graph) Then(c *Command, callback func()) {
	g.mu.Lock()
	defer g.leave()
	c.watchers = append(c.watchers, watcher{Done, callback})
	g.notify(c)
	g.drive()
}

// Defer is [Graph.Then] for the task of c to call. It runs nothing.
func (g *Graph) Defer(c *Command, callback func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c.watchers = append(c.watchers, watcher{Done, callback})
}

// SeeDone records that the host has seen finish those of the commands that have.
func (g *Graph) SeeDone(commands []*Command) {
	g.mu.Lock()
	defer g.leave()
	for _, c := range commands {
		if c.state == Done {
			g.see(c)
		}
	}
}

// KnownToFail reports whether the host has seen one of the commands fail.
func (g *Graph) KnownToFail(commands []*Command) bool {
	if !g.anyFailed.Load() {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(commands, func(c *Command) bool { return c.err != nil && g.host.Covers(c) })
}

// Unseen reports whether the host has yet to see c finish.
func (g *Graph) Unseen(c *Command) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.host.Covers(c)
}

// Observe arranges for observer to be called when each command submitted from now on is done,
// with the IDs of the commands that it directly waited for. It changes neither when commands
// run nor what the host has seen. A nil observer ends this.
func (g *Graph) Observe(observer func(c *Command, after []uint64)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.observer = observer
}

// Status is a command's state and, once that is Done, its outcome.
type Status struct {
	State State
	Err   error
	Times Times
}

func (c *Command) status() Status {
	if c.state != Done {
		return Status{State: c.state, Times: Times{Queued: c.times.Queued}}
	}
	return Status{Done, c.err, c.times}
}

// Start returns the time from which a command that is running could run.
func (g *Graph) Start(c *Command) uint64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return c.times.Start
}

// Peek returns c's status, and has no effect.
func (g *Graph) Peek(c *Command) Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	return c.status()
}

// Poll returns c's status to the host. Every poll but a command's first flushes
// the graph.
func (g *Graph) Poll(c *Command) Status {
	g.mu.Lock()
	defer g.leave()
	if c.polled {
		g.wantAll()
		g.drive()
	}
	c.polled = true
	if c.state == Done {
		g.see(c)
	}
	return c.status()
}

// Promise turns c, a zero Command, into a promise: a command that is in no queue and is done
// when [Graph.Fulfil] is called. Its task is never run.
func (g *Graph) Promise(c *Command, task Task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.promise(c, task)
}

// AddDone turns c, a zero Command, into a promise that is fulfilled already. It runs nothing, not
// even a callback, so the caller may hold a lock.
func (g *Graph) AddDone(c *Command, task Task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.promise(c, task)
	g.fulfil(c, nil)
}

func (g *Graph) promise(c *Command, task Task) {
	if g.promises == nil {
		g.promises = g.newQueue(false)
	}
	g.promises.adopt(c, task)
	c.chain = g.promises.spareChain(c)
	c.chain.tail, c.state = c.id, Submitted
}

// Fulfil completes a promise, as a failure if err is not nil. Its dependents happen after all
// that the host has seen. It reports false if c is not an open promise.
func (g *Graph) Fulfil(c *Command, err error) bool {
	g.mu.Lock()
	defer g.leave()
	if c.queue != g.promises || c.state == Done {
		return false
	}
	g.fulfil(c, err)
	g.drive()
	return true
}

func (g *Graph) fulfil(c *Command, err error) {
	c.err, c.times.Start, c.times.End = err, g.now, g.now
	g.see(c)
	c.horizon = g.host
	g.settle(c)
}

// Relay completes the promise c, if it is still open, when source is done. If source fails, c
// fails with failure. The dependents of c happen after source, but the host does not see
// source finish. Relay flushes the graph, since a wait for the promise would not ask for
// source to run.
func (g *Graph) Relay(c, source *Command, failure error) {
	g.mu.Lock()
	defer g.leave()
	source.named = true
	source.watchers = append(source.watchers, watcher{Done, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if c.state == Done {
			return
		}
		if source.err != nil {
			c.err = failure
		}
		c.times.Start, c.times.End = source.times.End, source.times.End
		if source.horizon.age > c.horizon.age {
			c.horizon = source.horizon
		}
		c.extendPast(source.closed())
		g.settle(c)
	}})
	g.wantAll()
	g.notify(source)
	g.drive()
}

// Ordered reports whether c happens after p, through dependencies or what the host saw.
func (g *Graph) Ordered(p, c *Command) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return c.Follows(p)
}

// Pending returns the unfinished commands whose ID is above after, oldest first.
func (g *Graph) Pending(after uint64) (found []*Command) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for c := g.pending.last; c != nil && c.id > after; c = c.links[inGraph].prev {
		found = append(found, c)
	}
	slices.Reverse(found)
	return found
}

// Unfinished removes the commands that are done, in place.
func (g *Graph) Unfinished(commands []*Command) []*Command {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(commands, func(c *Command) bool { return c.state == Done })
}
