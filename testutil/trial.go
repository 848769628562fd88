package testutil

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/testutil/internal/family"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/urmock"
)

// The ways in which a body can go wrong without misusing the mock.
const (
	swallowedError finding.Kind = "swallowed-error"
	bodyError      finding.Kind = "error"
	bodyExit       finding.Kind = "goexit"
)

// trial is one run of a body on a mock of its own. Whatever the body does, the
// run ends.
type trial struct {
	mock *urmock.Mock
	// family is the goroutine root, which runs the body, and those that work for it.
	family family.Family
	root   family.ID
	// begin and end, if set, see each call.
	begin, end func(*urmock.Traced)
	// returned, if set, is called when the body has ended, before the mock closes.
	returned func()
	// concurrent is set if the body is known to call from several goroutines.
	concurrent bool

	calls     atomic.Int64
	abandoned atomic.Bool

	mu sync.Mutex
	// refusals holds the last few calls that failed.
	refusals []refusal
}

type refusal struct {
	call string
	site handles.Site
}

// outcome is how a trial ended.
type outcome struct {
	// err is what the body returned.
	err      error
	findings []finding.Finding
	// cutShort is set if the body did not return, and stuck if it still runs.
	cutShort, stuck bool
	took            time.Duration
}

func newTrial(s *settings, options ...urmock.Option) *trial {
	options = slices.Concat([]urmock.Option{urmock.WithWatchdog(s.watchdog)}, s.mock, options)
	tr := &trial{mock: urmock.Open(options...)}
	tr.mock.Trace(urmock.Tracer{Prologue: tr.prologue, Epilogue: tr.epilogue}).Keep()
	tr.mock.Cleanup(func() {
		// The last commands' callbacks may have woken a goroutine that cleans up.
		if len(tr.mock.Handles.Live()) > 0 {
			tr.lingerWhile(func(members []family.Goroutine) bool {
				return !allBlocked(members) || family.Descendants(tr.root) > len(members)
			})
		}
	})
	return tr
}

func (tr *trial) prologue(call *urmock.Traced) {
	if tr.abandoned.Load() {
		select {} // A goroutine cannot be ended from outside, but it can be stopped from spinning.
	}
	tr.calls.Add(1)
	if tr.begin != nil {
		tr.begin(call)
	}
}

func (tr *trial) epilogue(call *urmock.Traced) {
	if tr.end != nil {
		tr.end(call)
	}
	if call.Err != nil {
		const kept = 3
		refused := refusal{trace.NewFormatter(tr.mock).Format(call.Params, call.Err), handles.Stack()}
		if machine := tr.mock.Sim; machine != nil {
			if reason := friend.Of(machine).TakeReason(call.Params.Function(), call.Err); reason != "" {
				refused.call += " (" + reason + ")"
			}
		}
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.refusals = append(tr.refusals[max(0, len(tr.refusals)-kept+1):], refused)
	}
}

// run runs body on a new goroutine, so that it may panic, exit or block for ever.
// Nothing can recover a panic on a goroutine that body starts, so each inherits a
// profiler label with key and value, which say how to repeat the run.
func (tr *trial) run(body func(*urmock.Mock) error, w watch, key, value string) outcome {
	start, done := time.Now(), make(chan outcome, 1)
	go func() {
		var o outcome
		tr.root = tr.family.Found(key, value)
		defer func() {
			o.took = time.Since(start)
			done <- o
		}()
		defer o.guard(func() { tr.close(&o) })
		o.guard(func() { o.err = body(tr.mock) })
	}()
	return w.await(tr, done)
}

// guard makes a finding of a panic or an exit in f.
func (o *outcome) guard(f func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		crash := finding.Finding{
			Kind:    bodyExit,
			Message: "the body ended its goroutine, as t.Fatal does; have it return errors instead",
			Notes:   misuse.At(nil, "it happened", handles.Stack()),
		}
		if value := recover(); value != nil {
			crash.Kind, crash.Message = finding.Panic, fmt.Sprint(value)
		}
		o.findings, o.cutShort = append(o.findings, crash), true
	}()
	f()
	returned = true
}

func (tr *trial) close(o *outcome) {
	if tr.returned != nil {
		tr.returned()
	}
	if tr.concurrent {
		tr.linger()
	}
	joined, _ := tr.mock.Close().(interface{ Unwrap() []error })
	if joined == nil {
		return
	}
	for _, err := range joined.Unwrap() {
		// A body that was cut short had no chance to release anything.
		if f, _ := errors.AsType[finding.Finding](err); f.Kind != finding.Leak || !o.cutShort {
			o.findings = append(o.findings, f)
		}
	}
}

// linger gives the goroutines that the body left behind about a second to finish.
func (tr *trial) linger() {
	tr.lingerWhile(func(members []family.Goroutine) bool { return !allBlocked(members) })
}

func (tr *trial) lingerWhile(busy func(members []family.Goroutine) bool) {
	start := time.Now()
	for pause := time.Microsecond; time.Since(start) < time.Second && busy(tr.family.Members()); pause *= 2 {
		time.Sleep(pause)
	}
}

// problems returns the findings of a run that should have succeeded, and its error
// as one more.
func (tr *trial) problems(o outcome) []finding.Finding {
	if o.err == nil {
		return o.findings
	}
	failure := finding.Finding{Kind: bodyError, Message: fmt.Sprint("the body returned: ", o.err)}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, refused := range tr.refusals {
		failure.Notes = misuse.At(failure.Notes, "a call failed, "+refused.call+",", refused.site)
	}
	if machine := tr.mock.Sim; machine != nil {
		failure.Notes = append(failure.Notes, friend.Of(machine).Hints()...)
	}
	return append([]finding.Finding{failure}, o.findings...)
}
