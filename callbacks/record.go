package callbacks

import (
	"iter"
	"slices"
	"sync"
)

// Recording holds the calls that have ended since [Point.Record], in that order.
// Each is a deep copy, with the outputs as the caller got them.
type Recording[P any] struct{ log }

// log is the part of a Recording that does not depend on P.
type log struct {
	hook *Hook

	mu     sync.Mutex
	params []any
	errs   []error
}

// Record starts a recording.
func (p *Point[P]) Record() *Recording[P] {
	r := &Recording[P]{}
	r.hook = p.add(&Hook{phase: trace, tracer: &tracer{begin: r.begin, always: true}})
	return r
}

// Calls returns the parameters of each call, failed ones too.
func (r *Recording[P]) Calls() []P {
	var calls []P
	all, _ := r.snapshot()
	for _, params := range all {
		calls = append(calls, params.(P))
	}
	return calls
}

// All yields the parameters of each call with the error that it returned.
func (r *Recording[P]) All() iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		params, errs := r.snapshot()
		for i := range params {
			if !yield(params[i].(P), errs[i]) {
				return
			}
		}
	}
}

// Errors returns what each call returned, nil for one that succeeded.
func (l *log) Errors() []error {
	_, errs := l.snapshot()
	return slices.Clone(errs)
}

// Clear forgets the calls so far.
func (l *log) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.params, l.errs = nil, nil
}

// Stop ends the recording and keeps its calls.
func (l *log) Stop() { l.hook.Remove() }

func (l *log) begin(params any) func(error) {
	return func(err error) {
		kept := Clone(params)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.params, l.errs = append(l.params, kept), append(l.errs, err)
	}
}

func (l *log) snapshot() (params []any, errs []error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.params, l.errs
}
