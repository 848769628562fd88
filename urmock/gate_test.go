package urmock_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func inBackground(call func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	return result
}

func TestGateHoldsCallsUntilItOpens(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		open func(*urmock.Mock, *callbacks.Gate)
		want error
	}{
		"release": {func(_ *urmock.Mock, g *callbacks.Gate) { g.Release() }, nil},
		"fail":    {func(_ *urmock.Mock, g *callbacks.Gate) { g.Fail(ur.ErrDeviceLost) }, ur.ErrDeviceLost},
		"reset":   {func(m *urmock.Mock, _ *callbacks.Gate) { m.Reset() }, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := urmock.New(t)
			context, _ := newContext(t, m)
			gate := m.On.ContextGetInfo.GateWhen(func(p *ur.ContextGetInfoParams) bool { return p.Context == context })
			first := inBackground(func() error { return ping(m, context) })
			second := inBackground(func() error { return ping(m, context) })

			require.NoError(t, gate.Wait())
			time.Sleep(time.Hour)
			assert.Equal(t, 2, gate.Held(), name)
			assert.ErrorIs(t, ping(m, 0), ur.ErrInvalidNullHandle, "other calls pass")

			c.open(m, gate)
			assert.Equal(t, c.want, <-first, name)
			assert.Equal(t, c.want, <-second, name)
			assert.NoError(t, ping(m, context), name)
		})
	}
}

func TestCloseLetsHeldCallsFinishBeforeItLooksForLeaks(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, err := m.ContextCreate(devicesOf(t, m), nil)
		require.NoError(t, err)
		gate := m.On.ContextRelease.Gate()
		released := inBackground(func() error { return m.ContextRelease(context) })
		<-gate.Entered()

		assert.NoError(t, m.Close())
		assert.NoError(t, <-released)
	})
}

func TestNewerCallsDoNotEndTheWaitOfClose(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m := urmock.Open(urmock.WithDummy())
		queue, err := m.QueueCreate(0, 0, nil)
		require.NoError(t, err)
		proceed := make(chan struct{})
		m.On.QueueRelease.Before(func(p *ur.QueueReleaseParams) error {
			if p.Queue == queue {
				<-proceed
			}
			return nil
		})
		inBackground(func() error { return m.QueueRelease(queue) })
		synctest.Wait()
		closed := inBackground(m.Close)
		for range 3 {
			synctest.Wait()
			require.NoError(t, m.QueueRelease(0))
		}
		close(proceed)
		assert.NoError(t, <-closed)
	})
}

func TestAGateThatNothingOpensIsADeadlock(t *testing.T) {
	t.Parallel()
	test := func(t *testing.T, options ...urmock.Option) {
		m := urmock.New(t, options...)
		m.On.QueueFinish.Gate()
		assert.ErrorIs(t, m.QueueFinish(0), ur.ErrDeviceLost)
		assert.Len(t, m.Claim(finding.Deadlock), 1)
	}
	test(t, urmock.WithWatchdog(time.Millisecond))
	synctest.Test(t, func(t *testing.T) {
		test(t)
		assert.ErrorIs(t, urmock.New(t).On.QueueFlush.Gate().Wait(), callbacks.ErrNoCall)
	})
}

func TestAHookThatNeverReturnsIsADeadlock(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m := urmock.Open(urmock.WithDummy())
		stuck := make(chan struct{})
		defer close(stuck)
		m.On.QueueFlush.Before(func(*ur.QueueFlushParams) error {
			<-stuck
			return nil
		})
		inBackground(func() error { return m.QueueFlush(0) })
		synctest.Wait()
		assert.ErrorContains(t, m.Close(), "urmock: deadlock: a hook had not returned")
	})
}
