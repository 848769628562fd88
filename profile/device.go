package profile

import (
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Device describes a device.
type Device struct {
	facts
	kind ur.DeviceType
}

// GPU returns a discrete GPU with 16 GiB of memory and two tiles, changed by the
// settings.
func GPU(settings ...Setting[ur.Device]) *Device { return newDevice(ur.DeviceTypeGPU, settings) }

// CPU returns a CPU device with 16 cores, changed by the settings.
func CPU(settings ...Setting[ur.Device]) *Device { return newDevice(ur.DeviceTypeCPU, settings) }

func newDevice(kind ur.DeviceType, settings []Setting[ur.Device]) *Device {
	blank := Device{facts: facts{traits: defaultTraits(kind)}}
	return blank.With(append([]Setting[ur.Device]{Set(info.DeviceType, kind)}, settings...)...)
}

// With returns a copy of the device with the settings applied.
func (d *Device) With(settings ...Setting[ur.Device]) *Device {
	changed := &Device{facts: edit(&d.facts, settings)}
	fillDevice(&changed.facts)
	changed.kind = Get(changed, info.DeviceType)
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
	memory := Get(d, info.DeviceGlobalMemSize) / uint64(d.traits.Tiles) * uint64(tiles)
	return d.Part(max(Get(d, info.DeviceMaxComputeUnits)/uint32(d.traits.Tiles), 1)*uint32(tiles)).With(
		Tiles(tiles),
		Set(info.DeviceGlobalMemSize, memory),
		Set(info.DeviceMaxMemAllocSize, min(memory, Get(d, info.DeviceMaxMemAllocSize))),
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
func (d *Device) Type() ur.DeviceType { return d.kind }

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

// Traits returns the facts that no query reports.
func (d *Device) Traits() Traits { return d.traits }

// String returns the device's name.
func (d *Device) String() string { return get(&d.facts, info.DeviceName) }

func (d *Device) factsOf(ur.Device) *facts { return &d.facts }
