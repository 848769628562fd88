//go:build native

package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestAnAnswerOutranksTheAdjustmentsForSYCL(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	urmock.Answer(m, info.AdapterBackend, ur.BackendCUDA)
	urmock.Answer(m, info.PlatformBackend, ur.BackendCUDA)
	urmock.Answer(m, info.PlatformName, "NVIDIA CUDA BACKEND")
	output, err := native.Command(m, compile(t, "platform")).Output()
	require.NoError(t, err)
	assert.Equal(t, "NVIDIA CUDA BACKEND is CUDA\n", string(output))
}

func TestHooksTellACountFromAFetch(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	calls := m.On.DeviceGet.Record()
	require.NoError(t, native.Command(m, compile(t, "platform")).Run())
	require.GreaterOrEqual(t, len(calls.Calls()), 2)
	assert.True(t, calls.Calls()[0].CountOnly)
	assert.False(t, calls.Calls()[1].CountOnly)
}
