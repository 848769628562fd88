package hsa

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
)

// Iterator takes the place of hsa_iterate_agents, as a profiler's does. It wraps each
// caller's callback, records the agents that the walk meets, and may hide GPUs.
//
// Each walk numbers its GPUs for itself, so walks may be nested or concurrent.
type Iterator struct {
	*callbacks.Hook
	api API
	// shows reports whether a GPU reaches the caller.
	shows func(index int) bool

	mu   sync.Mutex
	seen []Seen
}

// Seen is an agent that a walk has met.
type Seen struct {
	Agent Agent
	// Name is empty if the query for it failed.
	Name string
	// GPUIndex counts GPUs from zero, hidden ones included. It is -1 for any other agent.
	GPUIndex int
}

// Watch installs an iterator that hides nothing.
func Watch(m *Mock) *Iterator { return install(m, func(int) bool { return true }) }

// ForceGPU installs an iterator that hides every GPU but the one with that index. An
// index out of range hides them all. Other agents stay, as does one whose type is unknown.
func ForceGPU(m *Mock, index int) *Iterator {
	return install(m, func(other int) bool { return other == index })
}

func install(m *Mock, shows func(int) bool) *Iterator {
	it := &Iterator{api: m, shows: shows}
	it.Hook = m.On.IterateAgents.Around(func(call *IterateAgentsParams, next func() error) error {
		if own := call.Callback; own != nil {
			call.Callback = it.wrap(own)
			defer func() { call.Callback = own }()
		}
		return next()
	})
	return it
}

// wrap returns the callback for one walk.
func (it *Iterator) wrap(callback func(Agent) error) func(Agent) error {
	gpus := 0
	return func(agent Agent) error {
		seen := Seen{Agent: agent, GPUIndex: -1}
		seen.Name, _ = Get(it.api, agent, AgentName)
		if kind, err := Get(it.api, agent, AgentDevice); err == nil && kind == DeviceTypeGPU {
			seen.GPUIndex = gpus
			gpus++
		}
		it.note(seen)
		if seen.GPUIndex >= 0 && !it.shows(seen.GPUIndex) {
			return nil
		}
		return callback(agent)
	}
}

func (it *Iterator) note(seen Seen) {
	it.mu.Lock()
	defer it.mu.Unlock()
	if i := slices.IndexFunc(it.seen, func(s Seen) bool { return s.Agent == seen.Agent }); i >= 0 {
		it.seen[i] = seen
	} else {
		it.seen = append(it.seen, seen)
	}
}

// Agents returns each agent that a walk has met, hidden or not, in the order first met.
func (it *Iterator) Agents() []Seen {
	it.mu.Lock()
	defer it.mu.Unlock()
	return slices.Clone(it.seen)
}

// GPUIndex returns the number of a GPU that a walk has met.
func (it *Iterator) GPUIndex(agent Agent) (index int, isGPU bool) {
	for _, seen := range it.Agents() {
		if seen.Agent == agent {
			return seen.GPUIndex, seen.GPUIndex >= 0
		}
	}
	return -1, false
}
