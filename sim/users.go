package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/support/pruned"
)

// users finds the pending commands that may use memory which is about to be freed or unmapped.
// It indexes each command once, and only when a free asks, so an enqueue pays nothing.
type users struct {
	mu sync.Mutex
	// lastIndexed is the ID of the newest command in the index.
	lastIndexed uint64
	named       pruned.Map[*memory.Block, []*graph.Command]
	kernels     []*contextKernels
}

// contextKernels are the pending launches of a context's kernels that have a body, and
// its host tasks. Each may access any of the context's memory through a pointer stored in other memory, so
// all count as users of every block.
type contextKernels struct {
	context *context
	// unsubmitted are the launches that no free has asked to run yet. The latch submitted
	// opens once all the others are done.
	unsubmitted []*graph.Command
	submitted   *latch
}

// runUsers runs, as far as it can without blocking, the commands that name a block and the
// kernels of the context in. It returns those commands, and latches that open when those
// kernels are done.
func (c *core) runUsers(block *memory.Block, in *context) (named []*graph.Command, kernelsDone []*latch) {
	u := &c.users
	u.mu.Lock()
	c.indexUsers()
	named = c.graph.Unfinished(u.named.Take(block))

	var kernels []*graph.Command
	var latches []*latch
	for _, group := range u.kernels {
		if !group.context.is(in) {
			continue
		}
		if len(group.unsubmitted) > 0 {
			group.submitted = newLatch(len(group.unsubmitted), group.submitted)
			kernels = append(kernels, group.unsubmitted...)
			latches = append(latches, slices.Repeat([]*latch{group.submitted}, len(group.unsubmitted))...)
			group.unsubmitted = nil
		}
		kernelsDone = append(kernelsDone, group.submitted)
	}
	u.mu.Unlock()

	c.graph.Run(slices.Concat(named, kernels))
	for i, kernel := range kernels {
		c.graph.Then(kernel, latches[i].countDown)
	}
	return named, kernelsDone
}

// indexUsers brings the index up to date. The caller holds its lock.
func (c *core) indexUsers() {
	u := &c.users
	u.kernels = slices.DeleteFunc(u.kernels, func(group *contextKernels) bool {
		for len(group.unsubmitted) > 0 && c.graph.Peek(group.unsubmitted[0]).State == graph.Done {
			group.unsubmitted = group.unsubmitted[1:]
		}
		return len(group.unsubmitted) == 0 && group.submitted.isOpen()
	})
	for _, pending := range c.graph.Pending(u.lastIndexed) {
		u.lastIndexed = pending.ID()
		cmd := commandOf(pending)
		if cmd.work == nil {
			continue
		}
		cmd.work.names(&c.space, func(block *memory.Block) {
			switch block.Owner().(type) {
			case *allocation, *reservation, *imageMemory:
				list := append(pruneIfFull(u.named.Take(block), c.graph.Unfinished), pending)
				u.named.Put(block, list, func(b *memory.Block, _ []*graph.Command) bool { return b.Freed() })
			}
		})
		if followsPointers(cmd.work) {
			group := u.kernelsOf(cmd.queue.context)
			group.unsubmitted = append(group.unsubmitted, pending)
		}
	}
}

// followsPointers reports whether work runs code of the program's, which may use any memory.
func followsPointers(w work) bool {
	if l, ok := w.(*kernelLaunch); ok {
		return l.hasBody()
	}
	_, isHostTask := w.(*hostTask)
	return isHostTask
}

// pruneIfFull prunes a list that has no spare capacity, and then makes its capacity at least
// twice its length, so that pruning takes amortised constant time.
func pruneIfFull[T any](list []T, prune func([]T) []T) []T {
	if len(list) < cap(list) {
		return list
	}
	list = prune(list)
	return slices.Grow(list, len(list))
}

func (u *users) kernelsOf(c *context) *contextKernels {
	for _, group := range u.kernels {
		if group.context == c {
			return group
		}
	}
	u.kernels = append(u.kernels, &contextKernels{context: c})
	return u.kernels[len(u.kernels)-1]
}

// latch opens once it has been counted down to zero. A nil one is open.
type latch struct {
	mu      sync.Mutex
	count   int
	waiting []func()
}

// newLatch returns a latch that also waits for an earlier one.
func newLatch(count int, earlier *latch) *latch {
	l := &latch{count: count + 1}
	earlier.then(l.countDown)
	return l
}

func (l *latch) isOpen() bool {
	if l == nil {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count == 0
}

// then calls do once the latch is open.
func (l *latch) then(do func()) {
	if l != nil {
		l.mu.Lock()
		if l.count > 0 {
			l.waiting, do = append(l.waiting, do), func() {}
		}
		l.mu.Unlock()
	}
	do()
}

func (l *latch) countDown() {
	var due []func()
	l.mu.Lock()
	l.count--
	if l.count == 0 {
		due, l.waiting = l.waiting, nil
	}
	l.mu.Unlock()
	for _, do := range due {
		do()
	}
}
