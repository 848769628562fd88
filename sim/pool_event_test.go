package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
)

func TestAResetForgetsAWaitThatHasFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	e := own(r, r.PoolEventReleaseExt, got(r.PoolEventCreateExt(r.context, 0)))
	promise := own(r, r.EventRelease, got(r.PoolEventGetSignalExt(e, 0, true)))
	r.ok(r.EventSetUserStatusExt(promise, -1))
	r.ok(r.PoolEventResetExt(e))

	var done ur.Event
	r.ok(r.EnqueueEventsWait(r.queue, nil, &done))
	r.ok(r.PoolEventReplaceSignalExt(e, own(r, r.EventRelease, done)))
	assert.NoError(t, r.wait(own(r, r.EventRelease, got(r.PoolEventGetSignalExt(e, 0, true)))))
}
