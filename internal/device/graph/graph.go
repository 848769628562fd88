// Package graph orders and runs a device's commands.
//
// It keeps two things apart. The schedule decides when a command runs: one at a
// time, and on the goroutine of some caller unless it is overdue. Happens-before
// says what a correct program may rely on, whichever order ran: only dependencies
// and the completions that the host has seen add to it.
//
// Everything is safe for concurrent use. Tasks and callbacks run with no lock
// held, and may call back in, panic or end their goroutine.
package graph

import (
	"cmp"
	"container/heap"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// MaxPending is the number of unfinished commands past which the oldest runs.
const MaxPending = 1024

// maxNesting is how many callbacks may be in progress at once. A callback that enqueues a
// command and sets the next callback on it would otherwise nest without bound.
const maxNesting = 16

// SubmitTime is the virtual time that the host spends on submitting a command.
const SubmitTime = 1000

var (
	// ErrDeadlock is the result of a wait that can never end.
	ErrDeadlock = errors.New("the wait can never end")
	// ErrAbandoned is the failure of a command whose task did not return.
	ErrAbandoned = errors.New("the command's task did not return")
)

// Schedule decides when commands run. The zero value runs each as late as it can.
type Schedule struct {
	// Eager runs each command as soon as it is ready.
	Eager bool
	// Random, if set, decides when commands run and in which order.
	Random *rand.Rand
	// Choose, if set, picks the next to run of two or more ready commands, given
	// oldest first. It must not call the graph.
	Choose func(ready []*Command) int
}

// Config sets up a graph.
type Config struct {
	Schedule
	// Watchdog limits how long a wait may block while nothing happens.
	Watchdog time.Duration
	// HostCanAct, if not nil, lets a wait block beyond that for as long as it reports true.
	// It is told how many of the host's threads are blocked in the graph with no timeout.
	HostCanAct func(blocked int) bool
	// Deadlock is told of each wait that ends with [ErrDeadlock].
	Deadlock func(Stall)
	// Moved, if not nil, is called with no lock held at the end of each call that may have run
	// commands or shown the host that they are done, other than [Queue.Submit].
	Moved func()
	// InTask reports whether its caller is inside a task, where a wait for the running command
	// to finish can never end.
	InTask func() bool
}

// Graph is the commands of one machine.
type Graph struct {
	config    Config
	anyFailed atomic.Bool

	mu       sync.Mutex
	commands uint64
	chains   uint64
	finished uint64
	pending  list
	length   int
	ready    readyHeap
	// flushed is the ID up to which every command has been submitted.
	flushed uint64
	// busy is set while a task, or a caller of Exclusively, has the device.
	busy bool
	// due holds the callbacks to make, oldest first, and calling counts those in progress.
	due     []func()
	calling int

	host Horizon
	now  uint64

	// active holds the queues of groups that have had a command lately.
	active   []*Queue
	promises *Queue
	holds    []*Hold
	observer func(c *Command, after []uint64)
	waiters  []*waiter
	// blocked is closed once there is a waiter.
	blocked chan struct{}
	// owed is the real time that calls to Linger have asked to wait and have not yet waited.
	owed   time.Duration
	timer  overdueTimer
	closed bool
}

// New returns an empty graph.
func New(config Config) *Graph { return &Graph{config: config, now: SubmitTime} }

// SetSchedule changes when commands run from now on.
func (g *Graph) SetSchedule(schedule Schedule) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.config.Schedule = schedule
}

// Now returns the host's virtual time. It advances as commands are submitted and
// seen to finish.
func (g *Graph) Now() uint64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.now
}

// Progress returns how many commands have finished, and whether one is running.
func (g *Graph) Progress() (finished uint64, running bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.finished, g.busy
}

// Latest returns the ID of the newest command, and whether all commands have finished.
func (g *Graph) Latest() (id uint64, idle bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.commands, g.length == 0
}

// Flush asks for every command so far to run, and runs those that are ready.
func (g *Graph) Flush() {
	g.mu.Lock()
	defer g.leave()
	g.wantAll()
	g.drive()
}

// want submits c and all that it depends on.
func (g *Graph) want(c *Command) {
	for todo := append(make([]*Command, 0, 8), c); len(todo) > 0; {
		c, todo = todo[len(todo)-1], todo[:len(todo)-1]
		if c.state == Queued {
			g.markSubmitted(c)
			todo = append(todo, c.needs...)
		}
	}
}

func (g *Graph) wantAll() {
	for c := g.pending.last; c != nil && c.id > g.flushed; c = c.links[inGraph].prev {
		if c.state == Queued {
			g.markSubmitted(c)
		}
	}
	g.flushed = g.commands
}

func (g *Graph) markSubmitted(c *Command) {
	c.state = Submitted
	if c.obstacles == 0 {
		heap.Fix(&g.ready, int(c.heapIndex))
	}
}

