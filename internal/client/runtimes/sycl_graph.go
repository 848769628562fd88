package runtimes

import (
	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/ur"
)

// admitEmptyNodes lets a graph have commands on no bytes. SYCL allows those and UR does not. The
// runtime leaves them out of a queue, but passes them on for a graph, where real adapters take them.
func (r *SYCL) admitEmptyNodes() {
	admit := func(size int, graph ur.CommandBuffer, after []ur.CommandBufferSyncPoint, node *ur.CommandBufferSyncPoint) error {
		if size != 0 || !r.IsCalling() {
			return callbacks.ErrPass
		}
		// A native command that adds nothing only passes on the order of its neighbours.
		return r.mock.Backend().CommandBufferAppendNativeCommandExp(graph, func() {}, 0, after, node)
	}
	on := r.mock.On
	on.CommandBufferAppendUSMMemcpyExp.Replace(func(p *ur.CommandBufferAppendUSMMemcpyExpParams) error {
		return admit(p.Size, p.CommandBuffer, p.SyncPoints, p.SyncPoint)
	})
	on.CommandBufferAppendUSMFillExp.Replace(func(p *ur.CommandBufferAppendUSMFillExpParams) error {
		return admit(p.Size, p.CommandBuffer, p.SyncPoints, p.SyncPoint)
	})
	on.CommandBufferAppendUSMPrefetchExp.Replace(func(p *ur.CommandBufferAppendUSMPrefetchExpParams) error {
		return admit(p.Size, p.CommandBuffer, p.SyncPoints, p.SyncPoint)
	})
	on.CommandBufferAppendUSMAdviseExp.Replace(func(p *ur.CommandBufferAppendUSMAdviseExpParams) error {
		return admit(p.Size, p.CommandBuffer, p.SyncPoints, p.SyncPoint)
	})
}
