package sim

import (
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// device is a root device, or a sub-device whose parent object is its parent device.
type device struct {
	object
	hardware *hardware
	platform *platform
	// silicon is the state that the device shares with its sub-devices.
	silicon *silicon
	// queues has those of the device and of its sub-devices.
	queues *graph.Group
	// described is the device before any answer was enforced; see [device.description].
	described *profile.Device
	enforced  atomic.Pointer[enforced]

	// A sub-device has a parent, and the properties that it was partitioned by.
	parent    *device
	partition []ur.DevicePartitionProperty
	// A composite device has root devices as its components, and each of those names it.
	components []*device
	composite  *device
}

func (m *Machine) device(fn ur.Function, h ur.Device) (*device, error) {
	return lookup(m, fn, h, dummyDevice)
}

// dummyDevice is like the first device or, if it was made with a device as its
// parent, like that one.
func dummyDevice(m *Machine, o *handles.Object) *device {
	model := m.defaultDevice()
	d := &device{hardware: model.hardware, platform: model.platform}
	switch parent := o.Parent(); {
	case parent == nil:
	case parent.Handle().Kind() == handles.Platform:
		d.platform = valueOf(m, parent, dummyPlatform)
	case parent.Handle().Kind() == handles.Device:
		model = valueOf(m, parent, dummyDevice)
		d.parent, d.platform = model, model.platform
	}
	d.silicon, d.queues, d.described = model.silicon, model.queues, model.described
	return d
}

// defaultDevice returns the device of objects that were given none.
func (m *Machine) defaultDevice() *device { return m.installed().first }

// sharesPlatform reports whether the two devices may be in one context.
func (d *device) sharesPlatform(other *device) bool {
	return d.platform == other.platform || d.isDummy() || other.isDummy()
}

func (d *device) root() *device {
	for d.parent != nil {
		d = d.parent
	}
	return d
}

// Describe returns the description of a device, with the answers that
// a test gave it. It has what no query reports, such as the GPU's index
// before any was hidden.
func (m *Machine) Describe(h ur.Device) (*profile.Device, error) {
	o, err := handles.Lookup(m.table, h)
	if err != nil {
		return nil, err
	}
	return valueOf(m, o, dummyDevice).description(), nil
}

// DeviceGet implements [ur.API]. The default device is the platform's first.
func (m *Machine) DeviceGet(h ur.Platform, kind ur.DeviceType) ([]ur.Device, error) {
	p, err := m.platform(ur.FunctionDeviceGet, h)
	if err != nil {
		return nil, err
	}
	var list []ur.Device
	for i, d := range p.devices {
		if kind == ur.DeviceTypeAll || kind == d.description().Type() || kind == ur.DeviceTypeDefault && i == 0 {
			list = append(list, ur.Device(d.Handle()))
		}
	}
	return list, nil
}

// isRoot reports whether h is a device whose references UR does not count.
func (m *Machine) isRoot(h ur.Device) bool {
	o := m.table.Peek(handles.Handle(h), handles.Device)
	return o != nil && o.Pinned()
}

// DeviceRetain implements [ur.API].
func (m *Machine) DeviceRetain(h ur.Device) error {
	if m.isRoot(h) {
		return nil
	}
	return retain(m, ur.FunctionDeviceRetain, h)
}

// DeviceRelease implements [ur.API].
func (m *Machine) DeviceRelease(h ur.Device) error {
	if m.isRoot(h) {
		return nil
	}
	return release(m, ur.FunctionDeviceRelease, h)
}

// DeviceGetInfo implements [ur.API].
func (m *Machine) DeviceGetInfo(h ur.Device, name ur.DeviceInfo, dst []byte) (int, error) {
	d, err := m.device(ur.FunctionDeviceGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.DeviceInfoPlatform:
		return info.DevicePlatform.Put(dst, ur.Platform(d.platform.Lend()))
	case ur.DeviceInfoReferenceCount:
		return info.DeviceReferenceCount.Put(dst, d.refCount())
	case ur.DeviceInfoParentDevice:
		if d.parent == nil {
			return info.DeviceParentDevice.Put(dst, 0)
		}
		return info.DeviceParentDevice.Put(dst, ur.Device(d.parent.Lend()))
	case ur.DeviceInfoPartitionType:
		return info.DevicePartitionType.Put(dst, d.partition)
	case ur.DeviceInfoComponentDevices:
		return d.answerComponents(dst)
	case ur.DeviceInfoCompositeDevice:
		return d.answerComposite(dst)
	case ur.DeviceInfoAvailable:
		if d.silicon.lostBefore.Load() == never {
			return info.DeviceAvailable.Put(dst, false)
		}
	case ur.DeviceInfoGlobalMemFree:
		if _, err := d.description().Answer(name, nil); err == nil {
			return info.DeviceGlobalMemFree.Put(dst, d.freeMemory())
		}
	}
	return d.description().Answer(name, dst)
}

func (d *device) freeMemory() uint64 {
	total := d.limits().globalMemory
	return min(total-min(total, d.silicon.used.Load()), ask(d, info.DeviceGlobalMemFree), ask(d, info.DeviceGlobalMemSize))
}

// DeviceSelectBinary implements [ur.API]. It picks the first image that is SPIR-V. Failing that,
// it picks the first if kernels are registered, as they stand for the code of any other image.
func (m *Machine) DeviceSelectBinary(h ur.Device, binaries []ur.DeviceBinary) (uint32, error) {
	const fn = ur.FunctionDeviceSelectBinary
	if _, err := m.device(fn, h); err != nil {
		return 0, err
	}
	targets := make([]string, len(binaries))
	for i, binary := range binaries {
		targets[i] = binary.DeviceTargetSpec
	}
	if i := slices.Index(targets, "spir64"); i >= 0 {
		return uint32(i), nil
	}
	if len(binaries) > 0 && len(m.registeredKernels()) > 0 {
		return 0, nil
	}
	return 0, ur.ErrInvalidBinary.Because(
		"the simulated device runs SPIR-V, but the program's images are for %q; rebuild it with spir64 among its -fsycl-targets", targets)
}

// DeviceGetNativeHandle implements [ur.API].
func (m *Machine) DeviceGetNativeHandle(h ur.Device) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.device(ur.FunctionDeviceGetNativeHandle, h))
}

