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
		"*:0;level_zero:0.*;":    "opencl:0,0.0,0.1",
		"!level_zero:0":          "opencl:*;!opencl:*",
		"level_zero:*;!opencl:*": "opencl:0",
		"cuda:*":                 "opencl:*;!opencl:*",
		"gpu":                    "gpu",
	} {
		env := runtimes.Environment([]string{"ONEAPI_DEVICE_SELECTOR=" + users}, "/liburmock.so")
		env = runtimes.Apply(env, runtimes.ViaOpenCL.Settings(env, profile.Default(), nil))
		assert.Contains(t, env, "ONEAPI_DEVICE_SELECTOR="+want, users)
		assert.NotContains(t, env, "UR_ADAPTERS_FORCE_LOAD=/liburmock.so")
	}
}

func TestTheSelectorPicksTheSameDevicesOfAMixedMachine(t *testing.T) {
	t.Parallel()
	const none = "level_zero:*;!level_zero:*"
	for _, c := range []struct {
		users, mask       string
		forceGPU          *int
		openCL, levelZero string
	}{
		{users: "level_zero:*", openCL: "opencl:0,1", levelZero: "level_zero:*"},
		{users: "level_zero:*.*", openCL: "opencl:0.0,0.1,1.0,1.1", levelZero: "level_zero:*.*"},
		{users: "*:gpu", openCL: "opencl:gpu", levelZero: "level_zero:gpu"},
		{users: "opencl:*", openCL: "opencl:2", levelZero: none},
		{users: "opencl:0", openCL: "opencl:2", levelZero: none},
		{users: "!opencl:*", openCL: "opencl:0,1", levelZero: "level_zero:0,1"},
		{users: "!level_zero:0", openCL: "opencl:1,2", levelZero: "level_zero:1"},
		{users: "level_zero:0.*;!level_zero:0.0", openCL: "opencl:0.1", levelZero: "level_zero:0.1"},
		{users: "opencl:0", forceGPU: new(1), openCL: "opencl:1", levelZero: none},
		{users: "level_zero:*", mask: "1", openCL: "opencl:0", levelZero: "level_zero:*"},
	} {
		env := []string{"ONEAPI_DEVICE_SELECTOR=" + c.users, "ZE_AFFINITY_MASK=" + c.mask}
		for via, want := range map[runtimes.Via]string{runtimes.ViaOpenCL: c.openCL, runtimes.ViaLevelZero: c.levelZero} {
			assert.Contains(t, via.Settings(env, profile.Multi(), c.forceGPU), "ONEAPI_DEVICE_SELECTOR="+want, "%+v", c)
		}
	}
}

func TestARuntimeIsFoundWithOrWithoutALoaderOfItsOwn(t *testing.T) {
	t.Parallel()
	const library, sycl, loader = "/liburmock.so", "/a/libsycl.so.9", "/b/libur_loader.so.0"
	env := runtimes.Environment([]string{"HOME=/home", "LD_LIBRARY_PATH=/b"}, library)

	shared, ok := runtimes.FindUndecided([]string{"/libc.so.6", sycl, loader}, env, library)
	require.True(t, ok)
	assert.Equal(t, []string{loader, sycl}, shared.Modules)
	assert.Equal(t, []string{"LD_LIBRARY_PATH=/b"}, shared.Circumstances())

	static, ok := runtimes.FindUndecided([]string{"/libc.so.6", sycl}, env, library)
	require.True(t, ok)
	assert.Equal(t, []string{sycl}, static.Modules)

	_, ok = runtimes.FindUndecided([]string{loader}, env, library)
	assert.False(t, ok, "a client of UR alone")
	_, ok = runtimes.FindUndecided([]string{sycl}, runtimes.Apply(env, runtimes.ViaOpenCL.Settings(env, profile.Default(), nil)), library)
	assert.False(t, ok, "it has been sent on its way")
}

func TestNoProfileHasTheWaysOfTheDefault(t *testing.T) {
	t.Parallel()
	assert.Equal(t, runtimes.Ways(profile.Default()), runtimes.Ways(nil))
}
