package sim_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

type words struct{ Data kernel.Global[uint32] }

// drawTickets gives each work-item its place in the order of all, after the counter.
var drawTickets = kernel.New("drawTickets", func(it *kernel.Item, args words) {
	args.Data.Store(1+it.GlobalID(0), kernel.AtomicAt(args.Data, 0, kernel.Relaxed).Add(1))
})

func (r *rig) zeroedWords(n int) (ur.Ptr, []uint32) {
	ptr := r.sharedMemory(4 * n)
	clear(ur.Slice[uint32](ptr, n))
	return ptr, ur.Slice[uint32](ptr, n)
}

func (r *rig) runGroups(k ur.Kernel, groups, size int) error {
	r.ok(r.EnqueueKernelLaunch(r.queue, k, nil, []int{groups * size}, []int{size}, nil, nil, nil))
	return r.QueueFinish(r.queue)
}

func TestSeedsReachEveryOrderOfGroupsAndItems(t *testing.T) {
	orderFor := func(seed uint64) string {
		r := newRig(t, urmock.WithSchedule(sim.Random(seed)))
		ptr, tickets := r.zeroedWords(5)
		r.ok(r.runGroups(r.kernelOf(drawTickets, ptr), 2, 2))
		return fmt.Sprint(tickets[1:])
	}
	orders := map[string]bool{}
	for seed := range uint64(100) {
		orders[orderFor(seed)] = true
	}
	assert.Len(t, orders, 2*2*2, "either group first, and either work-item of each")
	first := orderFor(7)
	assert.Equal(t, first, orderFor(7), "a seed gives the same order again")
}

func TestSeedsReachEverySubGroupSize(t *testing.T) {
	measure := kernel.New("measure", func(it *kernel.Item, args words) { args.Data.Store(0, uint32(it.SubGroup().Size())) })
	sizes, offered := map[uint32]bool{}, []uint32(nil)
	for seed := range uint64(30) {
		r := newRig(t, urmock.WithSchedule(sim.Random(seed)))
		ptr, measured := r.zeroedWords(1)
		k := r.kernelOf(measure, ptr)
		r.ok(r.runGroups(k, 1, 64))
		promised := make([]uint32, 1)
		got(r.KernelGetSubGroupInfo(k, r.device, ur.KernelSubGroupInfoMaxSubGroupSize, ur.Slice[byte](ur.PtrTo(promised), 4)))
		assert.Equal(t, promised, measured)
		sizes[measured[0]], offered = true, got(info.Get(r, r.device, info.DeviceSubGroupSizesIntel))
	}
	assert.Len(t, sizes, len(offered))
}

func TestGroupsCanWaitOnlyForThoseThatFit(t *testing.T) {
	waitForAll := kernel.New("waitForAll", func(it *kernel.Item, args words) {
		arrived := kernel.AtomicAt(args.Data, 0, kernel.Relaxed)
		for seen := arrived.Add(1); seen < uint32(it.NumGroups(0)); {
			seen = arrived.Load()
		}
	})
	r := newRig(t, urmock.WithStepBudget(1<<22))
	urmock.Answer(r.Mock, info.DeviceMaxComputeUnits, 1)
	ptr, arrived := r.zeroedWords(1)
	k := r.kernelOf(waitForAll, ptr)
	r.ok(r.runGroups(k, 32, 1))
	arrived[0] = 0
	require.Error(t, r.runGroups(k, 33, 1))
	r.claimOne(finding.Hang, "kernel waitForAll: a work-group is still running after its budget of 4194304 steps, "+
		"and may be waiting for one that cannot start: the device holds only 32 of the 33 work-groups at once")
}

func TestAtomicsNeedTheCapabilityOfTheirMemory(t *testing.T) {
	r := newRig(t)
	urmock.Answer(r.Mock, info.DeviceUSMHostSupport, ur.DeviceUSMAccessCapabilityFlagAccess)
	shared, _ := r.zeroedWords(2)
	r.ok(r.runGroups(r.kernelOf(drawTickets, shared), 1, 1))
	require.Empty(t, r.Findings())

	host := own(r, r.free, got(r.USMHostAlloc(r.context, nil, 0, 8)))
	clear(ur.Slice[byte](host, 8))
	r.ok(r.runGroups(r.kernelOf(drawTickets, host), 1, 1))
	r.claimOne(finding.InvalidAccess,
		"kernel drawTickets: atomic write of 4 bytes at offset 0 of usm#2: the device has no atomic access to memory of UR_USM_TYPE_HOST")
}

func TestSeedsReachTwoPolledEventsHalfDone(t *testing.T) {
	t.Parallel()
	seen := map[[2]bool]bool{}
	for seed := range uint64(50) {
		r := newRig(t, urmock.WithSchedule(sim.Random(seed)))
		first, second := r.marker(r.queue), r.marker(r.queue)
		seen[[2]bool{r.poll(first) == ur.EventStatusComplete, r.poll(second) == ur.EventStatusComplete}] = true
	}
	assert.Equal(t, map[[2]bool]bool{{false, false}: true, {true, false}: true, {true, true}: true}, seen)
}
