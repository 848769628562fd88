package hsa_test

import (
	"fmt"

	"github.com/urmock/urmock/fronts/hsa"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/urmock"
)

func ExampleForceGPU() {
	h := hsa.New(urmock.Open(urmock.WithProfile(profile.Multi())))
	iterator := hsa.ForceGPU(h, 1)

	fmt.Println(h.Init())
	err := h.IterateAgents(func(agent hsa.Agent) error {
		name, err := hsa.Get(h, agent, hsa.AgentName)
		if index, isGPU := iterator.GPUIndex(agent); isGPU {
			name += fmt.Sprint(", number ", index)
		}
		fmt.Println(name)
		return err
	})
	fmt.Println(len(iterator.Agents()), "agents were met:", err)
	// Output:
	// <nil>
	// urmock CPU
	// urmock GPU 1, number 1
	// 3 agents were met: <nil>
}
