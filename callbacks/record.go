package callbacks

import (
	"iter"
	"sync"
)

// Recording holds the calls that have ended since [Point.Record], in that order.
// Each is a deep copy, with the outputs as the caller got them.
//
// Its functions are fields because Go would compile methods again, for every entry
// point, in each package that imports a mock.
type Recording[P any] struct {
	// Calls returns the parameters of each call, failed ones too.
	Calls func() []P
	// Errors returns what each call returned, nil for one that succeeded.
	Errors func() []error
	// All yields the parameters of each call with the error that it returned.
	All func() iter.Seq2[P, error]
	// Clear forgets the calls so far.
	Clear func()
	// Stop ends the recording and keeps its calls.
	Stop func()
}

// Record starts a recording.
func (p *Point[P]) Record() *Recording[P] { return RecordAs[P](As[any](p)) }

// RecordAs is [Point.Record] for a point whose parameters are known to be of type P.
func RecordAs[P any](p *Point[any]) *Recording[P] {
	l := &log{}
	hook := p.add(&Hook{phase: trace, tracer: &tracer{begin: func(any) epilogue { return l }, always: true}})
	return &Recording[P]{
		Calls: func() (calls []P) {
			for _, call := range l.snapshot() {
				calls = append(calls, call.params.(P))
			}
			return calls
		},
		All: func() iter.Seq2[P, error] {
			return func(yield func(P, error) bool) {
				for _, call := range l.snapshot() {
					if !yield(call.params.(P), call.err) {
						return
					}
				}
			}
		},
		Errors: l.errors,
		Clear:  l.clear,
		Stop:   hook.Remove,
	}
}

// log is the part of a Recording that does not depend on P.
type log struct {
	mu    sync.Mutex
	calls []loggedCall
}

type loggedCall struct {
	params any
	err    error
}

func (l *log) end(params any, err error) {
	call := loggedCall{Clone(params), err}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, call)
}

func (l *log) snapshot() []loggedCall {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls
}

func (l *log) errors() (errs []error) {
	for _, call := range l.snapshot() {
		errs = append(errs, call.err)
	}
	return errs
}

func (l *log) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = nil
}
