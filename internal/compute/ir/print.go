package ir

import (
	"fmt"
	"slices"
	"strings"
)

var opNames = [...]string{
	Const: "const", Input: "input", Variable: "variable", Undef: "undef", Phi: "phi", Calc: "calc", Keep: "keep",
	Splat: "splat", result: "result", Load: "load", Store: "store", Touch: "touch", Atomic: "atomic", Copy: "copy",
	Forget: "forget", CheckIndex: "checkindex", Fence: "fence", Barrier: "barrier", Collective: "collective", Call: "call",
}

func (op Op) String() string { return opNames[op] }

var inputNames = [...]string{
	GroupID: "group", LocalID: "local", NumGroups: "groups", GlobalOffset: "offset", LocalIndex: "index", WorkDims: "dims",
	GroupInBatch: "rank", Argument: "arg",
}

// String lists the function for someone who is debugging a pass:
//
//	b1: from b0 b1, in loop b1
//		v7:32 = phi 0:32 v9 (varying)
//		v9:32 = add v7 1:32 (varying)
//		v10:1 = uless v9 4:32 (varying)
//		if v10 b1 b2
//
// The number after a colon is a width in bits.
func (f *Func) String() string {
	var out strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "%v:", b)
		if len(b.Preds) > 0 {
			fmt.Fprintf(&out, " from %s", blockNames(b.Preds))
		}
		if b.Loop != nil {
			fmt.Fprintf(&out, ", in loop %v", b.Loop.Header)
		}
		for _, v := range slices.Concat(b.Phis, b.Code) {
			fmt.Fprintf(&out, "\n\t%v", v)
		}
		switch {
		case b.Cond != nil:
			fmt.Fprintf(&out, "\n\tif %s %s\n", b.Cond.operand(), blockNames(b.Succs))
		case len(b.Succs) > 0:
			fmt.Fprintf(&out, "\n\tgoto %s\n", blockNames(b.Succs))
		default:
			out.WriteString("\n\treturn\n")
		}
	}
	return out.String()
}

func (b *Block) String() string { return fmt.Sprint("b", b.Index) }

func blockNames(blocks []*Block) string { return strings.Trim(fmt.Sprint(blocks), "[]") }

// String returns the value's line in [Func.String].
func (v *Value) String() string {
	var words []string
	if v.Bits != 0 || v.Op == Call {
		words = append(words, fmt.Sprintf("v%d:%d =", v.ID, v.Bits))
	}
	words = append(words, v.operation())
	for _, arg := range v.Args {
		words = append(words, arg.operand())
	}
	if v.Varying {
		words = append(words, "(varying)")
	}
	return strings.Join(words, " ")
}

// operation returns what the value does, with any details in brackets.
func (v *Value) operation() string {
	switch a := v.Access(); {
	case v.Op == Calc && v.Calc.Imm != 0:
		return fmt.Sprintf("%v[%d]", v.Calc.Code, v.Calc.Imm)
	case v.Op == Calc:
		return v.Calc.Code.String()
	case v.Op == result, v.Op == CheckIndex:
		return fmt.Sprintf("%v[%d]", v.Op, v.Imm)
	case a != nil && a.Scale != 0:
		return fmt.Sprintf("%v[%d bytes, scale %d, %+d]", v.Op, a.Size, a.Scale, int64(a.Displacement))
	case a != nil:
		return fmt.Sprintf("%v[%d bytes]", v.Op, a.Size)
	case v.Op == Call:
		return fmt.Sprintf("%v[%T]", v.Op, v.Detail)
	}
	return v.Op.String()
}

// operand returns how the value is written where it is used. One that is in no block
// has no line of its own, so it is written out.
func (v *Value) operand() string {
	if v == nil {
		return "nil"
	}
	v = v.current()
	switch {
	case v.Op == Const:
		return fmt.Sprintf("%d:%d", v.Imm, v.Bits)
	case v.Op == Input:
		kind, _ := v.Detail.(InputKind)
		return fmt.Sprintf("%s.%d+%d", inputNames[kind], uint32(v.Imm), v.Imm>>32)
	case v.Op == Variable:
		return fmt.Sprintf("&v%d", v.ID)
	case v.Block == nil:
		return fmt.Sprintf("hoisted.v%d", v.ID)
	}
	return fmt.Sprint("v", v.ID)
}
