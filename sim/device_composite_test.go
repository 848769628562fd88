package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestACompositeDeviceIsListedAsItsTiles(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithProfile(profile.Default().Combine()))
	adapter := got(m.AdapterGet())[0]
	tiles := got(m.DeviceGet(got(m.PlatformGet(adapter))[0], ur.DeviceTypeAll))
	require.Len(t, tiles, 2)
	whole := got(info.Get(m, tiles[1], info.DeviceCompositeDevice))
	assert.Equal(t, tiles, got(info.Get(m, whole, info.DeviceComponentDevices)))
	assert.Zero(t, got(info.Get(m, tiles[1], info.DeviceParentDevice)))

	for _, c := range []struct {
		members []ur.Device
		device  ur.Device
		want    error
	}{{tiles, whole, nil}, {[]ur.Device{whole}, tiles[1], nil}, {tiles[:1], whole, ur.ErrInvalidDevice}} {
		context := got(m.ContextCreate(c.members, nil))
		queue, err := m.QueueCreate(context, c.device, nil)
		require.ErrorIs(t, err, c.want)
		if err == nil {
			require.NoError(t, m.QueueRelease(queue))
		}
		require.NoError(t, m.ContextRelease(context))
	}
	require.NoError(t, m.AdapterRelease(adapter))
}
