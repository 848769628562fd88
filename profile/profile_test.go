package profile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func TestAnswersFollowThoseThatWereSet(t *testing.T) {
	gpu := profile.GPU(
		profile.Set(info.DeviceMaxWorkGroupSize, 64),
		profile.Set(info.DeviceDoubleFPConfig, 0),
		profile.Set(info.DeviceImageSupport, false),
	)
	assert.Equal(t, []int{64, 64, 64}, profile.Get(gpu, info.DeviceMaxWorkItemSizes))
	assert.EqualValues(t, 8, profile.Get(gpu, info.DeviceMaxNumSubGroups))
	assert.NotContains(t, strings.Fields(profile.Get(gpu, info.DeviceExtensions)), "cl_khr_fp64")
	assert.Zero(t, profile.Get(gpu, info.DeviceNativeVectorWidthDouble))
	assert.Zero(t, profile.Get(gpu, info.DeviceImage2DMaxWidth))

	pinned := gpu.With(profile.Set(info.DeviceMaxWorkItemSizes, []int{8, 4, 2})).With(profile.Set(info.DeviceMaxWorkGroupSize, 32))
	assert.Equal(t, []int{8, 4, 2}, profile.Get(pinned, info.DeviceMaxWorkItemSizes))
	assert.Equal(t, 64, profile.Get(gpu, info.DeviceMaxWorkGroupSize), "With must leave the original alone")
}

func TestRefusedQueryDiffersFromAnEmptyAnswer(t *testing.T) {
	gpu := profile.GPU(profile.Refuse(info.DeviceFanSpeed), profile.Set(info.DeviceSupportedPartitions, nil))
	_, err := gpu.Answer(ur.DeviceInfoFanSpeed, nil)
	assert.ErrorIs(t, err, ur.ErrUnsupportedEnumeration)
	size, err := gpu.Answer(ur.DeviceInfoSupportedPartitions, nil)
	require.NoError(t, err)
	assert.Zero(t, size)
}

func TestEachDeviceAndTileHasItsOwnIdentity(t *testing.T) {
	uuids := map[string]bool{}
	for _, device := range profile.Multi().Flatten().Devices() {
		uuids[string(profile.Get(device, info.DeviceUUID))] = true
	}
	assert.Len(t, uuids, 5)
}

func TestTileHasItsShare(t *testing.T) {
	tile := profile.GPU(profile.Tiles(4)).Tile(3)
	assert.EqualValues(t, 8, profile.Get(tile, info.DeviceMaxComputeUnits))
	assert.EqualValues(t, 4<<30, profile.Get(tile, info.DeviceGlobalMemSize))
	assert.EqualValues(t, 4<<30, profile.Get(tile, info.DeviceMaxMemAllocSize))
}

func TestDefaultIsFree(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() { profile.Default() }))
}
