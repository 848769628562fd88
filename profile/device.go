package profile

import (
	"time"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Device describes a device.
type Device struct {
	sheet
	limits Limits
}

// GPU returns a discrete GPU with 16 GiB of memory and two tiles, changed by the
// settings.
func GPU(settings ...Setting[ur.Device]) *Device { return newDevice(ur.DeviceTypeGPU, settings) }

// CPU returns a CPU device with 16 cores, changed by the settings.
func CPU(settings ...Setting[ur.Device]) *Device { return newDevice(ur.DeviceTypeCPU, settings) }

func newDevice(kind ur.DeviceType, settings []Setting[ur.Device]) *Device {
	blank := Device{sheet: sheet{traits: defaultTraits(kind)}}
	return blank.With(append([]Setting[ur.Device]{Set(info.DeviceType, kind)}, settings...)...)
}

// With returns a copy of the device with the settings applied.
func (d *Device) With(settings ...Setting[ur.Device]) *Device {
	changed := &Device{sheet: edit(&d.sheet, settings)}
	fillDevice(&changed.sheet)
	changed.limits = readLimits(&changed.sheet)
	return changed
}

// Part returns the sub-device that has some of the device's compute units.
func (d *Device) Part(computeUnits uint32) *Device {
	part := d.With(Tiles(1), Set(info.DeviceMaxComputeUnits, computeUnits))
	for _, follower := range []ur.DeviceInfo{
		ur.DeviceInfoNumComputeUnits, ur.DeviceInfoGPUEUCount,
		ur.DeviceInfoPartitionMaxSubDevices, ur.DeviceInfoPartitionAffinityDomain,
	} {
		delete(part.given, uint32(follower))
	}
	return part.With()
}

// Tile returns one of the equal sub-devices that a partition by affinity domain gives.
func (d *Device) Tile() *Device {
	tiles := d.traits.Tiles
	memory := d.limits.GlobalMemSize / uint64(tiles)
	return d.Part(max(d.limits.ComputeUnits/uint32(tiles), 1)).With(
		Set(info.DeviceGlobalMemSize, memory),
		Set(info.DeviceMaxMemAllocSize, min(memory, d.limits.MaxMemAllocSize)),
	)
}

// Type returns the kind of device.
func (d *Device) Type() ur.DeviceType { return d.limits.Type }

// GPUIndex returns the position of a GPU among the GPUs that were given to [New].
// Hiding or reordering devices does not change it.
func (d *Device) GPUIndex() (index int, isGPU bool) {
	if d.Type() != ur.DeviceTypeGPU {
		return 0, false
	}
	return d.gpuIndex, true
}

// Answer puts the answer to a query in dst, by UR's size protocol.
func (d *Device) Answer(property ur.DeviceInfo, dst []byte) (int, error) {
	return d.answer(uint32(property), dst)
}

// Limits returns the answers that a simulation enforces.
func (d *Device) Limits() Limits { return d.limits }

// Traits returns the facts that no query reports.
func (d *Device) Traits() Traits { return d.traits }

// String returns the device's name.
func (d *Device) String() string { return get(&d.sheet, info.DeviceName) }

func (d *Device) sheetOf(ur.Device) *sheet { return &d.sheet }

// Traits are the facts about a device that no UR query reports. Each has a
// [Setting] of its name.
type Traits struct {
	Bandwidth    uint64 // in bytes per second
	Latency      time.Duration
	Tiles        int
	Peers        PeerLevel
	Temperature  float64 // in degrees Celsius
	MemoryHealth Health
}

// TransferTime returns how long a command takes that moves size bytes.
func (t Traits) TransferTime(size int) time.Duration {
	return t.Latency + time.Duration(float64(size)*float64(time.Second)/float64(t.Bandwidth))
}

// PeerLevel is what two devices may do to each other's memory.
type PeerLevel uint8

// The levels, each of which includes those before it.
const (
	PeerNone PeerLevel = iota
	PeerAccess
	PeerAtomics
)

// Health is the state of a device's memory.
type Health uint8

// The states, from best to worst.
const (
	HealthOK Health = iota
	HealthDegraded
	HealthCritical
	HealthReplace
)

// Limits are the answers that a simulation needs on every call, decoded once. [Get]
// reads any other.
type Limits struct {
	Type         ur.DeviceType
	ComputeUnits uint32

	GlobalMemSize, MaxMemAllocSize, LocalMemSize uint64
	// MemBaseAddrAlign is in bytes, although its query answers in bits.
	MemBaseAddrAlign  int
	HostUnifiedMemory bool

	MaxWorkGroupSize int
	MaxWorkItemSizes [3]int
	MaxWorkGroups    [3]int
	// SubGroupSize is the size that a kernel gets unless it asks for another.
	SubGroupSize       int
	MaxParameterSize   int
	LaunchCapabilities ur.KernelLaunchPropertiesFlags

	QueueProperties ur.QueueFlags

	USMHost, USMDevice, USMShared ur.DeviceUSMAccessCapabilityFlags
}

func readLimits(s *sheet) Limits {
	limits := Limits{
		Type:               get(s, info.DeviceType),
		ComputeUnits:       get(s, info.DeviceMaxComputeUnits),
		GlobalMemSize:      get(s, info.DeviceGlobalMemSize),
		MaxMemAllocSize:    get(s, info.DeviceMaxMemAllocSize),
		LocalMemSize:       get(s, info.DeviceLocalMemSize),
		MemBaseAddrAlign:   max(int(get(s, info.DeviceMemBaseAddrAlign)/8), 1),
		HostUnifiedMemory:  get(s, info.DeviceHostUnifiedMemory),
		MaxWorkGroupSize:   get(s, info.DeviceMaxWorkGroupSize),
		MaxWorkItemSizes:   [3]int{1, 1, 1},
		MaxWorkGroups:      get(s, info.DeviceMaxWorkGroups3D),
		SubGroupSize:       1,
		MaxParameterSize:   get(s, info.DeviceMaxParameterSize),
		LaunchCapabilities: get(s, info.DeviceKernelLaunchCapabilities),
		QueueProperties:    get(s, info.DeviceQueueProperties),
		USMHost:            get(s, info.DeviceUSMHostSupport),
		USMDevice:          get(s, info.DeviceUSMDeviceSupport),
		USMShared:          get(s, info.DeviceUSMSingleSharedSupport),
	}
	copy(limits.MaxWorkItemSizes[:], get(s, info.DeviceMaxWorkItemSizes))
	if limits.MaxWorkGroups == [3]int{} {
		limits.MaxWorkGroups = [3]int{maxWorkGroups, maxWorkGroups, maxWorkGroups}
	}
	if sizes := get(s, info.DeviceSubGroupSizesIntel); len(sizes) > 0 {
		limits.SubGroupSize = max(int(sizes[len(sizes)/2]), 1)
	}
	return limits
}
