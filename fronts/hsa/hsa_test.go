package hsa_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/fronts/hsa"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

const host = "urmock CPU"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error { return err }

// threeGPUs has the GPUs gfx0, gfx1 and gfx2, and no CPU.
func threeGPUs() *profile.Profile {
	var gpus []*profile.Device
	for i := range 3 {
		gpus = append(gpus, profile.GPU(profile.Set(info.DeviceName, fmt.Sprint("gfx", i)), profile.Peers(profile.PeerAccess)))
	}
	return profile.New(profile.NewPlatform(ur.BackendHIP, gpus...))
}

func start(t *testing.T, machine *profile.Profile, options ...hsa.Option) *hsa.Mock {
	t.Helper()
	h := hsa.New(urmock.New(t, urmock.WithProfile(machine)), options...)
	require.NoError(t, h.Init())
	return h
}

func collect[H any](walk func(func(H) error) error) (all []H) {
	err := walk(func(h H) error { all = append(all, h); return nil })
	return must(all, err)
}

func names(h *hsa.Mock) (all []string) {
	for _, agent := range collect(h.IterateAgents) {
		all = append(all, must(hsa.Get(h, agent, hsa.AgentName)))
	}
	return all
}

func pools(h *hsa.Mock, agent hsa.Agent) []hsa.MemoryPool {
	return collect(func(visit func(hsa.MemoryPool) error) error { return h.AgentIterateMemoryPools(agent, visit) })
}

func TestInitIsCounted(t *testing.T) {
	t.Parallel()
	h := start(t, profile.Default())
	require.NoError(t, errors.Join(h.Init(), h.ShutDown()))
	assert.EqualValues(t, 1e9, must(hsa.Get(h, hsa.System{}, hsa.SystemTimestampFrequency)))
	require.NoError(t, h.ShutDown())
	assert.Equal(t, hsa.ErrNotInitialized, h.ShutDown())
	assert.Equal(t, hsa.ErrNotInitialized, errOf(h.SystemGetInfo(0)))
	assert.Equal(t, hsa.ErrNotInitialized, h.IterateAgents(nil))
	assert.Contains(t, must(h.StatusString(hsa.ErrNotInitialized)), "HSA_STATUS_ERROR_NOT_INITIALIZED: ")
	assert.Equal(t, hsa.ErrInvalidArgument, errOf(h.StatusString(0x777)))
}

func TestAWalkEndsAtTheFirstError(t *testing.T) {
	t.Parallel()
	h := start(t, profile.Multi())
	for _, stop := range []error{hsa.InfoBreak, hsa.Err, errors.New("the caller's own"), ur.ErrDeviceLost} {
		visits := 0
		assert.Equal(t, stop, h.IterateAgents(func(hsa.Agent) error { visits++; return stop }))
		assert.Equal(t, 1, visits)
	}
	assert.Equal(t, hsa.ErrInvalidArgument, h.IterateAgents(nil))
}

func TestVisibleDevices(t *testing.T) {
	t.Parallel()
	machine := threeGPUs()
	all := start(t, machine)
	assert.Equal(t, []string{host, "gfx0", "gfx1", "gfx2"}, names(all))
	uuid := must(hsa.Get(all, collect(all.IterateAgents)[2], hsa.AgentUUID))
	for list, want := range map[string][]string{
		"": {host}, "2,0": {host, "gfx2", "gfx0"}, "1,x,0": {host, "gfx1"}, uuid: {host, "gfx1"},
	} {
		assert.Equal(t, want, names(start(t, machine, hsa.WithVisibleDevices(machine, list))), list)
	}
	assert.Equal(t, []string{host, "gfx2"}, names(start(t, machine.ForceGPU(2), hsa.WithVisibleDevices(machine, "2,0"))))
}

func TestForcingAGPU(t *testing.T) {
	t.Parallel()
	h := start(t, threeGPUs())
	for index, want := range map[int][]string{0: {host, "gfx0"}, 2: {host, "gfx2"}, 3: {host}, -1: {host}} {
		iterator := hsa.ForceGPU(h, index)
		assert.Equal(t, want, names(h))
		assert.Equal(t, "gfx1", iterator.Agents()[2].Name)
		iterator.Remove()
	}
	watcher := hsa.Watch(h)
	agents := collect(h.IterateAgents)
	for i, agent := range agents {
		index, isGPU := watcher.GPUIndex(agent)
		assert.Equal(t, []any{i - 1, i > 0}, []any{index, isGPU})
	}

	// An agent of unknown type is passed on, and takes no number.
	h.On.AgentGetInfo.Before(func(p *hsa.AgentGetInfoParams) error {
		if p.Agent == agents[1] && p.Attribute == hsa.AgentDevice.Attribute {
			return hsa.Err
		}
		return nil
	})
	hsa.ForceGPU(h, 1)
	assert.Equal(t, []string{host, "gfx0", "gfx2"}, names(h))
}

func TestWalksDoNotDisturbEachOther(t *testing.T) {
	t.Parallel()
	h := start(t, threeGPUs())
	hsa.ForceGPU(h, 1)
	var walks sync.WaitGroup
	for range 8 {
		walks.Go(func() {
			var outer []string
			assert.NoError(t, h.IterateAgents(func(agent hsa.Agent) error {
				assert.Equal(t, []string{host, "gfx1"}, names(h))
				outer = append(outer, must(hsa.Get(h, agent, hsa.AgentName)))
				return nil
			}))
			assert.Equal(t, []string{host, "gfx1"}, outer)
		})
	}
	walks.Wait()
}

