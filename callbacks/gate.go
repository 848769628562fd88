package callbacks

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/internal/support/watchdog"
)

// ErrNoCall is returned by [Gate.Wait] when no call came.
var ErrNoCall = errors.New("callbacks: no call reached the gate")

// Gate holds calls, ahead of the back end, until the test lets them go. Closing
// the mock lets them go too. Held calls block durably, in the sense of
// testing/synctest.
type Gate struct {
	hook Hook
	when func(params any) bool
	held atomic.Int64

	entered, opened     chan struct{}
	enterOnce, openOnce sync.Once
	// err is what held calls return, once opened is closed.
	err error
}

// Gate adds a gate that holds every call.
func (c *cell) Gate() *Gate { return addGate(c, always) }

func always(any) bool { return true }

// GateWhen adds a gate that holds each call for which when holds.
//
//go:noinline
func (p *Point[P]) GateWhen(when func(P) bool) *Gate {
	return addGate(&p.cell, func(params any) bool { return when(params.(P)) })
}

func addGate(c *cell, when func(any) bool) *Gate {
	g := &Gate{when: when, entered: make(chan struct{}), opened: make(chan struct{})}
	g.hook = Hook{phase: before, gate: g}
	c.add(&g.hook)
	return g
}

// Entered returns a channel that is closed when the first call is held.
func (g *Gate) Entered() <-chan struct{} { return g.entered }

// Wait blocks until the first call is held. It gives up with [ErrNoCall] if the
// gate is opened first, or after ten seconds.
func (g *Gate) Wait() error {
	timer := watchdog.Start(0)
	defer timer.Stop()
	select {
	case <-g.entered:
	case <-g.opened:
	case <-timer.C:
	}
	select {
	case <-g.entered:
		return nil
	default:
		return ErrNoCall
	}
}

// Held returns the number of calls that are waiting at the gate.
func (g *Gate) Held() int { return int(g.held.Load()) }

// Release removes the gate and lets the held calls go on.
func (g *Gate) Release() { g.hook.Remove() }

// Fail removes the gate and makes the held calls return err.
func (g *Gate) Fail(err error) {
	g.hook.detach()
	g.open(err)
}

func (g *Gate) open(err error) {
	g.openOnce.Do(func() {
		g.err = err
		close(g.opened)
	})
}

func (g *Gate) hold(hub *Hub, params any) error {
	if !g.when(params) {
		return nil
	}
	timer := watchdog.Start(hub.Watchdog)
	defer timer.Stop()
	g.held.Add(1)
	defer g.held.Add(-1)
	g.enterOnce.Do(func() { close(g.entered) })
	select {
	case <-g.opened:
	case <-hub.gatesOpened():
	case <-timer.C:
		return hub.Owner.Stuck(params)
	}
	g.open(nil)
	return g.err
}
