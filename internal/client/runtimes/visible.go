package runtimes

import (
	"fmt"
	"strings"

	"github.com/urmock/urmock/profile"
)

// Visible returns the machine without the GPUs that are hidden from every front of a process, by
// its variables or by forceGPU, which may be nil. The Level Zero driver's variables hide them from
// UR too, as UR lies on that driver.
func Visible(machine *profile.Profile, getenv func(string) string, forceGPU *int) (*profile.Profile, error) {
	mask := getenv("ZE_AFFINITY_MASK")
	switch hierarchy := strings.ToUpper(getenv("ZE_FLAT_DEVICE_HIERARCHY")); {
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
	if forceGPU != nil {
		machine = machine.ForceGPU(*forceGPU)
	}
	return machine, nil
}
