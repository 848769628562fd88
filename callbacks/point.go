// Package callbacks is the hook machinery of a mock, for any API whose calls can
// be written as parameter structs. It knows nothing of UR.
//
// Each entry point has a [Point]. A call passes through its hooks in this order:
//
//	prologues → before hooks → replace hooks or back end → after hooks → epilogues
//
// Hooks stack, and can be added and removed at any time: a call works from the
// hooks that were there when it began. No lock is held while one runs, so a hook
// may block, panic or call back in. An error whose method Succeeded reports true, as
// an API's code for success may, is the same as nil.
//
// Tests meet only Point and what its methods return. [Hub], [Enter] and [Run] are
// for those who build a mock.
package callbacks

import (
	"errors"
	"runtime"
	"sync/atomic"
)

// ErrPass is returned by a replace hook to hand the call on, to the next older
// replace hook or else to the back end. From any other hook it is the same as nil.
var ErrPass = errors.New("callbacks: hand the call on")

// Point is where hooks attach to an entry point. P is a pointer to its parameter
// struct or, for a point made by [Join] or [As], an interface that such pointers
// implement. The zero Point is ready to use, and takes one word until it is.
type Point[P any] struct{ cell }

// Hookable is a [Point] whose hooks take P, or a type that embeds a Point to give
// it such methods. A helper that takes one serves every hook point of a mock.
type Hookable[P any] interface {
	Before(hook func(P) error) *Hook
	Replace(hook func(P) error) *Hook
	Around(hook func(params P, next func() error) error) *Hook
	After(hook func(P) error) *Hook

	Fail(err error) *Hook
	FailOnce(err error) *Hook
	FailNth(n int, err error) *Hook
	FailWhen(when func(P) bool, err error) *Hook
	Gate() *Gate
	GateWhen(when func(P) bool) *Gate

	Record() *Recording[P]
	Count() int
	ResetCount()
	Reset()

	add(hook *Hook) *Hook
}

// cell is the part of a Point that does not depend on P. Go compiles each of its methods again for
// every type that embeds a Point, and a mock has hundreds. So its helpers are plain functions.
type cell struct {
	// This spares each of those types a function to compare it.
	_     [0]func()
	state atomic.Pointer[state]
}

// Before adds a hook that may change the call's inputs, or fail it by returning
// an error. Before hooks run oldest first.
func (p *Point[P]) Before(hook func(P) error) *Hook {
	return p.add(&Hook{phase: before, run: erase(hook)})
}

// Replace adds a hook that answers in place of the back end and its validation.
// The newest replace hook is asked first, and may return [ErrPass].
func (p *Point[P]) Replace(hook func(P) error) *Hook {
	return p.add(&Hook{phase: replace, run: erase(hook), origin: origin()})
}

// Around adds a replace hook that wraps what would have answered: next hands the
// call on and returns its error, so the hook sees failures too. If the hook fails a
// call that next has answered, what the call made is given back, as by an after hook.
func (p *Point[P]) Around(hook func(params P, next func() error) error) *Hook {
	around := func(params any, next func() error) error { return hook(params.(P), next) }
	return p.add(&Hook{phase: replace, around: around, origin: origin()})
}

// After adds a hook that runs when the call has succeeded, and may change its
// outputs or fail it. After hooks run oldest first.
func (p *Point[P]) After(hook func(P) error) *Hook {
	return p.add(&Hook{phase: after, run: erase(hook)})
}

// Count returns the number of calls that have begun, whatever became of them.
func (c *cell) Count() int {
	count, point := 0, stateOf(c)
	for _, s := range point.leaves() {
		count += s.count(point.takesImplied(s))
	}
	return count
}

// ResetCount starts the count again, and leaves the hooks in place.
func (c *cell) ResetCount() {
	for _, s := range stateOf(c).leaves() {
		s.resetCount()
	}
}

// Reset starts the count again and removes the hooks, which lets held calls go.
// Those marked by [Hook.Keep] stay.
func (c *cell) Reset() {
	c.ResetCount()
	for _, s := range stateOf(c).leaves() {
		s.removeUnkept()
	}
}

// As returns the same point for hooks that take its parameters as the interface I.
func As[I, P any](p *Point[P]) *Point[I] { return (*Point[I])(p) }

// Join returns a point that stands for all of points. A hook added to it is added
// to each, and its count is their sum.
func Join[I any](points ...*Point[I]) *Point[I] {
	group := &state{members: []*state{}}
	for _, p := range points {
		group.members = append(group.members, stateOf(&p.cell).leaves()...)
		group.explicit = append(group.explicit, stateOf(&p.cell).explicit...)
	}
	joined := &Point[I]{}
	joined.state.Store(group)
	return joined
}

// stateOf returns the state of a point, which it makes on first use.
//
//go:noinline
func stateOf(c *cell) *state {
	if s := c.state.Load(); s != nil {
		return s
	}
	c.state.CompareAndSwap(nil, &state{})
	return c.state.Load()
}

func (c *cell) add(hook *Hook) *Hook {
	hook.point = stateOf(c)
	for _, s := range hook.point.leaves() {
		s.add(hook)
	}
	return hook
}

// erase lets one list hold hooks of any parameter type.
func erase[P any](hook func(P) error) func(any) error {
	if erased, ok := any(hook).(func(any) error); ok {
		return erased
	}
	return func(params any) error { return hook(params.(P)) }
}

// Origin is where a fault or a replace hook was added: two program counters from
// [runtime.Callers], as the first may be in a method that wraps a Point's.
type Origin [2]uintptr

func origin() (pcs Origin) {
	runtime.Callers(3, pcs[:])
	return pcs
}
