package opencl

import (
	"cmp"
	"math"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func typeBit(kind ur.DeviceType) uint64 {
	switch kind {
	case ur.DeviceTypeGPU:
		return cl.DeviceTypeGPU
	case ur.DeviceTypeCPU:
		return cl.DeviceTypeCPU
	}
	return cl.DeviceTypeAccelerator
}

// devicesOfType returns at least one of a platform's devices. The first is the default.
func (d *Driver) devicesOfType(given ur.Platform, types uint64) ([]ur.Device, error) {
	const known = cl.DeviceTypeDefault | cl.DeviceTypeCPU | cl.DeviceTypeGPU | cl.DeviceTypeAccelerator | cl.DeviceTypeCustom
	if types == 0 || types&^known != 0 && types&cl.DeviceTypeAll != cl.DeviceTypeAll {
		return nil, cl.InvalidDeviceType
	}
	platform, err := d.platformOr(given)
	if err != nil {
		return nil, err
	}
	all, err := d.mock.DeviceGet(platform, ur.DeviceTypeAll)
	var found []ur.Device
	for i, h := range all {
		if types&(typeBit(ask(d, h, info.DeviceType))|when(i == 0, uint64(cl.DeviceTypeDefault))) != 0 {
			found = append(found, h)
		}
	}
	if err == nil && found == nil {
		err = cl.DeviceNotFound
	}
	return found, err
}

func (d *Driver) getDeviceIDs(platform optional[ur.Platform], types uint64, r outputList) error {
	if !r.usable() {
		return cl.InvalidValue
	}
	devices, err := d.devicesOfType(platform.handle, types)
	listObjects(d, r, devices)
	return err
}

// partition is the list of properties that divides a device.
type partition []ur.DevicePartitionProperty

func (p *partition) read(_ *call, start cabi.Ptr[uint64]) error {
	if start == 0 {
		return cl.InvalidValue
	}
	item := func(i int) uint64 { return *cabi.At[uint64](word(start) + word(i*wordSize)) }
	add := func(value ur.DevicePartitionValue) {
		*p = append(*p, ur.DevicePartitionProperty{Type: ur.DevicePartition(item(0)), Value: value})
	}
	// A count that overflows UR's type is clamped, so that it is still refused as too large.
	count := func(i int) uint32 { return uint32(min(item(i), math.MaxInt32)) }
	// UR numbers the ways and the domains as OpenCL does.
	switch item(0) {
	case cl.DevicePartitionEqually:
		add(ur.DevicePartitionValue{Equally: count(1)})
	case cl.DevicePartitionByAffinityDomain:
		add(ur.DevicePartitionValue{AffinityDomain: ur.DeviceAffinityDomainFlags(item(1))})
	case cl.DevicePartitionByCounts:
		for i := 1; item(i) != cl.DevicePartitionByCountsListEnd; i++ {
			add(ur.DevicePartitionValue{Count: count(i)})
		}
	default:
		return cl.InvalidValue
	}
	return nil
}

// partitionType is the reverse of reading a partition.
func partitionType(scheme []ur.DevicePartitionProperty) (answer, error) {
	if len(scheme) == 0 {
		return nil, nil
	}
	items := []uint64{uint64(scheme[0].Type)}
	for _, p := range scheme {
		items = append(items, uint64(cmp.Or(p.Value.Equally, p.Value.Count, uint32(p.Value.AffinityDomain))))
	}
	if scheme[0].Type == ur.DevicePartitionByCounts {
		items = append(items, cl.DevicePartitionByCountsListEnd)
	}
	return array(append(items, 0))
}

func (d *Driver) createSubDevices(h ur.Device, scheme partition, r outputList) error {
	if len(scheme) == 0 {
		return cl.InvalidDevicePartitionCount
	}
	if !slices.Contains(ask(d, h, info.DeviceSupportedPartitions), scheme[0].Type) {
		return cl.InvalidValue
	}
	parts, err := d.mock.DevicePartition(h, &ur.DevicePartitionProperties{Properties: scheme})
	if err != nil {
		return err
	}
	return listNewObjects(d, r, parts)
}

func (d *Driver) getDeviceAndHostTimer(h ur.Device, device, host *uint64) (err error) {
	if device == nil || host == nil {
		return cl.InvalidValue
	}
	*device, *host, err = d.mock.DeviceGetGlobalTimestamps(h)
	return err
}

func (d *Driver) getHostTimer(h ur.Device, host *uint64) error {
	return d.getDeviceAndHostTimer(h, new(uint64), host)
}
