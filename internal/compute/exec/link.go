package exec

import (
	"maps"
	"slices"

	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// BuildUnlinked is [Build], but leaves missing imports for [Program.LinkWith].
func BuildUnlinked(space *memory.Space, rules lower.RuleSource, modules ...*spirv.Module) (*Program, error) {
	module, err := spirv.Link(modules...)
	if err != nil {
		return nil, err
	}
	return build(space, rules, nil, module)
}

// Unresolved returns an error that names the imports which the program's kernels need and
// lack, or nil if there are none.
func (p *Program) Unresolved() error { return p.unresolved }

// LinkWith returns a program with p's kernels, whose imports are resolved by the libraries. It
// shares the variables that kernels can write with p and with them, so all must outlive it.
func (p *Program) LinkWith(libraries ...*Program) (*Program, error) {
	var modules []*spirv.Module
	shared, all := variables{}, new(initializers)
	for _, part := range slices.Concat([]*Program{p}, libraries) {
		modules, all.parts = append(modules, part.module), append(all.parts, part.initializers)
		maps.Copy(shared, part.variables)
	}
	module, err := spirv.Link(modules...)
	if err != nil {
		return nil, err
	}
	own := *module
	own.Kernels = module.Kernels[:len(p.kernels)]
	linked, err := resolved(build(p.space, p.rules, shared, &own))
	if err == nil {
		linked.initializers, linked.book = all, p.book
	}
	return linked, err
}

// resolved fails a build that has left imports missing.
func resolved(p *Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	if p.unresolved != nil {
		p.Release()
		return nil, p.unresolved
	}
	return p, nil
}
