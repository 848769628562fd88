// Package symbols turns addresses in native programs and libraries into functions
// and source lines, from their ELF symbols and DWARF.
package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"debug/gosym"
	"slices"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"github.com/urmock/urmock/finding"
)

// Resolver reads each module once. The zero value is ready to use, and safe for
// concurrent use.
type Resolver struct {
	mu      sync.Mutex
	modules map[string]*module
}

// Resolve returns the source frames at a frame's module and address, innermost
// first: more than one where calls were inlined. What the module does not tell,
// as when it is stripped or gone, stays unknown.
func (r *Resolver) Resolve(at finding.Frame) []finding.Frame {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.module(at.Module)
	if m.resolved[at.Address] == nil {
		m.resolved[at.Address] = m.resolve(at)
	}
	return m.resolved[at.Address]
}

// Start returns the address of the function that holds a frame, or zero if it has no symbol.
func (r *Resolver) Start(at finding.Frame) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.module(at.Module).symbolAt(at.Address).Value
}

func (r *Resolver) module(path string) *module {
	if r.modules == nil {
		r.modules = map[string]*module{}
	}
	if r.modules[path] == nil {
		r.modules[path] = load(path)
	}
	return r.modules[path]
}

type module struct {
	// functions are sorted by address.
	functions []elf.Symbol
	// debug is nil if the module was built without -g.
	debug *dwarf.Data
	units map[dwarf.Offset]*unit
	// goLines is nil unless the module is written in Go.
	goLines  *gosym.Table
	resolved map[uint64][]finding.Frame
}

func load(path string) *module {
	m := &module{units: map[dwarf.Offset]*unit{}, resolved: map[uint64][]finding.Frame{}}
	file, err := elf.Open(path)
	if err != nil {
		return m
	}
	defer file.Close() //nolint:errcheck // It is only read.

	// Each of the three may be missing.
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	m.debug, _ = file.DWARF()
	m.goLines = readGoLines(file)
	m.functions = slices.DeleteFunc(append(static, dynamic...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0
	})
	slices.SortStableFunc(m.functions, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	return m
}

func (m *module) resolve(at finding.Frame) []finding.Frame {
	frames := m.sourceFrames(at)
	if len(frames) == 0 && m.goLines != nil {
		if file, line, function := m.goLines.PCToLine(at.Address); function != nil {
			at.Function, at.File, at.Line = function.Name, file, line
			return []finding.Frame{at}
		}
	}
	if len(frames) == 0 {
		frames = []finding.Frame{at}
	}
	// The symbol has the namespace, which DWARF leaves out for local functions.
	if symbol := m.symbolAt(at.Address).Name; symbol != "" {
		frames[len(frames)-1].Function = Demangle(symbol)
	}
	return frames
}

func (m *module) symbolAt(address uint64) elf.Symbol {
	after, _ := slices.BinarySearchFunc(m.functions, address+1, func(s elf.Symbol, a uint64) int { return cmp.Compare(s.Value, a) })
	if after == 0 || address-m.functions[after-1].Value >= m.functions[after-1].Size {
		return elf.Symbol{}
	}
	return m.functions[after-1]
}

// Demangle returns a C++ function's name without its parameters and template arguments.
func Demangle(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoEnclosingParams, demangle.NoClones)
}
