package callbacks

import "sync/atomic"

// Faults are before hooks, so a call that they fail never reaches the back end.

// Fail makes every call return err.
func (c *cell) Fail(err error) *Hook {
	return c.add(fault(err, func(any) bool { return true }))
}

// FailOnce makes the next call that no older hook fails return err.
func (c *cell) FailOnce(err error) *Hook {
	var spent atomic.Bool
	return c.add(fault(err, func(any) bool { return !spent.Swap(true) }))
}

// FailNth makes the nth call from now, counting from 1, return err.
func (c *cell) FailNth(n int, err error) *Hook {
	if n < 1 {
		panic("callbacks: FailNth counts calls from 1")
	}
	var calls atomic.Int64
	hook := fault(err, func(any) bool { return calls.Add(1) == int64(n) })
	hook.OnMiss(func(any) { calls.Add(1) })
	return c.add(hook)
}

// FailWhen makes each call for which when holds return err.
func (p *Point[P]) FailWhen(when func(P) bool, err error) *Hook {
	return p.add(fault(err, func(params any) bool { return when(params.(P)) }))
}

func fault(err error, when func(params any) bool) *Hook {
	if err == nil {
		panic("callbacks: a fault needs an error to fail with")
	}
	return &Hook{phase: before, run: func(params any) error {
		if when(params) {
			return err
		}
		return nil
	}}
}
