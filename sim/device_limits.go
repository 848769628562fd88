package sim

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/feature"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// rule is an enforced answer for one device or, if device is zero, for all.
type rule struct {
	device  handles.Handle
	setting profile.Setting[ur.Device]
}

// rules lists a machine's rules, oldest first. A change makes a new list.
type rules []*rule

// enforced is a device's description with one list of rules applied.
type enforced struct {
	rules       *rules
	description *profile.Device
	limits      atomic.Pointer[limits]
}

// Enforce makes value the answer to a device's query, and the limit or capability
// that the machine holds calls to, until undo is called. A query with no object is
// about every device. The newest answer counts, and those that follow from it change
// with it, as in a profile. Any other kind of query is left alone.
func (f friends) Enforce(query ur.Query, value []byte) (undo func()) {
	property, ok := query.Property.(ur.DeviceInfo)
	if !ok {
		return func() {}
	}
	added := &rule{query.Object, profile.SetEncoded(property, value)}
	f.machine.editRules(func(list rules) rules { return append(list, added) })
	return f.machine.relay(func() {
		f.machine.editRules(func(list rules) rules { return slices.DeleteFunc(list, func(r *rule) bool { return r == added }) })
	}, func(c controls) func() { return c.Enforce(query.Object, property, value) })
}

func (m *Machine) editRules(edit func(rules) rules) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var list rules
	if old := m.hardware.rules.Load(); old != nil {
		list = slices.Clone(*old)
	}
	list = edit(list)
	m.hardware.rules.Store(&list)
}

func (d *device) current() *enforced {
	list := d.hardware.rules.Load()
	if known := d.enforced.Load(); known != nil && known.rules == list {
		return known
	}
	fresh := &enforced{rules: list, description: d.described}
	if list != nil {
		var settings []profile.Setting[ur.Device]
		for _, r := range *list {
			if r.device == 0 || r.device == d.Handle() {
				settings = append(settings, r.setting)
			}
		}
		fresh.description = d.described.With(settings...)
	}
	d.enforced.Store(fresh)
	return fresh
}

// description returns the device's answers.
func (d *device) description() *profile.Device { return d.current().description }

// ask returns one of the device's answers. Those that every command needs are in
// [device.limits], which is faster.
func ask[T any](d *device, key info.Key[ur.Device, T]) T { return profile.Get(d.description(), key) }

// limits returns what the device enforces.
func (d *device) limits() *limits {
	current := d.current()
	known := current.limits.Load()
	if known == nil {
		known = d.readLimits()
		current.limits.Store(known)
	}
	return known
}

func (d *device) readLimits() *limits {
	const (
		perNanosecond = 1e-9
		megahertz     = 1e6
		lanesPerUnit  = 16
	)
	traits := d.description().Traits()
	units := max(ask(d, info.DeviceMaxComputeUnits), 1)
	l := &limits{
		globalMemory:  ask(d.root(), info.DeviceGlobalMemSize),
		maxAllocation: ask(d, info.DeviceMaxMemAllocSize),
		localMemory:   ask(d, info.DeviceLocalMemSize),
		baseAlignment: max(uint64(ask(d, info.DeviceMemBaseAddrAlign))/8, 1),

		computeUnits:  uint64(units),
		maxGroupSize:  uint64(max(ask(d, info.DeviceMaxWorkGroupSize), 1)),
		maxItemSizes:  [3]uint64{1, 1, 1},
		subGroupSizes: usualSizeFirst(ask(d, info.DeviceSubGroupSizesIntel)),

		matrixSubGroupSizes: feature.MatrixEngineOf(d.description()).SubGroupSizes,

		backend:          d.platform.described.Backend(),
		queueFlags:       ask(d, info.DeviceQueueProperties),
		deviceQueueFlags: ask(d, info.DeviceQueueOnDeviceProperties),
		launchProperties: ask(d, info.DeviceKernelLaunchCapabilities),

		hostUSM:          ask(d, info.DeviceUSMHostSupport) != 0,
		deviceUSM:        ask(d, info.DeviceUSMDeviceSupport) != 0,
		sharedUSM:        ask(d, info.DeviceUSMSingleSharedSupport)|ask(d, info.DeviceUSMCrossSharedSupport) != 0,
		systemUSM:        ask(d, info.DeviceUSMSystemSharedSupport) != 0,
		lacksAtomics:     d.lacksAtomics(),
		compiler:         ask(d, info.DeviceCompilerAvailable),
		programConstants: ask(d, info.DeviceProgramSetSpecializationConstants),
		timestamps:       ask(d, info.DeviceTimestampRecordingSupportExp),

		copyLatency:     uint64(traits.Latency),
		launchLatency:   uint64(traits.Latency),
		hostBandwidth:   float64(traits.Bandwidth) * perNanosecond,
		deviceBandwidth: float64(cmp.Or(ask(d, info.DeviceMaxMemoryBandwidth), traits.Bandwidth)) * perNanosecond,
		throughput:      float64(units) * lanesPerUnit * float64(max(ask(d, info.DeviceMaxClockFrequency), 1)) * megahertz * perNanosecond,
	}
	for i, size := range ask(d, info.DeviceMaxWorkItemSizes) {
		if i < len(l.maxItemSizes) {
			l.maxItemSizes[i] = uint64(max(size, 1))
		}
	}
	return l
}

// usualSizeFirst moves the middle one of a device's sub-group sizes to the front.
func usualSizeFirst(sizes []uint32) []uint32 {
	sizes = slices.DeleteFunc(sizes, func(size uint32) bool { return size == 0 })
	if len(sizes) == 0 {
		return []uint32{1}
	}
	middle := len(sizes) / 2
	sizes[0], sizes[middle] = sizes[middle], sizes[0]
	return sizes
}

// devicesWith counts the context's devices that have a capability.
func (c *context) devicesWith(capability info.Key[ur.Device, bool]) (count int) {
	for _, d := range c.devices {
		if ask(d, capability) {
			count++
		}
	}
	return count
}