// DeviceCreateWithNativeHandle implements [ur.API]. It returns the device's one
// handle, with a new reference unless that is a root device.
func (m *Machine) DeviceCreateWithNativeHandle(h ur.NativeHandle, adapter ur.Adapter, properties *ur.DeviceNativeProperties) (ur.Device, error) {
	const fn = ur.FunctionDeviceCreateWithNativeHandle
	if _, err := m.adapter(fn, adapter); err != nil {
		return 0, err
	}
	n, err := m.findNative(fn, h, handles.Device, finding.UseAfterFree)
	if err != nil {
		return 0, err
	}
	if n.origin.RefCount() == 0 {
		n.origin.Lend() // only a native reference keeps it alive
	}
	device := ur.Device(n.origin.Handle())
	if err := m.DeviceRetain(device); err != nil {
		return 0, err
	}
	if properties != nil && properties.IsNativeHandleOwned {
		m.dropNative(n)
	}
	return device, nil
}

// DeviceGetGlobalTimestamps implements [ur.API]. Both times are the virtual clock's.
// Asking does not move that clock, but each answer is later than the one before.
func (m *Machine) DeviceGetGlobalTimestamps(h ur.Device) (deviceTimestamp, hostTimestamp uint64, err error) {
	if _, err := m.device(ur.FunctionDeviceGetGlobalTimestamps, h); err != nil {
		return 0, 0, err
	}
	for {
		last := m.hardware.lastTimestamp.Load()
		if now := max(m.core().graph.Now(), last+1); m.hardware.lastTimestamp.CompareAndSwap(last, now) {
			return now, now, nil
		}
	}
}