func TestQueriesFollowTheMock(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithProfile(threeGPUs()))
	urmock.Answer(m, info.DeviceMaxWorkGroupSize, 96)
	urmock.Answer(m, info.DeviceLocalMemSize, 4321)
	h := hsa.New(m)
	require.NoError(t, h.Init())
	agents := collect(h.IterateAgents)
	cpu, gpu := agents[0], agents[1]

	assert.EqualValues(t, 96, must(hsa.Get(h, gpu, hsa.AgentWorkgroupMaxSize)))
	assert.Zero(t, must(hsa.Get(h, cpu, hsa.AgentWorkgroupMaxSize)))
	assert.EqualValues(t, 4321, must(hsa.Get(h, pools(h, gpu)[1], hsa.MemoryPoolSize)))
	assert.False(t, must(hsa.Get(h, pools(h, gpu)[1], hsa.MemoryPoolRuntimeAllocAllowed)))
	for agent, want := range map[hsa.Agent]hsa.MemoryPoolAccess{
		cpu: hsa.MemoryPoolAccessNeverAllowed, gpu: hsa.MemoryPoolAccessAllowedByDefault, agents[2]: hsa.MemoryPoolAccessDisallowedByDefault,
	} {
		assert.Equal(t, want, must(hsa.Get(h, hsa.Link{Agent: agent, Pool: pools(h, gpu)[0]}, hsa.AgentMemoryPoolAccess)))
	}
	isa := must(hsa.Get(h, gpu, hsa.AgentISA))
	assert.Equal(t, isa, must(h.ISAFromName("amdgcn-amd-amdhsa--gfx0")))
	assert.EqualValues(t, 96, must(hsa.Get(h, isa, hsa.ISAWorkgroupMaxSize)))

	assert.Equal(t, hsa.ErrInvalidAgent, errOf(h.AgentGetInfo(hsa.Agent(isa), 0)))
	assert.Equal(t, hsa.ErrInvalidISA, errOf(h.ISAGetInfoAlt(hsa.ISA(gpu), 0)))
	assert.Equal(t, hsa.ErrInvalidMemoryPool, errOf(h.MemoryPoolGetInfo(pools(h, gpu)[1]+1, 0)))
	assert.Equal(t, hsa.ErrInvalidArgument, errOf(h.AgentGetInfo(gpu, 999)))
	m.On.DeviceGetInfo.FailNth(1, ur.ErrOutOfHostMemory)
	assert.Equal(t, hsa.ErrOutOfResources, errOf(hsa.Get(h, gpu, hsa.AgentName)))
}

func TestRandomQueriesAreAnsweredOrRefused(t *testing.T) {
	t.Parallel()
	h := start(t, profile.Multi())
	known := []uint64{0, 1, math.MaxUint64}
	require.NoError(t, h.IterateAgents(func(a hsa.Agent) error {
		known = append(known, uint64(a), uint64(a)+1<<8)
		return errors.Join(
			h.AgentIterateMemoryPools(a, func(p hsa.MemoryPool) error { known = append(known, uint64(p), uint64(p)+1); return nil }),
			h.AgentIterateISAs(a, func(isa hsa.ISA) error { known = append(known, uint64(isa)); return nil }))
	}))
	refusals := []error{hsa.ErrInvalidArgument, hsa.ErrInvalidAgent, hsa.ErrInvalidISA, hsa.ErrInvalidMemoryPool, hsa.ErrInvalidISAName}
	var threads sync.WaitGroup
	for seed := range uint64(8) {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			handle := func() uint64 { return known[random.IntN(len(known))] }
			check := func(value []byte, err error) {
				assert.True(t, err == nil && len(value) > 0 || slices.Contains(refusals, err), err)
			}
			for range 1000 {
				attribute := []hsa.Attribute{0, 0, 0x200, 0xA000, 1 << 31}[random.IntN(5)] + hsa.Attribute(random.IntN(1+random.IntN(32)))
				assert.NoError(t, h.Init())
				check(h.SystemGetInfo(attribute))
				check(h.AgentGetInfo(hsa.Agent(handle()), attribute))
				check(h.MemoryPoolGetInfo(hsa.MemoryPool(handle()), attribute))
				check(h.AgentMemoryPoolGetInfo(hsa.Agent(handle()), hsa.MemoryPool(handle()), attribute))
				check(h.ISAGetInfoAlt(hsa.ISA(handle()), attribute))
				check(nil, errOf(h.ISAFromName(fmt.Sprint(handle()))))
				check(nil, h.IterateAgents(nil))
				check(nil, h.AgentIterateISAs(hsa.Agent(handle()), nil))
				check(nil, h.AgentIterateMemoryPools(hsa.Agent(handle()), nil))
				text, err := h.StatusString(0x1000 + hsa.Status(attribute))
				check([]byte(text), err)
				assert.NoError(t, h.ShutDown())
			}
		})
	}
	threads.Wait()
}
