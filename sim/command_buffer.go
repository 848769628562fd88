package sim

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// commandBuffer is a recorded graph. Each run of it makes a command of every node,
// so a missing sync point is a race like any other.
type commandBuffer struct {
	object
	context *context
	device  *device
	desc    ur.CommandBufferDesc
	// stream is out of order, and takes the nodes' commands.
	stream *graph.Queue

	mu        sync.Mutex
	nodes     []*node
	finalized bool

	// submitting serialises the submission of runs. It guards last, the command that ends the
	// latest run.
	submitting sync.Mutex
	last       *graph.Command
}

// node is one recorded command. It has a handle only if one was asked for.
type node struct {
	object
	buffer *commandBuffer
	fn     ur.Function
	kind   ur.Command
	// after holds the indices of the nodes that it waits for.
	after []int

	// The rest is guarded by the buffer's mu. Work is nil for a hint.
	work work
	// kernel is that of a launch, and one of the kernels that an update may choose from.
	kernel  *kernelObject
	kernels []*kernelObject
}

func (m *Machine) commandBuffer(fn ur.Function, h ur.CommandBuffer) (*commandBuffer, error) {
	return lookup(m, fn, h, dummyCommandBuffer)
}

func dummyCommandBuffer(m *Machine, o *handles.Object) *commandBuffer {
	c := parentOr(m, o, handles.Context, dummyContext)
	return &commandBuffer{context: c, device: c.devices[0], desc: ur.CommandBufferDesc{IsUpdatable: true}, stream: m.core().graph.NewQueue(false)}
}

func (b *commandBuffer) Finalize() {
	for _, n := range b.nodes {
		unholdAll(n.objects())
		if n.Object != nil {
			n.Unhold()
		}
	}
	b.setLast(nil)
	b.object.Finalize()
}

func (b *commandBuffer) setLast(c *graph.Command) {
	if b.last != nil {
		b.last.Forget()
	}
	b.last = c
}

// objects returns what the node holds for as long as its buffer lives.
func (n *node) objects() (held []*handles.Object) {
	if n.work != nil {
		held = slices.Clone(n.work.objects())
	}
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
	b := &commandBuffer{context: c, device: d, desc: *desc, stream: m.core().graph.NewQueue(false)}
	b.desc.Next = nil
	return add[ur.CommandBuffer](m, b, c.Object), nil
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

// replay is the work of the command that ends a run, whose event stands for all of it.
type replay struct {
	first    *graph.Command
	profiled bool
}

func (*replay) run(*command) (uint64, error)             { return 0, nil }
func (*replay) objects() []*handles.Object               { return nil }
func (*replay) names(*memory.Space, func(*memory.Block)) {}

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
	if err := m.submitRun(q, b, waitList, request{fn: fn, kind: kind, event: event, quiet: true}); err != nil {
		return err
	}
	const framing = 3 // the commands around the nodes
	m.core().graph.CatchUp(len(b.nodes) + framing)
	return nil
}

// submitRun adds the commands of one run. It runs none, as a callback may enqueue or
// update the same buffer.
func (m *Machine) submitRun(q *queue, b *commandBuffer, waitList []ur.Event, closing request) error {
	b.submitting.Lock()
	defer b.submitting.Unlock()
	works, err := b.works()
	if err != nil {
		return err
	}
	opening := request{fn: closing.fn, kind: closing.kind, waitList: waitList, named: true, quiet: true}
	// A run does not inherit the failure of the previous one.
	if b.last != nil && m.core().graph.Peek(b.last).Err == nil {
		opening.after = []*graph.Command{b.last}
	}
	first, err := m.submit(q, &opening, nil)
	if err != nil {
		return err
	}
	last, err := m.submitNodes(q, b, works, first)
	if err != nil {
		return err
	}
	b.setLast(&last.Command)
	closing.after = []*graph.Command{b.last}
	return m.enqueue(q, closing, &replay{&first.Command, b.desc.EnableProfiling})
}

// works returns what each node of a finalized buffer does now.
func (b *commandBuffer) works() ([]work, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.finalized {
		return nil, ur.ErrInvalidOperation.Because("%v is not finalized", b)
	}
	works := make([]work, len(b.nodes))
	for i, n := range b.nodes {
		works[i] = n.work
	}
	return works, nil
}

// submitNodes makes a command of each node, to follow first. It returns one more that
// joins them all, so that what comes next has one dependency however wide the graph is.
func (m *Machine) submitNodes(q *queue, b *commandBuffer, works []work, first *command) (*command, error) {
	commands := make([]*graph.Command, len(works))
	start := []*graph.Command{&first.Command}
	for i, n := range b.nodes {
		r := request{fn: n.fn, kind: n.kind, stream: b.stream, named: true, quiet: true}
		for _, earlier := range n.after {
			r.after = append(r.after, commands[earlier])
		}
		if len(r.after) == 0 {
			r.after = start
		}
		c, err := m.submit(q, &r, works[i])
		if err != nil {
			return nil, err
		}
		commands[i] = &c.Command
	}
	last, err := m.submit(q, &request{fn: first.fn, kind: first.kind, stream: b.stream, after: start, join: true, named: true, quiet: true}, nil)
	for _, c := range append(commands, start...) {
		c.Forget()
	}
	return last, err
}
