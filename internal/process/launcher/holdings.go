package launcher

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/wire"
)

// holdings are the objects that a process written in Go has made and not released. Such a
// process runs no exit handler, so it cannot look for leaks itself. It tells the launcher of each
// object that it makes or releases instead.
type holdings struct {
	made int
	held map[string]holding
}

type holding struct {
	serial int
	leak   *finding.Finding
}

func (h *holdings) update(news wire.Holding) {
	if news.Leak == nil {
		delete(h.held, news.Object)
		return
	}
	if h.held == nil {
		h.held = map[string]holding{}
	}
	h.made++
	h.held[news.Object] = holding{h.made, news.Leak}
}

// leaks returns a finding for each place where something that is still held was made.
func (h *holdings) leaks() (leaks []finding.Finding) {
	byPlace := map[string]int{}
	for _, held := range slices.SortedFunc(maps.Values(h.held), func(a, b holding) int { return cmp.Compare(a.serial, b.serial) }) {
		place := fmt.Sprint(stackOf(*held.leak))
		if i, seen := byPlace[place]; seen {
			leaks[i].Repeats++
			continue
		}
		byPlace[place], leaks = len(leaks), append(leaks, *held.leak)
	}
	return leaks
}

// judgeHoldings reports as leaks what Go processes still held when they ended, and what was
// certain to leak in processes that called exit. Call it only if the program has succeeded: one
// that fails may not have cleaned up.
func (l *launch) judgeHoldings() {
	for _, p := range l.verdict.Processes {
		for _, leak := range p.leftAtExit {
			p.Unjudged -= 1 + leak.Repeats
			l.judge(p, leak)
		}
		if p.Exited || p.holdings.made == 0 {
			continue
		}
		p.Exited = true
		for _, leak := range p.holdings.leaks() {
			l.judge(p, leak)
		}
	}
}
