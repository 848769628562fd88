package testutil

import (
	"reflect"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Spy is a mock that logs each call as it returns, for assertions and diffs.
type Spy struct {
	*urmock.Mock

	mu        sync.Mutex
	formatter *trace.Formatter
	calls     []Call
	marks     calllog.Marks
	// cleared counts the calls that Reset took from the log.
	cleared int
	roles   map[handles.Handle]string
}

// Call is a call that has returned.
type Call struct {
	// Params is a deep copy, with the outputs as the caller got them. The Dst of a
	// read that did not block keeps only its length.
	Params ur.Params
	Err    error

	function ur.Function
	text     string
	site     handles.Site
	// places holds, by field name, the pointers that led into an allocation.
	places map[string]place
	// implied are the calls of older entry points that it stands for.
	implied []Call
}

// place is a pointer as an allocation and an offset.
type place struct {
	allocation handles.Handle
	location   sim.Location
}

// String returns the call as the line that a trace would show.
func (c Call) String() string {
	if c.text == "" && c.Params != nil {
		return trace.NewFormatter(nil).Format(c.Params, c.Err)
	}
	return c.text
}

// New is [urmock.New] with a log of the calls.
func New(t urmock.TB, options ...urmock.Option) *Spy {
	t.Helper()
	return SpyOn(urmock.New(t, options...))
}

// SpyOn logs the calls to m from now on.
func SpyOn(m *urmock.Mock) *Spy {
	s := &Spy{Mock: m, formatter: trace.NewFormatter(m), roles: map[handles.Handle]string{}}
	m.Trace(urmock.Tracer{Epilogue: s.log}).Keep()
	m.OnMark(s.logMark).Keep()
	return s
}

func (s *Spy) log(traced *urmock.Traced) {
	call := s.newCall(callbacks.Clone(traced.Params), traced.Err, s.Handles.Here())
	for _, p := range successor.Calls(call.Params) {
		call.implied = append(call.implied, s.newCall(p, call.Err, call.site))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	call.text = s.formatter.Format(call.Params, call.Err)
	for i := range call.implied {
		call.implied[i].text = s.formatter.Format(call.implied[i].Params, call.Err)
	}
	s.calls = append(s.calls, call)
}

func (s *Spy) newCall(p ur.Params, err error, site handles.Site) Call {
	call := Call{Params: p, Err: err, function: p.Function(), site: site}
	for field, value := range ur.Fields(call.Params) {
		if ptr, isPtr := reflect.TypeAssert[ur.Ptr](value); isPtr {
			if at, ok := s.locate(ptr); ok {
				if call.places == nil {
					call.places = map[string]place{}
				}
				call.places[field.Name] = at
			}
		}
	}
	return call
}

func (s *Spy) locate(ptr ur.Ptr) (place, bool) {
	if s.Sim == nil || ptr.IsNil() {
		return place{}, false
	}
	location, ok := s.Inspect().Locate(ptr)
	return place{s.Inspect().Allocation(ptr), location}, ok
}

// Calls returns the calls to the given entry points, or to all if none is given, in
// the order in which they returned. For an entry point that a newer one has replaced, that includes
// the calls which those of the newer one stand for.
func (s *Spy) Calls(functions ...ur.Function) []Call {
	return s.filter(everyCall, toAnyOf(functions))
}

// toAnyOf keeps the calls to the given entry points, or all if none is given.
func toAnyOf(functions []ur.Function) func(*Call) bool {
	return func(c *Call) bool { return len(functions) == 0 || slices.Contains(functions, c.function) }
}

// Mark is a moment in the life of a [Spy], taken by the test. The zero Mark is its start. For
// the named marks that the code under test sets, see [Assertions.Between].
type Mark struct {
	calls int
	live  map[*handles.Object]int
}

// Mark returns the present moment.
func (s *Spy) Mark() Mark {
	live := map[*handles.Object]int{}
	for _, o := range s.Handles.Live() {
		live[o] = o.RefCount()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return Mark{s.cleared + len(s.calls), live}
}

// CallsSince returns the calls that have returned since mark.
func (s *Spy) CallsSince(mark Mark) []Call { return slices.Clone(s.within(mark.span())) }

func (m Mark) span() calllog.Span { return calllog.Span{Start: m.calls, End: everyCall.End} }

// within returns a part of the log itself, whose entries never change.
func (s *Spy) within(span calllog.Span) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := func(number int) int { return min(max(number-s.cleared, 0), len(s.calls)) }
	return s.calls[index(span.Start):index(span.End)]
}

// withImplied is [Spy.within], with each call after those that it implies.
func (s *Spy) withImplied(span calllog.Span) (all []*Call) {
	calls := s.within(span)
	for i := range calls {
		for j := range calls[i].implied {
			all = append(all, &calls[i].implied[j])
		}
		all = append(all, &calls[i])
	}
	return all
}

// filter returns the calls to keep. In place of one that is not, it returns those to keep of the
// calls that it implies.
func (s *Spy) filter(span calllog.Span, keep func(*Call) bool) (kept []Call) {
	calls := s.within(span)
	for i := range calls {
		if keep(&calls[i]) {
			kept = append(kept, calls[i])
			continue
		}
		for j := range calls[i].implied {
			if implied := &calls[i].implied[j]; keep(implied) {
				kept = append(kept, *implied)
			}
		}
	}
	return kept
}

// Reset is [urmock.Mock.Reset], and also empties the log.
func (s *Spy) Reset() {
	s.Mock.Reset()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleared, s.calls, s.marks = s.cleared+len(s.calls), nil, nil
}

// Handle is a handle of any kind, such as a [ur.Queue].
type Handle interface{ Kind() handles.Kind }

// untyped returns null for what is no handle.
func untyped(x any) handles.Handle {
	if _, isHandle := x.(Handle); !isHandle || !reflect.ValueOf(x).CanUint() {
		return 0
	}
	return handles.Handle(reflect.ValueOf(x).Uint())
}
