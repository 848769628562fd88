package sim

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// This file holds what a device decides about a launch, and the program cannot.

// subGroupSize returns the size of the sub-groups that a kernel runs in. If the kernel requires
// none, a random schedule picks any of the device's, but always the same for one kernel, as a
// compiler would.
func (m *Machine) subGroupSize(l *limits, described *launch.Info) uint64 {
	schedule, sizes := m.schedule(), l.subGroupSizes
	if described.Matrices && len(l.matrixSubGroupSizes) > 0 {
		sizes = l.matrixSubGroupSizes
	}
	switch {
	case described.SubGroupSize != 0:
		return described.SubGroupSize
	case !schedule.random:
		return uint64(sizes[0])
	}
	name := fnv.New64()
	_, _ = name.Write([]byte(described.Name)) // A hash cannot fail.
	return uint64(sizes[rand.New(rand.NewPCG(schedule.seed, name.Sum64())).IntN(len(sizes))])
}

// shape returns the sizes of the launch.
func (l *kernelLaunch) shape(m *Machine) launch.Launch {
	return launch.Launch{
		Dims: l.dims, Offset: l.offset, GlobalSize: l.global, LocalSize: l.local, SubGroupSize: m.subGroupSize(l.limits, l.body.Info()),
	}
}

// dispatch sets run to the launch, as the command is about to run it.
func (l *kernelLaunch) dispatch(c *command, run *launch.Launch) {
	m, core := c.machine, c.machine.core()
	*run = l.shape(m)
	run.Args, run.Space, run.HostCanAct, run.Debugger = l.list, &core.space, core.hostCanAct, m.debugger
	run.StepBudget, run.Output, run.ITT = m.config.StepBudget, m.config.Output, core.ittSubscriber()
	if core.hasImageHandles.Load() {
		run.Images = c.bindlessImage
	}
	// The blocks that a pool had when a command was enqueued are not kept.
	run.SeesParts = c.ID() > core.blocksChangedAt.Load()
	run.Resident, run.Cooperative = l.limits.residentGroups(run.GroupSize()), l.cooperative
	if l.limits.lacksAtomics {
		run.WhyNoAtomics = l.device.whyNoAtomics
	}
	if schedule := m.schedule(); schedule.random {
		run.Shuffle(rand.NewPCG(schedule.seed, c.ID()).Uint64())
	}
}

// residentGroups returns how many work-groups of a size the device holds at once. No query
// gives that, so each compute unit holds as much as the roomiest of real GPUs.
func (l *limits) residentGroups(size uint64) uint64 {
	const itemsPerUnit, groupsPerUnit = 2048, 32
	return l.computeUnits * min(max(itemsPerUnit/size, 1), groupsPerUnit)
}

// cooperativeGroups returns how many work-groups a cooperative launch may have, if each has so many
// work-items and bytes of local memory. Those on one compute unit share its local memory.
func (l *limits) cooperativeGroups(size, localMemory uint64) uint64 {
	if size == 0 || size > l.maxGroupSize {
		return 0
	}
	return min(l.residentGroups(size), l.computeUnits*(l.localMemory/max(localMemory, 1)))
}

// usmSupport holds the queries for what a device can do with each kind of USM.
var usmSupport = map[ur.USMType]info.Key[ur.Device, ur.DeviceUSMAccessCapabilityFlags]{
	ur.USMTypeHost:   info.DeviceUSMHostSupport,
	ur.USMTypeDevice: info.DeviceUSMDeviceSupport,
	ur.USMTypeShared: info.DeviceUSMSingleSharedSupport,
}

// lacksAtomics reports whether there is a kind of USM that the device can access, but not
// atomically.
func (d *device) lacksAtomics() bool {
	return d.lacksAtomicsOn(ur.USMTypeHost) || d.lacksAtomicsOn(ur.USMTypeDevice) || d.lacksAtomicsOn(ur.USMTypeShared)
}

func (d *device) lacksAtomicsOn(kind ur.USMType) bool {
	support := ask(d, usmSupport[kind])
	return support != 0 && support&ur.DeviceUSMAccessCapabilityFlagAtomicAccess == 0
}

// whyNoAtomics is a [launch.Launch.WhyNoAtomics].
func (d *device) whyNoAtomics(block *memory.Block) string {
	if a, isUSM := block.Owner().(*allocation); isUSM && d.lacksAtomicsOn(a.kind) {
		return fmt.Sprintf("the device has no atomic access to memory of %v", a.kind)
	}
	return ""
}
