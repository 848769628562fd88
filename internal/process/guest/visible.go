package guest

import (
	"fmt"
	"strings"

	"github.com/urmock/urmock/profile"
)

// visible returns the machine without the GPUs that are hidden from every front. The
// Level Zero driver's variables hide them from UR too, as UR lies on that driver.
func (p *Process) visible(machine *profile.Profile) (*profile.Profile, error) {
	mask := p.host.Getenv("ZE_AFFINITY_MASK")
	switch hierarchy := strings.ToUpper(p.host.Getenv("ZE_FLAT_DEVICE_HIERARCHY")); {
	case hierarchy == "COMBINED" && mask == "":
		machine = machine.Combine()
	case hierarchy == "COMBINED", hierarchy == "FLAT":
		// A mask counts tiles in both.
		machine = machine.Flatten()
	}
	machine, err := machine.AffinityMask(mask)
	if err != nil {
		return nil, fmt.Errorf("ZE_AFFINITY_MASK: %w", err)
	}
	if p.setup.ForceGPU != nil {
		machine = machine.ForceGPU(*p.setup.ForceGPU)
	}
	return machine, nil
}
