package loader

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// The collector does not see the driver's pointers, so Go memory that it is given is
// held here until it has finished. Being held puts the memory on the heap, where Go
// moves nothing.

// Keep implements [abi.Driver].
func (c *call) Keep(ptr ur.Ptr) {
	whole, _, isHost := ptr.Host()
	if isHost && !effects.Of(c.fn).Has(effects.Unmap) && c.Allocation(ur.PtrTo(whole)) == 0 {
		c.memory = append(c.memory, ur.PtrTo(whole))
	}
}

// lend holds the memory of a call that succeeded, for as long as the driver may use it.
func (c *call) lend(p ur.Params) {
	switch e := effects.Of(c.fn); {
	case e.Waits:
		c.loans.collect()
	case c.memory == nil || effects.Blocks(p):
	case e.Queue.Exists():
		c.loans.toQueue(c.subject, c.memory)
	case e.KeepsForLater() || e.Has(effects.Pin):
		c.loans.toObject(c.subject, c.memory)
	case effects.UsesHostPointer(p):
		c.loans.toObject(c.made, c.memory)
	}
}

// loan is memory that the driver may use until a marker completes: an event of our
// own that follows all of a queue's earlier commands. If the driver gave none, it is
// zero and the loan lasts until a later one ends, or the queue does.
type loan struct {
	marker uintptr
	memory []ur.Ptr
}

type loans struct {
	library *Library

	mu sync.Mutex
	// queues has the loans of each queue that has references, oldest first.
	queues map[*object][]loan
	// toObjects is set once an object has held memory, which any command may then use.
	toObjects bool
}

func (l *loans) openQueue(q *object) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queues[q] = nil
}

// closeQueue runs before the last release of a queue, after which nothing tells when
// its commands end.
func (l *loans) closeQueue(q *object) {
	l.mu.Lock()
	open, mustWait := l.queues[q], l.toObjects
	delete(l.queues, q)
	l.mu.Unlock()
	if mustWait || len(open) > 0 {
		l.try(ur.FunctionQueueFinish, q.address)
		l.end(open)
	}
}

func (l *loans) toQueue(q *object, memory []ur.Ptr) {
	l.mu.Lock()
	open, isOpen := l.queues[q]
	if isOpen {
		l.queues[q] = append(l.unfinished(open), l.newLoan(q, memory))
	}
	l.mu.Unlock()
	if !isOpen {
		// The queue is the driver's own, or was reached through a query after its release.
		l.try(ur.FunctionQueueFinish, q.address)
		runtime.KeepAlive(memory)
	}
}

func (l *loans) toObject(o *object, memory []ur.Ptr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.toObjects = true
	if o.memory == nil {
		o.memory = map[uint64]ur.Ptr{}
	}
	for _, ptr := range memory {
		o.memory[ptr.Addr()] = ptr
	}
}

// outlive passes the memory of an object that has died to the commands that may still use it.
func (l *loans) outlive(o *object) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.memory == nil {
		return
	}
	memory := slices.Collect(maps.Values(o.memory))
	o.memory = nil
	for q, open := range l.queues {
		l.queues[q] = append(l.unfinished(open), l.newLoan(q, memory))
	}
}

// collect ends the loans that it can.
func (l *loans) collect() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for q, open := range l.queues {
		l.queues[q] = l.unfinished(open)
	}
}

func (l *loans) newLoan(q *object, memory []ur.Ptr) loan {
	var marker uintptr
	l.try(ur.FunctionEnqueueEventsWait, q.address, 0, 0, uintptr(unsafe.Pointer(&marker)))
	return loan{marker, memory}
}

// unfinished ends the oldest of a queue's loans, as far as they are over, and returns the rest.
func (l *loans) unfinished(open []loan) []loan {
	over := 0
	for i, loan := range open {
		if loan.marker == 0 {
			continue
		}
		status := ur.EventStatusQueued
		l.try(ur.FunctionEventGetInfo, loan.marker, uintptr(ur.EventInfoCommandExecutionStatus),
			unsafe.Sizeof(status), uintptr(unsafe.Pointer(&status)), 0)
		if status != ur.EventStatusComplete {
			break
		}
		over = i + 1
	}
	l.end(open[:over])
	return open[over:]
}

func (l *loans) end(over []loan) {
	for _, loan := range over {
		if loan.marker != 0 {
			l.try(ur.FunctionEventRelease, loan.marker)
		}
	}
	clear(over)
}

// try makes a call of our own. Its failure is no fault of the caller's, and at worst
// makes a loan last longer. These entry points have one form in all revisions.
//
//go:uintptrescapes
func (l *loans) try(f ur.Function, frame ...uintptr) { _ = l.library.call(abi.Form(f), frame...) }
