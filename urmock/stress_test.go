package urmock_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

const callers, roundsEach = 64, 50

// inCrowd has each of the callers do its rounds, with its own seeded source.
func inCrowd(round func(*rand.Rand)) {
	var wg sync.WaitGroup
	for seed := range uint64(callers) {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range roundsEach {
				round(random)
				runtime.Gosched()
			}
		})
	}
	wg.Wait()
}

// churn adds hooks that come and go while other goroutines call.
type churn struct {
	*testing.T
	m *urmock.Mock
	// open counts the prologues that no epilogue has matched.
	open atomic.Int64
}

// add adds a hook of a random sort. The function it returns removes the hook, once its
// caller has made a query, and checks that the hook saw at least that.
func (c *churn) add(random *rand.Rand) (remove func()) {
	on := &c.m.On.ContextGetInfo
	var saw atomic.Bool
	see := func(*ur.ContextGetInfoParams) error {
		saw.Store(true)
		runtime.Gosched()
		return nil
	}
	var hook *callbacks.Hook
	switch random.IntN(6) {
	case 0:
		hook = on.Before(see)
	case 1:
		hook = on.After(see)
	case 2:
		hook = callbacks.Trace(on, c.tracer(see))
	case 3:
		// A newer answer may keep the query from this hook.
		return on.Around(func(_ *ur.ContextGetInfoParams, next func() error) error { return next() }).Remove
	case 4:
		return urmock.Answer(c.m, info.ContextReferenceCount, 7).Remove
	default:
		calls := on.Record()
		return func() {
			calls.Stop()
			assert.NotEmpty(c, calls.Calls())
		}
	}
	return func() {
		hook.Remove()
		assert.True(c, saw.Load())
	}
}

func (c *churn) tracer(see func(*ur.ContextGetInfoParams) error) callbacks.Tracer[*ur.ContextGetInfoParams] {
	return callbacks.Tracer[*ur.ContextGetInfoParams]{
		Prologue: func(call *callbacks.Traced[*ur.ContextGetInfoParams]) {
			c.open.Add(1)
			call.Slot = call.Params
		},
		Epilogue: func(call *callbacks.Traced[*ur.ContextGetInfoParams]) {
			c.open.Add(-1)
			assert.Same(c, call.Params, call.Slot)
			assert.NoError(c, see(call.Params))
		},
	}
}

func TestCountsStayExactWhileHooksChange(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		const rounds = callers * roundsEach
		devices := devicesOf(t, m)
		var befores, afters atomic.Int64
		m.On.ContextGetInfo.Before(func(*ur.ContextGetInfoParams) error { befores.Add(1); return nil })
		m.On.ContextGetInfo.After(func(*ur.ContextGetInfoParams) error { afters.Add(1); return nil })
		queries := m.On.ContextGetInfo.Record()

		c := &churn{T: t, m: m}
		inCrowd(func(random *rand.Rand) {
			// These two points keep changing between having hooks and having none.
			if random.IntN(callers) == 0 {
				both := m.On.Any(ur.FunctionContextCreate, ur.FunctionContextRelease)
				defer both.After(func(ur.Params) error { runtime.Gosched(); return nil }).Remove()
			}
			defer c.add(random)()
			context, err := m.ContextCreate(devices, nil)
			references, askErr := info.Get(m, context, info.ContextReferenceCount)
			assert.NoError(t, errors.Join(err, askErr, m.ContextRelease(context)))
			assert.Contains(t, []uint32{1, 7}, references)
		})

		asked := map[ur.Context]bool{}
		for _, call := range queries.Calls() {
			asked[call.Context] = true
		}
		assert.Equal(t, []int{rounds, rounds, rounds, rounds, rounds, rounds, rounds}, []int{
			m.On.ContextCreate.Count(), m.On.ContextRelease.Count(), m.On.ContextGetInfo.Count(),
			int(befores.Load()), int(afters.Load()), len(queries.Calls()), len(asked),
		})
		assert.Zero(t, c.open.Load())
	})
}

func TestEachFaultFiresOnceInACrowd(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, _ := newContext(t, m)
		m.On.ContextGetInfo.FailOnce(ur.ErrDeviceLost)
		m.On.ContextGetInfo.FailOnce(ur.ErrDeviceLost)
		m.On.ContextGetInfo.FailNth(callers*roundsEach/2, ur.ErrOutOfResources)
		calls := m.On.ContextGetInfo.Record()
		inCrowd(func(*rand.Rand) { _ = ping(m, context) })

		outcomes := map[error]int{}
		for _, err := range calls.Errors() {
			outcomes[err]++
		}
		assert.Equal(t, map[error]int{ur.ErrDeviceLost: 2, ur.ErrOutOfResources: 1, nil: callers*roundsEach - 3}, outcomes)
	})
}

func TestCloseInACrowdEndsEveryCall(t *testing.T) {
	t.Parallel()
	m := urmock.Open(urmock.WithDummy())
	var running atomic.Int64
	m.On.QueueFlush.Before(func(*ur.QueueFlushParams) error {
		running.Add(1)
		defer running.Add(-1)
		runtime.Gosched()
		return nil
	})
	var started atomic.Int64
	inCrowd(func(*rand.Rand) {
		if started.Add(1) == callers*roundsEach/2 {
			_ = m.Close() // Whether a late call is among its findings yet depends on timing.
			assert.Zero(t, running.Load())
		}
		if err := m.QueueFlush(0); err != nil {
			assert.ErrorIs(t, err, urmock.ErrClosed)
		}
	})
	if assert.Len(t, m.Findings(), 1) {
		assert.Equal(t, "urQueueFlush was called after the mock was closed", m.Findings()[0].Message)
	}
}
