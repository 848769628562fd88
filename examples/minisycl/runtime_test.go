package minisycl_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/examples/minisycl"
	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// importAndRun takes the paths that saxpy leaves out.
func importAndRun(m *urmock.Mock) (err error) {
	runtime, err := minisycl.Open(m)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()
	q, err := runtime.NewQueue(minisycl.GPU)
	if err != nil {
		return err
	}
	foreign, err := kernelinterop.Foreign(m, q.Context(), "double")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runtime.Close(), foreign.Release()) }()
	double, importErr := q.ImportKernel(foreign.Native)
	data, bufferErr := minisycl.NewBuffer(q, []int32{1})
	if err := errors.Join(importErr, bufferErr); err != nil {
		return err
	}
	err = errors.Join(q.Launch(double, 1, data.Writes()), q.Launch(double, 1, data.Writes()))
	data.Close()
	return errors.Join(err, q.Wait())
}

func TestEveryFailureIsReturnedAndLeaksNothing(t *testing.T) {
	t.Parallel()
	for _, program := range []func(*urmock.Mock) error{importAndRun, func(m *urmock.Mock) error { return saxpy(m) }} {
		clean := urmock.New(t, kernels)
		calls := clean.On.All().Record()
		require.NoError(t, program(clean))
		for i, call := range calls.Calls() {
			m := urmock.Open(kernels)
			m.On.All().FailNth(i+1, ur.ErrOutOfResources)
			assert.ErrorIs(t, program(m), ur.ErrOutOfResources, "call %d, %v", i+1, call.Function())
			// What a failed release was to give back stays behind.
			if err := m.Close(); !call.Function().Releases() {
				assert.NoError(t, err, "call %d, %v", i+1, call.Function())
			}
		}
	}
}

func TestAnyScheduleGivesTheResultOfRunningInOrder(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		m := urmock.Open(kernels, urmock.WithSchedule(sim.Random(rapid.Uint64().Draw(r, "seed"))))
		runtime := open(t, m)
		q, err := runtime.NewQueue(minisycl.GPU)
		require.NoError(r, err)
		want := []float32{1, 2, 3}
		buffers := []*minisycl.Buffer[float32]{newBuffer(t, q, want[0]), newBuffer(t, q, want[1]), newBuffer(t, q, want[2])}
		for _, pair := range rapid.SliceOfN(rapid.IntRange(0, 8), 0, 12).Draw(r, "launches") {
			x, y := pair/3, pair%3
			require.NoError(r, q.Launch(build(t, q, "saxpy"), 1, minisycl.Value[float32](1), buffers[x].Reads(), buffers[y].Writes()))
			want[y] += want[x]
		}
		for i, b := range buffers {
			assert.Equal(r, want[i:i+1], read(t, b))
		}
		assert.NoError(r, errors.Join(runtime.Close(), m.Close()))
	})
}

func TestGoroutinesShareAQueue(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, kernels)
	q := newQueue(t, m)
	sum := newBuffer[float32](t, q, 0)
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() {
			for range 20 {
				one := newBuffer[float32](t, q, 1)
				assert.NoError(t, q.Launch(build(t, q, "saxpy"), 1, minisycl.Value[float32](1), one.Reads(), sum.Writes()))
				one.Close()
				assert.Positive(t, read(t, sum)[0])
				assert.NoError(t, q.Wait())
			}
		})
	}
	running.Wait()
	assert.Equal(t, []float32{160}, read(t, sum))
	assert.Equal(t, 1, m.On.ProgramBuild.Count())
}

func TestClosedBuffersMakeRoom(t *testing.T) {
	t.Parallel()
	q := newQueue(t, urmock.New(t, urmock.WithProfile(profile.Tiny())))
	quarter := make([]uint8, q.Device().Memory/4)
	for range 9 {
		newBuffer(t, q, quarter...).Close()
	}
	for range 4 {
		newBuffer(t, q, quarter...)
	}
	_, err := minisycl.NewBuffer(q, quarter)
	assert.ErrorIs(t, err, ur.ErrOutOfDeviceMemory)
}

func TestABufferThatIsOnlyReadKeepsFewEvents(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	data := newBuffer[int32](t, newQueue(t, m), 1)
	for range 500 {
		read(t, data)
	}
	assert.Less(t, len(m.Handles.Live()), 100)
}

func TestMisuseIsRefused(t *testing.T) {
	t.Parallel()
	runtime := open(t, urmock.New(t, kernels))
	_, err := runtime.NewQueue(func(minisycl.Device) int { return -1 })
	assert.ErrorIs(t, err, minisycl.ErrNoDevice)

	q, err := runtime.NewQueue(minisycl.GPU)
	require.NoError(t, err)
	other, err := runtime.NewQueue(minisycl.GPU)
	require.NoError(t, err)
	double, data := build(t, q, "double"), newBuffer[int32](t, q, 1)
	assert.ErrorIs(t, other.Launch(double, 1), minisycl.ErrOtherQueue)
	assert.ErrorIs(t, other.Launch(build(t, other, "double"), 1, data.Writes()), minisycl.ErrOtherQueue)
	assert.ErrorIs(t, q.Launch(double, 0, data.Writes()), ur.ErrInvalidSize)
	data.Close()
	assert.ErrorIs(t, q.Launch(double, 1, data.Writes()), minisycl.ErrClosed)
	require.NoError(t, runtime.Close())
	assert.ErrorIs(t, q.Wait(), minisycl.ErrClosed)
}

func TestEachFlawedKernelIsRefused(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	q := newQueue(t, m)
	for _, flaw := range []kernelinterop.Flaw{
		kernelinterop.WrongContext, kernelinterop.WrongProgramContext, kernelinterop.WrongDevices, kernelinterop.NotExecutable,
	} {
		foreign, err := kernelinterop.Inconsistent(m, q.Context(), "double", flaw)
		require.NoError(t, err)
		_, err = q.ImportKernel(foreign.Native)
		assert.ErrorIs(t, err, minisycl.ErrUnusableKernel, flaw)
		assert.NoError(t, foreign.Release())
	}
}
