// Package hsa is the HSA runtime's view of a mock's simulated machine: its agents, their
// memory pools and their ISAs, with a typed hook point for each function.
//
// Answers come from queries on the mock, so its profile, hooks and traces apply.
// Queues, signals, allocation and code objects are not covered.
package hsa

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Mock is an [API] with hooks. It is safe for concurrent use.
type Mock struct {
	// On has the hook point of each function.
	On *Hooks

	backend *backend
	hub     *callbacks.Hub
}

// Option changes what [New] makes.
type Option func(*backend)

// WithVisibleDevices filters and orders the GPUs as the value of ROCR_VISIBLE_DEVICES
// does. Its indices count the GPUs of machine, which the mock's profile is or was cut from.
func WithVisibleDevices(machine *profile.Profile, list string) Option {
	return func(b *backend) {
		b.visible = []int{}
		for _, d := range machine.VisibleDevices(list).Devices() {
			if index, isGPU := d.GPUIndex(); isGPU {
				b.visible = append(b.visible, index)
			}
		}
	}
}

// New returns the HSA runtime of m. A call that its back end cannot serve gives an error.
func New(m *urmock.Mock, options ...Option) *Mock {
	b := &backend{ur: m}
	for _, option := range options {
		option(b)
	}
	return &Mock{On: &Hooks{}, backend: b, hub: front.NewHub(front.Owner{Mock: m, ErrStuck: Err})}
}

// run takes a call through its hooks and the back end.
func (m *Mock) run(ticket callbacks.Ticket, call callbacks.Params[*backend]) error {
	return callbacks.Run(m.hub, ticket, call, m.backend, 0)
}

// backend answers the calls that no hook replaces.
type backend struct {
	ur *urmock.Mock
	// visible has the indices of the GPUs to show, in order. Nil shows all.
	visible []int

	mu sync.Mutex
	// inits is the number of calls to Init that no ShutDown has matched.
	inits int
	// nodes holds the device of each agent, CPUs first. Null stands for the host if the
	// profile has no CPU.
	nodes []ur.Device
	cpus  int
}

// conclude turns a UR error into a status. A walk's error may be its callback's, which stays as it is.
func (*backend) conclude(call Params, err error) error {
	switch call.(type) {
	case *IterateAgentsParams, *AgentIterateMemoryPoolsParams, *AgentIterateISAsParams:
		return err
	}
	if err == nil {
		return nil
	}
	return StatusOf(err)
}

func (b *backend) Init() error {
	cpus, gpus, err := b.discover()
	if err != nil {
		return err
	}
	if len(cpus) == 0 {
		cpus = []ur.Device{0}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inits, b.nodes, b.cpus = b.inits+1, slices.Concat(cpus, gpus), len(cpus)
	return nil
}

func (b *backend) discover() (cpus, gpus []ur.Device, err error) {
	platforms, err := front.Platforms(b.ur)
	if err != nil {
		return nil, nil, err
	}
	var indices []int
	for _, platform := range platforms {
		devices, err := front.Devices(b.ur, platform, ur.DeviceTypeAll)
		if err != nil {
			return nil, nil, err
		}
		for _, d := range devices {
			traits, err := b.ur.DeviceGetTraitsExt(d)
			if err != nil {
				return nil, nil, err
			}
			if traits.IsGPU {
				gpus, indices = append(gpus, d), append(indices, traits.GPUIndex)
			} else if traits.IsCPU {
				cpus = append(cpus, d)
			}
		}
	}
	if b.visible == nil {
		return cpus, gpus, nil
	}
	var shown []ur.Device
	for _, index := range b.visible {
		if at := slices.Index(indices, index); at >= 0 {
			shown = append(shown, gpus[at])
		}
	}
	return cpus, shown, nil
}

func (b *backend) ShutDown() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inits == 0 {
		return ErrNotInitialized
	}
	b.inits--
	return nil
}

// agents returns every agent, CPUs first.
func (b *backend) agents() ([]agent, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inits == 0 {
		return nil, ErrNotInitialized
	}
	all := make([]agent, len(b.nodes))
	for i, device := range b.nodes {
		all[i] = agent{Inquiry: front.Inquiry{API: b.ur}, node: uint32(i), device: device, isGPU: i >= b.cpus}
	}
	return all, nil
}
