package testutil

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/sim"
)

// schedule gives the answer to each choice in a run. The default answer is 0: run the oldest
// command, and stay on the same goroutine.
type schedule struct {
	// eager runs each command at once, which leaves no choice between them.
	eager bool
	// detours are the choices whose answer is not 0, in order.
	detours []detour
	// sample, unless zero, is the number of a schedule that is drawn at random from seed.
	sample, seed uint64
}

type detour struct {
	// choice counts the choices of the run from 0.
	choice, answer int
	// what and site explain a detour that a run took.
	what string
	site handles.Site
}

// String returns "late", "eager", "random:SEED:SAMPLE", or detours such as "3:1,7:2".
func (s schedule) String() string {
	switch {
	case s.eager:
		return "eager"
	case s.sample > 0:
		return fmt.Sprintf("random:%d:%d", s.seed, s.sample)
	case len(s.detours) == 0:
		return "late"
	}
	parts := make([]string, len(s.detours))
	for i, d := range s.detours {
		parts[i] = fmt.Sprintf("%d:%d", d.choice, d.answer)
	}
	return strings.Join(parts, ",")
}

func parseSchedule(text string) (s schedule, err error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if name == "" || name == "late" || name == "eager" {
		return schedule{eager: name == "eager"}, nil
	}
	if _, err := fmt.Sscanf(name, "random:%d:%d", &s.seed, &s.sample); err == nil && s.String() == name {
		return s, nil
	}
	s, last := schedule{}, -1
	for part := range strings.SplitSeq(name, ",") {
		before, after, _ := strings.Cut(strings.TrimSpace(part), ":")
		choice, choiceErr := strconv.Atoi(before)
		answer, answerErr := strconv.Atoi(after)
		if choiceErr != nil || answerErr != nil || choice <= last || answer < 1 {
			return s, fmt.Errorf("bad schedule %q: want one that a failure printed, such as late, eager or 3:1,7:2", text)
		}
		s.detours, last = append(s.detours, detour{choice: choice, answer: answer}), choice
	}
	return s, nil
}

// history is what a run chose.
type history struct {
	// schedule has the detours that were taken.
	schedule schedule
	// widths holds the number of answers that each choice had.
	widths   []int
	commands []sim.Command
}

// successors returns up to limit schedules with one more detour, after the last.
// Every schedule is the successor of exactly one other.
func (h history) successors(limit int) (next []schedule) {
	taken, from := h.schedule.detours, 0
	if len(taken) > 0 {
		from = taken[len(taken)-1].choice + 1
	}
	for choice := from; choice < len(h.widths); choice++ {
		for answer := 1; answer < h.widths[choice] && len(next) < limit; answer++ {
			detours := append(slices.Clip(taken), detour{choice: choice, answer: answer})
			next = append(next, schedule{detours: detours})
		}
	}
	return next
}

// chooser makes the choices of one run, from a schedule or at random.
type chooser struct {
	schedule schedule
	random   *rand.Rand
	// A random run considers switching goroutines at one call in switchOdds.
	switchOdds int

	mu   sync.Mutex
	made history
}

func newChooser(s schedule) *chooser {
	c := &chooser{schedule: s}
	if s.sample > 0 {
		// Some bugs need many switches, and some a long stretch without one.
		c.random, c.switchOdds = rand.New(rand.NewPCG(s.seed, s.sample-1)), 1<<((s.sample-1)%5)
	}
	return c
}

// choose returns a number below width. In a random run it is 0, except at a chance of one in
// odds. For any answer but 0 it calls explain.
func (c *chooser) choose(width, odds int, explain func(answer int) (string, handles.Site)) (answer int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	choice := len(c.made.widths)
	c.made.widths = append(c.made.widths, width)
	if planned := c.schedule.detours; len(planned) > 0 && planned[0].choice == choice {
		answer, c.schedule.detours = min(planned[0].answer, width-1), planned[1:]
	} else if c.random != nil && c.random.IntN(odds) == 0 {
		answer = c.random.IntN(width)
	}
	if answer > 0 {
		what, site := explain(answer)
		c.made.schedule.detours = append(c.made.schedule.detours, detour{choice, answer, what, site})
	}
	return answer
}

func (c *chooser) command(ready int) int {
	return c.choose(ready, 1, func(answer int) (string, handles.Site) {
		return fmt.Sprintf("of %d ready commands, run the one that has %d older, during", ready, answer), handles.Stack()
	})
}

func (c *chooser) observe(done sim.Completed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.made.commands = append(c.made.commands, done.Command)
}

func (c *chooser) finish() history {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.made.schedule.eager = c.schedule.eager
	return c.made
}
