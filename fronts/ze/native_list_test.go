package ze_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/ur"
)

func TestACommandBufferIsAListInANativeCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ptr, k := r.shared(0), r.kernel()
	buffer := own(r, r.ur.CommandBufferReleaseExp, must(r.ur.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{})))
	list := ze.CommandList(buffer)
	r.ok(r.ur.CommandBufferAppendNativeCommandExp(buffer, func() {
		r.add(list, k, ptr, 1, 0)
		r.ok(r.CommandListAppendBarrier(list, 0, nil))
		r.add(list, k, ptr, 10, 0)

		assert.ErrorIs(t, r.CommandListAppendSignalEvent(list, r.event()), ze.ErrUnsupportedFeature)
		assert.Len(t, r.ur.Claim(finding.Unsupported), 1)
	}, 0, nil, nil))
	assert.Error(t, r.CommandListAppendBarrier(list, 0, nil), "the function has returned")
	r.ok(r.ur.CommandBufferFinalizeExp(buffer))
	assert.Zero(t, first(ptr), "nothing has run")

	r.ok(r.ur.EnqueueCommandBufferExp(r.queue, buffer, nil, nil), r.ur.EnqueueCommandBufferExp(r.queue, buffer, nil, nil), r.ur.QueueFinish(r.queue))
	assert.EqualValues(t, 22, first(ptr))
}
