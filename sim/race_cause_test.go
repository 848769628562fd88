package sim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var accumulate = kernel.New("accumulate", func(_ *kernel.Item, args struct{ X, Y kernel.Global[byte] }) {
	args.Y.Store(0, args.X.Load(0)+args.Y.Load(0))
})

// pipeline fills two inputs on one queue, and on another adds them and downloads the sum. The
// wait between the two queues is missing.
func (r *rig) pipeline(upload, compute ur.Queue, x, y ur.Ptr) {
	r.fill(upload, x, 1, 1)
	r.fill(upload, y, 2, 1)
	added := r.launch(compute, r.kernelOf(accumulate, x, y), 1)
	r.ok(r.EnqueueUSMMemcpy(compute, true, ur.PtrTo(make([]byte, 1)), y, 1, []ur.Event{added}, nil))
	r.ok(r.QueueFinish(upload))
}

func TestEachMissingWaitGetsOneReport(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		run     func(r *rig, x, y ur.Ptr)
		reports int
	}{
		"between two queues": {func(r *rig, x, y ur.Ptr) { r.pipeline(r.queue, r.newQueue(0), x, y) }, 1},
		"in an out-of-order queue": {func(r *rig, x, y ur.Ptr) {
			q := r.newQueue(outOfOrder)
			r.pipeline(q, q, x, y)
		}, 1},
		"in a loop with fresh memory": {func(r *rig, _, _ ur.Ptr) {
			for range 20 {
				r.pipeline(r.queue, r.newQueue(0), r.sharedMemory(1), r.sharedMemory(1))
			}
		}, 1},
		"before several users": {func(r *rig, x, _ ur.Ptr) {
			r.fill(r.queue, x, 1, 1)
			r.launch(r.newQueue(0), r.kernelOf(reader, x), 1)
			r.launch(r.newQueue(0), r.kernelOf(reader, x), 1)
		}, 1},
		"at two places": {func(r *rig, x, y ur.Ptr) {
			compute := r.newQueue(0)
			r.pipeline(r.queue, compute, x, y)
			r.pipeline(r.queue, compute, x, y)
		}, 2},
		"before and after one command": {func(r *rig, x, y ur.Ptr) {
			q := r.newQueue(outOfOrder)
			r.fill(q, x, 1, 1)
			r.launch(q, r.kernelOf(accumulate, x, y), 1)
			r.fill(q, y, 2, 1)
		}, 2},
		"in independent work on one queue": {func(r *rig, x, y ur.Ptr) {
			q := r.newQueue(outOfOrder)
			r.fill(q, x, 1, 1)
			r.fill(q, y, 1, 1)
			r.fill(q, x, 2, 1)
			r.fill(q, y, 2, 1)
		}, 2},
		"for two other queues": {func(r *rig, x, y ur.Ptr) {
			r.fill(r.newQueue(0), x, 1, 1)
			r.fill(r.newQueue(0), y, 1, 1)
			r.launch(r.queue, r.kernelOf(accumulate, x, y), 1)
		}, 2},
	} {
		for _, text := range []string{"late", "eager", "random:1", "random:2", "random:3"} {
			t.Run(name+" "+text, func(t *testing.T) {
				r := newRig(t, urmock.WithSchedule(got(sim.ParseSchedule(text))), urmock.WithLevel(urmock.Off, finding.Uninitialized))
				test.run(r, r.sharedMemory(1), r.sharedMemory(1))
				require.Error(t, r.Close())
				assert.Len(t, r.Claim(finding.DataRace), test.reports)
			})
		}
	}
}

func TestTheReportOfAMissingWaitNamesAllThatItCaused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.pipeline(r.queue, r.newQueue(0), r.deviceMemory(1), r.deviceMemory(1))
	report := r.Close().Error()
	assert.Equal(t, 1, strings.Count(report, "urmock: "), report)
	for _, text := range []string{"of usm#1, which kernel accumulate", "of usm#2, which kernel accumulate", "which urEnqueueUSMMemcpy", "an uninitialised value"} {
		assert.Contains(t, report, text)
	}
	races := r.Claim(finding.DataRace)
	require.Len(t, races, 1)
	assert.Subset(t, races[0].Objects, []string{"usm#1", "usm#2"})
	assert.NotEmpty(t, r.Claim(finding.Uninitialized), "each kind is still claimed by itself")
}

func TestAClaimedRaceHidesNoLaterOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithLevel(urmock.Off, finding.Uninitialized))
	for range 2 {
		r.pipeline(r.queue, r.newQueue(0), r.deviceMemory(1), r.deviceMemory(1))
		assert.Len(t, r.Claim(finding.DataRace), 1)
	}
}
