package successor

import (
	"slices"

	"github.com/urmock/urmock/ur"
)

// ListOf returns a launch's chain of properties, which may be nil, as the list that
// older revisions take.
func ListOf(chain *ur.KernelLaunchExtProperties) (list []ur.KernelLaunchProperty) {
	if chain == nil {
		return nil
	}
	add := func(id ur.KernelLaunchPropertyID, value ur.KernelLaunchPropertyValue) {
		list = append(list, ur.KernelLaunchProperty{ID: id, Value: value})
	}
	if chain.Flags&ur.KernelLaunchFlagCooperative != 0 {
		add(ur.KernelLaunchPropertyIDCooperative, ur.KernelLaunchPropertyValue{Cooperative: 1})
	}
	if chain.Flags&ur.KernelLaunchFlagOpportunisticQueueSerialize != 0 {
		add(ur.KernelLaunchPropertyIDOpportunisticQueueSerialize, ur.KernelLaunchPropertyValue{OpportunisticQueueSerialize: 1})
	}
	if cluster, ok := ur.FindExtension[*ur.KernelLaunchClusterProperty](chain.Next); ok {
		add(ur.KernelLaunchPropertyIDClusterDimension, ur.KernelLaunchPropertyValue{ClusterDim: cluster.ClusterDim})
	}
	if memory, ok := ur.FindExtension[*ur.KernelLaunchWorkgroupProperty](chain.Next); ok {
		add(ur.KernelLaunchPropertyIDWorkGroupMemory, ur.KernelLaunchPropertyValue{WorkgroupMemSize: memory.WorkgroupMemSize})
	}
	return list
}

// ChainOf is the reverse of [ListOf].
func ChainOf(list []ur.KernelLaunchProperty) *ur.KernelLaunchExtProperties {
	if len(list) == 0 {
		return nil
	}
	chain := new(ur.KernelLaunchExtProperties)
	for _, p := range list {
		switch {
		case p.ID == ur.KernelLaunchPropertyIDCooperative && p.Value.Cooperative != 0:
			chain.Flags |= ur.KernelLaunchFlagCooperative
		case p.ID == ur.KernelLaunchPropertyIDOpportunisticQueueSerialize && p.Value.OpportunisticQueueSerialize != 0:
			chain.Flags |= ur.KernelLaunchFlagOpportunisticQueueSerialize
		case p.ID == ur.KernelLaunchPropertyIDClusterDimension:
			chain.Next = append(chain.Next, &ur.KernelLaunchClusterProperty{ClusterDim: p.Value.ClusterDim})
		case p.ID == ur.KernelLaunchPropertyIDWorkGroupMemory:
			chain.Next = append(chain.Next, &ur.KernelLaunchWorkgroupProperty{WorkgroupMemSize: p.Value.WorkgroupMemSize})
		}
	}
	return chain
}

// setProperties gives a launch the properties of a list. It keeps its own chain if that says the
// same.
func setProperties(launch *ur.EnqueueKernelLaunchWithArgsExpParams, list []ur.KernelLaunchProperty) {
	if !slices.Equal(list, ListOf(launch.Properties)) {
		launch.Properties = ChainOf(list)
	}
}
