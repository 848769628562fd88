package abi

import "github.com/urmock/urmock/ur"

// The header names each union's tag, but not which member a value of it selects.
// The tag has been converted when these run.

func selectDevicePartitionValue(x *codec, c *cDevicePartitionProperty, g *ur.DevicePartitionProperty) {
	switch member := as[uint32](&c.value); g.Type {
	case ur.DevicePartitionEqually:
		number(x, member, &g.Value.Equally)
	case ur.DevicePartitionByCounts:
		number(x, member, &g.Value.Count)
	case ur.DevicePartitionByAffinityDomain:
		number(x, member, &g.Value.AffinityDomain)
	default:
	}
}

func selectProgramMetadataValue(x *codec, c *cProgramMetadata, g *ur.ProgramMetadata) {
	switch g.Type {
	case ur.ProgramMetadataTypeUint32:
		same(x, as[uint32](&c.value), &g.Value.Data32)
	case ur.ProgramMetadataTypeUint64:
		same(x, as[uint64](&c.value), &g.Value.Data64)
	case ur.ProgramMetadataTypeByteArray:
		view(x, as[ptr[byte]](&c.value), &c.size, &g.Value.Data)
	case ur.ProgramMetadataTypeString:
		text(x, as[ptr[byte]](&c.value), &g.Value.String)
	}
}

func selectKernelLaunchPropertyValue(x *codec, c *cKernelLaunchProperty, g *ur.KernelLaunchProperty) {
	switch g.ID {
	case ur.KernelLaunchPropertyIDCooperative:
		same(x, as[int32](&c.value), &g.Value.Cooperative)
	case ur.KernelLaunchPropertyIDClusterDimension:
		same(x, as[[3]uint32](&c.value), &g.Value.ClusterDim)
	case ur.KernelLaunchPropertyIDWorkGroupMemory:
		same(x, as[int](&c.value), &g.Value.WorkgroupMemSize)
	case ur.KernelLaunchPropertyIDOpportunisticQueueSerialize:
		same(x, as[int32](&c.value), &g.Value.OpportunisticQueueSerialize)
	default:
	}
}
