package first_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var double = kernel.New("double", func(it *kernel.Item, args struct{ Data kernel.Global[int32] }) {
	i := it.GlobalID(0)
	args.Data.Store(i, 2*args.Data.Load(i))
})

//nolint:errcheck // A release that goes wrong is a finding, which fails the test.
func TestDoubles(t *testing.T) {
	m := urmock.New(t, urmock.WithKernels(double)) // a ur.API

	adapters, err := m.AdapterGet()
	require.NoError(t, err)
	defer m.AdapterRelease(adapters[0])
	platforms, err := m.PlatformGet(adapters[0])
	require.NoError(t, err)
	devices, err := m.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	require.NoError(t, err)
	context, err := m.ContextCreate(devices[:1], nil)
	require.NoError(t, err)
	defer m.ContextRelease(context)
	queue, err := m.QueueCreate(context, devices[0], nil) // in order
	require.NoError(t, err)
	defer m.QueueRelease(queue)

	// Any bytes that are not SPIR-V make a program with the mock's Go kernels.
	program, err := m.ProgramCreateWithIL(context, []byte("go"), nil)
	require.NoError(t, err)
	defer m.ProgramRelease(program)
	require.NoError(t, m.ProgramBuild(context, program, ""))
	k, err := m.KernelCreate(program, "double")
	require.NoError(t, err)
	defer m.KernelRelease(k)

	data := []int32{1, 2, 3}
	size := 4 * len(data)
	onDevice, err := m.USMDeviceAlloc(context, devices[0], nil, 0, size)
	require.NoError(t, err)
	defer m.USMFree(context, onDevice)

	const blocking = true
	require.NoError(t, m.EnqueueUSMMemcpy(queue, blocking, onDevice, ur.PtrTo(data), size, nil, nil))
	require.NoError(t, m.KernelSetArgPointer(k, 0, nil, onDevice))
	require.NoError(t, m.EnqueueKernelLaunch(queue, k, nil, []int{len(data)}, nil, nil, nil, nil))
	require.NoError(t, m.EnqueueUSMMemcpy(queue, blocking, ur.PtrTo(data), onDevice, size, nil, nil))

	assert.Equal(t, []int32{2, 4, 6}, data)
}
