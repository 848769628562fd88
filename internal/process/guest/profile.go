package guest

import (
	"errors"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/profile"
)

// SetProfile simulates another machine until restore is called. That reports false if the
// machine has to stay, because a SYCL runtime has since taken note of devices that only it has.
func (p *Process) SetProfile(machine *profile.Profile) (restore func() bool, err error) {
	machine, err = runtimes.Visible(machine, p.host.Getenv, p.setup.ForceGPU)
	if err != nil {
		return nil, err
	}
	sim := friend.Of(p.Mock.Sim)
	keepsDevices := sim.HasLayoutOf(machine)
	if !keepsDevices && p.sycl.HasListedDevices() {
		return nil, errors.New("the profile has another number or type of devices, and the SYCL runtime keeps those that it first saw; " +
			"run this test in a process of its own, or set URMOCK_PROFILE")
	}
	undo := sim.SetProfile(machine)
	return func() bool {
		canUndo := keepsDevices || !p.sycl.HasListedDevices()
		if canUndo {
			undo()
		}
		return canUndo
	}, nil
}
