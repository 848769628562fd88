package feature

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Use is a place where a kernel needs a feature.
type Use struct {
	Feature Feature
	// Kernel is the kernel's symbol.
	Kernel string
	// Stack leads from the instruction out to the kernel.
	Stack []finding.Frame
}

// Describe says that the device lacks the feature. The kernel goes by the given name.
func (u Use) Describe(kernel, device string) string {
	return fmt.Sprintf("kernel %s needs %s, which %s lacks", kernel, u.Feature, device)
}

// Uses returns one use for each kernel of a module and each of the features that it needs.
// Functions that no kernel calls do not count, as a driver drops them from its libraries.
func Uses(module *spirv.Module, features []Feature) (uses []Use) {
	for _, f := range features {
		uses = append(uses, find(module, func(v *spirv.Value) Feature { return when(f.isUsedBy(v), f) })...)
	}
	return uses
}

// need returns the feature that an instruction needs, or "" if it is none of those being looked for.
type need func(*spirv.Value) Feature

func when(needed bool, f Feature) Feature {
	if needed {
		return f
	}
	return ""
}

// find returns a use for each kernel that has a need.
func find(module *spirv.Module, n need) (uses []Use) {
	s := newSearch(n)
	for _, k := range module.Kernels {
		uses = append(uses, s.kernel(k)...)
	}
	return uses
}

// path is an instruction that uses a feature, or a call that leads to one.
type path struct {
	feature Feature
	at      *spirv.Value
	callee  *path
	// hasLine reports whether the source line of the use is known.
	hasLine bool
}

func (p *path) stack() []finding.Frame {
	if p == nil {
		return nil
	}
	// An entry point is often a wrapper without lines, which would only repeat the kernel's name.
	stack, own := p.callee.stack(), p.at.Frames()
	if len(stack) > 0 && p.at.Block.Function.Name == "" && own[0].Line == 0 {
		return stack
	}
	return append(stack, own...)
}

// search looks into each function once, however many kernels call it.
type search struct {
	need  need
	found map[*spirv.Function]*path
}

func newSearch(n need) search { return search{n, map[*spirv.Function]*path{}} }

// kernel returns a kernel's first use, if it has one.
func (s search) kernel(k *spirv.Kernel) []Use {
	found := s.in(k.Function)
	if found == nil {
		return nil
	}
	return []Use{{found.feature, k.Name, found.stack()}}
}

// in returns the function's first use that has a source line, or else its first use. An
// optimizer takes the line from an instruction that it moves or merges.
func (s search) in(f *spirv.Function) (first *path) {
	if known, ok := s.found[f]; ok {
		return known
	}
	s.found[f] = nil // This ends the search in a function that calls itself.
	defer func() { s.found[f] = first }()
	for _, block := range f.Blocks {
		for _, v := range block.Instructions {
			switch p := s.at(v); {
			case p != nil && p.hasLine:
				return p
			case first == nil:
				first = p
			}
		}
	}
	return first
}

func (s search) at(v *spirv.Value) *path {
	for _, callee := range v.Callees() {
		if inner := s.in(callee); inner != nil {
			return &path{inner.feature, v, inner, inner.hasLine}
		}
	}
	if v.Op == spirv.OpFunctionCall && len(v.Callee.Blocks) > 0 {
		return nil
	}
	if f := s.need(v); f != "" {
		return &path{feature: f, at: v, hasLine: v.Frames()[0].Line != 0}
	}
	return nil
}
