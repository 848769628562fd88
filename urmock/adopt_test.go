package urmock_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestAValueThatAHookHandsOutIsADummy(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	m.On.PlatformGet.Replace(func(p *ur.PlatformGetParams) error {
		p.Platforms = []ur.Platform{1}
		return nil
	})
	m.On.DeviceGet.After(func(p *ur.DeviceGetParams) error {
		p.Devices = []ur.Device{2}
		return nil
	})
	urmock.Answer(m, info.DeviceCompositeDevice, 3)
	urmock.Answer(m, info.DeviceMaxWorkGroupSize, 4)

	platforms, err := m.PlatformGet(1)
	require.NoError(t, err)
	devices, err := m.DeviceGet(platforms[0], ur.DeviceTypeAll)
	require.NoError(t, err)
	composite, err := info.Get(m, devices[0], info.DeviceCompositeDevice)
	require.NoError(t, err)
	context, err := m.ContextCreate(append(devices, composite), nil)
	require.NoError(t, err)
	members, err := info.Get(m, context, info.ContextDevices)
	require.NoError(t, err)
	assert.Equal(t, []ur.Device{2, 3}, members)
	require.NoError(t, m.ContextRelease(context))

	size, err := info.Get(m, devices[0], info.DeviceMaxWorkGroupSize)
	require.NoError(t, err)
	assert.Error(t, m.DeviceRetain(ur.Device(size)), "a number in an answer is no handle")
	assert.Len(t, m.Claim(finding.WrongHandle), 1)
}
