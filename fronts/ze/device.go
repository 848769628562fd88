package ze

import (
	"cmp"
	"crypto/sha256"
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

func (b *backend) Init(flags InitFlags) error {
	if flags > InitFlagGPUOnly|InitFlagVPUOnly {
		return ErrInvalidEnumeration
	}
	drivers, err := b.DriverGet()
	if err == nil && (len(drivers) == 0 || flags == InitFlagVPUOnly) {
		return ErrUninitialized
	}
	return err
}

func (b *backend) DriverGet() (drivers []Driver, err error) {
	platforms, err := front.Platforms(b.ur)
	if err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		devices, err := b.DeviceGet(platform)
		if err != nil {
			return nil, err
		}
		if len(devices) > 0 {
			drivers = append(drivers, platform)
		}
	}
	return drivers, nil
}

func (b *backend) DriverGetApiVersion(driver Driver) (Version, error) { //nolint:revive // It is C's name.
	return APIVersion, valid(b, driver)
}

func (b *backend) DriverGetProperties(driver Driver) (p DriverProperties, err error) {
	devices, err := b.DeviceGet(driver)
	if err != nil || len(devices) == 0 {
		return p, err
	}
	q := b.inquiry()
	version := front.Ask(q, devices[0], info.DeviceDriverVersion)
	var major, minor, build uint32
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &build) // A part that is missing is zero.
	sum := sha256.Sum256([]byte(front.Ask(q, driver, info.PlatformName) + version))
	return DriverProperties{UUID: [16]byte(sum[:]), DriverVersion: max(major<<24|minor&0xff<<16|build&0xffff, 1)}, q.Err
}

func (b *backend) DriverGetExtensionProperties(driver Driver) ([]Extension, error) {
	return []Extension{{"ZE_experimental_global_offset", 1 << 16}}, valid(b, driver)
}

func (b *backend) DeviceGet(driver Driver) ([]Device, error) {
	return front.Devices(b.ur, driver, ur.DeviceTypeGPU)
}

// DeviceGetSubDevices gives the same handles each time, and they are never destroyed.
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
	}
	// Level Zero programs multiply these three numbers to get the number of compute units.
	if units := front.Ask(q, d, info.DeviceMaxComputeUnits); p.NumEUsPerSubslice*p.NumSubslicesPerSlice*p.NumSlices != units {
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
	return []DeviceMemoryProperties{{
		MaxClockRate: front.Ask(q, d, info.DeviceMemoryClockRate),
		MaxBusWidth:  front.Ask(q, d, info.DeviceMemoryBusWidth),
		TotalSize:    front.Ask(q, d, info.DeviceGlobalMemSize),
		Name:         "DDR",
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
	return []DeviceCacheProperties{{CacheSize: int(front.Ask(q, d, info.DeviceGlobalMemCacheSize))}}, q.Err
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

func (b *backend) DeviceGetGlobalTimestamps(d Device) (host, device uint64, err error) {
	device, host, err = b.ur.DeviceGetGlobalTimestamps(d)
	return host, device, err
}

func (b *backend) ContextCreate(driver Driver, desc *ContextDesc) (Context, error) {
	return b.ContextCreateEx(driver, desc, nil)
}

func (b *backend) ContextCreateEx(driver Driver, desc *ContextDesc, devices []Device) (_ Context, err error) {
	if desc.Flags > 1 {
		return 0, ErrInvalidEnumeration
	}
	err = valid(b, driver)
	if err == nil && len(devices) == 0 {
		devices, err = b.DeviceGet(driver)
	}
	if err != nil {
		return 0, err
	}
	return b.ur.ContextCreate(devices, nil)
}

func (b *backend) ContextDestroy(context Context) error { return b.ur.ContextRelease(context) }

func (b *backend) ContextGetStatus(context Context) error {
	devices, err := info.Get(b.ur, context, info.ContextDevices)
	for _, d := range devices {
		err = cmp.Or(err, b.DeviceGetStatus(d))
	}
	return err
}
