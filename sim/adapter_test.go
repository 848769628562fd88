package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// machineOf returns a profile with a platform for each of some backends.
func machineOf(backends ...ur.Backend) *profile.Profile {
	var platforms []*profile.Platform
	for _, b := range backends {
		platforms = append(platforms, profile.NewPlatform(b, profile.GPU()))
	}
	return profile.New(platforms...)
}

// servedBackends returns, for each adapter, its backend and then those of its platforms.
func servedBackends(t *testing.T, api ur.API) (all [][]ur.Backend) {
	t.Helper()
	for _, adapter := range got(api.AdapterGet()) {
		backends := []ur.Backend{got(info.Get(api, adapter, info.AdapterBackend))}
		for _, platform := range got(api.PlatformGet(adapter)) {
			assert.Equal(t, adapter, got(info.Get(api, platform, info.PlatformAdapter)))
			backends = append(backends, got(info.Get(api, platform, info.PlatformBackend)))
		}
		all = append(all, backends)
	}
	return all
}

func TestEachBackendHasAnAdapter(t *testing.T) {
	const cl, ze, cuda = ur.BackendOpenCL, ur.BackendLevelZero, ur.BackendCUDA
	m := sim.New(sim.Config{Profile: machineOf(cl, ze, cl, cuda)})
	assert.Equal(t, [][]ur.Backend{{cl, cl, cl}, {ze, ze}, {cuda, cuda}}, servedBackends(t, m))

	friend.Of(m).ShareAdapters(func(b ur.Backend) ur.Backend { return map[ur.Backend]ur.Backend{ze: ze}[b] })
	assert.Equal(t, [][]ur.Backend{{cl, cl, cl, cuda}, {ze, ze}}, servedBackends(t, m))
	friend.Of(m).ShareAdapters(func(b ur.Backend) ur.Backend { return b })
	assert.Len(t, servedBackends(t, m), 2, "what was shared stays so")
}

func TestAdaptersFollowAChangeOfProfile(t *testing.T) {
	const cl, ze = ur.BackendOpenCL, ur.BackendLevelZero
	m := sim.New(sim.Config{})
	restore := friend.Of(m).SetProfile(profile.Multi())
	assert.Equal(t, [][]ur.Backend{{ze, ze}, {cl, cl}}, servedBackends(t, m))
	restore()
	assert.Equal(t, [][]ur.Backend{{ze, ze}}, servedBackends(t, m))
}

func TestObjectsOutliveOnlyTheirOwnAdapter(t *testing.T) {
	var found []finding.Finding
	m := sim.New(sim.Config{Profile: profile.Multi(), Report: func(f finding.Finding) { found = append(found, f) }})
	adapters := got(m.AdapterGet())
	var queues []ur.Queue
	for _, adapter := range adapters {
		device := got(m.DeviceGet(got(m.PlatformGet(adapter))[0], ur.DeviceTypeAll))[0]
		context := got(m.ContextCreate([]ur.Device{device}, nil))
		queues = append(queues, got(m.QueueCreate(context, device, nil)))
		require.NoError(t, m.ContextRelease(context))
	}

	require.NoError(t, m.AdapterRelease(adapters[1]))
	require.NoError(t, m.QueueFinish(queues[0]))
	require.Len(t, found, 1)
	assert.Equal(t, finding.Leak, found[0].Kind)
	assert.Contains(t, found[0].Message, "queue#2")

	require.NoError(t, m.QueueRelease(queues[0]))
	require.NoError(t, m.AdapterRelease(adapters[0]))
	require.NoError(t, m.QueueFinish(queues[1]))
	require.Len(t, found, 2)
	assert.Contains(t, found[1].Message, "queue#2 has outlived its adapter")
}
