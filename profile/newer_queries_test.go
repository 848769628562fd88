package profile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestTheLevelsOfAGPUHoldAllOfItsExecutionUnits(t *testing.T) {
	t.Parallel()
	for _, d := range []*profile.Device{
		profile.GPU(), profile.GPU().Tile(1), profile.GPU().Part(5), profile.GPU(profile.Set(info.DeviceMaxComputeUnits, 7)),
		profile.GPU(profile.Set(info.DeviceMaxComputeUnits, 448), profile.Set(info.DeviceGPUEUSlices, 2),
			profile.Set(info.DeviceGPUSubslicesPerSlice, 28), profile.Set(info.DeviceGPUEUCountPerSubslice, 8)),
	} {
		units := uint32(1)
		for _, level := range []info.Key[ur.Device, uint32]{
			info.DeviceXeStackCount, info.DeviceXeRegionsPerStack, info.DeviceXeClustersPerRegion, info.DeviceXeCoresPerCluster, info.DeviceEUsPerXeCore,
		} {
			units *= profile.Get(d, level)
		}
		assert.Equal(t, profile.Get(d, info.DeviceGPUEUCount), units)
	}
	_, err := profile.CPU().Answer(ur.DeviceInfoXeStackCount, nil)
	require.ErrorIs(t, err, ur.ErrUnsupportedEnumeration)
}

func TestOnlyAGPUThatSharesTheHostsMemoryIsIntegrated(t *testing.T) {
	t.Parallel()
	assert.True(t, profile.Get(profile.GPU(profile.Set(info.DeviceHostUnifiedMemory, true)), info.DeviceIsIntegratedGPU))
	assert.False(t, profile.Get(profile.GPU(), info.DeviceIsIntegratedGPU))
	assert.False(t, profile.Get(profile.CPU(), info.DeviceIsIntegratedGPU))
}
