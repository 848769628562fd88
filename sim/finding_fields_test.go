package sim_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var (
	objectInText     = regexp.MustCompile(`[a-z][a-z-]*#\d+`)
	entryPointInText = regexp.MustCompile(`^ur[A-Z]\w+`)
	kernelInText     = regexp.MustCompile(`(?:^| of |which |for )kernel (\w+)(?::| on | is )`)
)

// checkingFields checks that the fields of each finding have all that its message names.
// Every rig has it, so it covers the findings of all the tests in this package.
func checkingFields(tb testing.TB) urmock.Option {
	return urmock.WithListener(func(f finding.Finding) {
		assert.Subset(tb, f.Objects, objectInText.FindAllString(f.Message, -1), f.Message)
		if entryPoint := entryPointInText.FindString(f.Message); entryPoint != "" {
			assert.Equal(tb, entryPoint, f.EntryPoint, f.Message)
		}
		if match := kernelInText.FindStringSubmatch(f.Message); match != nil {
			assert.Equal(tb, match[1], f.Kernel, f.Message)
		}
	})
}

func TestAFindingHasItsObjectsEntryPointAndKernel(t *testing.T) {
	t.Parallel()
	const launch = "urEnqueueKernelLaunch"
	for name, c := range map[string]struct {
		provoke func(r *rig)
		want    finding.Finding
	}{
		"a released handle": {func(r *rig) {
			q := got(r.QueueCreate(r.context, r.device, nil))
			r.ok(r.QueueRelease(q))
			require.Error(r.t, r.QueueFinish(q))
		}, finding.Finding{Kind: finding.UseAfterFree, EntryPoint: "urQueueFinish", Objects: []string{"queue#2"}}},
		"a made-up handle": {func(r *rig) {
			require.Error(r.t, r.QueueFinish(ur.Queue(0x1234)))
		}, finding.Finding{Kind: finding.WrongHandle, EntryPoint: "urQueueFinish"}},
		"a second free": {func(r *rig) {
			ptr := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8))
			r.ok(r.free(ptr))
			require.Error(r.t, r.free(ptr))
		}, finding.Finding{Kind: finding.DoubleFree, EntryPoint: "urUSMFree", Objects: []string{"usm#1"}}},
		"a kernel's overrun": {func(r *rig) {
			ptr := r.deviceMemory(4)
			r.fill(r.queue, ptr, 0, 4)
			r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, ptr), 5)))
			r.Claim(finding.Uninitialized)
		}, finding.Finding{Kind: finding.OutOfBounds, EntryPoint: launch, Kernel: "increment", Objects: []string{"usm#1", "queue#1"}, Commands: []uint64{2}}},
		"a kernel's panic": {func(r *rig) {
			require.Error(r.t, r.wait(r.launch(r.queue, r.kernelOf(kernelThat(func() { panic("usm#9") })), 1)))
		}, finding.Finding{Kind: finding.Panic, EntryPoint: launch, Kernel: "custom", Objects: []string{"queue#1"}, Commands: []uint64{1}}},
		"a race between commands": {func(r *rig) {
			ptr := r.deviceMemory(4)
			r.ok(r.wait(r.fill(r.queue, ptr, 0, 4)))
			r.ok(r.wait(r.launch(r.queue, r.kernelOf(increment, ptr), 4), r.fill(r.newQueue(0), ptr, 1, 4)))
		}, finding.Finding{Kind: finding.DataRace, EntryPoint: "urEnqueueUSMFill", Kernel: "increment", Objects: []string{"queue#2", "usm#1", "queue#1"}, Commands: []uint64{3, 2}}},
		"a leak in a loop": {func(r *rig) {
			for range 2 {
				got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 8))
			}
			require.Error(r.t, r.Close())
		}, finding.Finding{Kind: finding.Leak, Objects: []string{"usm#1", "usm#2"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigOn(t, urmock.New(t))
			c.provoke(r)
			found := r.Claim(c.want.Kind)
			require.NotEmpty(t, found)
			f := found[0]
			assert.Equal(t, c.want, finding.Finding{Kind: f.Kind, EntryPoint: f.EntryPoint, Kernel: f.Kernel, Objects: f.Objects, Commands: f.Commands})
		})
	}
}

func TestAWaitFromAWorkItemPastABarrierIsADeadlock(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithWatchdog(time.Millisecond))
	waits := kernel.New("waits", func(it *kernel.Item, _ struct{}) {
		it.Barrier()
		if it.GlobalID(0) == 1 {
			assert.Error(t, r.QueueFinish(r.queue))
		}
	})
	r.ok(r.EnqueueKernelLaunch(r.queue, r.kernelOf(waits), nil, []int{2}, []int{2}, nil, nil, nil))
	r.ok(r.QueueFinish(r.queue))
	r.claimOne(finding.Deadlock, "urQueueFinish: it waits for the device from inside a kernel")
}
