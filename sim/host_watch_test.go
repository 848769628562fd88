package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// readsEarly keeps Go's race detector from watching a host that races on purpose.
var readsEarly = urmock.WithLevel(urmock.Warn, finding.DataRace)

// racingRig returns a rig whose host may race, and the messages of its findings.
func racingRig(t *testing.T, schedule sim.Schedule) (r *rig, found *[]string) {
	found = new([]string)
	listen := urmock.WithListener(func(f finding.Finding) { *found = append(*found, f.Message) })
	return newRig(t, urmock.WithSchedule(schedule), readsEarly, listen), found
}

func TestTheHostMustNotWriteUnderACommand(t *testing.T) {
	const before = ", before it has waited for that"
	for name, test := range map[string]struct {
		// start enqueues a command, and returns the byte that the host then writes.
		start func(r *rig) *byte
		want  string
	}{
		"a source": {func(r *rig) *byte {
			source := make([]byte, 4096)
			r.copyLater(r.deviceMemory(4096), ur.PtrTo(source), 4096)
			return &source[2000]
		}, "the host writes byte 2000 of host memory, which urEnqueueUSMMemcpy on queue#1 reads" + before},
		"a destination": {func(r *rig) *byte {
			shared := r.sharedMemory(8)
			r.fill(r.queue, shared.Add(4), 0, 4)
			return &ur.Slice[byte](shared, 8)[5]
		}, "the host writes byte 5 of usm#1, which urEnqueueUSMFill on queue#1 writes" + before},
		"beside a destination": {func(r *rig) *byte {
			shared := r.sharedMemory(8)
			r.fill(r.queue, shared.Add(4), 0, 4)
			return &ur.Slice[byte](shared, 8)[3]
		}, ""},
		"what a Go kernel uses": {func(r *rig) *byte {
			shared, _ := r.zeroedWords(2)
			r.launch(r.queue, r.kernelOf(increment, shared), 4)
			return &ur.Slice[byte](shared, 8)[3]
		}, "the host writes byte 3 of usm#1, which kernel increment on queue#1 writes" + before},
		"what it does not": {func(r *rig) *byte {
			shared, _ := r.zeroedWords(2)
			r.launch(r.queue, r.kernelOf(increment, shared), 4)
			return &ur.Slice[byte](shared, 8)[4]
		}, ""},
		"what a compiled kernel uses": {func(r *rig) *byte {
			shared, _ := r.zeroedWords(4)
			r.launch(r.queue, r.kernelIn(r.linkedScale(), "scale", shared), 2)
			return &ur.Slice[byte](shared, 8)[7]
		}, "the host writes byte 7 of usm#1, which kernel scale on queue#1 writes" + before},
		"a source that is held": {func(r *rig) *byte {
			source, hold := []byte{0}, r.Sim.Hold(func(sim.Command) bool { return true })
			r.copyLater(r.deviceMemory(1), ur.PtrTo(source), 1)
			source[0]++
			hold.Release()
			return new(byte)
		}, ""},
		"a source that an event has let go": {func(r *rig) *byte {
			source, ready := []byte{0}, r.userEvent()
			r.ok(r.EnqueueUSMMemcpy(r.queue, false, r.deviceMemory(1), ur.PtrTo(source), 1, []ur.Event{ready}, nil))
			r.ok(r.Sim.CompleteEvent(ready))
			return &source[0]
		}, "the host writes byte 0 of host memory, which urEnqueueUSMMemcpy on queue#1 reads" + before},
	} {
		for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1), sim.Random(2)} {
			t.Run(name+" "+schedule.String(), func(t *testing.T) {
				r, found := racingRig(t, schedule)
				written := test.start(r)
				*written += 100
				r.ok(r.QueueFinish(r.queue))
				*written += 100
				r.ok(r.QueueFinish(r.queue))
				if test.want == "" {
					assert.Empty(t, *found)
				} else {
					assert.Equal(t, []string{test.want}, *found)
				}
			})
		}
	}
}

func TestAMissingWaitIsCaughtInTheLastRoundOfALoop(t *testing.T) {
	const rounds = 1000
	for _, waits := range []int{rounds, rounds - 1} {
		r, found := racingRig(t, sim.Late())
		source, device := make([]byte, 64), r.deviceMemory(64)
		for i := range rounds {
			r.copyLater(device, ur.PtrTo(source), 64)
			if i < waits {
				r.ok(r.QueueFinish(r.queue))
			}
			source[9]++
		}
		r.ok(r.QueueFinish(r.queue))
		assert.Len(t, *found, rounds-waits)
		assert.Empty(t, friend.Of(r.Sim).Hints())
	}
}

func TestCommandsThatRepeatABufferTakeOneGuard(t *testing.T) {
	r, found := racingRig(t, sim.Late())
	first, repeated, device := make([]byte, 64), make([]byte, 64), r.deviceMemory(64)
	r.copyLater(device, ur.PtrTo(first), 64)
	for range 100 {
		r.copyLater(device, ur.PtrTo(repeated), 64)
	}
	first[0]++
	r.ok(r.QueueFinish(r.queue))
	assert.Len(t, *found, 1)
	assert.Empty(t, friend.Of(r.Sim).Hints())
}

func TestWatchAllCoversEveryRoundOfALongLoop(t *testing.T) {
	const rounds = 10_000
	r := newRig(t, readsEarly, urmock.WithWatchAll())
	source, device := make([]byte, 64), r.deviceMemory(64)
	for range rounds {
		r.copyLater(device, ur.PtrTo(source), 64)
		source[0]++
		r.ok(r.QueueFinish(r.queue))
	}
	found := r.Claim(finding.DataRace)
	require.Len(t, found, 1)
	assert.Equal(t, rounds, 1+found[0].Repeats)
	assert.Empty(t, friend.Of(r.Sim).Hints())
}

func TestTheHintsSayThatCommandsWentUnwatched(t *testing.T) {
	r, _ := racingRig(t, sim.Late())
	source, device := make([]byte, 64), r.deviceMemory(64)
	for range 10_000 {
		r.copyLater(device, ur.PtrTo(source), 64)
		r.ok(r.QueueFinish(r.queue))
	}
	assert.Equal(t, []finding.Note{{Text: "the test " + hostwatch.SomeCommands.Explanation()}}, friend.Of(r.Sim).Hints())
}
