// Package spirv reads and links SPIR-V modules of the Kernel execution model.
//
// [Parse] returns a [Module] in SSA form: ids have become pointers, and every
// constant, variable, parameter and instruction is a [Value]. A module never
// changes, so it may be shared; [Module.Specialize] and [Link] make new ones.
//
// # What a consumer may rely on
//
// Damage to the module's frame is an error of Parse. Anything wrong or
// unsupported inside a function, a constant or a type is held back until a kernel
// needs it, and is then an error of [Kernel.Reach]. In what Reach returns:
//
//   - Each instruction has at least the operands that the grammar demands, and none
//     is nil or void. Each is from module scope or from the same function.
//   - Blocks end in one terminator. Phis come first, with one value per predecessor.
//   - Operands of arithmetic, comparisons, conversions, selects, phis, calls, returns
//     and composite instructions have the kind and lanes that the result calls for.
//   - Indexes into composites, structs and shuffles are in range, and loads, stores,
//     copies, atomics and access chains are given pointers.
//   - Constants refer to themselves only through a variable.
//
// The operand types of other instructions are left to the consumer, and so is
// dominance, which real compilers' output does not always respect in its order.
//
// # Limits
//
// Addressing must be Physical64, and docs/limits.md gives the limits on size. Reading
// takes time and memory that are linear in the module's size.
package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

//go:generate go run ./gen

// The limits on input.
const (
	MaxModuleSize = 256 << 20

	maxTypeSize      = 1 << 40
	maxIDs           = 1<<22 - 1
	maxDecorations   = 256 // of one id
	maxTypeDepth     = 255
	maxConstantDepth = 1024
	maxCallDepth     = 1024
	maxInitialWords  = 1 << 24 // of all variables, as [extent] counts them
)

const (
	magic       = 0x07230203
	headerWords = 5
)

// Module is one parsed module, or several linked ones.
type Module struct {
	// Kernels are the entry points, in the order of the input.
	Kernels []*Kernel
	// Functions are all that the input declares, whether or not a kernel needs them. One that
	// cannot be run has no blocks.
	Functions []*Function
	// Globals are the module-scope variables: built-ins, local memory and constants
	// too. Linked declarations of one variable appear once.
	Globals []*Value
	// NumValues bounds [Value.Index] at module scope.
	NumValues int
	// SpecSizes gives the bytes in each specialization constant, by its SpecId.
	SpecSizes map[uint32]int

	addressable *addressable
	sources     []source
	extents     map[*Value]extent // of the constants that have operands
	faults      map[*Value]error  // why a module-scope value cannot be used

	largestWithMatrix int
}

// source is one binary with the values given to its specialization constants.
type source struct {
	words []uint32
	specs map[uint32][]byte
	// flushesSingles gives each of its kernels the mode DenormFlushToZero for 32 bits.
	flushesSingles bool
}

// HasMagic reports whether data starts as a SPIR-V module does, in either byte order.
func HasMagic(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == magic || binary.BigEndian.Uint32(data) == magic)
}

// Parse reads a module in either byte order. It keeps no reference to data.
// Specialization constants take their defaults.
func Parse(data []byte) (*Module, error) {
	switch {
	case !HasMagic(data):
		return nil, errors.New("not SPIR-V: the magic number is missing")
	case len(data) > MaxModuleSize:
		return nil, fmt.Errorf("SPIR-V module of %d bytes is over the limit of %d", len(data), MaxModuleSize)
	case len(data)%4 != 0 || len(data) < 4*headerWords:
		return nil, fmt.Errorf("SPIR-V module of %d bytes is cut short", len(data))
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	if words[0] != magic {
		for i, word := range words {
			words[i] = bits.ReverseBytes32(word)
		}
	}
	return build([]source{{words: words}})
}

// Specialize returns the module with specialization constants set, by SpecId, to
// little-endian values. An id that the module lacks is ignored. No OpSpecConstant*
// is left in any module: each reads as the OpConstant* of its value.
func (m *Module) Specialize(values map[uint32][]byte) (*Module, error) {
	changes := map[uint32][]byte{}
	for _, id := range slices.Sorted(maps.Keys(values)) {
		size, ok := m.SpecSizes[id]
		if !ok {
			continue
		}
		if len(values[id]) != size {
			return nil, fmt.Errorf("specialization constant %d has %d bytes, not %d", id, size, len(values[id]))
		}
		changes[id] = slices.Clone(values[id])
	}
	if len(changes) == 0 {
		return m, nil
	}
	sources := slices.Clone(m.sources)
	for i, s := range sources {
		sources[i].specs = map[uint32][]byte{}
		maps.Copy(sources[i].specs, s.specs)
		maps.Copy(sources[i].specs, changes)
	}
	return build(sources)
}

// AsksToFlushDenormals reports whether some build options call for [Module.FlushingDenormals].
// Compilers leave no trace of that option in SPIR-V.
func AsksToFlushDenormals(options string) bool {
	words := strings.Fields(options)
	return slices.Contains(words, "-cl-denorms-are-zero") || slices.Contains(words, "-ze-denorms-are-zero")
}

// FlushingDenormals returns the module as if each kernel had the execution mode
// DenormFlushToZero for single precision.
func (m *Module) FlushingDenormals() (*Module, error) {
	sources := slices.Clone(m.sources)
	for i := range sources {
		sources[i].flushesSingles = true
	}
	return build(sources)
}

// Link joins modules, each with its own specialization. Imports become the
// definitions that they name, and the first of several LinkOnceODR definitions or
// equally named kernels stands for all. A symbol exported twice is an error; one
// that is missing is left for [Kernel.Reach] or a later Link.
func Link(modules ...*Module) (*Module, error) {
	if len(modules) == 1 {
		return modules[0], nil
	}
	var sources []source
	for _, m := range modules {
		sources = append(sources, m.sources...)
	}
	return build(sources)
}

// Kernel returns the entry point of that name, or nil.
func (m *Module) Kernel(name string) *Kernel {
	for _, k := range m.Kernels {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Only returns the module with k as its one entry point, so that no other is built.
// Linking or specializing the result brings the others back.
func (m *Module) Only(k *Kernel) *Module {
	only := *m
	only.Kernels = []*Kernel{k}
	return &only
}

func build(sources []source) (*Module, error) {
	m := &Module{sources: sources, SpecSizes: map[uint32]int{}, faults: map[*Value]error{}, extents: map[*Value]extent{}}
	readers := make([]*reader, len(sources))
	for i, s := range sources {
		readers[i] = &reader{unit: &unit{words: s.words}, module: m, specs: s.specs, flushesSingles: s.flushesSingles}
		if err := readers[i].scan(); err != nil {
			return nil, fmt.Errorf("invalid SPIR-V: %w", err)
		}
	}
	if err := resolveSymbols(readers); err != nil {
		return nil, err
	}
	// Each step finishes for all units before the next, which may refer to any of them.
	for _, r := range readers {
		r.readDeclarations()
	}
	for _, r := range readers {
		r.verifyDeclarations()
		r.readBodies()
	}
	resolveIndirectCalls(m, readers)
	if err := m.checkInitialValues(); err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, r := range readers {
		if err := r.readKernels(named); err != nil {
			return nil, fmt.Errorf("invalid SPIR-V: %w", err)
		}
	}
	return m, nil
}

func nameOr(name, enumeration string, value uint32) string {
	if name == "" {
		return fmt.Sprintf("%s(%d)", enumeration, value)
	}
	return name
}
