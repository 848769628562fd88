package profile

import (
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
	return d.With(Tiles(1), Set(info.DeviceMaxComputeUnits, computeUnits), unset(
		ur.DeviceInfoNumComputeUnits, ur.DeviceInfoGPUEUCount, ur.DeviceInfoGlobalMemFree,
		ur.DeviceInfoSupportedPartitions, ur.DeviceInfoPartitionMaxSubDevices, ur.DeviceInfoPartitionAffinityDomain,
	))
}

// Tile returns one of the equal sub-devices that a partition by affinity domain gives.
func (d *Device) Tile(index int) *Device {
	tile := d.share(1)
	if uuid := Get(d, info.DeviceUUID); len(uuid) > 0 {
		uuid[len(uuid)-1] += byte(index + 1)
		return tile.With(Set(info.DeviceUUID, uuid))
	}
	return tile
}

// share returns the device that has just some of the tiles.
func (d *Device) share(tiles int) *Device {
	memory := d.limits.GlobalMemSize / uint64(d.traits.Tiles) * uint64(tiles)
	return d.Part(max(d.limits.ComputeUnits/uint32(d.traits.Tiles), 1)*uint32(tiles)).With(
		Tiles(tiles),
		Set(info.DeviceGlobalMemSize, memory),
		Set(info.DeviceMaxMemAllocSize, min(memory, d.limits.MaxMemAllocSize)),
	)
}

// tiles returns the device's tiles, of which an undivided device has none.
func (d *Device) tiles() []*Device {
	if d.traits.Tiles < 2 {
		return nil
	}
	tiles := make([]*Device, d.traits.Tiles)
	for i := range tiles {
		tiles[i] = d.Tile(i)
	}
	return tiles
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
