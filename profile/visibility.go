package profile

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// ForceGPU returns the machine with every GPU hidden but the one whose
// [Device.GPUIndex] is index. Other kinds of device stay. An index out of range
// hides all GPUs.
func (p *Profile) ForceGPU(index int) *Profile {
	return p.rearrange(func(platform *Platform) []*Device {
		return slices.DeleteFunc(platform.Devices(), func(d *Device) bool {
			own, isGPU := d.GPUIndex()
			return isGPU && own != index
		})
	})
}

// Flatten returns the machine as ZE_FLAT_DEVICE_HIERARCHY=FLAT shows it: each tile of
// a Level Zero device is a root device.
func (p *Profile) Flatten() *Profile {
	return p.rearrange(func(platform *Platform) []*Device {
		var devices []*Device
		for _, d := range platform.devices {
			if platform.Backend() == ur.BackendLevelZero && d.traits.Tiles > 1 {
				devices = append(devices, d.tiles()...)
			} else {
				devices = append(devices, d)
			}
		}
		return devices
	})
}

// Combine returns the machine as ZE_FLAT_DEVICE_HIERARCHY=COMBINED shows it: each Level Zero
// device is [Composite].
func (p *Profile) Combine() *Profile {
	return p.rearrange(func(platform *Platform) []*Device {
		devices := platform.Devices()
		for i, d := range devices {
			if platform.Backend() == ur.BackendLevelZero {
				devices[i] = d.With(Composite(true))
			}
		}
		return devices
	})
}

// AffinityMask returns the machine as ZE_AFFINITY_MASK shows it, such as "0,1.1". It
// filters the Level Zero devices and keeps their order. An empty mask changes
// nothing, and an error wraps [ur.ErrInvalidValue].
func (p *Profile) AffinityMask(mask string) (*Profile, error) {
	if strings.TrimSpace(mask) == "" {
		return p, nil
	}
	listed := map[position]bool{}
	for entry := range strings.SplitSeq(mask, ",") {
		root, tile, dotted := strings.Cut(strings.TrimSpace(entry), ".")
		rootIndex, rootErr := strconv.ParseUint(root, 10, 31)
		tileIndex, tileErr := strconv.ParseUint(tile, 10, 31)
		switch {
		case rootErr != nil || dotted && tileErr != nil:
			return nil, fmt.Errorf("affinity mask %q: want DEVICE or DEVICE.TILE, not %q (%w)", mask, entry, ur.ErrInvalidValue)
		case dotted:
			listed[position{int(rootIndex), int(tileIndex)}] = true
		default:
			listed[position{int(rootIndex), -1}] = true
		}
	}
	var root int
	return p.rearrange(func(platform *Platform) []*Device {
		if platform.Backend() != ur.BackendLevelZero {
			return platform.devices
		}
		var devices []*Device
		for _, d := range platform.devices {
			if shown := d.masked(listed, root); shown != nil {
				devices = append(devices, shown)
			}
			root++
		}
		return devices
	}), nil
}

// masked returns what a mask leaves of the device at index root, or nil.
func (d *Device) masked(listed map[position]bool, root int) *Device {
	var tiles []int
	for tile := range d.traits.Tiles {
		if listed[position{root, tile}] || listed[position{root, -1}] {
			tiles = append(tiles, tile)
		}
	}
	switch len(tiles) {
	case 0:
		return nil
	case d.traits.Tiles:
		return d
	case 1:
		return d.Tile(tiles[0])
	default:
		return d.share(len(tiles))
	}
}

// VisibleDevices returns the machine as ROCR_VISIBLE_DEVICES shows it, such as
// "1,GPU-0100". It filters the GPUs and reorders those of each platform. An empty
// list hides them all, and the first entry that names no new GPU ends the list.
func (p *Profile) VisibleDevices(list string) *Profile {
	gpus := slices.DeleteFunc(p.Devices(), func(d *Device) bool { return d.Type() != ur.DeviceTypeGPU })
	rank := map[*Device]int{}
	for entry := range strings.SplitSeq(list, ",") {
		gpu := findGPU(gpus, strings.ToLower(strings.TrimSpace(entry)))
		if gpu == nil || rank[gpu] > 0 {
			break
		}
		rank[gpu] = len(rank) + 1
	}
	return p.rearrange(func(platform *Platform) []*Device {
		devices := slices.DeleteFunc(platform.Devices(), func(d *Device) bool { return d.Type() == ur.DeviceTypeGPU && rank[d] == 0 })
		slices.SortStableFunc(devices, func(a, b *Device) int { return cmp.Compare(rank[a], rank[b]) })
		return devices
	})
}

// findGPU returns the only GPU that entry names, by index or by UUID, or nil.
func findGPU(gpus []*Device, entry string) *Device {
	digits, byUUID := strings.CutPrefix(entry, "gpu-")
	if !byUUID {
		// An index is a C literal, which lacks Go's 0b, 0o and underscores.
		index, err := strconv.ParseUint(strings.TrimPrefix(entry, "+"), 0, 31)
		if err != nil || index >= uint64(len(gpus)) || strings.ContainsAny(entry, "o_") || strings.HasPrefix(entry, "0b") {
			return nil
		}
		return gpus[index]
	}
	named := slices.DeleteFunc(slices.Clone(gpus), func(d *Device) bool {
		return !strings.HasPrefix(hex.EncodeToString(Get(d, info.DeviceUUID)), digits)
	})
	if len(named) != 1 || len(digits) == 0 || len(digits) > 16 {
		return nil
	}
	return named[0]
}
