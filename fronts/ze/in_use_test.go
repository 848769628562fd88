package ze_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestAListMustBeWaitedForBeforeItIsReset(t *testing.T) {
	t.Parallel()
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager()} {
		r := newRig(t, urmock.WithSchedule(schedule))
		list, k, ptr, early, late, fence := r.list(), r.kernel(), r.shared(0), r.event(), r.event(), r.fence()
		for name, wait := range map[string]func() error{
			"fence":      func() error { return r.FenceHostSynchronize(fence, 1e9) },
			"queue":      func() error { return r.CommandQueueSynchronize(r.queue, ze.Forever) },
			"last event": func() error { return r.EventHostSynchronize(late, ze.Forever) },
			"too early":  func() error { return r.EventHostSynchronize(early, ze.Forever) },
		} {
			r.add(list, k, ptr, 1, early)
			r.add(list, k, ptr, 1, late, early)
			r.ok(r.CommandListAppendBarrier(list, 0, nil))
			r.execute(r.queue, list, fence)
			r.ok(wait(), r.CommandListReset(list))
			assert.Len(t, r.ur.Claim(finding.UseAfterFree), only(name == "too early", 1), name)
			r.ok(r.FenceHostSynchronize(fence, ze.Forever), r.EventHostReset(early), r.EventHostReset(late))
		}
	}
}

func TestWhatALaunchNeedsMustOutliveIt(t *testing.T) {
	t.Parallel()
	calls := []string{"zeCommandListDestroy", "zeCommandQueueDestroy", "zeKernelDestroy", "zeModuleDestroy", "zeEventDestroy", "zeEventPoolDestroy"}
	for first, call := range calls {
		for _, waits := range []bool{true, false} {
			r := newRig(t, urmock.WithSchedule(sim.Eager()))
			list := must(r.CommandListCreate(r.context, r.device, &ze.CommandListDesc{}))
			queue := must(r.CommandQueueCreate(r.context, r.device, &ze.CommandQueueDesc{}))
			module, _, err := r.ModuleCreate(r.context, r.device, &ze.ModuleDesc{Input: []byte("Go kernels")}, false)
			r.ok(err)
			k := must(r.KernelCreate(module, &ze.KernelDesc{KernelName: "add"}))
			pool := must(r.EventPoolCreate(r.context, &ze.EventPoolDesc{Count: 1}, nil))
			e := must(r.EventCreate(pool, &ze.EventDesc{}))
			r.add(list, k, r.shared(0), 1, e)
			// A wait that comes before its signal counts as well.
			assert.Equal(t, ze.NotReady, r.EventHostSynchronize(e, 1))
			r.execute(queue, list, 0)
			if waits {
				r.ok(r.EventHostSynchronize(e, ze.Forever))
			}
			destroy := []func() error{
				func() error { return r.CommandListDestroy(list) }, func() error { return r.CommandQueueDestroy(queue) },
				func() error { return r.KernelDestroy(k) }, func() error { return r.ModuleDestroy(module) },
				func() error { return r.EventDestroy(e) }, func() error { return r.EventPoolDestroy(pool) },
			}
			r.ok(destroy[first]())
			found := r.ur.Claim(finding.UseAfterFree)
			if assert.Len(t, found, only(!waits, 1), call) && !waits {
				assert.Contains(t, found[0].Message, call)
				assert.Equal(t, call, found[0].EntryPoint)
				assert.Len(t, found[0].Objects, 1)
			}
			for i, rest := range destroy {
				if i != first {
					_ = rest()
				}
			}
			assert.Len(t, r.ur.Claim(finding.UseAfterFree), only(call == "zeEventPoolDestroy", 1), "only an event that outlives its pool adds one")
		}
	}
}

func TestCleaningUpAfterAFailureNeedsNoWait(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*rig, ze.CommandList, ze.Fence) error{
		"UR's wait": func(r *rig, _ ze.CommandList, _ ze.Fence) error {
			r.ur.On.QueueFinish.FailNth(1, ur.ErrOutOfHostMemory)
			return r.CommandQueueSynchronize(r.queue, ze.Forever)
		},
		"the front's wait": func(r *rig, _ ze.CommandList, f ze.Fence) error {
			r.On.FenceHostSynchronize.FailNth(1, ze.ErrDeviceLost)
			return r.FenceHostSynchronize(f, ze.Forever)
		},
		"half a submission": func(r *rig, _ ze.CommandList, _ ze.Fence) error {
			list, _ := r.filling()
			r.ok(r.CommandListClose(list))
			r.ur.On.EnqueueEventsWaitWithBarrier.FailNth(1, ur.ErrOutOfHostMemory)
			return r.CommandQueueExecuteCommandLists(r.queue, []ze.CommandList{list}, 0)
		},
		"a lost device": func(r *rig, _ ze.CommandList, _ ze.Fence) error {
			r.On.ContextGetStatus.FailNth(1, ze.ErrDeviceLost)
			return r.ContextGetStatus(r.context)
		},
	} {
		r := newRig(t)
		list, _ := r.filling()
		fence := r.fence()
		r.execute(r.queue, list, fence)
		assert.Error(t, fail(r, list, fence), name)
		r.ok(r.CommandListReset(list))
		assert.Empty(t, r.ur.Claim(finding.UseAfterFree), name)
	}
}

