package ze

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// listToAppendTo returns a list or, for one of UR's command buffers, the list that is its native
// handle. That takes commands only from the function of a native command.
func (b *backend) listToAppendTo(h CommandList) (*commandList, error) {
	if handles.Handle(h).Kind() != handles.CommandBuffer {
		return find[commandList](b, h, handles.CommandList)
	}
	queue, err := b.ur.CommandBufferGetQueueExt(ur.CommandBuffer(h))
	return &commandList{queue: queue, group: computeGroup, isCommandBuffer: true}, err
}

// addNode adds a command to the command buffer that a list stands for.
func (b *backend) addNode(list *commandList, c *command) error {
	if c.event != 0 || len(c.waits) > 0 {
		b.report(finding.Unsupported, misuse.Call("an append to the native list of a command buffer"), "events there are not modelled")
		return ErrUnsupportedFeature
	}
	return c.enqueue(list.queue, nil, nil)
}
