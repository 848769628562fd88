package ze_test

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front/backendtest"
	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// start returns the first GPU and a context, or null handles if the back end has none.
func start(z *ze.Mock) (driver ze.Driver, device ze.Device, context ze.Context) {
	drivers, _ := z.DriverGet()
	for _, driver := range drivers {
		devices, _ := z.DeviceGet(driver)
		for _, device := range devices {
			context, _ := z.ContextCreate(driver, &ze.ContextDesc{})
			return driver, device, context
		}
	}
	return 0, 0, 0
}

// useEvent makes an event, signals it and resets it.
func useEvent(t *testing.T, z *ze.Mock) error {
	_, _, context := start(z)
	pool, err := z.EventPoolCreate(context, &ze.EventPoolDesc{Count: 1}, nil)
	require.NoError(t, err)
	defer func() {
		assert.NoError(t, z.EventPoolDestroy(pool))
		assert.NoError(t, z.ContextDestroy(context))
	}()
	event, err := z.EventCreate(pool, &ze.EventDesc{})
	if err != nil {
		return err
	}
	assert.NoError(t, z.EventHostSignal(event))
	assert.NoError(t, z.EventQueryStatus(event))
	assert.NoError(t, z.EventHostReset(event))
	assert.ErrorIs(t, z.EventQueryStatus(event), ze.NotReady)
	return z.EventDestroy(event)
}

func TestWhatABackEndLacksIsAnError(t *testing.T) {
	t.Parallel()
	assert.ErrorIs(t, useEvent(t, ze.New(urmock.New(t, backendtest.WithoutExtensions()))), ze.ErrUnsupportedFeature)
}

func TestHooksSeeTheLifeOfAnEvent(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	z := ze.New(m)
	m.On.PoolEventCreateExt.FailNth(1, ur.ErrOutOfHostMemory)
	assert.ErrorIs(t, useEvent(t, z), ze.ErrOutOfHostMemory)
	require.NoError(t, useEvent(t, z))
	for _, f := range []ur.Function{ur.FunctionPoolEventSignalExt, ur.FunctionPoolEventResetExt, ur.FunctionPoolEventReleaseExt} {
		assert.Equal(t, 1, m.On.Function(f).Count(), f)
	}
}

func TestARecordingOfExtensionsReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording.jsonl")
	run := func(t *testing.T, backend urmock.Option) {
		z := ze.New(urmock.New(t, backend))
		require.NoError(t, useEvent(t, z))
		_, device, context := start(z)
		degrees, err := z.SysmanTemperatureGetState(ze.Sensor(device))
		require.NoError(t, err)
		assert.Positive(t, degrees)
		ptr, err := z.MemAllocShared(context, &ze.DeviceMemAllocDesc{}, &ze.HostMemAllocDesc{}, 8, 0, 0)
		require.NoError(t, err)
		_, owner, err := z.MemGetAllocProperties(context, ptr)
		require.NoError(t, err)
		assert.Zero(t, owner)
		require.NoError(t, z.MemFree(context, ptr))
		require.NoError(t, z.ContextDestroy(context))
	}
	t.Run("record", func(t *testing.T) {
		run(t, replay.Record(t, path, func(table *handles.Table, report func(finding.Finding)) ur.API {
			return ur.Validated(sim.New(sim.Config{Handles: table, Report: report}))
		}))
	})
	t.Run("replay", func(t *testing.T) { run(t, replay.From(t, path)) })
}

func TestRandomCallsOnOtherBackEndsDoNotPanic(t *testing.T) {
	t.Parallel()
	for name, backend := range backendtest.Limited() {
		for seed := range uint64(4) {
			synctest.Test(t, func(t *testing.T) {
				mock := urmock.Open(backend)
				// The dummy back end really allocates what it is asked for.
				mock.On.USMSharedAlloc.FailWhen(func(p *ur.USMSharedAllocParams) bool { return p.Size > 1<<20 }, ur.ErrOutOfResources)
				mock.On.USMHostAlloc.FailWhen(func(p *ur.USMHostAllocParams) bool { return p.Size > 1<<20 }, ur.ErrOutOfResources)
				m := &monkey{rand.New(rand.NewPCG(seed, 0)), ze.New(mock), map[reflect.Type][]reflect.Value{}, new(sync.Map)}
				driver, device, context := start(m.api)
				for _, object := range []any{driver, device, context, ze.Fence(1), ze.Kernel(mock.Handles.New(handles.Kernel))} {
					m.learn(reflect.ValueOf(object))
				}
				assert.NotPanics(t, func() { m.play(5000) }, name)
				_ = mock.Close() // It is full of findings.
			})
		}
	}
}
