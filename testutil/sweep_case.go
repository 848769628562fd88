package testutil

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/testutil/internal/family"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// faultCase is how the run with one fault ended.
type faultCase struct {
	fault sweep.Fault
	injection
	outcome
}

// injection is what became of a fault.
type injection struct {
	// reached is false if the body took another path this time.
	reached bool
	// call is the failed call as text, and site is where it was made.
	call string
	site handles.Site
	// repeated is set if the same call later succeeded.
	repeated bool
	// successes counts the calls to the entry point that succeeded.
	successes int
}

// injector fails one call.
type injector struct {
	fault     sweep.Fault
	formatter *trace.Formatter
	// outage is nil unless the fault loses the devices.
	outage *outage

	mu     sync.Mutex
	seen   int
	target ur.Params
	// failed is a copy of the target, until its leak is forgiven.
	failed ur.Params
	injection
}

func (s *sweeper) try(fault sweep.Fault, stalled func()) *faultCase {
	tr := newTrial(&s.settings)
	in := &injector{fault: fault, formatter: trace.NewFormatter(tr.mock)}
	tr.concurrent = s.concurrent
	if s.concurrent {
		tr.begin = func(*urmock.Traced) { tr.family.Join(family.Self()) }
	}
	callbacks.Trace(tr.mock.On.Function(fault.Function), urmock.Tracer{Prologue: in.begin, Epilogue: in.end}).Keep()
	tr.mock.On.Function(fault.Function).Before(in.strike).Keep()
	if s.recovers {
		in.outage = newOutage(tr.mock)
	}
	if fault.Function.Releases() {
		// Leaks are looked for when an adapter's last reference goes, too.
		tr.mock.On.AdapterRelease.Before(func(p *ur.AdapterReleaseParams) error {
			if adapter := tr.mock.Handles.Find(untyped(p.Adapter)); adapter != nil && adapter.RefCount() == 1 {
				in.forgiveLeak(tr.mock)
			}
			return nil
		}).Keep()
		tr.mock.Cleanup(func() { in.forgiveLeak(tr.mock) })
	}
	w := s.watch
	w.stalled = stalled
	c := &faultCase{fault: fault, outcome: tr.run(s.body, w, faultFlag, fault.String())}
	in.mu.Lock()
	defer in.mu.Unlock()
	c.injection = in.injection
	switch {
	case !c.reached, s.recovers && c.err != nil:
		c.findings = tr.problems(c.outcome)
	case c.err == nil && !c.cutShort && !s.maySucceed(c) && !in.outage.isOver():
		c.findings = append(c.findings, finding.Finding{
			Kind: swallowedError,
			Message: fmt.Sprintf("the body returned nil although %v failed; if that is right, pass testutil.Tolerate(ur.Function%s, %#v)",
				fault.Function, strings.TrimPrefix(fault.Function.String(), "ur"), fault.Err),
		})
	}
	return c
}

func (in *injector) begin(call *urmock.Traced) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.seen++
	if in.seen == in.fault.Occurrence {
		in.target, in.failed = call.Params, callbacks.Clone(withoutDestination(call.Params))
		in.reached, in.call, in.site = true, in.format(call.Params), handles.Stack()
	}
}

// format shows a call as having failed, and so only its inputs.
func (in *injector) format(p ur.Params) string {
	return in.formatter.Format(withoutDestination(p), in.fault.Err)
}

func (in *injector) strike(p ur.Params) error {
	in.mu.Lock()
	isTarget := p == in.target
	in.mu.Unlock()
	if !isTarget {
		return nil
	}
	if in.outage != nil {
		in.outage.begin()
	}
	return in.fault.Err
}

func (in *injector) end(call *urmock.Traced) {
	if call.Err != nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.successes++
	in.repeated = in.repeated || in.reached && in.format(call.Params) == in.call
}

// forgiveLeak drops the reference that the failed call was to release, if the
// object still has one.
func (in *injector) forgiveLeak(m *urmock.Mock) {
	in.mu.Lock()
	failed := in.failed
	in.failed = nil
	in.mu.Unlock()
	if failed == nil {
		return
	}
	for field, value := range ur.Fields(failed) {
		h := untyped(value.Interface())
		if ptr, ok := reflect.TypeAssert[ur.Ptr](value); ok && m.Sim != nil {
			h = m.Sim.Allocation(ptr)
		}
		if o := m.Handles.Find(h); o != nil && !o.Pinned() && field.Role == ur.RoleRelease {
			o.Release()
		}
	}
}

// maySucceed reports whether the body may succeed despite the fault.
func (s *sweeper) maySucceed(c *faultCase) bool {
	// A loop that ignores an error repeats the call too, but ends one success short.
	return c.repeated && c.successes >= s.successes[c.fault.Function] || slices.ContainsFunc(s.tolerated, func(t tolerance) bool {
		return (t.functions == nil || sweep.Lists(t.functions, c.fault.Function)) &&
			(len(t.errs) == 0 || slices.Contains(t.errs, c.fault.Err))
	})
}

func (c *faultCase) heading() string {
	if !c.reached {
		return fmt.Sprintf("the body went wrong before it reached call %d to %v; do its runs share state?", c.fault.Occurrence, c.fault.Function)
	}
	heading := fmt.Sprintf("when call %d to %v fails:\n    %s", c.fault.Occurrence, c.fault.Function, c.call)
	return heading + indented(c.site.Frames())
}

// signature is equal for cases that fail at one line and go wrong in one way.
func (c *faultCase) signature() string {
	var key strings.Builder
	if c.reached {
		fmt.Fprint(&key, c.fault.Function, c.site.Frames())
	}
	for _, f := range c.findings {
		fmt.Fprint(&key, f.Kind)
		for _, note := range f.Notes {
			fmt.Fprint(&key, note.Stack)
		}
	}
	return key.String()
}

// withoutDestination returns p or, if it is a read into a slice, a shallow copy with
// zeros for that slice: what it held before is no part of the request.
func withoutDestination(p ur.Params) ur.Params {
	dst := effects.Of(p.Function()).Destination
	if !dst.Exists() {
		return p
	}
	copied := p.Function().NewParams()
	reflect.ValueOf(copied).Elem().Set(reflect.ValueOf(p).Elem())
	dst.In(copied).SetBytes(make([]byte, dst.In(p).Len()))
	return copied
}
