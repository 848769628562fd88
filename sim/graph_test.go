package sim_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
)

// captured returns the graph of what record gives to q.
func (r *rig) captured(q ur.Queue, record func()) ur.Graph {
	r.ok(r.QueueBeginGraphCaptureExp(q))
	record()
	return own(r, r.GraphDestroyExp, got(r.QueueEndGraphCaptureExp(q)))
}

func (r *rig) instance(g ur.Graph) ur.ExecutableGraph {
	return own(r, r.GraphExecutableGraphDestroyExp, got(r.GraphInstantiateGraphExp(g)))
}

func (r *rig) runGraph(e ur.ExecutableGraph) error {
	r.ok(r.EnqueueGraphExp(r.queue, e, nil, nil))
	return r.QueueFinish(r.queue)
}

func TestCapturedCommandsRunOnlyWithTheirGraph(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data := r.sharedMemory(1)
	k, value := r.kernelOf(increment, data), ur.Slice[byte](data, 1)
	value[0] = 0
	g := r.captured(r.queue, func() {
		r.launch(r.queue, k, 1)
		r.ok(r.EnqueueHostTaskExp(r.queue, func() { value[0] *= 10 }, nil, nil, nil))
	})
	r.ok(r.QueueFinish(r.queue))
	assert.Zero(t, value[0])

	e := r.instance(g)
	r.ok(r.EnqueueGraphExp(r.newQueue(0), e, nil, nil))
	r.ok(r.runGraph(e))
	assert.EqualValues(t, 110, value[0])

	path := filepath.Join(t.TempDir(), "graph.dot")
	r.ok(r.GraphDumpContentsExp(g, path))
	assert.Equal(t, "digraph \"graph#1\" {\n\t0 [label=\"increment\"];\n\t1 [label=\"urEnqueueHostTaskExp\"];\n\t0 -> 1;\n}\n", string(got(os.ReadFile(path))))
	assert.Equal(t, ur.ErrUnknown, r.GraphDumpContentsExp(g, filepath.Join(path, "below")))
}

func TestAGraphHasTheOrderOfItsQueue(t *testing.T) {
	t.Parallel()
	for name, between := range map[string]func(r *rig, q ur.Queue, first ur.Event) []ur.Event{
		"nothing": func(*rig, ur.Queue, ur.Event) []ur.Event { return nil },
		"event":   func(_ *rig, _ ur.Queue, first ur.Event) []ur.Event { return []ur.Event{first} },
		"marker":  func(r *rig, q ur.Queue, _ ur.Event) []ur.Event { return []ur.Event{r.marker(q)} },
		"barrier": func(r *rig, q ur.Queue, _ ur.Event) []ur.Event {
			r.ok(r.EnqueueEventsWaitWithBarrier(q, nil, nil))
			return nil
		},
		"reusable event": func(r *rig, q ur.Queue, _ ur.Event) []ur.Event {
			e := r.reusableEvent(0)
			r.signal(q, e)
			return []ur.Event{e}
		},
	} {
		r := newRig(t)
		q, data := r.newQueue(outOfOrder), r.deviceMemory(1)
		r.ok(r.runGraph(r.instance(r.captured(q, func() { r.fill(q, data, 2, 1, between(r, q, r.fill(q, data, 1, 1))...) }))))
		assert.Equal(t, name == "nothing", len(r.Claim(finding.DataRace)) > 0, name)
	}
}

func TestAnotherQueueForksFromACaptureAndMustBeJoined(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, other := r.sharedMemory(2), r.newQueue(0)
	g := r.captured(r.queue, func() {
		forked := r.fill(r.queue, data, 1, 2)
		assert.False(t, got(r.QueueIsGraphCaptureEnabledExp(other)))
		r.marker(other, forked)
		assert.Equal(t, got(r.QueueGetGraphExp(r.queue)), got(r.QueueGetGraphExp(other)))
		_, err := r.QueueEndGraphCaptureExp(other)
		r.refused(err, ur.ErrInvalidOperation, "began on queue#1")
		r.marker(r.queue, r.fill(other, data, 2, 1))
	})
	assert.False(t, got(r.QueueIsGraphCaptureEnabledExp(other)))
	r.ok(r.runGraph(r.instance(g)))
	assert.Equal(t, []byte{2, 1}, ur.Slice[byte](data, 2))

	r.ok(r.QueueBeginGraphCaptureExp(r.queue))
	r.marker(r.queue, r.marker(other, r.marker(r.queue)))
	r.fill(other, data, 3, 1)
	_, err := r.QueueEndGraphCaptureExp(r.queue)
	r.refused(err, ur.ErrGraphUnjoinedForks, "captured on queue#2")
	_, err = r.QueueEndGraphCaptureExp(r.queue)
	assert.Equal(t, ur.ErrCommandListNotCapturing, err)
}

