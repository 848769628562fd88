package spirv

import (
	"fmt"
	"slices"
)

// kinds is a set of [Kind].
type kinds uint16

const (
	bools    kinds = 1 << KindBool
	ints     kinds = 1 << KindInt
	floats   kinds = 1 << KindFloat
	pointers kinds = 1 << KindPointer
	matrices kinds = 1 << KindMatrix
)

func (k kinds) has(t *Type) bool { return k&(1<<t.Kind) != 0 }

// verify checks the types that a consumer relies on to index v's operands.
func verify(v *Value) error {
	if v.Type.err != nil {
		return v.Type.err
	}
	for _, arg := range v.Args {
		if err := arg.Type.storable(); err != nil {
			return err
		}
	}
	if v.Op == OpVariable && v.Type.Kind == KindPointer {
		if err := v.Type.Elem.storable(); err != nil {
			return err
		}
	}
	if wellTyped(v) {
		return nil
	}
	if v.Op >= OpAccessChain && v.Op <= OpInBoundsPtrAccessChain && len(v.Args) > 0 {
		if t := v.Args[0].Type; t.Kind == KindPointer && t.Elem.err != nil {
			return t.Elem.err
		}
	}
	return fmt.Errorf("%s has operands that do not suit it or its result, %s", v.Op, v.Type)
}

func wellTyped(v *Value) bool {
	if result, operands := componentwise(v.Op); result != 0 {
		return result.has(v.Type.Scalar()) && all(v.Args, func(t *Type) bool {
			return operands.has(t.Scalar()) && t.Components() == v.Type.Components()
		})
	}
	switch v.Op {
	case OpConstant:
		return (ints | floats).has(v.Type) && 32*len(v.Literals) >= v.Type.Bits
	case OpConstantTrue, OpConstantFalse:
		return bools.has(v.Type)
	case OpPhi, OpCopyObject:
		return all(v.Args, v.Type.like)
	case OpSelect:
		condition := v.Args[0].Type
		return all(v.Args[1:], v.Type.like) && bools.has(condition.Scalar()) &&
			(condition.Kind == KindBool || condition.Len == v.Type.Components())
	case OpBitcast:
		from, to := v.Args[0].Type, v.Type
		return from.Scalar().Bits*from.Components() == to.Scalar().Bits*to.Components() && to.Scalar().Bits > 0
	case OpBranchConditional:
		return bools.has(v.Args[0].Type)
	case OpSwitch:
		return ints.has(v.Args[0].Type)
	case OpReturn:
		return v.Block.Function.Result.Kind == KindVoid
	case OpReturnValue:
		return all(v.Args, v.Block.Function.Result.like)
	case OpFunctionCall:
		return v.Callee.takes(v.Args, v.Type)
	case OpFunctionPointerCallINTEL:
		return len(v.Args) > 0 && pointers.has(v.Args[0].Type)
	case OpConstantFunctionPointerINTEL:
		return pointers.has(v.Type)
	}
	return memoryWellTyped(v) && compositeWellTyped(v) && matrixWellTyped(v)
}

func all(values []*Value, ok func(*Type) bool) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool { return !ok(v.Type) })
}

// componentwise returns the kinds of scalar that op produces and consumes, or zeros if op does
// not work component by component.
func componentwise(op Op) (result, operands kinds) {
	switch op {
	case OpConvertFToU, OpConvertFToS:
		return ints, floats
	case OpConvertSToF, OpConvertUToF:
		return floats, ints | bools
	case OpConvertPtrToU:
		return ints, pointers
	case OpConvertUToPtr:
		return pointers, ints
	case OpPtrCastToGeneric, OpGenericCastToPtr, OpGenericCastToPtrExplicit:
		return pointers, pointers
	case OpFConvert, OpFNegate, OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpFMod:
		return floats, floats
	case OpUConvert, OpSConvert, OpSatConvertSToU, OpSatConvertUToS, OpSNegate, OpIAdd, OpISub, OpIMul, OpUDiv, OpSDiv,
		OpUMod, OpSRem, OpSMod, OpShiftRightLogical, OpShiftRightArithmetic, OpShiftLeftLogical,
		OpBitwiseOr, OpBitwiseXor, OpBitwiseAnd, OpNot, OpBitReverse, OpBitCount:
		return ints | bools, ints | bools // LLVM's i1 arithmetic comes through on bools
	}
	switch {
	case op >= OpIsNan && op <= OpUnordered, op >= OpFOrdEqual && op <= OpFUnordGreaterThanEqual:
		return bools, floats
	case op >= OpLogicalEqual && op <= OpLogicalNot:
		return bools, bools
	case op >= OpIEqual && op <= OpSLessThanEqual, op == OpPtrEqual, op == OpPtrNotEqual:
		return bools, ints | bools | pointers
	}
	return 0, 0
}

