package hostwatch

import (
	"sync"
	"sync/atomic"
	"time"
)

// effort says how closely a holder's memory is watched.
type effort uint8

// The efforts, from the least.
const (
	// ignore does not watch it.
	ignore effort = iota
	// trapEnds is like trap, but of a large use it watches only the ends, where programs mostly look.
	trapEnds
	// trap sets a trap where comparing could miss an access.
	trap
	// locate sets one everywhere, so that each access is reported with its line.
	locate
)

// A trap costs more than a small command does, so a budget keeps the watch to a share of the run.
// Its times are estimates made from counts, and not readings of a clock, so that a program is
// watched in the same way each time.
const (
	// share is the time of the run for each unit of time that the watch may take.
	share = 8
	// allowance is what the watch may take besides. It is about that share of starting a process.
	allowance = 3 * time.Millisecond
	// reserve is the part of the allowance that traps leave, so that comparing, which costs far less,
	// can go on. Even so, traps get one part in trapShare of what is earned.
	reserve, trapShare = allowance / 8, 4

	// freshPerSite is how many holders from one place in the program are watched whatever the
	// budget, so that a long loop does not blind the code after it.
	freshPerSite = 16
	maxSites     = 4096
)

// Budget decides how closely to watch. The zero value is ready, and is safe for concurrent use.
type Budget struct {
	// Unlimited has everything watched as closely as it can be.
	Unlimited bool

	// Of the time that is spent, onTraps is the part for setting and lifting traps.
	worked, spent, onTraps atomic.Int64

	mu sync.Mutex
	// bySite counts the holders that each place has made, up to freshPerSite.
	bySite map[uint64]int
}

// Earn notes time that the run takes with or without the watch.
func (b *Budget) Earn(work time.Duration) { b.worked.Add(int64(work)) }

// Spend notes time that the watch takes.
func (b *Budget) Spend(cost time.Duration) { b.spent.Add(int64(cost)) }

func (b *Budget) spendOnTrap(cost time.Duration) {
	b.Spend(cost)
	b.onTraps.Add(int64(cost))
}

// effortFor returns how closely to watch the next holder from a place in the program. The caller says
// whether comparing could miss an access to its memory.
func (b *Budget) effortFor(site uint64, needsTrap bool) effort {
	if b.Unlimited || b.isFresh(site) {
		return locate
	}
	earned := b.worked.Load() / share
	left := allowance + time.Duration(earned-b.spent.Load())
	switch {
	case left > allowance/2:
		return trap
	case left > reserve, needsTrap && b.onTraps.Load() < earned/trapShare, !needsTrap && left > 0:
		return trapEnds
	}
	return ignore
}

// isFresh counts a holder, and reports whether it is among the first from its place.
func (b *Budget) isFresh(site uint64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	count, known := b.bySite[site]
	if count == freshPerSite || !known && len(b.bySite) == maxSites {
		return false
	}
	if b.bySite == nil {
		b.bySite = map[uint64]int{}
	}
	b.bySite[site] = count + 1
	return true
}
