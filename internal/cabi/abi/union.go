package abi

import (
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// The header names each union's tag, but not which member a value of it selects.
// The tag has been converted when these run.

func selectDevicePartitionValue(x *cabi.Codec, c *cDevicePartitionProperty, g *ur.DevicePartitionProperty) {
	switch member := cabi.As[uint32](&c.value); g.Type {
	case ur.DevicePartitionEqually:
		cabi.Number(x, member, &g.Value.Equally)
	case ur.DevicePartitionByCounts:
		cabi.Number(x, member, &g.Value.Count)
	case ur.DevicePartitionByAffinityDomain:
		cabi.Number(x, member, &g.Value.AffinityDomain)
	default:
	}
}

func selectProgramMetadataValue(x *cabi.Codec, c *cProgramMetadata, g *ur.ProgramMetadata) {
	switch g.Type {
	case ur.ProgramMetadataTypeUint32:
		cabi.Same(x, cabi.As[uint32](&c.value), &g.Value.Data32)
	case ur.ProgramMetadataTypeUint64:
		cabi.Same(x, cabi.As[uint64](&c.value), &g.Value.Data64)
	case ur.ProgramMetadataTypeByteArray:
		cabi.View(x, cabi.As[cabi.Ptr[byte]](&c.value), &c.size, &g.Value.Data)
	case ur.ProgramMetadataTypeString:
		cabi.Text(x, cabi.As[cabi.Ptr[byte]](&c.value), &g.Value.String)
	}
}

func selectKernelLaunchPropertyValue(x *cabi.Codec, c *cKernelLaunchProperty, g *ur.KernelLaunchProperty) {
	switch g.ID {
	case ur.KernelLaunchPropertyIDCooperative:
		cabi.Same(x, cabi.As[int32](&c.value), &g.Value.Cooperative)
	case ur.KernelLaunchPropertyIDClusterDimension:
		cabi.Same(x, cabi.As[[3]uint32](&c.value), &g.Value.ClusterDim)
	case ur.KernelLaunchPropertyIDWorkGroupMemory:
		cabi.Same(x, cabi.As[int](&c.value), &g.Value.WorkgroupMemSize)
	case ur.KernelLaunchPropertyIDOpportunisticQueueSerialize:
		cabi.Same(x, cabi.As[int32](&c.value), &g.Value.OpportunisticQueueSerialize)
	default:
	}
}

func selectKernelArgValue(x *cabi.Codec, c *cKernelArgProperties, g *ur.KernelArgProperties) {
	switch g.Type {
	case ur.KernelArgTypeValue:
		if !x.ToGo() {
			c.size = 0 // The length of the value counts.
		}
		cabi.View(x, cabi.As[cabi.Ptr[byte]](&c.value), &c.size, &g.Value.Value)
	case ur.KernelArgTypePointer:
		cabi.Address(x, cabi.As[word](&c.value), &g.Value.Pointer)
	case ur.KernelArgTypeMemObj:
		convertKernelArgMemObjTuple(x, cabi.As[cKernelArgMemObjTuple](&c.value), &g.Value.MemObjTuple)
	case ur.KernelArgTypeSampler:
		cabi.Handle(x, cabi.As[word](&c.value), &g.Value.Sampler)
	default:
	}
}
