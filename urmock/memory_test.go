package urmock_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// These tests measure the whole heap, so none runs in parallel.

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// growth returns how much the heap grows over some rounds, after others have warmed it up.
func growth(t *testing.T, warmUp, rounds int, round func() error) int {
	heapAfter := func(rounds int) int {
		for range rounds {
			if err := round(); err != nil {
				t.Fatal(err)
			}
		}
		return liveHeap()
	}
	warm := heapAfter(warmUp)
	return heapAfter(rounds) - warm
}

func TestMemoryStaysFlat(t *testing.T) {
	m := urmock.New(t)
	context, device := newContext(t, m)
	m.On.ContextGetInfo.After(func(*ur.ContextGetInfoParams) error { return nil })
	assert.Less(t, growth(t, 10_000, 100_000, func() error {
		made, err := m.ContextCreate([]ur.Device{device}, nil)
		return errors.Join(err, ping(m, context), m.ContextRelease(made))
	}), 100_000, "less than a byte for each round")
}

func TestPastCallsAndDeadObjectsKeepNoBuffers(t *testing.T) {
	const size = 1 << 18
	m := urmock.New(t, urmock.WithDummy())
	m.On.All().Before(func(ur.Params) error { return nil })
	assert.Less(t, growth(t, 0, 120, func() error {
		memory, err := m.USMHostAlloc(0, nil, 0, size)
		buffer := handles.New[ur.Mem](m.Handles, handles.WithSize(size))
		return errors.Join(err, m.EnqueueMemBufferWrite(0, buffer, true, 0, make([]byte, size), nil, nil),
			m.MemRelease(buffer), m.USMFree(0, memory))
	}), 2*size)
}

func TestAFloodOfFindingsIsCountedInBoundedMemory(t *testing.T) {
	const warmUp, rounds = 5000, 5000
	m := urmock.New(t, urmock.WithDummy())
	grown := growth(t, warmUp, rounds, func() error {
		event := handles.New[ur.Event](m.Handles)
		err := m.EventRelease(event)
		_ = m.EventRelease(event)
		return err
	})
	assert.Less(t, grown, 10*rounds, "a finding alone has hundreds of bytes")

	claimed := m.Claim(finding.DoubleFree)
	require.Len(t, claimed, 101)
	assert.Equal(t, warmUp+rounds-101, claimed[100].Repeats)
}

func TestTenThousandMocksAtOnceShareNothing(t *testing.T) {
	const mocks = 10_000
	var ready, done sync.WaitGroup
	measured := make(chan struct{})
	before := liveHeap()
	ready.Add(mocks)
	for i := range uint32(mocks) {
		done.Go(func() {
			m := urmock.Open()
			urmock.Answer(m, info.ContextNumDevices, i)
			context, err := m.ContextCreate(devicesOf(t, m), nil)
			ready.Done()
			<-measured

			answer, askErr := info.Get(m, context, info.ContextNumDevices)
			assert.NoError(t, errors.Join(err, askErr, m.ContextRelease(context), m.Close()))
			assert.Equal(t, []any{i, 1, "context#1"}, []any{answer, m.On.ContextGetInfo.Count(), context.String()})
		})
	}
	ready.Wait()
	each := (liveHeap() - before) / mocks
	close(measured)
	done.Wait()
	t.Logf("each mock takes %d bytes", each)
	assert.Less(t, each, 10<<10)
	assert.Less(t, (liveHeap()-before)/mocks, 1<<10, "only the runtime's record of each goroutine may stay")
}
