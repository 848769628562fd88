package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/internal/graph"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/pruned"
)

// users finds the pending commands that may use memory which is about to be freed or
// unmapped. It files each command once, and only when asked, so an enqueue pays nothing.
type users struct {
	mu sync.Mutex
	// filed is the ID of the newest command that was looked at.
	filed   uint64
	named   pruned.Map[*memory.Block, []*graph.Command]
	roaming []*roamers
}

// roamers are a context's kernels with a body. They may reach any of its memory,
// through a pointer in other memory.
type roamers struct {
	context *context
	// unasked have yet to be asked to run, and asked opens once the others are done.
	unasked []*graph.Command
	asked   *latch
}

// askUsers runs what it can of the commands that name a block, and of the roamers of
// the contexts that agree with in. It returns the first, and latches for the second.
func (c *core) askUsers(block *memory.Block, in *context) (named []*graph.Command, roaming []*latch) {
	u := &c.users
	u.mu.Lock()
	c.fileUsers()
	named = c.graph.Unfinished(u.named.Take(block))

	var kernels []*graph.Command
	var latches []*latch
	for _, group := range u.roaming {
		if !group.context.is(in) {
			continue
		}
		if len(group.unasked) > 0 {
			group.asked = newLatch(len(group.unasked), group.asked)
			kernels = append(kernels, group.unasked...)
			latches = append(latches, slices.Repeat([]*latch{group.asked}, len(group.unasked))...)
			group.unasked = nil
		}
		roaming = append(roaming, group.asked)
	}
	u.mu.Unlock()

	c.graph.Run(slices.Concat(named, kernels))
	for i, kernel := range kernels {
		c.graph.Then(kernel, latches[i].countDown)
	}
	return named, roaming
}

// fileUsers brings the index up to date. The caller holds its lock.
func (c *core) fileUsers() {
	u := &c.users
	u.roaming = slices.DeleteFunc(u.roaming, func(group *roamers) bool {
		for len(group.unasked) > 0 && c.graph.Peek(group.unasked[0]).State == graph.Done {
			group.unasked = group.unasked[1:]
		}
		return len(group.unasked) == 0 && group.asked.isOpen()
	})
	for _, pending := range c.graph.Pending(u.filed) {
		u.filed = pending.ID()
		cmd := commandOf(pending)
		if cmd.work == nil {
			continue
		}
		cmd.work.names(&c.space, func(block *memory.Block) {
			switch block.Owner().(type) {
			case *allocation, *reservation:
				list := append(pruneIfFull(u.named.Take(block), c.graph.Unfinished), pending)
				u.named.Put(block, list, func(b *memory.Block, _ []*graph.Command) bool { return b.Freed() })
			}
		})
		if l, ok := cmd.work.(*kernelLaunch); ok && l.hasBody() {
			group := u.roamersOf(cmd.queue.context)
			group.unasked = append(group.unasked, pending)
		}
	}
}

// pruneIfFull prunes a list that has no room, and then leaves it half empty.
func pruneIfFull[T any](list []T, prune func([]T) []T) []T {
	if len(list) < cap(list) {
		return list
	}
	list = prune(list)
	return slices.Grow(list, len(list))
}

func (u *users) roamersOf(c *context) *roamers {
	for _, group := range u.roaming {
		if group.context == c {
			return group
		}
	}
	u.roaming = append(u.roaming, &roamers{context: c})
	return u.roaming[len(u.roaming)-1]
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
	if l.count--; l.count == 0 {
		due, l.waiting = l.waiting, nil
	}
	l.mu.Unlock()
	for _, do := range due {
		do()
	}
}
