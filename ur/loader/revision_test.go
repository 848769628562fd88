package loader_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

// unlike has a revision for each way to launch a kernel.
var unlike = []string{"2025.1.0", "2025.2.0", "2025.3.2", "1b7bd09b4", "c4774b682", newest}

func overRevision(t *testing.T, revision string) (r *rig, driver *urmock.Mock) {
	t.Helper()
	driver = urmock.New(t)
	return newRig(t, urmock.WithBackend(loader.OverRevision(revision, driver, driver.Report).Backend)), driver
}

func TestContractInEachRevision(t *testing.T) {
	t.Parallel()
	for _, revision := range unlike {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			checkContract(t, func(t *testing.T) *rig {
				r, _ := overRevision(t, revision)
				return r
			})
		})
	}
}

func TestArgumentsMayBeGivenEitherWayInEachRevision(t *testing.T) {
	t.Parallel()
	for _, revision := range unlike {
		r, _ := overRevision(t, revision)
		kernel, data := r.kernel(r.program(), "scale"), r.buffer(ur.Bytes([]int32{1, 2}))
		factor := []int32{2}
		r.ok(r.KernelSetArgMemObj(kernel, 0, nil, data))
		r.ok(r.KernelSetArgValue(kernel, 1, nil, ur.BytesOf(int32(100))))
		r.ok(r.KernelSetArgValue(kernel, 1, nil, ur.Bytes(factor)))
		factor[0] = 100 // The argument was a copy.
		r.ok(r.EnqueueKernelLaunch(r.queue, kernel, nil, []int{2}, nil, nil, nil, nil))

		var done ur.Event
		r.ok(r.EnqueueKernelLaunchWithArgsExp(r.queue, kernel, nil, []int{2}, nil, []ur.KernelArgProperties{
			{Type: ur.KernelArgTypeMemObj, Value: ur.KernelArgValue{MemObjTuple: ur.KernelArgMemObjTuple{Mem: data, Flags: ur.MemFlagReadWrite}}},
			{Type: ur.KernelArgTypeValue, Index: 1, Size: 4, Value: ur.KernelArgValue{Value: ur.BytesOf(int32(5))}},
		}, nil, nil, &done))
		r.ok(r.EventWait([]ur.Event{keep(r, done)}))
		assert.Equal(t, ur.Bytes([]int32{10, 20}), r.read(data), revision)
	}
}

func TestABarrierSignalsOnlyAnEventThatIsReusable(t *testing.T) {
	t.Parallel()
	r, _ := overRevision(t, newest)
	reusable := own[ur.Event](r)(r.EventCreateExp(r.context, r.device, &ur.EventDesc{}))
	event := reusable
	r.ok(r.EnqueueEventsWaitWithBarrierExt(r.queue, nil, nil, &event))
	assert.Equal(t, reusable, event)

	r.ok(r.EnqueueEventsWait(r.queue, nil, &event))
	ordinary := keep(r, event)
	r.ok(r.EnqueueEventsWaitWithBarrierExt(r.queue, nil, nil, &event))
	assert.NotEqual(t, ordinary, keep(r, event))
}

func TestWhatALoaderLacksIsUnsupported(t *testing.T) {
	t.Parallel()
	r, driver := overRevision(t, "2025.3.2")
	assert.ErrorIs(t, r.DeviceWaitExp(r.device), ur.ErrUnsupportedFeature)
	assert.Zero(t, driver.On.DeviceWaitExp.Count())
}
