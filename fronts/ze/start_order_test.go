package ze_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// eachList calls test with a regular and with an immediate list, under each kind of
// schedule. Submit gives the device what has been appended.
func eachList(t *testing.T, test func(t *testing.T, r *rig, list ze.CommandList, submit func())) {
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)} {
		t.Run("regular "+schedule.String(), func(t *testing.T) {
			r := newRig(t, urmock.WithSchedule(schedule))
			list := r.list()
			test(t, r, list, func() { r.execute(r.queue, list, 0) })
			r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
		})
		t.Run("immediate "+schedule.String(), func(t *testing.T) {
			r := newRig(t, urmock.WithSchedule(schedule))
			test(t, r, r.immediate(ze.CommandQueueDesc{}), func() {})
		})
	}
}

// finish waits for all of a list's commands, through an event that it appends.
func (r *rig) finish(list ze.CommandList) (wait func()) {
	done := r.event()
	r.ok(r.CommandListAppendBarrier(list, done, nil))
	return func() { r.ok(r.EventHostSynchronize(done, ze.Forever)) }
}

func TestAWaitListHoldsBackLaterCommands(t *testing.T) {
	t.Parallel()
	eachList(t, func(t *testing.T, r *rig, list ze.CommandList, submit func()) {
		source, firstCopy, secondCopy := r.shared(0), r.shared(0), r.shared(0)
		open, filled, copied := r.event(), r.event(), r.event()
		r.ok(r.CommandListAppendMemoryFill(list, source, word(7), 4, filled, []ze.Event{open}),
			r.CommandListAppendMemoryCopy(list, firstCopy, source, 4, 0, []ze.Event{filled}),
			r.CommandListAppendMemoryCopy(list, secondCopy, source, 4, copied, nil))
		wait := r.finish(list)
		submit()

		assert.Equal(t, ze.NotReady, r.EventHostSynchronize(copied, 1000))
		r.ok(r.EventHostSignal(open), r.EventHostSynchronize(copied, ze.Forever))
		assert.EqualValues(t, 7, first(secondCopy))
		wait()
	})
}

func TestCommandsThatStartInOrderStillOverlap(t *testing.T) {
	t.Parallel()
	eachList(t, func(t *testing.T, r *rig, list ze.CommandList, submit func()) {
		source, copied, open := r.shared(0), r.shared(0), r.event()
		r.ok(r.EventHostSignal(open),
			r.CommandListAppendMemoryFill(list, source, word(7), 4, 0, []ze.Event{open}),
			r.CommandListAppendMemoryCopy(list, copied, source, 4, 0, nil))
		wait := r.finish(list)
		submit()
		wait()
		assert.Len(t, r.ur.Claim(finding.DataRace), 1)
	})
}

func TestANullValueIsZeros(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, k, ptr := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), r.kernel(), r.shared(5)
	r.add(list, k, ptr, 1, 0)
	r.ok(r.KernelSetArgumentValue(k, 1, 4, nil),
		r.CommandListAppendLaunchKernel(list, k, &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}, 0, nil))
	assert.EqualValues(t, 6, first(ptr))

	for _, size := range []int{0, 8, 1 << 60} {
		assert.Equal(t, ze.ErrInvalidKernelArgumentSize, r.KernelSetArgumentValue(k, 1, size, nil))
	}
}
