package exec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// maxGlobalBytes limits the total size of a program's module-scope variables.
const maxGlobalBytes = 16 << 30

// Program is a built module with its own module-scope variables. It is safe for
// concurrent use.
type Program struct {
	// Debug applies to each kernel that is compiled from now on. Only tests set it.
	Debug ir.Debug

	space     *memory.Space
	rules     lower.RuleSource
	kernels   []launch.Kernel
	addresses map[*spirv.Value]uint64
	// variables holds the block of each module-scope variable, and blocks those of them that
	// this program allocated and must free.
	variables, blocks []*memory.Block
	globals           map[string]memory.View
	log               strings.Builder
	initializers      *initializers
}

// Build links modules, sets their specialization constants, and places their
// variables in a space. An id that no module has, such as ITT's, is ignored. Each
// kernel is compiled under the rules that rules picks for it.
//
// The error is the build log of a failed build: modules that do not link, a
// constant of the wrong size, or a kernel that needs an import which is missing. A
// kernel that needs something unsupported does not fail the build. It is named in
// [Program.Log], and launching it is a finding.
func Build(space *memory.Space, rules lower.RuleSource, constants map[uint32][]byte, modules ...*spirv.Module) (*Program, error) {
	return build(space, rules, nil, constants, modules)
}

// Variant builds the modules that p was built from again, with other constants. It
// shares the variables that kernels can write with p, which must outlive it.
func (p *Program) Variant(constants map[uint32][]byte, modules ...*spirv.Module) (*Program, error) {
	variant, err := build(p.space, p.rules, p.variables, constants, modules)
	if err == nil {
		variant.initializers = p.initializers
	}
	return variant, err
}

func build(space *memory.Space, rules lower.RuleSource, shared []*memory.Block, constants map[uint32][]byte, modules []*spirv.Module) (*Program, error) {
	module, err := spirv.Link(modules...)
	if err != nil {
		return nil, err
	}
	module, err = module.Specialize(constants)
	if err != nil {
		return nil, err
	}
	p := &Program{space: space, rules: rules, addresses: map[*spirv.Value]uint64{}, globals: map[string]memory.View{}, initializers: new(initializers)}
	kernels, err := p.addKernels(module)
	if err == nil {
		err = p.addVariables(module, kernels, shared)
	}
	if err != nil {
		p.Release()
		return nil, err
	}
	for _, k := range kernels {
		if k.err != nil {
			fmt.Fprintf(&p.log, "kernel %s cannot be run: %v\n", spirv.Demangle(k.info.Name), k.err)
		}
	}
	return p, nil
}

func (p *Program) addKernels(module *spirv.Module) (kernels []*kernel, err error) {
	for _, entry := range module.Kernels {
		k := newKernel(p, entry)
		if errors.Is(k.err, spirv.ErrUnresolved) {
			err = errors.Join(err, fmt.Errorf("kernel %s: %w", spirv.Demangle(entry.Name), k.err))
		}
		if entry.IsInitializer() {
			p.initializers.kernels = append(p.initializers.kernels, k)
		}
		kernels, p.kernels = append(kernels, k), append(p.kernels, k)
	}
	return kernels, err
}

func (p *Program) addVariables(module *spirv.Module, kernels []*kernel, shared []*memory.Block) error {
	variables := slices.DeleteFunc(slices.Clone(module.Globals), func(v *spirv.Value) bool { return !lower.InMemory(v) })
	var total uint64
	for i, v := range variables {
		if i < len(shared) && v.Type.Storage == spirv.StorageClassCrossWorkgroup && shared[i].Size() == uint64(v.Type.Elem.Size) {
			p.addresses[v], p.variables = shared[i].Address(), append(p.variables, shared[i])
			continue
		}
		total += uint64(v.Type.Elem.Size)
		if total > maxGlobalBytes {
			return fmt.Errorf("the program's variables take more than the limit of %d bytes", uint64(maxGlobalBytes))
		}
		block, err := p.space.Device(uint64(v.Type.Elem.Size), lower.Owner{What: "global variable", Variable: v})
		if err != nil {
			return err
		}
		p.addresses[v], p.variables, p.blocks = block.Address(), append(p.variables, block), append(p.blocks, block)
		if name := v.HostName(); name != "" {
			p.globals[name] = block.View()
		}
	}
	for i, v := range variables {
		if i < len(shared) && p.variables[i] == shared[i] {
			continue
		}
		err := lower.Initialize(v, p.variables[i], p.addresses)
		for _, k := range kernels {
			if err != nil && k.err == nil && slices.Contains(k.variables, v) {
				k.err = fmt.Errorf("variable %s: %w", v.Name(), err)
			}
		}
	}
	return nil
}

// Kernels returns the entry points, in the order of the modules. Their names are
// those that the host asks for, which C++ compilers mangle.
func (p *Program) Kernels() []launch.Kernel { return p.kernels }

// Kernel returns the entry point of that name, or nil.
func (p *Program) Kernel(name string) launch.Kernel {
	for _, k := range p.kernels {
		if k.Info().Name == name {
			return k
		}
	}
	return nil
}

// Global returns the bytes of a device global, by its host name.
func (p *Program) Global(name string) (memory.View, bool) {
	view, ok := p.globals[name]
	return view, ok
}

// Log returns the log of the build, which is empty if there is nothing to say.
func (p *Program) Log() string { return p.log.String() }

// NeedsAssembler reports whether the program has kernels and every one of them uses inline
// assembly.
func (p *Program) NeedsAssembler() bool {
	return len(p.kernels) > 0 && !slices.ContainsFunc(p.kernels, func(k launch.Kernel) bool {
		return !errors.Is(k.(*kernel).err, spirv.ErrAssembly)
	})
}

// Release frees the program's variables, once none of its kernels will run again.
func (p *Program) Release() {
	for _, block := range p.blocks {
		p.space.Free(block)
	}
}
