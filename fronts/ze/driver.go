package ze

import (
	"crypto/sha256"
	"fmt"
	"math"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur/info"
)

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
	return DriverProperties{
		UUID: [16]byte(sum[:]), DriverVersion: max(major<<24|minor&0xff<<16|build&0xffff, 1),
		MemoryFree: DriverMemoryFreeExtProperties{DriverMemoryFreePolicyExtFlagBlockingFree | DriverMemoryFreePolicyExtFlagDeferFree},
	}, q.Err
}

func (b *backend) InitDrivers(desc *InitDriverTypeDesc) ([]Driver, error) {
	switch {
	case desc.Flags > InitDriverTypeFlagGPU|InitDriverTypeFlagNPU && desc.Flags != math.MaxUint32:
		return nil, ErrInvalidEnumeration
	case desc.Flags&InitDriverTypeFlagGPU == 0:
		return nil, ErrUninitialized
	}
	drivers, err := b.DriverGet()
	if err == nil && len(drivers) == 0 {
		return nil, ErrUninitialized
	}
	return drivers, err
}

func (b *backend) DriverGetIpcProperties(driver Driver) (DriverIPCProperties, error) {
	return DriverIPCProperties{}, valid(b, driver)
}

// firstVersions lists extensions, each in its version 1.0.
func firstVersions(names ...string) (extensions []Extension) {
	for _, name := range names {
		extensions = append(extensions, Extension{name, 1 << 16})
	}
	return extensions
}

func (b *backend) DriverGetExtensionProperties(driver Driver) ([]Extension, error) {
	return firstVersions(
		"ZE_experimental_global_offset",
		"ZE_experimental_event_pool_counter_based",
		"ZE_experimental_immediate_command_list_append",
		"ZE_experimental_module_program",
		"ZE_experimental_relaxed_allocation_limits",
		"ZE_extension_device_cache_line_size",
		"ZE_extension_device_ip_version",
		"ZE_extension_device_memory_properties",
		"ZE_extension_eu_count",
		"ZE_extension_image_copy",
		"ZE_extension_kernel_max_group_size_properties",
		"ZE_extension_memory_free_policies",
		"ZE_extension_pci_properties",
		"ZE_extension_relaxed_allocation_limits",
	), valid(b, driver)
}
