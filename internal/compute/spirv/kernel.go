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
	// MaxLocalSize is the largest work-group that it allows, or zero.
	MaxLocalSize [3]int
	// ArgTypes are the parameters' types as OpenCL C spells them, such as "uint*".
	// They are nil unless the compiler was asked to keep them.
	ArgTypes []string
	Language Language

	flushes       []int    // the float widths whose denormals are flushed to zero
	argQualifiers []string // such as "restrict const"
	// modes holds the operands of every execution mode, at least as many as the grammar demands.
	modes  map[ExecutionMode][]uint32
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
	// SYCL has group functions that order memory.
	SYCL
)

// languageOf decodes the operands of an OpSource.
func languageOf(operands []uint32) Language {
	// OpenCL's specification encodes version 2.0 as 0x20000, and llvm-spirv as 200000. In both
	// encodings, 1.x is below 0x20000.
	const openCLC, version20 = 3, 0x20000
	// DPC++ labels SYCL as OpenCL C++ 1.0, which no other compiler in use emits.
	const openCLCPP, version10, sycl = 4, 100000, 7
	switch {
	case len(operands) < 2:
		return OtherLanguage
	case operands[0] == sycl, operands[0] == openCLCPP && operands[1] == version10:
		return SYCL
	case operands[0] != openCLC:
		return OtherLanguage
	case operands[1] < version20:
		return OpenCLC1
	}
	return OpenCLC2
}

// FlushesDenormals reports whether the kernel treats denormal floats of the given width as
// zero.
func (k *Kernel) FlushesDenormals(bits int) bool { return slices.Contains(k.flushes, bits) }

// IsInitializer reports whether the kernel must run before any other of its module.
func (k *Kernel) IsInitializer() bool {
	_, initializer := k.modes[ExecutionModeInitializer]
	return initializer && len(k.Function.Params) == 0
}

// HasOpaqueParams reports whether the type of some parameter is not supported, so that its size is unknown.
func (k *Kernel) HasOpaqueParams() bool {
	return slices.ContainsFunc(k.Function.Params, func(param *Value) bool {
		t := param.Type
		return t.Kind == KindOpaque || t.Kind == KindPointer && t.Storage == StorageClassFunction && t.Elem.Kind == KindOpaque
	})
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
	if k.argQualifiers != nil {
		qualifiers = strings.TrimSpace(qualifiers + " " + k.argQualifiers[i])
	}
	if k.ArgTypes != nil {
		typeName = k.ArgTypes[i]
	}
	return typeName, qualifiers
}

// readKernels adds the entry points whose names are not yet in named.
func (r *reader) readKernels(named map[string]bool) error {
	modes, flushes := r.readModes()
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
		k := &Kernel{Name: name, Function: r.functions[e.slot], modes: modes[operands[1]], Language: r.language, module: r.module}
		k.flushes = flushes[operands[1]]
		if r.flushesSingles {
			k.flushes = append(k.flushes, 32)
		}
		if types := argTypes[name]; len(types) == len(k.Function.Params) {
			k.ArgTypes = types
		}
		if qualifiers := argQualifiers[name]; len(qualifiers) == len(k.Function.Params) {
			k.argQualifiers = qualifiers
		}
		if r.isExplicitSIMD(operands[1]) {
			// An ESIMD kernel's sub-group size of 1 means that it has no sub-groups. It is not
			// a size that the device must support.
			delete(k.modes, ExecutionModeSubgroupSize)
		}
		if err := r.readSizes(k); err != nil {
			return fmt.Errorf("kernel %s: %w", name, err)
		}
		named[name], r.module.Kernels = true, append(r.module.Kernels, k)
	}
	return nil
}

// readModes returns the execution modes of each entry point, by its id. DenormFlushToZero
// appears once for each width, so the widths are returned separately.
func (r *reader) readModes() (modes map[uint32]map[ExecutionMode][]uint32, flushes map[uint32][]int) {
	modes, flushes = map[uint32]map[ExecutionMode][]uint32{}, map[uint32][]int{}
	for _, at := range r.modes {
		_, operands := r.instruction(at)
		if modes[operands[0]] == nil {
			modes[operands[0]] = map[ExecutionMode][]uint32{}
		}
		modes[operands[0]][ExecutionMode(operands[1])] = operands[2:]
		if ExecutionMode(operands[1]) == ExecutionModeDenormFlushToZero {
			flushes[operands[0]] = append(flushes[operands[0]], int(operands[2]))
		}
	}
	return modes, flushes
}

// readArgLists decodes the strings that llvm-spirv writes as prefix + "KERNEL.ITEM,ITEM,". It
// returns the items by kernel.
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
	if size, ok := k.modes[ExecutionModeSubgroupSize]; ok {
		k.SubgroupSize = int(size[0])
	}
	if size, ok := k.modes[ExecutionModeLocalSize]; ok {
		k.LocalSize = [3]int{int(size[0]), int(size[1]), int(size[2])}
	}
	if size, ok := k.modes[ExecutionModeMaxWorkgroupSizeINTEL]; ok {
		k.MaxLocalSize = [3]int{int(size[0]), int(size[1]), int(size[2])}
	}
	if ids, ok := k.modes[ExecutionModeLocalSizeId]; ok {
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