func memoryWellTyped(v *Value) bool {
	switch op := v.Op; {
	case op == OpVariable:
		return pointers.has(v.Type) && all(v.Args, v.Type.Elem.like)
	case op == OpLoad:
		return pointers.has(v.Args[0].Type) && v.Type.Kind != KindVoid
	case op == OpCopyMemory:
		return all(v.Args, pointers.has)
	case op == OpCopyMemorySized:
		return all(v.Args[:2], pointers.has) && ints.has(v.Args[2].Type)
	case op == OpAccessChain, op == OpInBoundsAccessChain:
		return chainWellTyped(v, v.Args[1:]) || v.IndexesMatrix()
	case op == OpPtrAccessChain, op == OpInBoundsPtrAccessChain:
		return chainWellTyped(v, v.Args[2:])
	case op == OpStore, op >= OpAtomicLoad && op <= OpAtomicXor, op == OpAtomicFlagTestAndSet, op == OpAtomicFlagClear,
		op == OpAtomicFAddEXT, op == OpAtomicFMinEXT, op == OpAtomicFMaxEXT, op == OpLifetimeStart, op == OpLifetimeStop:
		return pointers.has(v.Args[0].Type)
	}
	return true
}

func chainWellTyped(v *Value, indexes []*Value) bool {
	if !pointers.has(v.Type) || !pointers.has(v.Args[0].Type) || !all(v.Args[1:], (ints|bools).has) {
		return false
	}
	t := v.Args[0].Type.Elem
	for _, index := range indexes {
		t = t.partAt(index)
		if t == nil {
			return false
		}
	}
	return t.err == nil
}

// partAt returns the type that one index of an access chain leads to, or nil.
func (t *Type) partAt(index *Value) *Type {
	switch member, constant := index.Uint(); {
	case t.Kind == KindStruct && constant && member < uint64(t.Len):
		return t.Members[member].Type
	case t.Kind == KindArray || t.Kind == KindVector || t.Kind == KindMatrix:
		return t.Elem
	}
	return nil
}

func compositeWellTyped(v *Value) bool {
	switch v.Op {
	case OpConstantComposite, OpCompositeConstruct:
		return constituentsWellTyped(v.Type, v.Args, v.Op == OpCompositeConstruct)
	case OpCompositeExtract:
		return partIs(v.Args[0].Type, v.Literals, v.Type)
	case OpCompositeInsert:
		return v.Type.like(v.Args[1].Type) && partIs(v.Type, v.Literals, v.Args[0].Type)
	case OpVectorExtractDynamic:
		return v.Args[0].Type.isVectorOf(v.Type) && ints.has(v.Args[1].Type)
	case OpVectorInsertDynamic:
		return v.Type.like(v.Args[0].Type) && v.Type.isVectorOf(v.Args[1].Type) && ints.has(v.Args[2].Type)
	case OpVectorTimesScalar:
		return v.Type.like(v.Args[0].Type) && v.Type.isVectorOf(v.Args[1].Type)
	case OpDot:
		return v.Args[0].Type.like(v.Args[1].Type) && v.Args[0].Type.isVectorOf(v.Type)
	case OpVectorShuffle:
		const undefined = 1<<32 - 1
		n := uint32(v.Args[0].Type.Components() + v.Args[1].Type.Components())
		return v.Type.Scalar().IsScalar() && len(v.Literals) == v.Type.Components() &&
			all(v.Args, func(t *Type) bool { return t.Scalar().like(v.Type.Scalar()) }) &&
			!slices.ContainsFunc(v.Literals, func(i uint32) bool { return i >= n && i != undefined })
	}
	return true
}

func (t *Type) isVectorOf(elem *Type) bool { return t.Kind == KindVector && t.Elem.like(elem) }

// constituentsWellTyped checks the parts of a composite. If joins is set, those of a vector may be vectors.
func constituentsWellTyped(t *Type, parts []*Value, joins bool) bool {
	if t.Kind == KindMatrix {
		return len(parts) == 1 && t.isFilledBy(parts[0].Type)
	}
	n := 0
	for _, part := range parts {
		switch {
		case joins && t.Kind == KindVector && part.Type.isVectorOf(t.Elem):
			n += part.Type.Len
		case n < t.Len && t.At(n).Type.like(part.Type):
			n++
		default:
			return false
		}
	}
	return n == t.Len && t.Kind >= KindVector && t.Kind <= KindStruct
}

func partIs(t *Type, path []uint32, want *Type) bool {
	for _, i := range path {
		if int(i) >= t.Len {
			return false
		}
		t = t.At(int(i)).Type
	}
	return t.like(want)
}
