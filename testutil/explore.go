package testutil

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// ExploreSchedules runs body under every legal order of its device commands if
// there are few, and under seeded random orders otherwise. If body calls the mock
// from several goroutines, they run one at a time, and a schedule also says at
// which calls to switch between them.
//
// A run fails t if body returns an error, has a finding, panics or never ends. The
// report has the smallest failing schedule found, and the command that replays it.
//
// Each run has a fresh mock, and several go on at once. So body should share no
// state between runs, and should return errors rather than call methods of t.
func ExploreSchedules(t TB, body func(m *urmock.Mock) error, options ...ExploreOption) {
	t.Helper()
	e := &explorer{settings: defaults(), body: body, switching: true}
	for _, o := range options {
		o.applyToExploration(&e.settings)
	}
	start, err := parseSchedule(e.replay)
	if e.err != nil {
		err = e.err
	}
	if err != nil {
		t.Errorf("urmock: %v", err)
		return
	}
	e.watch = e.firstWatch()
	first := e.run(start)
	e.switching, e.watch, e.runs = first.concurrent, e.laterWatch(first.took), 1

	var failure *attempt
	switch {
	case skipped(t):
		return
	case first.failed():
		failure = first
	case e.replay != "":
		failure = e.repeat(start)
	default:
		failure = e.search(first)
		if failure != nil {
			failure = e.shrink(failure)
		}
	}
	switch {
	case failure != nil:
		t.Errorf("\n%s", failure.report(t))
	case e.exhaustive:
		t.Logf("urmock: ran every order, in %d runs", e.runs)
	default:
		t.Logf("urmock: tried schedules in %d runs", e.runs)
	}
}

type explorer struct {
	settings
	body func(*urmock.Mock) error
	// switching is cleared once the body is seen to call from only one goroutine.
	switching bool
	watch     watch

	runs       int
	exhaustive bool
}

// attempt is a run under one schedule.
type attempt struct {
	outcome
	history
	problems   []finding.Finding
	concurrent bool
}

func (a *attempt) failed() bool { return len(a.problems) > 0 }

func (e *explorer) run(s schedule) *attempt {
	c := newChooser(s)
	order := sim.Chosen(c.command)
	if s.eager {
		order = sim.Eager()
	}
	tr := newTrial(&e.settings, urmock.WithSchedule(order))
	if tr.mock.Sim != nil {
		tr.mock.Sim.Observe(c.observe)
	}
	stop := func() bool { return false }
	if e.switching {
		stop = startSwitcher(tr, c)
	}
	o := tr.run(e.body, e.watch, scheduleFlag, s.String())
	return &attempt{concurrent: stop(), outcome: o, history: c.finish(), problems: tr.problems(o)}
}

// runAll tries count schedules until one fails, and returns the first that did. It calls
// passed, unless that is nil, for each run that passes, one at a time. The runs are not kept,
// since each takes memory in proportion to the body's length.
func (e *explorer) runAll(count int, nth func(int) schedule, passed func(int, *attempt)) (failure *attempt) {
	var mu sync.Mutex
	firstFailed := count
	inParallel(e.workers, count, func(i int, _ func()) bool {
		a := e.run(nth(i))
		mu.Lock()
		defer mu.Unlock()
		e.runs++
		if a.failed() && i < firstFailed {
			failure, firstFailed = a, i
		} else if !a.failed() && passed != nil {
			passed(i, a)
		}
		return !a.failed()
	})
	return failure
}

func (e *explorer) runEach(schedules ...schedule) *attempt {
	return e.runAll(len(schedules), func(i int) schedule { return schedules[i] }, nil)
}

// search tries the schedules with one detour, then those with two, and so on. If there are too
// many, it samples at random instead.
func (e *explorer) search(first *attempt) *attempt {
	wave := e.ownShare(first.successors(e.orders * max(1, e.shard.Count)))
	for tried := 1; len(wave) > 0; {
		tried += len(wave)
		if tried > e.orders {
			return e.sample()
		}
		// A wave that grows too large is not run, so it may be left incomplete.
		next, room := make([][]schedule, len(wave)), e.orders
		failure := e.runAll(len(wave), func(i int) schedule { return wave[i] }, func(i int, a *attempt) {
			next[i] = a.successors(room)
			room -= len(next[i])
		})
		if failure != nil {
			return failure
		}
		wave = slices.Concat(next...)
	}
	e.exhaustive = true
	return e.runEach(e.ownShare([]schedule{{eager: true}})...)
}

func (e *explorer) sample() *attempt {
	schedules := []schedule{{eager: true}}
	for i := range uint64(e.samples) {
		schedules = append(schedules, schedule{seed: e.seed, sample: i + 1})
	}
	return e.runEach(e.ownShare(schedules)...)
}

func (e *explorer) ownShare(all []schedule) (own []schedule) {
	for i, s := range all {
		if e.shard.Has(i) {
			own = append(own, s)
		}
	}
	return own
}

// repeat tries a schedule a few times more if the body has goroutines, which race
// freely between their calls.
func (e *explorer) repeat(s schedule) (failure *attempt) {
	const repeats = 20
	for i := 0; i < repeats && e.switching && failure == nil; i++ {
		failure = e.runEach(s)
	}
	return failure
}

// shrink minimises a failing schedule, by dropping ever smaller runs of detours as long as the
// body still fails. A deadlock is not shrunk, since each try would wait for the watchdog.
func (e *explorer) shrink(failure *attempt) *attempt {
	limit := e.runs + e.orders
	for size := len(failure.schedule.detours) / 2; size > 0 && e.runs < limit && failure.took < e.watch.silence && !failure.stuck; {
		detours := failure.schedule.detours
		again := e.runAll(min((len(detours)+size-1)/size, e.orders), func(i int) schedule {
			end := len(detours) - i*size
			return schedule{detours: slices.Concat(detours[:max(0, end-size)], detours[end:])}
		}, nil)
		if again != nil {
			failure, size = again, min(size, len(again.schedule.detours)/2)
		} else {
			size /= 2
		}
	}
	return failure
}

func (a *attempt) report(t TB) string {
	var text strings.Builder
	fmt.Fprintf(&text, "the body fails under the schedule %q:", a.schedule)
	text.WriteString(calllog.Listing(a.schedule.detours, func(d detour) string { return d.what + indented(d.site.Frames()) }))
	if len(a.commands) > 0 {
		text.WriteString("\nits commands, numbered as enqueued, ran in this order:")
	}
	order := calllog.Listing(a.commands, func(c sim.Command) string {
		return strings.TrimSpace(fmt.Sprintf("%d: %v on %v %s", c.ID, c.Kind, c.Queue, c.Kernel))
	})
	fmt.Fprintf(&text, "%s\n%s\nto replay it, pass testutil.Replay(%q) or run:\n    %s",
		order, describe(a.problems), a.schedule, rerunCommand(t, scheduleFlag, a.schedule.String()))
	return text.String()
}
