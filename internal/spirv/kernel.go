package spirv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kernel is an entry point.
type Kernel struct {
	// Name is the name that the host asks for, which C++ compilers mangle.
	Name     string
	Function *Function
	// LocalSize is the required work-group size and SubgroupSize the required
	// sub-group size. They are zero if the kernel requires none.
	LocalSize    [3]int
	SubgroupSize int
	// Modes holds the operands of every execution mode, at least as many as the grammar demands.
	Modes map[ExecutionMode][]uint32
	// ArgTypes are the parameters' types as OpenCL C spells them, such as "uint*".
	// They are nil unless the compiler was asked to keep them.
	ArgTypes []string
	// ArgQualifiers are likewise the qualifiers of their types, such as "restrict const".
	ArgQualifiers []string
	Language      Language

	module *Module
}

// Language is what a kernel was written in, where that changes the rules.
type Language uint8

// The languages.
const (
	OtherLanguage Language = iota
	// OpenCLC1 is OpenCL C 1.x, whose atomics cannot state an order.
	OpenCLC1
	// OpenCLC2 is OpenCL C 2.0 or later, whose work-groups may differ in size.
	OpenCLC2
)

// languageOf decodes the operands of an OpSource.
func languageOf(operands []uint32) Language {
	// OpenCL asks for 2.0 as 0x20000, and llvm-spirv writes 200000. Both ways, 1.x is less.
	const openCLC, version20 = 3, 0x20000
	switch {
	case len(operands) < 2 || operands[0] != openCLC:
		return OtherLanguage
	case operands[1] < version20:
		return OpenCLC1
	}
	return OpenCLC2
}

// ParamName returns what the source calls a parameter, or "". An entry point is often
// a wrapper without names, which hands its parameters to the function that has them.
func (k *Kernel) ParamName(i int) string {
	param := k.Function.Params[i]
	if name := param.Name(); name != "" || param.Block == nil {
		return name
	}
	for _, v := range param.Block.Instructions {
		if j := slices.Index(v.Args, param); j >= 0 && v.Op == OpFunctionCall && j < len(v.Callee.Params) {
			return v.Callee.Params[j].Name()
		}
	}
	return ""
}

// Declaration returns a parameter's type and all its qualifiers, as OpenCL C spells
// them. The type is empty unless the compiler kept it.
func (k *Kernel) Declaration(i int) (typeName, qualifiers string) {
	switch t := k.Function.Params[i].Type; {
	case t.Kind == KindImage && t.Image.Access == AccessQualifierReadOnly:
		qualifiers = "read_only"
	case t.Kind == KindImage && t.Image.Access == AccessQualifierWriteOnly:
		qualifiers = "write_only"
	case t.Kind == KindImage:
		qualifiers = "read_write"
	case t.Kind == KindPointer && t.Storage == StorageClassUniformConstant:
		qualifiers = "constant"
	}
	if k.ArgQualifiers != nil {
		qualifiers = strings.TrimSpace(qualifiers + " " + k.ArgQualifiers[i])
	}
	if k.ArgTypes != nil {
		typeName = k.ArgTypes[i]
	}
	return typeName, qualifiers
}

// readKernels adds the entry points whose names are not among those named.
func (r *reader) readKernels(named map[string]bool) error {
	modes := r.readModes()
	argTypes, argQualifiers := r.readArgLists("kernel_arg_type."), r.readArgLists("kernel_arg_type_qual.")
	for _, at := range r.entryPoints {
		_, operands := r.instruction(at)
		name := literalString(operands[2:])
		if ExecutionModel(operands[0]) != ExecutionModelKernel || named[name] {
			continue
		}
		e := r.entity(operands[1])
		if e.class != classFunction {
			return fmt.Errorf("kernel %s: %w", name, r.notA("function", operands[1]))
		}
		k := &Kernel{Name: name, Function: r.functions[e.slot], Modes: modes[operands[1]], Language: r.language, module: r.module}
		if types := argTypes[name]; len(types) == len(k.Function.Params) {
			k.ArgTypes = types
		}
		if qualifiers := argQualifiers[name]; len(qualifiers) == len(k.Function.Params) {
			k.ArgQualifiers = qualifiers
		}
		if err := r.readSizes(k); err != nil {
			return fmt.Errorf("kernel %s: %w", name, err)
		}
		named[name], r.module.Kernels = true, append(r.module.Kernels, k)
	}
	return nil
}

func (r *reader) readModes() map[uint32]map[ExecutionMode][]uint32 {
	modes := map[uint32]map[ExecutionMode][]uint32{}
	for _, at := range r.modes {
		_, operands := r.instruction(at)
		if modes[operands[0]] == nil {
			modes[operands[0]] = map[ExecutionMode][]uint32{}
		}
		modes[operands[0]][ExecutionMode(operands[1])] = operands[2:]
	}
	return modes
}

