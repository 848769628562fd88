package trace

import (
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/urmock/urmock/internal/call/work"
	"github.com/urmock/urmock/ur"
)

// DiffOption changes what [Diff] compares.
type DiffOption func(*diffConfig)

type diffConfig struct{ ignoreTiming bool }

// IgnoreTiming has [Diff] compare only the work that is given to the device, and its order
// by happens-before, so that the runs of a threaded program are equal. Each change has a
// reason. Both traces are held in memory, and must have all of their calls.
// docs/traces.md says what counts.
func IgnoreTiming() DiffOption { return func(c *diffConfig) { c.ignoreTiming = true } }

// workTrace is a trace as [IgnoreTiming] sees it.
type workTrace struct {
	log *work.Log
	// race is the first command that raced with another, or nil.
	race *Record
	err  error
}

func readWork(records Records) workTrace {
	t, hasCalls := workTrace{log: work.NewLog()}, false
	t.err = each(records, func(r *Record) error {
		switch {
		case r.Kind == KindCall && r.Result == ur.Success:
			hasCalls = true
			t.log.Add(work.Call{Function: r.Function, Line: r.Line, JSON: r.JSON})
		case r.Command == nil:
		case !hasCalls:
			return fmt.Errorf("line %d has a command but no call leads up to it: timing can be ignored only in a trace that has its calls", r.Line)
		default:
			c := r.Command
			t.log.AddRun(work.Run{ID: c.ID, Queue: c.Queue, Event: c.Event, Kernel: c.Kernel, JSON: r.JSON})
			if c.Raced && t.race == nil {
				t.race = r
			}
		}
		return nil
	})
	return t
}

func diffWork(before, after Records) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		var first workTrace
		var reading sync.WaitGroup
		reading.Go(func() { first = readWork(before) })
		second := readWork(after)
		reading.Wait()
		for _, err := range []error{first.err, second.err} {
			if err != nil && !errors.Is(err, ErrTruncated) {
				yield(Change{}, err)
				return
			}
		}
		for d := range work.Compare(first.log, second.log) {
			if !yield(Change{Removed: recordsOf(d.Calls[0]), Added: recordsOf(d.Calls[1]), Reason: d.Reason}, nil) {
				return
			}
		}
		if change, differs := compareRaces(first.race, second.race); differs && !yield(change, nil) {
			return
		}
		if err := errors.Join(first.err, second.err); err != nil {
			yield(Change{}, err)
		}
	}
}

// compareRaces finds a missing wait that no footprint shows, such as one for a copy to the host.
func compareRaces(first, second *Record) (change Change, differs bool) {
	const reason = "in the %s trace %s races with another command, as a wait or a dependency is missing; in the %s nothing races"
	switch {
	case first != nil && second == nil:
		return Change{Removed: []*Record{first}, Reason: fmt.Sprintf(reason, "first", token(titles{}.of(first.Command)), "second")}, true
	case first == nil && second != nil:
		return Change{Added: []*Record{second}, Reason: fmt.Sprintf(reason, "second", token(titles{}.of(second.Command)), "first")}, true
	}
	return Change{}, false
}

func recordsOf(calls []work.Call) (records []*Record) {
	for _, c := range calls {
		records = append(records, &Record{Kind: KindCall, Line: c.Line, JSON: c.JSON, Function: c.Function})
	}
	return records
}
