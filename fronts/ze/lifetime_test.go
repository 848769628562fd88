package ze_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func (r *rig) unowned() ur.Ptr {
	ptr := must(r.MemAllocShared(r.context, &ze.DeviceMemAllocDesc{}, &ze.HostMemAllocDesc{}, 4, 0, 0))
	ur.Slice[int32](ptr, 1)[0] = 0
	return ptr
}

func TestAFreeWaitsOnlyIfItIsToldTo(t *testing.T) {
	t.Parallel()
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(1)} {
		for policy, findings := range map[ze.MemoryFreeExtDesc]int{
			{}: 1, {FreePolicy: ze.DriverMemoryFreePolicyExtFlagBlockingFree}: 0, {FreePolicy: ze.DriverMemoryFreePolicyExtFlagDeferFree}: 0,
		} {
			r := newRig(t, urmock.WithSchedule(schedule))
			list, ptr := r.list(), r.unowned()
			r.add(list, r.kernel(), ptr, 1, 0)
			r.execute(r.queue, list, 0)
			r.ok(r.MemFreeExt(r.context, &policy, ptr), r.CommandQueueSynchronize(r.queue, ze.Forever))
			assert.Len(t, r.ur.Claim(finding.UseAfterFree), findings, policy)
		}
	}
}

func TestAFreeUnderAKernelThatCannotStartIsFoundWhenThatRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, ptr, start := r.list(), r.unowned(), r.event()
	r.add(list, r.kernel(), ptr, 1, 0, start)
	r.execute(r.queue, list, 0)
	r.ok(r.MemFree(r.context, ptr), r.EventHostSignal(start), r.CommandQueueSynchronize(r.queue, ze.Forever))
	found := r.ur.Claim(finding.UseAfterFree)
	require.Len(t, found, 1)
	assert.Equal(t, "the host frees usm#1, which kernel add on queue#1 uses, before it has waited for that", found[0].Message)
}

var ignoreSecond = kernel.New("ignore", func(_ *kernel.Item, args struct{ Used, Unused kernel.Global[int32] }) { args.Used.Store(0, 1) })

func TestAFreeIsNoWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithKernels(ignoreSecond))
	list, other, k, used, unused := r.list(), r.list(), r.kernelNamed("ignore"), r.shared(0), r.unowned()
	r.ok(r.KernelSetArgumentValue(k, 0, 8, ze.PointerArgument(used)), r.KernelSetArgumentValue(k, 1, 8, ze.PointerArgument(unused)),
		r.CommandListAppendLaunchKernel(list, k, &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}, 0, nil),
		r.CommandListAppendMemoryFill(other, used, word(7), 4, 0, nil))
	r.execute(r.queue, list, 0)
	r.ok(r.MemFree(r.context, unused))
	assert.Empty(t, r.ur.Findings())

	second := r.newQueue()
	r.execute(second, other, 0)
	r.ok(r.CommandQueueSynchronize(second, ze.Forever), r.CommandQueueSynchronize(r.queue, ze.Forever))
	assert.Len(t, r.ur.Claim(finding.DataRace), 1)
}

func TestAListAndItsFenceAreInFlightUntilAWait(t *testing.T) {
	t.Parallel()
	for _, waits := range []bool{false, true} {
		r := newRig(t)
		list, _ := r.filling()
		submit := func(fence ze.Fence) {
			r.execute(r.queue, list, fence)
			if waits {
				r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
			}
		}
		fence := must(r.FenceCreate(r.queue, &ze.FenceDesc{}))
		submit(0)
		submit(fence)
		assert.Len(t, r.ur.Claim(finding.DataRace), only(!waits, 1))
		r.ok(r.FenceDestroy(fence), r.CommandQueueSynchronize(r.queue, ze.Forever))
		assert.Len(t, r.ur.Claim(finding.UseAfterFree), only(!waits, 1))
	}
}

var follow = kernel.New("follow", func(it *kernel.Item, args struct{ Address uint64 }) { kernel.At[int32](it, args.Address).Store(0, 1) })

func TestIndirectAccessMustBeDeclared(t *testing.T) {
	t.Parallel()
	const hostAndDevice, shared = 0x3, 0x4
	for name, c := range map[string]struct {
		declare  func(*rig, ze.Kernel, ur.Ptr) error
		findings int
	}{
		"not at all":      {func(*rig, ze.Kernel, ur.Ptr) error { return nil }, 1},
		"for other types": {func(r *rig, k ze.Kernel, _ ur.Ptr) error { return r.KernelSetIndirectAccess(k, hostAndDevice) }, 1},
		"for its type":    {func(r *rig, k ze.Kernel, _ ur.Ptr) error { return r.KernelSetIndirectAccess(k, shared) }, 0},
		"as resident": {func(r *rig, _ ze.Kernel, ptr ur.Ptr) error {
			return r.ContextMakeMemoryResident(r.context, r.device, ptr, 4)
		}, 0},
		"and evicted": {func(r *rig, _ ze.Kernel, ptr ur.Ptr) error {
			r.ok(r.ContextMakeMemoryResident(r.context, r.device, ptr, 4))
			return r.ContextEvictMemory(r.context, r.device, ptr, 4)
		}, 1},
	} {
		r := newRig(t, urmock.WithKernels(follow))
		list, k, ptr := r.list(), r.kernelNamed("follow"), r.shared(0)
		r.ok(c.declare(r, k, ptr), r.KernelSetArgumentValue(k, 0, 8, binary.NativeEndian.AppendUint64(nil, ptr.Addr())),
			r.CommandListAppendLaunchKernel(list, k, &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}, 0, nil))
		r.execute(r.queue, list, 0)
		r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
		assert.Len(t, r.ur.Claim(finding.InvalidAccess), c.findings, name)
	}
}

func TestARaceNamesAnEventThatWasNotReset(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	list, k, ptr, e := r.list(), r.kernel(), r.shared(0), r.event()
	r.add(list, k, ptr, 1, e)
	r.add(list, k, ptr, 10, 0, e)
	for range 2 {
		assert.Empty(t, r.ur.Findings())
		r.execute(r.queue, list, 0)
		r.ok(r.CommandQueueSynchronize(r.queue, ze.Forever))
	}
	found := r.ur.Claim(finding.DataRace)
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Error(), "it signals "+e.String()+", but that had not been reset")
}
