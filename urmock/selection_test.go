package urmock_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// visibleDevices names each device of the multi profile that the options leave.
func visibleDevices(t *testing.T, options ...urmock.Option) (names []string, err error) {
	m := urmock.New(t, append(options, urmock.WithProfile(profile.Multi()))...)
	adapters, err := m.AdapterGet()
	require.NoError(t, err)
	platforms, failure := front.PlatformsOf(m, adapters)
	for _, platform := range platforms {
		devices, err := m.DeviceGet(platform, ur.DeviceTypeAll)
		require.NoError(t, err)
		for _, device := range devices {
			described, err := m.Sim.Describe(device)
			require.NoError(t, err)
			name := "cpu"
			if index, isGPU := described.GPUIndex(); isGPU {
				name = fmt.Sprint("gpu ", index)
			}
			names = append(names, name)
		}
	}
	return names, failure
}

func TestOptionsHideDevices(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		options []urmock.Option
		want    []string
	}{
		{[]urmock.Option{urmock.WithDeviceSelector("level_zero:1,0")}, []string{"gpu 1", "gpu 0"}},
		{[]urmock.Option{urmock.WithAffinityMask("1")}, []string{"gpu 1", "cpu"}},
		{[]urmock.Option{urmock.WithVisibleDevices("1,0")}, []string{"gpu 1", "gpu 0", "cpu"}},
		{[]urmock.Option{urmock.WithForcedGPU(1)}, []string{"gpu 1", "cpu"}},
		{[]urmock.Option{urmock.WithAffinityMask("1"), urmock.WithDeviceSelector("level_zero:0")}, []string{"gpu 1"}},
	} {
		names, err := visibleDevices(t, test.options...)
		require.NoError(t, err)
		assert.Equal(t, test.want, names)
	}
}

// https://github.com/uxlfoundation/oneDPL/issues/979
func TestASelectorCopiedFromAListingIsAnError(t *testing.T) {
	t.Parallel()
	_, err := visibleDevices(t, urmock.WithDeviceSelector("level_zero:gpu:2"))
	assert.ErrorIs(t, err, ur.ErrInvalidValue)
	assert.ErrorContains(t, err, `want BACKEND:DEVICES with one colon, not "level_zero:gpu:2"`)
}