// unblock removes one of c's obstacles.
func (g *Graph) unblock(c *Command) {
	c.obstacles--
	if c.obstacles == 0 {
		heap.Push(&g.ready, c)
	}
}

// drive makes the callbacks that are due, and runs commands until no submitted one is ready.
// If another caller is running a command, that caller does the rest. Beyond [maxNesting],
// callbacks are left to the calls of drive that are further up the stack.
func (g *Graph) drive() {
	for {
		switch {
		case len(g.due) > 0 && g.calling < maxNesting:
			g.callBack()
		case g.canRun() && g.ready[0].state == Submitted:
			g.run(g.choose())
		default:
			return
		}
	}
}

// callBack makes the oldest callback that is due.
func (g *Graph) callBack() {
	callback := g.due[0]
	g.due[0], g.due = nil, g.due[1:]
	g.calling++
	defer func() { g.calling-- }()
	g.unlocked(callback)
}

func (g *Graph) canRun() bool { return !g.busy && len(g.ready) > 0 }

func (g *Graph) unlocked(do func()) {
	g.mu.Unlock()
	defer g.mu.Lock()
	do()
}

// choose returns the ready command to run next.
func (g *Graph) choose() *Command {
	switch {
	case len(g.ready) == 1:
	case g.config.Choose != nil:
		ready := slices.SortedFunc(slices.Values(g.ready), func(a, b *Command) int { return cmp.Compare(a.id, b.id) })
		return ready[g.config.Choose(ready)]
	case g.config.Random != nil:
		return g.ready[g.config.Random.IntN(len(g.ready))]
	}
	return g.ready[0]
}

// CatchUp runs what the schedule would have run after that many submissions, had they not been
// [Submission.Quiet].
func (g *Graph) CatchUp(submissions int) {
	g.mu.Lock()
	defer g.leave()
	for range submissions {
		g.keepPace()
	}
}

// keepPace runs what the schedule asks for after a submission.
func (g *Graph) keepPace() {
	if g.config.Eager || g.closed {
		g.wantAll()
	}
	for random := g.config.Random; random != nil && g.canRun() && random.IntN(3) == 0; {
		g.run(g.choose())
	}
	if g.length > MaxPending && g.canRun() {
		g.run(g.choose())
	}
	g.drive()
}

// run runs a ready command's task.
func (g *Graph) run(c *Command) {
	heap.Remove(&g.ready, int(c.heapIndex))
	c.state, g.busy = Running, true
	g.notify(c)
	elapsed, inherited, err := uint64(0), c.err, ErrAbandoned
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		g.busy = false
		c.inherit(err)
		g.finish(c, elapsed)
	}()
	elapsed, err = c.task.Run(inherited)
}

func (g *Graph) finish(c *Command, elapsed uint64) {
	if c.engine != nil {
		c.times.Start = max(c.times.Start, c.engine.freeAt)
		c.engine.freeAt = c.times.Start + elapsed
	}
	c.times.End = c.times.Start + elapsed
	g.pending.remove(inGraph, c)
	g.length--
	g.finished++
	c.queue.retire(c)
	g.settle(c)
}

// settle marks c as done, and tells its dependents, watchers and waiters.
func (g *Graph) settle(c *Command) {
	c.state = Done
	if c.err != nil {
		g.anyFailed.Store(true)
	}
	for _, next := range c.neededBy {
		next.inherit(c.err)
		next.times.Start = max(next.times.Start, c.times.End)
		if c.horizon.age > next.horizon.age {
			next.horizon = c.horizon
		}
		if c.relayed {
			next.extendPast(c.clock)
			q := next.queue
			q.foreign, q.relayed = join(q.foreign, c.clock), join(q.relayed, c.clock)
		}
		g.unblock(next)
	}
	c.needs, c.neededBy, c.edgeRoom = nil, nil, [2]*Command{}
	g.notify(c)
	g.wake()
}

// see records that the host has seen c finish.
func (g *Graph) see(c *Command) {
	c.named = true
	if !g.host.Covers(c) {
		g.learn(c.closed(), c.times.End)
	}
}

// SeePast records that the host has seen finish all that c, which is running, comes after. It
// is for a task that runs the program's own code on the host.
func (g *Graph) SeePast(c *Command) {
	g.mu.Lock()
	defer g.leave()
	if c.chain == &c.queue.chain && c.queue.finished != nil {
		c.queue.finished.named = true // It is no longer a peer of the commands that follow.
	}
	g.learn(c.clock.with(c.chain.id, c.id-1), c.times.Start)
}

func (g *Graph) learn(finished *clock, at uint64) {
	g.host = Horizon{join(g.host.clock, finished), g.host.age + 1}
	g.now = max(g.now, at)
}
