package sim

import (
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// hardware is a machine's adapter, platforms and root devices, made on first use.
type hardware struct {
	once              sync.Once
	adapter, platform object
	gpu               *device
}

// device is a root device, or a sub-device whose parent object is its parent device.
type device struct {
	object
	// silicon is shared with the device's sub-devices.
	silicon *silicon
}

func (m *Machine) device(fn ur.Function, h ur.Device) (*device, error) {
	return lookup(m, fn, h, dummyDevice)
}

func dummyDevice(m *Machine, _ *handles.Object) *device {
	return &device{silicon: m.defaultDevice().silicon}
}

// defaultDevice returns the device of objects that were given none.
func (m *Machine) defaultDevice() *device {
	hw := &m.hardware
	hw.once.Do(func() {
		hw.gpu = &device{silicon: new(silicon)}
		add[ur.Adapter](m, &hw.adapter, nil)
		add[ur.Platform](m, &hw.platform, nil)
		add[ur.Device](m, hw.gpu, nil)
		hw.adapter.Pin()
		hw.platform.Pin()
		hw.gpu.Pin()
	})
	return hw.gpu
}

// sharesPlatform reports whether the two devices may be in one context.
func (d *device) sharesPlatform(other *device) bool { return d.silicon == other.silicon }

// limits returns what the device enforces.
func (d *device) limits() *limits { return &defaultLimits }

var defaultLimits = limits{
	globalMemory: 16 << 30, maxAllocation: 16 << 30, localMemory: 64 << 10, baseAlignment: 128,
	computeUnits: 64, maxGroupSize: 1024, maxItemSizes: [3]uint64{1024, 1024, 1024}, subGroupSizes: []uint32{16, 8, 32},
	queueFlags: ur.QueueFlagOutOfOrderExecModeEnable | ur.QueueFlagProfilingEnable,
	hostUSM:    true, deviceUSM: true, sharedUSM: true, compiler: true, programConstants: true, timestamps: true,
	backend:     ur.BackendLevelZero,
	copyLatency: 2000, launchLatency: 5000, hostBandwidth: 25, deviceBandwidth: 500, throughput: 1000,
}

// AdapterGet implements [ur.API].
func (m *Machine) AdapterGet() ([]ur.Adapter, error) {
	m.defaultDevice()
	return []ur.Adapter{ur.Adapter(m.hardware.adapter.Handle())}, nil
}

// AdapterRelease implements [ur.API].
func (m *Machine) AdapterRelease(h ur.Adapter) error { return release(m, ur.FunctionAdapterRelease, h) }

// PlatformGet implements [ur.API].
func (m *Machine) PlatformGet(ur.Adapter) ([]ur.Platform, error) {
	m.defaultDevice()
	return []ur.Platform{ur.Platform(m.hardware.platform.Handle())}, nil
}

// DeviceGet implements [ur.API].
func (m *Machine) DeviceGet(ur.Platform, ur.DeviceType) ([]ur.Device, error) {
	return []ur.Device{ur.Device(m.defaultDevice().Handle())}, nil
}
