package replay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// over returns a back end that hands every call to a mock.
func over(driver *urmock.Mock) urmock.NewBackend {
	return func(*handles.Table, func(finding.Finding)) ur.API { return driver }
}

func TestSemaphoreCommandsAreFinishedLikeAnyOther(t *testing.T) {
	driver := urmock.New(t, urmock.WithDummy())
	record(t, over(driver), func(m *urmock.Mock) {
		const queue = ur.Queue(1)
		check(m.BindlessImagesSignalExternalSemaphoreExp(queue, 0, false, 0, nil, nil))
		check(m.BindlessImagesWaitExternalSemaphoreExp(queue, 0, false, 0, nil, nil))
	})
	assert.Equal(t, 2, driver.On.QueueFinish.Count())
}

func TestMemoryThatAnUpdateGivesToAKernelIsReplayed(t *testing.T) {
	const queue, commands = ur.Queue(1), ur.CommandBuffer(2)
	var result []byte
	program := func(m *urmock.Mock) {
		result = make([]byte, 1)
		check(m.CommandBufferUpdateKernelLaunchExp(commands, []ur.CommandBufferUpdateKernelLaunchDesc{
			{NewPointerArgList: []ur.CommandBufferUpdatePointerArgDesc{{NewPointerArg: ur.PtrTo(result)}}},
		}))
		check(m.EnqueueCommandBufferExp(queue, commands, nil, nil))
	}
	driver := urmock.New(t, urmock.WithDummy())
	driver.On.EnqueueCommandBufferExp.After(func(*ur.EnqueueCommandBufferExpParams) error {
		result[0] = 42 // as the kernel would
		return nil
	})

	assert.Empty(t, play(record(t, over(driver), program), program))
	assert.Equal(t, []byte{42}, result)
}
