package profile_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestCaptureGivesBackTheProfile(t *testing.T) {
	t.Parallel()
	want := profile.New(
		profile.NewPlatform(ur.BackendCUDA, profile.GPU(profile.Refuse(info.DeviceFanSpeed)), profile.GPU(profile.Tiles(4))),
		profile.NewPlatform(ur.BackendOpenCL, profile.GPU(profile.Set(info.DeviceName, "other"), profile.Tiles(1))),
	)
	got, err := profile.Capture(urmock.New(t, urmock.WithProfile(want)))
	require.NoError(t, err)

	var wantFile, gotFile bytes.Buffer
	require.NoError(t, want.Write(&wantFile))
	require.NoError(t, got.Write(&gotFile))
	assert.Equal(t, wantFile.String(), gotFile.String())
}

func TestCaptureTakesSizeMaxAsNoLimit(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	urmock.Answer(m, info.DeviceMaxWorkGroups3D, [3]int{-1, 5, -1})
	got, err := profile.Capture(m)
	require.NoError(t, err)
	assert.Equal(t, [3]int{math.MaxInt, 5, math.MaxInt}, profile.Get(got.Devices()[0], info.DeviceMaxWorkGroups3D))
}

func TestCaptureSaysWhichStepFailed(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.On.DeviceGet.FailNth(1, ur.ErrDeviceLost)
	_, err := profile.Capture(m)
	assert.EqualError(t, err, "platform 0: listing devices: UR_RESULT_ERROR_DEVICE_LOST")
}
