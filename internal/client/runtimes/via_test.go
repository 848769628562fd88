package runtimes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/profile"
)

func TestParseVia(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]runtimes.Via{"": "", "UR": runtimes.ViaUR, "level_zero": runtimes.ViaLevelZero, "OpenCL": runtimes.ViaOpenCL} {
		got, err := runtimes.ParseVia(name)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := runtimes.ParseVia("opnecl")
	assert.ErrorContains(t, err, "opencl")
}

func TestTheSelectorFollowsTheWay(t *testing.T) {
	t.Parallel()
	for users, want := range map[string]string{
		"":                       "opencl:*",
		"LEVEL_ZERO:gpu":         "opencl:gpu",
		"opencl:0":               "opencl:0",
		"*:1;level_zero:0.*;":    "opencl:1,0.*",
		"!level_zero:0":          "opencl:*;!opencl:0",
		"level_zero:*;!opencl:*": "opencl:*",
		"cuda:*":                 "opencl:*;!opencl:*",
		"gpu":                    "gpu",
	} {
		env := runtimes.Environment([]string{"ONEAPI_DEVICE_SELECTOR=" + users}, "/liburmock.so")
		env = runtimes.Apply(env, runtimes.ViaOpenCL.Settings(env, profile.Default()))
		assert.Contains(t, env, "ONEAPI_DEVICE_SELECTOR="+want, users)
		assert.NotContains(t, env, "UR_ADAPTERS_FORCE_LOAD=/liburmock.so")
	}
}