func TestWhatACaptureRefuses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, buffer, other := r.deviceMemory(1), r.bufferOf([]byte{1}), r.newQueue(0)
	var inside ur.Event
	g := r.captured(r.queue, func() {
		inside = r.marker(r.queue)
		assert.Equal(t, ur.ErrGraphInternalEvent, r.wait(inside))
		assert.Equal(t, ur.ErrGraphCaptureUnsupported, r.QueueFinish(r.queue))
		assert.Equal(t, ur.ErrGraphCaptureUnsupported, r.EnqueueUSMMemcpy(r.queue, true, data, ur.PtrTo([]byte{1}), 1, nil, nil))
		_, err := r.EnqueueMemBufferMap(r.queue, buffer, false, ur.MapFlagWrite, 0, 1, nil, nil)
		assert.Equal(t, ur.ErrGraphCaptureUnsupported, err)
		_, err = r.EnqueueUSMDeviceAllocExp(r.queue, 0, 1, nil, nil, nil)
		assert.Equal(t, ur.ErrGraphCaptureUnsupported, err)
		assert.Equal(t, ur.ErrInvalidOperation, r.QueueBeginGraphCaptureExp(r.queue))

		empty := r.captured(other, func() {
			assert.Equal(t, ur.ErrGraphCaptureMergeAttempt, r.EnqueueEventsWait(other, []ur.Event{inside}, nil))
		})
		assert.True(t, got(r.GraphIsEmptyExp(empty)))
		_, err = r.GraphInstantiateGraphExp(empty)
		assert.Equal(t, ur.ErrInvalidArgument, err)
		assert.Greater(t, got(r.GraphGetIdExp(empty)), got(r.GraphGetIdExp(got(r.QueueGetGraphExp(r.queue)))))
	})
	assert.Equal(t, ur.ErrGraphInternalEvent, r.EnqueueEventsWait(other, []ur.Event{inside}, nil))
	assert.Equal(t, ur.ErrInvalidArgument, r.QueueBeginCaptureIntoGraphExp(r.queue, g))
}

func TestEachRunOfAGraphWaitsForEventsFromOutsideAndSignalsReusableOnes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	src, dst, producer := r.sharedMemory(1), r.sharedMemory(1), r.newQueue(0)
	produced, consumed := r.reusableEvent(0), r.reusableEvent(0)
	e := r.instance(r.captured(r.queue, func() {
		r.ok(r.EnqueueUSMMemcpy(r.queue, false, dst, src, 1, []ur.Event{produced}, nil))
		r.signal(r.queue, consumed)
	}))
	for value := range byte(3) {
		r.fill(producer, src, value, 1)
		r.signal(producer, produced)
		r.ok(r.EnqueueGraphExp(r.queue, e, nil, nil))
		r.ok(r.wait(consumed))
		assert.Equal(t, value, ur.Slice[byte](dst, 1)[0])
	}
}

func TestAGraphMayHoldOtherRecordings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, b := r.sharedMemory(1), r.commandBuffer()
	k := r.kernelOf(increment, data)
	r.ok(r.CommandBufferAppendUSMFillExp(b, data, []byte{5}, 1, nil, nil, nil, nil, nil))
	r.ok(r.CommandBufferFinalizeExp(b))
	twice := r.instance(r.captured(r.queue, func() {
		r.launch(r.queue, k, 1)
		r.launch(r.queue, k, 1)
	}))
	r.ok(r.runGraph(r.instance(r.captured(r.queue, func() {
		r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
		r.ok(r.EnqueueGraphExp(r.queue, twice, nil, nil))
		r.launch(r.queue, k, 1)
	}))))
	assert.Equal(t, []byte{8}, ur.Slice[byte](data, 1))
}

func TestGraphsMustEndAfterTheirInstancesAndThoseAfterTheirRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	g, ended := got(r.GraphCreateExp(r.context)), false
	r.ok(r.GraphSetDestructionCallbackExp(g, func() { ended = true }))
	r.ok(r.QueueBeginCaptureIntoGraphExp(r.queue, g))
	r.ok(r.EnqueueHostTaskExp(r.queue, func() { assert.False(t, ended) }, nil, nil, nil))
	assert.Equal(t, g, got(r.QueueEndGraphCaptureExp(r.queue)))
	e := got(r.GraphInstantiateGraphExp(g))
	r.ok(r.EnqueueGraphExp(r.queue, e, nil, nil))

	r.ok(r.GraphDestroyExp(g))
	r.claimOne(finding.UseAfterFree, "urGraphDestroyExp: graph#1 is destroyed before executable-graph#1, which is an instance of it")
	assert.False(t, ended)
	r.ok(r.GraphExecutableGraphDestroyExp(e))
	r.claimOne(finding.UseAfterFree, "urGraphExecutableGraphDestroyExp: executable-graph#1 is destroyed, but nothing has waited for its urEnqueueHostTaskExp on queue#1")
	assert.True(t, ended)
}

func TestDestroyingAGraphEndsItsCapture(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	g := got(r.GraphCreateExp(r.context))
	r.ok(r.QueueBeginCaptureIntoGraphExp(r.queue, g))
	r.ok(r.GraphDestroyExp(g))
	r.ok(r.QueueFinish(r.queue))
}

func TestMemoryThatIsFreedUnderAGraph(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 1))
	e := r.instance(r.captured(r.queue, func() { r.fill(r.queue, data, 1, 1) }))
	r.ok(r.free(data))

	r.ok(r.wait(r.fill(r.queue, data, 0, 1)))
	r.claimOne(finding.UseAfterFree, "urEnqueueUSMFill: usm#1 was already freed")
	assert.ErrorIs(t, r.runGraph(e), ur.ErrInEventListExecStatus)
	assert.Len(t, r.Claim(finding.UseAfterFree), 1)
}
