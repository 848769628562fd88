package exec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/tally"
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
	module    *spirv.Module
	kernels   []launch.Kernel
	addresses map[*spirv.Value]uint64
	// variables are those that kernels can write, and that programs made from this one share.
	variables variables
	// blocks are those that this program allocated and must free.
	blocks       []*memory.Block
	unresolved   error
	globals      map[string]memory.View
	log          strings.Builder
	initializers *initializers
	book         *tally.Book // nil unless launches are counted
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
	module, err := linkAndSpecialize(constants, modules)
	if err != nil {
		return nil, err
	}
	return resolved(build(space, rules, nil, module))
}

// Variant builds the modules that p was built from again, with other constants. It
// shares the variables that kernels can write with p, which must outlive it.
func (p *Program) Variant(constants map[uint32][]byte) (*Program, error) {
	module, err := p.module.Specialize(constants)
	if err != nil {
		return nil, err
	}
	variant, err := build(p.space, p.rules, p.variables, module)
	if err == nil {
		variant.initializers, variant.book = p.initializers, p.book
	}
	return variant, err
}

func linkAndSpecialize(constants map[uint32][]byte, modules []*spirv.Module) (*spirv.Module, error) {
	module, err := spirv.Link(modules...)
	if err != nil {
		return nil, err
	}
	return module.Specialize(constants)
}

// variables holds the blocks of module-scope variables.
type variables map[spirv.Origin]*memory.Block

// build makes a program that has blocks of its own for the variables that are not in shared.
func build(space *memory.Space, rules lower.RuleSource, shared variables, module *spirv.Module) (*Program, error) {
	p := &Program{
		space: space, rules: rules, module: module, addresses: map[*spirv.Value]uint64{},
		variables: variables{}, globals: map[string]memory.View{}, initializers: new(initializers),
	}
	kernels := p.addKernels()
	if err := p.addVariables(kernels, shared); err != nil {
		p.Release()
		return nil, err
	}
	for _, k := range kernels {
		if k.err != nil {
			fmt.Fprintf(&p.log, "kernel %s cannot be run: %v\n", kernelname.Short(k.info.Name), k.err)
		}
	}
	return p, nil
}

func (p *Program) addKernels() (kernels []*kernel) {
	for _, entry := range p.module.Kernels {
		k := newKernel(p, entry)
		if errors.Is(k.err, spirv.ErrUnresolved) {
			p.unresolved = errors.Join(p.unresolved, fmt.Errorf("kernel %s: %w", kernelname.Short(entry.Name), k.err))
		}
		if entry.IsInitializer() {
			p.initializers.kernels = append(p.initializers.kernels, k)
		}
		kernels, p.kernels = append(kernels, k), append(p.kernels, k)
	}
	return kernels
}

func (p *Program) addVariables(kernels []*kernel, shared variables) error {
	own, err := p.placeVariables(shared)
	if err != nil {
		return err
	}
	for i, v := range own {
		err := lower.Initialize(v, p.blocks[i], p.addresses)
		if err == nil && v.Type.Storage == spirv.StorageClassCrossWorkgroup {
			p.variables[v.Origin()] = p.blocks[i]
		}
		for _, k := range kernels {
			if err != nil && k.err == nil && slices.Contains(k.variables, v) {
				k.err = fmt.Errorf("variable %s: %w", v.Name(), err)
			}
		}
	}
	return nil
}

// placeVariables gives each variable an address. It returns those that got one of p.blocks, in
// the same order.
func (p *Program) placeVariables(shared variables) (own []*spirv.Value, err error) {
	var total uint64
	for _, v := range p.module.Globals {
		if !lower.InMemory(v) {
			continue
		}
		block, size := shared[v.Origin()], uint64(v.Type.Elem.Size)
		if block != nil && block.Size() == size {
			p.variables[v.Origin()] = block
		} else {
			total += size
			if total > maxGlobalBytes {
				return nil, fmt.Errorf("the program's variables take more than the limit of %d bytes", uint64(maxGlobalBytes))
			}
			block, err = p.space.Device(size, lower.Owner{What: "global variable", Variable: v})
			if err != nil {
				return nil, err
			}
			own, p.blocks = append(own, v), append(p.blocks, block)
		}
		p.addresses[v] = block.Address()
		if name := v.HostName(); name != "" {
			p.globals[name] = block.View()
		}
	}
	return own, nil
}

// Kernels returns the entry points, in the order of the modules. Their names are
// those that the host asks for, which C++ compilers mangle.
func (p *Program) Kernels() []launch.Kernel { return p.kernels }

// Module returns the linked code.
func (p *Program) Module() *spirv.Module { return p.module }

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
