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
	// Slot starts nil. The prologue may set it to pass a value to the epilogue.
	Slot any
}

// Trace adds a tracer to p.
func Trace[P any](p Hookable[P], t Tracer[P]) *Hook {
	return p.add(&Hook{phase: trace, tracer: &tracer{begin: func(params any) epilogue {
		call := &tracedCall[P]{Traced[P]{Params: params.(P)}, t.Epilogue}
		if t.Prologue != nil {
			t.Prologue(&call.Traced)
		}
		return call
	}}})
}

type tracer struct {
	// begin runs the prologue.
	begin func(params any) epilogue
	// always marks a recording, which sees untraced calls too.
	always bool
}

// epilogue is what a tracer has left to do for one call.
type epilogue interface{ end(params any, err error) }

type tracedCall[P any] struct {
	Traced[P]
	epilogue func(*Traced[P])
}

func (c *tracedCall[P]) end(_ any, err error) {
	if c.epilogue != nil {
		c.Err = err
		c.epilogue(&c.Traced)
	}
}
