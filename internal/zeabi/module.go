package zeabi

import (
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/ur"
)

// moduleDesc is ze_module_desc_t.
type moduleDesc struct {
	Format                                ze.ModuleFormat
	InputSize                             int
	PInputModule, PBuildFlags, PConstants uintptr
}

// moduleConstants is ze_module_constants_t.
type moduleConstants struct {
	NumConstants                  uint32
	PConstantIDs, PConstantValues uintptr
}

// valuesFor returns the constants. C does not say how long each is, so the module must.
// One that it lacks gets a byte, and is then refused along with a module that is not valid.
func (m *moduleConstants) valuesFor(input []byte) (constants []ur.SpecializationConstantInfo) {
	var sizes map[uint32]int
	if module, err := spirv.Parse(input); err == nil {
		sizes = module.SpecSizes
	}
	ids, values := cabi.Slice[uint32](m.PConstantIDs, int(m.NumConstants)), cabi.Slice[uintptr](m.PConstantValues, int(m.NumConstants))
	for i := range min(len(ids), len(values)) {
		constants = append(constants, ur.SpecializationConstantInfo{ID: ids[i], Value: cabi.Slice[byte](values[i], max(sizes[ids[i]], 1))})
	}
	return constants
}
