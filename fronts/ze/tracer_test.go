package ze_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
)

type anyCall = callbacks.Traced[ze.Params]

// logging returns a tracer that notes each call in log.
func (r *rig) logging(name string, log *[]string) *ze.Tracer {
	t := r.NewTracer()
	r.ok(ze.SetCallbacks(t, callbacks.Tracer[ze.Params]{
		Prologue: func(call *anyCall) {
			*log = append(*log, fmt.Sprint(name, " before ", call.Slot, " ", call.Err))
			call.Slot = name
		},
		Epilogue: func(call *anyCall) { *log = append(*log, fmt.Sprint(name, " after ", call.Slot, " ", call.Err)) },
	}))
	return t
}

func TestTracersRunInTheOrderEnabled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var log []string
	fence, a, b := r.fence(), r.logging("a", &log), r.logging("b", &log)
	r.logging("never enabled", &log)
	r.ok(b.SetEnabled(true), a.SetEnabled(true), b.SetEnabled(true))
	assert.Equal(t, ze.NotReady, r.FenceQueryStatus(fence))
	r.ok(r.Untraced().FenceReset(fence))
	assert.Equal(t, []string{"b before <nil> <nil>", "a before <nil> <nil>", "b after b ZE_RESULT_NOT_READY", "a after a ZE_RESULT_NOT_READY"}, log)
}

func TestAPrologueChangesTheCall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	tracer := r.NewTracer()
	r.ok(ze.SetCallbacks(tracer, callbacks.Tracer[*ze.FenceCreateParams]{Prologue: func(call *callbacks.Traced[*ze.FenceCreateParams]) {
		call.Params.Desc = &ze.FenceDesc{Flags: ze.FenceFlagSignaled}
	}}), tracer.SetEnabled(true))
	r.ok(r.FenceQueryStatus(r.fence()))
}

func TestTracerRules(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		var log []string
		fence, tracer := r.fence(), r.logging("a", &log)
		set := func() error { return ze.SetCallbacks(tracer, callbacks.Tracer[*ze.InitParams]{}) }
		r.ok(tracer.SetEnabled(true), tracer.SetEnabled(false), set(), tracer.SetEnabled(true))
		assert.Equal(t, ze.ErrInvalidArgument, set())
		assert.Equal(t, ze.ErrHandleObjectInUse, tracer.Destroy())

		proceed := make(chan struct{})
		r.On.FenceReset.Before(func(*ze.FenceResetParams) error { <-proceed; return nil })
		go func() { assert.NoError(t, r.FenceReset(fence)) }()
		synctest.Wait()
		r.ok(tracer.SetEnabled(false))
		assert.Equal(t, ze.ErrInvalidArgument, set())
		assert.Equal(t, ze.ErrHandleObjectInUse, tracer.SetEnabled(true))
		assert.Equal(t, ze.ErrHandleObjectInUse, tracer.SetEnabled(false))

		destroyed := make(chan error, 1)
		go func() { destroyed <- tracer.Destroy() }()
		synctest.Wait()
		assert.Empty(t, destroyed)
		close(proceed)
		r.ok(<-destroyed)
		assert.Equal(t, []string{"a before <nil> <nil>", "a after a <nil>"}, log)
	})
}

func TestACallKeepsTheTracersThatItBeganWith(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		var log []string
		first, second := r.NewTracer(), r.logging("second", &log)
		r.ok(ze.SetCallbacks(first, callbacks.Tracer[*ze.InitParams]{Prologue: func(*callbacks.Traced[*ze.InitParams]) {
			r.ok(second.SetEnabled(false))
			assert.Equal(t, ze.ErrHandleObjectInUse, second.Destroy())
		}}), first.SetEnabled(true), second.SetEnabled(true), r.Init(0))
		assert.Len(t, log, 2)
		assert.Len(t, r.ur.Claim(finding.Deadlock), 1)
	})
}

func TestAProloguesPanicEndsItsCall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	tracer := r.NewTracer()
	r.ok(ze.SetCallbacks(tracer, callbacks.Tracer[ze.Params]{Prologue: func(*anyCall) { panic("in a prologue") }}), tracer.SetEnabled(true))
	assert.Panics(t, func() { _ = r.Init(0) })
	r.ok(tracer.SetEnabled(false), tracer.SetEnabled(false), tracer.Destroy())
}
