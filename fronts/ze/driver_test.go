package ze_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/urmock"
)

func TestInitDriversListsOnlyGPUDrivers(t *testing.T) {
	t.Parallel()
	z := ze.New(urmock.New(t))
	for flags, want := range map[ze.InitDriverTypeFlags]error{
		ze.InitDriverTypeFlagGPU: nil, math.MaxUint32: nil, ze.InitDriverTypeFlagNPU: ze.ErrUninitialized, 5: ze.ErrInvalidEnumeration,
	} {
		drivers, err := z.InitDrivers(&ze.InitDriverTypeDesc{Flags: flags})
		require.ErrorIs(t, err, want)
		if want == nil {
			assert.Equal(t, must(z.DriverGet()), drivers)
		}
	}
}

func TestSysmanStartsAloneAndFindsDevicesByUUID(t *testing.T) {
	t.Parallel()
	z := ze.New(urmock.New(t))
	require.NoError(t, z.SysmanInit(0))
	driver := must(z.SysmanDriverGet())[0]
	root := must(z.SysmanDeviceGet(driver))[0]
	tile := must(z.DeviceGetSubDevices(root))[1]
	assert.Equal(t, root, must(z.DeviceGetRootDevice(tile)))
	assert.Zero(t, must(z.DeviceGetRootDevice(root)))

	for device, want := range map[ze.Device][]any{root: {root, false, uint32(0)}, tile: {root, true, uint32(1)}} {
		found, onTile, index, err := z.SysmanDriverGetDeviceByUuidExp(driver, must(z.DeviceGetProperties(device)).UUID)
		require.NoError(t, err)
		assert.Equal(t, want, []any{found, onTile, index})
	}
	_, _, _, err := z.SysmanDriverGetDeviceByUuidExp(driver, [16]byte{0xff})
	assert.ErrorIs(t, err, ze.ErrInvalidArgument)
}

func TestTheDefaultContextIsTheDrivers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	context := must(r.DriverGetDefaultContext(r.driver))
	assert.Equal(t, context, must(r.DriverGetDefaultContext(r.driver)))
	assert.ErrorIs(t, r.ContextDestroy(context), ze.ErrInvalidArgument)
	r.ok(r.MemFree(context, must(r.MemAllocDevice(context, &ze.DeviceMemAllocDesc{}, 4, 0, r.device))))
}
