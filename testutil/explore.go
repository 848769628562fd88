package testutil

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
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
	first := e.run(&chooser{schedule: start})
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
		if failure = e.search(first); failure != nil {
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

func (e *explorer) run(c *chooser) *attempt {
	order := sim.Chosen(c.command)
	if c.schedule.eager {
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
	o := tr.run(e.body, e.watch)
	return &attempt{concurrent: stop(), outcome: o, history: c.finish(), problems: tr.problems(o)}
}

// runAll makes attempts until one fails, and returns the first that did.
func (e *explorer) runAll(choosers []*chooser) (attempts []*attempt, failure *attempt) {
	attempts = make([]*attempt, len(choosers))
	inParallel(e.workers, len(choosers), func(i int, _ func()) bool {
		attempts[i] = e.run(choosers[i])
		return !attempts[i].failed()
	})
	attempts = slices.DeleteFunc(attempts, func(a *attempt) bool { return a == nil })
	e.runs += len(attempts)
	if i := slices.IndexFunc(attempts, (*attempt).failed); i >= 0 {
		failure = attempts[i]
	}
	return attempts, failure
}

// search tries the schedules with one detour, then those with two, and so on. When
// they prove too many, it samples.
func (e *explorer) search(first *attempt) *attempt {
	wave := e.ownShare(first.successors(e.orders * max(1, e.shard.Count)))
	for tried := 1; len(wave) > 0; {
		if tried += len(wave); tried > e.orders {
			return e.sample()
		}
		attempts, failure := e.runAll(wave)
		if failure != nil {
			return failure
		}
		wave = nil
		for _, a := range attempts {
			wave = append(wave, a.successors(e.orders-len(wave))...)
		}
	}
	e.exhaustive = true
	_, failure := e.runAll(e.ownShare([]*chooser{{schedule: schedule{eager: true}}}))
	return failure
}

func (e *explorer) sample() *attempt {
	choosers := []*chooser{{schedule: schedule{eager: true}}}
	for i := range e.samples {
		// Some bugs need many switches, and some a long stretch without one.
		choosers = append(choosers, &chooser{random: rand.New(rand.NewPCG(e.seed, uint64(i))), switchOdds: 1 << (i % 5)})
	}
	_, failure := e.runAll(e.ownShare(choosers))
	return failure
}

func (e *explorer) ownShare(all []*chooser) (own []*chooser) {
	for i, c := range all {
		if e.shard.Has(i) {
			own = append(own, c)
		}
	}
	return own
}

// repeat tries a schedule a few times more if the body has goroutines, which race
// freely between their calls.
func (e *explorer) repeat(s schedule) *attempt {
	const repeats = 20
	for i := 0; i < repeats && e.switching; i++ {
		if _, failure := e.runAll([]*chooser{{schedule: s}}); failure != nil {
			return failure
		}
	}
	return nil
}

// shrink drops ever smaller runs of detours for as long as the body fails. A run
// that is stuck is left as it is, since each try would cost a watchdog's time.
func (e *explorer) shrink(failure *attempt) *attempt {
	limit := e.runs + e.orders
	for size := len(failure.schedule.detours) / 2; size > 0 && e.runs < limit && failure.took < e.watch.silence && !failure.stuck; {
		var smaller []*chooser
		detours := failure.schedule.detours
		for end := len(detours); end > 0; end -= size {
			rest := slices.Concat(detours[:max(0, end-size)], detours[end:])
			smaller = append(smaller, &chooser{schedule: schedule{detours: rest}})
		}
		if _, again := e.runAll(smaller); again != nil {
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
	for _, d := range a.schedule.detours {
		fmt.Fprintf(&text, "\n    %s%s", d.what, indented(d.site.Frames()))
	}
	if len(a.commands) > 0 {
		text.WriteString("\nits commands, numbered as enqueued, ran in this order:")
	}
	order := listing(a.commands, func(c sim.Command) string {
		return strings.TrimSpace(fmt.Sprintf("%d: %v on %v %s", c.ID, c.Kind, c.Queue, c.Kernel))
	})
	fmt.Fprintf(&text, "%s\n%s\nto replay it, pass testutil.Replay(%q) or run:\n    %s",
		order, describe(a.problems), a.schedule, rerunCommand(t, scheduleFlag, a.schedule.String()))
	return text.String()
}
