package trace_test

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// varied is a fixed mix of calls on three queues, some of which are made to fail.
func varied(m *urmock.Mock) {
	m.On.EnqueueKernelLaunch.FailNth(3, ur.ErrOutOfResources)
	m.On.USMHostAlloc.FailNth(2, ur.ErrOutOfHostMemory)
	context, device := newContext(m)
	program := must(m.ProgramCreateWithIL(context, []byte("count"), nil))
	check(m.ProgramBuild(context, program, ""))
	count := must(m.KernelCreate(program, "count"))
	var queues []ur.Queue
	for _, flags := range []ur.QueueFlags{0, ur.QueueFlagProfilingEnable, ur.QueueFlagOutOfOrderExecModeEnable} {
		queues = append(queues, must(m.QueueCreate(context, device, &ur.QueueProperties{Flags: flags})))
	}

	random := rand.New(rand.NewPCG(1, 2))
	var memory []ur.Ptr
	for range 24 {
		data, err := m.USMHostAlloc(context, nil, 0, 64)
		if err != nil || random.IntN(2) == 0 {
			memory, data = append(memory, data), must(m.USMDeviceAlloc(context, device, nil, 0, 64))
		}
		memory = append(memory, data)
		var filled, done ur.Event
		check(m.EnqueueUSMFill(queues[random.IntN(3)], data, []byte{0}, 64, nil, &filled))
		check(m.KernelSetArgValue(count, 0, nil, ur.BytesOf(capture{1, data.Add(8 * random.IntN(8)).Addr()})))
		if m.EnqueueKernelLaunch(queues[random.IntN(3)], count, []int{0}, []int{4}, nil, nil, []ur.Event{filled}, &done) == nil {
			check(m.EnqueueUSMMemcpy(queues[random.IntN(3)], random.IntN(8) == 0, ur.PtrTo(make([]byte, 64)), data, 64, []ur.Event{done}, nil))
			must(m.EventGetInfo(done, ur.EventInfoCommandExecutionStatus, make([]byte, 4)))
			check(m.EventRelease(done))
		}
		check(m.EventRelease(filled))
	}

	for _, queue := range queues {
		check(m.QueueFinish(queue))
		check(m.QueueRelease(queue))
	}
	for _, data := range memory {
		if !data.IsNil() {
			check(m.USMFree(context, data))
		}
	}
	check(m.KernelRelease(count))
	check(m.ProgramRelease(program))
	check(m.ContextRelease(context))
}

func variedTrace(t testing.TB, seed uint64) string {
	m := urmock.New(t, kernels, urmock.WithSchedule(sim.Random(seed)))
	return traceOf(t, m, func(ur.API) { varied(m) })
}

func TestAHundredRepeatsGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	first := variedTrace(t, 7)
	assert.Equal(t, 1, must(trace.Summarize(read(first))).Calls[ur.FunctionEnqueueKernelLaunch].Failed)
	assert.NotEqual(t, first, variedTrace(t, 8))

	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			for range 25 {
				assert.Equal(t, first, variedTrace(t, 7))
			}
		})
	}
	running.Wait()
}

func TestSixtyFourGoroutinesShareAFile(t *testing.T) {
	t.Parallel()
	const goroutines, rounds = 64, 20
	m, path := urmock.New(t), filepath.Join(t.TempDir(), "t.jsonl")
	trace.ToFile(t, m, path)
	context, device := newContext(m)
	var running sync.WaitGroup
	for range goroutines {
		running.Go(func() {
			queue := must(m.QueueCreate(context, device, nil))
			for range rounds {
				memory := must(m.USMSharedAlloc(context, device, nil, 0, 64))
				check(m.EnqueueUSMFill(queue, memory.Add(8), []byte{1}, 8, nil, nil))
				check(m.QueueFinish(queue))
				check(m.USMFree(context, memory))
			}
			check(m.QueueRelease(queue))
		})
	}
	running.Wait()
	check(m.ContextRelease(context))
	require.NoError(t, m.Close())

	assert.Equal(t, goroutines*rounds, must(trace.Summarize(trace.Open(path))).Commands["USM_FILL"].Count)
	steps := map[string][]ur.Function{}
	for r, err := range trace.Open(path) {
		require.NoError(t, err)
		if name := allocationName.FindString(r.JSON); name != "" {
			steps[name] = append(steps[name], r.Function)
		}
	}
	require.Len(t, steps, goroutines*rounds)
	for name, functions := range steps {
		require.Equal(t, []ur.Function{ur.FunctionUSMSharedAlloc, ur.FunctionEnqueueUSMFill, ur.FunctionUSMFree}, functions, name)
	}
}

var allocationName = regexp.MustCompile(`usm#\d+`)
