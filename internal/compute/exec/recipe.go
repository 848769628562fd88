package exec

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Recipe is what it takes to build one kernel again, as it is now, in a copy of its space.
type Recipe struct {
	Module *spirv.Module
	Kernel string
	// Initializers name the kernels that have yet to run ahead of the first launch.
	Initializers []string
	// Variables has the addresses of those that the kernels use, by their index in the module's Globals.
	Variables map[int]uint64
}

// RecipeOf returns a kernel's recipe. It reports false if the kernel is not from SPIR-V. No kernel of
// its program may be running.
func RecipeOf(of launch.Kernel) (Recipe, bool) {
	k, ok := of.(*kernel)
	if !ok {
		return Recipe{}, false
	}
	p := k.program
	r := Recipe{Module: p.module, Kernel: k.info.Name, Initializers: p.initializers.pending(), Variables: map[int]uint64{}}
	for i, v := range p.module.Globals {
		if lower.InMemory(v) && (len(r.Initializers) > 0 || slices.Contains(k.variables, v)) {
			r.Variables[i] = p.addresses[v]
		}
	}
	return r, true
}

// pending returns the names of the initializers that have yet to run.
func (in *initializers) pending() (names []string) {
	for _, part := range in.parts {
		names = append(names, part.pending()...)
	}
	for _, k := range in.kernels {
		if !in.ran {
			names = append(names, k.info.Name)
		}
	}
	return names
}

// Build makes a program whose first kernel is the recipe's. Its variables are the blocks that
// the space has at their addresses, with the values that those hold.
func (r Recipe) Build(space *memory.Space, rules lower.RuleSource) (*Program, error) {
	module := *r.Module
	module.Kernels = nil
	for _, name := range slices.Concat([]string{r.Kernel}, r.Initializers) {
		entry := r.Module.Kernel(name)
		if entry == nil {
			return nil, fmt.Errorf("the module has no kernel %q", name)
		}
		if !slices.Contains(module.Kernels, entry) {
			module.Kernels = append(module.Kernels, entry)
		}
	}
	placed := variables{}
	for i, v := range module.Globals {
		address, isPlaced := r.Variables[i]
		if !isPlaced || !lower.InMemory(v) {
			continue
		}
		block := space.Find(address)
		if block == nil || block.Kind() != memory.Device || block.Address() != address || block.Size() != uint64(v.Type.Elem.Size) {
			return nil, fmt.Errorf("no block at %#x fits variable %q", address, v.Name())
		}
		placed[v.Origin()] = block
	}
	return build(space, rules, placed, &module)
}
