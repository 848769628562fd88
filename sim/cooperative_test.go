package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestACooperativeLaunchMayHaveAsManyGroupsAsTheDeviceSuggests(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, units := r.kernelOf(kernel.Declare("idle")), got(info.Get(r, r.device, info.DeviceMaxComputeUnits))
	cooperative := []ur.KernelLaunchProperty{{ID: ur.KernelLaunchPropertyIDCooperative, Value: ur.KernelLaunchPropertyValue{Cooperative: 1}}}
	for size, perUnit := range map[int]uint32{1: 32, 256: 8} {
		most := got(r.KernelSuggestMaxCooperativeGroupCount(k, r.device, []int{size}, 0))
		assert.Equal(t, perUnit*units, most)
		launch := func(groups uint32, properties []ur.KernelLaunchProperty) error {
			return r.EnqueueKernelLaunch(r.queue, k, nil, []int{size * int(groups)}, []int{size}, properties, nil, nil)
		}
		assert.NoError(t, launch(most, cooperative))
		assert.NoError(t, launch(most+1, nil))
		assert.ErrorIs(t, launch(most+1, cooperative), ur.ErrOutOfResources)
	}
	half := int(got(info.Get(r, r.device, info.DeviceLocalMemSize)) / 2)
	assert.Equal(t, 2*units, got(r.KernelSuggestMaxCooperativeGroupCount(k, r.device, []int{1}, half)), "a unit's groups share its local memory")
	assert.Zero(t, got(r.KernelSuggestMaxCooperativeGroupCount(k, r.device, []int{1 << 20}, 0)), "no such work-group fits")
	assert.Zero(t, got(r.KernelSuggestMaxCooperativeGroupCount(k, r.device, []int{1}, 1<<30)), "nor so much local memory")
	r.ok(r.QueueFinish(r.queue))
}
