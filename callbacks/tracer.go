package callbacks

import "errors"

// ErrAborted is the outcome that epilogues and recordings see for a call that a
// panic or t.Fatal ended.
var ErrAborted = errors.New("callbacks: the call panicked or its goroutine exited")

// Tracer watches calls, whatever their outcome, as a Level Zero tracer does. It
// cannot skip a call or change its error. Prologues run in the order in which
// their tracers were added, and so do epilogues. Either may be nil.
type Tracer[P any] struct {
	Prologue func(*Traced[P])
	Epilogue func(*Traced[P])
}

// Traced is one call as one tracer sees it.
type Traced[P any] struct {
	// Params are the call's own, so a prologue's change reaches the back end.
	Params P
	// Err is the call's outcome in the epilogue, and nil in the prologue.
	Err error
	// Slot starts nil, and carries what the prologue likes to the epilogue.
	Slot any
}

// Trace adds a tracer to p.
func Trace[P any](p *Point[P], t Tracer[P]) *Hook {
	return p.add(&Hook{phase: trace, tracer: &tracer{begin: func(params any) func(error) {
		call := &Traced[P]{Params: params.(P)}
		if t.Prologue != nil {
			t.Prologue(call)
		}
		return func(err error) {
			if t.Epilogue != nil {
				call.Err = err
				t.Epilogue(call)
			}
		}
	}}})
}

type tracer struct {
	// begin runs the prologue and returns the epilogue.
	begin func(params any) (end func(error))
	// always marks a recording, which sees untraced calls too.
	always bool
}

// traced runs call between the tracers' prologues and epilogues.
func traced(hooks []*Hook, params any, mode Mode, call func() error) (err error) {
	var few [4]func(error)
	ends := few[:0]
	err = ErrAborted
	defer func() {
		for _, end := range ends {
			end(err)
		}
	}()
	for _, hook := range hooks {
		if mode&Untraced == 0 || hook.tracer.always {
			ends = append(ends, hook.tracer.begin(params))
		}
	}
	return call()
}
