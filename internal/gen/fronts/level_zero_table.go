package fronts

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// zeOldestVersion is the earliest version of Level Zero whose loaders are served.
const zeOldestVersion = 1<<16 | 4

// zeInC names the C function for each entry point that needs nothing of Go.
var zeInC = map[string]string{"zeDriverGetExtensionFunctionAddress": "ze_function_address"}

// ZeSlot is a place in one of the loader's tables.
type ZeSlot struct {
	spec.Function
	// Stub is the C function to put there, or "" to leave the slot as it is.
	Stub string
	// Covered is false if the stub only says that the entry point is unsupported.
	Covered bool
}

// Slots returns the slots of a table, in order.
func (z *LevelZero) Slots(table spec.Table) (slots []ZeSlot) {
	for _, name := range table.Slots {
		i := slices.IndexFunc(z.C.Functions, func(f spec.Function) bool { return f.Name == name })
		slot := ZeSlot{Function: z.C.Functions[i], Stub: z.Stub(name), Covered: true}
		switch {
		case zeInC[name] != "":
			slot.Stub = zeInC[name]
		case slot.Stub != "" && slot.Returns != "":
			slot.Stub = "returning_" + slot.Stub
		case slot.Stub != "":
		case slot.Since > zeOldestVersion && strings.HasSuffix(table.Name, "ExpProcAddrTable"):
			// Some loaders have shorter experimental tables than their version promises.
			slot.Covered = false
		default:
			slot.Stub, slot.Covered = "no_"+name, false
		}
		slots = append(slots, slot)
	}
	return slots
}
