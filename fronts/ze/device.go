package ze

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// The ordinals of a device's queue groups, one for each of its engines.
const (
	computeGroup = iota
	copyGroup
)

const maxFillPattern = 128

// flagIf returns flag, or no flags.
func flagIf[F ~uint32](set bool, flag F) F {
	if set {
		return flag
	}
	return 0
}

func clamp[N int | uint64](n N) uint32 { return uint32(min(n, math.MaxUint32)) }

func (b *backend) DeviceGet(driver Driver) ([]Device, error) {
	return front.Devices(b.ur, driver, ur.DeviceTypeGPU)
}

func (b *backend) DeviceGetSubDevices(device Device) (tiles []Device, err error) {
	b.locked(func() { tiles = b.subDevices[device] })
	if tiles != nil {
		return slices.Clone(tiles), nil
	}
	byTile := ur.DevicePartitionProperty{Type: ur.DevicePartitionByAffinityDomain}
	byTile.Value.AffinityDomain = ur.DeviceAffinityDomainFlagNextPartitionable
	tiles, err = b.ur.DevicePartition(device, &ur.DevicePartitionProperties{Properties: []ur.DevicePartitionProperty{byTile}})
	if errors.Is(err, ur.ErrDevicePartitionFailed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, tile := range tiles {
		if o, err := handles.Lookup(b.ur.Handles, tile); err == nil {
			o.Pin()
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subDevices[device] == nil {
		b.subDevices[device] = tiles
	}
	return slices.Clone(b.subDevices[device]), nil
}

// tileOf returns a device's place among its parent's sub-devices.
func (b *backend) tileOf(q *front.Inquiry, device Device) (index uint32, isTile bool) {
	parent := front.Ask(q, device, info.DeviceParentDevice)
	b.mu.Lock()
	defer b.mu.Unlock()
	return uint32(max(slices.Index(b.subDevices[parent], device), 0)), parent != 0
}

func (b *backend) DeviceGetProperties(d Device) (DeviceProperties, error) {
	q := b.inquiry()
	tile, isTile := b.tileOf(q, d)
	p := DeviceProperties{
		Type:     DeviceTypeGPU,
		VendorID: front.Ask(q, d, info.DeviceVendorID),
		DeviceID: front.Ask(q, d, info.DeviceDeviceID),
		Flags: flagIf(front.Ask(q, d, info.DeviceHostUnifiedMemory), DevicePropertyFlagIntegrated) |
			flagIf(isTile, DevicePropertyFlagSubdevice) |
			flagIf(front.Ask(q, d, info.DeviceErrorCorrectionSupport), DevicePropertyFlagECC),
		SubdeviceID:          tile,
		CoreClockRate:        front.Ask(q, d, info.DeviceMaxClockFrequency),
		MaxMemAllocSize:      front.Ask(q, d, info.DeviceMaxMemAllocSize),
		MaxHardwareContexts:  1 << 16,
		NumThreadsPerEU:      max(front.Ask(q, d, info.DeviceGPUHWThreadsPerEU), 1),
		PhysicalEUSimdWidth:  max(front.Ask(q, d, info.DeviceGPUEUSIMDWidth), 1),
		NumEUsPerSubslice:    max(front.Ask(q, d, info.DeviceGPUEUCountPerSubslice), 1),
		NumSubslicesPerSlice: max(front.Ask(q, d, info.DeviceGPUSubslicesPerSlice), 1),
		NumSlices:            max(front.Ask(q, d, info.DeviceGPUEUSlices), 1),
		// Timestamps are the virtual clock's.
		TimerResolution: 1, TimestampValidBits: 64, KernelTimestampValidBits: 64,
		Name: front.Ask(q, d, info.DeviceName),
		IP:   DeviceIPVersionExt{front.Ask(q, d, info.DeviceIPVersion)},
		EUs:  EUCountExt{front.Ask(q, d, info.DeviceMaxComputeUnits)},
	}
	// Level Zero programs multiply these three numbers to get the number of compute units.
	if units := p.EUs.NumTotalEUs; p.NumEUsPerSubslice*p.NumSubslicesPerSlice*p.NumSlices != units {
		p.NumEUsPerSubslice, p.NumSubslicesPerSlice, p.NumSlices = 1, units, 1
	}
	copy(p.UUID[:], front.Ask(q, d, info.DeviceUUID))
	return p, q.Err
}

func (b *backend) DeviceGetComputeProperties(d Device) (DeviceComputeProperties, error) {
	q := b.inquiry()
	var sizes [3]int
	copy(sizes[:], front.Ask(q, d, info.DeviceMaxWorkItemSizes))
	counts := front.Ask(q, d, info.DeviceMaxWorkGroups3D)
	p := DeviceComputeProperties{
		MaxTotalGroupSize: clamp(front.Ask(q, d, info.DeviceMaxWorkGroupSize)),
		MaxGroupSizeX:     clamp(sizes[0]), MaxGroupSizeY: clamp(sizes[1]), MaxGroupSizeZ: clamp(sizes[2]),
		MaxGroupCountX: clamp(counts[0]), MaxGroupCountY: clamp(counts[1]), MaxGroupCountZ: clamp(counts[2]),
		MaxSharedLocalMemory: clamp(front.Ask(q, d, info.DeviceLocalMemSize)),
	}
	p.NumSubGroupSizes = uint32(copy(p.SubGroupSizes[:], front.Ask(q, d, info.DeviceSubGroupSizesIntel)))
	return p, q.Err
}

func (b *backend) DeviceGetModuleProperties(d Device) (DeviceModuleProperties, error) {
	q := b.inquiry()
	p := DeviceModuleProperties{
		FP16Flags:        fpFlags(front.Ask(q, d, info.DeviceHalfFPConfig)),
		FP32Flags:        fpFlags(front.Ask(q, d, info.DeviceSingleFPConfig)),
		FP64Flags:        fpFlags(front.Ask(q, d, info.DeviceDoubleFPConfig)),
		MaxArgumentsSize: clamp(front.Ask(q, d, info.DeviceMaxParameterSize)),
		PrintfBufferSize: clamp(front.Ask(q, d, info.DevicePrintfBufferSize)),
	}
	p.Flags = flagIf(p.FP16Flags != 0, DeviceModuleFlagFP16) | flagIf(p.FP64Flags != 0, DeviceModuleFlagFP64) |
		flagIf(front.Ask(q, d, info.DeviceAtomic64), DeviceModuleFlagInt64Atomics)
	for language := range strings.FieldsSeq(front.Ask(q, d, info.DeviceILVersion)) {
		var major, minor Version
		if _, err := fmt.Sscanf(language, "SPIR-V_%d.%d", &major, &minor); err == nil {
			p.SPIRVVersionSupported = max(p.SPIRVVersionSupported, major<<16|minor)
		}
	}
	return p, q.Err
}

func fpFlags(has ur.DeviceFPCapabilityFlags) DeviceFPFlags {
	return flagIf(has&ur.DeviceFPCapabilityFlagDenorm != 0, DeviceFPFlagDenorm) |
		flagIf(has&ur.DeviceFPCapabilityFlagInfNaN != 0, DeviceFPFlagInfNaN) |
		flagIf(has&ur.DeviceFPCapabilityFlagRoundToNearest != 0, DeviceFPFlagRoundToNearest) |
		flagIf(has&ur.DeviceFPCapabilityFlagRoundToZero != 0, DeviceFPFlagRoundToZero) |
		flagIf(has&ur.DeviceFPCapabilityFlagRoundToInf != 0, DeviceFPFlagRoundToInf) |
		flagIf(has&ur.DeviceFPCapabilityFlagFMA != 0, DeviceFPFlagFMA) |
		flagIf(has&ur.DeviceFPCapabilityFlagCorrectlyRoundedDivideSqrt != 0, DeviceFPFlagRoundedDivideSqrt) |
		flagIf(has&ur.DeviceFPCapabilityFlagSoftFloat != 0, DeviceFPFlagSoftFloat)
}

func (b *backend) DeviceGetCommandQueueGroupProperties(d Device) ([]CommandQueueGroupProperties, error) {
	q := b.inquiry()
	cooperates := front.Ask(q, d, info.DeviceKernelLaunchCapabilities)&ur.KernelLaunchPropertiesFlagCooperative != 0
	return []CommandQueueGroupProperties{
		computeGroup: {
			Flags: CommandQueueGroupPropertyFlagCompute | CommandQueueGroupPropertyFlagCopy |
				flagIf(cooperates, CommandQueueGroupPropertyFlagCooperativeKernels),
			MaxMemoryFillPatternSize: maxFillPattern,
			NumQueues:                max(front.Ask(q, d, info.DeviceMaxComputeQueueIndices), 1),
		},
		copyGroup: {Flags: CommandQueueGroupPropertyFlagCopy, MaxMemoryFillPatternSize: maxFillPattern, NumQueues: 1},
	}, q.Err
}

func (b *backend) DeviceGetMemoryProperties(d Device) ([]DeviceMemoryProperties, error) {
	q := b.inquiry()
	size := front.Ask(q, d, info.DeviceGlobalMemSize)
	return []DeviceMemoryProperties{{
		MaxClockRate: front.Ask(q, d, info.DeviceMemoryClockRate),
		MaxBusWidth:  front.Ask(q, d, info.DeviceMemoryBusWidth),
		TotalSize:    size,
		Name:         "DDR",
		Ext:          DeviceMemoryExtProperties{Type: DeviceMemoryExtTypeDDR, PhysicalSize: size},
	}}, q.Err
}

func (b *backend) DeviceGetMemoryAccessProperties(d Device) (DeviceMemoryAccessProperties, error) {
	q := b.inquiry()
	return DeviceMemoryAccessProperties{
		HostAllocCapabilities:               front.Ask(q, d, info.DeviceUSMHostSupport),
		DeviceAllocCapabilities:             front.Ask(q, d, info.DeviceUSMDeviceSupport),
		SharedSingleDeviceAllocCapabilities: front.Ask(q, d, info.DeviceUSMSingleSharedSupport),
		SharedCrossDeviceAllocCapabilities:  front.Ask(q, d, info.DeviceUSMCrossSharedSupport),
		SharedSystemAllocCapabilities:       front.Ask(q, d, info.DeviceUSMSystemSharedSupport),
	}, q.Err
}

func (b *backend) DeviceGetCacheProperties(d Device) ([]DeviceCacheProperties, error) {
	q := b.inquiry()
	return []DeviceCacheProperties{{
		CacheSize: int(front.Ask(q, d, info.DeviceGlobalMemCacheSize)),
		Line:      DeviceCacheLineSizeExt{int(front.Ask(q, d, info.DeviceGlobalMemCachelineSize))},
	}}, q.Err
}

func (b *backend) DeviceGetP2PProperties(d, peer Device) (p DeviceP2PProperties, err error) {
	if d == peer {
		return DeviceP2PProperties{DeviceP2PPropertyFlagAccess | DeviceP2PPropertyFlagAtomics}, valid(b, d)
	}
	q := b.inquiry()
	p.Flags = flagIf(front.Ask(q, d, info.PeerAccessSupport.For(peer)) != 0, DeviceP2PPropertyFlagAccess) |
		flagIf(front.Ask(q, d, info.PeerAtomicsSupport.For(peer)) != 0, DeviceP2PPropertyFlagAtomics)
	if errors.Is(q.Err, ur.ErrUnsupportedFeature) {
		// A device that has no peers still reaches its own tiles.
		q.Err = nil
		root := func(h Device) Device { return cmp.Or(front.Ask(q, h, info.DeviceParentDevice), h) }
		p.Flags = flagIf(root(d) == root(peer), DeviceP2PPropertyFlagAccess|DeviceP2PPropertyFlagAtomics)
	}
	return p, q.Err
}

func (b *backend) DeviceCanAccessPeer(d, peer Device) (bool, error) {
	p, err := b.DeviceGetP2PProperties(d, peer)
	return p.Flags&DeviceP2PPropertyFlagAccess != 0, err
}

func (b *backend) DeviceGetStatus(d Device) error {
	available, err := info.Get(b.ur, d, info.DeviceAvailable)
	if err == nil && !available {
		return ErrDeviceLost
	}
	return err
}

func (b *backend) DeviceSynchronize(d Device) error { return b.ur.DeviceWaitExp(d) }

func (b *backend) DeviceGetGlobalTimestamps(d Device) (host, device uint64, err error) {
	device, host, err = b.ur.DeviceGetGlobalTimestamps(d)
	return host, device, err
}

func (b *backend) DeviceGetRootDevice(d Device) (Device, error) {
	return info.Get(b.ur, d, info.DeviceParentDevice)
}

func (b *backend) DeviceGetExternalMemoryProperties(d Device) (DeviceExternalMemoryProperties, error) {
	return DeviceExternalMemoryProperties{}, valid(b, d)
}

func (b *backend) DevicePciGetPropertiesExt(d Device) (PCIExtProperties, error) {
	p, err := b.SysmanDevicePciGetProperties(d)
	return PCIExtProperties{p.Address, PCISpeedExt{p.MaxSpeed.Gen, p.MaxSpeed.Width, p.MaxSpeed.MaxBandwidth}}, err
}
