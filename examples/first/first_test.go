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

const (
	size     = 3 * 4 // three int32s
	blocking = true
)

func TestDoubles(t *testing.T) {
	m := urmock.NewFixture(t) // a ur.API, with m.Device, m.Context and m.Queue
	onDevice := m.DeviceMemory(size)
	k := m.NewKernel(double, onDevice)

	data := []int32{1, 2, 3}
	require.NoError(t, m.EnqueueUSMMemcpy(m.Queue, blocking, onDevice, ur.PtrTo(data), size, nil, nil))
	require.NoError(t, m.EnqueueKernelLaunch(m.Queue, k, nil, []int{len(data)}, nil, nil, nil, nil))
	require.NoError(t, m.EnqueueUSMMemcpy(m.Queue, blocking, ur.PtrTo(data), onDevice, size, nil, nil))

	assert.Equal(t, []int32{2, 4, 6}, data)
}
