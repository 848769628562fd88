package testutil

import (
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/testutil/internal/family"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// SweepFaults tests every error path of body. It runs body once to learn its calls,
// and then again for each, failing that call with an error that the specification
// allows there. Calls that release, free or unmap are left alone.
//
// A run fails t if it has a finding such as a leak, if it panics or never ends, or
// if body returns nil without having repeated the failed call. Each report names
// the call and its line, and gives the command that reruns only that case.
//
// Each run has a fresh mock, and several go on at once. So body should share no
// state between runs, and should return errors rather than call methods of t.
func SweepFaults(t TB, body func(m *urmock.Mock) error, options ...SweepOption) {
	t.Helper()
	s := &sweeper{settings: defaults(), body: body}
	for _, o := range options {
		o.applyToSweep(&s.settings)
	}
	if s.recovers {
		s.plan.Errors = []ur.Result{ur.ErrDeviceLost}
	}
	if s.err != nil {
		t.Errorf("urmock: %v", s.err)
		return
	}
	if problems := s.learn(); len(problems) > 0 {
		if !skipped(t) {
			t.Errorf("\nthe body fails with no fault injected:\n%s", describe(problems))
		}
		return
	}
	faults, err := s.faults()
	if err != nil {
		t.Errorf("urmock: %v", err)
		return
	}
	cases := make([]*faultCase, len(faults))
	inParallel(s.workers, len(faults), func(i int, stalled func()) bool {
		cases[i] = s.try(faults[i], stalled)
		// A body that needs one worker must not run beside a run that is stuck.
		return s.workers > 1 || !cases[i].stuck
	})
	s.report(t, cases)
}

type sweeper struct {
	settings
	body func(*urmock.Mock) error

	// The remaining fields are the results of the run without faults.
	calls      []sweep.Call
	successes  map[ur.Function]int
	concurrent bool
	watch      watch
}

// learn runs the body without faults, to learn its calls.
func (s *sweeper) learn() []finding.Finding {
	var (
		mu    sync.Mutex
		calls []sweep.Call
	)
	concurrent := false
	tr := newTrial(&s.settings)
	if s.recovers && tr.mock.Sim == nil {
		return []finding.Finding{{Kind: finding.Unsupported, Message: "testutil.LoseDevice needs the simulator"}}
	}
	tr.concurrent = true
	tr.begin = func(call *urmock.Traced) {
		rank := tr.family.Join(family.Self())
		mu.Lock()
		defer mu.Unlock()
		first := len(calls)
		calls = append(calls, sweep.CallsOf(call.Params)...)
		call.Slot, concurrent = [2]int{first, len(calls)}, concurrent || rank > 0
	}
	tr.end = func(call *urmock.Traced) {
		mu.Lock()
		defer mu.Unlock()
		own := call.Slot.([2]int)
		for i := own[0]; i < own[1]; i++ {
			calls[i].Failed = call.Err != nil
		}
	}
	// Leave out the calls that fixtures make to release and check their objects.
	ofBody := 0
	tr.returned = func() {
		tr.linger()
		mu.Lock()
		defer mu.Unlock()
		ofBody = len(calls)
	}
	o := tr.run(s.body, s.firstWatch(), "urmock.run", "with no fault")
	mu.Lock()
	defer mu.Unlock()
	s.calls, s.concurrent, s.watch = slices.Clone(calls[:ofBody]), concurrent, s.laterWatch(o.took)
	s.successes = map[ur.Function]int{}
	for _, call := range s.calls {
		if !call.Failed {
			s.successes[call.Function]++
		}
	}
	return tr.problems(o)
}

// faults returns the cases that this process is to run.
func (s *sweeper) faults() ([]sweep.Fault, error) {
	if text := flagValue(faultFlag); text != "" {
		fault, err := sweep.ParseFault(text)
		return []sweep.Fault{fault}, err
	}
	faults := s.plan.Faults(s.calls)
	if len(faults) == 0 {
		return nil, fmt.Errorf("nothing to sweep: none of the body's %d calls to the mock it was given is one to fail", len(s.calls))
	}
	faults = slices.DeleteFunc(faults, func(f sweep.Fault) bool { return !s.shard.HasFault(f) })
	if len(faults) > maxFaults {
		return nil, fmt.Errorf("a sweep may have up to %d faults, and this has %d: shorten the body, or pass Only, Except or Shard", maxFaults, len(faults))
	}
	return faults, nil
}

// maxFaults bounds a job whose time grows with the square of the body's calls.
const maxFaults = 20_000

func skipped(t TB) bool {
	skipper, canSkip := t.(interface{ Skipped() bool })
	return canSkip && skipper.Skipped()
}