func TestAnEventThatURHasTakenOverLeavesItsIndex(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	pool := own(r, r.EventPoolDestroy, must(r.EventPoolCreate(r.context, &ze.EventPoolDesc{Count: 1}, nil)))
	taken, _ := r.URObject(handles.Handle(must(r.EventCreate(pool, &ze.EventDesc{}))), true)
	r.ok(r.ur.EventRelease(ur.Event(taken)), r.EventDestroy(must(r.EventCreate(pool, &ze.EventDesc{}))))
	assert.Empty(t, r.ur.Claim(finding.WrongHandle))
}

func TestTheHostMustNotResetAnEventUnderACommand(t *testing.T) {
	const before = ", before it has waited for that"
	for name, test := range map[string]struct {
		// use has a list use an event, and returns another that is signaled once that use is over.
		use  func(r *rig, list ze.CommandList, e ze.Event) ze.Event
		want string
	}{
		"a barrier signals it": {func(r *rig, list ze.CommandList, e ze.Event) ze.Event {
			r.ok(r.CommandListAppendBarrier(list, e, nil))
			return e
		}, "which urEnqueueEventsWaitWithBarrier on queue#\\d signals" + before},
		"a barrier waits for it": {func(r *rig, list ze.CommandList, e ze.Event) ze.Event {
			done := r.event()
			r.ok(r.EventHostSignal(e), r.CommandListAppendBarrier(list, done, []ze.Event{e}))
			return done
		}, "which urEnqueueEventsWaitWithBarrier on queue#\\d waits for" + before},
		"a kernel waits for it": {func(r *rig, list ze.CommandList, e ze.Event) ze.Event {
			done := r.event()
			r.add(list, r.kernel(), r.shared(0), 1, done, e)
			r.ok(r.EventHostSignal(e))
			return done
		}, "which kernel add on queue#\\d waits for" + before},
		"a later command shows that the wait is over": {func(r *rig, list ze.CommandList, e ze.Event) ze.Event {
			done := r.event()
			r.ok(r.EventHostSignal(e))
			r.add(list, r.kernel(), r.shared(0), 1, 0, e)
			r.ok(r.CommandListAppendMemoryFill(list, r.shared(0), word(1), 4, done, nil))
			return done
		}, "which kernel add on queue#\\d waits for" + before},
	} {
		for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager()} {
			for _, waits := range []bool{false, true} {
				t.Run(fmt.Sprint(name, " ", schedule, " ", waits), func(t *testing.T) {
					r := newRig(t, urmock.WithSchedule(schedule))
					e, list := r.event(), r.immediate(ze.CommandQueueDesc{})
					done := test.use(r, list, e)
					if waits {
						r.ok(r.EventHostSynchronize(done, ze.Forever))
					}
					r.ok(r.EventHostReset(e), r.CommandListHostSynchronize(list, ze.Forever))
					if found := r.ur.Claim(finding.DataRace); waits {
						assert.Empty(t, found)
					} else if assert.Len(t, found, 1) {
						assert.Regexp(t, "^the host resets .*"+test.want, found[0].Message)
					}
				})
			}
		}
	}
}

func TestTheHostMayResetAnEventThatIsStillToBeSignaled(t *testing.T) {
	r := newRig(t)
	gate, done, list := r.event(), r.event(), r.immediate(ze.CommandQueueDesc{})
	r.ok(r.CommandListAppendBarrier(list, done, []ze.Event{gate}))
	r.ok(r.EventHostReset(gate), r.EventHostReset(done), r.EventHostSignal(gate))
	assert.NoError(t, r.EventHostSynchronize(done, ze.Forever))
}

func TestAnEventMustOutliveABarrierThatSignalsIt(t *testing.T) {
	for _, waits := range []bool{false, true} {
		r := newRig(t)
		pool := own(r, r.EventPoolDestroy, must(r.EventPoolCreate(r.context, &ze.EventPoolDesc{Count: 1}, nil)))
		e := must(r.EventCreate(pool, &ze.EventDesc{}))
		r.ok(r.CommandListAppendBarrier(r.immediate(ze.CommandQueueDesc{}), e, nil))
		if waits {
			r.ok(r.EventHostSynchronize(e, ze.Forever))
		}
		r.ok(r.EventDestroy(e))
		if found := r.ur.Claim(finding.UseAfterFree); waits {
			assert.Empty(t, found)
		} else if assert.Len(t, found, 1) {
			assert.Regexp(t, `^the host destroys .*, which urEnqueueEventsWaitWithBarrier on queue#\d signals`, found[0].Message)
		}
	}
}
