// Package ze is Level Zero on a mock's simulated machine, with a typed hook point
// for each entry point and Level Zero's tracers.
//
// It turns each call into calls on the mock, so the mock's profile, faults, findings
// and traces apply. A driver, device, context, queue, image, sampler, module or kernel
// is the UR object itself: either API takes the other's handle.
package ze

import (
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Mock is an [API] with hooks. It is safe for concurrent use.
type Mock struct {
	// On has the hook point of each entry point.
	On *Hooks

	backend *backend
	hub     *callbacks.Hub
	mode    callbacks.Mode
	tracers *tracers
}

// New returns Level Zero on m. A call that its back end cannot serve gives an error.
func New(m *urmock.Mock) *Mock {
	b := &backend{
		ur: m, subDevices: map[Device][]Device{}, queues: map[CommandQueue]CommandQueueDesc{},
		modules: map[Module]moduleOrigin{}, kernels: map[Kernel]kernelSettings{}, slots: map[Event]slot{},
	}
	hub := front.NewHub(front.Owner{Mock: m, ErrStuck: ErrDeviceLost, Undo: b.undo})
	return &Mock{On: &Hooks{}, backend: b, hub: hub, mode: callbacks.Undoable, tracers: &tracers{}}
}

// Untraced returns the view of m that a tracer's callbacks make their own calls on.
// Those calls pass through hooks, but no tracer sees them.
func (m *Mock) Untraced() API {
	untraced := *m
	untraced.mode |= callbacks.Untraced
	return &untraced
}

// run takes a call through its hooks and the back end.
func (m *Mock) run(ticket callbacks.Ticket, call callbacks.Params[*backend]) error {
	err := callbacks.Run(m.hub, ticket, call, m.backend, m.mode)
	if err != nil {
		m.backend.noteFailure(call, ResultOf(err))
	}
	return err
}

// backend answers the calls that no hook replaces, by calls that pass through the mock's hooks.
// It keeps only what Level Zero sets on an object for later calls, and no state of the device.
type backend struct {
	ur *urmock.Mock
	// withoutDevice has the handles of the shared allocations that were given no device.
	withoutDevice sync.Map
	// defaultContexts maps a [Driver] to its default [Context].
	defaultContexts sync.Map

	// mu guards the maps, and the state of lists. It is never
	// held during a call that may run a command or a hook.
	mu         sync.Mutex
	subDevices map[Device][]Device
	queues     map[CommandQueue]CommandQueueDesc
	modules    map[Module]moduleOrigin
	kernels    map[Kernel]kernelSettings
	slots      map[Event]slot
}

func (b *backend) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

func (b *backend) inquiry() *front.Inquiry { return &front.Inquiry{API: b.ur} }

// undo returns the function that destroys what a call made, for an after hook that fails.
func (b *backend) undo(params any) func() {
	switch p := params.(type) {
	case *ContextCreateParams:
		return undoing(&p.Context, b.ContextDestroy)
	case *ContextCreateExParams:
		return undoing(&p.Context, b.ContextDestroy)
	case *MemAllocDeviceParams:
		return undoing(&p.Ptr, b.freeIn(p.Context))
	case *MemAllocSharedParams:
		return undoing(&p.Ptr, b.freeIn(p.Context))
	case *MemAllocHostParams:
		return undoing(&p.Ptr, b.freeIn(p.Context))
	case *CommandQueueCreateParams:
		return undoing(&p.Queue, b.CommandQueueDestroy)
	case *CommandListCreateParams:
		return undoing(&p.List, b.CommandListDestroy)
	case *CommandListCreateImmediateParams:
		return undoing(&p.List, b.CommandListDestroy)
	case *EventPoolCreateParams:
		return undoing(&p.Pool, b.EventPoolDestroy)
	case *EventCreateParams:
		return undoing(&p.Event, b.EventDestroy)
	case *EventCounterBasedCreateParams:
		return undoing(&p.Event, b.EventDestroy)
	case *VirtualMemReserveParams:
		return undoing(&p.Ptr, func(ptr ur.Ptr) error { return b.VirtualMemFree(p.Context, ptr, p.Size) })
	case *PhysicalMemCreateParams:
		return undoing(&p.Memory, b.ur.PhysicalMemRelease)
	case *FenceCreateParams:
		return undoing(&p.Fence, b.FenceDestroy)
	case *ImageCreateParams:
		return undoing(&p.Image, b.ImageDestroy)
	case *SamplerCreateParams:
		return undoing(&p.Sampler, b.SamplerDestroy)
	case *ModuleCreateParams:
		return undoing(&p.Module, b.ModuleDestroy)
	case *KernelCreateParams:
		return undoing(&p.Kernel, b.KernelDestroy)
	}
	return func() {}
}

func undoing[H any](output *H, destroy func(H) error) func() {
	made := *output
	return func() {
		_ = destroy(made) // The hook's error stands.
		*output = *new(H)
	}
}
