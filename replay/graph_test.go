package replay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestAGraphIsReplayedWithTheMemoryOfItsCommands(t *testing.T) {
	program := func(start uint32, results *[]uint32) func(*urmock.Mock) {
		return func(m *urmock.Mock) {
			s := open(m)
			number, links := must(s.USMDeviceAlloc(s.context, s.device, nil, 0, 4)), must(s.USMSharedAlloc(s.context, s.device, nil, 0, 16))
			ur.Slice[uint64](links, 1)[0] = number.Addr()
			host, tasks := []uint32{start}, uint32(0)
			args := []ur.KernelArgProperties{{Type: ur.KernelArgTypePointer, Value: ur.KernelArgValue{Pointer: links}}}
			kernel, done := s.kernel(), must(s.EventCreateExp(s.context, s.device, &ur.EventDesc{}))

			check(s.QueueBeginGraphCaptureExp(s.queue))
			check(s.EnqueueUSMMemcpy(s.queue, false, number, ur.PtrTo(host), 4, nil, nil))
			check(s.EnqueueKernelLaunchWithArgsExp(s.queue, kernel, nil, []int{1}, nil, args, nil, nil, nil))
			check(s.EnqueueUSMMemcpy(s.queue, false, ur.PtrTo(host), number, 4, nil, nil))
			check(s.EnqueueHostTaskExp(s.queue, func() { tasks++ }, nil, nil, nil))
			instance := must(s.GraphInstantiateGraphExp(must(s.QueueEndGraphCaptureExp(s.queue))))
			for range 2 {
				check(s.EnqueueGraphExp(s.queue, instance, nil, nil))
				check(s.EnqueueEventsWaitWithBarrierExt(s.queue, nil, nil, &done))
				check(s.EventWait([]ur.Event{done}))
				*results = append(*results, host[0], tasks)
			}
			check(s.EventRelease(done))
		}
	}
	var recorded, replayed []uint32
	path := record(t, simulator, program(3, &recorded))
	assert.Equal(t, []uint32{6, 1, 12, 2}, recorded)
	assert.Empty(t, play(path, program(3, &replayed)))
	assert.Equal(t, recorded, replayed)
	assert.NotEmpty(t, play(path, program(4, new([]uint32))))
}
