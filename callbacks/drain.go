package callbacks

import (
	"sync/atomic"

	"github.com/urmock/urmock/internal/support/watchdog"
)

// running counts the calls of one point that go through [Run].
//
// Time is divided into periods, numbered 0 and 1 in turn. A drain ends the present period and
// waits only for the calls that began in it, so newer calls can neither be mistaken for those
// nor keep it waiting.
type running struct {
	// begun counts all calls in the bits below periodBit, which holds the present period.
	begun atomic.Uint64
	ended [2]atomic.Uint64
	// due holds, for each period number, how many calls began in periods that have ended. Only
	// Drain uses it.
	due [2]uint64
}

const periodBit = 1 << 63

// periodOf returns the period of the call that got a number from begun.
func periodOf(number uint64) uint64 { return number / periodBit }

func (r *running) isEmpty() bool {
	ended := r.ended[0].Load() + r.ended[1].Load()
	return ended == r.begun.Load()&^periodBit
}

// endPeriod returns a function that reports whether the period's calls have ended.
func (r *running) endPeriod() (isOver func() bool) {
	begun := r.begun.Add(periodBit)
	next := periodOf(begun)
	past := 1 - next
	r.due[past] = begun&^periodBit - r.due[next]
	return func() bool { return r.ended[past].Load() == r.due[past] }
}

// Drain waits for the calls that are now inside [Run], and reports false if the
// watchdog fired first. It is for one goroutine at a time.
func (h *Hub) Drain() bool {
	h.mu.Lock()
	newest := h.newest
	h.mu.Unlock()
	for s := newest; s != nil; s = s.older {
		if !s.running.isEmpty() && !h.await(s.running.endPeriod()) {
			return false
		}
	}
	return true
}

func (h *Hub) await(isOver func() bool) bool {
	ended := make(chan struct{}, 1)
	h.draining.Store(&ended)
	defer h.draining.Store(nil)
	timer := watchdog.Start(h.Watchdog)
	defer timer.Stop()
	for !isOver() {
		select {
		case <-ended:
		case <-timer.C:
			return false
		}
	}
	return true
}

func (h *Hub) end(call Ticket) {
	call.state.running.ended[periodOf(call.number)].Add(1)
	if ended := h.draining.Load(); ended != nil {
		wake(*ended)
	}
}

func wake(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}
