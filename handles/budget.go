package handles

import (
	"sync"
	"sync/atomic"
)

// Capturing one stack frame costs about as much as a whole call on a mock. So only the first
// freeStacks calls, which cover a test of ordinary size, always get a whole stack. After that
// each source line gets stacksPerLine of them, so that a long loop does not use them up before
// the code that follows it.
const (
	freeStacks    = 4096
	stacksPerLine = 256
)

// stackBudget decides which calls get a whole stack.
type stackBudget struct {
	spent atomic.Int32
	// lines is nil until the free stacks are spent.
	lines atomic.Pointer[lineBudget]
}

type lineBudget struct {
	// busy is a cache of the lines that have no stacks left.
	busy [64]atomic.Uintptr

	mu    sync.Mutex
	spent map[uintptr]int
}

// spend reports whether the call at pc may have a whole stack, and if so counts it.
func (b *stackBudget) spend(pc uintptr) bool {
	lines := b.lines.Load()
	if lines == nil {
		if b.spent.Add(1) == freeStacks {
			b.lines.Store(&lineBudget{spent: map[uintptr]int{}})
		}
		return true
	}
	return pc != 0 && lines.slot(pc).Load() != pc && lines.spend(pc)
}

func (b *lineBudget) slot(pc uintptr) *atomic.Uintptr { return &b.busy[pc%uintptr(len(b.busy))] }

func (b *lineBudget) spend(pc uintptr) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent[pc] == stacksPerLine {
		b.slot(pc).Store(pc)
		return false
	}
	b.spent[pc]++
	return true
}
