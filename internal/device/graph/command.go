package graph

import "sync/atomic"

// State is how far a command has come.
type State uint8

// The states, in order. A command is Submitted once something has asked for it
// to run.
const (
	Queued State = iota
	Submitted
	Running
	Done
)

// Task is the work behind a command.
type Task interface {
	// Run does the work and returns the virtual nanoseconds that it took. If inherited is not
	// nil, a dependency has failed with that error, and Run only cleans up. It is called once,
	// with no lock held and no other task running.
	Run(inherited error) (elapsed uint64, err error)
}

// Engine is a part of a device that does one thing at a time. It affects only
// the commands' times. The zero value is ready to use.
type Engine struct{ freeAt uint64 }

// Times are the moments of a command's life, in virtual nanoseconds.
type Times struct{ Queued, Start, End uint64 }

// Command is a node of the graph. Its owner embeds one and passes it to
// [Queue.Submit] or [Graph.Promise].
type Command struct {
	task   Task
	queue  *Queue
	engine *Engine
	id     uint64

	// The command happens after the earlier commands of its chain, and after those that its
	// clock or its horizon covers.
	chain   *chain
	clock   *clock
	horizon Horizon
	// closure caches the clock with the command itself added.
	closure *clock

	// These are the edges to unfinished commands. Most commands have one each way, so edgeRoom
	// holds those without an allocation.
	needs, neededBy []*Command
	edgeRoom        [2]*Command
	links           [2]link
	// obstacles counts the unfinished dependencies and the holds that keep the command from
	// running.
	obstacles int32
	// heapIndex is the command's place among the ready ones.
	heapIndex int32

	watchers []watcher
	times    Times
	err      error
	// epoch identifies the command's set of [Peers] within its queue.
	epoch  uint32
	state  State
	polled bool
	// ticksLeft counts down to when the command is overdue. Zero means never.
	ticksLeft uint8
	// named is set once something has depended on or waited for this command itself, as
	// opposed to its whole queue.
	named bool
	// relayed is set if the clock has grown since the command was submitted.
	relayed   bool
	anonymous atomic.Bool
}

// ID returns the command's position in the order of submission, from 1.
func (c *Command) ID() uint64 { return c.id }

// Task returns the work that the command was submitted with.
func (c *Command) Task() Task { return c.task }

// SharesQueueWith reports whether two commands were submitted to the same queue.
func (c *Command) SharesQueueWith(other *Command) bool { return c.queue == other.queue }

// Forget promises that nothing will depend on or wait for this command itself from now on,
// which lets one of its [Peers] represent it.
func (c *Command) Forget() { c.anonymous.Store(true) }

func (c *Command) isAnonymous() bool { return !c.named && c.anonymous.Load() }

// Follows reports whether c happens after p, through dependencies or what the host saw.
// Outside of c's own task, use [Graph.Ordered].
func (c *Command) Follows(p *Command) bool { return c.follows(p.queue, p.chain, p.id) }

func (c *Command) follows(q *Queue, on *chain, id uint64) bool {
	if id < c.id && (c.chain == on || c.chain == &q.chain) {
		return true
	}
	return c.clock.reaches(q, on, id) || c.horizon.clock.reaches(q, on, id)
}

// closed returns c's clock with c itself added, which is what its dependents inherit.
func (c *Command) closed() *clock {
	if c.closure == nil {
		c.closure = c.clock.with(c.chain.id, c.id)
	}
	return c.closure
}

// extendPast makes c, which has yet to run, happen after more commands. Its dependents inherit
// them when it is done.
func (c *Command) extendPast(past *clock) {
	c.clock, c.closure, c.relayed = join(c.clock, past), nil, true
}

// inherit makes c fail with err, unless it is nil or c has failed already.
func (c *Command) inherit(err error) {
	if c.err == nil {
		c.err = err
	}
}

// link is a command's place in a list.
type link struct{ prev, next *Command }

// The lists that an unfinished command is in.
const (
	inGraph = iota
	inQueue
)

// list holds unfinished commands, oldest first.
type list struct{ first, last *Command }

func (l *list) push(which int, c *Command) {
	c.links[which].prev = l.last
	if l.last == nil {
		l.first = c
	} else {
		l.last.links[which].next = c
	}
	l.last = c
}

func (l *list) remove(which int, c *Command) {
	at := c.links[which]
	if at.prev == nil {
		l.first = at.next
	} else {
		at.prev.links[which].next = at.next
	}
	if at.next == nil {
		l.last = at.prev
	} else {
		at.next.links[which].prev = at.prev
	}
	c.links[which] = link{}
}

// readyHeap holds the commands with no obstacles: the submitted ones first, and then by age.
// It implements [heap.Interface].
type readyHeap []*Command

func (h readyHeap) Len() int { return len(h) }

func (h readyHeap) Less(i, j int) bool {
	if h[i].state != h[j].state {
		return h[i].state == Submitted
	}
	return h[i].id < h[j].id
}

func (h readyHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex, h[j].heapIndex = int32(i), int32(j)
}

func (h *readyHeap) Push(x any) {
	c := x.(*Command)
	c.heapIndex = int32(len(*h))
	*h = append(*h, c)
}

func (h *readyHeap) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return c
}
