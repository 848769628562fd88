package sim

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/device/graph"
)

// Schedule decides when commands run. That never changes which races are found.
// The zero Schedule is [Late].
type Schedule struct {
	eager, random bool
	seed          uint64
	choose        func(ready int) int
}

// Late runs a command only when something needs it, so a missing wait shows as
// stale data.
func Late() Schedule { return Schedule{} }

// Eager runs each command as soon as it is ready.
func Eager() Schedule { return Schedule{eager: true} }

// Random runs commands at moments and in an order that depend only on the seed. So do the order
// of a kernel's work-groups and work-items, and the size of its sub-groups unless it requires one.
func Random(seed uint64) Schedule { return Schedule{random: true, seed: seed} }

// Chosen is [Late], but whenever two or more commands could run next, choose picks
// one by its index among them, oldest first. Every legal order is some sequence of
// answers. Choose must not call the machine.
func Chosen(choose func(ready int) int) Schedule { return Schedule{choose: choose} }

// ParseSchedule returns the schedule called "late", "eager" or "random:N".
func ParseSchedule(text string) (Schedule, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	switch name {
	case "late":
		return Late(), nil
	case "eager":
		return Eager(), nil
	}
	if digits, ok := strings.CutPrefix(name, "random:"); ok {
		if seed, err := strconv.ParseUint(digits, 10, 64); err == nil {
			return Random(seed), nil
		}
	}
	return Schedule{}, fmt.Errorf("unknown schedule %q: want late, eager or random:N, with a whole number for N", text)
}

// String returns the name that [ParseSchedule] takes, or "chosen".
func (s Schedule) String() string {
	switch {
	case s.eager:
		return "eager"
	case s.random:
		return "random:" + strconv.FormatUint(s.seed, 10)
	case s.choose != nil:
		return "chosen"
	}
	return "late"
}

// UnmarshalText accepts what [ParseSchedule] does.
func (s *Schedule) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSchedule(string(text))
	return err
}

func (s Schedule) isLate() bool { return !s.eager && !s.random && s.choose == nil }

func (s Schedule) forGraph() graph.Schedule {
	schedule := graph.Schedule{Eager: s.eager}
	if s.random {
		schedule.Random = rand.New(rand.NewPCG(s.seed, 0))
	}
	if s.choose != nil {
		schedule.Choose = func(ready []*graph.Command) int { return s.choose(len(ready)) }
	}
	return schedule
}
