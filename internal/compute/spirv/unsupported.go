package spirv

import (
	"errors"
	"fmt"
	"strings"
)

// ErrUnresolved is in the error of [Kernel.Reach] for an import that the program
// should have defined.
var ErrUnresolved = errors.New("is imported, but no module defines it")

// ErrAssembly is in the error of [Kernel.Reach] for a kernel with inline assembly.
var ErrAssembly = errors.New("inline assembly is not supported")

var (
	errBuiltIn      = errors.New("is a built-in that is not supported")
	errExplicitSIMD = errors.New("explicit SIMD (ESIMD, the capability VectorComputeINTEL) is not supported")
)

// whyMissing returns what is wrong with an import that no module defines. SPIR-V does
// not say whether the program or the driver is to supply it, so the naming rules of the
// source language decide: a driver's names are the reserved ones, those with Intel's
// prefix and, in OpenCL C, the overloaded ones.
func whyMissing(symbol string, language Language) error {
	name := Demangle(symbol)
	overloaded := name != symbol && (language == OpenCLC1 || language == OpenCLC2)
	if overloaded || strings.HasPrefix(name, "__") || strings.HasPrefix(name, "intel_") {
		return errBuiltIn
	}
	return ErrUnresolved
}

// checkModes refuses the execution modes that would change a kernel's results.
func (k *Kernel) checkModes() error {
	for _, mode := range []ExecutionMode{
		ExecutionModeRoundingModeRTZ, ExecutionModeRoundingModeRTPINTEL, ExecutionModeRoundingModeRTNINTEL,
		ExecutionModeFloatingPointModeALTINTEL, ExecutionModeSharedLocalMemorySizeINTEL, ExecutionModeNamedBarrierCountINTEL,
	} {
		if _, asked := k.modes[mode]; asked {
			return fmt.Errorf("the execution mode %s is not supported", mode)
		}
	}
	return nil
}

func (r *reader) isExplicitSIMD(function uint32) bool {
	_, decorated := r.decoration(function, DecorationVectorComputeFunctionINTEL)
	return decorated
}

// checkDecorations refuses the decorations that would change a function's results.
func (r *reader) checkDecorations(function uint32) error {
	if r.isExplicitSIMD(function) {
		return errExplicitSIMD
	}
	// Each takes a width and a mode, of which 0 is IEEE 754's default.
	for _, kind := range []Decoration{
		DecorationFunctionRoundingModeINTEL, DecorationFunctionDenormModeINTEL, DecorationFunctionFloatingPointModeINTEL,
	} {
		for operands := range r.decorations(function, kind) {
			if operands[1] != 0 {
				return fmt.Errorf("the decoration %s is not supported", kind)
			}
		}
	}
	return nil
}

// unknownOpcode describes an instruction that is outside the grammar, and so has no name here.
func (r *reader) unknownOpcode(op Op) error {
	const maxListed = 16
	var names []string
	for _, at := range r.extensions[:min(len(r.extensions), maxListed)] {
		_, operands := r.instruction(at)
		names = append(names, fmt.Sprintf("%.64q", literalString(operands)))
	}
	if len(names) == 0 {
		return fmt.Errorf("opcode %d is not supported", op)
	}
	return fmt.Errorf("opcode %d is not supported; the module uses the extensions %s", op, strings.Join(names, ", "))
}
