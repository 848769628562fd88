package sim

import (
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// commandBuffer is a recording that the program builds node by node.
type commandBuffer struct {
	object
	player
	context *context
	device  *device
	desc    ur.CommandBufferDesc

	mu    sync.Mutex
	nodes []*node
	// named are the objects of the nodes that have a handle.
	named     []*handles.Object
	finalized bool
	// span is nil unless the function of a native command is running.
	span *nativeSpan
}

// node is one command of a buffer. It has a handle only if one was asked for.
type node struct {
	object
	buffer *commandBuffer
	// An update changes recorded and kernel, with both of the buffer's locks held.
	recorded
	// kernel is that of a launch, and one of the kernels that an update may choose from.
	kernel  *kernelObject
	kernels []*kernelObject
}

func (m *Machine) commandBuffer(fn ur.Function, h ur.CommandBuffer) (*commandBuffer, error) {
	return lookup(m, fn, h, dummyCommandBuffer)
}

func dummyCommandBuffer(m *Machine, o *handles.Object) *commandBuffer {
	c := parentOr(m, o, handles.Context, dummyContext)
	return m.newCommandBuffer(c, c.devices[0], ur.CommandBufferDesc{IsUpdatable: true})
}

func (m *Machine) newCommandBuffer(c *context, d *device, desc ur.CommandBufferDesc) *commandBuffer {
	desc.Next = nil
	return &commandBuffer{context: c, device: d, desc: desc, player: player{stream: m.core().graph.NewQueue(false), profiled: desc.EnableProfiling}}
}

func (b *commandBuffer) Finalize() {
	for _, n := range b.nodes {
		unholdAll(n.objects())
	}
	b.setLast(nil)
	b.object.Finalize()
}

// objects returns what the node holds for as long as its buffer lives.
func (n *node) objects() []*handles.Object {
	held := n.recorded.objects()
	for _, k := range n.kernels {
		held = append(held, k.Object)
	}
	return held
}

// CommandBufferCreateExp implements [ur.API].
func (m *Machine) CommandBufferCreateExp(contextHandle ur.Context, deviceHandle ur.Device, desc *ur.CommandBufferDesc) (ur.CommandBuffer, error) {
	c, d, err := m.contextDevice(ur.FunctionCommandBufferCreateExp, contextHandle, deviceHandle)
	switch {
	case err != nil:
		return 0, err
	case !ask(d, info.DeviceCommandBufferSupportExp), desc.IsUpdatable && ask(d, info.DeviceCommandBufferUpdateCapabilitiesExp) == 0:
		return 0, ur.ErrUnsupportedFeature
	}
	return add[ur.CommandBuffer](m, m.newCommandBuffer(c, d, *desc), c.Object), nil
}

// CommandBufferRetainExp implements [ur.API].
func (m *Machine) CommandBufferRetainExp(h ur.CommandBuffer) error {
	return retain(m, ur.FunctionCommandBufferRetainExp, h)
}

// CommandBufferReleaseExp implements [ur.API]. The last release waits for the buffer's runs.
func (m *Machine) CommandBufferReleaseExp(h ur.CommandBuffer) error {
	const fn = ur.FunctionCommandBufferReleaseExp
	b, unknown := find(m, h, dummyCommandBuffer)
	if err := release(m, fn, h); err != nil || unknown != nil || b.RefCount() > 0 {
		return err
	}
	// A command's failure is reported by waits on its queue, not here.
	_ = b.stream.Finish(call{what: fn})
	// The nodes' handles end now, as they hold the buffer.
	b.mu.Lock()
	named := b.named
	b.named = nil
	b.mu.Unlock()
	unholdAll(named)
	return nil
}

// CommandBufferFinalizeExp implements [ur.API].
func (m *Machine) CommandBufferFinalizeExp(h ur.CommandBuffer) error {
	b, err := m.commandBuffer(ur.FunctionCommandBufferFinalizeExp, h)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.finalized {
		return ur.ErrInvalidOperation.Because("%v is already finalized", b)
	}
	b.finalized = true
	return nil
}

// CommandBufferGetInfoExp implements [ur.API].
func (m *Machine) CommandBufferGetInfoExp(h ur.CommandBuffer, name ur.CommandBufferInfo, dst []byte) (int, error) {
	b, err := m.commandBuffer(ur.FunctionCommandBufferGetInfoExp, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.CommandBufferInfoReferenceCount:
		return info.CommandBufferReferenceCount.Put(dst, b.refCount())
	case ur.CommandBufferInfoDescriptor:
		return info.CommandBufferDescriptor.Put(dst, b.desc)
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// CommandBufferGetNativeHandleExp implements [ur.API].
func (m *Machine) CommandBufferGetNativeHandleExp(h ur.CommandBuffer) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.commandBuffer(ur.FunctionCommandBufferGetNativeHandleExp, h))
}

// EnqueueCommandBufferExp implements [ur.API]. A run starts after the buffer's last
// one has ended, on whichever queue.
func (m *Machine) EnqueueCommandBufferExp(queueHandle ur.Queue, h ur.CommandBuffer, waitList []ur.Event, event *ur.Event) error {
	const fn, kind = ur.FunctionEnqueueCommandBufferExp, ur.CommandEnqueueCommandBufferExp
	q, err := m.queue(fn, queueHandle)
	if err != nil {
		return err
	}
	b, err := m.commandBuffer(fn, h)
	if err != nil {
		return err
	}
	if err := m.admit(fn, q.context, b.Object, b.context); err != nil {
		return err
	}
	if q.device.silicon != b.device.silicon {
		return ur.ErrInvalidQueue.Because("%v is for %v, but %v is on %v", b, b.device, q, q.device)
	}
	return m.play(q, &b.player, request{fn: fn, kind: kind, waitList: waitList, event: event}, b.commands)
}

// commands returns the nodes of a finalized buffer as they are now.
func (b *commandBuffer) commands() ([]recorded, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.finalized {
		return nil, ur.ErrInvalidOperation.Because("%v is not finalized", b)
	}
	commands := make([]recorded, len(b.nodes))
	for i, n := range b.nodes {
		commands[i] = n.recorded
	}
	return commands, nil
}

func (b *commandBuffer) checkUpdatable() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.finalized || !b.desc.IsUpdatable {
		return ur.ErrInvalidOperation.Because("%v is not both updatable and finalized", b)
	}
	return nil
}
