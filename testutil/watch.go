package testutil

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/report/frames"
	"github.com/urmock/urmock/internal/support/watchdog"
	"github.com/urmock/urmock/testutil/internal/family"
)

// watch decides when to give up on a trial. A deadlock can be detected only by time, since no
// stack shows whether a timer, a signal or foreign code is going to end a wait.
type watch struct {
	// silence is how long the trial may be blocked without making a call, and patience how
	// long it may take in all.
	silence, patience time.Duration
	// stalled, if set, is called when it has been blocked for a moment.
	stalled func()
}

// firstWatch is for a body that has not been timed.
func (s *settings) firstWatch() watch {
	limit := watchdog.Limit(s.watchdog)
	return watch{silence: limit, patience: 12 * limit}
}

// laterWatch is for a body whose first run has been timed.
func (s *settings) laterWatch(took time.Duration) watch {
	limit := watchdog.Limit(s.watchdog)
	return watch{silence: limit, patience: 3*limit + 20*took}
}

func (w watch) await(tr *trial, done <-chan outcome) outcome {
	const ticksOfSilence = 100
	tick := max(w.silence/ticksOfSilence, time.Millisecond)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var calls int64
	// Count ticks and not elapsed time, so that suspending the process is not a timeout.
	for spent, blocked := tick, time.Duration(0); ; spent += tick {
		select {
		case o := <-done:
			return o
		case <-ticker.C:
		}
		// Let the mock's own watchdog expire first, since it can say what a wait is for.
		overdue := blocked > w.silence+w.silence/10
		// Inspecting the goroutines is slow, so do it only at each end of a silence.
		look, before := blocked == 0 || overdue, calls
		calls = tr.calls.Load()
		if calls != before || look && !allBlocked(tr.family.Members()) {
			blocked = 0
		} else {
			blocked += tick
			if w.stalled != nil {
				w.stalled()
			}
		}
		switch {
		case overdue && blocked > 0:
			return tr.abandon(finding.Deadlock, fmt.Sprintf("the body was blocked for %v", w.silence))
		case spent > w.patience && blocked == 0:
			return tr.abandon(finding.Hang, "the body does not end; if it is only slow, raise testutil.Watchdog")
		}
	}
}

func allBlocked(members []family.Goroutine) bool {
	return !slices.ContainsFunc(members, func(g family.Goroutine) bool { return !g.Blocked() })
}

func (tr *trial) abandon(kind finding.Kind, message string) outcome {
	stuck := finding.Finding{Kind: kind, Message: message}
	for _, g := range tr.family.Members() {
		stuck.Notes = append(stuck.Notes, finding.Note{
			Text: fmt.Sprintf("a goroutine (%s) is at", g.State), Stack: frames.OfUser(g.Frames()),
		})
	}
	tr.abandoned.Store(true)
	return outcome{findings: append(tr.mock.Findings(), stuck), cutShort: true, stuck: true}
}

// inParallel calls job with each number below count, in order, until one returns
// false, and waits for those that have begun. A job that is blocked calls stalled
// to make room for another, so that many deadlocks share one watchdog's time.
func inParallel(workers, count int, job func(i int, stalled func()) bool) {
	var (
		running sync.WaitGroup
		stop    atomic.Bool
	)
	slots := make(chan struct{}, workers)
	for i := range count {
		slots <- struct{}{}
		if stop.Load() {
			break
		}
		running.Go(func() {
			vacate := sync.OnceFunc(func() { <-slots })
			defer vacate()
			stalled := vacate
			if workers == 1 {
				stalled = nil
			}
			if !job(i, stalled) {
				stop.Store(true)
			}
		})
	}
	running.Wait()
}
