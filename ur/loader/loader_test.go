package loader_test

import (
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

func TestOpenNamesTheMissingFile(t *testing.T) {
	t.Parallel()
	absent := filepath.Join(t.TempDir(), "absent.so")
	// A crowd makes goroutines change threads in mid-call.
	var crowd sync.WaitGroup
	for range 32 {
		crowd.Go(func() {
			for range 500 {
				if _, err := loader.Open(absent); !assert.ErrorContains(t, err, "absent.so") {
					return
				}
			}
		})
	}
	crowd.Wait()
}

func TestLeaksAreFoundByName(t *testing.T) {
	t.Parallel()
	driver := urmock.Open(urmock.WithDummy())
	m := urmock.Open(urmock.WithBackend(loader.Over(driver, driver.Report).Backend))
	adapters, err := m.AdapterGet()
	require.NoError(t, err)
	platforms, err := m.PlatformGet(adapters[0])
	require.NoError(t, err)
	devices, err := m.DeviceGet(platforms[0], ur.DeviceTypeAll)
	require.NoError(t, err)
	context, err := m.ContextCreate(devices, nil)
	require.NoError(t, err)
	require.NoError(t, second(m.USMDeviceAlloc(context, devices[0], nil, 0, 1)))

	err = m.Close()
	assert.ErrorContains(t, err, "context#1 was never released")
	assert.ErrorContains(t, err, "usm#1 was never freed")
	assert.ErrorContains(t, err, "loader_test.go")
	assert.Len(t, m.Findings(), 2)
}

func TestDummyHandleNeverReachesTheDriver(t *testing.T) {
	t.Parallel()
	r, driver := overSim(t)
	dummy := handles.New[ur.Queue](r.Handles)
	require.ErrorIs(t, r.QueueFlush(dummy), ur.ErrInvalidQueue)
	assert.Len(t, r.Claim(finding.WrongHandle), 1)
	assert.Zero(t, driver.On.QueueFlush.Count())
	r.ok(handles.Release(r.Handles, dummy))
}

func TestHooksRunInFrontOfTheDriver(t *testing.T) {
	t.Parallel()
	r, driver := overSim(t)
	r.On.QueueFlush.FailNth(1, ur.ErrOutOfResources)
	require.ErrorIs(t, r.QueueFlush(r.queue), ur.ErrOutOfResources)
	r.ok(r.QueueFlush(r.queue))
	assert.Equal(t, 1, driver.On.QueueFlush.Count())
}

// Each case gives the driver memory. The driver here keeps no pointer to it, as C does not.
func TestGoMemoryLivesWhileTheDriverMayUseIt(t *testing.T) {
	t.Parallel()
	for name, give := range map[string]func(r *rig, memory []byte){
		"command": func(r *rig, memory []byte) {
			r.ok(r.EnqueueUSMMemcpy(r.queue, false, ur.PtrAt(1<<60), ur.PtrTo(memory), len(memory), nil, nil))
		},
		"released buffer": func(r *rig, memory []byte) {
			buffer, err := r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, len(memory), &ur.BufferProperties{Host: ur.PtrTo(memory)})
			r.ok(err)
			r.ok(r.MemRelease(buffer))
		},
		"released kernel": func(r *rig, memory []byte) {
			kernel, err := r.KernelCreate(r.program(), "scale")
			r.ok(err)
			r.ok(r.KernelSetArgPointer(kernel, 0, nil, ur.PtrTo(memory)))
			r.ok(r.KernelRelease(kernel))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver, status := urmock.New(t, urmock.WithDummy()), ur.EventStatusRunning
			driver.On.EventGetInfo.Replace(func(p *ur.EventGetInfoParams) error { return p.Answer(ur.BytesOf(status)) })
			r := newRig(t, urmock.WithBackend(loader.Over(driver, driver.Report).Backend))
			memory := make([]byte, 1<<10)
			given := weak.Make(&memory[0])
			give(r, memory)
			isAlive := func() bool {
				r.ok(r.QueueFinish(r.queue))
				runtime.GC()
				return given.Value() != nil
			}
			assert.True(t, isAlive())
			status = ur.EventStatusComplete
			assert.False(t, isAlive())
		})
	}
}

func TestReleasingAQueueWaitsForItsLoans(t *testing.T) {
	t.Parallel()
	r, _ := overSim(t)
	queue, err := r.QueueCreate(r.context, r.device, nil)
	r.ok(err)
	got := make([]byte, 2)
	r.ok(r.EnqueueMemBufferRead(queue, r.buffer([]byte("ab")), false, 0, got, nil, nil))
	r.ok(r.QueueRelease(queue))
	assert.Equal(t, "ab", string(got))
}
