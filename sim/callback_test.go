package sim_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
)

// chainCallbacks has each of n callbacks call step and then enqueue the command that
// brings on the next. It returns the most frames that any of them had on its stack.
func (r *rig) chainCallbacks(n int, step func()) (deepest int) {
	done, frames := r.userEvent(), make([]uintptr, 10_000)
	var next func()
	next = func() {
		deepest = max(deepest, runtime.Callers(0, frames))
		n--
		if n < 0 {
			r.ok(r.Sim.CompleteEvent(done))
			return
		}
		step()
		r.whenDone(next)
	}
	next()
	r.ok(r.wait(done))
	return deepest
}

// whenDone enqueues a marker, and has callback called when that is complete.
func (r *rig) whenDone(callback func()) {
	var marker ur.Event
	r.ok(r.EnqueueEventsWait(r.queue, nil, &marker))
	r.ok(r.EventSetCallback(marker, ur.ExecutionInfoComplete, func(ur.Event, ur.ExecutionInfo) { callback() }))
	r.ok(r.EventRelease(marker))
}

func TestAChainOfCallbacksKeepsTheStackShort(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for name, step := range map[string]func(){
		"nothing else": func() {},
		"a wait":       func() { r.ok(r.QueueFinish(r.queue)) },
		"a wait that another callback lifts": func() {
			lifted := r.userEvent()
			r.whenDone(func() { r.ok(r.Sim.CompleteEvent(lifted)) })
			r.ok(r.wait(lifted))
		},
	} {
		assert.Less(t, r.chainCallbacks(5000, step), 1000, name)
	}
}
