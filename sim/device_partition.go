package sim

import (
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// DevicePartition implements [ur.API]. Sub-devices draw on their root device's memory.
func (m *Machine) DevicePartition(h ur.Device, properties *ur.DevicePartitionProperties) ([]ur.Device, error) {
	d, err := m.device(ur.FunctionDevicePartition, h)
	if err != nil {
		return nil, err
	}
	scheme := slices.Clone(properties.Properties)
	parts, err := d.divide(scheme)
	if err != nil {
		return nil, err
	}
	list := make([]ur.Device, len(parts))
	for i, part := range parts {
		sub := &device{hardware: d.hardware, platform: d.platform, silicon: d.silicon, described: part, parent: d, partition: scheme}
		sub.queues = &graph.Group{Parent: d.queues}
		list[i] = add[ur.Device](m, sub, d.Object)
	}
	return list, nil
}

// divide describes the sub-devices that a scheme gives. It replaces "next
// partitionable" in the scheme with the domain that was used.
func (d *device) divide(scheme []ur.DevicePartitionProperty) ([]*profile.Device, error) {
	if len(scheme) == 0 {
		return nil, ur.ErrInvalidValue.Because("there are no partition properties")
	}
	way := scheme[0].Type
	switch {
	case slices.ContainsFunc(scheme, func(p ur.DevicePartitionProperty) bool { return p.Type != way }),
		len(scheme) > 1 && way != ur.DevicePartitionByCounts:
		return nil, ur.ErrInvalidValue.Because("only a partition by counts takes several properties, and they must all be counts")
	case !slices.Contains(ask(d, info.DeviceSupportedPartitions), way):
		return nil, ur.ErrDevicePartitionFailed.Because("%v does not support %v", d, way)
	case way == ur.DevicePartitionEqually:
		return d.divideEqually(scheme[0].Value.Equally)
	case way == ur.DevicePartitionByCounts:
		return d.divideByCounts(scheme)
	case way == ur.DevicePartitionByAffinityDomain:
		return d.divideByDomain(&scheme[0].Value.AffinityDomain)
	}
	return d.tiles()
}

func (d *device) divideEqually(each uint32) ([]*profile.Device, error) {
	units := ask(d, info.DeviceMaxComputeUnits)
	if each == 0 || each > units {
		return nil, ur.ErrInvalidDevicePartitionCount.Because("%v has %d compute units, which do not make parts of %d", d, units, each)
	}
	count := min(units/each, ask(d, info.DevicePartitionMaxSubDevices))
	return slices.Repeat([]*profile.Device{d.description().Part(each)}, int(count)), nil
}

func (d *device) divideByCounts(scheme []ur.DevicePartitionProperty) ([]*profile.Device, error) {
	if len(scheme) > int(ask(d, info.DevicePartitionMaxSubDevices)) {
		return nil, ur.ErrInvalidDevicePartitionCount.Because("%v cannot have as many as %d sub-devices", d, len(scheme))
	}
	left := ask(d, info.DeviceMaxComputeUnits)
	parts := make([]*profile.Device, len(scheme))
	for i, property := range scheme {
		count := property.Value.Count
		if count == 0 || count > left {
			return nil, ur.ErrInvalidDevicePartitionCount.Because("part %d asks for %d compute units, and %d are left", i, count, left)
		}
		left -= count
		parts[i] = d.description().Part(count)
	}
	return parts, nil
}

func (d *device) divideByDomain(domain *ur.DeviceAffinityDomainFlags) ([]*profile.Device, error) {
	supported := ask(d, info.DevicePartitionAffinityDomain)
	switch {
	case *domain == 0 || *domain&(*domain-1) != 0:
		return nil, ur.ErrInvalidValue.Because("%v is not one affinity domain", *domain)
	case *domain&supported == 0:
		return nil, ur.ErrDevicePartitionFailed.Because("%v does not support %v", d, *domain)
	case *domain == ur.DeviceAffinityDomainFlagNextPartitionable:
		*domain = supported & -supported // the widest domain has the lowest bit
	}
	return d.tiles()
}

func (d *device) tiles() ([]*profile.Device, error) {
	tiles := make([]*profile.Device, d.description().Traits().Tiles)
	if len(tiles) < 2 {
		return nil, ur.ErrDevicePartitionFailed.Because("%v has no tiles", d)
	}
	for i := range tiles {
		tiles[i] = d.description().Tile(i)
	}
	return tiles, nil
}
