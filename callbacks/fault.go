package callbacks

import (
	"slices"
	"sync/atomic"
)

// A fault is a before hook, so a call that it fails never reaches the back end.

// Fail makes every call return err.
func (c *cell) Fail(err error) *Hook {
	return addFault(c, &Fault{Err: err, Origin: origin()}, always)
}

// FailOnce makes the next call that no older hook fails return err.
func (c *cell) FailOnce(err error) *Hook {
	f := &Fault{Err: err, Origin: origin(), firesOnce: true}
	return addFault(c, f, func(any) bool { return !f.fired.Swap(true) })
}

// FailNth makes the nth call from now, counting from 1, return err.
func (c *cell) FailNth(n int, err error) *Hook {
	if n < 1 {
		panic("callbacks: FailNth counts calls from 1")
	}
	f := &Fault{Err: err, Nth: n, Origin: origin(), firesOnce: true}
	return addFault(c, f, func(any) bool { return f.calls.Add(1) == int64(n) })
}

// FailWhen makes each call for which when holds return err.
func (p *Point[P]) FailWhen(when func(P) bool, err error) *Hook {
	return addFault(&p.cell, &Fault{Err: err, Origin: origin()}, func(params any) bool { return when(params.(P)) })
}

// Fault describes a hook that was added by Fail, FailOnce, FailNth or FailWhen.
type Fault struct {
	Err    error
	Origin Origin
	// Nth is zero unless FailNth added it.
	Nth int
	// Shared is set if its point stands for several.
	Shared bool

	firesOnce bool
	calls     atomic.Int64
	fired     atomic.Bool
}

// Calls returns how many calls a fault from FailNth has counted.
func (f *Fault) Calls() int { return int(f.calls.Load()) }

func addFault(c *cell, f *Fault, when func(params any) bool) *Hook {
	if f.Err == nil {
		panic("callbacks: a fault needs an error to fail with")
	}
	f.Shared = len(stateOf(c).members) > 1
	hook := &Hook{phase: before, fault: f}
	hook.run = func(params any) error {
		if !when(params) {
			return nil
		}
		f.fired.Store(true)
		// Later calls need not pass a fault that is spent, unless a reset has something to undo.
		if f.firesOnce && hook.onRemove.Load() == nil {
			hook.detach()
		}
		return f.Err
	}
	if f.Nth > 0 {
		hook.OnMiss(func(any) { f.calls.Add(1) })
	}
	return c.add(hook)
}

// Used reports whether p has been called, has had a hook, or has had its count read.
func Used(p *Point[any]) bool { return p.state.Load() != nil }

// Intercepted reports whether one entry point has a hook of its own, other than a fault, that
// can change a call.
func Intercepted[P any](p *Point[P]) bool {
	s := stateOf(&p.cell)
	hooks := s.hooks.Load()
	return hooks != nil && slices.ContainsFunc(slices.Concat(hooks[before:]...), func(h *Hook) bool { return h.point == s && h.fault == nil })
}

// Unfired returns the faults on one entry point that have failed no call, oldest first.
func Unfired[P any](p *Point[P]) (faults []*Fault) {
	if hooks := stateOf(&p.cell).hooks.Load(); hooks != nil {
		for _, hook := range hooks[before] {
			if hook.fault != nil && !hook.fault.fired.Load() {
				faults = append(faults, hook.fault)
			}
		}
	}
	return faults
}
