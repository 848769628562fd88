package profile_test

import (
	"strings"
	"testing"
	"time"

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
	assert.Equal(t, [3]int{64, 64, 64}, gpu.Limits().MaxWorkItemSizes)
	assert.EqualValues(t, 8, profile.Get(gpu, info.DeviceMaxNumSubGroups))
	assert.NotContains(t, strings.Fields(profile.Get(gpu, info.DeviceExtensions)), "cl_khr_fp64")
	assert.Zero(t, profile.Get(gpu, info.DeviceNativeVectorWidthDouble))
	assert.Zero(t, profile.Get(gpu, info.DeviceImage2DMaxWidth))

	pinned := gpu.With(profile.Set(info.DeviceMaxWorkItemSizes, []int{8, 4, 2})).With(profile.Set(info.DeviceMaxWorkGroupSize, 32))
	assert.Equal(t, [3]int{8, 4, 2}, pinned.Limits().MaxWorkItemSizes)
	assert.Equal(t, 64, gpu.Limits().MaxWorkGroupSize, "With must leave the original alone")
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
	tile := profile.GPU(profile.Tiles(4)).Tile(3).Limits()
	assert.EqualValues(t, 8, tile.ComputeUnits)
	assert.EqualValues(t, 4<<30, tile.GlobalMemSize)
	assert.EqualValues(t, 4<<30, tile.MaxMemAllocSize)
}

func TestTransferTime(t *testing.T) {
	gpu := profile.GPU(profile.Bandwidth(1e9), profile.Latency(time.Microsecond))
	assert.Equal(t, 1001*time.Microsecond, gpu.Traits().TransferTime(1e6))
}

func TestDefaultIsFree(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() { profile.Default() }))
}