// readArgLists decodes llvm-spirv's strings of a prefix and "KERNEL.ITEM,ITEM,".
func (r *reader) readArgLists(prefix string) map[string][]string {
	types := map[string][]string{}
	for _, at := range r.argTypes {
		_, operands := r.instruction(at)
		if text, ok := strings.CutPrefix(r.text(operands[0]), prefix); ok {
			kernel, list, _ := strings.Cut(text, ".")
			types[kernel] = strings.Split(strings.TrimSuffix(list, ","), ",")
		}
	}
	return types
}

func (r *reader) readSizes(k *Kernel) error {
	if size, ok := k.Modes[ExecutionModeSubgroupSize]; ok {
		k.SubgroupSize = int(size[0])
	}
	if size, ok := k.Modes[ExecutionModeLocalSize]; ok {
		k.LocalSize = [3]int{int(size[0]), int(size[1]), int(size[2])}
	}
	if ids, ok := k.Modes[ExecutionModeLocalSizeId]; ok {
		for axis := range k.LocalSize {
			v, err := r.valueOf(ids[axis])
			if err != nil {
				return err
			}
			size, ok := r.constant(v)
			if !ok {
				return errors.New("the work-group size is not a plain constant")
			}
			k.LocalSize[axis] = int(uint32(size))
		}
	}
	return nil
}

// Needs is everything that a kernel can reach.
type Needs struct {
	// Functions have callees ahead of their callers, so the kernel's own comes last.
	Functions []*Function
	// Values are those at module scope. A constant follows its operands, but a variable
	// may come ahead of its initializer, which can hold its address.
	Values []*Value
}

// Reach returns what the kernel needs, or the first reason why it cannot be run:
// an unresolved import, recursion, or something invalid or unsupported.
//
// A function for which provided returns true is the caller's to implement: it is
// neither looked into nor listed. Provided may be nil.
func (k *Kernel) Reach(provided func(*Function) bool) (*Needs, error) {
	w := walk{module: k.module, provided: provided, done: map[*Function]bool{}, seen: make([]bool, k.module.NumValues)}
	if err := w.function(k.Function, 0); err != nil {
		return nil, err
	}
	for i := 0; i < len(w.Values); i++ { //nolint:intrange // initializers add to the list as it is read
		if v := w.Values[i]; v.Op == OpVariable {
			if err := w.values(v.Args, 0); err != nil {
				return nil, fmt.Errorf("variable %s: %w", v.Name(), err)
			}
		}
	}
	return &w.Needs, nil
}

// maxReachDepth bounds the nesting of calls and of constant expressions.
const maxReachDepth = 1024

// ErrUnresolved is in the error of [Kernel.Reach] for an import that is missing.
var ErrUnresolved = errors.New("is imported, but no module defines it")

// ErrAssembly is in the error of [Kernel.Reach] for a kernel with inline assembly.
var ErrAssembly = errors.New("inline assembly is not supported")

var errTooDeep = fmt.Errorf("calls or constants nest deeper than the limit of %d", maxReachDepth)

type walk struct {
	Needs
	module   *Module
	provided func(*Function) bool
	done     map[*Function]bool // false while the function's callees are walked
	seen     []bool
}

func (w *walk) function(f *Function, depth int) error {
	done, started := w.done[f]
	switch {
	case done:
		return nil
	case started:
		return fmt.Errorf("function %s is recursive, which kernels may not be", Demangle(f.Name))
	case depth > maxReachDepth:
		return errTooDeep
	case f.err != nil:
		return fmt.Errorf("function %s: %w", Demangle(f.Name), f.err)
	case len(f.Blocks) == 0:
		return fmt.Errorf("function %s %w", Demangle(f.Name), ErrUnresolved)
	}
	w.done[f] = false
	for _, block := range f.Blocks {
		for _, v := range block.Instructions {
			if err := w.values(v.Args, 0); err != nil {
				return fmt.Errorf("function %s: %w", Demangle(f.Name), err)
			}
			if v.Callee == nil || w.provided != nil && w.provided(v.Callee) {
				continue
			}
			if err := w.function(v.Callee, depth+1); err != nil {
				return err
			}
		}
	}
	w.done[f], w.Functions = true, append(w.Functions, f)
	return nil
}

func (w *walk) values(values []*Value, depth int) error {
	if depth > maxReachDepth {
		return errTooDeep
	}
	for _, v := range values {
		if v.Block != nil || w.seen[v.Index] {
			continue
		}
		if err := w.module.faults[v]; err != nil {
			return err
		}
		if w.seen[v.Index] = true; v.Op != OpVariable {
			if err := w.values(v.Args, depth+1); err != nil {
				return err
			}
		}
		w.Values = append(w.Values, v)
	}
	return nil
}
